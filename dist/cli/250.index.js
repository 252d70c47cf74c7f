export const id = 250;
export const ids = [250,798];
export const modules = {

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
