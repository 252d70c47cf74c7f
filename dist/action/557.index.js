export const id = 557;
export const ids = [557];
export const modules = {

/***/ 557:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {


// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  GitHubController: () => (/* binding */ GitHubController)
});

// EXTERNAL MODULE: external "node:timers/promises"
var promises_ = __webpack_require__(8500);
// EXTERNAL MODULE: ./.build/bundle/graph/refusal.js
var refusal = __webpack_require__(9152);
;// CONCATENATED MODULE: ./.build/bundle/github/api-error.js
function advice(kind, { permissions }) {
    if (kind === 'credentials') return ' The token is wrong or has expired.';
    if (kind !== 'permission' || permissions.length === 0) return '';
    return ` Add to the job:\npermissions:\n${permissions.map((line)=>`  ${line}`).join('\n')}`;
}
/** After a transient failure, a write may or may not have had its effect. */ class GitHubError extends Error {
    kind;
    /** Absent when GitHub gave no answer. */ status;
    /** Set by a rate limit: trying again any sooner fails too. */ retryAt;
    /** The lines that are missing, such as `statuses: write`. */ permissions;
    constructor(kind, purpose, reason, details = {}){
        super(`Cannot ${purpose.action}: ${reason.replace(/\.$/, '')}.${advice(kind, purpose)}`);
        this.kind = kind;
        this.status = details.status;
        this.retryAt = details.retryAt;
        this.permissions = kind === 'permission' ? purpose.permissions : [];
    }
}
function failedAs(error, ...kinds) {
    return error instanceof GitHubError && kinds.includes(error.kind);
}
function kindOfStatus(status) {
    if (status === 401) return 'credentials';
    if (status === 403) return 'permission';
    if (status === 404 || status === 410) return 'not-found';
    return status >= 500 || status === 408 ? 'transient' : 'invalid';
}

// EXTERNAL MODULE: ./.build/bundle/session/clock.js
var session_clock = __webpack_require__(5530);
;// CONCATENATED MODULE: ./.build/bundle/github/api-operations.js
const repo = '/repos/{owner}/{repo}';
const readThreads = [
    'issues: read',
    'pull-requests: read'
];
const writeThreads = [
    'issues: write',
    'pull-requests: write'
];
/** Each operation's route, its purpose, and the permissions that it needs. */ const operations = {
    viewer: [
        'GET /user',
        "read the token's user",
        []
    ],
    pullRequest: [
        `GET ${repo}/pulls/{pull_number}`,
        'read the pull request',
        [
            'pull-requests: read'
        ]
    ],
    issue: [
        `GET ${repo}/issues/{issue_number}`,
        'read the issue',
        readThreads
    ],
    issues: [
        `GET ${repo}/issues`,
        'list issues',
        [
            'issues: read'
        ]
    ],
    createIssue: [
        `POST ${repo}/issues`,
        'open an issue',
        [
            'issues: write'
        ]
    ],
    closeIssue: [
        `PATCH ${repo}/issues/{issue_number}`,
        'close the issue',
        [
            'issues: write'
        ]
    ],
    comments: [
        `GET ${repo}/issues/{issue_number}/comments`,
        'read comments',
        readThreads
    ],
    commentsSince: [
        `GET ${repo}/issues/comments`,
        "read the repository's comments",
        readThreads
    ],
    comment: [
        `GET ${repo}/issues/comments/{comment_id}`,
        'read a comment',
        readThreads
    ],
    createComment: [
        `POST ${repo}/issues/{issue_number}/comments`,
        'post a comment',
        writeThreads
    ],
    editComment: [
        `PATCH ${repo}/issues/comments/{comment_id}`,
        'edit a comment',
        writeThreads
    ],
    reviews: [
        `GET ${repo}/pulls/{pull_number}/reviews`,
        'read reviews',
        [
            'pull-requests: read'
        ]
    ],
    requestReviewers: [
        `POST ${repo}/pulls/{pull_number}/requested_reviewers`,
        'request reviews',
        [
            'pull-requests: write'
        ]
    ],
    permission: [
        `GET ${repo}/collaborators/{username}/permission`,
        "read a person's access",
        [
            'contents: read'
        ]
    ],
    team: [
        'GET /orgs/{org}/teams/{team_slug}',
        'read the team',
        []
    ],
    teamMembers: [
        'GET /orgs/{org}/teams/{team_slug}/members',
        "list the team's members",
        []
    ],
    membership: [
        'GET /orgs/{org}/teams/{team_slug}/memberships/{username}',
        'read a team membership',
        []
    ],
    setStatus: [
        `POST ${repo}/statuses/{sha}`,
        'set the commit status',
        [
            'statuses: write'
        ]
    ],
    run: [
        `GET ${repo}/actions/runs/{run_id}`,
        'read the workflow run',
        [
            'actions: read'
        ]
    ],
    attempt: [
        `GET ${repo}/actions/runs/{run_id}/attempts/{attempt_number}`,
        "read the run's attempt",
        [
            'actions: read'
        ]
    ],
    jobs: [
        `GET ${repo}/actions/runs/{run_id}/attempts/{attempt_number}/jobs`,
        "list the run's jobs",
        [
            'actions: read'
        ]
    ],
    job: [
        `GET ${repo}/actions/jobs/{job_id}`,
        'read the job',
        [
            'actions: read'
        ]
    ],
    rerunJob: [
        `POST ${repo}/actions/jobs/{job_id}/rerun`,
        're-run the job',
        [
            'actions: write'
        ]
    ]
};

// EXTERNAL MODULE: ./node_modules/zod/v4/classic/schemas.js + 6 modules
var schemas = __webpack_require__(0);
;// CONCATENATED MODULE: ./.build/bundle/github/api-replies.js
// GitHub's replies, cut down to what we use. Times are milliseconds, in whole seconds.
// Only what a decision rests on is required; the rest may be absent.

const time = schemas/* string */.YjP().transform(Date.parse).pipe(schemas/* number */.aig());
const orElse = (schema, fallback)=>schema.nullish().transform((value)=>value ?? fallback);
const api_replies_text = orElse(schemas/* string */.YjP(), '');
const account = schemas/* object */.Ikc({
    login: schemas/* string */.YjP(),
    type: api_replies_text
}).transform(({ login, type })=>({
        login,
        bot: type === 'Bot'
    }));
/** GitHub gives a deleted user as null, or as the shared account `ghost`. */ const author = account.nullish().transform((user)=>user && user.login !== 'ghost' ? user : null);
const state = schemas/* enum */.k5n([
    'open',
    'closed'
]);
const branch = schemas/* object */.Ikc({
    sha: schemas/* string */.YjP(),
    ref: api_replies_text,
    repo: schemas/* object */.Ikc({
        full_name: schemas/* string */.YjP()
    }).nullish()
});
const pullRequest = schemas/* object */.Ikc({
    number: schemas/* number */.aig(),
    state,
    merged: orElse(schemas/* boolean */.zMY(), false),
    user: author,
    head: branch,
    base: branch,
    created_at: time,
    updated_at: time.nullish(),
    closed_at: orElse(time, null),
    html_url: api_replies_text
}).transform((pull)=>({
        number: pull.number,
        state: pull.state,
        merged: pull.merged,
        user: pull.user,
        headSha: pull.head.sha,
        headRef: pull.head.ref,
        // The head repository is null once its fork is deleted.
        fork: !pull.head.repo || pull.head.repo.full_name !== pull.base.repo?.full_name,
        createdAt: pull.created_at,
        updatedAt: pull.updated_at ?? pull.created_at,
        closedAt: pull.closed_at,
        url: pull.html_url
    }));
const issue = schemas/* object */.Ikc({
    number: schemas/* number */.aig(),
    state,
    title: api_replies_text,
    body: api_replies_text,
    user: author,
    pull_request: schemas/* object */.Ikc({}).nullish(),
    created_at: time,
    updated_at: orElse(time, null),
    closed_at: orElse(time, null),
    html_url: api_replies_text
}).transform(({ pull_request, created_at, updated_at, closed_at, html_url, ...same })=>({
        ...same,
        isPullRequest: Boolean(pull_request),
        createdAt: created_at,
        updatedAt: updated_at ?? created_at,
        closedAt: closed_at,
        url: html_url
    }));
const comment = schemas/* object */.Ikc({
    id: schemas/* number */.aig(),
    body: api_replies_text,
    user: author,
    issue_url: schemas/* string */.YjP(),
    created_at: time,
    updated_at: time,
    html_url: api_replies_text
}).transform(({ issue_url, created_at, updated_at, html_url, ...same })=>({
        ...same,
        /** The number of its issue or pull request. */ thread: Number(issue_url.split('/').at(-1)),
        createdAt: created_at,
        updatedAt: updated_at,
        url: html_url
    }));
const review = schemas/* object */.Ikc({
    id: schemas/* number */.aig(),
    /** APPROVED, CHANGES_REQUESTED, COMMENTED or DISMISSED. */ state: schemas/* string */.YjP(),
    body: api_replies_text,
    user: author,
    commit_id: orElse(schemas/* string */.YjP(), null),
    submitted_at: orElse(time, null),
    html_url: api_replies_text
}).transform(({ commit_id, submitted_at, html_url, ...same })=>({
        ...same,
        commit: commit_id,
        submittedAt: submitted_at,
        url: html_url
    }));
const permission = schemas/* object */.Ikc({
    permission: schemas/* enum */.k5n([
        'admin',
        'write',
        'read',
        'none'
    ])
}).transform((reply)=>reply.permission);
const team = schemas/* object */.Ikc({
    slug: schemas/* string */.YjP(),
    name: api_replies_text
});
const activeMembership = schemas/* object */.Ikc({
    state: schemas/* string */.YjP()
}).transform((reply)=>reply.state === 'active');
const progress = {
    status: api_replies_text,
    conclusion: orElse(schemas/* string */.YjP(), null),
    head_sha: api_replies_text,
    html_url: api_replies_text
};
const workflowRun = schemas/* object */.Ikc({
    id: schemas/* number */.aig(),
    ...progress,
    run_attempt: orElse(schemas/* number */.aig(), 1),
    event: api_replies_text,
    head_branch: api_replies_text,
    actor: author,
    triggering_actor: author,
    pull_requests: schemas/* array */.YOg(schemas/* object */.Ikc({
        number: schemas/* number */.aig()
    })).nullish(),
    created_at: time,
    run_started_at: time.nullish()
}).transform((run)=>({
        id: run.id,
        attempt: run.run_attempt,
        status: run.status,
        conclusion: run.conclusion,
        event: run.event,
        headSha: run.head_sha,
        headBranch: run.head_branch,
        actor: run.actor,
        triggeringActor: run.triggering_actor,
        /** Empty for a pull request from a fork. */ pullRequests: run.pull_requests?.map(({ number })=>number) ?? [],
        createdAt: run.created_at,
        /** When this attempt began. */ startedAt: run.run_started_at ?? run.created_at,
        url: run.html_url
    }));
const job = schemas/* object */.Ikc({
    id: schemas/* number */.aig(),
    name: schemas/* string */.YjP(),
    ...progress,
    run_id: schemas/* number */.aig(),
    run_attempt: orElse(schemas/* number */.aig(), 1),
    runner_name: orElse(schemas/* string */.YjP(), null)
}).transform(({ run_id, run_attempt, runner_name, head_sha, html_url, ...same })=>({
        ...same,
        runId: run_id,
        attempt: run_attempt,
        runnerName: runner_name,
        headSha: head_sha,
        url: html_url
    }));
const pages = {
    accounts: schemas/* array */.YOg(account),
    issues: schemas/* array */.YOg(issue),
    comments: schemas/* array */.YOg(comment),
    reviews: schemas/* array */.YOg(review),
    jobs: schemas/* object */.Ikc({
        jobs: schemas/* array */.YOg(job)
    }).transform((reply)=>reply.jobs)
};
const ignored = schemas/* unknown */.L5J();

// EXTERNAL MODULE: external "node:util"
var external_node_util_ = __webpack_require__(7975);
// EXTERNAL MODULE: ./node_modules/@actions/github/lib/github.js + 21 modules
var github = __webpack_require__(1758);
// EXTERNAL MODULE: ./node_modules/@octokit/plugin-retry/dist-bundle/index.js
var dist_bundle = __webpack_require__(9735);
// EXTERNAL MODULE: ./node_modules/@octokit/plugin-throttling/dist-bundle/index.js
var plugin_throttling_dist_bundle = __webpack_require__(6856);
;// CONCATENATED MODULE: ./.build/bundle/github/api-transport.js
// Sends requests: conditional reads, paging, time limits, rate limits and the kind of each failure.






const minute = 60_000;
const timeLimit = 20_000;
const pageSize = 100;
const listingPasses = 4;
/** GitHub allows 80, and other jobs may be writing too. */ const writesPerMinute = 60;
const ignore = ()=>{};
const silent = {
    debug: ignore,
    info: ignore,
    warn: ignore,
    error: ignore
};
/** Replaces the plugin's queues that space writes out by seconds. */ const unspaced = {
    key: ()=>({
            schedule: ignore
        })
};
function createOctokit(token, baseUrl, onLimit) {
    const options = {
        baseUrl,
        userAgent: 'graphgate',
        log: silent,
        retry: {
            retries: 1,
            retryAfterBaseValue: 100,
            doNotRetry: [
                400,
                401,
                403,
                404,
                410,
                422,
                429,
                451
            ]
        },
        throttle: {
            write: unspaced,
            notifications: unspaced,
            onRateLimit: onLimit,
            onSecondaryRateLimit: onLimit
        }
    };
    return (0,github/* getOctokit */.Q)(token, options, dist_bundle/* retry */.L, plugin_throttling_dist_bundle/* throttling */.A);
}
const responseOf = (error)=>error.response;
class Transport {
    token;
    clock;
    octokit;
    cache = new Map();
    recentWrites = [];
    limitedUntil = 0;
    constructor(token, apiUrl, clock){
        this.token = token;
        this.clock = clock;
        this.octokit = createOctokit(token, apiUrl.replace(/\/+$/, ''), (seconds)=>this.pauseFor(seconds));
    }
    async read(call) {
        return (await this.readIfChanged(call)).value;
    }
    /** A deletion between two pages hides an item, so a list that changed is read until it holds still. */ async list(call) {
        let previous;
        for(let pass = 0; pass < listingPasses; pass++){
            const { items, changed } = await this.readPages(call);
            if (!changed || items.length < pageSize || (0,external_node_util_.isDeepStrictEqual)(items, previous)) return items;
            previous = items;
        }
        throw new GitHubError('transient', call, 'the list kept changing while it was read');
    }
    /** Sent once only: a write that seems to fail may have had its effect. */ async write(call) {
        this.checkAllowed(call);
        this.spendWrite(call);
        return this.parse(call, (await this.send(call, {}, {
            retries: 0
        })).data);
    }
    /** A full page's ETag stays the same when an item is added after it, so the next page is always read. */ async readPages(call) {
        const items = [];
        let changed = false;
        for(let page = 1;; page++){
            const parameters = {
                ...call.parameters,
                per_page: pageSize,
                page
            };
            const result = await this.readIfChanged({
                ...call,
                parameters
            });
            items.push(...result.value);
            changed ||= result.changed;
            if (result.value.length < pageSize) return {
                items,
                changed
            };
        }
    }
    async readIfChanged(call) {
        this.checkAllowed(call);
        const key = JSON.stringify([
            call.route,
            call.parameters
        ]);
        const known = this.cache.get(key);
        const { status, headers, data } = await this.send(call, known ? {
            'if-none-match': known.etag
        } : {});
        if (status === 304) return {
            value: this.parse(call, known?.data),
            changed: false
        };
        const value = this.parse(call, data);
        if (headers.etag) this.cache.set(key, {
            etag: String(headers.etag),
            data
        });
        return {
            value,
            changed: true
        };
    }
    /** Octokit reports a reply that was cut off as a success with an empty body. */ parse(call, data) {
        const { success, data: value } = call.reply.safeParse(data);
        if (!success) throw new GitHubError('transient', call, "GitHub's reply was incomplete");
        return value;
    }
    async send(call, headers, options = {}) {
        const controller = new AbortController();
        const stop = ()=>controller.abort();
        // The plugins' queues do not watch the signal.
        const stopped = new Promise((_, reject)=>{
            controller.signal.onabort = ()=>reject(new Error(`no answer in ${timeLimit / 1000} s`));
        });
        const cancelTimer = this.clock.at(this.clock.now() + timeLimit, stop);
        call.signal?.addEventListener('abort', stop);
        const request = {
            ...options,
            signal: controller.signal,
            log: silent
        };
        try {
            const sent = this.octokit.request(call.route, {
                ...call.parameters,
                headers,
                request
            });
            return await Promise.race([
                stopped,
                sent
            ]);
        } catch (error) {
            call.signal?.throwIfAborted();
            const response = responseOf(error);
            if (response?.status === 304) return response;
            throw this.classify(call, error);
        } finally{
            cancelTimer();
            call.signal?.removeEventListener('abort', stop);
        }
    }
    classify(purpose, error) {
        const said = (0,refusal/* messageOf */.b)(error).replaceAll(this.token, '***').replace(/ - https:\S+$/, '').replace(/\s+/g, ' ').slice(0, 300);
        const response = responseOf(error);
        if (!response) return new GitHubError('transient', purpose, said);
        const { status, headers } = response;
        const reason = `GitHub answered ${status}${said && ` (${said})`}`;
        const refused = status === 403 || status === 429;
        // The throttling plugin knows a secondary limit only by its wording.
        if (refused && headers['retry-after']) this.pauseFor(Number(headers['retry-after']) || 60);
        if (status === 429 && !this.isLimited()) this.pauseFor(60);
        if (refused && this.isLimited()) {
            return new GitHubError('transient', purpose, reason, {
                status,
                retryAt: this.limitedUntil
            });
        }
        return new GitHubError(kindOfStatus(status), purpose, reason, {
            status
        });
    }
    pauseFor(seconds) {
        this.limitedUntil = Math.max(this.limitedUntil, this.clock.now() + Math.max(seconds, 1) * 1000);
    }
    isLimited() {
        return this.clock.now() < this.limitedUntil;
    }
    /** GitHub may ban a client that keeps asking while it is limited. */ checkAllowed(call) {
        call.signal?.throwIfAborted();
        if (!this.isLimited()) return;
        throw new GitHubError('transient', call, "GitHub's rate limit is used up", {
            retryAt: this.limitedUntil
        });
    }
    spendWrite(purpose) {
        const now = this.clock.now();
        this.recentWrites = this.recentWrites.filter((time)=>time > now - minute);
        if (this.recentWrites.length >= writesPerMinute) {
            const retryAt = Math.min(...this.recentWrites) + minute;
            throw new GitHubError('transient', purpose, "this minute's writes are used up", {
                retryAt
            });
        }
        this.recentWrites.push(now);
    }
}

;// CONCATENATED MODULE: ./.build/bundle/github/api.js
// The operations that we ask of GitHub. Each fails with a GitHubError, or with its signal's reason.
// Reads are conditional, so asking again for what has not changed spends no rate limit.
// Writes are sent once: after a transient failure, look for the effect before trying again.





const longestDescription = 140;
const wholeSecond = (time)=>Math.floor(time / 1000) * 1000;
const timestamp = (time)=>new Date(time).toISOString().replace(/\.\d+/, '');
async function unless(kinds, fallback, result) {
    try {
        return await result;
    } catch (error) {
        if (failedAs(error, ...kinds)) return fallback;
        throw error;
    }
}
/** GitHub refuses a description that is too long, or that has a character of four bytes. */ function statusDescription(text) {
    const plain = text.replace(/[\u{10000}-\u{10ffff}]/gu, '\ufffd');
    return plain.length > longestDescription ? `${plain.slice(0, longestDescription - 1)}…` : plain;
}
class GitHubApi {
    transport;
    repository;
    constructor({ token, apiUrl, repository, clock = session_clock/* systemClock */.m }){
        const [owner, name] = repository.split('/');
        this.repository = {
            owner,
            repo: name
        };
        this.transport = new Transport(token, apiUrl, clock);
    }
    /** Null for a token that has no user, such as GITHUB_TOKEN. */ viewer(signal) {
        return unless([
            'permission'
        ], null, this.transport.read(this.call('viewer', {}, account, signal)));
    }
    pullRequest(number, signal) {
        return this.transport.read(this.call('pullRequest', {
            pull_number: number
        }, pullRequest, signal));
    }
    /** A pull request is an issue too. */ issue(number, signal) {
        return this.transport.read(this.call('issue', {
            issue_number: number
        }, issue, signal));
    }
    openIssues(signal) {
        return this.issues({
            state: 'open'
        }, signal);
    }
    /** Oldest first, without pull requests. */ async issues({ creator, since, state = 'all' }, signal) {
        const query = {
            state,
            creator,
            since: since === undefined ? since : timestamp(since),
            direction: 'asc'
        };
        const issues = await this.transport.list(this.call('issues', query, pages.issues, signal));
        return issues.filter((issue)=>!issue.isPullRequest && issue.updatedAt >= wholeSecond(since ?? 0) && (!creator || issue.user?.login.toLowerCase() === creator.toLowerCase()));
    }
    createIssue(title, body, signal) {
        return this.transport.write(this.call('createIssue', {
            title,
            body
        }, issue, signal));
    }
    async closeIssue(number, signal) {
        const change = {
            issue_number: number,
            state: 'closed'
        };
        await this.transport.write(this.call('closeIssue', change, ignored, signal));
    }
    /** All the comments of an issue or pull request, in rising id. */ comments(thread, signal) {
        return this.transport.list(this.call('comments', {
            issue_number: thread
        }, pages.comments, signal));
    }
    /** The comments of every thread that were written or edited at or after `since`, in rising id. */ commentsSince(since, signal) {
        const query = {
            since: timestamp(since)
        };
        return this.transport.list(this.call('commentsSince', query, pages.comments, signal));
    }
    comment(id, signal) {
        return this.transport.read(this.call('comment', {
            comment_id: id
        }, comment, signal));
    }
    createComment(thread, body, signal) {
        return this.transport.write(this.call('createComment', {
            issue_number: thread,
            body
        }, comment, signal));
    }
    editComment(id, body, signal) {
        return this.transport.write(this.call('editComment', {
            comment_id: id,
            body
        }, comment, signal));
    }
    /** Without drafts. */ async reviews(pull, signal) {
        const reviews = await this.transport.list(this.call('reviews', {
            pull_number: pull
        }, pages.reviews, signal));
        return reviews.filter((review)=>review.submittedAt !== null);
    }
    /** `teams` are slugs. Naming the author or a non-collaborator makes the whole request invalid. */ async requestReviewers(pull, { users = [], teams = [] }, signal) {
        const request = {
            pull_number: pull,
            reviewers: users,
            team_reviewers: teams
        };
        await this.transport.write(this.call('requestReviewers', request, ignored, signal));
    }
    permission(login, signal) {
        const call = this.call('permission', {
            username: login
        }, permission, signal);
        return unless([
            'not-found'
        ], 'none', this.transport.read(call));
    }
    /** Null if there is no such team, or the token cannot see it. */ team(org, slug, signal) {
        const call = this.call('team', {
            org,
            team_slug: slug
        }, team, signal);
        return unless([
            'not-found',
            'permission'
        ], null, this.transport.read(call));
    }
    teamMembers(org, slug, signal) {
        return this.transport.list(this.call('teamMembers', {
            org,
            team_slug: slug
        }, pages.accounts, signal));
    }
    /** Also false for a team that the token cannot see: `team` tells the two apart. */ isTeamMember(org, slug, login, signal) {
        const call = this.call('membership', {
            org,
            team_slug: slug,
            username: login
        }, activeMembership, signal);
        return unless([
            'not-found'
        ], false, this.transport.read(call));
    }
    async setStatus(sha, { state, context, description, url }, signal) {
        const status = {
            sha,
            state,
            context,
            description: statusDescription(description),
            target_url: url
        };
        await this.transport.write(this.call('setStatus', status, ignored, signal));
    }
    /** As of its latest attempt. */ run(id, signal) {
        return this.transport.read(this.call('run', {
            run_id: id
        }, workflowRun, signal));
    }
    attempt(runId, attempt, signal) {
        const which = {
            run_id: runId,
            attempt_number: attempt
        };
        return this.transport.read(this.call('attempt', which, workflowRun, signal));
    }
    jobs(runId, attempt, signal) {
        const which = {
            run_id: runId,
            attempt_number: attempt
        };
        return this.transport.list(this.call('jobs', which, pages.jobs, signal));
    }
    job(id, signal) {
        return this.transport.read(this.call('job', {
            job_id: id
        }, job, signal));
    }
    /** False if GitHub will not: the run is still going, has a later attempt, or is past its re-runs. */ async rerunJob(id, signal) {
        try {
            await this.transport.write(this.call('rerunJob', {
                job_id: id
            }, ignored, signal));
            return true;
        } catch (error) {
            // These share their status with a missing permission, and differ only in wording.
            if (failedAs(error, 'permission') && !/not accessible|admin rights/i.test(error.message)) return false;
            throw error;
        }
    }
    call(name, given, reply, signal) {
        const [route, action, permissions] = operations[name];
        const parameters = route.includes('{repo}') ? {
            ...this.repository,
            ...given
        } : given;
        return {
            route,
            action,
            permissions,
            parameters,
            reply,
            signal
        };
    }
}

;// CONCATENATED MODULE: ./.build/bundle/github/skip-records.js
// A run that skips a gate posts no comment, so it records the skip in the link of its commit status.




const commitsSearched = 30;
const commits = schemas/* array */.YOg(schemas/* object */.Ikc({
    sha: schemas/* string */.YjP()
}));
const statuses = schemas/* array */.YOg(schemas/* object */.Ikc({
    context: schemas/* string */.YjP(),
    target_url: schemas/* string */.YjP().nullish()
}));
const statusContext = (name)=>`graphgate/${name}`;
function skipQuery(gate, ref) {
    return `?${new URLSearchParams({
        skipped: gate,
        ref
    }).toString()}`;
}
function skipUrl(run, gate) {
    return run.url + skipQuery(gate, run.origin.ref);
}
class SkipRecords {
    run;
    name;
    transport;
    constructor(token, run, name){
        this.run = run;
        this.name = name;
        this.transport = new Transport(token, run.apiUrl, session_clock/* systemClock */.m);
    }
    /** The id of a newer run that skipped `gate`, on this run's commit or one that followed it. */ async newerRun(gate, signal) {
        const { origin, sha } = this.run;
        const query = {
            sha: origin.ref,
            per_page: commitsSearched
        };
        const recent = (await this.get('commits', query, commits, signal)).map((commit)=>commit.sha);
        const later = recent.includes(sha) ? recent.slice(0, recent.indexOf(sha)) : recent;
        for (const ref of [
            ...later,
            sha
        ]){
            for (const status of (await this.get('commits/{ref}/statuses', {
                ref
            }, statuses, signal))){
                const url = status.target_url ?? '';
                const id = Number(/\/actions\/runs\/(\d+)\/attempts\//.exec(url)?.[1]);
                const matches = status.context === statusContext(this.name) && url.endsWith(skipQuery(gate, origin.ref));
                if (matches && id > origin.workflowRun) return id;
            }
        }
        return undefined;
    }
    /** A job that may not read statuses could not have written one either. */ async get(path, query, reply, signal) {
        const [owner, repo] = this.run.repository.split('/');
        const call = {
            route: `GET /repos/{owner}/{repo}/${path}`,
            action: "read newer commits' statuses",
            permissions: [
                'contents: read',
                'statuses: write'
            ],
            parameters: {
                owner,
                repo,
                ...query
            },
            reply,
            signal
        };
        try {
            return await ('per_page' in query ? this.transport.read(call) : this.transport.list(call));
        } catch (error) {
            if (failedAs(error, 'permission', 'not-found', 'invalid')) return [];
            throw error;
        }
    }
}

;// CONCATENATED MODULE: ./.build/bundle/github/commit-status.js


const states = {
    succeeded: 'success',
    suspended: 'pending',
    cancelled: 'error',
    superseded: 'error'
};
/** The run's commit status. Changes queue up until GitHub takes them. */ class RunStatusQueue {
    context;
    queue = [];
    refused = false;
    constructor(context){
        this.context = context;
    }
    get pending() {
        return this.queue.length > 0;
    }
    running(waiting) {
        this.add('pending', waiting.length > 0 ? `Waiting for a decision on ${waiting.join(', ')}` : 'Running');
    }
    skipped(gate) {
        this.add('pending', `Running, and skipped ${gate}`, skipUrl(this.context.run, gate));
    }
    ended(status, reason) {
        this.add(states[status] ?? 'failure', reason ? `${status}: ${reason}` : status);
    }
    async send(commit, signal) {
        for(let next = this.queue[0]; next; next = this.queue[0]){
            try {
                await this.context.api.setStatus(commit, next, signal);
                this.queue = this.queue.filter((status)=>status !== next);
            } catch (error) {
                if (!failedAs(error, 'permission', 'not-found', 'invalid')) throw error;
                this.context.warn('status', error.message);
                this.refused = true;
                this.queue = [];
            }
        }
    }
    /** A change that was not sent in time is out of date, unless it records a skip. */ add(state, text, url = this.context.run.url) {
        const { name, redactor, run } = this.context;
        if (this.refused) return;
        const description = redactor.text(text).replace(/\s+/g, ' ');
        this.queue = this.queue.filter((status, index)=>index === 0 || status.url !== run.url);
        this.queue.push({
            state,
            context: statusContext(name),
            description,
            url
        });
    }
}

;// CONCATENATED MODULE: ./.build/bundle/approval/timeline.js
// What came before what, given that GitHub tells time in whole seconds.
const second = (time)=>Math.floor(time / 1000);
const isSameGate = (a, b)=>a.run === b.run && a.gate === b.gate;
const isSameRequest = (a, b)=>isSameGate(a, b) && a.round === b.round;
const isOpen = ({ state })=>state === 'waiting' || state === 'suspended';
/** Positive if the statement came after the request, and 0 if that cannot be told. */ function sinceRequest({ at, source }, request) {
    const gap = second(at) - second(request.at);
    if (Math.abs(gap) > 1 || source.kind !== 'comment' || request.commentId === undefined) return gap;
    return source.id - request.commentId;
}
/** Whether `other` was waiting when the statement was written, as the request `own` sees it. */ function wasWaiting(other, statement, own) {
    if (sinceRequest(statement, other) < 0 || statement.at >= other.expiresAt) return false;
    if (isOpen(other)) return true;
    // It went stale when the newer run began, however much later it was marked.
    if (other.state === 'superseded' && other.since < own.since && statement.at >= own.since) return false;
    const stopped = second(other.stoppedAt ?? other.at);
    if (second(statement.at) !== stopped) return second(statement.at) < stopped;
    const settling = other.used.filter((id)=>id.startsWith(`${statement.source.kind}:`));
    if (settling.length > 0) return settling.some((id)=>statement.source.id <= Number(id.split(':')[1]));
    return second(own.at) < stopped || sinceRequest(statement, own) < 0;
}
/** One order that every run agrees on. */ function byPosting(a, b) {
    const key = ({ run, gate, round })=>JSON.stringify([
            run,
            gate,
            round
        ]);
    const place = ({ commentId })=>commentId ?? Number.MAX_SAFE_INTEGER;
    return place(a) - place(b) || Number(key(a) > key(b)) - Number(key(a) < key(b));
}
function byClaim(a, b) {
    const time = ({ stoppedAt })=>stoppedAt ?? Number.MAX_SAFE_INTEGER;
    return time(a) - time(b) || byPosting(a, b);
}

;// CONCATENATED MODULE: ./.build/bundle/github/approvers.js
// A gate's named approvers: whether they can open it, and asking them for reviews.

const isTeam = (name)=>name.includes('/');
function teamParts(name) {
    const [org = '', slug = ''] = name.split('/');
    return [
        org,
        slug
    ];
}
function withoutSelf(logins, { policy, self }) {
    const barred = new Set(policy.allowSelf ? [] : self.map((login)=>login.toLowerCase()));
    return [
        ...new Set(logins.map((login)=>login.toLowerCase()))
    ].filter((login)=>!barred.has(login));
}
/** Undefined when the token sees the team, but not who is in it. */ async function membersOf(api, team, signal) {
    try {
        return (await api.teamMembers(...teamParts(team), signal)).map(({ login })=>login);
    } catch (error) {
        if (failedAs(error, 'permission', 'not-found')) return undefined;
        throw error;
    }
}
/** Why the gate could never open, if that is so. */ async function obstacleTo(api, request, signal) {
    const { approvers, minimum } = request.policy;
    const people = approvers.filter((name)=>!isTeam(name));
    let countable = approvers.length > 0;
    for (const team of approvers.filter(isTeam)){
        if (!await api.team(...teamParts(team), signal)) {
            return `the team ${team} does not exist, or the token cannot read it. GITHUB_TOKEN never can: set "token" to ` + `a GitHub App token that may read the organisation's members, or a personal access token with read:org`;
        }
        const members = await membersOf(api, team, signal);
        countable &&= members !== undefined;
        people.push(...members ?? []);
    }
    const able = withoutSelf(people, request).length;
    if (!countable || able >= minimum) return undefined;
    const own = request.self.filter((login)=>people.some((name)=>name.toLowerCase() === login.toLowerCase()));
    const why = own.length > 0 && !request.policy.allowSelf;
    return `its minimum is ${minimum}, but only ${able} of its approvers (${approvers.join(', ')}) can approve` + (why ? `: ${own.join(' and ')} cannot approve their own run without allow_self` : '');
}
/** One name that GitHub will not take spoils a whole request, so then each is asked for alone. */ async function requestReviews(api, pull, request, warn, signal) {
    const ask = async (names)=>{
        const users = names.filter((name)=>!isTeam(name));
        const teams = names.filter(isTeam).map((team)=>teamParts(team)[1]);
        try {
            await api.requestReviewers(pull, {
                users,
                teams
            }, signal);
        } catch (error) {
            if (!failedAs(error, 'invalid', 'permission', 'not-found')) throw error;
            if (error.kind === 'invalid' && names.length > 1) for (const name of names)await ask([
                name
            ]);
            else warn(`review by ${names.join()}`, `No review was requested from ${names.join(', ')}. ${error.message}`);
        }
    };
    const names = withoutSelf(request.policy.approvers, request);
    if (names.length > 0) await ask(names);
}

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
/** Whether `rival` has claimed one of the same commands, and is expected to give way. */ function shouldGiveWay(rival, own) {
    const overlaps = rival.request.used.some((id)=>own.request.used.includes(id));
    return own.claiming && rival.claiming && overlaps && byClaim(own.request, rival.request) < 0;
}

// EXTERNAL MODULE: ./.build/bundle/graph/inputs.js
var inputs = __webpack_require__(3659);
// EXTERNAL MODULE: ./.build/bundle/graph/suggestion.js
var suggestion = __webpack_require__(7234);
// EXTERNAL MODULE: ./node_modules/markdown-it/dist/markdown-it.mjs + 12 modules
var markdown_it = __webpack_require__(5251);
;// CONCATENATED MODULE: ./.build/bundle/approval/commands.js
// Finds the commands in what a person wrote.

const VERBS = [
    'approve',
    'reject',
    'abort'
];
const COMMAND = new RegExp(`^ {0,3}/(${VERBS.join('|')})(?=\\s|$)`, 'i');
const TARGET = /^([^\s=]+)(?:\s+|$)/;
const COMMIT = /^`?([0-9a-f]{7,40})`?[.,:;!]?(?:\s+|$)/i;
const FIELD = /^([A-Za-z_][\w-]*)=(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|“([^”]*)”|(?!["'“])(\S*))(?:\s+|$)/;
const FLAG = '\uE000';
const FLAG_OR_MARKUP = /\uE000(\d+)\uE000|<!--[^]*?(?:-->|$)|<(\/?)([a-z][a-z0-9-]*)[^>]*(?:>|$)/gi;
const QUOTING = new Set([
    'blockquote',
    'q',
    'pre',
    'code',
    'script',
    'style',
    'textarea'
]);
// An entity could spell the flag.
const markdown = new markdown_it/* default */.A({
    html: true
}).disable('entity');
function parseCommands(body) {
    const lines = body.replace(/^\uFEFF|\uE000/g, '').split(/\r\n?|\n/);
    if (!lines.some((line)=>COMMAND.test(line))) return [];
    const spoken = spokenLines(lines);
    return lines.flatMap((text, index)=>spoken.has(index) ? readCommand(text, index + 1) ?? [] : []);
}
/** Inline tokens have no positions, so each candidate line is flagged and then looked for in the rendered page. */ function spokenLines(lines) {
    const flagged = lines.map((line, index)=>line.replace(COMMAND, `$&${FLAG}${index}${FLAG}`));
    const spoken = new Set();
    const open = [];
    for (const [, index, slash, tag] of markdown.render(flagged.join('\n')).matchAll(FLAG_OR_MARKUP)){
        if (index !== undefined && open.length === 0) spoken.add(Number(index));
        const element = tag?.toLowerCase() ?? '';
        if (!QUOTING.has(element)) continue;
        if (!slash) open.push(element);
        else if (open.includes(element)) open.length = open.lastIndexOf(element);
    }
    return spoken;
}
function readCommand(text, line) {
    let rest = text.replace(/<!--.*?(?:-->|$)/g, ' ');
    const take = (pattern)=>{
        const match = pattern.exec(rest);
        if (match) rest = rest.slice(match[0].length).trim();
        return match;
    };
    const word = take(COMMAND)?.[1]?.toLowerCase();
    const verb = VERBS.find((known)=>known === word);
    if (!verb) return undefined;
    const target = take(TARGET)?.[1]?.toLowerCase().replace(/(?<=.)[.,:;!]$/, '');
    const commit = take(COMMIT)?.[1]?.toLowerCase();
    const fields = [];
    for(let field; verb === 'approve' && (field = take(FIELD));){
        const [, name = '', double, single, curly, plain = ''] = field;
        fields.push([
            name,
            double?.replace(/\\(["\\])/g, '$1') ?? single ?? curly ?? plain
        ]);
    }
    return {
        verb,
        line,
        target,
        commit,
        fields,
        reason: rest || null
    };
}
/** A run's name as one word that can be typed: "Deploy (eu, 20)" is `deploy-eu-20`. */ function slug(name) {
    const words = name.toLowerCase().match(/[\p{L}\p{M}\p{N}_.+#]+/gu);
    return words?.join('-') ?? 'run';
}

;// CONCATENATED MODULE: ./.build/bundle/approval/statements.js
// Comments and reviews as one list of commands, in the order they were written.

const REVIEW_VERBS = {
    approved: 'approve',
    changes_requested: 'reject'
};
function statementsIn({ comments, reviews }) {
    return [
        ...comments.flatMap((comment)=>comment.ours ? [] : attribute(parseCommands(comment.body), comment)),
        ...reviews.flatMap((review)=>attribute(reviewCommands(review), review, review))
    ].sort((a, b)=>a.at - b.at || Number(!!a.review) - Number(!!b.review) || a.source.id - b.source.id || a.line - b.line);
}
/** Commands in the body say what the review means, so it is not a bare command as well. */ function reviewCommands({ body, state }) {
    const commands = parseCommands(body);
    const verb = REVIEW_VERBS[state];
    if (commands.length > 0 || !verb) return commands;
    return [
        {
            verb,
            line: 0,
            fields: [],
            reason: body.replace(/\r\n/g, '\n').trim() || null
        }
    ];
}
function attribute(commands, written, review) {
    const { id, author, at, edited = false } = written;
    if (!author) return [];
    const source = {
        kind: review ? 'review' : 'comment',
        id
    };
    const shared = {
        source,
        author,
        person: author.login.toLowerCase(),
        at,
        edited,
        review
    };
    return commands.map((command)=>({
            ...command,
            ...shared,
            id: `${source.kind}:${id}:${command.line}`
        }));
}
/** The comment or review that holds the command with this id. */ function sourceOf(commandId) {
    return commandId.slice(0, commandId.lastIndexOf(':'));
}
/** Whether the review's own state says the same as the command. */ function isReviewDecision({ review, verb }) {
    return review !== undefined && REVIEW_VERBS[review.state] === verb;
}
/** A review with no command in its body. */ function isPlainReview({ line }) {
    return line === 0;
}

;// CONCATENATED MODULE: ./.build/bundle/approval/addressing.js
// Which gate a command is meant for, and how to address one.




const ELSEWHERE = {
    cause: 'other-gate',
    reason: 'It is meant for another gate.',
    silent: true
};
const shortName = ({ gate })=>gate.toLowerCase();
const fullName = (request)=>`${slug(request.name)}/${shortName(request)}`;
const isNamesake = (a, b)=>a.run !== b.run && shortName(a) === shortName(b);
/** The command that counts now. An approval has a placeholder for each field that it must supply. */ function commandToType(request, others, verb = 'approve') {
    const isShared = others.some((other)=>isOpen(other) && isNamesake(other, request));
    const words = [
        `/${verb}`,
        isShared ? `${slug(request.name)}/${request.gate}` : request.gate
    ];
    if (verb !== 'approve') return words.join(' ');
    if (request.fromFork) words.push(request.commit.slice(0, 7));
    const required = request.policy.fields.filter((field)=>field.default === undefined);
    return [
        ...words,
        ...required.map(({ name })=>`${name}=VALUE`)
    ].join(' ');
}
class Addressing {
    request;
    rivals;
    namesakes;
    earlierRounds;
    knownNames;
    /** Of the open requests, the first answers what is meant for none of them in particular. */ open;
    answering = new Map();
    constructor(request, others){
        this.request = request;
        this.rivals = others.filter((other)=>!isSameGate(other, request) && other.expiresAt > request.since);
        this.namesakes = this.rivals.filter((other)=>isNamesake(other, request));
        this.earlierRounds = others.filter((other)=>isSameGate(other, request));
        const gates = [
            request,
            ...others
        ].flatMap(({ name, gate, gates = [] })=>[
                gate,
                ...gates
            ].flatMap((id)=>[
                    id.toLowerCase(),
                    `${slug(name)}/${id.toLowerCase()}`
                ]));
        this.knownNames = new Set(gates);
        this.open = [
            request,
            ...this.rivals.filter(isOpen)
        ].sort(byPosting);
        for (const open of this.open.toReversed())this.answering.set(shortName(open), open).set(fullName(open), open);
    }
    objection(statement) {
        const { target } = statement;
        if (target === undefined) return this.toBare(statement);
        if (target === fullName(this.request)) return undefined;
        if (target !== shortName(this.request)) return this.toOtherName(target, statement);
        const waiting = this.waitingAmong(this.namesakes, statement);
        if (waiting.length === 0) return undefined;
        return this.toShared(statement, waiting, `More than one run was waiting at a gate called "${target}".`);
    }
    toBare(statement) {
        const isReview = isReviewDecision(statement) && this.request.policy.via.includes('review');
        const waiting = this.waitingAmong(this.rivals, statement).filter(({ policy })=>!isReview || policy.via.includes('review'));
        if (waiting.length > 0) {
            return this.toShared(statement, waiting, 'It names no gate, and more than one was waiting.');
        }
        if (this.wasAsking(statement) || isReview && this.request.onlyReviewGate) return undefined;
        const reason = 'It names no gate, and none was waiting when it was written.';
        return {
            cause: 'ambiguous',
            reason,
            silent: this.open[0] !== this.request
        };
    }
    toShared(statement, waiting, reason) {
        if (!this.wasAsking(statement)) return ELSEWHERE;
        const silent = waiting.some((other)=>isOpen(other) && byPosting(other, this.request) < 0);
        return {
            cause: 'ambiguous',
            reason,
            silent
        };
    }
    toOtherName(target, statement) {
        if (this.knownNames.has(target)) return ELSEWHERE;
        const nearest = (0,suggestion/* nearestName */.q)(target, this.answering);
        // A gate that has not asked yet may go by this name, unless the graph's gates are known.
        const isStray = this.request.gates !== undefined && !target.includes('/') && this.wasAsking(statement);
        const answering = nearest === undefined ? isStray && this.open[0] : this.answering.get(nearest);
        if (answering !== this.request) return ELSEWHERE;
        return {
            cause: 'unknown-gate',
            reason: `No gate called "${target.slice(0, 100)}" is waiting.`
        };
    }
    wasAsking(statement) {
        return sinceRequest(statement, this.request) >= 0 || this.waitingAmong(this.earlierRounds, statement).length > 0;
    }
    waitingAmong(requests, statement) {
        return requests.filter((other)=>wasWaiting(other, statement, this.request));
    }
}

;// CONCATENATED MODULE: ./.build/bundle/approval/conditions.js
// Everything that a command must meet, apart from who wrote it being eligible.




const USED = {
    cause: 'already-used',
    reason: 'It has been used already.',
    silent: true
};
function examine(request, thread) {
    const others = thread.requests.filter((other)=>!isSameRequest(other, request));
    const statements = statementsIn(thread);
    const spent = spentCommands(request, others, statements);
    const addressing = new Addressing(request, others);
    const followsAnotherRun = others.some((other)=>other.run !== request.run && other.at <= request.since);
    const objectionTo = (statement)=>{
        if (spent.has(statement.id)) return USED;
        const misdirected = addressing.objection(statement);
        if (misdirected?.cause === 'other-gate') return misdirected;
        if (predatesRun(statement, request)) {
            const silent = followsAnotherRun || isPlainReview(statement) || misdirected !== undefined;
            return {
                cause: 'before-run',
                reason: 'It was written before this run began.',
                silent
            };
        }
        const wrongWay = toChannel(statement, request);
        if (wrongWay?.silent) return wrongWay;
        return misdirected ?? toLateness(statement, request) ?? wrongWay ?? toSubject(statement, request) ?? (statement.verb === 'approve' ? toApproval(statement, request) : undefined);
    };
    return statements.map((statement)=>({
            statement,
            objection: objectionTo(statement)
        }));
}
function spentCommands(request, others, statements) {
    const own = new Set(request.used);
    const spent = new Set(others.flatMap((other)=>other.used.filter((id)=>!own.has(id) || byClaim(other, request) < 0)));
    // An earlier round also spends what its deciders had taken back, and a command that an edit moved to another line.
    const earlier = others.filter((other)=>isSameGate(other, request) && other.round < request.round);
    const sources = new Set(earlier.flatMap(({ used })=>used.map(sourceOf)));
    const decided = new Set();
    for (const { id, person, verb } of statements.toReversed()){
        if (sources.has(sourceOf(id))) decided.add(person);
        if (decided.has(person) && verb !== 'abort') spent.add(id);
    }
    return spent;
}
/** Within the second in which the run began, the doubt goes against opening the gate. */ function predatesRun(statement, request) {
    const gap = second(statement.at) - second(request.since);
    return gap < 0 || gap === 0 && statement.verb === 'approve' && sinceRequest(statement, request) <= 0;
}
function toChannel(statement, { policy: { via } }) {
    if (statement.verb === 'abort' || via.includes('review') && isReviewDecision(statement)) return undefined;
    if (isPlainReview(statement)) return {
        cause: 'via',
        reason: 'This gate does not take reviews.',
        silent: true
    };
    if (via.includes('comment')) return undefined;
    return {
        cause: 'via',
        reason: 'This gate takes only reviews: approve the pull request, or request changes.'
    };
}
function toLateness({ at }, { expiresAt }) {
    return at < expiresAt ? undefined : {
        cause: 'after-expiry',
        reason: 'It came after the gate had expired.'
    };
}
function toSubject({ review, commit }, request) {
    if (review?.state === 'dismissed') return {
        cause: 'dismissed',
        reason: 'The review was dismissed.'
    };
    const ours = request.commit.toLowerCase();
    if ((!review || review.commit?.toLowerCase() === ours) && ours.startsWith(commit ?? '')) return undefined;
    return {
        cause: 'other-commit',
        reason: `It is about another commit. This run is for ${ours.slice(0, 7)}.`
    };
}
function toApproval(statement, request) {
    if (!request.policy.allowSelf && request.self.some((login)=>login.toLowerCase() === statement.person)) {
        const reason = 'You opened the pull request or started the run, so someone else has to approve.';
        return {
            cause: 'self-approval',
            reason
        };
    }
    if (statement.edited && !isPlainReview(statement)) {
        return {
            cause: 'edited',
            reason: 'It was edited, and anyone with write access can edit it. Write a new one.'
        };
    }
    if (request.fromFork && !statement.review && statement.commit === undefined) {
        return {
            cause: 'commit-missing',
            reason: 'On a pull request from a fork, an approval must name the commit.'
        };
    }
    if ((request.hasShow || request.round > 1) && sinceRequest(statement, request) <= 0) {
        const reason = 'It was written before the request, which says what is being approved.';
        return {
            cause: 'before-request',
            reason
        };
    }
    const problems = fieldProblems(statement, request);
    return problems.length > 0 ? {
        cause: 'fields',
        reason: `Check its fields: ${problems.join('; ')}`
    } : undefined;
}
function fieldProblems(statement, { policy }) {
    const given = Object.fromEntries(statement.fields);
    if (Object.keys(given).length < statement.fields.length) return [
        'a field is given more than once'
    ];
    // Left in the reason, a value would silently give way to the field's default.
    const words = isPlainReview(statement) ? [] : (statement.reason ?? '').toLowerCase().split(/\s+/);
    const stray = policy.fields.find(({ name })=>words.some((word)=>word.startsWith(`${name.toLowerCase()}=`)));
    if (stray) return [
        `field "${stray.name}" must come before the reason, with any quotes closed`
    ];
    return (0,inputs/* resolveFields */.i)(policy.fields, given).problems;
}

;// CONCATENATED MODULE: ./.build/bundle/approval/eligibility.js
// Who may decide, and who is worth a reply.
const teamsOf = ({ approvers })=>approvers.filter((name)=>name.includes('/'));
const holds = (names, wanted)=>names.some((name)=>name.toLowerCase() === wanted.toLowerCase());
function roleOf(author, policy, standing = 'unreadable') {
    if (holds(policy.approvers, author.login)) return 'eligible';
    if (author.bot) return 'stranger';
    const isOpenToWriters = policy.approvers.length === 0;
    const teams = teamsOf(policy);
    if (standing === 'unreadable') return isOpenToWriters || teams.length > 0 ? 'unread' : 'stranger';
    if (teams.some((team)=>holds(standing.teams, team))) return 'eligible';
    if (!standing.write) return 'stranger';
    return isOpenToWriters ? 'eligible' : 'bystander';
}
/** Absent when the policy alone tells their role. Write access also decides whether they get a reply. */ function queryFor(author, policy) {
    if (author.bot || holds(policy.approvers, author.login)) return undefined;
    return {
        login: author.login.toLowerCase(),
        write: true,
        teams: teamsOf(policy)
    };
}

;// CONCATENATED MODULE: ./.build/bundle/approval/policy.js
// From a request and what people wrote to a verdict with reasons. It reads no clock and no network.





const BEYOND_RETYPING = new Set([
    'not-eligible',
    'self-approval',
    'after-expiry',
    'other-gate',
    'already-used'
]);
/** The people whose standing could change the verdict or a reply, each once. */ function standingNeeded(request, thread) {
    const queries = new Map();
    for (const { statement, objection } of examine(request, thread)){
        const query = objection?.silent ? undefined : queryFor(statement.author, request.policy);
        if (query) queries.set(query.login, query);
    }
    return [
        ...queries.values()
    ];
}
function judge(request, thread) {
    const counted = [];
    const pending = [];
    const uncounted = [];
    const ineligible = notEligible(request);
    for (const { statement, objection } of examine(request, thread)){
        const role = roleOf(statement.author, request.policy, thread.standings.get(statement.person));
        if (!objection && role === 'eligible') counted.push(statement);
        else if (!objection && role === 'unread') pending.push(statement);
        else {
            const isOutsider = role === 'bystander' || role === 'stranger';
            const why = !objection || isOutsider && !objection.silent ? ineligible : objection;
            const reply = !why.silent && (role === 'eligible' || role === 'bystander');
            uncounted.push({
                ...explain(statement, why, request, thread),
                reply
            });
        }
    }
    const decisions = standing(counted);
    const unread = standing(pending);
    return {
        ...settle(request, decisions, unread, thread.readAt),
        approvals: withVerb(decisions, 'approve').map(({ id, author, at })=>({
                id,
                login: author.login,
                at
            })),
        uncounted,
        unread: [
            ...new Set(unread.map(({ author })=>author.login))
        ]
    };
}
function notEligible({ policy: { approvers } }) {
    const who = approvers.length > 0 ? approvers.join(', ') : 'people with write access';
    return {
        cause: 'not-eligible',
        reason: `Only ${who} may decide this gate.`
    };
}
function explain({ id, source, author, verb }, { cause, reason, silent }, request, thread) {
    const isTyped = verb === 'abort' || request.policy.via.includes('comment');
    const canRetype = isTyped && !silent && !BEYOND_RETYPING.has(cause);
    const retype = canRetype ? commandToType(request, thread.requests, verb) : undefined;
    return {
        id,
        source,
        login: author.login,
        cause,
        reason,
        retype
    };
}
const withVerb = (statements, wanted)=>statements.filter(({ verb })=>verb === wanted);
/** Each person's latest decision, oldest first. An abort cannot be taken back. */ function standing(statements) {
    const latest = new Map();
    for (const next of statements){
        const last = latest.get(next.person);
        // A comment and a review from the same second have no order, so the rejection stands.
        const isTie = last?.at === next.at && last.source.kind !== next.source.kind;
        if (last?.verb === 'abort' || isTie && next.verb === 'approve') continue;
        latest.delete(next.person);
        latest.set(next.person, next);
    }
    return [
        ...latest.values()
    ];
}
function settle(request, decisions, unread, readAt) {
    const aborts = withVerb(decisions, 'abort');
    const [abort] = aborts;
    if (abort) {
        return {
            status: 'aborted',
            by: abort.author.login,
            reason: abort.reason,
            used: aborts.map(({ id })=>id)
        };
    }
    const rejections = withVerb(decisions, 'reject');
    if (rejections.length > 0) return decidedBy('rejected', rejections, {});
    const { minimum, fields } = request.policy;
    const [first] = decisions;
    if (first && decisions.length >= minimum && unread.every(({ verb })=>verb === 'approve')) {
        // Nobody is named as having approved values that someone else gave.
        const approvals = fields.length > 0 ? [
            first
        ] : decisions;
        return decidedBy('approved', approvals, (0,inputs/* resolveFields */.i)(fields, Object.fromEntries(first.fields)).values);
    }
    if (readAt < request.expiresAt || unread.length > 0) return {
        status: 'waiting',
        used: []
    };
    const at = new Date(request.expiresAt).toISOString();
    return {
        status: 'expired',
        decision: {
            status: 'expired',
            by: [],
            reason: null,
            fields: {},
            at
        },
        used: []
    };
}
function decidedBy(status, statements, fields) {
    const by = statements.map(({ author })=>author.login);
    const reason = statements.flatMap((statement)=>statement.reason ?? []).join('\n') || null;
    const at = new Date(statements.reduce((latest, statement)=>Math.max(latest, statement.at), 0)).toISOString();
    return {
        status,
        decision: {
            status,
            by,
            reason,
            fields,
            at
        },
        used: statements.map(({ id })=>id)
    };
}

// EXTERNAL MODULE: ./.build/bundle/report/markdown.js
var report_markdown = __webpack_require__(4741);
;// CONCATENATED MODULE: ./.build/bundle/github/marker.js
// The hidden first line of everything we post: what it is, as data that any run can read back.

const origin = schemas/* object */.Ikc({
    workflowRun: schemas/* number */.aig(),
    attempt: schemas/* number */.aig(),
    job: schemas/* string */.YjP(),
    ref: schemas/* string */.YjP()
});
const request = schemas/* object */.Ikc({
    run: schemas/* string */.YjP(),
    name: schemas/* string */.YjP(),
    gate: schemas/* string */.YjP(),
    round: schemas/* number */.aig(),
    gates: schemas/* array */.YOg(schemas/* string */.YjP()).optional(),
    policy: schemas/* looseObject */._H3({
        approvers: schemas/* array */.YOg(schemas/* string */.YjP()),
        minimum: schemas/* number */.aig(),
        allowSelf: schemas/* boolean */.zMY(),
        via: schemas/* array */.YOg(schemas/* enum */.k5n([
            'comment',
            'review'
        ])),
        fields: schemas/* array */.YOg(schemas/* looseObject */._H3({
            name: schemas/* string */.YjP(),
            type: schemas/* string */.YjP()
        }))
    }),
    hasShow: schemas/* boolean */.zMY(),
    onlyReviewGate: schemas/* boolean */.zMY(),
    commit: schemas/* string */.YjP(),
    fromFork: schemas/* boolean */.zMY(),
    self: schemas/* array */.YOg(schemas/* string */.YjP()),
    since: schemas/* number */.aig(),
    commentId: schemas/* number */.aig().optional(),
    at: schemas/* number */.aig(),
    expiresAt: schemas/* number */.aig(),
    state: schemas/* string */.YjP(),
    stoppedAt: schemas/* number */.aig().optional(),
    used: schemas/* array */.YOg(schemas/* string */.YjP())
});
const marker = schemas/* discriminatedUnion */.gMt('kind', [
    schemas/* object */.Ikc({
        kind: schemas/* literal */.euz('request'),
        origin,
        request,
        onPull: schemas/* boolean */.zMY(),
        claiming: schemas/* boolean */.zMY()
    }),
    schemas/* object */.Ikc({
        kind: schemas/* literal */.euz('reply'),
        to: schemas/* array */.YOg(schemas/* string */.YjP())
    }),
    schemas/* object */.Ikc({
        kind: schemas/* literal */.euz('issue'),
        origin,
        run: schemas/* string */.YjP(),
        name: schemas/* string */.YjP()
    })
]);
const opening = '<!-- graphgate:';
/** Base64 can neither end the HTML comment nor mention anyone. */ function markerLine(data) {
    return `${opening}${Buffer.from(JSON.stringify(data)).toString('base64')} -->`;
}
function startsWithMarker(body) {
    return body.startsWith(opening);
}
/** Anyone with write access can edit our comments, so a marker may be damaged. */ function readMarker(body) {
    if (!startsWithMarker(body)) return undefined;
    const encoded = body.slice(opening.length, body.indexOf(' -->'));
    try {
        return marker.parse(JSON.parse(Buffer.from(encoded, 'base64').toString()));
    } catch  {
        return undefined;
    }
}

;// CONCATENATED MODULE: ./.build/bundle/github/request-text.js
// A request's comment: its marker, one line that says where it stands, then what is asked.


const commentLimit = 65_536;
/** Leaves room for a longer marker and headline, which another run may write. */ const spare = 2000;
const messageLimit = 10_000;
const moment = (time)=>new Date(time).toISOString().replace(/T(.{8}).*/, ' $1 UTC');
const mention = (name)=>/^\w[\w.-]*(\/[\w.-]+)?$/.test(name) ? `@${name}` : (0,report_markdown/* escaped */.Mk)(name);
function whoMayApprove({ policy, self }, shown) {
    const people = policy.approvers.map(shown).join(', ') || 'anyone with write access';
    const needed = policy.minimum > 1 ? ` (${policy.minimum} different people)` : '';
    const barred = policy.allowSelf || self.length === 0 ? '' : `, but not ${(0,report_markdown/* escaped */.Mk)(self.join(' or '))}`;
    return people + needed + barred;
}
/** The longest start of `text` that fits in `room` once rendered. */ function fitted(text, room, render, logUrl) {
    const note = `\n\n_Cut to fit. [The log](${logUrl}) has all of it._`;
    let length = Math.min(text.length, room);
    for(;;){
        const shown = render((0,report_markdown/* clipped */.cz)(text, length)) + (length < text.length ? note : '');
        if (shown.length <= room || length <= 0) return shown;
        length = Math.max(0, Math.floor(length * room / shown.length) - 1);
    }
}
function facts({ request, asked, logUrl }, redactor) {
    const files = Object.keys(asked.files).map((file)=>redactor.text(file));
    const fields = request.policy.fields.map(({ name, type, enum: choices, default: fallback })=>{
        const values = choices?.map((choice)=>JSON.stringify(choice)).join(' or ') ?? type;
        return `${name} (${values}${fallback === undefined ? '' : `, by default ${JSON.stringify(fallback)}`})`;
    });
    return [
        `- **Commit:** ${request.commit}`,
        asked.digest && `- **Pinned files:** ${(0,report_markdown/* escaped */.Mk)((0,report_markdown/* someOf */.yU)(files, 10))}, with digest \`${asked.digest}\``,
        `- **Who may approve:** ${whoMayApprove(request, mention)}`,
        fields.length > 0 && `- **Fields:** ${(0,report_markdown/* escaped */.Mk)((0,report_markdown/* clipped */.cz)(redactor.text(fields.join(', ')), 2000))}`,
        `- **Expires:** ${moment(request.expiresAt)}. The wait ends with [the job](${logUrl}), if that is sooner.`
    ].filter(Boolean).join('\n');
}
function instructions({ request, commands }) {
    const { via } = request.policy;
    const how = via.includes('comment') ? 'comment' : 'submit a review that says';
    return [
        `To approve, ${how}:`,
        (0,report_markdown/* codeBlock */.DV)(commands.approve),
        'To reject, with a reason after it if you like:',
        (0,report_markdown/* codeBlock */.DV)(commands.reject),
        ...via.includes('review') ? [
            'A review that approves or requests changes counts too.'
        ] : []
    ].join('\n\n');
}
/** `standing` is plain text, already redacted. */ function heading(marker, standing) {
    const { name, gate } = marker.request;
    const line = `${(0,report_markdown/* escaped */.Mk)(name)} / ${(0,report_markdown/* escaped */.Mk)(gate)}: ${(0,report_markdown/* escaped */.Mk)((0,report_markdown/* clipped */.cz)(standing, 300))}`;
    return `${markerLine(marker)}\n**${line}**`;
}
function requestBody(marker, standing, view, redactor) {
    const { message, show } = view.asked;
    const top = [
        heading(marker, redactor.text(standing))
    ];
    const bottom = [
        facts(view, redactor),
        instructions(view)
    ];
    const room = ()=>commentLimit - spare - [
            ...top,
            ...bottom
        ].join('\n\n').length;
    if (message) top.push(fitted(redactor.text(message), Math.min(room(), messageLimit), report_markdown/* escaped */.Mk, view.logUrl));
    if (show) top.push(fitted(redactor.text(show), room(), report_markdown/* codeBlock */.DV, view.logUrl));
    return [
        ...top,
        ...bottom
    ].join('\n\n');
}
/** Changes where a request stands, for someone who has only its comment. */ function restated(body, marker, standing) {
    return [
        heading(marker, standing),
        ...body.split('\n').slice(2)
    ].join('\n');
}
/** For the log, uncut. */ function requestAsText({ request, asked, commands }, threadUrl) {
    return [
        `Approval needed at "${request.gate}"${asked.message ? `: ${asked.message}` : '.'}`,
        asked.show,
        ...Object.entries(asked.files).map(([file, hash])=>`Pinned: ${hash}  ${file}`),
        asked.digest && `Digest of the pinned files: ${asked.digest}`,
        `Commit: ${request.commit}`,
        `Who may approve: ${whoMayApprove(request, String)}`,
        `Expires: ${moment(request.expiresAt)}, or when this job ends`,
        `To decide, write one of these on ${threadUrl}`,
        `  ${commands.approve}`,
        `  ${commands.reject}`
    ].filter(Boolean).join('\n');
}

;// CONCATENATED MODULE: ./.build/bundle/github/request-comment.js




/** One of this run's requests, and the comment that shows it. What is in memory is the truth. */ class RequestComment {
    context;
    asked;
    marker;
    standing = 'waiting for approval';
    /** The other requests on the thread, which decide what has to be typed. */ others = [];
    /** A post failed, and may have arrived all the same. */ unsure = false;
    /** Not the request's `commentId` once a deleted comment has been replaced. */ id;
    readOnly = false;
    announced = false;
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
        return this.id === undefined && !this.readOnly;
    }
    get outdated() {
        return this.id !== undefined && this.written !== this.content();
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
    /** Finds the comment by its marker, since a post that seemed to fail, or an earlier attempt, may have made it. */ async locate({ posted }, signal) {
        const found = posted.find(({ marker })=>isSameRequest(marker.request, this.request));
        this.unsure = false;
        if (found) {
            const { commentId, at, since } = found.marker.request;
            if (this.request.commentId === undefined) this.change({
                commentId,
                at,
                since
            }, this.marker.claiming);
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
            if (!failedAs(error, 'permission', 'not-found')) {
                this.unsure = true;
                throw error;
            }
            this.readOnly = true;
            this.context.warn('comment', `The request is only in this log, and the gate waits. ${error.message}`);
        }
    }
    announce({ number, isPull }) {
        const { note, run } = this.context;
        const url = run.url.replace(/actions\/runs\/\d+\/attempts\/\d+$/, `${isPull ? 'pull' : 'issues'}/${number}`);
        if (!this.announced) note(requestAsText(this.view(), url));
        this.announced = true;
    }
    async save(signal) {
        if (this.id === undefined || !this.outdated) return;
        const content = this.content();
        // An edit that fails may still have had its effect.
        this.written = undefined;
        try {
            await this.context.api.editComment(this.id, this.body(), signal);
        } catch (error) {
            if (!failedAs(error, 'permission', 'not-found')) throw error;
            if (error.kind === 'not-found') this.id = undefined;
            else this.context.warn('edit', error.message);
        }
        this.written = content;
    }
    /** A list can lag behind a post. A comment that is there but lost its marker is written again. */ async checkNotDeleted(id, signal) {
        try {
            await this.context.api.comment(id, signal);
            this.written = undefined;
        } catch (error) {
            if (!failedAs(error, 'not-found')) throw error;
            this.id = undefined;
        }
    }
    view() {
        const { request, asked, others } = this;
        const commands = {
            approve: commandToType(request, others),
            reject: commandToType(request, others, 'reject')
        };
        return {
            request,
            asked,
            commands,
            logUrl: this.context.run.url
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
        return requestBody(this.marker, this.standing, this.view(), this.context.redactor);
    }
}

;// CONCATENATED MODULE: ./.build/bundle/github/gate-wait.js


/** The marker has to fit in a comment. */ const mostGatesListed = 100;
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
function settledAs(verdict) {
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
    constructor(context, asking){
        this.asking = asking;
        const { asked, terms, signal } = asking;
        const { commit, fromFork, self, since, place } = context.scene;
        const onPull = place?.isPull ?? false;
        this.reviewsWanted = onPull && terms.policy.via.includes('review');
        this.comment = new RequestComment(context, asked, {
            kind: 'request',
            origin: context.run.origin,
            onPull,
            claiming: false,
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
        const withdraw = ()=>this.stop('withdrawn', 'the run no longer waits here');
        if (signal.aborted) withdraw();
        else signal.addEventListener('abort', withdraw, {
            once: true
        });
    }
    keepWaiting({ approvals }) {
        const { comment } = this;
        const { minimum } = comment.request.policy;
        const soFar = `approved by ${approvals.map(({ login })=>login).join(', ')} (${approvals.length} of ${minimum})`;
        comment.change(unclaimed(comment.request));
        comment.standing = approvals.length > 0 ? `waiting, ${soFar}` : 'waiting for approval';
        this.contested = 0;
    }
    hasClaimed({ status, used }) {
        const { marker, request } = this.comment;
        return marker.claiming && request.state === status && request.used.join() === used.join();
    }
    claim({ status, used }) {
        this.comment.change({
            state: status,
            used,
            stoppedAt: Date.now()
        }, true);
        this.comment.standing = 'checking a decision';
    }
    settle(verdict) {
        if (this.over) return;
        this.over = true;
        this.comment.change({});
        this.comment.standing = settledAs(verdict);
        this.asking.resolve(verdict.status === 'aborted' ? {
            ending: 'cancelled',
            reason: `"${this.comment.request.gate}" was ${settledAs(verdict)}`
        } : {
            decision: verdict.decision,
            used: verdict.used
        });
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

;// CONCATENATED MODULE: ./.build/bundle/github/stale-requests.js
// Requests that still say they are waiting, though their run is stale or gone.



function headMoved(request, head) {
    if (head === undefined || head === request.commit) return undefined;
    const reason = `the pull request's head moved from ${request.commit.slice(0, 7)} to ${head.slice(0, 7)}`;
    return {
        state: 'superseded',
        reason
    };
}
function startedOver(marker, name, origin) {
    const { workflowRun, job, attempt } = marker.origin;
    const sameUse = workflowRun === origin.workflowRun && job === origin.job && marker.request.name === name;
    return sameUse && attempt < origin.attempt ? {
        state: 'withdrawn',
        reason: 'the run started over'
    } : undefined;
}
/** Returns the request as it now stands, whether or not this token may edit its comment. */ async function markStale(api, { comment, marker }, { state, reason }, staleSince, signal) {
    if (!isOpen(marker.request)) return marker;
    const stoppedAt = Math.max(marker.request.at, staleSince);
    const marked = {
        ...marker,
        request: {
            ...marker.request,
            state,
            stoppedAt
        }
    };
    try {
        await api.editComment(comment.id, restated(comment.body, marked, `${state}, as ${reason}`), signal);
    } catch (error) {
        if (!failedAs(error, 'permission', 'not-found', 'invalid')) throw error;
    }
    return marked;
}

;// CONCATENATED MODULE: ./.build/bundle/github/other-runs.js
// Without a pull request, the newest run of a name and ref to pass by a gate supersedes the others there.



const overtaken = (run, did, gate)=>({
        state: 'superseded',
        reason: `the newer run ${run} ${did} "${gate}"`
    });
class OtherRuns {
    context;
    skips;
    passed = new Map();
    constructor(context){
        this.context = context;
        this.skips = new SkipRecords(context.token, context.run, context.name);
    }
    get pending() {
        return this.passed.size > 0;
    }
    async newerAt(gate, signal) {
        const { api, reader, run, scene } = this.context;
        const newer = reader.requestsIn(await api.commentsSince(scene.horizon, signal)).map(({ marker })=>marker).find((marker)=>this.competes(marker, gate) && marker.origin.workflowRun > run.origin.workflowRun);
        return newer && overtaken(newer.origin.workflowRun, 'reached', gate);
    }
    /** Dearer than `newerAt`, so it is for the moments when a gate is asked for and when it opens. */ async newerAtOrPast(gate, signal) {
        const skipper = await this.skips.newerRun(gate, signal);
        return skipper ? overtaken(skipper, 'skipped', gate) : this.newerAt(gate, signal);
    }
    pass(gate, how) {
        this.passed.set(gate, how);
    }
    /** Marks the requests that older runs have open at the gates that this one has passed. */ async markOlder(signal) {
        const passed = [
            ...this.passed
        ];
        try {
            if (passed.length > 0) await this.markAt(passed, signal);
        } catch (error) {
            if (!failedAs(error, 'permission', 'not-found')) throw error;
            this.context.warn('older runs', `Older runs were not told of this one. ${error.message}`);
        }
        for (const [gate] of passed)this.passed.delete(gate);
    }
    async markAt(passed, signal) {
        const { api, reader, run, name, runId, scene } = this.context;
        const threads = (await api.openIssues(signal)).filter((issue)=>{
            const marker = reader.markerOf(issue);
            const opened = marker?.kind === 'issue' && marker.name === name && marker.run !== runId;
            return opened || issue.number === scene.place?.number;
        });
        for (const { number } of threads){
            for (const posted of reader.requestsIn(await api.comments(number, signal))){
                const { marker } = posted;
                const [gate, how] = passed.find(([id])=>this.competes(marker, id)) ?? [];
                if (!gate || !how || marker.request.run === runId) continue;
                const older = marker.origin.workflowRun < run.origin.workflowRun;
                const stale = older ? overtaken(run.origin.workflowRun, how, gate) : startedOver(marker, name, run.origin);
                if (stale) await markStale(api, posted, stale, Date.now(), signal);
            }
        }
    }
    competes({ onPull, origin, request }, gate) {
        const { name, run } = this.context;
        return !onPull && request.name === name && request.gate === gate && origin.ref === run.origin.ref;
    }
}

;// CONCATENATED MODULE: ./.build/bundle/github/replies.js



const reasonsShown = 10;
const mostAnswered = 500;
function replyBody(first, commands, redactor) {
    const reasons = commands.slice(0, reasonsShown).flatMap(({ reason, retype })=>{
        const why = (0,report_markdown/* escaped */.Mk)((0,report_markdown/* clipped */.cz)(redactor.text(reason), 500));
        return retype ? [
            why,
            (0,report_markdown/* codeBlock */.DV)((0,report_markdown/* clipped */.cz)(redactor.text(retype), 1000))
        ] : [
            why
        ];
    });
    return [
        markerLine({
            kind: 'reply',
            to: commands.map(({ id })=>id)
        }),
        `@${first.login}, your ${first.source.kind} does not count.`,
        ...reasons
    ].join('\n\n');
}
/** Tells people why a command does not count, once. The thread itself records what has been answered. */ class Replies {
    api;
    redactor;
    note;
    seen = new Set();
    owed = new Map();
    constructor(api, redactor, note){
        this.api = api;
        this.redactor = redactor;
        this.note = note;
    }
    get pending() {
        return this.owed.size > 0;
    }
    /** Runs that share a thread wait different numbers of turns, so that each sees what the others sent. */ owe(uncounted, turnsToWait = 0) {
        for (const command of uncounted){
            if (!command.reply || this.seen.has(command.id)) continue;
            this.seen.add(command.id);
            this.owed.set(command.id, {
                command,
                turnsToWait
            });
            const { login, source, reason, retype } = command;
            this.note(`A ${source.kind} by ${login} does not count. ${reason}${retype ? ` ${retype}` : ''}`);
        }
    }
    /** `reading` must be newer than the last call, whose failed post may have arrived after all. */ async send({ place, answered }, signal) {
        const bySource = new Map();
        for (const [id, entry] of this.owed){
            const key = `${entry.command.source.kind}:${entry.command.source.id}`;
            const group = bySource.get(key);
            if (answered.has(id)) this.owed.delete(id);
            else if (entry.turnsToWait-- > 0) continue;
            else if (!group) bySource.set(key, [
                entry.command
            ]);
            else if (group.length < mostAnswered) group.push(entry.command);
        }
        for (const commands of bySource.values()){
            try {
                await this.api.createComment(place.number, replyBody(commands[0], commands, this.redactor), signal);
            } catch (error) {
                // The log has the reason already.
                if (!failedAs(error, 'permission', 'not-found', 'invalid')) throw error;
            }
            for (const { id } of commands)this.owed.delete(id);
        }
    }
}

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
        const title = `Approval needed: ${(0,report_markdown/* clipped */.cz)(name, 150)} at ${scene.commit.slice(0, 7)}`;
        const body = `${markerLine({
            kind: 'issue',
            origin: run.origin,
            run: runId,
            name
        })}\n` + `[A run](${run.url}) of ${(0,report_markdown/* escaped */.Mk)(name)} on ${(0,report_markdown/* escaped */.Mk)(run.origin.ref)} asks for decisions below. ` + 'It closes this issue when it is over. Closing it while a gate waits cancels the run.';
        this.mayHaveOpened = true;
        return {
            number: (await api.createIssue(title, body, signal)).number,
            isPull: false
        };
    }
}

;// CONCATENATED MODULE: ./.build/bundle/github/standings.js



/** The time of the last thing that each person wrote. */ function lastWords({ comments, reviews }) {
    const times = new Map();
    for (const { author, at } of [
        ...comments,
        ...reviews
    ]){
        const login = author?.login.toLowerCase() ?? '';
        times.set(login, Math.max(at, times.get(login) ?? 0));
    }
    return times;
}
/** Finds out who has access. An answer is kept until its person writes again, since a "no" is never a free 304. */ class Standings {
    api;
    warn;
    known = new Map();
    constructor(api, warn){
        this.api = api;
        this.warn = warn;
    }
    async judge(request, written, signal) {
        const times = lastWords(written);
        const standings = new Map();
        for (const query of standingNeeded(request, written)){
            const key = JSON.stringify([
                query,
                times.get(query.login)
            ]);
            const standing = this.known.get(key) ?? await this.read(query, signal);
            if (standing !== 'unreadable') this.known.set(key, standing);
            standings.set(query.login, standing);
        }
        return judge(request, {
            ...written,
            standings
        });
    }
    forget() {
        this.known.clear();
    }
    async read({ login, write, teams }, signal) {
        try {
            const access = write ? await this.api.permission(login, signal) : 'none';
            const memberOf = [];
            for (const team of teams){
                if (await this.api.isTeamMember(...teamParts(team), login, signal)) memberOf.push(team);
            }
            return {
                write: access === 'admin' || access === 'write',
                teams: memberOf
            };
        } catch (error) {
            if (!(error instanceof GitHubError)) throw error;
            this.warn(`standing of ${login}`, `What ${login} wrote waits until their access is known. ${error.message}`);
            return 'unreadable';
        }
    }
}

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
        if (!context.scene.place?.isPull) this.otherRuns = new OtherRuns(context);
        this.standings = new Standings(context.api, context.warn);
        this.replies = new Replies(context.api, context.redactor, context.note);
    }
    get pending() {
        return this.replies.pending || this.waits.some(({ over, comment })=>!over || comment.outdated || comment.unsure);
    }
    get waiting() {
        return this.waits.filter(({ over })=>!over);
    }
    add(asking) {
        this.waits.push(new GateWait(this.context, asking));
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
    async admit(wait, signal) {
        const { request } = wait.comment;
        const obstacle = await obstacleTo(this.context.api, request, signal);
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
            if (this.waits.some((wait)=>isSameRequest(wait.comment.request, marker.request))) continue;
            const watched = isOpen(marker.request) && marker.request.run !== runId;
            const stale = watched && (headMoved(marker.request, head) ?? startedOver(marker, name, run.origin));
            if (stale && !this.marked.has(comment.id)) {
                this.marked.set(comment.id, await markStale(api, found, stale, scene.since, signal));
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
        const due = found !== undefined && (wait.polls++ === 0 || periodic);
        const stale = headMoved(comment.request, reading.head) ?? (due ? await this.otherRuns?.newerAt(comment.request.gate, signal) : undefined);
        const thread = `${reading.place.isPull ? 'pull request' : 'issue'} #${reading.place.number}`;
        if (stale) wait.end('superseded', stale.reason);
        else if (found?.marker.request.state === 'superseded') wait.end('superseded', 'a newer run has taken its place');
        else if (reading.closed) wait.end('cancelled', `${thread} was closed`);
    }
    rivalsOf(wait, foreign) {
        const own = this.waits.filter((other)=>other !== wait && other.admitted);
        return [
            ...foreign,
            ...own.map(({ comment })=>comment.marker)
        ];
    }
    async postMissing({ place }, foreign, signal) {
        let posted = false;
        for (const wait of this.waits){
            const { comment } = wait;
            if (wait.over) continue;
            comment.others = this.rivalsOf(wait, foreign).map(({ request })=>request);
            comment.announce(place);
            if (!comment.missing) continue;
            this.otherRuns?.pass(comment.request.gate, 'reached');
            posted = true;
            try {
                await comment.post(place, signal);
            } catch (error) {
                if (!failedAs(error, 'invalid')) throw error;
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
        const verdict = await this.standings.judge(own, {
            ...reading,
            requests: [
                ...others,
                own
            ]
        }, signal);
        if (wait.over) return false;
        const ahead = foreign.filter((other)=>isOpen(other.request) && (other.request.commentId ?? 0) < (own.commentId ?? 0));
        this.replies.owe(verdict.uncounted, 2 * Math.min(ahead.length, 5));
        if (verdict.status === 'waiting') {
            wait.keepWaiting(verdict);
        } else if (!wait.hasClaimed(verdict)) {
            wait.claim(verdict);
            this.standings.forget();
            return true;
        } else if (outdated) {
            return true;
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
        if (wait.reviewsWanted) await requestReviews(api, place.number, wait.comment.request, warn, signal);
        wait.reviewsWanted = false;
    }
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
    constructor(interval, turn){
        this.interval = interval;
        this.turn = turn;
    }
    /** Has the next turn come without waiting. */ wake() {
        this.alarm.abort();
        if (!this.stopped) this.running ??= this.run();
    }
    /** A turn that is under way gets `grace` to finish, since a write that is cut off may or may not arrive. */ async stop(grace) {
        this.stopped = true;
        this.alarm.abort();
        const timer = setTimeout(()=>this.cutOff.abort(), grace);
        await this.running;
        clearTimeout(timer);
    }
    async run() {
        // Gates that become ready together are served together.
        await (0,promises_.setTimeout)(0);
        while(!this.stopped){
            this.alarm = new AbortController();
            const { signal } = this.alarm;
            if (await this.turn(this.cutOff.signal)) await pause(this.interval, signal);
            else if (!signal.aborted) break;
        }
        this.running = undefined;
    }
}

;// CONCATENATED MODULE: ./.build/bundle/github/scene.js
// What a run's requests are about: which thread, which commit, and since when.

const day = 86_400_000;
async function timesOf(api, { origin }, signal) {
    try {
        const first = await api.run(origin.workflowRun, signal);
        const current = first.attempt === origin.attempt;
        const { startedAt } = current ? first : await api.attempt(origin.workflowRun, origin.attempt, signal);
        return {
            createdAt: first.createdAt,
            startedAt
        };
    } catch (error) {
        if (failedAs(error, 'permission', 'not-found')) return undefined;
        throw error;
    }
}
/** Where GitHub does not say when the run began, `stepBegan` is late enough to be safe. */ async function readScene(api, run, stepBegan, signal) {
    const { thread, eventAt } = run;
    const rerun = run.origin.attempt > 1;
    const times = rerun || !eventAt || !thread?.isPull ? await timesOf(api, run, signal) : undefined;
    const since = (rerun ? times?.startedAt : eventAt ?? times?.createdAt) ?? stepBegan;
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
        sha: pull.headSha,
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
        fromFork: head.fromFork
    };
}

;// CONCATENATED MODULE: ./.build/bundle/github/thread-reader.js
// Reads an issue or pull request into what the policy judges, and picks out what we posted.

const reviewStates = [
    'approved',
    'changes_requested',
    'dismissed'
];
function asEvidence({ id, user, body, state, commit, submittedAt }) {
    const known = reviewStates.find((name)=>name === state.toLowerCase()) ?? 'commented';
    return {
        id,
        author: user ?? undefined,
        body,
        at: submittedAt,
        state: known,
        commit: commit ?? undefined
    };
}
class ThreadReader {
    api;
    viewer;
    constructor(api, viewer){
        this.api = api;
        this.viewer = viewer;
    }
    static async open(api, signal) {
        return new ThreadReader(api, await api.viewer(signal));
    }
    /** The thread's state is read last, so that it is at least as new as any decision. */ async read(place, signal) {
        const { api } = this;
        const readAt = Date.now();
        const comments = await api.comments(place.number, signal);
        const reviews = place.isPull ? await api.reviews(place.number, signal) : [];
        const pull = place.isPull ? await api.pullRequest(place.number, signal) : undefined;
        const { state } = pull ?? await api.issue(place.number, signal);
        const markers = comments.map((comment)=>this.markerOf(comment));
        return {
            place,
            readAt,
            comments: comments.filter((comment)=>!this.isOurs(comment)).map(({ id, user, body, createdAt: at, updatedAt })=>{
                return {
                    id,
                    author: user ?? undefined,
                    body,
                    at,
                    edited: updatedAt !== at
                };
            }),
            reviews: reviews.map(asEvidence),
            posted: this.requestsIn(comments),
            answered: new Set(markers.flatMap((marker)=>marker?.kind === 'reply' ? marker.to : [])),
            closed: state === 'closed',
            head: pull?.headSha
        };
    }
    requestsIn(comments) {
        return comments.flatMap((comment)=>{
            const marker = this.markerOf(comment);
            if (marker?.kind !== 'request') return [];
            // A marker is first written before its comment has an id and a time.
            if (marker.request.commentId === undefined) {
                Object.assign(marker.request, {
                    commentId: comment.id,
                    at: comment.createdAt
                });
            }
            return [
                {
                    comment,
                    marker
                }
            ];
        });
    }
    markerOf(post) {
        return this.isOurs(post) ? readMarker(post.body) : undefined;
    }
    isOurs({ body, user }) {
        if (!user || !startsWithMarker(body)) return false;
        return this.viewer ? user.login.toLowerCase() === this.viewer.login.toLowerCase() : user.bot;
    }
}

;// CONCATENATED MODULE: ./.build/bundle/github/warnings.js
/** Polling meets the same trouble again and again, so each `topic` is reported once. */ function oncePerTopic(report) {
    const reported = new Set();
    return (topic, message)=>{
        if (!reported.has(topic)) report(message);
        reported.add(topic);
    };
}

// EXTERNAL MODULE: ./.build/bundle/graph/json.js
var json = __webpack_require__(8364);
;// CONCATENATED MODULE: ./.build/bundle/github/workflow-run.js
// What the runner tells us of the workflow run, before any call to the API.

function valueAt(value, path) {
    return path.split('.').reduce((owner, key)=>(0,json/* isObject */.Gv)(owner) ? owner[key] : undefined, value);
}
function textAt(value, path) {
    const found = valueAt(value, path);
    return typeof found === 'string' && found ? found : undefined;
}
function threadOf(event) {
    const pull = valueAt(event, 'pull_request');
    const subject = pull ?? valueAt(event, 'issue');
    const number = valueAt(subject, 'number');
    if (typeof number !== 'number') return undefined;
    const sha = textAt(pull, 'head.sha');
    const fromFork = textAt(pull, 'head.repo.full_name') !== textAt(pull, 'base.repo.full_name');
    return {
        number,
        isPull: Boolean(pull ?? valueAt(subject, 'pull_request')),
        closed: textAt(subject, 'state') === 'closed',
        author: textAt(subject, 'user.login'),
        head: sha ? {
            sha,
            fromFork
        } : undefined
    };
}
/** The latest of them, since an edit or a dismissal comes long after the thing was written. */ const eventTimes = [
    'comment.created_at',
    'comment.updated_at',
    'review.submitted_at',
    'pull_request.updated_at',
    'issue.updated_at'
];
function timeOf(event) {
    const times = eventTimes.map((path)=>Date.parse(textAt(event, path) ?? '')).filter(Number.isFinite);
    return times.length > 0 ? Math.max(...times) : undefined;
}
/** `github` is the context of that name. */ function workflow_run_workflowRun(github) {
    const text = (name)=>textAt(github, name) ?? '';
    const workflowRun = Number(text('run_id')) || 0;
    const attempt = Number(text('run_attempt')) || 1;
    const server = text('server_url') || 'https://github.com';
    return {
        origin: {
            workflowRun,
            attempt,
            job: text('job'),
            ref: text('ref')
        },
        repository: text('repository'),
        apiUrl: text('api_url') || 'https://api.github.com',
        url: `${server}/${text('repository')}/actions/runs/${workflowRun}/attempts/${attempt}`,
        sha: text('sha'),
        actor: text('actor'),
        thread: threadOf(github.event),
        eventAt: timeOf(github.event)
    };
}

;// CONCATENATED MODULE: ./.build/bundle/github/controller.js
// The controller of a run in Actions: one loop that serves all of its gates and its commit status.












/** How long a token that used to work may be refused before the gates fail. */ const refusalPatience = 600_000;
const closingRetry = 250;
class GitHubController {
    options;
    context;
    status;
    loop;
    began = Date.now();
    asking = [];
    skipped = [];
    scene;
    gates;
    started = false;
    refusedSince;
    constructor(options){
        this.options = options;
        const { token, runId, name, redactor, note } = options;
        const run = workflow_run_workflowRun(options.github);
        const api = new GitHubApi({
            token,
            apiUrl: run.apiUrl,
            repository: run.repository
        });
        this.context = {
            api,
            token,
            run,
            runId,
            name,
            redactor,
            note,
            warn: oncePerTopic(options.warn)
        };
        this.status = new RunStatusQueue(this.context);
        this.loop = new PollLoop(options.pollInterval, (signal)=>this.turn(signal));
    }
    ask(asked, signal) {
        const { gates } = this.options;
        const gate = gates.get(asked.node);
        if (!gate) throw new Error(`"${asked.node}" is not a gate`);
        return new Promise((resolve, reject)=>{
            this.asking.push({
                asked,
                terms: termsOf(gate, gates),
                signal,
                resolve,
                reject
            });
            signal.addEventListener('abort', ()=>{
                reject(new Error('the request was withdrawn'));
                this.loop.wake();
            });
            this.loop.wake();
        });
    }
    observe(event, record) {
        if (event.type === 'node_skip' && event.status === 'skipped' && this.options.gates.has(event.node)) {
            this.skipped.push(event.node);
        } else if (event.type === 'node_end' && event.status === 'failed' && this.options.gates.has(event.node)) {
            this.gates?.stayedShut(event.node, event.reason ?? 'the gate failed');
        } else if ([
            'run_start',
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
    /** Brings the comments, the issue and the commit status up to date, as far as `timeLimit` allows. */ async close(status, reason, timeLimit) {
        const signal = AbortSignal.timeout(timeLimit);
        await this.loop.stop(timeLimit / 3);
        if (!this.started) return;
        const finish = async (work, pending)=>{
            try {
                while(pending()){
                    await work().catch((error)=>{
                        if (!failedAs(error, 'transient')) throw error;
                    });
                    if (pending()) await (0,promises_.setTimeout)(closingRetry, undefined, {
                        signal
                    });
                }
            } catch (error) {
                const why = signal.aborted ? 'It did not answer in time.' : (0,refusal/* messageOf */.b)(error);
                this.context.warn('closing', `GitHub may not show that this run has ended. ${why}`);
            }
        };
        await finish(()=>this.connect(signal), ()=>!this.gates || this.skipped.length > 0);
        const { gates, scene } = this;
        this.status.ended(status, reason);
        await Promise.all([
            scene && finish(()=>this.status.send(scene.commit, signal), ()=>this.status.pending),
            gates && finish(()=>gates.poll(signal), ()=>gates.pending),
            gates && finish(async ()=>gates.otherRuns?.markOlder(signal), ()=>gates.otherRuns?.pending ?? false),
            gates && finish(()=>gates.thread.close(signal), ()=>gates.thread.needsClosing)
        ]);
    }
    async connect(signal) {
        const { api, run } = this.context;
        const scene = this.scene ??= await readScene(api, run, this.began, signal);
        this.gates ??= new GatePoll({
            ...this.context,
            scene,
            reader: await ThreadReader.open(api, signal)
        });
        for (const asking of this.asking.splice(0))this.gates.add(asking);
        for (const gate of this.skipped.splice(0)){
            this.gates.otherRuns?.pass(gate, 'skipped');
            if (this.gates.otherRuns) this.status.skipped(gate);
        }
        return this.gates;
    }
    /** Each part goes on when another fails. Resolves to whether there is more to do. */ async turn(signal) {
        const chore = (work)=>work?.catch((error)=>this.reportTrouble(error, signal));
        let givenUp = false;
        try {
            const gates = await this.connect(signal);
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
        if (signal.aborted || failedAs(error, 'transient')) return false;
        if (!(error instanceof GitHubError) || !this.gates?.hasRead) return true;
        this.refusedSince ??= Date.now();
        return Date.now() - this.refusedSince > refusalPatience;
    }
    failGates(error) {
        for (const { reject } of this.asking.splice(0))reject(error);
        this.gates?.failAll(error);
    }
    reportTrouble(error, signal) {
        if (signal.aborted) return;
        const kind = error instanceof GitHubError ? error.kind : 'unexpected';
        this.context.warn(`${kind} failure`, `Will keep trying. ${(0,refusal/* messageOf */.b)(error)}`);
    }
}


/***/ })

};
