export const id = 129;
export const ids = [129];
export const modules = {

/***/ 84509:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   G: () => (/* binding */ parseCommands),
/* harmony export */   y: () => (/* binding */ slug)
/* harmony export */ });
/* harmony import */ var markdown_it__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(65251);
// Finds the commands in what a person wrote.

const VERBS = [
    'approve',
    'reject',
    'abort',
    'retry',
    'assume-done'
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
const markdown = new markdown_it__WEBPACK_IMPORTED_MODULE_0__/* ["default"] */ .A({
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


/***/ }),

/***/ 59132:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   _: () => (/* binding */ doubtTerms),
/* harmony export */   a: () => (/* binding */ resolvesDoubt)
/* harmony export */ });
// A doubt is asked about as a gate is, with commands of its own.
/** Anyone with write access may say what happened, and has for ever to do it. */ const doubtTerms = {
    doubt: true,
    policy: {
        approvers: [],
        minimum: 1,
        allowSelf: true,
        via: [
            'comment'
        ],
        fields: []
    },
    hasShow: false,
    onlyReviewGate: false,
    expiresAt: Number.MAX_SAFE_INTEGER
};
const resolvesDoubt = (verb)=>verb === 'retry' || verb === 'assume-done';


/***/ }),

/***/ 89595:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {


// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  ZV: () => (/* reexport */ commandToType),
  vu: () => (/* binding */ isRefusal),
  S4: () => (/* binding */ judge),
  s$: () => (/* binding */ standingNeeded)
});

// EXTERNAL MODULE: ./.build/bundle/graph/inputs.js
var inputs = __webpack_require__(83659);
// EXTERNAL MODULE: ./.build/bundle/graph/suggestion.js
var suggestion = __webpack_require__(87234);
// EXTERNAL MODULE: ./.build/bundle/approval/commands.js
var commands = __webpack_require__(84509);
// EXTERNAL MODULE: ./.build/bundle/approval/statements.js
var approval_statements = __webpack_require__(83505);
// EXTERNAL MODULE: ./.build/bundle/approval/timeline.js
var timeline = __webpack_require__(16396);
;// CONCATENATED MODULE: ./.build/bundle/approval/addressing.js
// Which gate a command is meant for, and how to address one.




const ELSEWHERE = {
    cause: 'other-gate',
    reason: 'It is meant for another gate.',
    silent: true
};
const shortName = ({ gate })=>gate.toLowerCase();
const fullName = (request)=>`${(0,commands/* slug */.y)(request.name)}/${shortName(request)}`;
const isNamesake = (a, b)=>a.run !== b.run && shortName(a) === shortName(b);
/** The command that counts now. An approval has a placeholder for each field that it must supply. */ function commandToType(request, others, verb = 'approve') {
    const isShared = others.some((other)=>(0,timeline/* isOpen */.nT)(other) && isNamesake(other, request));
    const words = [
        `/${verb}`,
        isShared ? `${(0,commands/* slug */.y)(request.name)}/${request.gate}` : request.gate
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
        this.rivals = others.filter((other)=>!(0,timeline/* isSameGate */.Mn)(other, request) && other.expiresAt > request.since);
        this.namesakes = this.rivals.filter((other)=>isNamesake(other, request));
        this.earlierRounds = others.filter((other)=>(0,timeline/* isSameGate */.Mn)(other, request));
        const gates = [
            request,
            ...others
        ].flatMap(({ name, gate, gates = [] })=>[
                gate,
                ...gates
            ].flatMap((id)=>[
                    id.toLowerCase(),
                    `${(0,commands/* slug */.y)(name)}/${id.toLowerCase()}`
                ]));
        this.knownNames = new Set(gates);
        this.open = [
            request,
            ...this.rivals.filter(timeline/* isOpen */.nT)
        ].sort(timeline/* byPosting */.aP);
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
        if (this.request.doubt) return this.open[0] === this.request ? undefined : ELSEWHERE;
        const isReview = (0,approval_statements/* isReviewDecision */.ve)(statement) && this.request.policy.via.includes('review');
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
        const silent = waiting.some((other)=>(0,timeline/* isOpen */.nT)(other) && (0,timeline/* byPosting */.aP)(other, this.request) < 0);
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
        const name = target.slice(0, 100);
        const reason = this.request.doubt ? `No node called "${name}" is in doubt.` : `No gate called "${name}" is waiting.`;
        return {
            cause: 'unknown-gate',
            reason
        };
    }
    wasAsking(statement) {
        return (0,timeline/* sinceRequest */.MK)(statement, this.request) >= 0 || this.waitingAmong(this.earlierRounds, statement).length > 0;
    }
    waitingAmong(requests, statement) {
        return requests.filter((other)=>(0,timeline/* wasWaiting */.tq)(other, statement, this.request));
    }
}

// EXTERNAL MODULE: ./.build/bundle/approval/doubts.js
var doubts = __webpack_require__(59132);
;// CONCATENATED MODULE: ./.build/bundle/approval/conditions.js
// Everything that a command must meet, apart from who wrote it being eligible.





const USED = {
    cause: 'already-used',
    reason: 'It has been used already.',
    silent: true
};
const EDITED = {
    cause: 'edited',
    reason: 'It was edited, and anyone with write access can edit it. Write a new one.'
};
function examine(request, thread) {
    const others = thread.requests.filter((other)=>!other.doubt === !request.doubt && !(0,timeline/* isSameRequest */.s3)(other, request));
    const statements = (0,approval_statements/* statementsIn */.WI)(thread).filter(({ verb })=>(0,doubts/* resolvesDoubt */.a)(verb) === Boolean(request.doubt));
    const spent = spentCommands(request, others, statements);
    const addressing = new Addressing(request, others);
    const followsAnotherRun = others.some((other)=>other.run !== request.run && other.at <= request.since);
    const objectionTo = (statement)=>{
        if (spent.has(statement.id)) return USED;
        const misdirected = addressing.objection(statement);
        if (misdirected?.cause === 'other-gate') return misdirected;
        if (predatesRun(statement, request)) {
            const silent = followsAnotherRun || (0,approval_statements/* isPlainReview */.Hc)(statement) || misdirected !== undefined;
            return {
                cause: 'before-run',
                reason: 'It was written before this run began.',
                silent
            };
        }
        const wrongWay = toChannel(statement, request);
        if (wrongWay?.silent) return wrongWay;
        return misdirected ?? toLateness(statement, request) ?? wrongWay ?? toSubject(statement, request) ?? (request.doubt ? toResolution(statement, request) : undefined) ?? (statement.verb === 'approve' ? toApproval(statement, request) : undefined);
    };
    return statements.map((statement)=>({
            statement,
            objection: objectionTo(statement)
        }));
}
function spentCommands(request, others, statements) {
    const own = new Set(request.used);
    const spent = new Set(others.flatMap((other)=>other.used.filter((id)=>!own.has(id) || (0,timeline/* byClaim */.Ss)(other, request) < 0)));
    // An earlier round also spends what its deciders had taken back, and a command that an edit moved to another line.
    const earlier = others.filter((other)=>(0,timeline/* isSameGate */.Mn)(other, request) && other.round < request.round);
    const sources = new Set(earlier.flatMap(({ used })=>used.map(approval_statements/* sourceOf */.vz)));
    const decided = new Set();
    for (const { id, person, verb } of statements.toReversed()){
        if (sources.has((0,approval_statements/* sourceOf */.vz)(id))) decided.add(person);
        if (decided.has(person) && verb !== 'abort') spent.add(id);
    }
    return spent;
}
/** Within the second in which the run began, the doubt goes against opening the gate. */ function predatesRun(statement, request) {
    const gap = (0,timeline/* second */.Rc)(statement.at) - (0,timeline/* second */.Rc)(request.since);
    return gap < 0 || gap === 0 && statement.verb === 'approve' && (0,timeline/* sinceRequest */.MK)(statement, request) <= 0;
}
function toChannel(statement, { policy: { via } }) {
    if (statement.verb === 'abort' || via.includes('review') && (0,approval_statements/* isReviewDecision */.ve)(statement)) return undefined;
    if ((0,approval_statements/* isPlainReview */.Hc)(statement)) return {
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
function toSubject(statement, request) {
    const { review, commit } = statement;
    if (review?.state === 'dismissed') return {
        cause: 'dismissed',
        reason: 'The review was dismissed.'
    };
    if (review?.state === 'changes_requested' && (0,approval_statements/* letsRunGoOn */.f_)(statement)) {
        return {
            cause: 'contradicted',
            reason: 'It is in a review that requests changes.'
        };
    }
    const ours = request.commit.toLowerCase();
    if ((!review || review.commit?.toLowerCase() === ours) && ours.startsWith(commit ?? '')) return undefined;
    return {
        cause: 'other-commit',
        reason: `It is about another commit. This run is for ${ours.slice(0, 7)}.`
    };
}
function toResolution(statement, request) {
    if (statement.edited) return EDITED;
    if ((0,timeline/* sinceRequest */.MK)(statement, request) <= 0) {
        return {
            cause: 'before-request',
            reason: 'It was written before the request, which says what is in doubt.'
        };
    }
    return statement.target === undefined ? {
        cause: 'ambiguous',
        reason: 'It names no node.'
    } : undefined;
}
function toApproval(statement, request) {
    if (!request.policy.allowSelf && request.self.some((login)=>login.toLowerCase() === statement.person)) {
        const reason = 'You opened the pull request or started the run, so someone else has to approve.';
        return {
            cause: 'self-approval',
            reason
        };
    }
    if (statement.edited && !(0,approval_statements/* isPlainReview */.Hc)(statement)) return EDITED;
    if (request.fromFork && !statement.review && statement.commit === undefined) {
        return {
            cause: 'commit-missing',
            reason: 'On a pull request from a fork, an approval must name the commit.'
        };
    }
    if ((request.hasShow || request.round > 1) && (0,timeline/* sinceRequest */.MK)(statement, request) <= 0) {
        const reason = 'It was written before the request, which says what is being approved.';
        return {
            cause: 'before-request',
            reason
        };
    }
    if (request.headUnnamed && !statement.review && !statement.commit && (0,timeline/* sinceRequest */.MK)(statement, request) <= 0) {
        const reason = 'It names no commit, and was written before the request, which says which one this run is for.';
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
    const words = (0,approval_statements/* isPlainReview */.Hc)(statement) ? [] : (statement.reason ?? '').toLowerCase().split(/\s+/);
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
        ...request.doubt ? resolve(decisions, unread) : settle(request, decisions, unread, thread.readAt),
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
/** All that a closed thread can still decide. */ function isRefusal({ status }) {
    return status === 'rejected' || status === 'aborted';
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
/** When people disagree, the effect is not repeated. */ function resolve(decisions, unread) {
    const action = withVerb(decisions, 'assume-done').length > 0 ? 'assume-done' : 'retry';
    const mayBeOverruled = action === 'retry' && withVerb(unread, 'assume-done').length > 0;
    if (decisions.length === 0 || mayBeOverruled) return {
        status: 'waiting',
        used: []
    };
    const by = withVerb(decisions, action).map(({ author })=>author.login);
    return {
        status: 'resolved',
        action,
        by,
        used: decisions.map(({ id })=>id)
    };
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


/***/ }),

/***/ 83505:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   Hc: () => (/* binding */ isPlainReview),
/* harmony export */   WI: () => (/* binding */ statementsIn),
/* harmony export */   f_: () => (/* binding */ letsRunGoOn),
/* harmony export */   ve: () => (/* binding */ isReviewDecision),
/* harmony export */   vz: () => (/* binding */ sourceOf)
/* harmony export */ });
/* harmony import */ var _commands_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(84509);
// Comments and reviews as one list of commands, in the order they were written.

const REVIEW_VERBS = {
    approved: 'approve',
    changes_requested: 'reject'
};
function statementsIn({ comments, reviews }) {
    return [
        ...comments.flatMap((comment)=>comment.ours ? [] : attribute((0,_commands_js__WEBPACK_IMPORTED_MODULE_0__/* .parseCommands */ .G)(comment.body), comment)),
        ...reviews.flatMap((review)=>attribute(reviewCommands(review), review, review))
    ].sort((a, b)=>a.at - b.at || Number(!!a.review) - Number(!!b.review) || a.source.id - b.source.id || a.line - b.line);
}
/** Commands in the body say what the review means, so it is not a bare command as well. But no edit hides an objection. */ function reviewCommands({ body, state }) {
    const commands = (0,_commands_js__WEBPACK_IMPORTED_MODULE_0__/* .parseCommands */ .G)(body);
    const verb = REVIEW_VERBS[state];
    const speaking = verb === 'reject' ? commands.filter((command)=>!letsRunGoOn(command)) : commands;
    if (speaking.length > 0 || !verb) return commands;
    return [
        {
            verb,
            line: 0,
            fields: [],
            reason: body.replace(/\r\n/g, '\n').trim() || null
        },
        ...commands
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
function letsRunGoOn({ verb }) {
    return verb !== 'reject' && verb !== 'abort';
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


/***/ }),

/***/ 16396:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   MK: () => (/* binding */ sinceRequest),
/* harmony export */   Mn: () => (/* binding */ isSameGate),
/* harmony export */   Rc: () => (/* binding */ second),
/* harmony export */   Ss: () => (/* binding */ byClaim),
/* harmony export */   aP: () => (/* binding */ byPosting),
/* harmony export */   nT: () => (/* binding */ isOpen),
/* harmony export */   s3: () => (/* binding */ isSameRequest),
/* harmony export */   tq: () => (/* binding */ wasWaiting)
/* harmony export */ });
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


/***/ }),

/***/ 53452:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   C4: () => (/* binding */ failedAs),
/* harmony export */   o3: () => (/* binding */ kindOfStatus),
/* harmony export */   y_: () => (/* binding */ GitHubError)
/* harmony export */ });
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


/***/ }),

/***/ 49570:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {


// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  y: () => (/* binding */ GitHubApi)
});

// EXTERNAL MODULE: ./.build/bundle/session/clock.js
var session_clock = __webpack_require__(75530);
// EXTERNAL MODULE: ./.build/bundle/github/api-error.js
var api_error = __webpack_require__(53452);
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
    commits: [
        `GET ${repo}/commits`,
        'list commits',
        [
            'contents: read'
        ]
    ],
    statuses: [
        `GET ${repo}/commits/{ref}/statuses`,
        "read a commit's statuses",
        [
            'statuses: read'
        ]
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
const reviewEditQuery = {
    route: 'POST /graphql',
    action: 'read whether a review was edited',
    permissions: [
        'pull-requests: read'
    ],
    query: 'query ($id: ID!) { node(id: $id) { ... on PullRequestReview { lastEditedAt } } }'
};

// EXTERNAL MODULE: ./node_modules/zod/v4/classic/schemas.js + 2 modules
var schemas = __webpack_require__(88343);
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
    node_id: api_replies_text,
    /** APPROVED, CHANGES_REQUESTED, COMMENTED or DISMISSED. */ state: schemas/* string */.YjP(),
    body: api_replies_text,
    user: author,
    commit_id: orElse(schemas/* string */.YjP(), null),
    submitted_at: orElse(time, null),
    html_url: api_replies_text
}).transform(({ node_id, commit_id, submitted_at, html_url, ...same })=>({
        ...same,
        nodeId: node_id,
        commit: commit_id,
        submittedAt: submitted_at,
        url: html_url
    }));
/** GraphQL reports a failure as a success without the node. */ const reviewEdited = schemas/* object */.Ikc({
    data: schemas/* object */.Ikc({
        node: schemas/* object */.Ikc({
            lastEditedAt: schemas/* string */.YjP().nullable()
        })
    })
}).transform(({ data })=>data.node.lastEditedAt !== null);
const commitStatus = schemas/* object */.Ikc({
    state: schemas/* enum */.k5n([
        'pending',
        'success',
        'failure',
        'error'
    ]),
    context: schemas/* string */.YjP(),
    description: api_replies_text,
    target_url: api_replies_text
}).transform(({ target_url, ...same })=>({
        ...same,
        url: target_url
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
    commits: schemas/* array */.YOg(schemas/* object */.Ikc({
        sha: schemas/* string */.YjP()
    }).transform(({ sha })=>sha)),
    statuses: schemas/* array */.YOg(commitStatus),
    jobs: schemas/* object */.Ikc({
        jobs: schemas/* array */.YOg(job)
    }).transform((reply)=>reply.jobs)
};
const ignored = schemas/* unknown */.L5J();

// EXTERNAL MODULE: external "node:util"
var external_node_util_ = __webpack_require__(57975);
// EXTERNAL MODULE: ./node_modules/@actions/github/lib/github.js + 21 modules
var github = __webpack_require__(11758);
// EXTERNAL MODULE: ./node_modules/@octokit/plugin-retry/dist-bundle/index.js
var dist_bundle = __webpack_require__(49735);
// EXTERNAL MODULE: ./node_modules/@octokit/plugin-throttling/dist-bundle/index.js
var plugin_throttling_dist_bundle = __webpack_require__(86856);
// EXTERNAL MODULE: ./.build/bundle/graph/refusal.js
var refusal = __webpack_require__(9152);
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
        throw new api_error/* GitHubError */.y_('transient', call, 'the list kept changing while it was read');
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
        if (!success) throw new api_error/* GitHubError */.y_('transient', call, "GitHub's reply was incomplete");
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
        if (!response) return new api_error/* GitHubError */.y_('transient', purpose, said);
        const { status, headers } = response;
        const reason = `GitHub answered ${status}${said && ` (${said})`}`;
        const refused = status === 403 || status === 429;
        // The throttling plugin knows a secondary limit only by its wording.
        if (refused && headers['retry-after']) this.pauseFor(Number(headers['retry-after']) || 60);
        if (status === 429 && !this.isLimited()) this.pauseFor(60);
        if (refused && this.isLimited()) {
            return new api_error/* GitHubError */.y_('transient', purpose, reason, {
                status,
                retryAt: this.limitedUntil
            });
        }
        return new api_error/* GitHubError */.y_((0,api_error/* kindOfStatus */.o3)(status), purpose, reason, {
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
        throw new api_error/* GitHubError */.y_('transient', call, "GitHub's rate limit is used up", {
            retryAt: this.limitedUntil
        });
    }
    spendWrite(purpose) {
        const now = this.clock.now();
        this.recentWrites = this.recentWrites.filter((time)=>time > now - minute);
        if (this.recentWrites.length >= writesPerMinute) {
            const retryAt = Math.min(...this.recentWrites) + minute;
            throw new api_error/* GitHubError */.y_('transient', purpose, "this minute's writes are used up", {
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





const refusals = [
    'permission',
    'not-found',
    'invalid'
];
const longestDescription = 140;
const wholeSecond = (time)=>Math.floor(time / 1000) * 1000;
const timestamp = (time)=>new Date(time).toISOString().replace(/\.\d+/, '');
async function unless(kinds, fallback, result) {
    try {
        return await result;
    } catch (error) {
        if ((0,api_error/* failedAs */.C4)(error, ...kinds)) return fallback;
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
    graphqlBase;
    constructor({ token, apiUrl, repository, clock = session_clock/* systemClock */.m }){
        const [owner, name] = repository.split('/');
        this.repository = {
            owner,
            repo: name
        };
        // GitHub Enterprise Server has REST at /api/v3, and GraphQL at /api/graphql.
        this.graphqlBase = apiUrl.replace(/(\/v3)?\/*$/, '');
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
    /** False, too, on a server that has no GraphQL. */ isReviewEdited(nodeId, signal) {
        const { query, ...operation } = reviewEditQuery;
        const parameters = {
            baseUrl: this.graphqlBase,
            query,
            variables: {
                id: nodeId
            }
        };
        const call = {
            ...operation,
            parameters,
            reply: reviewEdited,
            signal
        };
        return unless([
            'not-found'
        ], false, this.transport.read(call));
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
    /** The hashes of a ref's latest commits, newest first. None if the token may not read them. */ commits(ref, count, signal) {
        const call = this.call('commits', {
            sha: ref,
            per_page: count
        }, pages.commits, signal);
        return unless(refusals, [], this.transport.read(call));
    }
    /** Newest first. None if the token may not read them, and so could not have written one. */ statuses(sha, signal) {
        const call = this.call('statuses', {
            ref: sha
        }, pages.statuses, signal);
        return unless(refusals, [], this.transport.list(call));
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
            if ((0,api_error/* failedAs */.C4)(error, 'permission') && !/not accessible|admin rights/i.test(error.message)) return false;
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


/***/ }),

/***/ 63601:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   G3: () => (/* binding */ teamParts),
/* harmony export */   lj: () => (/* binding */ requestReviews),
/* harmony export */   zv: () => (/* binding */ obstacleTo)
/* harmony export */ });
/* harmony import */ var _api_error_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(53452);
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
        if ((0,_api_error_js__WEBPACK_IMPORTED_MODULE_0__/* .failedAs */ .C4)(error, 'permission', 'not-found')) return undefined;
        throw error;
    }
}
/** Why the gate could never open, if that is so. */ async function obstacleTo(api, { request, onPull }, signal) {
    const { approvers, minimum, via } = request.policy;
    if (!onPull && !via.includes('comment')) {
        return 'it takes only reviews, and this run has no open pull request to review. Add "comment" to its "via"';
    }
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
            if (!(0,_api_error_js__WEBPACK_IMPORTED_MODULE_0__/* .failedAs */ .C4)(error, 'invalid', 'permission', 'not-found')) throw error;
            if (error.kind === 'invalid' && names.length > 1) for (const name of names)await ask([
                name
            ]);
            else warn(`review by ${names.join()}`, `No review was requested from ${names.join(', ')}. ${error.message}`);
        }
    };
    const names = withoutSelf(request.policy.approvers, request);
    if (names.length > 0) await ask(names);
}


/***/ }),

/***/ 58085:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   B_: () => (/* binding */ markerLine),
/* harmony export */   Ox: () => (/* binding */ startsWithMarker),
/* harmony export */   t7: () => (/* binding */ readMarker)
/* harmony export */ });
/* harmony import */ var zod__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(88343);
// The hidden first line of everything we post: what it is, as data that any run can read back.

const origin = zod__WEBPACK_IMPORTED_MODULE_0__/* .object */ .Ikc({
    workflowRun: zod__WEBPACK_IMPORTED_MODULE_0__/* .number */ .aig(),
    attempt: zod__WEBPACK_IMPORTED_MODULE_0__/* .number */ .aig(),
    job: zod__WEBPACK_IMPORTED_MODULE_0__/* .string */ .YjP(),
    ref: zod__WEBPACK_IMPORTED_MODULE_0__/* .string */ .YjP()
});
const request = zod__WEBPACK_IMPORTED_MODULE_0__/* .object */ .Ikc({
    run: zod__WEBPACK_IMPORTED_MODULE_0__/* .string */ .YjP(),
    name: zod__WEBPACK_IMPORTED_MODULE_0__/* .string */ .YjP(),
    gate: zod__WEBPACK_IMPORTED_MODULE_0__/* .string */ .YjP(),
    doubt: zod__WEBPACK_IMPORTED_MODULE_0__/* .boolean */ .zMY().optional(),
    round: zod__WEBPACK_IMPORTED_MODULE_0__/* .number */ .aig(),
    gates: zod__WEBPACK_IMPORTED_MODULE_0__/* .array */ .YOg(zod__WEBPACK_IMPORTED_MODULE_0__/* .string */ .YjP()).optional(),
    policy: zod__WEBPACK_IMPORTED_MODULE_0__/* .looseObject */ ._H3({
        approvers: zod__WEBPACK_IMPORTED_MODULE_0__/* .array */ .YOg(zod__WEBPACK_IMPORTED_MODULE_0__/* .string */ .YjP()),
        minimum: zod__WEBPACK_IMPORTED_MODULE_0__/* .number */ .aig(),
        allowSelf: zod__WEBPACK_IMPORTED_MODULE_0__/* .boolean */ .zMY(),
        via: zod__WEBPACK_IMPORTED_MODULE_0__/* .array */ .YOg(zod__WEBPACK_IMPORTED_MODULE_0__/* ["enum"] */ .k5n([
            'comment',
            'review'
        ])),
        fields: zod__WEBPACK_IMPORTED_MODULE_0__/* .array */ .YOg(zod__WEBPACK_IMPORTED_MODULE_0__/* .looseObject */ ._H3({
            name: zod__WEBPACK_IMPORTED_MODULE_0__/* .string */ .YjP(),
            type: zod__WEBPACK_IMPORTED_MODULE_0__/* .string */ .YjP()
        }))
    }),
    hasShow: zod__WEBPACK_IMPORTED_MODULE_0__/* .boolean */ .zMY(),
    onlyReviewGate: zod__WEBPACK_IMPORTED_MODULE_0__/* .boolean */ .zMY(),
    commit: zod__WEBPACK_IMPORTED_MODULE_0__/* .string */ .YjP(),
    fromFork: zod__WEBPACK_IMPORTED_MODULE_0__/* .boolean */ .zMY(),
    headUnnamed: zod__WEBPACK_IMPORTED_MODULE_0__/* .boolean */ .zMY().optional(),
    self: zod__WEBPACK_IMPORTED_MODULE_0__/* .array */ .YOg(zod__WEBPACK_IMPORTED_MODULE_0__/* .string */ .YjP()),
    since: zod__WEBPACK_IMPORTED_MODULE_0__/* .number */ .aig(),
    commentId: zod__WEBPACK_IMPORTED_MODULE_0__/* .number */ .aig().optional(),
    at: zod__WEBPACK_IMPORTED_MODULE_0__/* .number */ .aig(),
    expiresAt: zod__WEBPACK_IMPORTED_MODULE_0__/* .number */ .aig(),
    state: zod__WEBPACK_IMPORTED_MODULE_0__/* .string */ .YjP(),
    stoppedAt: zod__WEBPACK_IMPORTED_MODULE_0__/* .number */ .aig().optional(),
    used: zod__WEBPACK_IMPORTED_MODULE_0__/* .array */ .YOg(zod__WEBPACK_IMPORTED_MODULE_0__/* .string */ .YjP())
});
const marker = zod__WEBPACK_IMPORTED_MODULE_0__/* .discriminatedUnion */ .gMt('kind', [
    zod__WEBPACK_IMPORTED_MODULE_0__/* .object */ .Ikc({
        kind: zod__WEBPACK_IMPORTED_MODULE_0__/* .literal */ .euz('request'),
        origin,
        request,
        onPull: zod__WEBPACK_IMPORTED_MODULE_0__/* .boolean */ .zMY(),
        claiming: zod__WEBPACK_IMPORTED_MODULE_0__/* .boolean */ .zMY(),
        jobName: zod__WEBPACK_IMPORTED_MODULE_0__/* .string */ .YjP().optional(),
        checkpointed: zod__WEBPACK_IMPORTED_MODULE_0__/* .boolean */ .zMY().optional()
    }),
    zod__WEBPACK_IMPORTED_MODULE_0__/* .object */ .Ikc({
        kind: zod__WEBPACK_IMPORTED_MODULE_0__/* .literal */ .euz('reply'),
        to: zod__WEBPACK_IMPORTED_MODULE_0__/* .array */ .YOg(zod__WEBPACK_IMPORTED_MODULE_0__/* .string */ .YjP())
    }),
    zod__WEBPACK_IMPORTED_MODULE_0__/* .object */ .Ikc({
        kind: zod__WEBPACK_IMPORTED_MODULE_0__/* .literal */ .euz('issue'),
        origin,
        run: zod__WEBPACK_IMPORTED_MODULE_0__/* .string */ .YjP(),
        name: zod__WEBPACK_IMPORTED_MODULE_0__/* .string */ .YjP()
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


/***/ }),

/***/ 98784:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   P: () => (/* binding */ OtherRuns)
/* harmony export */ });
/* harmony import */ var _approval_timeline_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(16396);
/* harmony import */ var _api_error_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(53452);
/* harmony import */ var _skip_records_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(73647);
/* harmony import */ var _stale_requests_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(86857);
// Without a pull request, the newest run of a name and ref to pass by a gate supersedes the others there.




const overtaken = (run, did, gate)=>({
        state: 'superseded',
        reason: `the newer run ${run} ${did} "${gate}"`
    });
class OtherRuns {
    context;
    passed = new Map();
    constructor(context){
        this.context = context;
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
        const skipper = await (0,_skip_records_js__WEBPACK_IMPORTED_MODULE_2__/* .newerSkipper */ .sL)(this.context, gate, signal);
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
            if (!(0,_api_error_js__WEBPACK_IMPORTED_MODULE_0__/* .failedAs */ .C4)(error, 'permission', 'not-found')) throw error;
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
            const requests = reader.requestsIn(await api.comments(number, signal));
            let abandoned = false;
            for (const posted of requests){
                const { marker } = posted;
                const [gate, how] = passed.find(([id])=>this.competes(marker, id)) ?? [];
                if (!gate || !how || marker.request.run === runId) continue;
                const older = marker.origin.workflowRun < run.origin.workflowRun;
                const stale = older ? overtaken(run.origin.workflowRun, how, gate) : (0,_stale_requests_js__WEBPACK_IMPORTED_MODULE_1__/* .startedOver */ .u8)(marker, name, run.origin);
                if (stale) await (0,_stale_requests_js__WEBPACK_IMPORTED_MODULE_1__/* .markStale */ .ZU)(api, posted, stale, Date.now(), signal);
                abandoned ||= Boolean(stale) && marker.request.state === 'suspended';
            }
            // A suspended run is not re-run for this, so it cannot close its own issue.
            const inDoubt = requests.some(({ marker })=>marker.request.doubt && (0,_approval_timeline_js__WEBPACK_IMPORTED_MODULE_3__/* .isOpen */ .nT)(marker.request));
            if (abandoned && !inDoubt && number !== scene.place?.number) await api.closeIssue(number, signal);
        }
    }
    competes({ onPull, origin, request }, gate) {
        const { name, run } = this.context;
        return !onPull && !request.doubt && request.name === name && request.gate === gate && origin.ref === run.origin.ref;
    }
}


/***/ }),

/***/ 54164:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   p: () => (/* binding */ persistently)
/* harmony export */ });
/* harmony import */ var node_timers_promises__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(58500);
/* harmony import */ var _api_error_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(53452);


const retryAfter = 250;
const longestPause = 4000;
/** Tries `work` again after each transient failure. Once `signal` is aborted, the last failure stands. */ async function persistently(work, signal) {
    for(let pause = retryAfter;; pause = Math.min(pause * 2, longestPause)){
        try {
            return await work();
        } catch (error) {
            if (!(0,_api_error_js__WEBPACK_IMPORTED_MODULE_1__/* .failedAs */ .C4)(error, 'transient')) throw error;
            await (0,node_timers_promises__WEBPACK_IMPORTED_MODULE_0__.setTimeout)(pause, undefined, {
                signal
            }).catch(()=>{});
            if (signal.aborted) throw error;
        }
    }
}


/***/ }),

/***/ 45511:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   r: () => (/* binding */ Replies)
/* harmony export */ });
/* harmony import */ var _report_markdown_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(94741);
/* harmony import */ var _api_error_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(53452);
/* harmony import */ var _marker_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(58085);



const reasonsShown = 10;
const mostAnswered = 500;
function replyBody(first, commands, redactor) {
    const reasons = commands.slice(0, reasonsShown).flatMap(({ reason, retype })=>{
        const why = (0,_report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .escaped */ .Mk)((0,_report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .clipped */ .cz)((0,_report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .redactedText */ .Q2)(reason, redactor), 500));
        return retype ? [
            why,
            (0,_report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .codeBlock */ .DV)((0,_report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .clipped */ .cz)((0,_report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .redactedText */ .Q2)(retype, redactor), 1000))
        ] : [
            why
        ];
    });
    return [
        (0,_marker_js__WEBPACK_IMPORTED_MODULE_2__/* .markerLine */ .B_)({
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
                if (!(0,_api_error_js__WEBPACK_IMPORTED_MODULE_1__/* .failedAs */ .C4)(error, 'permission', 'not-found', 'invalid')) throw error;
            }
            for (const { id } of commands)this.owed.delete(id);
        }
    }
}


/***/ }),

/***/ 29328:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   IO: () => (/* binding */ requestBody),
/* harmony export */   lL: () => (/* binding */ restated),
/* harmony export */   t_: () => (/* binding */ requestAsText)
/* harmony export */ });
/* harmony import */ var _report_markdown_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(94741);
/* harmony import */ var _marker_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(58085);
// A request's comment: its marker, one line that says where it stands, then what is asked.


const commentLimit = 65_536;
/** Leaves room for a longer marker and headline, which another run may write. */ const spare = 2000;
const messageLimit = 10_000;
const moment = (time)=>new Date(time).toISOString().replace(/T(.{8}).*/, ' $1 UTC');
const mention = (name)=>/^\w[\w.-]*(\/[\w.-]+)?$/.test(name) ? `@${name}` : (0,_report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .escaped */ .Mk)(name);
function whoMayApprove({ policy, self }, shown) {
    const people = policy.approvers.map(shown).join(', ') || 'anyone with write access';
    const needed = policy.minimum > 1 ? ` (${policy.minimum} different people)` : '';
    const barred = policy.allowSelf || self.length === 0 ? '' : `, but not ${(0,_report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .escaped */ .Mk)(self.join(' or '))}`;
    return people + needed + barred;
}
/** The longest start of `text` that fits in `room` once rendered. */ function fitted(text, room, render, logUrl) {
    const note = `\n\n_Cut to fit. [The log](${logUrl}) has all of it._`;
    let length = Math.min(text.length, room);
    for(;;){
        const shown = render((0,_report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .clipped */ .cz)(text, length)) + (length < text.length ? note : '');
        if (shown.length <= room || length <= 0) return shown;
        length = Math.max(0, Math.floor(length * room / shown.length) - 1);
    }
}
function afterwards({ durable, wakes }, job) {
    if (!durable) return `The wait ends with ${job}, if that is sooner.`;
    const resume = wakes ? 'A decision re-runs it if the repository has a wake workflow, and so does the Re-run button.' : 'After deciding, press its Re-run button.';
    return `The wait outlasts ${job}, which shows as failed while it is suspended. ${resume}`;
}
function facts(view, redactor) {
    const { request, asked, logUrl } = view;
    const expiry = request.doubt ? 'never' : moment(request.expiresAt);
    const files = Object.keys(asked.files).map((file)=>(0,_report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .redactedText */ .Q2)(file, redactor));
    const fields = request.policy.fields.map(({ name, type, enum: choices, default: fallback })=>{
        const values = choices?.map((choice)=>JSON.stringify(choice)).join(' or ') ?? type;
        return `${name} (${values}${fallback === undefined ? '' : `, by default ${JSON.stringify(fallback)}`})`;
    });
    return [
        `- **Commit:** ${request.commit}`,
        asked.digest && `- **Pinned files:** ${(0,_report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .escaped */ .Mk)((0,_report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .someOf */ .yU)(files, 10))}, with digest \`${asked.digest}\``,
        `- **Who may ${request.doubt ? 'decide' : 'approve'}:** ${whoMayApprove(request, mention)}`,
        fields.length > 0 && `- **Fields:** ${(0,_report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .escaped */ .Mk)((0,_report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .clipped */ .cz)((0,_report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .redactedText */ .Q2)(fields.join(', '), redactor), 2000))}`,
        `- **Expires:** ${expiry}. ${afterwards(view, `[the job](${logUrl})`)}`
    ].filter(Boolean).join('\n');
}
function instructions({ request, commands, onPull }) {
    if (request.doubt) {
        return [
            'Find out whether it had its effect. If it did not, and should run again, comment:',
            (0,_report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .codeBlock */ .DV)(commands.go),
            'If it did, and the run should go on without it:',
            (0,_report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .codeBlock */ .DV)(commands.stay)
        ].join('\n\n');
    }
    const { via } = request.policy;
    const how = via.includes('comment') ? 'comment' : 'submit a review that says';
    return [
        `To approve, ${how}:`,
        (0,_report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .codeBlock */ .DV)(commands.go),
        'To reject, with a reason after it if you like:',
        (0,_report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .codeBlock */ .DV)(commands.stay),
        ...onPull && via.includes('review') ? [
            'A review that approves or requests changes counts too.'
        ] : []
    ].join('\n\n');
}
/** `standing` is plain text, already redacted. */ function heading(marker, standing) {
    const { name, gate } = marker.request;
    const line = `${(0,_report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .escaped */ .Mk)(name)} / ${(0,_report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .escaped */ .Mk)(gate)}: ${(0,_report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .escaped */ .Mk)((0,_report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .clipped */ .cz)(standing, 300))}`;
    return `${(0,_marker_js__WEBPACK_IMPORTED_MODULE_1__/* .markerLine */ .B_)(marker)}\n**${line}**`;
}
function requestBody(marker, standing, view, redactor) {
    const { message, show } = view.asked;
    const top = [
        heading(marker, (0,_report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .redactedText */ .Q2)(standing, redactor))
    ];
    const bottom = [
        facts(view, redactor),
        instructions(view)
    ];
    const room = ()=>commentLimit - spare - [
            ...top,
            ...bottom
        ].join('\n\n').length;
    if (message) top.push(fitted((0,_report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .redactedText */ .Q2)(message, redactor), Math.min(room(), messageLimit), _report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .escaped */ .Mk, view.logUrl));
    if (show) top.push(fitted((0,_report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .redactedText */ .Q2)(show, redactor), room(), _report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .codeBlock */ .DV, view.logUrl));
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
/** For the log, uncut. */ function requestAsText(view, threadUrl) {
    const { request, asked, commands } = view;
    return [
        `${request.doubt ? 'Decision' : 'Approval'} needed at "${request.gate}"${asked.message ? `: ${asked.message}` : '.'}`,
        asked.show,
        ...Object.entries(asked.files).map(([file, hash])=>`Pinned: ${hash}  ${file}`),
        asked.digest && `Digest of the pinned files: ${asked.digest}`,
        `Commit: ${request.commit}`,
        `Who may ${request.doubt ? 'decide' : 'approve'}: ${whoMayApprove(request, String)}`,
        `Expires: ${request.doubt ? 'never' : moment(request.expiresAt)}. ${afterwards(view, 'this job')}`,
        `To decide, write one of these on ${threadUrl}`,
        `  ${commands.go}`,
        `  ${commands.stay}`
    ].filter(Boolean).join('\n');
}


/***/ }),

/***/ 73647:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   RP: () => (/* binding */ byNewerRuns),
/* harmony export */   TU: () => (/* binding */ skipUrl),
/* harmony export */   s: () => (/* binding */ statusContext),
/* harmony export */   sL: () => (/* binding */ newerSkipper)
/* harmony export */ });
// A run that skips a gate posts no comment, so it records the skip in the link of its commit status.
const commitsSearched = 30;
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
/** The statuses that newer runs of this name have set, in the order given. */ function byNewerRuns(statuses, { name, run }) {
    return statuses.filter((status)=>status.context === statusContext(name) && runOf(status) > run.origin.workflowRun);
}
function runOf({ url }) {
    return Number(/\/actions\/runs\/(\d+)\/attempts\//.exec(url)?.[1]);
}
/** The id of a newer run that skipped `gate`, on this run's commit or one that followed it. */ async function newerSkipper(context, gate, signal) {
    const { api } = context;
    const { origin, sha } = context.run;
    const recent = await api.commits(origin.ref, commitsSearched, signal);
    const later = recent.includes(sha) ? recent.slice(0, recent.indexOf(sha)) : recent;
    for (const commit of [
        ...later,
        sha
    ]){
        const newer = byNewerRuns(await api.statuses(commit, signal), context);
        const skip = newer.find(({ url })=>url.endsWith(skipQuery(gate, origin.ref)));
        if (skip) return runOf(skip);
    }
    return undefined;
}


/***/ }),

/***/ 86857:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   IY: () => (/* binding */ isEarlierUse),
/* harmony export */   Re: () => (/* binding */ threadClosed),
/* harmony export */   ZU: () => (/* binding */ markStale),
/* harmony export */   a1: () => (/* binding */ headMoved),
/* harmony export */   u8: () => (/* binding */ startedOver)
/* harmony export */ });
/* harmony import */ var _approval_timeline_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(16396);
/* harmony import */ var _api_error_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(53452);
/* harmony import */ var _request_text_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(29328);
// Requests that still say they are waiting, though their run is stale or gone.



function headMoved(request, head) {
    if (head === undefined || head === request.commit) return undefined;
    const reason = `the pull request's head moved from ${request.commit.slice(0, 7)} to ${head.slice(0, 7)}`;
    return {
        state: 'superseded',
        reason
    };
}
function threadClosed({ isPull, number }) {
    return {
        state: 'withdrawn',
        reason: `${isPull ? 'pull request' : 'issue'} #${number} was closed`
    };
}
function isEarlierUse({ workflowRun, job, attempt }, origin) {
    return workflowRun === origin.workflowRun && job === origin.job && attempt < origin.attempt;
}
function startedOver(marker, name, origin) {
    return marker.request.name === name && isEarlierUse(marker.origin, origin) ? {
        state: 'withdrawn',
        reason: 'the run started over'
    } : undefined;
}
/** Returns the request as it now stands, whether or not this token may edit its comment. */ async function markStale(api, { comment, marker }, { state, reason }, staleSince, signal) {
    if (!(0,_approval_timeline_js__WEBPACK_IMPORTED_MODULE_2__/* .isOpen */ .nT)(marker.request)) return marker;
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
        await api.editComment(comment.id, (0,_request_text_js__WEBPACK_IMPORTED_MODULE_1__/* .restated */ .lL)(comment.body, marked, `${state}, as ${reason}`), signal);
    } catch (error) {
        if (!(0,_api_error_js__WEBPACK_IMPORTED_MODULE_0__/* .failedAs */ .C4)(error, 'permission', 'not-found', 'invalid')) throw error;
    }
    return marked;
}


/***/ }),

/***/ 13468:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {


// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  _: () => (/* binding */ Standings)
});

// EXTERNAL MODULE: ./.build/bundle/approval/policy.js + 3 modules
var policy = __webpack_require__(89595);
// EXTERNAL MODULE: ./.build/bundle/github/api-error.js
var api_error = __webpack_require__(53452);
// EXTERNAL MODULE: ./.build/bundle/github/approvers.js
var approvers = __webpack_require__(63601);
// EXTERNAL MODULE: ./.build/bundle/approval/statements.js
var statements = __webpack_require__(83505);
;// CONCATENATED MODULE: ./.build/bundle/github/review-edits.js
// Any writer can edit a review's body, and only GraphQL tells. It has no free 304, so it is asked sparingly.


/** The reviews whose bodies hold a command that the verdict would let the run go on by. */ function reliedOn(verdict, reviews) {
    if ((0,policy/* isRefusal */.vu)(verdict)) return [];
    const { approvals, used } = verdict;
    const inBodies = [
        ...approvals.map(({ id })=>id),
        ...used
    ].filter((id)=>!id.endsWith(':0'));
    const sources = new Set(inBodies.map(statements/* sourceOf */.vz));
    return reviews.filter(({ id })=>sources.has(`review:${id}`));
}
const versionOf = ({ id, body })=>`${id}:${body}`;
class ReviewEdits {
    api;
    edited = new Map();
    constructor(api){
        this.api = api;
    }
    /** Judges until the verdict rests on no unchecked body: an edited approval may uncover an older one. */ async verdict(reviews, judge, signal) {
        for(;;){
            const known = reviews.map((review)=>({
                    ...review,
                    edited: this.edited.get(versionOf(review))
                }));
            const verdict = judge(known);
            const unchecked = reliedOn(verdict, known).filter(({ edited })=>edited === undefined);
            if (unchecked.length === 0) return verdict;
            for (const review of unchecked){
                this.edited.set(versionOf(review), await this.api.isReviewEdited(review.nodeId ?? '', signal));
            }
        }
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
    edits;
    constructor(api, warn){
        this.api = api;
        this.warn = warn;
        this.edits = new ReviewEdits(api);
    }
    async judge(request, written, signal) {
        const times = lastWords(written);
        const standings = new Map();
        for (const query of (0,policy/* standingNeeded */.s$)(request, written)){
            const key = JSON.stringify([
                query,
                times.get(query.login)
            ]);
            const standing = this.known.get(key) ?? await this.read(query, signal);
            if (standing !== 'unreadable') this.known.set(key, standing);
            standings.set(query.login, standing);
        }
        return this.edits.verdict(written.reviews, (reviews)=>(0,policy/* judge */.S4)(request, {
                ...written,
                reviews,
                standings
            }), signal);
    }
    forget() {
        this.known.clear();
    }
    async read({ login, write, teams }, signal) {
        try {
            const access = write ? await this.api.permission(login, signal) : 'none';
            const memberOf = [];
            for (const team of teams){
                if (await this.api.isTeamMember(...(0,approvers/* teamParts */.G3)(team), login, signal)) memberOf.push(team);
                else if (!await this.api.team(...(0,approvers/* teamParts */.G3)(team), signal)) {
                    return this.unreadable(login, `The token can no longer read the team ${team}.`);
                }
            }
            return {
                write: access === 'admin' || access === 'write',
                teams: memberOf
            };
        } catch (error) {
            if (!(error instanceof api_error/* GitHubError */.y_)) throw error;
            return this.unreadable(login, error.message);
        }
    }
    unreadable(login, cause) {
        this.warn(`standing of ${login}`, `What ${login} wrote waits until their access is known. ${cause}`);
        return 'unreadable';
    }
}


/***/ }),

/***/ 67519:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   g: () => (/* binding */ ThreadReader)
/* harmony export */ });
/* harmony import */ var _marker_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(58085);
// Reads an issue or pull request into what the policy judges, and picks out what we posted.

const reviewStates = [
    'approved',
    'changes_requested',
    'dismissed'
];
function asEvidence({ id, nodeId, user, body, state, commit, submittedAt }) {
    const known = reviewStates.find((name)=>name === state.toLowerCase()) ?? 'commented';
    return {
        id,
        nodeId,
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
            comments: comments// Whoever wrote it: a run with a person's token posts nodes' text as that person.
            .filter(({ body })=>!(0,_marker_js__WEBPACK_IMPORTED_MODULE_0__/* .startsWithMarker */ .Ox)(body)).map(({ id, user, body, createdAt: at, updatedAt })=>{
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
        return this.isOurs(post) ? (0,_marker_js__WEBPACK_IMPORTED_MODULE_0__/* .readMarker */ .t7)(post.body) : undefined;
    }
    isOurs({ body, user }) {
        if (!user || !(0,_marker_js__WEBPACK_IMPORTED_MODULE_0__/* .startsWithMarker */ .Ox)(body)) return false;
        return this.viewer ? user.login.toLowerCase() === this.viewer.login.toLowerCase() : user.bot;
    }
}


/***/ }),

/***/ 53014:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   y: () => (/* binding */ oncePerTopic)
/* harmony export */ });
/** Polling meets the same trouble again and again, so each `topic` is reported once. */ function oncePerTopic(report) {
    const reported = new Set();
    return (topic, message)=>{
        if (!reported.has(topic)) report(message);
        reported.add(topic);
    };
}


/***/ }),

/***/ 29238:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   t: () => (/* binding */ workflowRun)
/* harmony export */ });
/* harmony import */ var _graph_json_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(28364);
// What the runner tells us of the workflow run, before any call to the API.

function valueAt(value, path) {
    return path.split('.').reduce((owner, key)=>(0,_graph_json_js__WEBPACK_IMPORTED_MODULE_0__/* .isObject */ .Gv)(owner) ? owner[key] : undefined, value);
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
/** `github` is the context of that name. */ function workflowRun(github) {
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


/***/ })

};
