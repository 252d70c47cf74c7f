export const id = 59;
export const ids = [59,798,250];
export const modules = {

/***/ 5059:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

__webpack_require__.r(__webpack_exports__);
/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   resume: () => (/* binding */ resume)
/* harmony export */ });
/* harmony import */ var node_crypto__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(7598);
/* harmony import */ var node_fs__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(3024);
/* harmony import */ var _engine_phrases_js__WEBPACK_IMPORTED_MODULE_12__ = __webpack_require__(2296);
/* harmony import */ var _engine_record_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(2789);
/* harmony import */ var _graph_refusal_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(9152);
/* harmony import */ var _session_session_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(5778);
/* harmony import */ var _store_folder_file_record_js__WEBPACK_IMPORTED_MODULE_5__ = __webpack_require__(250);
/* harmony import */ var _store_folder_inbox_js__WEBPACK_IMPORTED_MODULE_6__ = __webpack_require__(7574);
/* harmony import */ var _store_folder_leftovers_js__WEBPACK_IMPORTED_MODULE_7__ = __webpack_require__(6078);
/* harmony import */ var _store_folder_revisits_js__WEBPACK_IMPORTED_MODULE_8__ = __webpack_require__(8941);
/* harmony import */ var _store_folder_run_folder_js__WEBPACK_IMPORTED_MODULE_9__ = __webpack_require__(1969);
/* harmony import */ var _decisions_js__WEBPACK_IMPORTED_MODULE_10__ = __webpack_require__(7717);
/* harmony import */ var _local_session_js__WEBPACK_IMPORTED_MODULE_11__ = __webpack_require__(6067);
/* harmony import */ var _postings_js__WEBPACK_IMPORTED_MODULE_13__ = __webpack_require__(499);














/** A node's id covers all of its parts, and `id:compensation` that of each item. */ function tasksNamed(name, unsure) {
    const wanted = name.toLowerCase();
    const tasks = unsure.filter((task)=>[
            task,
            task.replace(/\[\d+\]/, ''),
            (0,_store_folder_leftovers_js__WEBPACK_IMPORTED_MODULE_7__/* .nodeOfTask */ .J6)(task)
        ].some((one)=>one.toLowerCase() === wanted));
    if (tasks.length > 0) return tasks;
    const others = unsure.length > 0 ? `in doubt: ${(0,_engine_phrases_js__WEBPACK_IMPORTED_MODULE_12__/* .quotedList */ .p)(unsure, 20)}` : 'nothing is';
    throw new _graph_refusal_js__WEBPACK_IMPORTED_MODULE_3__/* .Refusal */ .P(`"${name}" is not in doubt; ${others}`);
}
function resolutionsFromFlags(options, record, unused) {
    const unsure = record.unsure();
    const retried = new Set(options.retry?.flatMap((name)=>tasksNamed(name, unsure)));
    const assumed = new Set(options.assumeDone?.flatMap((name)=>tasksNamed(name, unsure)));
    const both = [
        ...retried
    ].filter((task)=>assumed.has(task));
    if (both.length > 0) throw new _graph_refusal_js__WEBPACK_IMPORTED_MODULE_3__/* .Refusal */ .P(`${(0,_engine_phrases_js__WEBPACK_IMPORTED_MODULE_12__/* .quotedList */ .p)(both, 20)} cannot be both retried and assumed done`);
    return [
        ...retried,
        ...assumed
    ].map((task)=>({
            id: (0,node_crypto__WEBPACK_IMPORTED_MODULE_0__.randomUUID)(),
            task,
            action: retried.has(task) ? 'retry' : 'assume-done',
            by: [
                (0,_decisions_js__WEBPACK_IMPORTED_MODULE_10__/* .localUser */ .tL)()
            ],
            replaces: unused.filter((other)=>'task' in other && other.task === task).map(({ id })=>id)
        }));
}
/** A flag that only repeats how its gate was settled is harmless. One that says otherwise cannot be honoured. */ function openDecisions(options, graph, record, askedAgain) {
    return (0,_decisions_js__WEBPACK_IMPORTED_MODULE_10__/* .decisionsFromFlags */ .bu)((0,_decisions_js__WEBPACK_IMPORTED_MODULE_10__/* .gateFields */ .Xc)(graph), options).filter((posted)=>{
        const { gate, decision } = posted;
        // A gate that the run does not know means a changed graph, which the session refuses.
        const settlement = record.nodes.has(gate) ? (0,_postings_js__WEBPACK_IMPORTED_MODULE_13__/* .settlementOf */ .ZD)(posted, record, askedAgain) : undefined;
        if (settlement === 'approved' && decision.status === 'rejected') throw new _graph_refusal_js__WEBPACK_IMPORTED_MODULE_3__/* .Refusal */ .P(`"${gate}" is already approved, so it cannot be rejected`);
        return !settlement;
    });
}
function enter(startFolder) {
    if (!node_fs__WEBPACK_IMPORTED_MODULE_1__.existsSync(startFolder)) throw new _graph_refusal_js__WEBPACK_IMPORTED_MODULE_3__/* .Refusal */ .P(`the run was started in ${startFolder}, which is gone`);
    process.chdir(startFolder);
}
async function resumeHeld(folder, options) {
    const journal = await folder.readJournal();
    const { events } = journal;
    const record = _engine_record_js__WEBPACK_IMPORTED_MODULE_2__/* .RunRecord */ .d.of(events);
    const { file } = record.origin;
    if (!file) throw new _graph_refusal_js__WEBPACK_IMPORTED_MODULE_3__/* .Refusal */ .P(`${folder.journalFile}: line 1 is damaged: it names no graph`);
    (0,_store_folder_leftovers_js__WEBPACK_IMPORTED_MODULE_7__/* .refuseLeftovers */ .$A)(folder, events);
    const facts = folder.facts();
    enter(facts.folder);
    const { graph, hash } = (0,_session_session_js__WEBPACK_IMPORTED_MODULE_4__/* .openGraph */ .J)(file, false);
    const askedAgain = (0,_store_folder_revisits_js__WEBPACK_IMPORTED_MODULE_8__/* .revisited */ .C)(facts.revisits, record);
    const unused = (0,_postings_js__WEBPACK_IMPORTED_MODULE_13__/* .usablePostings */ .c6)(events, askedAgain)(new _store_folder_inbox_js__WEBPACK_IMPORTED_MODULE_6__/* .Inbox */ .b(folder.path).collect());
    const resolutions = resolutionsFromFlags(options, record, unused);
    const decisions = openDecisions(options, graph, record, askedAgain).map((posted)=>(0,_postings_js__WEBPACK_IMPORTED_MODULE_13__/* .overruling */ .GH)(posted, unused, askedAgain));
    const assumed = resolutions.filter(({ action })=>action === 'assume-done').map(({ task })=>task);
    const saved = {
        events,
        files: (0,_store_folder_file_record_js__WEBPACK_IMPORTED_MODULE_5__/* .filesToCheck */ .B)(folder, graph, events, new Set(assumed))
    };
    const postings = [
        ...decisions,
        ...resolutions
    ];
    const began = {
        inputs: record.inputs,
        firstCommit: record.origin.commit
    };
    await (0,_local_session_js__WEBPACK_IMPORTED_MODULE_11__/* .runLocally */ .g)({
        graph,
        file,
        hash,
        ...began,
        folder,
        from: journal,
        saved,
        askedAgain,
        postings
    }, options);
}
async function resume(options) {
    const folder = _store_folder_run_folder_js__WEBPACK_IMPORTED_MODULE_9__/* .RunFolder */ .E.find(options.stateDir, options.run);
    folder.hold.take();
    try {
        await resumeHeld(folder, options);
    } finally{
        folder.hold.release();
    }
}


/***/ }),

/***/ 798:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

__webpack_require__.r(__webpack_exports__);
/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   hashFiles: () => (/* binding */ hashFiles),
/* harmony export */   hashPaths: () => (/* binding */ hashPaths),
/* harmony export */   matchingFiles: () => (/* binding */ matchingFiles)
/* harmony export */ });
/* harmony import */ var node_crypto__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(7598);
/* harmony import */ var node_fs__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(3024);
/* harmony import */ var node_path__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(6760);
/* harmony import */ var fast_glob__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(5648);
// The files that a graph names with patterns.




/** Files and symbolic links, in order, by their paths from `root`. A pattern that matches a folder takes all of it. */ async function matchingFiles(root, patterns) {
    const plain = patterns.map((pattern)=>pattern.replace(/\/+$/, ''));
    const options = {
        cwd: root,
        dot: true,
        followSymbolicLinks: false,
        ignore: [
            '**/.git',
            '.graphgate'
        ]
    };
    const match = (some)=>fast_glob__WEBPACK_IMPORTED_MODULE_3__(some, {
            ...options,
            onlyFiles: false,
            objectMode: true
        });
    const entries = await match(plain);
    const folders = entries.filter(({ dirent })=>dirent.isDirectory()).map((entry)=>entry.path);
    const known = new Set(folders);
    const outermost = folders.filter((folder)=>!known.has(node_path__WEBPACK_IMPORTED_MODULE_2__.posix.dirname(folder)));
    const exclusions = plain.filter((pattern)=>pattern.startsWith('!'));
    const inside = await match([
        ...outermost.map((folder)=>`${fast_glob__WEBPACK_IMPORTED_MODULE_3__.escapePath(folder)}/**`),
        ...exclusions
    ]);
    const files = [
        ...entries,
        ...inside
    ].filter(({ dirent })=>dirent.isFile() || dirent.isSymbolicLink());
    return [
        ...new Set(files.map((entry)=>node_path__WEBPACK_IMPORTED_MODULE_2__.posix.normalize(entry.path)))
    ].sort();
}
/** A link counts as where it points, and as what is there if that is a file. */ async function hashOf(file) {
    const hash = (0,node_crypto__WEBPACK_IMPORTED_MODULE_0__.createHash)('sha256');
    if (node_fs__WEBPACK_IMPORTED_MODULE_1__.lstatSync(file).isSymbolicLink()) hash.update(`${node_fs__WEBPACK_IMPORTED_MODULE_1__.readlinkSync(file)}\0`);
    if (node_fs__WEBPACK_IMPORTED_MODULE_1__.statSync(file, {
        throwIfNoEntry: false
    })?.isFile()) {
        for await (const chunk of node_fs__WEBPACK_IMPORTED_MODULE_1__.createReadStream(file))hash.update(chunk);
    }
    return hash.digest('hex');
}
async function hashFiles(root, patterns) {
    return hashPaths(root, await matchingFiles(root, patterns));
}
/** Leaves out those that are not there. */ async function hashPaths(root, paths) {
    const hashes = [];
    for (const file of paths){
        try {
            hashes.push([
                file,
                await hashOf(node_path__WEBPACK_IMPORTED_MODULE_2__.join(root, file))
            ]);
        } catch (error) {
            if (![
                'ENOENT',
                'ENOTDIR'
            ].includes(error.code ?? '')) throw error;
        }
    }
    return Object.fromEntries(hashes);
}


/***/ }),

/***/ 250:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   B: () => (/* binding */ filesToCheck),
/* harmony export */   recordFiles: () => (/* binding */ recordFiles),
/* harmony export */   unmatched: () => (/* binding */ unmatched)
/* harmony export */ });
/* harmony import */ var node_fs__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(3024);
/* harmony import */ var node_path__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(6760);
/* harmony import */ var zod_mini__WEBPACK_IMPORTED_MODULE_6__ = __webpack_require__(4343);
/* harmony import */ var _engine_record_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(2789);
/* harmony import */ var _engine_task_name_js__WEBPACK_IMPORTED_MODULE_7__ = __webpack_require__(9373);
/* harmony import */ var _graph_model_js__WEBPACK_IMPORTED_MODULE_8__ = __webpack_require__(1169);
/* harmony import */ var _files_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(798);
/* harmony import */ var _disk_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(9441);
/* harmony import */ var _revisits_js__WEBPACK_IMPORTED_MODULE_5__ = __webpack_require__(8941);
// The hashes of a run's files at its last checkpoint, and which of them a resume can still rely on.









const hashes = zod_mini__WEBPACK_IMPORTED_MODULE_6__/* .record */ .g1P(zod_mini__WEBPACK_IMPORTED_MODULE_6__/* .string */ .YjP(), zod_mini__WEBPACK_IMPORTED_MODULE_6__/* .string */ .YjP());
const recordShape = zod_mini__WEBPACK_IMPORTED_MODULE_6__/* .object */ .Ikc({
    events: zod_mini__WEBPACK_IMPORTED_MODULE_6__/* .int */ .Whr(),
    files: hashes,
    pinned: hashes
});
async function recordFiles(run, checkpoint, events) {
    const root = process.cwd();
    const runs = node_path__WEBPACK_IMPORTED_MODULE_1__.dirname(run.path) + node_path__WEBPACK_IMPORTED_MODULE_1__.sep;
    const matched = await (0,_files_js__WEBPACK_IMPORTED_MODULE_3__.matchingFiles)(root, checkpoint.patterns);
    const paths = matched.filter((file)=>!node_path__WEBPACK_IMPORTED_MODULE_1__.resolve(root, file).startsWith(runs));
    const record = {
        events,
        files: await (0,_files_js__WEBPACK_IMPORTED_MODULE_3__.hashPaths)(root, paths),
        pinned: await (0,_files_js__WEBPACK_IMPORTED_MODULE_3__.hashPaths)(root, checkpoint.pinned)
    };
    (0,_disk_js__WEBPACK_IMPORTED_MODULE_4__/* .writingTo */ .gC)(run.path, ()=>(0,_disk_js__WEBPACK_IMPORTED_MODULE_4__/* .writeJson */ .GF)(run.file('files.json'), record));
}
async function unmatched(patterns) {
    const exclusions = patterns.filter((pattern)=>pattern.startsWith('!'));
    const empty = [];
    for (const pattern of patterns.filter((one)=>!one.startsWith('!'))){
        if ((await (0,_files_js__WEBPACK_IMPORTED_MODULE_3__.matchingFiles)(process.cwd(), [
            pattern,
            ...exclusions
        ])).length === 0) empty.push(pattern);
    }
    return empty;
}
/** Whether a body was running when the journal had `count` events, or has started since. */ function hasWorkedSince(graph, events, count) {
    const active = new Set();
    for (const [index, event] of events.entries()){
        if ('role' in event && event.role === 'setup') continue;
        switch(event.type){
            case 'node_start':
                if (event.role === 'compensation' || graph.nodes.get(event.node)?.body) active.add((0,_engine_task_name_js__WEBPACK_IMPORTED_MODULE_7__/* .labelOf */ .W)(event));
                break;
            case 'node_end':
            case 'retry':
            case 'node_restart':
            case 'node_doubt':
                if (index < count) active.delete((0,_engine_task_name_js__WEBPACK_IMPORTED_MODULE_7__/* .labelOf */ .W)(event));
                break;
            default:
        }
    }
    return active.size > 0;
}
function isEffectToCome(graph, record, assumedDone) {
    // Once it has begun to undo its work, a run can only go forward where it is in doubt.
    if ([
        ...record.nodes.values()
    ].some(({ compensations })=>compensations)) return record.unsure().some((task)=>!assumedDone.has(task) && !task.endsWith(':compensation'));
    const again = (0,_revisits_js__WEBPACK_IMPORTED_MODULE_5__/* .revisited */ .C)((0,_revisits_js__WEBPACK_IMPORTED_MODULE_5__/* .revisitsOf */ .d)(graph), record);
    const isDone = ({ status }, task)=>status === 'succeeded' || status === 'skipped' || assumedDone.has(task);
    return [
        ...record.nodes
    ].some(([node, work])=>{
        if (!graph.nodes.get(node)?.sideEffects.length) return false;
        const areItemsDone = work.items?.every((one, item)=>isDone(one, (0,_engine_task_name_js__WEBPACK_IMPORTED_MODULE_7__/* .labelOf */ .W)({
                node,
                item
            })));
        return again.has(node) || !(isDone(work, node) || areItemsDone);
    });
}
/** Without the files of gates whose loop has begun another pass, since those ask again before anything relies on them. */ function stillApproved(pinned, graph, events) {
    const gatesIn = new Map(graph.loops.map(({ id, members })=>[
            id,
            members.filter(({ name })=>(0,_graph_model_js__WEBPACK_IMPORTED_MODULE_8__/* .nodeOf */ .E)(graph, name).gate)
        ]));
    const requests = new Map();
    for (const event of events){
        if (event.type === 'gate_request') requests.set(event.node, event.files);
        if (event.type === 'loop_pass') for (const { name } of gatesIn.get(event.loop) ?? [])requests.delete(name);
    }
    const paths = new Set([
        ...requests.values()
    ].flatMap((files)=>Object.keys(files)));
    return Object.fromEntries(Object.entries(pinned).filter(([file])=>paths.has(file)));
}
/**
 * A body that ran after the record was made may rightly have changed the files.
 * Even so, no side effect is to start on other files than were approved.
 */ function filesToCheck(run, graph, events, assumedDone) {
    if (!node_fs__WEBPACK_IMPORTED_MODULE_0__.existsSync(run.file('files.json'))) return {};
    const { events: count, files, pinned } = (0,_disk_js__WEBPACK_IMPORTED_MODULE_4__/* .readJson */ .Vh)(run.file('files.json'), recordShape);
    if (!hasWorkedSince(graph, events, count)) return {
        ...files,
        ...pinned
    };
    return isEffectToCome(graph, _engine_record_js__WEBPACK_IMPORTED_MODULE_2__/* .RunRecord */ .d.of(events), assumedDone) ? stillApproved(pinned, graph, events) : {};
}


/***/ })

};
