export const id = 139;
export const ids = [139];
export const modules = {

/***/ 9520:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

// ESM COMPAT FLAG
__webpack_require__.r(__webpack_exports__);

// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  dryRun: () => (/* binding */ dryRun)
});

// EXTERNAL MODULE: ./.build/bundle/check/check.js + 42 modules
var check = __webpack_require__(7780);
// EXTERNAL MODULE: ./.build/bundle/graph/inputs.js
var graph_inputs = __webpack_require__(3659);
// EXTERNAL MODULE: ./.build/bundle/graph/json.js
var json = __webpack_require__(8364);
// EXTERNAL MODULE: ./.build/bundle/graph/load.js + 30 modules
var load = __webpack_require__(3872);
// EXTERNAL MODULE: ./.build/bundle/graph/refusal.js
var refusal = __webpack_require__(9152);
// EXTERNAL MODULE: ./.build/bundle/logs/commands.js
var commands = __webpack_require__(6397);
// EXTERNAL MODULE: ./.build/bundle/report/findings.js
var report_findings = __webpack_require__(7046);
// EXTERNAL MODULE: ./.build/bundle/engine/run.js + 1 modules
var run = __webpack_require__(983);
// EXTERNAL MODULE: ./.build/bundle/graph/model.js
var model = __webpack_require__(1169);
// EXTERNAL MODULE: ./.build/bundle/report/markdown.js
var markdown = __webpack_require__(4741);
// EXTERNAL MODULE: ./.build/bundle/engine/items.js
var items = __webpack_require__(8506);
// EXTERNAL MODULE: ./.build/bundle/engine/phrases.js
var phrases = __webpack_require__(2296);
// EXTERNAL MODULE: ./.build/bundle/graph/limits.js
var limits = __webpack_require__(8394);
// EXTERNAL MODULE: ./.build/bundle/graph/routes.js
var routes = __webpack_require__(8120);
;// CONCATENATED MODULE: ./.build/bundle/scenarios/dry-run/dependencies.js
// The prospects of a graph whose nodes wait for their dependencies.





function byDependencies({ node, stage }, earlier) {
    const { id, incoming, trigger } = node;
    const parents = incoming.map(({ from })=>from);
    const having = (outcome)=>parents.filter((one)=>earlier.get(one)?.outcome === outcome);
    const need = trigger.need === 'all' ? Math.min(1, parents.length) : trigger.need;
    const skipped = having('skip');
    if (parents.length > 0 && parents.length - skipped.length < need) return {
        node: id,
        outcome: 'skip',
        reason: `${(0,phrases/* quotedList */.p)(skipped)} would be skipped`
    };
    if (stage === 'handler') return {
        node: id,
        outcome: 'handler',
        reason: `after ${(0,phrases/* quotedList */.p)(parents)}`
    };
    if (having('run').length >= need || parents.length === 0) return {
        node: id,
        outcome: 'run',
        reason: stage === 'finally' ? 'however the run ends' : undefined
    };
    const open = [
        ...having('depends'),
        ...having('fail'),
        ...having('handler')
    ];
    return {
        node: id,
        outcome: 'depends',
        dependsOn: open.map((one)=>`whether "${one}" runs`)
    };
}
function unsettled(prospect, foreseen, reason) {
    if ('problem' in foreseen) return {
        ...prospect,
        outcome: 'fail',
        reason: foreseen.problem
    };
    if (prospect.outcome === 'handler') return {
        ...prospect,
        dependsOn: foreseen.dependsOn
    };
    const dependsOn = [
        ...prospect.dependsOn ?? [],
        ...foreseen.dependsOn
    ];
    return {
        ...prospect,
        outcome: 'depends',
        dependsOn,
        reason: [
            prospect.reason,
            reason
        ].filter(Boolean).join('; ')
    };
}
function byGuard(prospect, when, foresight, standpoint) {
    const foreseen = foresight.guard(when, standpoint, `"${prospect.node}"`);
    if (!('value' in foreseen)) return unsettled(prospect, foreseen, `when ${when.text.trim()}`);
    const { holds, why } = foreseen.value;
    return holds ? {
        ...prospect,
        reason: prospect.reason ?? why
    } : {
        node: prospect.node,
        outcome: 'skip',
        reason: why
    };
}
function byItems(prospect, { items, when }, foresight, standpoint) {
    const foreseen = foresight.value(items, standpoint);
    if (!('value' in foreseen)) return unsettled(prospect, foreseen, `for each of ${items.text.trim()}`);
    const list = (0,json/* asType */.ZQ)(foreseen.value, 'array');
    const fails = (reason)=>({
            ...prospect,
            outcome: 'fail',
            reason
        });
    if (!Array.isArray(list)) return fails(`its for_each gives ${(0,json/* describeType */.MF)((0,json/* typeOf */.QP)(foreseen.value))}, not a list`);
    if (list.length > limits/* MAX_ITEMS */._5) return fails(`its for_each is over the limit of ${limits/* MAX_ITEMS */._5} items`);
    if (!when) return {
        ...prospect,
        items: list.length
    };
    let selected = 0;
    for (const item of list){
        const guard = foresight.guard(when, {
            ...standpoint,
            item
        }, `"${prospect.node}"`);
        if (!('value' in guard)) return unsettled(prospect, guard, `for each item where ${when.text.trim()}`);
        selected += Number(guard.value.holds);
    }
    return {
        ...prospect,
        items: selected
    };
}
function ownProspect(start, flow, foresight, standpoint) {
    const { when, forEach } = flow.node;
    const itemGuard = when && forEach && (0,items/* readsItem */.FY)(when, {
        flow
    }) ? when : undefined;
    const guarded = when && !itemGuard ? byGuard(start, when, foresight, standpoint) : start;
    if (!forEach || guarded.outcome === 'skip' || guarded.outcome === 'fail') return guarded;
    return byItems(guarded, {
        items: forEach.items,
        when: itemGuard
    }, foresight, standpoint);
}
function callersOf({ graph }) {
    const callers = new Map();
    for (const { handler, from, loop } of (0,routes/* routesOf */.e)(graph)){
        const names = callers.get(handler.name) ?? [];
        callers.set(handler.name, names);
        names.push(from ? from.id : loop.id);
    }
    return callers;
}
function dependencyProspects(run, foresight) {
    const prospects = new Map();
    const mayExport = new Set();
    const callers = callersOf(run);
    for (const flow of [
        ...run.flows.values()
    ].sort((a, b)=>a.rank - b.rank)){
        const { node } = flow;
        const standpoint = {
            node,
            isAfterBody: node.incoming.some(({ from })=>mayExport.has(from))
        };
        const sources = callers.get(node.id);
        let prospect = sources ? {
            node: node.id,
            outcome: 'handler',
            reason: `for ${(0,phrases/* quotedList */.p)([
                ...new Set(sources)
            ])}`
        } : byDependencies(flow, prospects);
        if (prospect.outcome !== 'skip') prospect = ownProspect(prospect, flow, foresight, standpoint);
        if (prospect.outcome === 'skip') foresight.noteSkipped(node.id);
        if (standpoint.isAfterBody || node.body && prospect.outcome !== 'skip') mayExport.add(node.id);
        prospects.set(node.id, prospect);
    }
    return [
        ...prospects.values()
    ];
}

// EXTERNAL MODULE: ./.build/bundle/engine/guards.js
var guards = __webpack_require__(4806);
// EXTERNAL MODULE: ./.build/bundle/engine/writes.js
var writes = __webpack_require__(9584);
// EXTERNAL MODULE: ./.build/bundle/graph/expression.js
var expression = __webpack_require__(260);
// EXTERNAL MODULE: ./.build/bundle/graph/formula.js
var formula = __webpack_require__(8962);
// EXTERNAL MODULE: ./.build/bundle/scenarios/causes.js
var causes = __webpack_require__(7691);
;// CONCATENATED MODULE: ./.build/bundle/scenarios/dry-run/foresight.js
// The value of an expression before anything has run, or else what it waits for.







const skippedResult = {
    status: 'skipped',
    outputs: null,
    exit_code: null,
    log: ''
};
function keyIn(names, key) {
    const all = [
        ...names
    ];
    return all.includes(key) ? key : all.find((name)=>name.toLowerCase() === key.toLowerCase()) ?? key;
}
class Foresight {
    graph;
    inputs;
    surroundings;
    /** In lower case. */ skipped = new Set();
    written;
    initial;
    hasReadUnknown = false;
    /** `inputs` may lack some, which are then unknown. */ constructor(graph, inputs, surroundings){
        this.graph = graph;
        this.inputs = inputs;
        this.surroundings = surroundings;
        this.written = new Set([
            ...graph.nodes.values()
        ].flatMap(({ writes })=>writes.map(({ name })=>name)));
        this.initial = (0,writes/* initialState */.ue)(graph, inputs);
    }
    noteSkipped(id) {
        this.skipped.add(id.toLowerCase());
    }
    value(formula, standpoint) {
        const scope = this.scopeAt(standpoint);
        const known = this.attempt(()=>formula.evaluate(scope));
        if (known) return known;
        const unknown = formula.reads.filter((read)=>!this.attempt(()=>(0,expression/* valueOfRead */.th)(read, scope)));
        const names = unknown.map(({ context, keys })=>[
                context,
                ...keys
            ].join('.'));
        return {
            dependsOn: names.length > 0 ? names : [
                formula.text.trim()
            ]
        };
    }
    guard(guard, standpoint, owner) {
        const foreseen = this.value(guard, standpoint);
        if (!('value' in foreseen)) return foreseen;
        const scope = this.scopeAt(standpoint);
        const reads = guard.reads.filter((read)=>this.attempt(()=>(0,expression/* valueOfRead */.th)(read, scope)));
        try {
            const { holds, trace } = (0,guards/* ask */.k)({
                ...guard,
                reads
            }, scope, owner);
            return {
                value: {
                    holds,
                    why: (0,causes/* describeGuard */.NO)(trace, holds)
                }
            };
        } catch (error) {
            return {
                problem: (0,refusal/* messageOf */.b)(error)
            };
        }
    }
    /** Undefined if it read what only a run can tell. What `&&` or `||` passes over is not read. */ attempt(evaluate) {
        this.hasReadUnknown = false;
        let outcome;
        try {
            outcome = {
                value: evaluate()
            };
        } catch (error) {
            outcome = {
                problem: (0,refusal/* messageOf */.b)(error)
            };
        }
        return this.hasReadUnknown ? undefined : outcome;
    }
    unknown() {
        this.hasReadUnknown = true;
        return null;
    }
    field(name) {
        const value = (0,json/* ownValue */.eC)(this.initial, name);
        const isMissing = value === undefined && this.graph.fields.get(name)?.initial;
        return this.written.has(name) || isMissing ? this.unknown() : value;
    }
    /** The node's own `env`, then what ancestors exported, then the graph's, then the inherited. */ variables(standpoint, layers) {
        const { env } = this.surroundings;
        const [layer, ...below] = layers;
        const isExportable = standpoint.isAfterBody && layer === this.graph.env;
        const names = ()=>[
                ...Object.keys(env),
                ...layers.flatMap((one)=>[
                        ...one.keys()
                    ])
            ];
        const read = (name)=>{
            if (isExportable) return this.unknown();
            if (!layer) return (0,json/* ownValue */.eC)(env, name);
            const formula = layer.get(name);
            if (!formula) return this.variables(standpoint, below).get(name);
            return (0,json/* asText */.e1)(formula.evaluate(this.scopeAt(standpoint, below)));
        };
        return new formula/* LazyObject */.o(names, (key)=>read(keyIn(names(), key)));
    }
    scopeAt(standpoint, layers = [
        ...standpoint.node ? [
            standpoint.node.env
        ] : [],
        this.graph.env
    ]) {
        const { nodes, fields, inputs } = this.graph;
        const lazy = (names, read)=>new formula/* LazyObject */.o(()=>names.keys(), (key)=>read(names.has(key) ? key : keyIn(names.keys(), key)));
        return (context)=>{
            switch(context){
                case 'github':
                    return this.surroundings.github;
                case 'inputs':
                    return lazy(inputs, (name)=>Object.hasOwn(this.inputs, name) ? this.inputs[name] : this.unknown());
                case 'state':
                    return lazy(fields, (name)=>this.field(name));
                case 'env':
                    return this.variables(standpoint, layers);
                case 'nodes':
                    return lazy(nodes, (id)=>this.skipped.has(id.toLowerCase()) ? skippedResult : this.unknown());
                default:
                    return context === 'item' && standpoint.item !== undefined ? standpoint.item : this.unknown();
            }
        };
    }
}

;// CONCATENATED MODULE: ./.build/bundle/scenarios/dry-run/routes.js
// The prospects of a graph in which control moves by routes.

const priorityOf = ({ choice })=>typeof choice === 'object' ? choice.priority ?? 0 : Number.MAX_SAFE_INTEGER;
function exitsOf(node, foresight) {
    const exits = {
        open: [],
        dependsOn: [],
        closed: []
    };
    let settledBy;
    for (const { to, choice } of node.outgoing.toSorted((a, b)=>priorityOf(a) - priorityOf(b))){
        if (settledBy) exits.closed.push([
            to,
            settledBy
        ]);
        else if (typeof choice !== 'object') exits.open.push(to);
        else {
            const foreseen = choice.guard ? foresight.guard(choice.guard, {
                node,
                isAfterBody: true
            }, `the edge from "${node.id}" to "${to}"`) : {
                dependsOn: [
                    choice.text
                ]
            };
            if ('problem' in foreseen) return {
                ...exits,
                problem: foreseen.problem
            };
            if ('dependsOn' in foreseen) exits.dependsOn.push(...foreseen.dependsOn);
            else if (foreseen.value.holds) settledBy = `"${node.id}" goes to "${to}" first: ${foreseen.value.why}`;
            if ('value' in foreseen && !foreseen.value.holds) exits.closed.push([
                to,
                foreseen.value.why
            ]);
            else exits.open.push(to);
        }
    }
    return exits;
}
/** Reverse postorder: each node before those that it leads to, loops aside. */ function inOrderFrom(entry, next) {
    const order = [];
    const seen = new Set([
        entry
    ]);
    const stack = [
        {
            id: entry,
            rest: [
                ...next(entry)
            ]
        }
    ];
    for(let top = stack.at(-1); top; top = stack.at(-1)){
        const id = top.rest.pop();
        if (id === undefined) {
            order.push(top.id);
            stack.pop();
        } else if (!seen.has(id)) {
            seen.add(id);
            stack.push({
                id,
                rest: [
                    ...next(id)
                ]
            });
        }
    }
    return order.reverse();
}
/** A node is sure to run if a sure node has no choice but to go there, or if all open ways meet at it. */ function mainLine(entry, exits) {
    const prospects = new Map();
    const sure = new Set();
    const ahead = new Map([
        [
            entry,
            new Set()
        ]
    ]);
    let mayHaveEnded = false;
    for (const node of inOrderFrom(entry, (id)=>exits(id).open)){
        const { open, dependsOn, problem } = exits(node);
        const isSure = sure.has(node) || ahead.size === 1 && !mayHaveEnded;
        const waitsFor = isSure ? undefined : [
            ...ahead.get(node) ?? []
        ];
        prospects.set(node, {
            node,
            outcome: problem ? 'fail' : isSure ? 'run' : 'depends',
            reason: problem,
            dependsOn: waitsFor
        });
        ahead.delete(node);
        mayHaveEnded ||= open.length === 0;
        for (const to of open.filter((id)=>!prospects.has(id))){
            if (isSure && dependsOn.length === 0) sure.add(to);
            const causes = ahead.get(to) ?? new Set();
            for (const cause of dependsOn.length > 0 ? dependsOn : [
                `whether "${node}" runs`
            ])causes.add(cause);
            ahead.set(to, causes);
        }
    }
    return prospects;
}
function exceptionalTargets({ cycles, groups, onError, onCancel }, reached) {
    return [
        ...cycles.filter(({ members })=>members.some(({ name })=>reached.has(name))).map((one)=>one.onExhausted),
        ...groups.filter(({ source })=>reached.has(source.name)).map((one)=>one.onPartialFailure),
        onError,
        onCancel
    ].flatMap((target)=>target?.name ?? []);
}
function routeProspects(graph, control, foresight) {
    const known = new Map([
        ...graph.nodes
    ].map(([id, node])=>[
            id,
            exitsOf(node, foresight)
        ]));
    const exits = (id)=>known.get(id);
    const prospects = mainLine(control.entry, exits);
    const reached = new Set([
        ...prospects.keys(),
        ...exceptionalTargets(control, prospects)
    ]);
    for (const node of reached){
        if (!prospects.has(node)) prospects.set(node, {
            node,
            outcome: 'handler'
        });
        for (const { name } of Object.values((0,model/* nodeOf */.E)(graph, node).routes))reached.add(name);
        for (const to of exits(node).open)reached.add(to);
    }
    const closed = new Map([
        ...reached
    ].flatMap((id)=>exits(id).closed));
    for (const node of graph.nodes.keys()){
        if (!reached.has(node)) prospects.set(node, {
            node,
            outcome: 'skip',
            reason: closed.get(node) ?? 'no open route leads to it'
        });
    }
    return [
        ...prospects.values()
    ];
}

;// CONCATENATED MODULE: ./.build/bundle/scenarios/dry-run/plan.js
// What a run would do, as far as that can be known without running anything.







function plannedLoop({ id, members, exitWhen, maxIterations }, foresight) {
    const foreseen = exitWhen && foresight.value(exitWhen, {
        isAfterBody: true
    });
    return {
        loop: id,
        nodes: members.map(({ name })=>name),
        exit_when: exitWhen?.text.trim() ?? null,
        depends_on: foreseen && 'dependsOn' in foreseen ? foreseen.dependsOn : [],
        max_iterations: maxIterations ?? null
    };
}
function planOf(graph, inputs, surroundings, redactor) {
    const foresight = new Foresight(graph, inputs, surroundings);
    const prospects = graph.control ? routeProspects(graph, graph.control, foresight) : dependencyProspects(new run/* Run */.K(graph, surroundings), foresight);
    const steps = prospects.map(({ node, outcome, reason, dependsOn = [], items })=>({
            node,
            outcome,
            reason: reason ? redactor.text(reason) : null,
            depends_on: [
                ...new Set(dependsOn)
            ],
            items: items ?? null,
            gate: (0,model/* nodeOf */.E)(graph, node).gate !== undefined,
            side_effects: [
                ...(0,model/* nodeOf */.E)(graph, node).sideEffects
            ]
        }));
    const loops = [
        ...graph.loops,
        ...graph.control?.cycles ?? []
    ];
    return {
        name: graph.name,
        steps,
        loops: loops.map((loop)=>plannedLoop(loop, foresight))
    };
}
const verbs = {
    run: 'run',
    skip: 'skip',
    depends: 'maybe',
    handler: 'maybe',
    fail: 'FAIL'
};
const dependence = (names)=>names.length > 0 && `depends on ${(0,markdown/* someOf */.yU)(names, 10)}`;
function stepLine(step, width) {
    const notes = [
        step.gate && 'gate',
        step.side_effects.length > 0 && `side effects: ${step.side_effects.join(', ')}`,
        step.items !== null && `${step.items} ${step.items === 1 ? 'item' : 'items'}`,
        step.outcome === 'handler' && 'only if something goes wrong',
        dependence(step.depends_on),
        step.reason
    ];
    return `  ${verbs[step.outcome].padEnd(5)}  ${step.node.padEnd(width)}  ${notes.filter(Boolean).join('; ')}`.trimEnd();
}
function loopLine({ loop, nodes, exit_when, depends_on, max_iterations }) {
    const notes = [
        `repeats ${(0,markdown/* someOf */.yU)(nodes, 10)} until ${exit_when ?? 'its exit_when holds'}`,
        max_iterations !== null && `max_iterations ${max_iterations}`,
        dependence(depends_on)
    ];
    return `  loop   ${loop}: ${notes.filter(Boolean).join('; ')}`;
}
function planAsText({ name, steps, loops }) {
    const width = steps.reduce((widest, { node })=>Math.max(widest, Math.min(node.length, 40)), 0);
    return [
        `Dry run of ${name}, supposing that nodes succeed, gates are approved and loops exit:`,
        ...steps.map((step)=>stepLine(step, width)),
        ...loops.map(loopLine),
        'Nothing was run.'
    ].map(report_findings/* printable */.g$).join('\n');
}

// EXTERNAL MODULE: ./.build/bundle/secrets/environment.js
var environment = __webpack_require__(2232);
// EXTERNAL MODULE: ./.build/bundle/secrets/redactor.js + 1 modules
var secrets_redactor = __webpack_require__(1435);
// EXTERNAL MODULE: ./.build/bundle/cli/decisions.js
var decisions = __webpack_require__(7717);
// EXTERNAL MODULE: ./.build/bundle/session/git-context.js
var git_context = __webpack_require__(7370);
// EXTERNAL MODULE: ./.build/bundle/cli/output.js
var output = __webpack_require__(6997);
;// CONCATENATED MODULE: ./.build/bundle/cli/dry-run.js













function checkedGraph(file, strict = false) {
    const loaded = (0,load/* loadGraphFile */.rn)(file);
    const findings = (0,check/* findingsOf */.W)(loaded);
    const stops = findings.some(({ severity })=>severity === 'error' || strict && severity === 'warning');
    if (stops || !loaded.graph) throw new refusal/* Refusal */.P(`${file} has faults, so it would not run`, findings);
    if (findings.length > 0) console.error((0,report_findings/* findingsAsText */.AN)(findings, (0,output/* hasColour */.PG)(process.stderr)));
    return loaded.graph;
}
/** A design may do without its inputs. What reads a missing one then depends on it. */ function inputsFor(graph, given) {
    const isDesign = Boolean(graph.control?.unbuilt.length);
    const inputs = new Map([
        ...graph.inputs
    ].filter(([name])=>!isDesign || Object.hasOwn(given, name)));
    const hasTypo = Object.keys(given).some((name)=>!inputs.has(name));
    return (0,graph_inputs/* resolveInputs */.e)(hasTypo ? graph : {
        ...graph,
        inputs
    }, given);
}
function redactorFor({ fields }, inputs) {
    const redactor = new secrets_redactor/* Redactor */.p();
    for (const { name, type, sensitive, initial, default: fallback } of fields.values()){
        const value = initial ? (0,json/* ownValue */.eC)(inputs, name) : fallback;
        if (sensitive && value !== undefined) redactor.add((0,json/* asType */.ZQ)(value, type) ?? value);
    }
    return redactor;
}
function dryRun(file, options) {
    const graph = checkedGraph(file, options.strict);
    // None is needed, but one that `run` would refuse is refused here too.
    (0,decisions/* decisionsFromFlags */.bu)((0,decisions/* gateFields */.Xc)(graph), options);
    const inputs = inputsFor(graph, Object.fromEntries(options.input ?? []));
    const redactor = redactorFor(graph, inputs);
    const env = new environment/* NodeEnvironment */.e(graph, process.env, redactor).shared;
    const plan = planOf(graph, inputs, {
        env,
        github: (0,git_context/* gitContext */.c)(graph, (0,git_context/* headCommit */.Q)())
    }, redactor);
    if (options.json) (0,output/* printJson */.Q2)({
        dry_run: true,
        ...plan
    });
    else console.log(process.env.GITHUB_ACTIONS ? (0,commands/* disarm */.Jt)(planAsText(plan)) : planAsText(plan));
    const fails = plan.steps.some(({ outcome })=>outcome === 'fail');
    process.exitCode = fails ? output/* exitCodes */.hS.unsuccessful : output/* exitCodes */.hS.succeeded;
}


/***/ }),

/***/ 7691:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   JJ: () => (/* binding */ shownValue),
/* harmony export */   NO: () => (/* binding */ describeGuard),
/* harmony export */   R4: () => (/* binding */ Causes)
/* harmony export */ });
/* harmony import */ var _graph_model_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(1169);
/* harmony import */ var _report_markdown_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(4741);
// Why a played run went the way that it did.


const shownValue = (value)=>value === undefined ? 'nothing' : (0,_report_markdown_js__WEBPACK_IMPORTED_MODULE_0__/* .clipped */ .cz)(JSON.stringify(value), 500);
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
            const others = graph.control ? event.from.flatMap((id)=>(0,_graph_model_js__WEBPACK_IMPORTED_MODULE_1__/* .nodeOf */ .E)(graph, id).outgoing) : [];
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
            for (const { from } of (0,_graph_model_js__WEBPACK_IMPORTED_MODULE_1__/* .nodeOf */ .E)(graph, one).incoming)if (record.node(from).status === 'skipped') skipped.add(from);
        }
        return [];
    }
}


/***/ })

};
