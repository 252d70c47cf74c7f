export const id = 279;
export const ids = [279];
export const modules = {

/***/ 86279:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

// ESM COMPAT FLAG
__webpack_require__.r(__webpack_exports__);

// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  wake: () => (/* binding */ wake)
});

// EXTERNAL MODULE: external "node:fs"
var external_node_fs_ = __webpack_require__(73024);
// EXTERNAL MODULE: external "node:timers/promises"
var promises_ = __webpack_require__(58500);
// EXTERNAL MODULE: ./node_modules/@actions/core/lib/core.js + 17 modules
var core = __webpack_require__(58298);
// EXTERNAL MODULE: ./.build/bundle/github/api-error.js
var api_error = __webpack_require__(53452);
// EXTERNAL MODULE: ./.build/bundle/graph/refusal.js
var refusal = __webpack_require__(9152);
// EXTERNAL MODULE: ./.build/bundle/github/api.js + 3 modules
var github_api = __webpack_require__(49570);
// EXTERNAL MODULE: ./.build/bundle/github/persistence.js
var persistence = __webpack_require__(54164);
// EXTERNAL MODULE: ./.build/bundle/github/thread-reader.js
var thread_reader = __webpack_require__(67519);
// EXTERNAL MODULE: ./.build/bundle/github/warnings.js
var warnings = __webpack_require__(53014);
// EXTERNAL MODULE: ./.build/bundle/github/workflow-run.js
var workflow_run = __webpack_require__(29238);
// EXTERNAL MODULE: ./.build/bundle/approval/statements.js
var statements = __webpack_require__(83505);
// EXTERNAL MODULE: ./.build/bundle/approval/timeline.js
var timeline = __webpack_require__(16396);
// EXTERNAL MODULE: ./.build/bundle/github/replies.js
var github_replies = __webpack_require__(45511);
// EXTERNAL MODULE: ./.build/bundle/github/stale-requests.js
var stale_requests = __webpack_require__(86857);
// EXTERNAL MODULE: ./.build/bundle/github/standings.js + 1 modules
var github_standings = __webpack_require__(13468);
;// CONCATENATED MODULE: ./.build/bundle/github/wake/due-requests.js
// One look at a thread: marks what is stale, answers what does not count, and finds what a re-run would settle.





async function retire(context, posted, stale) {
    posted.marker = await (0,stale_requests/* markStale */.ZU)(context.api, posted, stale, Date.now(), context.signal);
    const { name, gate } = posted.marker.request;
    context.note(`The request for ${name}/${gate} is ${stale.state}, as ${stale.reason}.`);
}
function lastWritten(used, { comments, reviews }) {
    const sources = new Set(used.map(statements/* sourceOf */.vz));
    return [
        ...comments.filter(({ id })=>sources.has(`comment:${id}`)),
        ...reviews.filter(({ id })=>sources.has(`review:${id}`))
    ].reduce((latest, { at })=>Math.max(latest, at), 0);
}
function asDue(posted, { status, used }, reading) {
    const { doubt, expiresAt } = posted.marker.request;
    if (reading.closed && !doubt) return [
        {
            ...posted,
            grounds: 'closed'
        }
    ];
    if (status === 'waiting') return [];
    if (reading.readAt >= expiresAt) return [
        {
            ...posted,
            grounds: [
                'expired',
                ...used
            ].join()
        }
    ];
    return [
        {
            ...posted,
            grounds: used.join(),
            decidedAt: lastWritten(used, reading)
        }
    ];
}
/** A request that is not suspended has a live job, which judges and answers for itself. */ async function dueRequests(context, place) {
    const { api, reader, redactor, note, warn, signal } = context;
    const reading = await reader.read(place, signal);
    for (const posted of reading.posted){
        const stale = (0,timeline/* isOpen */.nT)(posted.marker.request) && (0,stale_requests/* headMoved */.a1)(posted.marker.request, reading.head);
        if (stale) await retire(context, posted, stale);
    }
    const written = {
        ...reading,
        requests: reading.posted.map(({ marker })=>marker.request)
    };
    const standings = new github_standings/* Standings */._(api, warn);
    const replies = new github_replies/* Replies */.r(api, redactor, note);
    const due = [];
    for (const posted of reading.posted.filter(({ marker })=>marker.request.state === 'suspended')){
        const verdict = await standings.judge(posted.marker.request, written, signal);
        replies.owe(verdict.uncounted.filter(({ id })=>!reading.answered.has(id)));
        due.push(...asDue(posted, verdict, reading));
    }
    // Another wake may have answered in the meantime.
    if (replies.pending) await replies.send(await reader.read(place, signal), signal);
    return {
        reading,
        due
    };
}

;// CONCATENATED MODULE: ./.build/bundle/github/wake/belonging.js
// Anyone with write access can edit a marker, so the run that it names is held against what GitHub says of it.
/** GitHub does not say which thread such a run came from. */ const threadEvents = [
    'issues',
    'issue_comment'
];
/** A run lists no pull request that is closed or from a fork. */ function isOfPull({ event, pullRequests, headSha }, { place, head }) {
    if (event && !event.startsWith('pull_request')) return false;
    return pullRequests.length > 0 ? pullRequests.includes(place.number) : headSha === head;
}
async function belongsToThread({ api, reader, signal }, run, { comment, marker }, reading) {
    if (comment.createdAt < run.createdAt) return false;
    if (reading.place.isPull) return run.event === 'issue_comment' || isOfPull(run, reading);
    const issue = await api.issue(reading.place.number, signal);
    const opener = reader.markerOf(issue);
    if (opener?.kind === 'issue' && opener.origin.workflowRun === run.id) return issue.createdAt >= run.createdAt;
    return (!run.event || threadEvents.includes(run.event)) && run.headSha === marker.request.commit;
}

// EXTERNAL MODULE: ./.build/bundle/report/markdown.js
var markdown = __webpack_require__(94741);
// EXTERNAL MODULE: ./.build/bundle/github/marker.js
var github_marker = __webpack_require__(58085);
// EXTERNAL MODULE: ./.build/bundle/github/other-runs.js
var other_runs = __webpack_require__(98784);
;// CONCATENATED MODULE: ./.build/bundle/github/wake/dead-ends.js
// Requests that no re-run can help: a newer run has overtaken theirs, or GitHub re-runs it no more.





const rerunPeriod = 30 * 86_400_000;
const mostAttempts = 50;
const isTooOld = (run)=>Date.now() - run.createdAt > rerunPeriod;
/** Asks as the suspended run would. */ async function overtaken(context, run, { marker: { origin, request, onPull } }) {
    if (onPull || request.doubt) return undefined;
    const { run: runId, name, commit, fromFork, self, since } = request;
    const scene = {
        commit,
        fromFork,
        self: [
            ...self
        ],
        since,
        horizon: run.createdAt
    };
    const suspended = {
        run: {
            ...context.run,
            origin
        },
        runId,
        name,
        scene,
        durable: true,
        spent: []
    };
    return new other_runs/* OtherRuns */.P({
        ...context,
        ...suspended
    }).newerAt(request.gate, context.signal);
}
/** The run is not re-run for this, so it cannot close its own issue. */ async function supersede(context, runId, stale, reading) {
    const { api, reader, signal } = context;
    const open = reading.posted.filter(({ marker })=>marker.request.run === runId && (0,timeline/* isOpen */.nT)(marker.request));
    const gates = open.filter(({ marker })=>!marker.request.doubt);
    for (const posted of gates)await retire(context, posted, stale);
    if (reading.closed || gates.length < open.length) return;
    const opener = reader.markerOf(await api.issue(reading.place.number, signal));
    if (opener?.kind === 'issue' && opener.run === runId) await api.closeIssue(reading.place.number, signal);
}
/** A new comment, so that whoever decided hears of it. */ async function giveUp(context, run, reading) {
    const limit = isTooOld(run) ? 'for 30 days' : `${mostAttempts} times`;
    const reason = `GitHub re-runs a run only ${limit}`;
    const id = `run:${run.id}`;
    if (!reading.answered.has(id)) {
        const text = `Run ${run.id} cannot be resumed: ${reason}. Check what it has done, then start a new run.`;
        const body = `${(0,github_marker/* markerLine */.B_)({
            kind: 'reply',
            to: [
                id
            ]
        })}\n\n${(0,markdown/* escaped */.Mk)(text)}`;
        await context.api.createComment(reading.place.number, body, context.signal);
        reading.answered.add(id);
    }
    for (const posted of reading.posted){
        const { origin, request } = posted.marker;
        if (origin.workflowRun !== run.id || request.state !== 'suspended') continue;
        await retire(context, posted, {
            state: 'withdrawn',
            reason
        });
    }
}

// EXTERNAL MODULE: external "node:crypto"
var external_node_crypto_ = __webpack_require__(77598);
// EXTERNAL MODULE: ./.build/bundle/github/request-text.js
var request_text = __webpack_require__(29328);
;// CONCATENATED MODULE: ./.build/bundle/github/wake/rerun-record.js
// A request's last line says that its job was re-run. The job drops the line when it takes the request up.


const recordLine = /\n\n<!-- graphgate-rerun ([0-9a-f]{16}) tries=(\d{1,2}) at=(\d{1,15}) -->\s*$/;
const firstPause = 600_000;
const digest = (grounds)=>(0,external_node_crypto_.createHash)('sha256').update(grounds).digest('hex').slice(0, 16);
function recordOf({ comment, grounds }) {
    const [, recorded, tries, at] = recordLine.exec(comment.body) ?? [];
    return recorded === digest(grounds) ? {
        tries: Number(tries),
        at: Number(at)
    } : undefined;
}
/** A re-run that never reached its request is tried again, ever less often, so that attempts do not run out. */ function isResting(due) {
    const record = recordOf(due);
    return record !== undefined && Date.now() < record.at + firstPause * 2 ** (record.tries - 1);
}
/** An attempt that began after the decisions, and suspended all the same, has found that they settle nothing. */ async function wasOverruled({ api, signal }, { marker, decidedAt }) {
    const { workflowRun, attempt } = marker.origin;
    if (decidedAt === undefined || attempt === 1) return false;
    return (await api.attempt(workflowRun, attempt, signal)).startedAt > decidedAt;
}
async function hadItsRerun(context, due) {
    return isResting(due) || await wasOverruled(context, due);
}
async function isUnchanged({ api, signal }, { comment }) {
    return (await api.comment(comment.id, signal)).body === comment.body;
}
async function recordRerun(context, due) {
    const { comment, marker, grounds } = due;
    const tries = (recordOf(due)?.tries ?? 0) + 1;
    const body = (0,request_text/* restated */.lL)(comment.body.replace(recordLine, ''), marker, 'the job has been re-run, to resume');
    const line = `<!-- graphgate-rerun ${digest(grounds)} tries=${tries} at=${Date.now()} -->`;
    if (await isUnchanged(context, due)) await context.api.editComment(comment.id, `${body}\n\n${line}`, context.signal);
}

;// CONCATENATED MODULE: ./.build/bundle/github/wake/job-waking.js
// Re-runs one suspended job. GitHub takes one re-run of an attempt, which decides between wakes that race.




function byJob(requests) {
    const jobs = new Map();
    for (const request of requests){
        const { origin, jobName: name } = request.marker;
        const key = JSON.stringify([
            origin.workflowRun,
            name
        ]);
        const job = jobs.get(key) ?? {
            runId: origin.workflowRun,
            name,
            due: []
        };
        job.due.push(request);
        jobs.set(key, job);
    }
    return [
        ...jobs.values()
    ];
}
function leave({ warn }, { runId, name }, why) {
    warn(`job ${runId} ${name}`, `Run ${runId} was not re-run: ${why}.`);
    return 'done';
}
async function runOf({ api, signal }, id) {
    try {
        return await api.run(id, signal);
    } catch (error) {
        if ((0,api_error/* failedAs */.C4)(error, 'not-found')) return undefined;
        throw error;
    }
}
async function rerun(context, run, job, due, reading) {
    const { api, note, signal } = context;
    // Read after the run was seen to have ended, since the job's last look may have found the decision.
    for (const request of due)if (!await isUnchanged(context, request)) return 'busy';
    if (await api.rerunJob(job.id, signal)) {
        note(`Re-ran the job "${job.name}" of run ${run.id}, for #${reading.place.number}.`);
        for (const request of due)await recordRerun(context, request);
        return 'done';
    }
    if (run.attempt < mostAttempts || (await api.run(run.id, signal)).attempt > run.attempt) return 'busy';
    await giveUp(context, run, reading);
    return 'done';
}
async function wakeJob(context, job, reading) {
    const run = await runOf(context, job.runId);
    if (!run) return leave(context, job, 'it was deleted, or the token lacks "actions: write"');
    let isOwed = false;
    for (const request of job.due){
        if (!await belongsToThread(context, run, request, reading)) {
            return leave(context, job, `a request on #${reading.place.number} names it, but it does not belong there`);
        }
        const stale = await overtaken(context, run, request);
        if (stale) {
            await supersede(context, request.marker.request.run, stale, reading);
            return 'done';
        }
        isOwed ||= !await hadItsRerun(context, request);
    }
    if (!isOwed) {
        context.note(`Run ${run.id} has already been re-run for the decisions on #${reading.place.number}.`);
        return 'done';
    }
    if (run.status !== 'completed') return 'busy';
    if (isTooOld(run)) {
        await giveUp(context, run, reading);
        return 'done';
    }
    if (job.name === undefined) {
        return leave(context, job, 'its job could not find its own name. Press Re-run, and give it "actions: read"');
    }
    const jobs = await context.api.jobs(run.id, run.attempt, context.signal);
    const [found, ...namesakes] = jobs.filter(({ name })=>name === job.name);
    if (found && namesakes.length === 0) return rerun(context, run, found, job.due, reading);
    return leave(context, job, `${found ? 'more than one' : 'no'} job is called "${job.name}". Press Re-run`);
}

;// CONCATENATED MODULE: ./.build/bundle/github/wake/threads.js
// Which threads a wake has to look at.

/** A little longer than a run can be re-run, so that a request which outlasts that is still told so. */ const sweptPeriod = 35 * 86_400_000;
function looksSuspended({ body }) {
    const marker = (0,github_marker/* readMarker */.t7)(body);
    return marker?.kind === 'request' && marker.request.state === 'suspended';
}
/**
 * The comments that look like suspended requests, whoever wrote them: on the event's thread, or else anywhere.
 * Suspending edits a request, so one listing of recent comments covers every thread, open or closed.
 */ async function candidates(api, { thread }, signal) {
    const comments = thread ? await api.comments(thread.number, signal) : await api.commentsSince(Date.now() - sweptPeriod, signal);
    return comments.filter(looksSuspended);
}

;// CONCATENATED MODULE: ./.build/bundle/github/wake/waker.js
// `command: wake`: goes round the threads until no job is left that GitHub may yet agree to re-run.










const timeToStart = 60_000;
const timeLimit = 480_000;
class Waker {
    context;
    options;
    /** The threads that need another round, and why. */ unfinished = new Map();
    constructor(context, options){
        this.context = context;
        this.options = options;
    }
    async attend(threads) {
        await this.round(threads);
        while(this.unfinished.size > 0 && await this.options.pause())await this.round([
            ...this.unfinished.keys()
        ]);
        for (const [thread, why] of this.unfinished){
            this.options.warn(`#${thread} is left to the scheduled wake, or the Re-run button. ${why}`);
        }
    }
    async round(threads) {
        this.unfinished.clear();
        for (const thread of threads)await this.guarded(thread, ()=>this.visit(thread));
    }
    async visit(number) {
        const { api, run, signal } = this.context;
        const isPull = run.thread?.isPull ?? (await api.issue(number, signal)).isPullRequest;
        const { reading, due } = await dueRequests(this.context, {
            number,
            isPull
        });
        for (const job of byJob(due)){
            await this.guarded(number, async ()=>{
                const progress = await wakeJob(this.context, job, reading);
                if (progress === 'busy') this.unfinished.set(number, `GitHub will not re-run run ${job.runId} while any of its jobs is going.`);
            });
        }
    }
    /** Trouble with one thread or job does not hold up the others. */ async guarded(thread, work) {
        const { run, signal } = this.context;
        try {
            await work();
        } catch (error) {
            const message = `#${thread}: ${(0,refusal/* messageOf */.b)(error)}`;
            if ((0,api_error/* failedAs */.C4)(error, 'transient') || signal.aborted) this.unfinished.set(thread, (0,refusal/* messageOf */.b)(error));
            else if ((0,api_error/* failedAs */.C4)(error, 'not-found')) this.options.warn(message);
            else if ((0,api_error/* failedAs */.C4)(error, 'permission') && run.thread?.head?.fromFork) {
                this.options.warn(`#${thread} is left to the scheduled wake: an event from a fork has a read-only token.`);
            } else this.options.fail(message);
        }
    }
}
/** Rejects only when it cannot find out which threads to look at. */ async function wakeSuspended(options) {
    const { token, redactor, note } = options;
    const run = (0,workflow_run/* workflowRun */.t)(options.github);
    const api = new github_api/* GitHubApi */.y({
        token,
        apiUrl: run.apiUrl,
        repository: run.repository
    });
    const signal = AbortSignal.timeout(timeLimit);
    const starting = AbortSignal.timeout(timeToStart);
    const comments = await (0,persistence/* persistently */.p)(()=>candidates(api, run, signal), starting);
    if (comments.length === 0) return;
    const reader = await (0,persistence/* persistently */.p)(()=>thread_reader/* ThreadReader */.g.open(api, signal), starting);
    const warn = (0,warnings/* oncePerTopic */.y)(options.warn);
    const threads = new Set(reader.requestsIn(comments).map(({ comment })=>comment.thread));
    await new Waker({
        api,
        reader,
        run,
        redactor,
        note,
        warn,
        signal
    }, options).attend([
        ...threads
    ]);
}

// EXTERNAL MODULE: ./.build/bundle/logs/commands.js
var commands = __webpack_require__(46397);
// EXTERNAL MODULE: ./.build/bundle/action/github-context.js
var github_context = __webpack_require__(69005);
;// CONCATENATED MODULE: ./.build/bundle/action/wake.js









/** Long enough for a job that has just suspended to end. A run with other work to do is left to the schedule. */ const patience = 20_000;
const interval = 1000;
const linesShown = 200;
function pauses() {
    let deadline;
    return async ()=>Date.now() < (deadline ??= Date.now() + patience) && (0,promises_.setTimeout)(interval, true);
}
function writeSummary(lines) {
    const shown = lines.slice(0, linesShown).map((line)=>line.includes('\n') ? (0,markdown/* codeBlock */.DV)(line) : (0,markdown/* escaped */.Mk)(line));
    if (lines.length > linesShown) shown.push('The log has the rest.');
    const file = process.env.GITHUB_STEP_SUMMARY;
    if (file) external_node_fs_.writeFileSync(file, `${[
        '## graphgate wake',
        ...shown
    ].join('\n\n')}\n`);
}
async function wake(step, token) {
    if (!token) throw new refusal/* Refusal */.P(`Waking asks GitHub to re-run jobs, so the action's "token" cannot be empty.`);
    const { redactor, annotations } = step;
    const said = new Set();
    let failed = false;
    const once = (tell)=>(text)=>{
            const line = (0,markdown/* clipped */.cz)((0,markdown/* redactedText */.Q2)(text, redactor), 2000);
            if (!said.has(line)) tell(line);
            said.add(line);
        };
    const note = once((line)=>console.log((0,commands/* disarm */.Jt)(line)));
    const warn = once((line)=>annotations.add('warning', line));
    const fail = once((line)=>{
        failed = true;
        annotations.add('error', line);
    });
    try {
        await wakeSuspended({
            github: (0,github_context/* githubContext */.h)(process.env),
            token,
            redactor,
            pause: pauses(),
            note,
            warn,
            fail
        });
    } catch (error) {
        if (!(error instanceof api_error/* GitHubError */.y_)) throw error;
        fail(error.message);
    }
    if (said.size === 0) note('No suspended job has a reason to resume.');
    writeSummary([
        ...said
    ]);
    const outputs = {
        outputs: '{}',
        approvals: '{}',
        waiting: '[]',
        status: failed ? 'failed' : 'succeeded'
    };
    for (const [name, value] of Object.entries(outputs))(0,core/* setOutput */.uH)(name, value);
    process.exitCode = failed ? 1 : 0;
}


/***/ })

};
