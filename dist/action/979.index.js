export const id = 979;
export const ids = [979];
export const modules = {

/***/ 89360:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {


// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  GitHubController: () => (/* binding */ GitHubController)
});

// EXTERNAL MODULE: ./.build/bundle/graph/refusal.js
var refusal = __webpack_require__(9152);
// EXTERNAL MODULE: ./.build/bundle/github/api-error.js
var api_error = __webpack_require__(53452);
// EXTERNAL MODULE: ./.build/bundle/github/api.js + 3 modules
var github_api = __webpack_require__(49570);
// EXTERNAL MODULE: external "node:timers/promises"
var promises_ = __webpack_require__(58500);
;// CONCATENATED MODULE: ./.build/bundle/github/closing.js



const retryAfter = 250;
/** A parked run's requests are left as they are, and a run that can be resumed keeps its issue. */ function threadChores(gates, { parked, resumable }, signal) {
    const { otherRuns, thread } = gates;
    return [
        {
            work: ()=>gates.poll(signal),
            pending: ()=>!parked && gates.pending
        },
        {
            work: async ()=>otherRuns?.markOlder(signal),
            pending: ()=>otherRuns?.pending ?? false
        },
        {
            work: ()=>thread.close(signal),
            pending: ()=>!resumable && thread.needsClosing
        }
    ];
}
/** Works until nothing is pending. The run has its result already, so a failure is only a warning. */ async function finish({ work, pending }, warn, signal) {
    try {
        while(pending()){
            await work().catch((error)=>{
                if (!(0,api_error/* failedAs */.C4)(error, 'transient')) throw error;
            });
            if (pending()) await (0,promises_.setTimeout)(retryAfter, undefined, {
                signal
            });
        }
    } catch (error) {
        const why = signal.aborted ? 'It did not answer in time.' : (0,refusal/* messageOf */.b)(error);
        warn('closing', `GitHub may not show that this run has ended. ${why}`);
    }
}

// EXTERNAL MODULE: ./.build/bundle/report/markdown.js
var markdown = __webpack_require__(94741);
// EXTERNAL MODULE: ./.build/bundle/github/skip-records.js
var skip_records = __webpack_require__(73647);
;// CONCATENATED MODULE: ./.build/bundle/github/commit-status.js



const states = {
    succeeded: 'success',
    suspended: 'pending',
    cancelled: 'error',
    superseded: 'error'
};
/** The run's commit status. Changes queue up until GitHub takes them. */ class RunStatusQueue {
    context;
    off;
    queue = [];
    /** The status that says that the run is superseded. */ yielding;
    /** `off` is for a graph without gates, which has no status. */ constructor(context, off){
        this.context = context;
        this.off = off;
    }
    get pending() {
        return this.queue.length > 0;
    }
    running(waiting) {
        this.add('pending', waiting.length > 0 ? `Waiting for a decision on ${waiting.join(', ')}` : 'Running');
    }
    skipped(gate) {
        this.add('pending', `Running, and skipped ${gate}`, (0,skip_records/* skipUrl */.TU)(this.context.run, gate));
    }
    ended(status, reason) {
        this.add(states[status] ?? 'failure', reason ? `${status}: ${reason}` : status);
        if (status === 'superseded') this.yielding = this.queue.at(-1);
    }
    async send(commit, signal) {
        for(let next = this.queue[0]; next; next = this.queue[0]){
            try {
                const due = next === this.yielding ? await this.unlessOvertaken(commit, next, signal) : next;
                if (due) await this.context.api.setStatus(commit, due, signal);
                this.queue = this.queue.filter((status)=>status !== next);
            } catch (error) {
                if (!(0,api_error/* failedAs */.C4)(error, 'permission', 'not-found', 'invalid')) throw error;
                this.context.warn('status', error.message);
                this.off = true;
                this.queue = [];
            }
        }
    }
    /** A newer run on the same commit has the last word, which is put back if this run has written over it. */ async unlessOvertaken(commit, own, signal) {
        const statuses = await this.context.api.statuses(commit, signal);
        const [newer] = (0,skip_records/* byNewerRuns */.RP)(statuses, this.context);
        if (!newer) return own;
        return newer === statuses.find(({ context })=>context === own.context) ? undefined : newer;
    }
    /** A change that was not sent in time is out of date, unless it records a skip. */ add(state, text, url = this.context.run.url) {
        const { name, redactor, run } = this.context;
        if (this.off) return;
        const description = (0,markdown/* redactedText */.Q2)(text, redactor).replace(/\s+/g, ' ');
        this.queue = this.queue.filter((status, index)=>index === 0 || status.url !== run.url);
        this.queue.push({
            state,
            context: (0,skip_records/* statusContext */.s)(name),
            description,
            url
        });
    }
}

// EXTERNAL MODULE: ./.build/bundle/approval/policy.js + 3 modules
var policy = __webpack_require__(89595);
// EXTERNAL MODULE: ./.build/bundle/approval/timeline.js
var timeline = __webpack_require__(16396);
// EXTERNAL MODULE: ./.build/bundle/github/approvers.js
var approvers = __webpack_require__(63601);
;// CONCATENATED MODULE: ./.build/bundle/github/claims.js
// One command never settles two gates, though comments offer no compare-and-swap. A request writes its claim and
// reads the thread again, so of two rivals at least one sees the other. The later gives way, and the earlier
// waits until it has: a rival that read too soon to see the earlier claim goes ahead, and must be left to.

function unclaimed(request) {
    return {
        ...request,
        state: 'waiting',
        stoppedAt: undefined,
        used: []
    };
}
/** Stands for whichever requests used these commands, since a comment can be deleted while its run is suspended. */ function earlierClaim(like, used) {
    return {
        ...like,
        gate: '',
        state: 'withdrawn',
        commentId: undefined,
        at: 0,
        stoppedAt: 0,
        used
    };
}
/** Whether `rival` has claimed one of the same commands, and is expected to give way. */ function shouldGiveWay(rival, own) {
    const overlaps = rival.request.used.some((id)=>own.request.used.includes(id));
    return own.claiming && rival.claiming && overlaps && (0,timeline/* byClaim */.Ss)(own.request, rival.request) < 0;
}

// EXTERNAL MODULE: ./.build/bundle/approval/doubts.js
var doubts = __webpack_require__(59132);
// EXTERNAL MODULE: ./.build/bundle/github/request-text.js
var request_text = __webpack_require__(29328);
;// CONCATENATED MODULE: ./.build/bundle/github/request-comment.js




/** After each refusal to post. A token that is refused once more is taken to be read-only. */ const pollsBeforeRetry = [
    12,
    60,
    360
];
/** One of this run's requests, and the comment that shows it. What is in memory is the truth. */ class RequestComment {
    context;
    asked;
    marker;
    standing = '';
    /** The other requests on the thread, which decide what has to be typed. */ others = [];
    /** A post failed, and may have arrived all the same. */ unsure = false;
    /** The log has said that the gate waits. */ announced = false;
    /** Not the request's `commentId` once a deleted comment has been replaced. */ id;
    refusals = 0;
    pollsUntilPost = 0;
    editRefused = false;
    written;
    constructor(context, asked, marker){
        this.context = context;
        this.asked = asked;
        this.marker = marker;
    }
    get request() {
        return this.marker.request;
    }
    get missing() {
        return this.id === undefined && this.pollsUntilPost <= 0;
    }
    get outdated() {
        return this.id !== undefined && this.written !== this.content();
    }
    /** Whether `wake` and other runs can read it as it now stands. */ get published() {
        return this.id !== undefined && !this.outdated && !this.editRefused;
    }
    /** Whether other runs can see its claim. A request that is only in the log has nowhere to show one. */ showsClaim(reading) {
        const { state, used } = this.request;
        if (this.id === undefined || used.length === 0) return true;
        const shown = this.postedIn(reading)?.marker.request;
        return shown?.state === state && shown.used.join() === used.join();
    }
    postedIn({ posted }) {
        return posted.find(({ marker })=>(0,timeline/* isSameRequest */.s3)(marker.request, this.request));
    }
    writeAgain() {
        this.written = undefined;
    }
    change(request, claiming = false) {
        this.marker = {
            ...this.marker,
            request: {
                ...this.request,
                ...request
            },
            claiming
        };
    }
    /** Finds the comment by its marker, since a post that seemed to fail, or an earlier attempt, may have made it. */ async locate(reading, signal) {
        const found = this.postedIn(reading);
        this.pollsUntilPost--;
        this.unsure = false;
        if (found) {
            if (this.request.commentId === undefined) this.adopt(found.marker.request);
            this.id = found.comment.id;
        } else if (this.id !== undefined) {
            await this.checkNotDeleted(this.id, signal);
        }
        return found;
    }
    /** A replacement keeps the first comment's id and time, so decisions made since then still count. */ async post(place, signal) {
        const content = this.content();
        try {
            const { id, createdAt } = await this.context.api.createComment(place.number, this.body(), signal);
            this.id = id;
            if (this.request.commentId === undefined) this.change({
                commentId: id,
                at: createdAt
            });
            this.written = content;
        } catch (error) {
            if (!(0,api_error/* failedAs */.C4)(error, 'permission', 'not-found')) {
                this.unsure = true;
                throw error;
            }
            this.pollsUntilPost = pollsBeforeRetry[this.refusals++] ?? Infinity;
            this.context.warn('comment', `The request is only in this log, and the gate waits. ${error.message}`);
        }
    }
    announce({ number, isPull }) {
        const { note, run } = this.context;
        const url = run.url.replace(/actions\/runs\/\d+\/attempts\/\d+$/, `${isPull ? 'pull' : 'issues'}/${number}`);
        if (!this.announced) note((0,request_text/* requestAsText */.t_)(this.view(), url));
        this.announced = true;
    }
    async save(signal) {
        if (this.id === undefined || !this.outdated) return;
        const content = this.content();
        // An edit that fails may still have had its effect.
        this.written = undefined;
        this.editRefused = false;
        try {
            await this.context.api.editComment(this.id, this.body(), signal);
        } catch (error) {
            if (!(0,api_error/* failedAs */.C4)(error, 'permission', 'not-found')) throw error;
            this.editRefused = error.kind === 'permission';
            if (this.editRefused) this.context.warn('edit', error.message);
            else this.id = undefined;
        }
        this.written = content;
    }
    /** An earlier attempt may have died between its claim and its checkpoint. The claim keeps its place in line. */ adopt({ commentId, at, since, state, stoppedAt, used }) {
        const claim = used.length > 0 && (0,timeline/* isOpen */.nT)(this.request) ? {
            state,
            stoppedAt,
            used
        } : undefined;
        this.change({
            commentId,
            at,
            since,
            ...claim
        }, claim !== undefined);
    }
    /** A list can lag behind a post. A comment that is there but lost its marker is written again. */ async checkNotDeleted(id, signal) {
        try {
            await this.context.api.comment(id, signal);
            this.written = undefined;
        } catch (error) {
            if (!(0,api_error/* failedAs */.C4)(error, 'not-found')) throw error;
            this.id = undefined;
        }
    }
    view() {
        const { request, asked, others } = this;
        const { durable, run } = this.context;
        const commands = {
            go: (0,policy/* commandToType */.ZV)(request, others, request.doubt ? 'retry' : 'approve'),
            stay: (0,policy/* commandToType */.ZV)(request, others, request.doubt ? 'assume-done' : 'reject')
        };
        const { onPull, jobName } = this.marker;
        return {
            request,
            asked,
            commands,
            logUrl: run.url,
            durable,
            onPull,
            wakes: jobName !== undefined
        };
    }
    content() {
        const { state, stoppedAt, used } = this.request;
        return JSON.stringify([
            state,
            stoppedAt,
            used,
            this.marker.claiming,
            this.standing,
            this.view().commands
        ]);
    }
    body() {
        return (0,request_text/* requestBody */.IO)(this.marker, this.standing, this.view(), this.context.redactor);
    }
}

;// CONCATENATED MODULE: ./.build/bundle/github/gate-wait.js




/** The marker has to fit in a comment. */ const mostGatesListed = 100;
const pollsForClaim = 128;
function termsOf(gate, all) {
    return {
        policy: gate.policy,
        hasShow: gate.show !== undefined,
        onlyReviewGate: [
            ...all.values()
        ].every((other)=>other === gate || !other.policy.via.includes('review')),
        gates: all.size <= mostGatesListed ? [
            ...all.keys()
        ] : undefined
    };
}
function doubtAsRequest({ task, round, reason, at }) {
    const { expiresAt, ...terms } = doubts/* doubtTerms */._;
    const message = `"${task}" has side effects, and ${reason}.`;
    return {
        asked: {
            node: task,
            round,
            message,
            files: {},
            at,
            expires_at: expiresAt
        },
        terms: {
            ...terms,
            gates: [
                task
            ]
        }
    };
}
function answerOf(verdict, gate) {
    const { used } = verdict;
    if (verdict.status === 'resolved') return {
        action: verdict.action,
        by: verdict.by,
        used
    };
    if (verdict.status === 'aborted') return {
        ending: 'cancelled',
        reason: `"${gate}" was ${settledAs(verdict)}`
    };
    return {
        decision: verdict.decision,
        used
    };
}
function settledAs(verdict) {
    if (verdict.status === 'resolved') return `resolved by ${verdict.by.join(', ')}: ${verdict.action}`;
    const { by, reason } = verdict.status === 'aborted' ? {
        ...verdict,
        by: [
            verdict.by
        ]
    } : verdict.decision;
    return `${verdict.status}${by.length > 0 ? ` by ${by.join(', ')}` : ''}${reason ? `: ${reason}` : ''}`;
}
/** A request's way from being asked for to its answer. */ class GateWait {
    asking;
    comment;
    over = false;
    /** It can be opened, and its run was fresh when it was asked for. */ admitted = false;
    reviewsWanted;
    /** Polls that have found its comment. */ polls = 0;
    /** Polls spent waiting for a rival claim to give way. */ contested = 0;
    /** At the last look nothing settled it, and nothing that people wrote was left unjudged. */ quiet = false;
    pollsUnclaimed = 0;
    suspended = false;
    approvers = [];
    constructor(context, asking, jobName){
        this.asking = asking;
        const { asked, terms, signal } = asking;
        const { commit, fromFork, headUnnamed, self, since, place } = context.scene;
        const onPull = place?.isPull ?? false;
        this.reviewsWanted = onPull && terms.policy.via.includes('review');
        this.comment = new RequestComment(context, asked, {
            kind: 'request',
            origin: context.run.origin,
            onPull,
            claiming: false,
            jobName,
            checkpointed: context.durable,
            request: {
                ...{
                    run: context.runId,
                    name: context.name,
                    gate: asked.node,
                    round: asked.round
                },
                ...terms,
                ...{
                    commit,
                    fromFork,
                    headUnnamed,
                    self,
                    since
                },
                ...{
                    at: asked.at,
                    expiresAt: asked.expires_at,
                    state: 'waiting',
                    used: []
                }
            }
        });
        this.showOpen();
        const withdraw = ()=>this.stop('withdrawn', 'the run no longer waits here');
        if (signal.aborted) withdraw();
        else signal.addEventListener('abort', withdraw, {
            once: true
        });
    }
    keepWaiting({ approvals, unread }) {
        this.approvers = approvals.map(({ login })=>login);
        this.quiet = unread.length === 0;
        this.contested = 0;
        this.showOpen();
    }
    setSuspended(suspended) {
        this.suspended = suspended;
        if ((0,timeline/* isOpen */.nT)(this.comment.request)) this.showOpen();
    }
    hasClaimed({ status, used }) {
        const { marker, request } = this.comment;
        return marker.claiming && request.state === status && request.used.join() === used.join();
    }
    claim({ status, used }) {
        this.quiet = false;
        this.pollsUnclaimed = 0;
        this.comment.change({
            state: status,
            used,
            stoppedAt: Date.now()
        }, true);
        this.comment.standing = 'checking a decision';
    }
    /** The thread does not show the claim. It is written again, ever less often, until the gate gives up. */ claimAgain() {
        if (++this.pollsUnclaimed > pollsForClaim) {
            this.fail(new Error('it has a decision, but GitHub will not let the request be edited to record that'));
        } else if (Number.isInteger(Math.log2(this.pollsUnclaimed))) {
            this.comment.writeAgain();
        }
    }
    settle(verdict) {
        if (this.over) return;
        this.over = true;
        this.comment.change({});
        this.comment.standing = settledAs(verdict);
        this.asking.resolve(answerOf(verdict, this.comment.request.gate));
    }
    end(ending, reason) {
        this.stop(ending === 'superseded' ? ending : 'withdrawn', reason);
        this.asking.resolve({
            ending,
            reason
        });
    }
    fail(error) {
        this.stop('withdrawn', 'the gate failed');
        this.asking.reject(error);
    }
    showOpen() {
        const { comment, approvers, suspended } = this;
        const { policy, doubt } = comment.request;
        const soFar = `waiting, approved by ${approvers.join(', ')} (${approvers.length} of ${policy.minimum})`;
        const plain = doubt ? 'in doubt, and waiting for a decision' : 'waiting for approval';
        comment.change({
            ...unclaimed(comment.request),
            state: suspended ? 'suspended' : 'waiting'
        });
        comment.standing = (approvers.length > 0 ? soFar : plain) + (suspended ? '; the job is suspended' : '');
    }
    stop(state, reason) {
        if (this.over) return;
        this.over = true;
        this.comment.change({
            state,
            stoppedAt: Date.now(),
            used: []
        });
        this.comment.standing = `${state}, as ${reason}`;
    }
}

// EXTERNAL MODULE: ./.build/bundle/github/other-runs.js
var other_runs = __webpack_require__(98784);
// EXTERNAL MODULE: ./.build/bundle/github/replies.js
var replies = __webpack_require__(45511);
// EXTERNAL MODULE: ./.build/bundle/github/marker.js
var marker = __webpack_require__(58085);
;// CONCATENATED MODULE: ./.build/bundle/github/run-thread.js


/** Where a run's requests go: the thread of its event, or else an issue that it opens and closes itself. */ class RunThread {
    context;
    place;
    mayHaveOpened = false;
    constructor(context){
        this.context = context;
        this.place = context.scene.place;
    }
    get needsClosing() {
        return this.mayHaveOpened;
    }
    async open(signal) {
        this.place ??= await this.find(signal) ?? await this.create(signal);
        return this.place;
    }
    /** The thread of a resumed run, if it has one. An issue closed while no gate waited gives way to a new one. */ async recover(isWaiting, signal) {
        if (this.place) return this.place;
        const { api, reader, runId, scene } = this.context;
        const requests = reader.requestsIn(await api.commentsSince(scene.horizon, signal));
        const last = requests.findLast(({ marker })=>marker.request.run === runId);
        if (!last) return this.place = await this.find(signal);
        const issue = await api.issue(last.comment.thread, signal);
        if (issue.state === 'closed' && !isWaiting) return undefined;
        this.mayHaveOpened = issue.state === 'open';
        return this.place = {
            number: issue.number,
            isPull: false
        };
    }
    /** Lets go of the run's own issue, so that `open` makes another. False for the thread of its event. */ leave() {
        if (this.context.scene.place) return false;
        this.place = undefined;
        return true;
    }
    async close(signal) {
        if (!this.mayHaveOpened) return;
        const place = this.place ?? await this.find(signal);
        if (place) await this.context.api.closeIssue(place.number, signal);
        this.mayHaveOpened = false;
    }
    async find(signal) {
        const { api, reader, runId } = this.context;
        const issue = (await api.openIssues(signal)).find((candidate)=>{
            const marker = reader.markerOf(candidate);
            return marker?.kind === 'issue' && marker.run === runId;
        });
        if (issue) this.mayHaveOpened = true;
        return issue && {
            number: issue.number,
            isPull: false
        };
    }
    async create(signal) {
        const { api, run, runId, name, scene } = this.context;
        const title = `Approval needed: ${(0,markdown/* clipped */.cz)(name, 150)} at ${scene.commit.slice(0, 7)}`;
        const body = `${(0,marker/* markerLine */.B_)({
            kind: 'issue',
            origin: run.origin,
            run: runId,
            name
        })}\n` + `[A run](${run.url}) of ${(0,markdown/* escaped */.Mk)(name)} on ${(0,markdown/* escaped */.Mk)(run.origin.ref)} asks for decisions below. ` + 'It closes this issue when it is over. Closing it while a gate waits cancels the run.';
        this.mayHaveOpened = true;
        return {
            number: (await api.createIssue(title, body, signal)).number,
            isPull: false
        };
    }
}

// EXTERNAL MODULE: ./.build/bundle/github/stale-requests.js
var stale_requests = __webpack_require__(86857);
// EXTERNAL MODULE: ./.build/bundle/github/standings.js + 1 modules
var github_standings = __webpack_require__(13468);
;// CONCATENATED MODULE: ./.build/bundle/github/gate-poll.js
// One look at the thread, on behalf of all of a run's gates.











/** A rival that has not given way by then may have gone ahead. */ const pollsForRival = 12;
/** The whole repository's comments change often, and each change costs a request. */ const pollsPerRepositoryRead = 12;
class GatePoll {
    context;
    thread;
    /** Absent on a pull request, where the head says which run is fresh. */ otherRuns;
    /** Whether GitHub has ever let us read the thread. */ hasRead = false;
    waits = [];
    standings;
    replies;
    /** Other runs' requests that we found stale, by comment. */ marked = new Map();
    constructor(context){
        this.context = context;
        this.thread = new RunThread(context);
        if (!context.scene.place?.isPull) this.otherRuns = new other_runs/* OtherRuns */.P(context);
        this.standings = new github_standings/* Standings */._(context.api, context.warn);
        this.replies = new replies/* Replies */.r(context.api, context.redactor, context.note);
    }
    get pending() {
        return this.replies.pending || this.waits.some(({ over, comment })=>!over || comment.outdated || comment.unsure);
    }
    get waiting() {
        return this.waits.filter(({ over })=>!over);
    }
    add(asking, jobName) {
        this.waits.push(new GateWait(this.context, asking, jobName));
    }
    /** The gate had its approval, but the engine would not open it. */ stayedShut(gate, reason) {
        const comment = this.waits.findLast((wait)=>wait.comment.request.gate === gate)?.comment;
        if (comment?.request.state === 'approved') comment.standing += `, but not opened: ${reason}`;
    }
    failAll(error) {
        for (const wait of this.waiting)wait.fail(error);
    }
    /** Resolves to whether it wrote something that has to be read back at once. */ async poll(signal) {
        for (const wait of this.waiting)if (!wait.admitted) await this.admit(wait, signal);
        if (!this.pending) return false;
        const reading = await this.context.reader.read(await this.thread.open(signal), signal);
        this.hasRead = true;
        if (this.closedBeforeAsking(reading) && this.thread.leave()) return true;
        const foreign = await this.foreignRequests(reading, signal);
        for (const wait of this.waits)await this.refresh(wait, reading, signal);
        if (await this.postMissing(reading, foreign, signal)) return true;
        let claimed = false;
        for (const wait of this.waiting)claimed = await this.decide(wait, reading, foreign, signal) || claimed;
        for (const { comment } of this.waits)await comment.save(signal);
        if (claimed) return true;
        await this.replies.send(reading, signal);
        for (const wait of this.waiting)await this.askForReviews(wait, reading, signal);
        return false;
    }
    closedBeforeAsking(reading) {
        const { waiting } = this;
        const hasAsked = ({ comment })=>comment.announced || comment.postedIn(reading);
        return reading.closed && waiting.length > 0 && !waiting.some(hasAsked);
    }
    async admit(wait, signal) {
        const { request } = wait.comment;
        wait.admitted = Boolean(request.doubt);
        if (wait.admitted) return;
        const obstacle = await (0,approvers/* obstacleTo */.zv)(this.context.api, wait.comment.marker, signal);
        if (obstacle) return wait.fail(new Error(obstacle));
        const stale = await this.otherRuns?.newerAtOrPast(request.gate, signal);
        if (stale) return wait.end('superseded', stale.reason);
        wait.admitted = true;
    }
    async foreignRequests({ posted, head }, signal) {
        const { api, name, run, runId, scene } = this.context;
        const markers = [];
        for (const found of posted){
            const { marker, comment } = found;
            if (this.waits.some((wait)=>(0,timeline/* isSameRequest */.s3)(wait.comment.request, marker.request))) continue;
            const watched = (0,timeline/* isOpen */.nT)(marker.request) && marker.request.run !== runId;
            const stale = watched && ((0,stale_requests/* headMoved */.a1)(marker.request, head) ?? (0,stale_requests/* startedOver */.u8)(marker, name, run.origin));
            if (stale && !this.marked.has(comment.id)) {
                this.marked.set(comment.id, await (0,stale_requests/* markStale */.ZU)(api, found, stale, scene.since, signal));
            }
            markers.push(stale && this.marked.get(comment.id) || marker);
        }
        return markers;
    }
    /** Ends the wait if there is nothing left to wait for. */ async refresh(wait, reading, signal) {
        const { comment } = wait;
        if (wait.over && !comment.outdated && !comment.unsure) return;
        const found = await comment.locate(reading, signal);
        if (wait.over) return;
        // A newer run that comes after our request marks it, if it is in an issue of our own.
        const periodic = this.context.scene.place !== undefined && wait.polls % pollsPerRepositoryRead === 0;
        const due = found !== undefined && !comment.request.doubt && (wait.polls++ === 0 || periodic);
        const stale = (0,stale_requests/* headMoved */.a1)(comment.request, reading.head) ?? (due ? await this.otherRuns?.newerAt(comment.request.gate, signal) : undefined);
        if (stale) wait.end('superseded', stale.reason);
        else if (found?.marker.request.state === 'superseded') wait.end('superseded', 'a newer run has taken its place');
    }
    rivalsOf(wait, foreign) {
        const own = this.waits.filter((other)=>other !== wait && other.admitted);
        return [
            ...foreign,
            ...own.map(({ comment })=>comment.marker)
        ];
    }
    async postMissing({ place, closed }, foreign, signal) {
        let posted = false;
        for (const wait of this.waits){
            const { comment } = wait;
            if (wait.over || closed && !comment.request.doubt) continue;
            comment.others = this.rivalsOf(wait, foreign).map(({ request })=>request);
            comment.announce(place);
            if (!comment.missing) continue;
            if (!comment.request.doubt) this.otherRuns?.pass(comment.request.gate, 'reached');
            posted = true;
            try {
                await comment.post(place, signal);
            } catch (error) {
                if (!(0,api_error/* failedAs */.C4)(error, 'invalid')) throw error;
                wait.fail(error);
            }
        }
        return posted;
    }
    /** Resolves to whether it made a claim. A claim is acted on only when a later reading bears it out. */ async decide(wait, reading, foreign, signal) {
        const { marker, request, outdated } = wait.comment;
        const rivals = this.rivalsOf(wait, foreign);
        const yielding = wait.contested < pollsForRival ? rivals.filter((rival)=>shouldGiveWay(rival, marker)) : [];
        const others = rivals.map((rival)=>yielding.includes(rival) ? unclaimed(rival.request) : rival.request);
        const own = unclaimed(request);
        others.push(earlierClaim(own, this.context.spent));
        const verdict = await this.standings.judge(own, {
            ...reading,
            requests: [
                ...others,
                own
            ]
        }, signal);
        // A doubt has to be resolved some time, and a closed thread still takes comments.
        if (reading.closed && !request.doubt && !(0,policy/* isRefusal */.vu)(verdict)) wait.end('cancelled', (0,stale_requests/* threadClosed */.Re)(reading.place).reason);
        if (wait.over) return false;
        const ahead = foreign.filter((other)=>(0,timeline/* isOpen */.nT)(other.request) && (other.request.commentId ?? 0) < (own.commentId ?? 0));
        this.replies.owe(verdict.uncounted, 2 * Math.min(ahead.length, 5));
        if (verdict.status === 'waiting') {
            wait.keepWaiting(verdict);
        } else if (!wait.hasClaimed(verdict)) {
            wait.claim(verdict);
            this.standings.forget();
            return true;
        } else if (outdated) {
            return true;
        } else if (!wait.comment.showsClaim(reading)) {
            wait.claimAgain();
        } else if (yielding.length > 0) {
            wait.contested++;
        } else {
            const opens = verdict.status === 'approved';
            const stale = opens ? await this.otherRuns?.newerAtOrPast(request.gate, signal) : undefined;
            if (stale) wait.end('superseded', stale.reason);
            else wait.settle(verdict);
        }
        return false;
    }
    async askForReviews(wait, { place }, signal) {
        const { api, warn } = this.context;
        if (wait.reviewsWanted) await (0,approvers/* requestReviews */.lj)(api, place.number, wait.comment.request, warn, signal);
        wait.reviewsWanted = false;
    }
}

;// CONCATENATED MODULE: ./.build/bundle/github/latest-expiry.js

const hour = 3_600_000;
/** GitHub re-runs a run for 30 days. The last hour is left for the re-run that acts on the gate's outcome. */ const longestWait = 30 * 24 * hour - hour;
async function latestExpiry({ api, run }, began) {
    try {
        return (await api.run(run.origin.workflowRun)).createdAt + longestWait;
    } catch (error) {
        if (!(error instanceof api_error/* GitHubError */.y_)) throw error;
        return (began.attempt > 1 ? run.eventAt ?? began.at : began.at) + longestWait;
    }
}

;// CONCATENATED MODULE: ./.build/bundle/github/own-job.js
// `wake` re-runs a job by the name that the API gives it, which the runner does not tell the job.

async function search({ api, run }, { id, runner }, signal) {
    const { workflowRun, attempt } = run.origin;
    const jobs = await api.jobs(workflowRun, attempt, signal);
    const exact = jobs.filter((job)=>job.id === id);
    return exact.length > 0 ? exact : jobs.filter((job)=>job.status === 'in_progress' && job.runnerName === runner);
}
/** Null, after a warning, when there is no telling. */ async function ownJobName(context, clues, signal) {
    let why;
    try {
        const [job, ...more] = await search(context, clues, signal);
        if (job && more.length === 0) return job.name;
        why = `${job ? 'More than one' : 'No'} job of this run is on the runner "${clues.runner ?? ''}".`;
    } catch (error) {
        if (!(0,api_error/* failedAs */.C4)(error, 'permission', 'not-found')) throw error;
        why = error.kind === 'permission' ? error.message : `${error.message} It takes "actions: read".`;
    }
    context.warn('own job', `This job cannot find its own name, so a decision will not wake it. The Re-run button still resumes it. ${why}`);
    return null;
}

;// CONCATENATED MODULE: ./.build/bundle/github/parking.js
// No decision is lost in the gap: one made before the mark is seen by the last look, and `wake` sees any other.
/** Whether the request could be left to `wake`. */ const isRestful = ({ over, quiet, comment })=>!over && quiet && comment.published;
/** Marks the requests as suspended and looks once more. Unless it resolves to true, they wait again. */ async function park(gates, waits, signal) {
    let parked = false;
    try {
        if (waits.length === 0 || !waits.every(isRestful)) return false;
        for (const wait of waits)wait.setSuspended(true);
        for (const { comment } of waits)await comment.save(signal);
        parked = !await gates.poll(signal) && waits.every(isRestful);
        return parked;
    } finally{
        if (!parked) for (const wait of waits)wait.setSuspended(false);
    }
}
function doneOrAborted(work, signal) {
    return new Promise((resolve, reject)=>{
        const stop = ()=>resolve();
        if (signal.aborted) stop();
        signal.addEventListener('abort', stop);
        work.finally(()=>signal.removeEventListener('abort', stop)).then(resolve, reject);
    });
}

;// CONCATENATED MODULE: ./.build/bundle/github/poll-loop.js

function pause(time, signal) {
    return (0,promises_.setTimeout)(time, undefined, {
        signal
    }).catch(()=>{});
}
/** Takes one turn at a time, for as long as `turn` says that there is more to do. `turn` never rejects. */ class PollLoop {
    interval;
    turn;
    cutOff = new AbortController();
    alarm = new AbortController();
    running;
    stopped = false;
    busy = Promise.resolve();
    constructor(interval, turn){
        this.interval = interval;
        this.turn = turn;
    }
    /** Has the next turn come without waiting. */ wake() {
        this.alarm.abort();
        if (!this.stopped) this.running ??= this.run();
    }
    /** Does `work` when no turn is under way, and holds the next turn back until it is done. */ between(work) {
        const result = this.busy.then(()=>work(this.cutOff.signal));
        this.busy = result.catch(()=>{});
        return result;
    }
    /** Cuts off what is under way, too. */ abandon() {
        this.halt();
        this.cutOff.abort();
    }
    /** No turn starts after this one. */ halt() {
        this.stopped = true;
        this.alarm.abort();
    }
    /** A turn that is under way gets `grace` to finish, since a write that is cut off may or may not arrive. */ async stop(grace) {
        this.halt();
        const timer = setTimeout(()=>this.cutOff.abort(), grace);
        await Promise.all([
            this.running,
            this.busy
        ]);
        clearTimeout(timer);
    }
    async run() {
        // Gates that become ready together are served together.
        await (0,promises_.setTimeout)(0);
        while(!this.stopped){
            this.alarm = new AbortController();
            const { signal } = this.alarm;
            if (await this.between(async (cutOff)=>!this.stopped && this.turn(cutOff))) await pause(this.interval, signal);
            else if (!signal.aborted) break;
        }
        this.running = undefined;
    }
}

;// CONCATENATED MODULE: ./.build/bundle/github/scene.js
// What a run's requests are about: which thread, which commit, and since when.

const day = 86_400_000;
async function timesOf(api, { origin }, attempt, signal) {
    try {
        const first = await api.run(origin.workflowRun, signal);
        const current = first.attempt === attempt;
        const { startedAt } = current ? first : await api.attempt(origin.workflowRun, attempt, signal);
        return {
            createdAt: first.createdAt,
            startedAt
        };
    } catch (error) {
        if ((0,api_error/* failedAs */.C4)(error, 'permission', 'not-found')) return undefined;
        throw error;
    }
}
async function readScene(api, run, began, signal) {
    const { thread, eventAt } = run;
    const rerun = began.attempt > 1;
    const times = rerun || !eventAt || !thread?.isPull ? await timesOf(api, run, began.attempt, signal) : undefined;
    const since = (rerun ? times?.startedAt : eventAt ?? times?.createdAt) ?? began.at;
    const horizon = times?.createdAt ?? since - (rerun ? 30 * day : day);
    const self = [
        ...new Set([
            thread?.isPull ? thread.author ?? '' : '',
            run.actor
        ])
    ].filter(Boolean);
    const plain = {
        commit: run.sha,
        fromFork: false,
        self,
        since,
        horizon
    };
    if (!thread || thread.closed) return plain;
    const place = {
        number: thread.number,
        isPull: thread.isPull
    };
    if (!thread.isPull) return {
        ...plain,
        place
    };
    if (thread.head && !rerun) return {
        ...plain,
        place,
        commit: thread.head.sha,
        fromFork: thread.head.fromFork
    };
    const pull = await api.pullRequest(thread.number, signal);
    const head = thread.head ?? {
        sha: began.head ?? pull.headSha,
        fromFork: pull.fork
    };
    // A re-run has its first attempt's event, and may be of a commit that the pull request left behind.
    const closedBefore = pull.state === 'closed' && pull.closedAt !== null && pull.closedAt < since;
    if (closedBefore && head.sha === pull.headSha && !head.fromFork) return {
        ...plain,
        commit: head.sha
    };
    return {
        ...plain,
        place,
        commit: head.sha,
        fromFork: head.fromFork,
        headUnnamed: !thread.head
    };
}

;// CONCATENATED MODULE: ./.build/bundle/github/earlier-attempts.js
// What a re-run has to learn from GitHub before it runs anything.






async function overtaken({ otherRuns }, record, signal) {
    for (const [id, { request }] of record.nodes){
        const stale = request && await otherRuns?.newerAtOrPast(id, signal);
        if (stale) return stale;
    }
    return undefined;
}
/** "Close with comment" may have rejected a gate, which the resumed run then settles in the usual way. */ async function isRefused({ api, warn }, own, reading, signal) {
    const written = {
        ...reading,
        requests: reading.posted.map(({ marker })=>marker.request)
    };
    const standings = new github_standings/* Standings */._(api, warn);
    for (const { marker } of own){
        const isUnsettled = (0,timeline/* isOpen */.nT)(marker.request) || marker.claiming;
        if (isUnsettled && (0,policy/* isRefusal */.vu)(await standings.judge(marker.request, written, signal))) return true;
    }
    return false;
}
/** Why a saved run must not carry on, if that is so. Its open requests are then marked. */ async function endingOnResume(context, gates, record, signal) {
    const { api, reader, runId, scene } = context;
    const isWaiting = record.waiting().length > 0;
    const place = await gates.thread.recover(isWaiting, signal);
    const reading = place && await reader.read(place, signal);
    const own = reading?.posted.filter(({ marker })=>marker.request.run === runId) ?? [];
    let stale = (0,stale_requests/* headMoved */.a1)(scene, reading?.head) ?? await overtaken(gates, record, signal);
    if (own.some(({ marker })=>marker.request.state === 'superseded' && !marker.request.doubt)) {
        stale ??= {
            state: 'superseded',
            reason: 'a newer run has taken its place'
        };
    }
    if (!stale && isWaiting && reading?.closed && !await isRefused(context, own, reading, signal)) {
        stale = (0,stale_requests/* threadClosed */.Re)(reading.place);
    }
    if (!stale) return undefined;
    for (const posted of own)await (0,stale_requests/* markStale */.ZU)(api, posted, stale, Date.now(), signal);
    return {
        ending: stale.state === 'superseded' ? 'superseded' : 'cancelled',
        reason: stale.reason
    };
}
/** After these the run is over, and a re-run would start over anyway. */ const finalStates = [
    'rejected',
    'expired',
    'aborted',
    'superseded'
];
async function disown({ api }, { comment, marker }, signal) {
    const stopped = (0,timeline/* isOpen */.nT)(marker.request) ? {
        state: 'withdrawn',
        stoppedAt: Date.now()
    } : {};
    const marked = {
        ...marker,
        checkpointed: false,
        request: {
            ...marker.request,
            ...stopped
        }
    };
    const standing = `withdrawn, as the run's checkpoint is gone`;
    try {
        await api.editComment(comment.id, (0,request_text/* restated */.lL)(comment.body, marked, standing), signal);
    } catch (error) {
        if (!(0,api_error/* failedAs */.C4)(error, 'not-found')) throw error;
    }
}
/** The requests of this job's earlier attempts which say that there is a checkpoint, and what withdraws them. */ async function checkpointedRequests(context, signal) {
    const { api, reader, run, name, scene } = context;
    const issues = (scene.place ? [] : await api.issues({
        since: scene.horizon
    }, signal)).filter((issue)=>{
        const marker = reader.markerOf(issue);
        return marker?.kind === 'issue' && marker.name === name && (0,stale_requests/* isEarlierUse */.IY)(marker.origin, run.origin);
    });
    const found = [];
    for (const { number } of run.thread ? [
        run.thread,
        ...issues
    ] : issues){
        found.push(...reader.requestsIn(await api.comments(number, signal)));
    }
    const requests = found.filter(({ marker: { checkpointed, origin, request } })=>checkpointed && request.name === name && (0,stale_requests/* isEarlierUse */.IY)(origin, run.origin) && !finalStates.includes(request.state));
    const withdraw = async ()=>{
        for (const posted of requests)await disown(context, posted, signal);
        for (const { number, state } of issues)if (state === 'open') await api.closeIssue(number, signal);
    };
    return {
        requests,
        withdraw
    };
}

// EXTERNAL MODULE: ./.build/bundle/github/persistence.js
var persistence = __webpack_require__(54164);
;// CONCATENATED MODULE: ./.build/bundle/github/start-checks.js
// The questions that must be answered before an attempt starts, and what follows when GitHub will not answer them.




const patience = 60_000;
class StartChecks {
    connect;
    warn;
    constructor(connect, warn){
        this.connect = connect;
        this.warn = warn;
    }
    /** A graph without gates need not have been given leave to read its pull request. */ async ending(record, hasGates) {
        const signal = AbortSignal.timeout(patience);
        try {
            return await (0,persistence/* persistently */.p)(async ()=>{
                const gates = await this.connect(signal);
                return endingOnResume(gates.context, gates, record, signal);
            }, signal);
        } catch (error) {
            const problem = `Cannot tell whether this run is still the newest`;
            if (hasGates || !(0,api_error/* failedAs */.C4)(error, 'permission', 'not-found')) {
                throw new refusal/* Refusal */.P(`${problem}, so it was not resumed. Re-run the job. ${(0,refusal/* messageOf */.b)(error)}`);
            }
            this.warn('freshness', `${problem}, and it has no gates, so it carries on. ${error.message}`);
            return undefined;
        }
    }
    /** The head that a run begins with, for its checkpoint to remember. */ async head() {
        const signal = AbortSignal.timeout(patience);
        try {
            return (await (0,persistence/* persistently */.p)(()=>this.connect(signal), signal)).context.scene.commit;
        } catch (error) {
            throw new refusal/* Refusal */.P(`A run with checkpoints has to know its pull request's head. ${(0,refusal/* messageOf */.b)(error)}`);
        }
    }
    /** Refuses, once, to start over where an earlier attempt's request says that there is a checkpoint. */ async noneWasLost(hasKey) {
        const signal = AbortSignal.timeout(patience);
        const look = async ()=>checkpointedRequests((await this.connect(signal)).context, signal);
        const earlier = await (0,persistence/* persistently */.p)(look, signal).catch((error)=>{
            if (!hasKey || (0,api_error/* failedAs */.C4)(error, 'permission', 'not-found')) return undefined;
            throw new refusal/* Refusal */.P(`There is no checkpoint, and no telling whether there should be one. ${(0,refusal/* messageOf */.b)(error)}`);
        });
        if (!earlier?.requests[0]) return;
        const next = await (0,persistence/* persistently */.p)(earlier.withdraw, signal).then(()=>'The request is withdrawn. Check what has been done already: the next re-run starts over.', (error)=>`To start over, delete the request and re-run the job. ${(0,refusal/* messageOf */.b)(error)}`);
        const cause = hasKey ? 'it is not on the remote' : 'this attempt has no "checkpoint-key"';
        const { gate } = earlier.requests[0].marker.request;
        throw new refusal/* Refusal */.P(`The request for "${gate}" says that this run has a checkpoint, but ${cause}. ${next}`);
    }
}

// EXTERNAL MODULE: external "node:events"
var external_node_events_ = __webpack_require__(78474);
// EXTERNAL MODULE: ./.build/bundle/session/clock.js
var clock = __webpack_require__(75530);
;// CONCATENATED MODULE: ./.build/bundle/github/suspension-timer.js


const firstRetry = 1000;
const longestRetry = 900_000;
/** Says when to try suspending. Each try that leaves the run in place doubles the wait for the next. */ class SuspensionTimer {
    suspendAfter;
    pollInterval;
    tries = 0;
    constructor(suspendAfter, pollInterval){
        this.suspendAfter = suspendAfter;
        this.pollInterval = pollInterval;
    }
    /** Resolves once the time is up and `isReady` holds. Rejects when `signal` is aborted. */ async due(isReady, signal) {
        const retry = Math.max(firstRetry, this.pollInterval) * 2 ** (this.tries - 1);
        await suspension_timer_pause(Math.max(this.suspendAfter, this.tries > 0 ? Math.min(retry, longestRetry) : 0), signal);
        while(!isReady())await suspension_timer_pause(Math.min(this.pollInterval, 100), signal);
        this.tries++;
    }
    /** The run has moved on, so the last try did not fail. */ reset() {
        this.tries = 0;
    }
}
/** `suspend-after` may be longer than setTimeout can count. */ async function suspension_timer_pause(time, signal) {
    const alarm = new EventTarget();
    const cancel = clock/* systemClock */.m.at(Date.now() + time, ()=>alarm.dispatchEvent(new Event('due')));
    await (0,external_node_events_.once)(alarm, 'due', {
        signal
    }).finally(cancel);
}

// EXTERNAL MODULE: ./.build/bundle/github/thread-reader.js
var thread_reader = __webpack_require__(67519);
// EXTERNAL MODULE: ./.build/bundle/github/warnings.js
var warnings = __webpack_require__(53014);
// EXTERNAL MODULE: ./.build/bundle/github/workflow-run.js
var workflow_run = __webpack_require__(29238);
;// CONCATENATED MODULE: ./.build/bundle/github/controller.js
// The controller of a run in Actions: one loop that serves all of its gates and its commit status.

















/** How long a token that used to work may be refused before the gates fail. */ const refusalPatience = 600_000;
class GitHubController {
    options;
    startChecks;
    suspension;
    latestExpiry;
    context;
    timer;
    status;
    loop;
    began;
    asking = [];
    skipped = new Set();
    parkingStopped = new AbortController();
    scene;
    gates;
    jobName;
    /** The waits that the suspension is being saved with. */ suspending = [];
    started = false;
    parked = false;
    abandoned = false;
    refusedSince;
    constructor(options){
        this.options = options;
        const { token, runId, name, redactor, note, durable, resumed } = options;
        const run = (0,workflow_run/* workflowRun */.t)(options.github);
        const api = new github_api/* GitHubApi */.y({
            token,
            apiUrl: run.apiUrl,
            repository: run.repository
        });
        const warn = (0,warnings/* oncePerTopic */.y)(options.warn);
        const spent = resumed?.spent ?? [];
        this.context = {
            api,
            run,
            runId,
            name,
            durable: Boolean(durable),
            spent,
            redactor,
            note,
            warn
        };
        this.began = resumed?.began ?? {
            attempt: run.origin.attempt,
            at: Date.now()
        };
        this.startChecks = new StartChecks((signal)=>this.connect(signal), warn);
        const timer = this.timer = durable && new SuspensionTimer(durable.suspendAfter, options.pollInterval);
        this.suspension = timer && ((signal)=>this.dueToSuspend(timer, signal));
        this.status = new RunStatusQueue(this.context, options.gates.size === 0);
        this.loop = new PollLoop(options.pollInterval, (signal)=>this.turn(signal));
    }
    /** A comment's event does not say which commit its pull request is at. */ get headIsUnnamed() {
        const { thread } = this.context.run;
        return Boolean(thread?.isPull && !thread.head);
    }
    ask(asked, signal) {
        const { gates } = this.options;
        const gate = gates.get(asked.node);
        if (!gate) throw new Error(`"${asked.node}" is not a gate`);
        return this.wait({
            asked,
            terms: termsOf(gate, gates)
        }, signal);
    }
    resolve(doubt, signal) {
        return this.wait(doubtAsRequest(doubt), signal);
    }
    /** Why the saved run must not carry on, if that is so. */ async endingOnResume(record) {
        const ending = await this.startChecks.ending(record, this.options.gates.size > 0);
        this.started ||= ending !== undefined || Boolean(this.gates?.thread.needsClosing);
        return ending;
    }
    /** Only for a run that has checkpoints. */ async limitExpiry() {
        this.latestExpiry = await latestExpiry(this.context, this.began);
    }
    /** Not before every request is posted and judged, so a run stays in place while GitHub is failing. */ async dueToSuspend(timer, signal) {
        const isReady = ()=>this.asking.length === 0 && (this.gates?.waiting.every(isRestful) ?? false);
        await timer.due(isReady, signal);
        this.suspending = this.gates?.waiting ?? [];
    }
    async park() {
        const stop = this.parkingStopped.signal;
        const parking = this.loop.between(async (cutOff)=>{
            const signal = AbortSignal.any([
                cutOff,
                stop
            ]);
            try {
                this.parked = this.gates !== undefined && await park(this.gates, this.suspending, signal);
                if (this.parked) this.loop.halt();
            } catch (error) {
                if (signal.aborted) return;
                this.context.warn('parking', `The run cannot suspend yet, so it waits in place. ${(0,refusal/* messageOf */.b)(error)}`);
            }
        });
        await doneOrAborted(parking, stop);
        this.loop.wake();
        return this.parked;
    }
    /** A run that is being parked hears of a cancellation only afterwards, and GitHub may be hanging. */ stopParking() {
        this.parkingStopped.abort();
    }
    observe(event, record) {
        if (event.type === 'gate_decision' || event.type === 'doubt_resolved') this.timer?.reset();
        if (this.options.gates.size === 0) return;
        if (event.type === 'node_skip' && event.status === 'skipped' && this.options.gates.has(event.node)) {
            // A run that went wrong before the gate has not passed it, and takes no older run's place.
            if (!record.error) this.skipped.add(event.node);
        } else if (event.type === 'node_end' && this.options.gates.has(event.node)) {
            if (event.status === 'failed') this.gates?.stayedShut(event.node, event.reason ?? 'the gate failed');
            // A run goes on without a gate whose branch was stopped, or which has a route for its failure.
            if (!event.output && !record.error) this.status.running(record.waiting());
        } else if ([
            'run_start',
            'run_resume',
            'gate_request',
            'gate_decision'
        ].includes(event.type)) {
            this.status.running(record.waiting());
        } else {
            return;
        }
        this.started = true;
        this.loop.wake();
    }
    /** The run is another process's, so this one says nothing more. */ abandon() {
        this.abandoned = true;
        this.loop.abandon();
    }
    /** Brings the comments, the issue and the commit status up to date, as far as `timeLimit` allows. */ async close({ status, reason, resumable }, timeLimit) {
        const signal = AbortSignal.timeout(timeLimit);
        await this.loop.stop(timeLimit / 3);
        // The attempt that succeeded may have died before it could say so.
        this.started ||= status === 'succeeded' && this.options.gates.size > 0;
        if (!this.started || this.abandoned) return;
        const attend = (chore)=>finish(chore, this.context.warn, signal);
        await attend({
            work: ()=>this.takeUp(signal),
            pending: ()=>!this.gates || this.skipped.size > 0
        });
        const { gates, scene, status: queue, parked } = this;
        queue.ended(status, reason);
        const chores = gates ? threadChores(gates, {
            parked,
            resumable
        }, signal) : [];
        if (scene) chores.push({
            work: ()=>queue.send(scene.commit, signal),
            pending: ()=>queue.pending
        });
        await Promise.all(chores.map(attend));
    }
    wait(what, signal) {
        this.started = true;
        return new Promise((resolve, reject)=>{
            this.asking.push({
                ...what,
                signal,
                resolve: resolve,
                reject
            });
            signal.addEventListener('abort', ()=>{
                reject(new Error('the request was withdrawn'));
                this.loop.wake();
            });
            this.loop.wake();
        });
    }
    async connect(signal) {
        const { api, run } = this.context;
        const scene = this.scene ??= await readScene(api, run, this.began, signal);
        return this.gates ??= new GatePoll({
            ...this.context,
            scene,
            reader: await thread_reader/* ThreadReader */.g.open(api, signal)
        });
    }
    /** Hands over the gates that were reached or skipped since the last turn. */ async takeUp(signal) {
        const gates = await this.connect(signal);
        const { durable } = this.options;
        if (durable && this.asking.length > 0 && this.jobName === undefined) {
            this.jobName = await ownJobName(this.context, durable.job, signal);
        }
        for (const asking of this.asking.splice(0))gates.add(asking, this.jobName ?? undefined);
        for (const gate of this.skipped){
            gates.otherRuns?.pass(gate, 'skipped');
            if (gates.otherRuns) this.status.skipped(gate);
        }
        this.skipped.clear();
        return gates;
    }
    /** Each part goes on when another fails. Resolves to whether there is more to do. */ async turn(signal) {
        const chore = (work)=>work?.catch((error)=>this.reportTrouble(error, signal));
        let givenUp = false;
        try {
            const gates = await this.takeUp(signal);
            if (this.scene) await chore(this.status.send(this.scene.commit, signal));
            for(let pass = 0; pass < 4 && await gates.poll(signal); pass++);
            this.refusedSince = undefined;
        } catch (error) {
            givenUp = this.isHopeless(error, signal);
            if (givenUp) this.failGates(error);
            else this.reportTrouble(error, signal);
        }
        const { gates } = this;
        await chore(gates?.otherRuns?.markOlder(signal));
        return !givenUp && (!gates || gates.pending || this.status.pending || Boolean(gates.otherRuns?.pending));
    }
    isHopeless(error, signal) {
        if (signal.aborted || (0,api_error/* failedAs */.C4)(error, 'transient')) return false;
        if (!(error instanceof api_error/* GitHubError */.y_) || !this.gates?.hasRead) return true;
        this.refusedSince ??= Date.now();
        return Date.now() - this.refusedSince > refusalPatience;
    }
    failGates(error) {
        for (const { reject } of this.asking.splice(0))reject(error);
        this.gates?.failAll(error);
    }
    reportTrouble(error, signal) {
        if (signal.aborted) return;
        const kind = error instanceof api_error/* GitHubError */.y_ ? error.kind : 'unexpected';
        this.context.warn(`${kind} failure`, `Will keep trying. ${(0,refusal/* messageOf */.b)(error)}`);
    }
}


/***/ })

};
