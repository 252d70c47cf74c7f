export const id = 446;
export const ids = [446];
export const modules = {

/***/ 4446:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

// ESM COMPAT FLAG
__webpack_require__.r(__webpack_exports__);

// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  validate: () => (/* binding */ validate)
});

// EXTERNAL MODULE: ./.build/bundle/logs/commands.js
var commands = __webpack_require__(6397);
// EXTERNAL MODULE: ./.build/bundle/report/findings.js
var report_findings = __webpack_require__(7046);
// EXTERNAL MODULE: external "node:path"
var external_node_path_ = __webpack_require__(6760);
// EXTERNAL MODULE: external "node:url"
var external_node_url_ = __webpack_require__(755);
;// CONCATENATED MODULE: ./.build/bundle/check/catalogue.js
// Written by `npm run generate`, from __tests__/fixtures/rules.
// prettier-ignore
const ruleCatalogue = {
    "advised-section-missing": {
        "severity": "warning",
        "sentence": "A spec should have `graph.controls`, `recovery`, `evaluation` and `observability`."
    },
    "ambiguous-priority": {
        "severity": "error",
        "sentence": "Where a node has several guards, each needs a priority of its own."
    },
    "approval-failure-reaches-effect": {
        "severity": "error",
        "sentence": "A side effect that follows an approval must not also follow a failure of its gate."
    },
    "approval-route-without-edge": {
        "severity": "error",
        "sentence": "A gate needs an edge to its on_rejected and its on_expired."
    },
    "bad-duration": {
        "severity": "error",
        "sentence": "A duration is a number and a unit, such as `90s` or `1h30m`."
    },
    "bad-encoding": {
        "severity": "error",
        "sentence": "A graph file must be UTF-8 text."
    },
    "bad-evaluation-check": {
        "severity": "error",
        "sentence": "A check's target must be of the kind that its scope says."
    },
    "bad-identifier": {
        "severity": "error",
        "sentence": "Ids start with a letter or `_`, and go on with letters, digits, `_` and `-`."
    },
    "bad-may-skip": {
        "severity": "error",
        "sentence": "may_skip names gates that the node comes after."
    },
    "bad-pattern": {
        "severity": "error",
        "sentence": "File patterns are fixed, and stay inside the workspace."
    },
    "bad-schema": {
        "severity": "error",
        "sentence": "An agent's `output` and its tools' `parameters` are JSON Schemas, with no unknown keyword."
    },
    "bad-value": {
        "severity": "error",
        "sentence": "A value must be one that its key allows."
    },
    "block-on-wrong-kind": {
        "severity": "error",
        "sentence": "`join` and `approval` belong only on nodes of that kind."
    },
    "branch-failure-bypasses-group": {
        "severity": "error",
        "sentence": "A failure that leaves a branch must go to the group's on_partial_failure."
    },
    "branch-list-mismatch": {
        "severity": "error",
        "sentence": "A group's branches are exactly the targets of its source's plain edges."
    },
    "branch-misses-join": {
        "severity": "error",
        "sentence": "Edges must lead from each branch to the group's join."
    },
    "branches-merge-early": {
        "severity": "error",
        "sentence": "Two branches of a group may meet only at its join."
    },
    "conflicting-writers": {
        "severity": "error",
        "sentence": "Two nodes may not replace one field at once, nor both always write a `reject-conflict` field."
    },
    "cycle": {
        "severity": "error",
        "sentence": "Nodes that wait for each other can never start."
    },
    "cycle-not-declared": {
        "severity": "error",
        "sentence": "Every cycle of edges must be declared as a loop."
    },
    "dead-end": {
        "severity": "error",
        "sentence": "Every node but a terminal needs an outgoing edge."
    },
    "decision-not-written": {
        "severity": "error",
        "sentence": "A gate must have its `decision_state` in `writes`."
    },
    "default-count": {
        "severity": "error",
        "sentence": "A node that chooses a route needs exactly one default edge."
    },
    "duplicate-edge": {
        "severity": "error",
        "sentence": "No two edges may have the same ends, guard and default flag."
    },
    "duplicate-guard": {
        "severity": "error",
        "sentence": "The guards of one node must differ in more than whitespace."
    },
    "duplicate-id": {
        "severity": "error",
        "sentence": "No two nodes may share an id, even in another letter case."
    },
    "duplicate-key": {
        "severity": "error",
        "sentence": "A map may give each key once."
    },
    "edge-into-branch": {
        "severity": "error",
        "sentence": "Only the group's source may have an edge into a branch."
    },
    "edge-out-of-branch": {
        "severity": "error",
        "sentence": "An edge may leave a branch only for the group's join."
    },
    "effect-node-without-effects": {
        "severity": "warning",
        "sentence": "A node of kind `side_effect` should say what it changes."
    },
    "empty-file": {
        "severity": "error",
        "sentence": "A file with nothing but comments is not a graph."
    },
    "exhaustion-stays-inside": {
        "severity": "error",
        "sentence": "A loop's on_exhausted must be outside it."
    },
    "expiry-reaches-effect": {
        "severity": "warning",
        "sentence": "A side effect that follows an approval should not also follow its expiry."
    },
    "expression-field-undeclared": {
        "severity": "error",
        "sentence": "An expression may use only the fields in the `reads` that go with it."
    },
    "expression-in-body": {
        "severity": "error",
        "sentence": "`${{ }}` in a `run` or `script` would let data become code."
    },
    "expression-in-setting": {
        "severity": "error",
        "sentence": "`shell` and `working_directory` are taken as written, and cannot hold an expression."
    },
    "expression-syntax": {
        "severity": "error",
        "sentence": "An expression must be valid in GitHub's expression language."
    },
    "fan-out-without-group": {
        "severity": "error",
        "sentence": "A node with plain edges to several nodes must be the source of a parallel group."
    },
    "fields-with-minimum": {
        "severity": "error",
        "sentence": "Fields come from one approver."
    },
    "gate-bypass": {
        "severity": "error",
        "sentence": "A side effect cannot start without the approval of a gate before it."
    },
    "group-declared-twice": {
        "severity": "error",
        "sentence": "A node is the source, or the join, of only one group."
    },
    "group-join-not-join": {
        "severity": "error",
        "sentence": "A group's join must be a node of kind join."
    },
    "group-source-not-fan-out": {
        "severity": "error",
        "sentence": "A group's source needs plain edges to two or more nodes."
    },
    "guard-and-default": {
        "severity": "error",
        "sentence": "An edge is guarded or is the default, not both."
    },
    "guard-field-not-on-source": {
        "severity": "error",
        "sentence": "A guard may read only fields that the node before it reads or writes."
    },
    "guard-key-on-scalar": {
        "severity": "warning",
        "sentence": "A string, a number or a boolean has no keys."
    },
    "guard-unusable": {
        "severity": "warning",
        "sentence": "A guard must parse and use known names; in a spec without bodies this is only a warning."
    },
    "handler-never-runs": {
        "severity": "warning",
        "sentence": "A failure that is allowed is never routed to a handler."
    },
    "join-single-input": {
        "severity": "error",
        "sentence": "Two or more edges must enter a join."
    },
    "join-without-group": {
        "severity": "error",
        "sentence": "Every join must be the join of a parallel group."
    },
    "limit-exceeded": {
        "severity": "error",
        "sentence": "A file may hold 16 MiB and 20,000 nodes, list 10,000 items in a `for_each`, and nest 64 levels deep."
    },
    "listed-writer-does-not-write": {
        "severity": "error",
        "sentence": "Each of a field's `writers` must have it in `writes`."
    },
    "loop-check-outside": {
        "severity": "error",
        "sentence": "A loop's evaluate_after must be one of its nodes."
    },
    "loop-declared-twice": {
        "severity": "error",
        "sentence": "Two loops may not have the same nodes."
    },
    "loop-exit-never-changes": {
        "severity": "warning",
        "sentence": "Some node of a loop should write a field that its exit condition reads."
    },
    "loop-members-wrong": {
        "severity": "error",
        "sentence": "A loop's nodes are exactly those of one cycle and of all that share a node with it."
    },
    "loop-repeats-unsafe-effect": {
        "severity": "error",
        "sentence": "A node with side effects must be idempotent to be in a loop."
    },
    "loop-unbounded": {
        "severity": "error",
        "sentence": "A loop needs `max_iterations` or a `timeout`; in DAG form `max_tokens` will do too."
    },
    "loop-without-exit": {
        "severity": "error",
        "sentence": "Some edge must lead out of a loop."
    },
    "loops-overlap": {
        "severity": "error",
        "sentence": "Of two loops that share a node, one wholly contains the other."
    },
    "misplaced-compensation": {
        "severity": "error",
        "sentence": "A handler, a node in `finally`, and what comes after them have no compensation."
    },
    "misplaced-finally": {
        "severity": "error",
        "sentence": "A node in `finally` has no `after`, and is not in a loop."
    },
    "misplaced-for-each": {
        "severity": "error",
        "sentence": "`for_each` needs a body that is not `setup`, and `max_parallel` needs `for_each`."
    },
    "misplaced-handler": {
        "severity": "error",
        "sentence": "A handler has no `after`, and is neither in a loop nor in `finally`."
    },
    "missing-key": {
        "severity": "error",
        "sentence": "Some keys cannot be left out."
    },
    "node-between-members": {
        "severity": "error",
        "sentence": "Nothing outside a loop may come both after one member and before another."
    },
    "node-outlasts-graph": {
        "severity": "warning",
        "sentence": "A node's timeout should not exceed the graph's, unless it is a gate."
    },
    "not-on-gate": {
        "severity": "error",
        "sentence": "A gate takes no key that would weaken it or do nothing."
    },
    "nothing-to-compensate": {
        "severity": "error",
        "sentence": "Only a node with a body has a compensation."
    },
    "outcome-missing": {
        "severity": "error",
        "sentence": "When several terminals could be the success, a spec with bodies must give their outcomes."
    },
    "outside-edge-into-join": {
        "severity": "error",
        "sentence": "Every edge into a group's join comes from one of its branches."
    },
    "quorum-above-branch-count": {
        "severity": "error",
        "sentence": "A quorum may not exceed the number of its group's branches."
    },
    "quorum-too-large": {
        "severity": "error",
        "sentence": "A join cannot wait for more dependencies than it has."
    },
    "racing-read": {
        "severity": "warning",
        "sentence": "A field that is read while another node may be writing it has a value that depends on timing."
    },
    "reads-without-guard": {
        "severity": "error",
        "sentence": "Only an edge with a guard reads fields."
    },
    "recovery-cycle-not-declared": {
        "severity": "error",
        "sentence": "A cycle that a failure or recovery route closes must be declared as a loop too."
    },
    "recovery-into-branch": {
        "severity": "error",
        "sentence": "No failure or recovery route may enter a branch from outside it."
    },
    "recovery-into-join": {
        "severity": "error",
        "sentence": "No failure or recovery route may name a join."
    },
    "reducer-missing": {
        "severity": "error",
        "sentence": "A field with `merge: reduce` must name its reducer."
    },
    "rejection-reaches-effect": {
        "severity": "error",
        "sentence": "A side effect that follows an approval must not also follow its rejection."
    },
    "repeated-list-item": {
        "severity": "error",
        "sentence": "`writers`, `terminals`, `branches` and a loop's `nodes` name each node once."
    },
    "repeated-write": {
        "severity": "error",
        "sentence": "Items cannot write a `replace` or `reject-conflict` field, nor a loop's passes a `reject-conflict` one."
    },
    "route-leads-back": {
        "severity": "error",
        "sentence": "A handler is neither the node that names it nor one before that node."
    },
    "router-single-exit": {
        "severity": "error",
        "sentence": "A node that chooses a route needs two or more edges."
    },
    "secret-in-expression": {
        "severity": "error",
        "sentence": "Secrets reach a node only as variables, through its `secrets`."
    },
    "sensitive-not-redacted": {
        "severity": "error",
        "sentence": "A spec with a sensitive field must redact sensitive state."
    },
    "setup-without-body": {
        "severity": "error",
        "sentence": "A setup node has something to run."
    },
    "shadowed-guard": {
        "severity": "warning",
        "sentence": "A guard should not imply one that is tried earlier."
    },
    "sibling-variable": {
        "severity": "warning",
        "sentence": "The variables of one `env` do not see each other."
    },
    "state-not-persistent": {
        "severity": "error",
        "sentence": "A field that must survive a pause needs `persist: true`."
    },
    "step-budget-too-small": {
        "severity": "error",
        "sentence": "max_steps must cover the shortest way from the entry to a terminal."
    },
    "string-guard": {
        "severity": "error",
        "sentence": "The text `'false'` counts as true, so it cannot be a guard."
    },
    "syntax-error": {
        "severity": "error",
        "sentence": "The file must be valid YAML or JSON."
    },
    "terminal-continues": {
        "severity": "error",
        "sentence": "A terminal has no outgoing edge and no `failure`."
    },
    "terminal-list-mismatch": {
        "severity": "error",
        "sentence": "`graph.terminals` must name exactly the nodes of kind `terminal`."
    },
    "text-outside-expression": {
        "severity": "error",
        "sentence": "A guard with text outside its `${{ }}` would be a string, and so always true."
    },
    "trace-event-missing": {
        "severity": "warning",
        "sentence": "`observability.capture` should hold all seven kinds of event."
    },
    "two-bodies": {
        "severity": "error",
        "sentence": "A node has one body at most."
    },
    "unavailable-context": {
        "severity": "error",
        "sentence": "Some contexts have a value only in some places."
    },
    "unguarded-route": {
        "severity": "error",
        "sentence": "Each edge of a node that chooses a route is guarded or is the default."
    },
    "unknown-context": {
        "severity": "error",
        "sentence": "An expression starts from one of the contexts that a graph has."
    },
    "unknown-dependency": {
        "severity": "error",
        "sentence": "Every name in `after` must be a node."
    },
    "unknown-field": {
        "severity": "error",
        "sentence": "A state field must be declared before it is read or written."
    },
    "unknown-function": {
        "severity": "error",
        "sentence": "The functions are GitHub's, less those that ask about a job or its files."
    },
    "unknown-input": {
        "severity": "error",
        "sentence": "An expression may read only the inputs that the graph declares."
    },
    "unknown-key": {
        "severity": "error",
        "sentence": "A key that graphgate does not know is refused, unless it starts with `x-`."
    },
    "unknown-node": {
        "severity": "error",
        "sentence": "An expression, a route or a list of nodes may name only nodes that exist."
    },
    "unknown-property": {
        "severity": "error",
        "sentence": "A node has `outputs`, `status`, `exit_code` and `log`, and nothing else."
    },
    "unknown-reducer": {
        "severity": "error",
        "sentence": "A spec with bodies can use only the reducers that graphgate has."
    },
    "unknown-status": {
        "severity": "error",
        "sentence": "A node's status is compared only with a status that it can have. A workflow's words, such as 'success', are not ours."
    },
    "unreachable-minimum": {
        "severity": "warning",
        "sentence": "The people named are enough for the minimum."
    },
    "unreachable-node": {
        "severity": "error",
        "sentence": "Some route must lead from the entry to every node."
    },
    "unsafe-retry": {
        "severity": "error",
        "sentence": "A node with side effects may be retried only if it is idempotent."
    },
    "unsafe-setup": {
        "severity": "error",
        "sentence": "A setup node has no side effects."
    },
    "unset-read": {
        "severity": "error",
        "sentence": "A field that is read must have a value by every route, those of failure and recovery included."
    },
    "unsettled-read": {
        "severity": "error",
        "sentence": "A node may read only nodes that are sure to have settled by the time it is ready."
    },
    "unusable-merge": {
        "severity": "error",
        "sentence": "A field's merge must suit its type."
    },
    "volatile-read-after-pause": {
        "severity": "warning",
        "sentence": "A field that is set before a gate and read after it should be persistent, or a suspension loses it."
    },
    "writer-not-listed": {
        "severity": "error",
        "sentence": "A node that writes a field must be one of the field's `writers`."
    },
    "wrong-type": {
        "severity": "error",
        "sentence": "A value must be of the type that its key takes."
    },
    "wrong-version": {
        "severity": "error",
        "sentence": "A Graph Spec must have the `schema_version` \"1\"."
    }
};

;// CONCATENATED MODULE: ./.build/bundle/report/sarif.js
// Findings as SARIF 2.1.0, for code scanning.



const relatedKept = 100;
/** In a SARIF message, braces mark placeholders and `[text](target)` is a link. */ function messageOf(text) {
    const unlinked = text.includes('](') ? text.replace(/[\\[\]]/g, '\\$&') : text;
    return {
        text: unlinked.replace(/[{}]/g, '$&$&')
    };
}
function uriOf(file, root) {
    const relative = external_node_path_.relative(root, file);
    const steps = relative.split(external_node_path_.sep);
    const isOutside = steps[0] === '..' || external_node_path_.isAbsolute(relative);
    return isOutside ? (0,external_node_url_.pathToFileURL)(file).href : steps.map(encodeURIComponent).join('/');
}
function locationOf(uri, { line, column, length }) {
    const region = {
        startLine: line,
        startColumn: column,
        endLine: line,
        endColumn: column + length
    };
    return {
        physicalLocation: {
            artifactLocation: {
                uri
            },
            region
        }
    };
}
function ruleOf({ rule, severity }) {
    const known = ruleCatalogue[rule];
    const description = messageOf(known?.sentence ?? rule);
    return {
        id: rule,
        shortDescription: description,
        fullDescription: description,
        help: messageOf(`graphgate's docs/rules.md has an example of ${rule}.`),
        defaultConfiguration: {
            level: known?.severity ?? severity
        }
    };
}
/** Files are named from `root`, which code scanning takes to be the top of the repository. */ function findingsAsSarif(findings, root) {
    const samples = [
        ...new Map(findings.map((finding)=>[
                finding.rule,
                finding
            ])).values()
    ];
    const results = findings.map((finding)=>{
        const { rule, severity, message, fix, related } = finding;
        const uri = uriOf(finding.file, root);
        const relatedLocations = related?.slice(0, relatedKept).map((other, index)=>({
                id: index + 1,
                ...locationOf(uri, other),
                message: messageOf(other.message)
            }));
        return {
            ruleId: rule,
            ruleIndex: samples.findIndex((sample)=>sample.rule === rule),
            level: severity,
            message: messageOf(fix ? `${message}\n${fix}` : message),
            locations: [
                locationOf(uri, finding)
            ],
            ...relatedLocations && {
                relatedLocations
            }
        };
    });
    const tool = {
        driver: {
            name: 'graphgate',
            rules: samples.map(ruleOf)
        }
    };
    return {
        $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
        version: '2.1.0',
        runs: [
            {
                tool,
                columnKind: 'utf16CodeUnits',
                results
            }
        ]
    };
}

;// CONCATENATED MODULE: ./.build/bundle/report/validation.js
// The result of checking some files, and the words for it that the command line and the action share.

const severities = [
    'error',
    'warning',
    'note'
];
function gravestFirst(findings) {
    return severities.flatMap((kind)=>findings.filter(({ severity })=>severity === kind));
}
function counted(count, noun) {
    return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
function tallyOf({ checked, findings }) {
    const counts = severities.flatMap((kind)=>{
        const { length } = findings.filter(({ severity })=>severity === kind);
        return length > 0 ? counted(length, kind) : [];
    });
    return `Checked ${counted(checked.length, 'file')}: ${counts.join(', ') || 'no findings'}.`;
}
function passedOverNotes({ passedOver }) {
    return passedOver.map(({ file, kind })=>`Passed over ${(0,report_findings/* printable */.g$)(file)}, which is ${kind}.`);
}
function validationAsText(validation, colour) {
    const closing = [
        ...passedOverNotes(validation),
        tallyOf(validation)
    ].join('\n');
    return [
        (0,report_findings/* findingsAsText */.AN)(validation.findings, colour),
        closing
    ].filter(Boolean).join('\n\n');
}

;// CONCATENATED MODULE: ./.build/bundle/report/workflow-commands.js
// Findings as the lines that GitHub's runner turns into annotations.




const workflow_commands_commands = {
    error: 'error',
    warning: 'warning',
    note: 'notice'
};
function escapedData(text) {
    return (0,commands/* disarmBrackets */.Gh)(text).replaceAll('%', '%25').split('\n').map(report_findings/* printable */.g$).join('%0A');
}
function escapedProperty(value) {
    return escapedData(String(value)).replace(/[:,]/g, encodeURIComponent);
}
/** Files are named from `root`, the top of the repository. */ function findingsAsCommands(findings, root) {
    return gravestFirst(findings).map(({ file, line, column, length, severity, rule, message, fix })=>{
        const properties = Object.entries({
            file: external_node_path_.relative(root, file).replaceAll(external_node_path_.sep, '/'),
            line,
            endLine: line,
            col: column,
            endColumn: column + length - 1,
            title: rule
        }).map(([name, value])=>`${name}=${escapedProperty(value)}`);
        const text = escapedData(fix ? `${message}\n${fix}` : message);
        return `::${workflow_commands_commands[severity]} ${properties.join(',')}::${text}`;
    });
}

// EXTERNAL MODULE: ./.build/bundle/check/check.js + 42 modules
var check = __webpack_require__(7780);
// EXTERNAL MODULE: ./.build/bundle/graph/load.js + 30 modules
var load = __webpack_require__(3872);
// EXTERNAL MODULE: ./.build/bundle/graph/refusal.js
var refusal = __webpack_require__(9152);
// EXTERNAL MODULE: ./.build/bundle/session/graph-files.js
var graph_files = __webpack_require__(134);
// EXTERNAL MODULE: ./.build/bundle/graph/syntax/parse.js + 3 modules
var parse = __webpack_require__(3917);
;// CONCATENATED MODULE: ./.build/bundle/session/other-tools.js
// Recognises the files that lie among graphs and are plainly something else. In doubt, a file is a graph.


const kindsByName = [
    [
        /^(package|package-lock|npm-shrinkwrap|composer)\.json$/,
        "a package manager's file"
    ],
    [
        /^(pnpm-(lock|workspace)\.yaml|\.yarnrc\.yml)$/,
        "a package manager's file"
    ],
    [
        /^[tj]sconfig(\..+)?\.json$/,
        'a TypeScript configuration'
    ],
    [
        /^\.(prettierrc|eslintrc|markdownlint|pre-commit-config)\./,
        "a linter's configuration"
    ]
];
const kindsByKeys = [
    [
        [
            'on',
            'jobs'
        ],
        'a GitHub workflow'
    ],
    [
        [
            'name',
            'runs'
        ],
        'a GitHub action'
    ],
    [
        [
            'version',
            'updates'
        ],
        'a Dependabot configuration'
    ],
    [
        [
            'apiVersion',
            'kind'
        ],
        'a Kubernetes manifest'
    ],
    [
        [
            'openapi',
            'info'
        ],
        'an OpenAPI description'
    ],
    [
        [
            '$schema',
            'properties'
        ],
        'a JSON Schema'
    ],
    [
        [
            'services'
        ],
        'a Compose file'
    ]
];
const graphKeys = [
    'nodes',
    'graph',
    'schema_version'
];
function otherKindByName(file) {
    return kindsByName.find(([name])=>name.test(external_node_path_.basename(file)))?.[1];
}
function otherKindByContent({ source, faults }) {
    // Only a file that parsed can have an unknown key.
    if (!faults.some(({ rule, place })=>rule === 'unknown-key' && place.path.length === 1)) return undefined;
    const { tree } = (0,parse/* parse */.q)(source.file, source.text);
    const has = (key)=>tree.kind === 'map' && tree.entries.has(key);
    return graphKeys.some(has) ? undefined : kindsByKeys.find(([keys])=>keys.every(has))?.[1];
}

;// CONCATENATED MODULE: ./.build/bundle/session/validation.js





function examine({ file, named }) {
    let kind = named ? undefined : otherKindByName(file);
    if (kind) return {
        file,
        kind
    };
    const loaded = (0,load/* loadGraphFile */.rn)(file);
    kind = named ? undefined : otherKindByContent(loaded);
    return kind ? {
        file,
        kind
    } : {
        file,
        graph: loaded.graph,
        findings: (0,check/* findingsOf */.W)(loaded)
    };
}
/** Checks each file once. Every target must lead to a graph, so that a mistyped one cannot pass. */ function validateAll(targets, strict) {
    const results = new Map();
    for (const target of targets){
        let hasGraph = false;
        for (const entry of (0,graph_files/* graphFilesAt */.n)(target)){
            const known = results.get(entry.identity);
            const result = !known || entry.named && 'kind' in known ? examine(entry) : known;
            results.set(entry.identity, result);
            hasGraph ||= 'findings' in result;
        }
        if (!hasGraph) throw new refusal/* Refusal */.P(`no graph file matches ${target}`);
    }
    const checked = [
        ...results.values()
    ].filter((result)=>'findings' in result);
    const findings = checked.flatMap((result)=>result.findings);
    return {
        checked,
        passedOver: [
            ...results.values()
        ].filter((result)=>'kind' in result),
        findings,
        failed: findings.some(({ severity })=>severity === 'error' || strict && severity === 'warning')
    };
}

// EXTERNAL MODULE: ./.build/bundle/cli/output.js
var output = __webpack_require__(6997);
;// CONCATENATED MODULE: ./.build/bundle/cli/validation.js
// The work of `validate`, apart from its options so that other commands start without it.







function validate(paths, { strict = false, format }) {
    const validation = validateAll(paths, strict);
    const { findings } = validation;
    const root = process.env.GITHUB_WORKSPACE || process.cwd();
    if (format === 'text') {
        const text = validationAsText(validation, (0,output/* hasColour */.PG)(process.stdout));
        console.log(process.env.GITHUB_ACTIONS ? (0,commands/* disarm */.Jt)(text) : text);
    } else {
        for (const note of passedOverNotes(validation))console.error((0,commands/* disarm */.Jt)(note));
        if (format === 'github') console.log([
            ...findingsAsCommands(findings, root),
            tallyOf(validation)
        ].join('\n'));
        else (0,output/* printJson */.Q2)(format === 'json' ? (0,report_findings/* findingsAsJson */.bF)(findings) : findingsAsSarif(findings, root));
    }
    process.exitCode = validation.failed ? output/* exitCodes */.hS.unsuccessful : output/* exitCodes */.hS.succeeded;
}


/***/ }),

/***/ 134:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   i: () => (/* binding */ scenarioName),
/* harmony export */   n: () => (/* binding */ graphFilesAt)
/* harmony export */ });
/* harmony import */ var node_fs__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(3024);
/* harmony import */ var node_path__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(6760);
/* harmony import */ var fast_glob__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(5648);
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
