export const id = 736;
export const ids = [736];
export const modules = {

/***/ 56736:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

// ESM COMPAT FLAG
__webpack_require__.r(__webpack_exports__);

// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  test: () => (/* binding */ test)
});

// EXTERNAL MODULE: external "node:fs"
var external_node_fs_ = __webpack_require__(73024);
// EXTERNAL MODULE: ./node_modules/@actions/core/lib/core.js + 17 modules
var core = __webpack_require__(58298);
// EXTERNAL MODULE: ./.build/bundle/graph/refusal.js
var refusal = __webpack_require__(9152);
// EXTERNAL MODULE: ./.build/bundle/logs/commands.js
var commands = __webpack_require__(46397);
// EXTERNAL MODULE: external "node:path"
var external_node_path_ = __webpack_require__(76760);
// EXTERNAL MODULE: ./.build/bundle/graph/model.js
var model = __webpack_require__(31169);
// EXTERNAL MODULE: external "node:util"
var external_node_util_ = __webpack_require__(57975);
// EXTERNAL MODULE: ./.build/bundle/engine/task-name.js
var task_name = __webpack_require__(79373);
// EXTERNAL MODULE: ./.build/bundle/graph/json.js
var json = __webpack_require__(28364);
// EXTERNAL MODULE: ./.build/bundle/graph/shape/read.js + 1 modules
var read = __webpack_require__(12251);
// EXTERNAL MODULE: ./.build/bundle/report/markdown.js
var markdown = __webpack_require__(94741);
;// CONCATENATED MODULE: ./.build/bundle/scenarios/causes.js
// Why a played run went the way that it did.


const shownValue = (value)=>value === undefined ? 'nothing' : (0,markdown/* clipped */.cz)(JSON.stringify(value), 500);
function describeGuard({ guard = '', values = {} }, holds) {
    const reads = Object.entries(values).map(([name, value])=>`${name} = ${JSON.stringify(value)}`);
    return `${guard.trim()} is ${holds}${reads.length > 0 ? `, with ${reads.join(', ')}` : ''}`;
}
function choiceLines(event) {
    const { from, to, route, declined = [], guard, reason } = event;
    const lines = declined.map((one)=>`not to "${one.to}": ${describeGuard(one, false)}`);
    if (guard) return [
        ...lines,
        `to "${to}": ${describeGuard(event, true)}`
    ];
    if (reason) return [
        ...lines,
        `to "${to}" by ${route}: ${reason}`
    ];
    return route === 'default' ? [
        ...lines,
        `to "${to}": the default from "${from[0]}"`
    ] : lines;
}
const checkLine = (check)=>`the exit of the loop "${check.loop}" after pass ${check.pass}: ${describeGuard(check, check.holds)}`;
function linesOf(event) {
    if (event?.type === 'edge_selected') return choiceLines(event);
    if (event?.type === 'loop_check') return [
        checkLine(event)
    ];
    if (event?.type === 'node_skip' && event.guard) return [
        `"${event.node}" was skipped: ${describeGuard(event, false)}`
    ];
    return [];
}
class Causes {
    played;
    skips = new Map();
    /** By node, the latest choice that led to it or passed it over. */ choices = new Map();
    checks = new Map();
    constructor(played){
        this.played = played;
        const { graph, events } = played;
        const checks = new Map();
        for (const event of events){
            if (event.type === 'node_skip') this.skips.set(event.node, event);
            if (event.type === 'loop_check') checks.set(event.loop, event);
            if (event.type !== 'edge_selected' || choiceLines(event).length === 0) continue;
            const others = graph.control ? event.from.flatMap((id)=>(0,model/* nodeOf */.E)(graph, id).outgoing) : [];
            for (const { to } of [
                ...others,
                event
            ])this.choices.set(to, event);
        }
        for (const { id, members } of [
            ...graph.loops,
            ...graph.control?.cycles ?? []
        ]){
            const check = checks.get(id);
            if (check) for (const { name } of members)this.checks.set(name, check);
        }
    }
    /** Its reason for ending, and the last choice made. */ ofRun() {
        const { record, events } = this.played;
        const last = events.findLast((event)=>linesOf(event).length > 0);
        return [
            ...record.reason ? [
                record.reason
            ] : [],
            ...linesOf(last)
        ];
    }
    ofNode(id) {
        const { status, reason } = this.played.record.node(id);
        const check = this.checks.get(id);
        const origin = status === 'skipped' ? this.originOfSkip(id) : linesOf(this.choices.get(id));
        const isExplained = status === 'skipped' && this.skips.get(id)?.guard;
        return [
            ...reason && !isExplained ? [
                `"${id}" is ${status}: ${reason}`
            ] : [],
            ...origin,
            ...check ? [
                checkLine(check)
            ] : []
        ];
    }
    /** The nearest guard that turned the run away from the node. */ originOfSkip(id) {
        const { graph, record } = this.played;
        const skipped = new Set([
            id
        ]);
        for (const one of skipped){
            const event = graph.control ? this.choices.get(one) : this.skips.get(one);
            const lines = linesOf(event);
            if (lines.length > 0) return lines;
            for (const { from } of (0,model/* nodeOf */.E)(graph, one).incoming)if (record.node(from).status === 'skipped') skipped.add(from);
        }
        return [];
    }
}

// EXTERNAL MODULE: ./node_modules/zod/v4/mini/schemas.js
var schemas = __webpack_require__(94343);
// EXTERNAL MODULE: ./node_modules/zod/v4/core/api.js
var api = __webpack_require__(43759);
// EXTERNAL MODULE: ./.build/bundle/graph/shape/values.js
var values = __webpack_require__(82382);
;// CONCATENATED MODULE: ./.build/bundle/scenarios/schema.js
// The shape of a scenario file.


const byName = (value)=>schemas/* record */.g1P(schemas/* string */.YjP(), value);
const inOrder = (item)=>values/* worded */.MH(schemas/* array */.YOg(item).check(api/* _minLength */.m9(1)), {
        fewest: 1
    });
const amount = values/* worded */.MH(schemas/* int */.Whr().check(api/* _gte */.qm(0)), {
    expected: 'a whole number, 0 or more'
});
const schema_values = byName(values/* anyValue */.mh);
const variables = schemas/* record */.g1P(values/* variableName */.cG, values/* prose */.CS);
const result = {
    output: values/* optional */.lq(values/* anyValue */.mh, 'Its output. What $GITHUB_OUTPUT gives is always text.'),
    writes: values/* optional */.lq(schema_values, 'Values for the fields that it writes. The others get placeholders.'),
    exit_code: values/* optional */.lq(amount, 'Any but 0 fails the attempt.'),
    log: values/* optional */.lq(values/* prose */.CS, 'What it printed.'),
    fail: values/* optional */.lq(values/* worded */.MH(schemas/* union */.KCZ([
        values/* flag */.Jt,
        values/* text */.Qq
    ]), {
        expected: 'true, false or a reason'
    }), 'Fails the attempt: true, or the reason.'),
    timeout: values/* optional */.lq(values/* flag */.Jt, 'It runs until a timeout or a cancellation stops it.'),
    takes: values/* optional */.lq(values/* delay */.cb, 'How long it runs. Default: 1ms.'),
    env: values/* optional */.lq(variables, 'What it writes to $GITHUB_ENV.'),
    usage: values/* optional */.lq(schemas/* strictObject */.rej({
        input_tokens: amount,
        output_tokens: amount
    }), 'The tokens it uses.')
};
const byAttempt = {
    ...result,
    attempts: values/* optional */.lq(inOrder(schemas/* strictObject */.rej(result)), 'A result for each attempt. The last repeats.')
};
const byItem = {
    ...byAttempt,
    items: values/* optional */.lq(byName(schemas/* strictObject */.rej(byAttempt)), "Results by an item's text, or its place from 0.")
};
const stub = schemas/* strictObject */.rej({
    ...byItem,
    visits: values/* optional */.lq(inOrder(schemas/* strictObject */.rej(byItem)), 'A result for each visit. The last repeats.'),
    compensation: values/* optional */.lq(schemas/* strictObject */.rej(byItem), 'The result of its compensation.')
});
const decisionWords = 'approve, reject, expire, or a map with "approve" or "reject"';
const decision = values/* worded */.MH(schemas/* union */.KCZ([
    schemas/* enum */.k5n([
        'approve',
        'reject',
        'expire'
    ]),
    schemas/* strictObject */.rej({
        approve: values/* optional */.lq(schema_values, 'Approves, with these fields.'),
        reject: values/* optional */.lq(values/* prose */.CS, 'Rejects, for this reason.'),
        by: values/* optional */.lq(values/* oneOrMany */.Pl(values/* text */.Qq), 'Who decides. Default: tester.'),
        after: values/* optional */.lq(values/* delay */.cb, 'How long after the request. Default: 1ms.')
    })
]), {
    expected: decisionWords
});
const moment = {
    during: values/* optional */.lq(values/* text */.Qq, 'While this node runs, or this gate waits.'),
    visit: values/* optional */.lq(values/* count */.U9, 'In which visit to that node. Default: the first.'),
    at: values/* optional */.lq(values/* delay */.cb, 'This long after the start.')
};
const endings = [
    'succeeded',
    'failed',
    'rejected',
    'expired',
    'cancelled'
];
const nodeStatus = schemas/* enum */.k5n([
    ...endings,
    'skipped',
    'blocked',
    'pending',
    'running',
    'waiting',
    'in_doubt'
]);
const nodeFacts = schemas/* strictObject */.rej({
    status: schemas/* optional */.lqM(nodeStatus),
    visits: values/* optional */.lq(amount, 'How often it was started, retries aside.'),
    attempts: values/* optional */.lq(amount, 'In its last visit.')
});
const expectations = schemas/* strictObject */.rej({
    status: values/* optional */.lq(schemas/* enum */.k5n([
        ...endings,
        'exhausted',
        'suspended'
    ]), "The run's status."),
    route: values/* optional */.lq(schemas/* array */.YOg(values/* text */.Qq), 'Every visit and compensation, in the order that they start.'),
    ran: values/* optional */.lq(values/* oneOrMany */.Pl(values/* text */.Qq), 'Nodes that start.'),
    not_ran: values/* optional */.lq(values/* oneOrMany */.Pl(values/* text */.Qq), 'Nodes that never start.'),
    nodes: values/* optional */.lq(byName(values/* worded */.MH(schemas/* union */.KCZ([
        nodeStatus,
        nodeFacts
    ]), {
        expected: 'a status, or a map'
    })), 'By node: its status, or its status, visits and attempts.'),
    outputs: values/* optional */.lq(schema_values, 'By node, its whole output.'),
    graph_outputs: values/* optional */.lq(schema_values, "The graph's own outputs, by name."),
    state: values/* optional */.lq(schema_values, 'By field, its last value.')
});
const scenario = schemas/* strictObject */.rej({
    description: values/* optional */.lq(values/* prose */.CS, 'What it shows, in words.'),
    inputs: values/* optional */.lq(schema_values, "The run's inputs."),
    env: values/* optional */.lq(variables, 'The inherited variables. There are no others.'),
    github: values/* optional */.lq(schema_values, 'The github context.'),
    stubs: values/* optional */.lq(byName(stub), 'Results by node. A node without one succeeds.'),
    decisions: values/* optional */.lq(byName(values/* worded */.MH(schemas/* union */.KCZ([
        decision,
        inOrder(decision)
    ]), {
        expected: `${decisionWords}, or a list`
    })), 'By gate, its decisions in order. With none left, the run suspends.'),
    cancel: values/* optional */.lq(schemas/* strictObject */.rej(moment), 'When the run is cancelled.'),
    crash: values/* optional */.lq(schemas/* strictObject */.rej({
        ...moment,
        after: values/* optional */.lq(values/* text */.Qq, 'As soon as this node has ended.')
    }), 'When graphgate dies. The run is then resumed.'),
    resume: values/* optional */.lq(values/* flag */.Jt, 'Resumes the run once, after it has ended without success.'),
    doubts: values/* optional */.lq(byName(schemas/* enum */.k5n([
        'retry',
        'assume-done'
    ])), 'What a person says of a node in doubt.'),
    expect: values/* required */.mw(expectations, 'What must be true at the end.')
});
const scenarioFileSchema = schemas/* strictObject */.rej({
    graph: values/* optional */.lq(values/* text */.Qq, 'The graph, from this folder. Default: NAME.yml for NAME.test.yml.'),
    scenarios: values/* required */.mw(byName(scenario), 'The scenarios, by name.')
});
/** Each value of a key that takes one or a list, with the steps from the key to it. */ function eachOf(given) {
    if (given === undefined) return [];
    return Array.isArray(given) ? given.map((value, index)=>[
            value,
            [
                index
            ]
        ]) : [
        [
            given,
            []
        ]
    ];
}

// EXTERNAL MODULE: ./.build/bundle/graph/duration.js
var duration = __webpack_require__(1058);
// EXTERNAL MODULE: ./.build/bundle/graph/merge.js
var merge = __webpack_require__(86504);
;// CONCATENATED MODULE: ./.build/bundle/scenarios/stubs.js
// Which result a scenario gives each attempt.



const placeholders = {
    string: '',
    number: 0,
    boolean: false,
    object: {},
    array: [],
    any: {}
};
/** The reverse of `labelOf`. */ function taskNamed(label) {
    const [, node = label, item, role] = /^(.+?)(?:\[(\d+)\])?(?::(setup|compensation))?$/.exec(label) ?? [];
    return {
        node,
        item: item === undefined ? undefined : Number(item),
        role: role
    };
}
function innerPartsOf(stub, at) {
    const inner = [
        'visits',
        'items',
        'attempts'
    ].flatMap((key)=>[
            ...stub[key]?.entries() ?? []
        ].map(([step, part])=>[
                part,
                [
                    ...at,
                    key,
                    step
                ]
            ]));
    return stub.compensation ? [
        ...inner,
        [
            stub.compensation,
            [
                ...at,
                'compensation'
            ]
        ]
    ] : inner;
}
/** The stub and all within it. What `stopsAt` accepts is not looked into. */ function partsOf(stub, at, stopsAt) {
    const inner = stopsAt?.(stub) ? [] : innerPartsOf(stub, at);
    return [
        [
            stub,
            at
        ],
        ...inner.flatMap(([part, path])=>partsOf(part, path, stopsAt))
    ];
}
/** A reducer that only a design knows is stood in for by what suits the field's type. */ function mergeable(field) {
    if ((merge/* typeForMerge */.Mz[field.merge] ?? field.type) === field.type) return field;
    return {
        ...field,
        merge: field.type === 'object' ? 'merge' : 'replace'
    };
}
/** The engine asks the runner only about nodes with a body, so a design's nodes are lent one. */ function stubbable(graph, { stubs }) {
    if (!graph.control) return graph;
    const unbuilt = new Set(graph.control.unbuilt);
    const withBody = (node)=>!node.body && !node.gate && (unbuilt.has(node.id) || node.writes.length > 0 || stubs?.has(node.id)) ? {
            ...node,
            body: {
                kind: 'run',
                at: node.at,
                command: ''
            }
        } : node;
    return {
        ...graph,
        nodes: new Map([
            ...graph.nodes
        ].map(([id, node])=>[
                id,
                withBody(node)
            ])),
        fields: new Map([
            ...graph.fields
        ].map(([name, field])=>[
                name,
                mergeable(field)
            ]))
    };
}
function nth(list, count) {
    return list?.[Math.min(Math.max(count, 1), list.length) - 1];
}
function forItem({ items }, attempt, place) {
    if (!items || place === undefined) return undefined;
    const { item } = attempt.scriptScope();
    return (typeof item === 'string' ? items.get(item) : undefined) ?? items.get(String(place));
}
function failureOf({ fail, exit_code: code }) {
    if (typeof fail === 'string') return fail;
    if (code) return `exited with code ${code}`;
    return fail ? 'its stub fails' : undefined;
}
class Stubs {
    graph;
    stubs;
    used = new Set();
    constructor(graph, stubs = new Map()){
        this.graph = graph;
        this.stubs = stubs;
    }
    resultOf(attempt, visit) {
        const stub = this.stubFor(attempt, visit);
        const failure = failureOf(stub);
        const isProcess = attempt.body.kind === 'run' || attempt.body.kind === 'script';
        return {
            takes: stub.timeout ? Infinity : (0,duration/* parseDelay */.x$)(stub.takes ?? '1ms') ?? 0,
            failure,
            output: this.outputOf(attempt.node, stub, failure !== undefined),
            exitCode: stub.exit_code ?? (isProcess ? Number(failure !== undefined) : undefined),
            log: stub.log,
            env: stub.env && Object.fromEntries(stub.env),
            usage: stub.usage
        };
    }
    /** The outermost parts that no attempt came to. */ unused() {
        const isUnused = (part)=>!this.used.has(part);
        return [
            ...this.stubs
        ].flatMap(([id, stub])=>partsOf(stub, [
                'stubs',
                id
            ], isUnused)).flatMap(([part, at])=>isUnused(part) ? [
                at
            ] : []);
    }
    /** Narrows by visit, item and attempt. An inner part's keys replace those around it. */ stubFor(attempt, visit) {
        const { node, role, item } = taskNamed(attempt.label);
        const own = this.stubs.get(node);
        let stub = {};
        const narrow = (part)=>{
            if (part) this.used.add(part);
            stub = {
                ...stub,
                ...part
            };
        };
        narrow(role === 'compensation' ? own?.compensation : own);
        narrow(nth(stub.visits, visit));
        narrow(forItem(stub, attempt, item));
        narrow(nth(stub.attempts, attempt.number));
        return stub;
    }
    outputOf(node, { output = {}, writes }, hasFailed) {
        if (!(0,json/* isObject */.Gv)(output)) return output;
        const fields = hasFailed ? [] : node.writes.flatMap(({ name })=>this.graph.fields.get(name) ?? []);
        const standIns = fields.map(({ name, type })=>[
                name,
                placeholders[type]
            ]);
        return Object.fromEntries([
            ...standIns,
            ...Object.entries(output),
            ...writes ?? []
        ]);
    }
}

;// CONCATENATED MODULE: ./.build/bundle/scenarios/verdict.js
// Holds a played run against what its scenario says.







/** A visit counts once, whatever its items and retries. */ function routeOf(events) {
    return events.flatMap((event)=>{
        if (event.type === 'node_ready') return event.items ? [
            event.node
        ] : [];
        if (event.type !== 'node_start' || event.attempt > 1) return [];
        const isOnRoute = event.role ? event.role === 'compensation' : event.item === undefined;
        return isOnRoute ? [
            (0,task_name/* labelOf */.W)(event)
        ] : [];
    });
}
function startedIn(events) {
    const starts = events.filter((event)=>event.type === 'node_start');
    const labels = starts.flatMap((start)=>[
            (0,task_name/* labelOf */.W)(start),
            (0,task_name/* labelOf */.W)({
                ...start,
                item: undefined
            })
        ]);
    return new Set([
        ...labels,
        ...routeOf(events)
    ]);
}
function routeAround(route, place) {
    const [from, to] = [
        Math.max(0, place - 15),
        place + 15
    ];
    return `${from > 0 ? '… → ' : ''}${route.slice(from, to).join(' → ')}${to < route.length ? ' → …' : ''}`;
}
class Verdict {
    played;
    faults = [];
    causes;
    constructor(played){
        this.played = played;
        this.causes = new Causes(played);
    }
    expectations(expect) {
        const { record, events, graph } = this.played;
        const ofRun = ()=>this.causes.ofRun();
        if (expect.status) this.compare([
            'status'
        ], expect.status, record.status, ofRun);
        if (expect.route) this.route(expect.route, routeOf(events));
        this.starts(expect, startedIn(events));
        for (const [id, facts] of expect.nodes ?? []){
            const wanted = typeof facts === 'string' ? {
                status: facts
            } : facts;
            for (const key of [
                'status',
                'visits',
                'attempts'
            ]){
                if (wanted[key] === undefined) continue;
                this.compare([
                    'nodes',
                    id,
                    key
                ], wanted[key], record.node(id)[key], ()=>this.why(id));
            }
        }
        const outputs = record.nodeOutputs();
        for (const [id, value] of expect.outputs ?? [])this.compare([
            'outputs',
            id
        ], value, (0,json/* ownValue */.eC)(outputs, id), ()=>this.why(id));
        for (const [name, value] of expect.graph_outputs ?? [])this.compare([
            'graph_outputs',
            name
        ], value, (0,json/* ownValue */.eC)(record.outputs ?? {}, name), ofRun);
        for (const [name, value] of expect.state ?? []){
            const writers = ()=>[
                    ...graph.nodes.values()
                ].filter(({ writes })=>writes.some((one)=>one.name === name));
            const why = ()=>writers().slice(0, 5).flatMap(({ id })=>this.why(id));
            this.compare([
                'state',
                name
            ], value, record.state.read(name) ?? null, why);
        }
    }
    leftovers({ decisions, doubts }) {
        const { record, unused } = this.played;
        for (const path of unused)this.unused(path, path[0] === 'stubs' ? String(path[1]) : undefined);
        const made = new Map();
        for (const { node, decision } of record.decisions){
            const statuses = made.get(node) ?? [];
            made.set(node, statuses);
            statuses.push(decision.status);
        }
        for (const [id, given] of decisions ?? []){
            for (const [index, [decision, steps]] of eachOf(given).entries()){
                const status = made.get(id)?.[index];
                const isLate = status === 'expired' && decision !== 'expire';
                if (!status || isLate) this.unused([
                    'decisions',
                    id,
                    ...steps
                ], id);
            }
        }
        const resolved = new Set(record.resolutions.map(task_name/* labelOf */.W));
        for (const label of doubts?.keys() ?? [])if (!resolved.has(label)) this.unused([
            'doubts',
            label
        ], label);
    }
    why(label) {
        return this.causes.ofNode(taskNamed(label).node);
    }
    unused(path, label) {
        const node = label && this.played.record.node(taskNamed(label).node);
        const why = node ? [
            `"${label}" ended ${node.status}, with visits: ${node.visits}, attempts: ${node.attempts}`,
            ...this.why(label)
        ] : [
            `the run ended ${this.played.record.status}`,
            ...this.causes.ofRun()
        ];
        const fix = why.map((line)=>`why: ${line}`).join('\n');
        this.faults.push((0,read/* errorAt */.Os)({
            path,
            key: true
        }, 'never-used', `${(0,read/* subject */.bc)(path)} was never used`, fix));
    }
    differs(path, expected, actual, why) {
        const lines = [
            `expected: ${expected}`,
            `actual:   ${actual}`
        ];
        for (const line of new Set(why))lines.push(`why:      ${line}`);
        const message = `${(0,read/* subject */.bc)(path)} is not as expected`;
        this.faults.push((0,read/* errorAt */.Os)({
            path: [
                'expect',
                ...path
            ]
        }, 'expectation-failed', message, lines.join('\n')));
    }
    compare(path, expected, actual, why) {
        if (!(0,external_node_util_.isDeepStrictEqual)(expected, actual)) this.differs(path, shownValue(expected), shownValue(actual), why());
    }
    route(expected, actual) {
        const longer = expected.length > actual.length ? expected : actual;
        const place = longer.findIndex((_, index)=>expected[index] !== actual[index]);
        if (place < 0) return;
        const why = [
            expected[place],
            actual[place]
        ].flatMap((label)=>label ? this.why(label) : []);
        const parting = `they part at step ${place + 1}`;
        this.differs([
            'route'
        ], routeAround(expected, place), routeAround(actual, place), [
            parting,
            ...why
        ]);
    }
    starts(expect, started) {
        for (const [label, steps] of eachOf(expect.ran)){
            if (!started.has(label)) this.differs([
                'ran',
                ...steps
            ], `"${label}" runs`, 'it did not', this.why(label));
        }
        for (const [label, steps] of eachOf(expect.not_ran)){
            if (started.has(label)) this.differs([
                'not_ran',
                ...steps
            ], `"${label}" does not run`, 'it ran', this.why(label));
        }
    }
}
/** Their paths start at the scenario. */ function faultsIn(played, scenario) {
    if (played.endless) return [
        played.endless
    ];
    const verdict = new Verdict(played);
    verdict.expectations(scenario.expect);
    verdict.leftovers(scenario);
    return verdict.faults;
}

;// CONCATENATED MODULE: ./.build/bundle/scenarios/coverage.js
// Which of a graph's edges, guards, failure routes and handlers its scenarios have been through.


const routeKeys = {
    failed: 'on_failure',
    rejected: 'on_rejected',
    expired: 'on_expired'
};
// A goal's wording is also its key.
const edge = (from, to, how = '')=>`${from} → ${to}${how && ` (${how.trim()})`}`;
const guard = (owner, holds)=>`${owner} is ${holds}`;
const whenOf = (id)=>`the "when" of ${id}`;
const exitOf = (loop)=>`the "exit_when" of ${loop}`;
const guardOf = (from, to, text)=>`the guard of ${edge(from, to, text)}`;
const route = (key, owner)=>`the "${key}" of ${owner}`;
function bothWays(owner, at) {
    return [
        true,
        false
    ].map((holds)=>({
            kind: 'guard',
            what: guard(owner, holds),
            at
        }));
}
function edgeGoals({ from, to, choice, at }) {
    if (typeof choice === 'object') return bothWays(guardOf(from, to, choice.text), at);
    return [
        {
            kind: 'edge',
            what: edge(from, to, choice),
            at
        }
    ];
}
function* nodeGoals({ id, at, incoming, when, routes, trigger, compensation }) {
    yield* incoming.flatMap(edgeGoals);
    if (when) yield* bothWays(whenOf(id), when.at);
    for (const status of [
        'failed',
        'rejected',
        'expired'
    ]){
        const handler = routes[status];
        if (handler) yield {
            kind: 'failure route',
            what: route(routeKeys[status], id),
            at: handler.at
        };
    }
    if (trigger.kind === 'handler') yield {
        kind: 'handler',
        what: id,
        at
    };
    if (compensation) yield {
        kind: 'handler',
        what: `${id}:compensation`,
        at: [
            ...at,
            'compensate'
        ]
    };
}
function* goalsOf({ nodes, loops, control }) {
    for (const node of nodes.values())yield* nodeGoals(node);
    const repetitions = [
        ...loops,
        ...control?.cycles ?? []
    ];
    for (const { id, exitWhen, at } of repetitions)yield* bothWays(exitOf(id), exitWhen?.at ?? at);
    const routes = [
        ...repetitions.map(({ id, onExhausted })=>[
                'on_exhausted',
                id,
                onExhausted
            ]),
        ...(control?.groups ?? []).map((group)=>[
                'on_partial_failure',
                group.id,
                group.onPartialFailure
            ]),
        [
            'on_unhandled_error',
            'the graph',
            control?.onError
        ],
        [
            'on_cancel',
            'the graph',
            control?.onCancel
        ]
    ];
    for (const [key, owner, to] of routes)if (to) yield {
        kind: 'failure route',
        what: route(key, owner),
        at: to.at
    };
}
function ownerOf({ control }, key, from) {
    if (key === 'on_unhandled_error' || key === 'on_cancel') return 'the graph';
    if (key === 'on_partial_failure') return control?.groups.find(({ source })=>source.name === from)?.id;
    if (key !== 'on_exhausted') return from;
    return control?.cycles.find(({ members })=>members.some(({ name })=>name === from))?.id;
}
function* metByChoice(graph, event) {
    const { to, route: key, from: [from = ''] } = event;
    for (const one of event.declined ?? [])yield guard(guardOf(from, one.to, one.guard), false);
    if (!key) yield guard(whenOf(to), true);
    else if (key === 'guard') yield guard(guardOf(from, to, event.guard ?? ''), true);
    else if (key === 'plain' || key === 'default') yield edge(from, to, key === 'default' ? key : '');
    else yield route(key, ownerOf(graph, key, from) ?? '');
}
function* metBy(graph, event, endings) {
    switch(event.type){
        case 'edge_selected':
            yield* metByChoice(graph, event);
            return;
        case 'group_open':
            yield* event.heads.map((head)=>edge(event.from, head));
            return;
        case 'branch_end':
            // A route that leaves a branch fails the branch instead of being taken.
            if (event.culprit) yield route(endings.get(event.culprit) ?? '', event.culprit);
            return;
        case 'node_skip':
            if (event.guard) yield guard(whenOf(event.node), false);
            return;
        case 'node_ready':
            if (event.left_out?.length) yield guard(whenOf(event.node), false);
            if (event.left_out && event.left_out.length !== event.items?.length) yield guard(whenOf(event.node), true);
            return;
        case 'loop_check':
            yield guard(exitOf(event.loop), event.holds);
            return;
        case 'error':
            if (event.status === 'exhausted' && event.loop) yield route('on_exhausted', event.loop);
            return;
        default:
    }
}
/** The goals that one run met, by their wording. */ function* goalsMetIn(graph, events) {
    const endings = new Map();
    const passed = new Set();
    for (const event of events){
        yield* metBy(graph, event, endings);
        if (event.type !== 'node_end' || event.role || event.item !== undefined) continue;
        if (event.status === 'succeeded' || event.tolerated) passed.add(event.node);
        const { status } = event;
        endings.set(event.node, status === 'succeeded' || status === 'cancelled' ? '' : routeKeys[status]);
    }
    for (const label of new Set(routeOf(events))){
        yield label.replace(/\[\d+\]:/, ':');
        if (graph.control || !graph.nodes.has(label)) continue;
        for (const { from } of (0,model/* nodeOf */.E)(graph, label).incoming)if (passed.has(from)) yield edge(from, label);
    }
}

// EXTERNAL MODULE: ./.build/bundle/check/check.js + 44 modules
var check = __webpack_require__(8604);
// EXTERNAL MODULE: ./.build/bundle/graph/load.js + 29 modules
var load = __webpack_require__(28485);
// EXTERNAL MODULE: ./.build/bundle/session/graph-files.js
var graph_files = __webpack_require__(10134);
;// CONCATENATED MODULE: ./.build/bundle/scenarios/files.js
// Finds scenario files, and reads them and their graphs.








function existing(stem) {
    return [
        '.yml',
        '.yaml',
        '.json'
    ].map((ending)=>stem + ending).filter((file)=>external_node_fs_.existsSync(file));
}
/** A graph that is named stands for the scenario files beside it. */ function scenarioFilesFor(entry) {
    if (graph_files/* scenarioName */.i.test(entry.file) || !external_node_fs_.existsSync(entry.file)) return [
        entry
    ];
    const { dir, name } = external_node_path_.parse(entry.file);
    return existing(external_node_path_.join(dir, `${name}.test`)).flatMap((file)=>(0,graph_files/* graphFilesAt */.n)(file));
}
/** Every target must lead to one, so that a mistyped one cannot pass. */ function scenarioFilesAt(targets) {
    const files = targets.flatMap((target)=>{
        const found = (0,graph_files/* graphFilesAt */.n)(target, 'scenarios').flatMap(scenarioFilesFor);
        if (found.length > 0) return found;
        throw new refusal/* Refusal */.P(`no scenario file matches ${target}. The scenarios of NAME.yml go in NAME.test.yml`);
    });
    return [
        ...new Map(files.map(({ identity, file })=>[
                identity,
                file
            ])).values()
    ];
}
/** The shared reader speaks of graphs. */ function reworded(fault) {
    if (fault.rule === 'empty-file') return {
        ...fault,
        fix: 'a scenario file needs "scenarios"'
    };
    return {
        ...fault,
        message: fault.message.replace(/^the graph|the graph$/, 'the scenario file')
    };
}
function readScenarioFile(file) {
    const { source, tree, faults } = (0,load/* parseFile */.CJ)(file);
    const content = tree && (0,read/* readShape */._f)(scenarioFileSchema, tree, {
        text: source.text,
        faults
    });
    if (content?.scenarios?.size === 0) {
        faults.push((0,read/* errorAt */.Os)({
            path: [
                'scenarios'
            ],
            key: true
        }, 'no-scenarios', 'the file has no scenario'));
    }
    return faults.length > 0 ? {
        source,
        faults: faults.map(reworded)
    } : {
        source,
        content: content,
        faults
    };
}
function graphFileOf(source, { graph }) {
    const { file } = source;
    const stem = file.replace(graph_files/* scenarioName */.i, '');
    const named = graph && (external_node_path_.isAbsolute(graph) ? graph : external_node_path_.join(external_node_path_.dirname(file), graph));
    const candidates = named ? [
        named
    ].filter((one)=>external_node_fs_.existsSync(one)) : existing(stem);
    if (candidates[0] && candidates.length === 1) return candidates[0];
    const message = candidates[0] ? `its graph could be ${candidates.join(' or ')}` : `there is no ${named ?? `${stem}.yml, .yaml or .json`}`;
    const fix = 'name the graph under "graph", by its path from this file\'s folder';
    const fault = (0,read/* errorAt */.Os)({
        path: named ? [
            'graph'
        ] : []
    }, 'unknown-graph', message, fix);
    throw new refusal/* Refusal */.P(`cannot open the graph of ${file}`, [
        source.locate(fault)
    ]);
}
function openSubject(file) {
    const loaded = (0,load/* loadGraphFile */.rn)(file);
    const errors = (0,check/* findingsOf */.W)(loaded).filter(({ severity })=>severity === 'error');
    return {
        source: loaded.source,
        graph: errors.length === 0 ? loaded.graph : undefined,
        errors
    };
}

// EXTERNAL MODULE: ./.build/bundle/engine/apply.js + 5 modules
var apply = __webpack_require__(63714);
// EXTERNAL MODULE: ./.build/bundle/engine/driver.js + 24 modules
var engine_driver = __webpack_require__(76411);
// EXTERNAL MODULE: ./.build/bundle/engine/run.js + 1 modules
var run = __webpack_require__(60983);
// EXTERNAL MODULE: ./.build/bundle/graph/inputs.js
var graph_inputs = __webpack_require__(83659);
// EXTERNAL MODULE: ./.build/bundle/secrets/environment.js
var environment = __webpack_require__(92232);
// EXTERNAL MODULE: ./.build/bundle/secrets/redactor.js + 1 modules
var redactor = __webpack_require__(51435);
// EXTERNAL MODULE: ./.build/bundle/session/volatile.js
var session_volatile = __webpack_require__(53082);
;// CONCATENATED MODULE: ./.build/bundle/scenarios/people.js




function spelledOut(decision) {
    if (decision === 'approve') return {
        approve: new Map()
    };
    if (decision === 'reject') return {
        reject: ''
    };
    return decision === 'expire' ? {} : decision;
}
/** Says what a scenario has people say. Once they have nothing more to say, the run suspends. */ class People {
    scenario;
    run;
    clock;
    planned = 0;
    constructor(scenario, run, clock){
        this.scenario = scenario;
        this.run = run;
        this.clock = clock;
    }
    /** Something that the run must not suspend before. */ plan(time, act, signal) {
        this.planned++;
        const withdraw = ()=>{
            this.planned--;
            cancel();
            signal?.removeEventListener('abort', withdraw);
        };
        const cancel = this.clock.at(time, ()=>{
            withdraw();
            act();
        });
        signal?.addEventListener('abort', withdraw);
    }
    ask(request, signal) {
        const made = this.run.record.decisions.filter(({ node })=>node === request.node).length;
        const [next] = eachOf(this.scenario.decisions?.get(request.node))[made] ?? [];
        return new Promise((answer)=>{
            if (next === undefined) return;
            const { decision, time } = this.decide(request, next);
            this.plan(time, ()=>answer({
                    decision,
                    used: []
                }), signal);
        });
    }
    resolve({ task }, signal) {
        const action = this.scenario.doubts?.get(task);
        return new Promise((answer)=>{
            if (action) this.plan(this.clock.now(), ()=>answer({
                    action,
                    by: [
                        'tester'
                    ],
                    used: []
                }), signal);
        });
    }
    suspension() {
        return new Promise((suspend)=>this.clock.at(this.clock.now(), ()=>this.planned === 0 && suspend()));
    }
    decide(request, given) {
        const { approve, reject, by = 'tester', after = '1ms' } = spelledOut(given);
        const due = given === 'expire' ? Infinity : request.at + ((0,duration/* parseDelay */.x$)(after) ?? 0);
        const time = Math.min(due, request.expires_at);
        const at = new Date(time).toISOString();
        if (due > time) return {
            time,
            decision: {
                status: 'expired',
                by: [],
                reason: null,
                fields: {},
                at
            }
        };
        const declared = (0,model/* nodeOf */.E)(this.run.graph, request.node).gate?.policy.fields ?? [];
        const fields = approve ? (0,graph_inputs/* resolveFields */.i)(declared, Object.fromEntries(approve)).values : {};
        const status = approve ? 'approved' : 'rejected';
        return {
            time,
            decision: {
                status,
                by: [
                    by
                ].flat(),
                reason: reject || null,
                fields,
                at
            }
        };
    }
}

;// CONCATENATED MODULE: ./.build/bundle/scenarios/stub-runner.js
/** Starts nothing: each attempt ends as `resultOf` says, once its time has passed. */ function stubRunner(clock, resultOf) {
    return {
        start (attempt) {
            const { takes, ...outcome } = resultOf(attempt);
            let end;
            const result = new Promise((resolve)=>end = resolve);
            const cancel = takes === Infinity ? undefined : clock.at(clock.now() + takes, ()=>end(outcome));
            return {
                result,
                stop (signal) {
                    cancel?.();
                    end({
                        failure: `killed by ${signal}`,
                        cutOff: true
                    });
                }
            };
        }
    };
}

// EXTERNAL MODULE: external "node:timers/promises"
var promises_ = __webpack_require__(58500);
// EXTERNAL MODULE: ./node_modules/tinyqueue/index.js
var tinyqueue = __webpack_require__(41520);
;// CONCATENATED MODULE: ./.build/bundle/scenarios/virtual-clock.js


class Stuck extends Error {
}
/** Time that passes only when nothing else can happen, and then at once. */ class VirtualClock {
    time;
    timers = new tinyqueue/* default */.A([], (a, b)=>a.time - b.time || a.serial - b.serial);
    serial = 0;
    constructor(time){
        this.time = time;
    }
    now() {
        return this.time;
    }
    at(time, callback) {
        const timer = {
            time,
            serial: this.serial++,
            callback
        };
        this.timers.push(timer);
        return ()=>timer.callback = undefined;
    }
    /** Jumps from timer to timer until `work` is over. */ async runUntil(work) {
        let isOver = false;
        const end = ()=>isOver = true;
        work.then(end, end);
        for(await (0,promises_.setImmediate)(); !isOver; await (0,promises_.setImmediate)())this.fireNext();
        return work;
    }
    fireNext() {
        for(let timer = this.timers.pop(); timer; timer = this.timers.pop()){
            if (!timer.callback) continue;
            this.time = Math.max(this.time, timer.time);
            return timer.callback();
        }
        throw new Stuck('the run is stuck');
    }
}

;// CONCATENATED MODULE: ./.build/bundle/scenarios/playing.js
// Plays one scenario on the real engine, in virtual time.














const mostVisits = 10_000;
class Crash extends Error {
}
class Endless extends Error {
}
/** Tells which event is the moment. It is true once. */ function watcherFor(moment, graph) {
    const { during, after, visit = 1 } = moment ?? {};
    const label = during ?? after;
    const node = graph.nodes.get(label ?? '');
    const type = after ? 'node_end' : node?.gate ? 'gate_request' : 'node_start';
    const isByItem = node?.forEach && during;
    let [seen, isNewVisit] = [
        0,
        true
    ];
    return (event)=>{
        if (event.type === 'node_ready' && event.node === label) isNewVisit = true;
        if (event.type !== type || event.type === 'node_start' && event.attempt > 1) return false;
        if ((0,task_name/* labelOf */.W)(isByItem ? {
            ...event,
            item: undefined
        } : event) !== label) return false;
        if (isByItem && !isNewVisit) return false;
        isNewVisit = false;
        return ++seen === visit;
    };
}
class Play {
    graph;
    scenario;
    events = [];
    stubs;
    ahead;
    watchers;
    run;
    clock = new VirtualClock(0);
    constructor(graph, scenario){
        this.graph = graph;
        this.scenario = scenario;
        this.stubs = new Stubs(graph, scenario.stubs);
        this.ahead = new Set([
            'cancel',
            'crash',
            'resume'
        ].filter((key)=>scenario[key]));
        this.watchers = {
            cancel: watcherFor(scenario.cancel, graph),
            crash: watcherFor(scenario.crash, graph)
        };
        this.run = this.newRun();
    }
    async toTheEnd() {
        const inputs = (0,graph_inputs/* resolveInputs */.e)(this.graph, Object.fromEntries(this.scenario.inputs ?? []));
        let endless;
        try {
            let opening = {
                type: 'begin',
                runId: 'scenario',
                inputs
            };
            while(await this.crashesIn(opening) || this.canResume() && this.ahead.delete('resume')){
                this.restart();
                opening = {
                    type: 'resume'
                };
            }
        } catch (error) {
            if (!(error instanceof Stuck || error instanceof Endless)) throw error;
            const cause = error instanceof Stuck ? 'a stub says "timeout", but no timeout stops it' : error.message;
            endless = (0,read/* errorAt */.Os)({
                path: [],
                key: true
            }, 'endless-run', `the run never ends: ${cause}`);
        }
        const unused = [
            ...this.stubs.unused(),
            ...[
                ...this.ahead
            ].map((key)=>[
                    key
                ])
        ];
        return {
            graph: this.graph,
            record: this.run.record,
            events: this.events,
            unused,
            endless
        };
    }
    canResume() {
        const { status, isOver } = this.run.record;
        return status !== 'succeeded' && status !== 'suspended' && !isOver;
    }
    newRun() {
        const { env = [], github = [] } = this.scenario;
        const { shared } = new environment/* NodeEnvironment */.e(this.graph, Object.fromEntries(env), new redactor/* Redactor */.p());
        return new run/* Run */.K(this.graph, {
            env: shared,
            github: Object.fromEntries(github)
        });
    }
    /** As a new process would: with no timers, and only what a store keeps. */ restart() {
        this.clock = new VirtualClock(this.clock.now());
        this.run = this.newRun();
        const stored = JSON.stringify((0,session_volatile/* withoutVolatile */.r)(this.graph)(this.events));
        for (const event of JSON.parse(stored))(0,apply/* apply */.B)(this.run, event);
    }
    /** The life of one process. */ async crashesIn(opening) {
        const { run, clock } = this;
        const people = new People(this.scenario, run, clock);
        let die;
        const death = new Promise((_, reject)=>die = reject);
        const acts = {
            cancel: ()=>this.ahead.delete('cancel') && driver.cancel('SIGINT'),
            crash: ()=>this.ahead.delete('crash') && die(new Crash())
        };
        const driver = new engine_driver/* Driver */.P(run, {
            runner: stubRunner(clock, (attempt)=>this.stubs.resultOf(attempt, run.record.node(attempt.node.id).visits)),
            clock,
            controller: people,
            files: {
                hash: ()=>Promise.resolve({}),
                checkUnchanged: ()=>Promise.resolve()
            },
            save: ()=>Promise.resolve(),
            warn: (message)=>die(new Error(message)),
            onEvents: (batch)=>{
                try {
                    for (const event of batch)this.note(event, ()=>people.plan(clock.now(), acts.cancel));
                } catch (error) {
                    // The driver would wait for side effects to finish, which a dead process does not.
                    die(error);
                    throw error;
                }
            }
        });
        for (const key of [
            'cancel',
            'crash'
        ]){
            const time = (0,duration/* parseDelay */.x$)(this.scenario[key]?.at ?? '');
            if (time !== undefined && this.ahead.has(key)) people.plan(time, acts[key]);
        }
        try {
            await clock.runUntil(Promise.race([
                death,
                driver.drive(opening)
            ]));
            return false;
        } catch (error) {
            if (error instanceof Crash) return true;
            throw error;
        }
    }
    note(event, cancel) {
        this.events.push(event);
        if (this.watchers.cancel(event)) cancel();
        if (this.watchers.crash(event) && this.ahead.delete('crash')) throw new Crash();
        if (event.type === 'node_ready' && this.run.record.node(event.node).visits > mostVisits) {
            throw new Endless(`"${event.node}" has had ${mostVisits} visits. To spend a budget, stub "takes" or "usage"`);
        }
    }
}
function play(graph, scenario) {
    return new Play(stubbable(graph, scenario), scenario).toTheEnd();
}

// EXTERNAL MODULE: ./.build/bundle/graph/suggestion.js
var suggestion = __webpack_require__(87234);
;// CONCATENATED MODULE: ./.build/bundle/scenarios/references.js
// What is wrong with a scenario, given its graph, before it is played.








const keyAt = (...path)=>({
        path,
        key: true
    });
class References {
    graph;
    faults = [];
    constructor(graph){
        this.graph = graph;
    }
    check(scenario) {
        this.inputs(scenario);
        for (const [id, stub] of scenario.stubs ?? [])this.stub(id, stub);
        const gates = (0,model/* gatesOf */.o)(this.graph);
        for (const [id, decisions] of scenario.decisions ?? []){
            const gate = this.find('gate', id, gates, keyAt('decisions', id));
            if (!gate) continue;
            for (const [one, steps] of eachOf(decisions))this.decision(gate, one, [
                'decisions',
                id,
                ...steps
            ]);
        }
        for (const key of [
            'cancel',
            'crash'
        ])if (scenario[key]) this.moment(key, scenario[key]);
        for (const label of scenario.doubts?.keys() ?? [])this.task(label, keyAt('doubts', label));
        this.expectations(scenario.expect);
    }
    add(place, rule, message, fix) {
        this.faults.push((0,read/* errorAt */.Os)(place, rule, message, fix));
    }
    find(kind, name, known, place) {
        if (known.has(name)) return known.get(name);
        this.add(place, `unknown-${kind}`, `the graph has no ${kind} "${name}"`, (0,suggestion/* didYouMean */.a)(name, known));
    }
    task(label, place) {
        const { node: id, item, role } = taskNamed(label);
        const node = this.find('node', id, this.graph.nodes, place);
        if (node && item !== undefined && !node.forEach) this.add(place, 'bad-value', `"${id}" has no for_each`);
        if (node && role === 'setup' && !node.setup) this.add(place, 'bad-value', `"${id}" is no setup node`);
        if (node && role === 'compensation' && !node.compensation) this.add(place, 'bad-value', `"${id}" has no compensation`);
    }
    inputs({ inputs = new Map() }) {
        const known = [
            ...inputs.keys()
        ].map((name)=>this.find('input', name, this.graph.inputs, keyAt('inputs', name)));
        if (known.includes(undefined)) return;
        for (const input of this.graph.inputs){
            const [name] = input;
            const given = [
                ...inputs
            ].filter(([key])=>key === name);
            try {
                (0,graph_inputs/* resolveInputs */.e)({
                    ...this.graph,
                    inputs: new Map([
                        input
                    ])
                }, Object.fromEntries(given));
            } catch (error) {
                this.add({
                    path: [
                        'inputs',
                        name
                    ]
                }, 'bad-input', (0,refusal/* messageOf */.b)(error));
            }
        }
    }
    stub(id, stub) {
        const place = keyAt('stubs', id);
        const node = this.find('node', id, this.graph.nodes, place);
        if (!node) return;
        if (node.gate) return this.add(place, 'bad-stub', `"${id}" is a gate`, 'put it under "decisions"');
        if (!node.body && !this.graph.control) return this.add(place, 'bad-stub', `"${id}" has no body to stub`);
        for (const [part, at] of partsOf(stub, place.path))this.result(node, part, at);
    }
    result(node, { writes, timeout, takes, fail, exit_code }, at) {
        if (timeout && (takes ?? fail ?? exit_code) !== undefined) {
            this.add(keyAt(...at, 'timeout'), 'bad-stub', '"timeout" cannot go with "takes", "fail" or "exit_code"');
        }
        const written = node.writes.map(({ name })=>name);
        for (const [name, value] of writes ?? []){
            const field = written.includes(name) ? this.graph.fields.get(name) : undefined;
            const place = keyAt(...at, 'writes', name);
            if (!field) this.add(place, 'unknown-field', `"${node.id}" does not write "${name}"`, (0,suggestion/* didYouMean */.a)(name, written));
            else if ((0,json/* asType */.ZQ)(value, field.type) === undefined) this.add(place, 'wrong-type', `"${name}" must be ${(0,json/* describeType */.MF)(field.type)}`);
        }
    }
    decision({ policy }, decision, path) {
        if (decision === 'reject' || decision === 'expire') return;
        const { approve, reject } = decision === 'approve' ? {
            approve: [],
            reject: undefined
        } : decision;
        if (approve === undefined === (reject === undefined)) return this.add({
            path
        }, 'bad-decision', 'a decision needs one of "approve" and "reject"');
        if (!approve) return;
        for (const problem of (0,graph_inputs/* resolveFields */.i)(policy.fields, Object.fromEntries(approve)).problems)this.add({
            path
        }, 'bad-decision', problem);
    }
    moment(key, moment) {
        const { during, after, at, visit } = moment;
        const choices = key === 'crash' ? '"during", "after" and "at"' : '"during" and "at"';
        if ([
            during,
            after,
            at
        ].filter((one)=>one !== undefined).length !== 1) this.add(keyAt(key), 'bad-value', `"${key}" needs one of ${choices}`);
        else if (at && visit) this.add(keyAt(key, 'visit'), 'bad-value', '"visit" cannot go with "at"');
        if (during) this.task(during, {
            path: [
                key,
                'during'
            ]
        });
        if (after) this.task(after, {
            path: [
                key,
                'after'
            ]
        });
    }
    expectations(expect) {
        const { nodes, fields, outputs = new Map() } = this.graph;
        let count = Number(expect.status !== undefined || expect.route !== undefined);
        for (const key of [
            'route',
            'ran',
            'not_ran'
        ]){
            for (const [label, steps] of eachOf(expect[key])){
                this.task(label, {
                    path: [
                        'expect',
                        key,
                        ...steps
                    ]
                });
                count++;
            }
        }
        const named = [
            [
                'nodes',
                'node',
                nodes
            ],
            [
                'outputs',
                'node',
                nodes
            ],
            [
                'graph_outputs',
                'output',
                outputs
            ],
            [
                'state',
                'field',
                fields
            ]
        ];
        for (const [key, kind, known] of named){
            for (const name of expect[key]?.keys() ?? []){
                this.find(kind, name, known, keyAt('expect', key, name));
                count++;
            }
        }
        for (const [id, facts] of expect.nodes ?? []){
            if (Object.keys(facts).length === 0) this.add(keyAt('expect', 'nodes', id), 'expects-nothing', `nothing is expected of "${id}"`);
        }
        if (count === 0) this.add(keyAt('expect'), 'expects-nothing', 'it expects nothing', 'give at least a "status"');
    }
}
/** Their paths start at the scenario. */ function referenceFaults(graph, scenario) {
    const references = new References(graph);
    references.check(scenario);
    return references.faults;
}

;// CONCATENATED MODULE: ./.build/bundle/scenarios/suite.js
// Runs scenario files, as the CLI and the action both need it.






async function faultsOf(graph, scenario, met) {
    const mistakes = referenceFaults(graph, scenario);
    if (mistakes.length > 0) return mistakes;
    const played = await play(graph, scenario);
    for (const goal of goalsMetIn(graph, played.events))met.add(goal);
    return faultsIn(played, scenario);
}
function located(source, name, { place, message, ...fault }) {
    return source.locate({
        ...fault,
        message: `${name}: ${message}`,
        place: {
            ...place,
            path: [
                'scenarios',
                name,
                ...place.path
            ]
        }
    });
}
async function testFile(file, subjects) {
    const { source, content, faults } = readScenarioFile(file);
    if (!content) return {
        file,
        findings: faults.map((fault)=>source.locate(fault)),
        scenarios: []
    };
    const graphFile = graphFileOf(source, content);
    const subject = subjects.get(external_node_path_.resolve(graphFile)) ?? {
        ...openSubject(graphFile),
        met: new Set()
    };
    subjects.set(external_node_path_.resolve(graphFile), subject);
    const result = {
        file,
        findings: subject.errors,
        scenarios: []
    };
    if (!subject.graph) return result;
    for (const [name, scenario] of content.scenarios){
        const found = await faultsOf(subject.graph, scenario, subject.met);
        result.scenarios.push({
            name,
            findings: found.map((fault)=>located(source, name, fault))
        });
    }
    return result;
}
function coverageOf(graph, source, met) {
    const goals = [
        ...goalsOf(graph)
    ];
    const missed = goals.filter(({ what })=>!met.has(what)).map(({ kind, what, at })=>{
        const { line } = source.locate({
            rule: kind,
            severity: 'note',
            message: what,
            place: {
                path: at,
                key: true
            }
        });
        return {
            kind,
            what,
            line
        };
    });
    return {
        graph: source.file,
        total: goals.length,
        missed: missed.sort((a, b)=>a.line - b.line)
    };
}
async function testAll(targets) {
    const subjects = new Map();
    const files = [];
    for (const file of scenarioFilesAt(targets))files.push(await testFile(file, subjects));
    const scenarios = files.flatMap((file)=>file.scenarios);
    const failed = scenarios.filter(({ findings })=>findings.length > 0).length;
    const unusable = files.filter((file)=>file.scenarios.length === 0).length;
    return {
        files,
        coverage: [
            ...subjects.values()
        ].flatMap(({ graph, source, met })=>graph ? [
                coverageOf(graph, source, met)
            ] : []),
        counts: {
            passed: scenarios.length - failed,
            failed,
            unusable
        },
        failed: failed + unusable > 0
    };
}

// EXTERNAL MODULE: ./.build/bundle/report/cells.js
var report_cells = __webpack_require__(89335);
// EXTERNAL MODULE: ./.build/bundle/report/findings.js
var findings = __webpack_require__(67046);
// EXTERNAL MODULE: ./.build/bundle/report/page.js
var page = __webpack_require__(83283);
;// CONCATENATED MODULE: ./.build/bundle/scenarios/views.js
// The results of scenario files as text, as JSON and as a job summary.




const mostMissedShown = 50;
const statusOf = ({ findings })=>findings.length > 0 ? 'failed' : 'passed';
const shareOf = ({ total, missed })=>`${total - missed.length} of ${total}`;
/** Several files may share one faulty graph. */ function findingsIn({ files }) {
    return [
        ...new Set(files.flatMap((file)=>[
                file,
                ...file.scenarios
            ].flatMap(({ findings })=>findings)))
    ];
}
function tallyOf({ counts: { passed, failed, unusable } }) {
    const broken = `, and ${unusable} ${unusable === 1 ? 'file' : 'files'} could not be used`;
    return `Scenarios: ${passed} passed, ${failed} failed${unusable > 0 ? broken : ''}.`;
}
function fileLines({ file, scenarios }) {
    const lines = scenarios.map((one)=>`  ${statusOf(one) === 'passed' ? 'ok  ' : 'FAIL'} ${one.name}`);
    return [
        file,
        ...lines.length > 0 ? lines : [
            '  FAIL it or its graph has faults'
        ]
    ];
}
function coverageLines(coverage) {
    const { graph, missed, total } = coverage;
    if (total === 0) return [];
    const hidden = missed.length - mostMissedShown;
    return [
        `${graph}: ${shareOf(coverage)} covered`,
        ...missed.slice(0, mostMissedShown).map(({ line, kind, what })=>`  not covered, line ${line}: ${kind}: ${what}`),
        ...hidden > 0 ? [
            `  and ${hidden} more`
        ] : []
    ];
}
function suiteAsText(suite, colour) {
    const block = (lines)=>lines.map(findings/* printable */.g$).join('\n');
    const blocks = [
        block(suite.files.flatMap(fileLines)),
        block(suite.coverage.flatMap(coverageLines)),
        (0,findings/* findingsAsText */.AN)(findingsIn(suite), colour),
        tallyOf(suite)
    ];
    return blocks.filter(Boolean).join('\n\n');
}
function suiteAsJson(suite) {
    return {
        status: suite.failed ? 'failed' : 'succeeded',
        ...suite.counts,
        scenarios: suite.files.flatMap(({ file, scenarios })=>scenarios.map((one)=>({
                    file,
                    name: one.name,
                    status: statusOf(one)
                }))),
        ...findingsAsJson(findingsIn(suite)),
        coverage: suite.coverage.map(({ graph, total, missed })=>({
                graph,
                total,
                covered: total - missed.length,
                missed
            }))
    };
}
function suiteSummary(suite, redactor) {
    const table = (title, importance, head, rows)=>({
            title,
            importance,
            tableHead: (0,markdown/* tableHead */.PP)(head),
            parts: rows.map((cells)=>(0,report_cells/* textRow */.yL)(cells, redactor))
        });
    const faults = findingsIn(suite).map(({ file, line, message, fix = '' })=>[
            `${file}:${line}`,
            message,
            fix
        ]);
    const scenarios = suite.files.flatMap(({ file, scenarios })=>scenarios.map((one)=>[
                one.name,
                file,
                statusOf(one)
            ]));
    const shares = suite.coverage.map((one)=>[
            one.graph,
            shareOf(one)
        ]);
    const gaps = suite.coverage.flatMap(({ graph, missed })=>missed.map(({ line, kind, what })=>[
                `${graph}:${line}`,
                kind,
                what
            ]));
    const heading = suite.failed ? '❌ graphgate test: failed' : '✅ graphgate test: succeeded';
    const sections = [
        table('Failures', 4, [
            'Where',
            'What',
            'Details'
        ], faults),
        table('Coverage', 3, [
            'Graph',
            'Covered'
        ], shares),
        table('Not covered', 2, [
            'Where',
            'Kind',
            'What'
        ], gaps),
        table('Scenarios', 1, [
            'Scenario',
            'File',
            'Result'
        ], scenarios)
    ];
    return (0,page/* page */.M)(`## ${heading}\n\n${tallyOf(suite)} Every node was a stub.`, sections, page/* summaryBytes */.u);
}

;// CONCATENATED MODULE: ./.build/bundle/action/test.js






async function test({ annotations, redactor, runId }) {
    const targets = (0,core/* getMultilineInput */.q3)('graph').filter(Boolean);
    if (targets.length === 0) {
        throw new refusal/* Refusal */.P('To test, the action needs "graph" under "with:": paths or globs, one a line.');
    }
    const suite = await testAll(targets);
    console.log((0,commands/* disarm */.Jt)(redactor.text(suiteAsText(suite, false))));
    annotations.findings(findingsIn(suite));
    const summaryFile = process.env.GITHUB_STEP_SUMMARY;
    if (summaryFile) external_node_fs_.writeFileSync(summaryFile, suiteSummary(suite, redactor));
    const total = suite.coverage.reduce((sum, graph)=>sum + graph.total, 0);
    const missed = suite.coverage.reduce((sum, graph)=>sum + graph.missed.length, 0);
    const counts = JSON.stringify({
        ...suite.counts,
        covered: total - missed,
        total
    });
    const outputs = {
        outputs: counts,
        approvals: '{}',
        waiting: '[]',
        'run-id': runId,
        journal: ''
    };
    for (const [name, value] of Object.entries(outputs))(0,core/* setOutput */.uH)(name, value);
    (0,core/* setOutput */.uH)('status', suite.failed ? 'failed' : 'succeeded');
    process.exitCode = suite.failed ? 1 : 0;
}


/***/ }),

/***/ 10134:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   i: () => (/* binding */ scenarioName),
/* harmony export */   n: () => (/* binding */ graphFilesAt)
/* harmony export */ });
/* harmony import */ var node_fs__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(73024);
/* harmony import */ var node_path__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(76760);
/* harmony import */ var fast_glob__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(25648);
/* harmony import */ var _graph_refusal_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(9152);
// Turns the files, folders and globs that someone names into the files to look at.




const graphName = /\.(ya?ml|json)$/i;
const scenarioName = /\.test\.(ya?ml|json)$/i;
const unsearched = [
    'node_modules',
    '.git',
    '.graphgate',
    '.github/workflows'
];
// Links are listed but not walked into, since one may lead back up.
const listing = {
    dot: true,
    onlyFiles: false,
    followSymbolicLinks: false
};
/** Undefined for what cannot be reached. Opening it says why. */ function statOf(file) {
    try {
        return node_fs__WEBPACK_IMPORTED_MODULE_0__.statSync(file, {
            bigint: true
        });
    } catch  {
        return undefined;
    }
}
function entryOf(file, named) {
    const stat = statOf(file);
    return {
        file,
        named,
        identity: stat?.ino ? `${stat.dev}:${stat.ino}` : node_path__WEBPACK_IMPORTED_MODULE_1__.resolve(file)
    };
}
function unsearchedIn(folder) {
    return unsearched.map((name)=>node_path__WEBPACK_IMPORTED_MODULE_1__.posix.join(fast_glob__WEBPACK_IMPORTED_MODULE_2__.escapePath(folder), '**', name, '**'));
}
function inFolder(folder) {
    const ownWorkflows = node_path__WEBPACK_IMPORTED_MODULE_1__.basename(node_path__WEBPACK_IMPORTED_MODULE_1__.resolve(folder)) === '.github' ? [
        'workflows/**'
    ] : [];
    return fast_glob__WEBPACK_IMPORTED_MODULE_2__.sync('**', {
        ...listing,
        cwd: folder,
        ignore: [
            ...unsearchedIn('.'),
            ...ownWorkflows
        ]
    }).filter((name)=>graphName.test(name)).map((name)=>node_path__WEBPACK_IMPORTED_MODULE_1__.join(folder, name));
}
/** A folder that matches is searched, as it would be had a shell expanded the pattern. */ function matching(pattern) {
    const ignore = fast_glob__WEBPACK_IMPORTED_MODULE_2__.generateTasks(pattern).flatMap(({ base })=>unsearchedIn(base));
    const takesAnyName = pattern.endsWith('*');
    return fast_glob__WEBPACK_IMPORTED_MODULE_2__.sync(pattern, {
        ...listing,
        ignore,
        objectMode: true
    }).flatMap(({ path: match, dirent })=>{
        if (dirent.isDirectory()) return inFolder(match);
        return !takesAnyName || graphName.test(match) ? [
            node_path__WEBPACK_IMPORTED_MODULE_1__.normalize(match)
        ] : [];
    });
}
/** What exists is taken as it is spelt, even if it looks like a glob. */ function graphFilesAt(target, kind = 'graphs') {
    const stat = statOf(target);
    const isSearch = stat ? stat.isDirectory() : target !== '' && fast_glob__WEBPACK_IMPORTED_MODULE_2__.isDynamicPattern(target);
    if (!isSearch) return [
        entryOf(target, true)
    ];
    try {
        return [
            ...new Set(stat ? inFolder(target) : matching(target))
        ].filter((file)=>scenarioName.test(file) === (kind === 'scenarios') && statOf(file)?.isFile() !== false).sort().map((file)=>entryOf(file, false));
    } catch (error) {
        throw new _graph_refusal_js__WEBPACK_IMPORTED_MODULE_3__/* .Refusal */ .P(`cannot search ${target}: ${(0,_graph_refusal_js__WEBPACK_IMPORTED_MODULE_3__/* .messageOf */ .b)(error)}`);
    }
}


/***/ })

};
