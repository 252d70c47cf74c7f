export const id = 798;
export const ids = [798];
export const modules = {

/***/ 80798:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

__webpack_require__.r(__webpack_exports__);
/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   hashFiles: () => (/* binding */ hashFiles),
/* harmony export */   hashPaths: () => (/* binding */ hashPaths),
/* harmony export */   matchingFiles: () => (/* binding */ matchingFiles)
/* harmony export */ });
/* harmony import */ var node_crypto__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(77598);
/* harmony import */ var node_fs__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(73024);
/* harmony import */ var node_path__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(76760);
/* harmony import */ var fast_glob__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(25648);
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


/***/ })

};
