export const id = 108;
export const ids = [108];
export const modules = {

/***/ 28108:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

// ESM COMPAT FLAG
__webpack_require__.r(__webpack_exports__);

// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  validate: () => (/* binding */ validate)
});

// EXTERNAL MODULE: external "node:fs"
var external_node_fs_ = __webpack_require__(73024);
// EXTERNAL MODULE: ./node_modules/@actions/core/lib/core.js + 17 modules
var core = __webpack_require__(58298);
// EXTERNAL MODULE: ./.build/bundle/graph/refusal.js
var refusal = __webpack_require__(9152);
// EXTERNAL MODULE: ./.build/bundle/logs/commands.js
var commands = __webpack_require__(46397);
// EXTERNAL MODULE: ./.build/bundle/report/markdown.js
var markdown = __webpack_require__(94741);
// EXTERNAL MODULE: ./.build/bundle/report/mermaid.js + 1 modules
var mermaid = __webpack_require__(75192);
// EXTERNAL MODULE: ./.build/bundle/report/page.js
var page = __webpack_require__(83283);
// EXTERNAL MODULE: ./.build/bundle/report/findings.js
var findings = __webpack_require__(67046);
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
    return passedOver.map(({ file, kind })=>`Passed over ${(0,findings/* printable */.g$)(file)}, which is ${kind}.`);
}
function validationAsText(validation, colour) {
    const closing = [
        ...passedOverNotes(validation),
        tallyOf(validation)
    ].join('\n');
    return [
        (0,findings/* findingsAsText */.AN)(validation.findings, colour),
        closing
    ].filter(Boolean).join('\n\n');
}

;// CONCATENATED MODULE: ./.build/bundle/report/validation-summary.js
// The job summary of `command: validate`.




const marks = {
    error: '❌',
    warning: '⚠️',
    note: 'ℹ️'
};
function nextStep({ failed, findings }) {
    if (!failed) return 'Nothing has to change.';
    return findings.some(({ severity })=>severity === 'error') ? 'Fix the findings below, then push again.' : 'With `strict`, warnings fail the step. Fix them, then push again.';
}
function validationSummary(validation, redactor) {
    const redact = (text)=>redactor.text(text);
    const shown = (text)=>(0,markdown/* escaped */.Mk)((0,markdown/* clipped */.cz)(redact(text), 2000));
    const row = ({ file, line, column, severity, rule, message, fix })=>({
            name: redact(`${file}:${line}`),
            markdown: (0,markdown/* tableRow */.jD)([
                shown(`${file}:${line}:${column}`),
                `${marks[severity]} ${severity}`,
                rule,
                shown(fix ? `${message}\n${fix}` : message)
            ])
        });
    const diagrams = validation.checked.flatMap(({ file, graph })=>graph?.nodes.size ? {
            name: redact(file),
            markdown: `#### ${shown(file)}\n\n${(0,mermaid/* diagramBlock */.$)(graph, {
                redact
            })}`
        } : []);
    const notes = passedOverNotes(validation).map((note)=>({
            name: redact(note),
            markdown: shown(note)
        }));
    const lead = [
        `## ${validation.failed ? '❌ graphgate validate: failed' : '✅ graphgate validate: succeeded'}`,
        `${tallyOf(validation)} Nothing was run.`,
        `**${nextStep(validation)}**`
    ];
    const sections = [
        {
            title: 'Findings',
            importance: 3,
            tableHead: (0,markdown/* tableHead */.PP)([
                'Where',
                'Severity',
                'Rule',
                'Finding'
            ]),
            parts: gravestFirst(validation.findings).map(row)
        },
        {
            title: 'Graphs',
            importance: 2,
            parts: diagrams
        },
        {
            title: 'Not graphs',
            importance: 1,
            parts: notes
        }
    ];
    return (0,page/* page */.M)(lead.join('\n\n'), sections, page/* summaryBytes */.u);
}

// EXTERNAL MODULE: ./.build/bundle/check/check.js + 44 modules
var check = __webpack_require__(8604);
// EXTERNAL MODULE: ./.build/bundle/graph/load.js + 29 modules
var load = __webpack_require__(28485);
// EXTERNAL MODULE: ./.build/bundle/session/graph-files.js
var graph_files = __webpack_require__(10134);
// EXTERNAL MODULE: external "node:path"
var external_node_path_ = __webpack_require__(76760);
// EXTERNAL MODULE: ./.build/bundle/graph/syntax/parse.js + 3 modules
var parse = __webpack_require__(43917);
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

// EXTERNAL MODULE: ./.build/bundle/action/settings.js
var settings = __webpack_require__(5669);
;// CONCATENATED MODULE: ./.build/bundle/action/validate.js








function validate({ annotations, redactor, runId }) {
    const targets = (0,core/* getMultilineInput */.q3)('graph').filter(Boolean);
    if (targets.length === 0) {
        throw new refusal/* Refusal */.P('To validate, the action needs "graph" under "with:": paths or globs, one a line.');
    }
    const validation = validateAll(targets, (0,settings/* choiceInput */.ij)('strict', [
        'false',
        'true'
    ]) === 'true');
    const { findings, failed } = validation;
    console.log((0,commands/* disarm */.Jt)(redactor.text(validationAsText(validation, false))));
    annotations.findings(gravestFirst(findings));
    if (failed && findings.every(({ severity })=>severity !== 'error')) {
        annotations.add('error', 'The graphs have warnings, and "strict" is set.');
    }
    const summaryFile = process.env.GITHUB_STEP_SUMMARY;
    if (summaryFile) external_node_fs_.writeFileSync(summaryFile, validationSummary(validation, redactor));
    const outputs = {
        outputs: '{}',
        approvals: '{}',
        waiting: '[]',
        'run-id': runId,
        journal: ''
    };
    for (const [name, value] of Object.entries(outputs))(0,core/* setOutput */.uH)(name, value);
    (0,core/* setOutput */.uH)('status', failed ? 'failed' : 'succeeded');
    process.exitCode = failed ? 1 : 0;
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
