export const id = 345;
export const ids = [345,798];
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


/***/ }),

/***/ 91345:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {


// EXPORTS
__webpack_require__.d(__webpack_exports__, {
  GitStore: () => (/* binding */ GitStore)
});

// EXTERNAL MODULE: ./node_modules/fast-glob/out/index.js
var out = __webpack_require__(25648);
// EXTERNAL MODULE: ./.build/bundle/engine/ports.js
var ports = __webpack_require__(92530);
// EXTERNAL MODULE: ./.build/bundle/graph/refusal.js
var refusal = __webpack_require__(9152);
// EXTERNAL MODULE: ./.build/bundle/store/files.js
var store_files = __webpack_require__(80798);
// EXTERNAL MODULE: external "node:path"
var external_node_path_ = __webpack_require__(76760);
// EXTERNAL MODULE: external "node:querystring"
var external_node_querystring_ = __webpack_require__(41792);
;// CONCATENATED MODULE: ./.build/bundle/store/git/address.js
// Where the remote is, with its credentials kept apart from its URL.



function withLogin(url, user, password) {
    const basic = Buffer.from(`${user}:${password}`).toString('base64');
    const scope = `http.${url.origin}/`;
    const config = [
        // An empty value drops what the user's own config has set.
        [
            'credential.helper',
            ''
        ],
        [
            `${scope}.extraHeader`,
            ''
        ],
        [
            `${scope}.extraHeader`,
            `Authorization: Basic ${basic}`
        ],
        // Git would send the header on to wherever it was redirected.
        [
            `${scope}.followRedirects`,
            'false'
        ]
    ];
    return {
        url: url.href,
        local: false,
        config,
        secrets: [
            basic,
            password || user
        ]
    };
}
function addressOf({ remote: given, token, serverUrl, workspace }) {
    const remote = given.trim();
    const anonymous = {
        local: false,
        config: [],
        secrets: []
    };
    if (!/^[^/]+:/.test(remote)) return {
        ...anonymous,
        url: external_node_path_.resolve(workspace, remote),
        local: true
    };
    if (!remote.includes('://')) return {
        ...anonymous,
        url: remote
    };
    if (!URL.canParse(remote)) {
        throw new refusal/* Refusal */.P('checkpoint-remote is not a valid URL; percent-encode any credentials in it');
    }
    const url = new URL(remote);
    const [user, password] = [
        (0,external_node_querystring_.unescape)(url.username),
        (0,external_node_querystring_.unescape)(url.password)
    ];
    url.password = '';
    if (!/^https?:$/.test(url.protocol)) return {
        ...anonymous,
        url: url.href,
        local: url.protocol === 'file:'
    };
    url.username = '';
    if (user || password) return withLogin(url, user, password);
    if (token && url.origin === new URL(serverUrl).origin) return withLogin(url, 'x-access-token', token);
    return {
        ...anonymous,
        url: url.href
    };
}

// EXTERNAL MODULE: external "node:fs"
var external_node_fs_ = __webpack_require__(73024);
// EXTERNAL MODULE: external "node:stream"
var external_node_stream_ = __webpack_require__(57075);
// EXTERNAL MODULE: external "node:stream/promises"
var promises_ = __webpack_require__(46466);
// EXTERNAL MODULE: external "node:util"
var external_node_util_ = __webpack_require__(57975);
// EXTERNAL MODULE: ./node_modules/tar-stream/index.js
var tar_stream = __webpack_require__(56118);
// EXTERNAL MODULE: external "node:timers/promises"
var external_node_timers_promises_ = __webpack_require__(58500);
;// CONCATENATED MODULE: ./.build/bundle/store/git/workspace.js
// The workspace's files as a checkpoint sees them: nothing outside it, and nothing in .git.



/** File times advance in ticks, so a stamp shows later writes only once its tick has passed. */ const awaitNextTick = ()=>(0,external_node_timers_promises_.setTimeout)(15);
function stampOf(stats) {
    return [
        stats.ino,
        stats.mode,
        stats.size,
        stats.mtimeNs,
        stats.ctimeNs
    ].join();
}
/** Gives nothing where the path does not lead to what it did a moment ago. */ function unlessGone(look) {
    try {
        return look();
    } catch (error) {
        const { code = '' } = error;
        if ([
            'ENOENT',
            'ENOTDIR',
            'ELOOP',
            'EINVAL'
        ].includes(code)) return undefined;
        throw error;
    }
}
/** The folders that hold a file, outermost first. */ function foldersOf(file) {
    const steps = file.split('/');
    return steps.slice(1).map((_, depth)=>steps.slice(0, depth + 1).join('/'));
}
class Workspace {
    scratch;
    root;
    constructor(root, scratch){
        this.scratch = scratch;
        this.root = external_node_fs_.realpathSync(root);
    }
    at(file) {
        return external_node_path_.join(this.root, file);
    }
    allows(file) {
        const forbidden = /(^|\/)(\.\.|\.git)(\/|$)|^\/|^\.graphgate\//i;
        return !forbidden.test(file) && !this.at(file).startsWith(`${this.scratch}/`);
    }
    lstat(file) {
        return unlessGone(()=>external_node_fs_.lstatSync(this.at(file), {
                bigint: true,
                throwIfNoEntry: false
            }));
    }
    /** The path with no link among its folders, if that is one that may be carried. */ resolve(file) {
        const folder = unlessGone(()=>external_node_fs_.realpathSync.native(this.at(external_node_path_.dirname(file))));
        const real = folder && external_node_path_.relative(this.root, external_node_path_.join(folder, external_node_path_.basename(file)));
        return real && this.allows(real) ? real : undefined;
    }
    /** Those of the paths that are files or links, and are not reached through a link. */ survey(files) {
        const found = new Map();
        const direct = new Map();
        for (const file of files){
            if (!this.allows(file)) continue;
            const folder = external_node_path_.dirname(file);
            if (!direct.has(folder)) direct.set(folder, this.resolve(file) === file);
            const stats = direct.get(folder) ? this.lstat(file) : undefined;
            if (stats?.isFile() || stats?.isSymbolicLink()) {
                found.set(file, {
                    size: Number(stats.size),
                    stamp: stampOf(stats)
                });
            }
        }
        return found;
    }
    /** Clears the way for a file. A link where a folder should be is replaced, never followed. */ vacate(file) {
        if (!this.allows(file)) throw new Error(`"${file}" is not a path inside the workspace`);
        for (const folder of foldersOf(file)){
            const stats = this.lstat(folder);
            if (stats?.isDirectory()) continue;
            if (stats) external_node_fs_.unlinkSync(this.at(folder));
            external_node_fs_.mkdirSync(this.at(folder));
        }
        external_node_fs_.rmSync(this.at(file), {
            recursive: true,
            force: true
        });
    }
    /** Deletes files, and those folders among the paths that are empty afterwards. */ delete(paths) {
        for (const file of paths.toSorted().reverse()){
            const stats = this.resolve(file) === file ? this.lstat(file) : undefined;
            if (!stats) continue;
            if (!stats.isDirectory()) external_node_fs_.unlinkSync(this.at(file));
            else if (external_node_fs_.readdirSync(this.at(file)).length === 0) external_node_fs_.rmdirSync(this.at(file));
        }
    }
}

;// CONCATENATED MODULE: ./.build/bundle/store/git/archive.js
// Streams files into a tar and out of one, while nodes may still be writing to them.






const read = (0,external_node_util_.promisify)(external_node_fs_.read);
const chunkSize = 2 ** 18;
// Opening a pipe that has taken a file's place must not block.
const readFlags = external_node_fs_.constants.O_RDONLY | external_node_fs_.constants.O_NOFOLLOW | external_node_fs_.constants.O_NONBLOCK;
/** The streams of tar-stream behave as Node's do, but are not declared so. */ const writable = (stream)=>stream;
/** Tells whether the file still had all the bytes that its header promised. Zeros make up for the rest. */ async function addContent(pack, name, fd, stats) {
    const size = Number(stats.size);
    let complete = true;
    async function* content() {
        for(let position = 0; position < size; position += chunkSize){
            const chunk = Buffer.alloc(Math.min(chunkSize, size - position));
            const { bytesRead } = await read(fd, chunk, 0, chunk.length, position);
            complete &&= bytesRead === chunk.length;
            yield chunk;
        }
    }
    // The type bits keep a mode of 000 from being taken for no mode.
    const entry = pack.entry({
        name,
        type: 'file',
        size,
        mode: Number(stats.mode)
    });
    await (0,promises_.pipeline)(external_node_stream_.Readable.from(content(), {
        objectMode: false
    }), writable(entry));
    return complete;
}
/** Gives the stamp that the file had when it was read to the end, or nothing if it vanished or shrank. */ async function addFile(pack, workspace, name) {
    const listed = workspace.resolve(name) === name ? workspace.lstat(name) : undefined;
    if (!listed) return undefined;
    if (listed.isSymbolicLink()) {
        const linkname = unlessGone(()=>external_node_fs_.readlinkSync(workspace.at(name)));
        if (!linkname) return undefined;
        await new Promise((resolve, reject)=>{
            pack.entry({
                name,
                type: 'symlink',
                linkname
            }, (error)=>error ? reject(error) : resolve());
        });
        return stampOf(listed);
    }
    const fd = unlessGone(()=>external_node_fs_.openSync(workspace.at(name), readFlags));
    if (fd === undefined) return undefined;
    try {
        const stats = external_node_fs_.fstatSync(fd, {
            bigint: true
        });
        if (!stats.isFile() || !await addContent(pack, name, fd, stats)) return undefined;
        return stampOf(external_node_fs_.fstatSync(fd, {
            bigint: true
        }));
    } finally{
        external_node_fs_.closeSync(fd);
    }
}
/** `stamps` fills as `content` is read, and holds the files that are in it whole. */ function packFiles(workspace, files) {
    const pack = tar_stream.pack();
    const stamps = new Map();
    async function addAll() {
        for (const file of files){
            const stamp = await addFile(pack, workspace, file);
            if (stamp) stamps.set(file, stamp);
        }
        pack.finalize();
    }
    async function* content() {
        addAll().catch((error)=>pack.destroy(error));
        yield* pack;
    }
    return {
        content: content(),
        stamps
    };
}
async function createFile(target, content, mode) {
    const fd = external_node_fs_.openSync(target, 'wx', 0o600);
    try {
        for await (const chunk of content)external_node_fs_.writeFileSync(fd, chunk);
        external_node_fs_.fchmodSync(fd, mode & 0o777);
    } finally{
        external_node_fs_.closeSync(fd);
    }
}
async function extractAll(entries, workspace, members) {
    for await (const entry of entries){
        const { name, type, linkname, mode } = entry.header;
        if (!members.has(name)) {
            entry.resume();
            continue;
        }
        workspace.vacate(name);
        const target = workspace.at(name);
        if (type === 'symlink') {
            external_node_fs_.symlinkSync(linkname, target);
            entry.resume();
        } else {
            await createFile(target, entry, mode);
        }
    }
}
async function unpackFiles(content, workspace, members) {
    const entries = tar_stream.extract();
    const [extracted, fed] = await Promise.allSettled([
        extractAll(entries, workspace, members),
        (0,promises_.pipeline)(content, writable(entries))
    ]);
    // A failed write also breaks the feed, and is the cause to report.
    for (const result of [
        extracted,
        fed
    ])if (result.status === 'rejected') throw result.reason;
}

// EXTERNAL MODULE: external "node:stream/consumers"
var consumers_ = __webpack_require__(38321);
// EXTERNAL MODULE: external "node:zlib"
var external_node_zlib_ = __webpack_require__(38522);
;// CONCATENATED MODULE: ./.build/bundle/store/git/vault.js
// Puts a checkpoint's parts into the scratch repository, compressed and encrypted, and takes them out.





class OutOfRoom extends Error {
}
const compression = {
    chunkSize: 2 ** 16,
    params: {
        [external_node_zlib_.constants.BROTLI_PARAM_QUALITY]: 2
    }
};
function bytesOf(parts) {
    return parts.reduce((sum, part)=>sum + part.bytes, 0);
}
function namedParts({ journal, index, archives }) {
    const numbered = (kind, parts)=>parts.map((part, place)=>[
                `${kind}-${place}`,
                part
            ]);
    return [
        ...numbered('journal', journal),
        ...numbered('index', index ? [
            index
        ] : []),
        ...numbered('files', archives)
    ];
}
class Vault {
    repository;
    seal;
    constructor(repository, seal){
        this.repository = repository;
        this.seal = seal;
    }
    /** Throws OutOfRoom as soon as the part is larger than `room`. */ async write(content, room = Infinity) {
        const { cipher, finish } = this.seal.encryptor();
        let bytes = 0;
        async function* counted(chunks) {
            for await (const chunk of chunks){
                bytes += chunk.length;
                if (bytes > room) throw new OutOfRoom();
                yield chunk;
            }
        }
        const source = external_node_stream_.Readable.from(content, {
            objectMode: false
        });
        const blob = await this.repository.addBlob((file)=>(0,promises_.pipeline)(source, external_node_zlib_.createBrotliCompress(compression), counted, cipher, external_node_fs_.createWriteStream(file)));
        return {
            blob,
            bytes,
            ...finish()
        };
    }
    async stream(part, consume) {
        const { output } = await this.repository.stream([
            'cat-file',
            'blob',
            part.blob
        ], {}, (stdout)=>(0,promises_.pipeline)(stdout, this.seal.decryptor(part), external_node_zlib_.createBrotliDecompress(compression), consume));
        return output;
    }
    read(part) {
        return this.stream(part, consumers_.buffer);
    }
    async commit(manifest) {
        const sealed = await this.repository.addBlob((file)=>external_node_fs_.promises.writeFile(file, this.seal.close(manifest)));
        const parts = namedParts(manifest).map(([name, part])=>[
                name,
                part.blob
            ]);
        const message = `graphgate checkpoint, attempt ${manifest.attempt}`;
        return this.repository.commit([
            [
                'manifest',
                sealed
            ],
            ...parts
        ], message);
    }
    /** Authenticates every part, so that nothing that is read afterwards can be false. */ async open(commit) {
        const { output } = await this.repository.stream([
            'cat-file',
            'blob',
            `${commit}:manifest`
        ], {}, consumers_.buffer).catch(()=>Promise.reject(this.seal.damaged('it has no manifest')));
        const manifest = this.seal.open(output);
        for (const [name, part] of namedParts(manifest)){
            const nowhere = new external_node_stream_.Writable({
                write: (_chunk, _encoding, done)=>done()
            });
            await this.repository.stream([
                'cat-file',
                'blob',
                part.blob
            ], {}, (stdout)=>(0,promises_.pipeline)(stdout, this.seal.decryptor(part), nowhere)).catch(()=>Promise.reject(this.seal.damaged(`its part ${name} is missing or fails authentication`)));
        }
        return manifest;
    }
}

;// CONCATENATED MODULE: ./.build/bundle/store/git/cargo.js
// The files of a checkpoint, in archives that are kept for as long as their members do not change.




const mebibyte = 2 ** 20;
const sizeLimit = 90 * mebibyte;
/** Compressing more than this only to refuse it would take minutes. */ const rawLimit = 4096 * mebibyte;
/** A file this large has an archive to itself, so that its neighbours' changes do not move it. */ const largeFile = 4 * mebibyte;
const readsOfChangingFile = 3;
/** Counts each file's tar header too. */ const weightOf = (files)=>[
        ...files.values()
    ].reduce((sum, { size })=>sum + size + 512, 0);
function tooLarge(files, limit) {
    const largest = [
        ...files
    ].sort(([, a], [, b])=>b.size - a.size).slice(0, 5);
    const names = largest.map(([file, { size }])=>`${file} (${(size / mebibyte).toFixed(1)} MiB)`);
    return new refusal/* Refusal */.P(`the checkpoint is too large: the limit is ${limit}. Its largest files are ${names.join(', ')}. ` + 'Narrow checkpoint.files, have git ignore what is not needed, or make it again in a setup node.');
}
function batchesOf(files) {
    const named = (large)=>[
            ...files
        ].filter(([, { size }])=>size >= largeFile === large).map(([file])=>file);
    return [
        ...named(true).map((file)=>[
                file
            ]),
        named(false).sort()
    ].filter((batch)=>batch.length > 0);
}
class Cargo {
    vault;
    workspace;
    archives = [];
    index;
    constructor(vault, workspace){
        this.vault = vault;
        this.workspace = workspace;
    }
    async unload({ index, archives }) {
        if (!index) return {
            files: [],
            deleted: []
        };
        const text = (await this.vault.read(index)).toString();
        const { members, deleted } = JSON.parse(text);
        this.workspace.delete(deleted);
        for (const [place, part] of archives.entries()){
            await this.vault.stream(part, (content)=>unpackFiles(content, this.workspace, new Set(members[place])));
        }
        this.index = {
            text,
            part: index
        };
        this.archives = archives.map((part, place)=>({
                part,
                members: this.workspace.survey(members[place] ?? [])
            }));
        await awaitNextTick();
        return {
            files: members.flat(),
            deleted
        };
    }
    async load({ files, deleted }, room) {
        if (weightOf(files) > rawLimit) throw tooLarge(files, '4 GiB before compression, and 90 MiB after');
        this.archives = await this.fit(files, room).catch((error)=>{
            throw error instanceof OutOfRoom ? tooLarge(files, '90 MiB compressed') : error;
        });
        const members = this.archives.map((archive)=>[
                ...archive.members.keys()
            ]);
        const text = JSON.stringify({
            members,
            deleted
        });
        if (this.index?.text !== text) this.index = {
            text,
            part: await this.vault.write(text)
        };
        return {
            index: this.index.part,
            archives: this.archives.map(({ part })=>part)
        };
    }
    /** Outdated members take up room, but are never the reason for a refusal. */ async fit(files, room) {
        const kept = this.stillUseful(files);
        const lean = kept.filter(({ members, packed })=>weightOf(members) === packed);
        try {
            return await this.complete(kept, files, room);
        } catch (error) {
            if (!(error instanceof OutOfRoom) || lean.length === kept.length) throw error;
            return this.complete(lean, files, room);
        }
    }
    stillUseful(files) {
        return this.archives.flatMap((archive)=>{
            const members = new Map([
                ...archive.members
            ].filter(([file, { stamp }])=>files.get(file)?.stamp === stamp));
            const useful = weightOf(members) * 2 > (archive.packed ?? weightOf(archive.members));
            return useful ? [
                {
                    ...archive,
                    members
                }
            ] : [];
        });
    }
    /** Adds archives for the files that `kept` lacks. */ async complete(kept, files, room) {
        const archives = [
            ...kept
        ];
        const roomLeft = ()=>room - bytesOf(archives.map(({ part })=>part));
        const held = new Set(kept.flatMap(({ members })=>[
                ...members.keys()
            ]));
        let missing = new Map([
            ...files
        ].filter(([file])=>!held.has(file)));
        for(let reads = 1; reads <= readsOfChangingFile && missing.size > 0; reads++){
            await awaitNextTick();
            for (const batch of batchesOf(missing)){
                const archive = await this.pack(batch, missing, roomLeft(), reads === readsOfChangingFile);
                if (archive.members.size > 0) archives.push(archive);
                for (const file of archive.members.keys())missing.delete(file);
            }
            missing = this.workspace.survey(missing.keys());
        }
        if (roomLeft() < 0) throw new OutOfRoom();
        return archives;
    }
    /** A file that changed meanwhile counts only on the last read. Its old stamp has the next save read it again. */ async pack(batch, files, room, lastRead) {
        const { content, stamps } = packFiles(this.workspace, batch);
        const part = await this.vault.write(content, room);
        const all = new Map();
        const members = new Map();
        for (const file of batch){
            const state = files.get(file);
            if (!state) continue;
            all.set(file, state);
            if (lastRead ? stamps.has(file) : stamps.get(file) === state.stamp) members.set(file, state);
        }
        return {
            part,
            members,
            packed: weightOf(all)
        };
    }
}

// EXTERNAL MODULE: external "node:crypto"
var external_node_crypto_ = __webpack_require__(77598);
;// CONCATENATED MODULE: ./.build/bundle/store/git/format.js
// The checkpoint's format and its encryption. docs/checkpoints.md describes both.


const formatVersion = 1;
const shortestKey = 32;
const algorithm = 'aes-256-gcm';
function refFor(run) {
    const hash = (0,external_node_crypto_.createHash)('sha256').update(JSON.stringify([
        run.job,
        run.graphPath,
        run.name
    ]));
    return `refs/graphgate/${run.workflowRun}/${hash.digest('hex').slice(0, 32)}`;
}
/** The key for one ref. */ class Seal {
    ref;
    key;
    /** Tells a wrong key from damage. */ keyCheck;
    constructor(secret, ref){
        this.ref = ref;
        const material = secret.trim();
        if (material.length < shortestKey) {
            throw new refusal/* Refusal */.P(`checkpoint-key is too short: it needs at least ${shortestKey} characters. Make one with: openssl rand -base64 32`);
        }
        const derive = (use, bytes)=>Buffer.from((0,external_node_crypto_.hkdfSync)('sha256', material, ref, `graphgate checkpoint ${use}`, bytes));
        this.key = derive('key', 32);
        this.keyCheck = derive('check', 8).toString('hex');
    }
    encryptor() {
        const iv = (0,external_node_crypto_.randomBytes)(12);
        const cipher = (0,external_node_crypto_.createCipheriv)(algorithm, this.key, iv).setAAD(this.context());
        return {
            cipher,
            finish: ()=>({
                    iv: iv.toString('hex'),
                    tag: cipher.getAuthTag().toString('hex')
                })
        };
    }
    decryptor({ iv, tag }) {
        const decipher = (0,external_node_crypto_.createDecipheriv)(algorithm, this.key, Buffer.from(iv, 'hex'), {
            authTagLength: 16
        });
        return decipher.setAAD(this.context()).setAuthTag(Buffer.from(tag, 'hex'));
    }
    close(manifest) {
        const { cipher, finish } = this.encryptor();
        const body = Buffer.concat([
            cipher.update(JSON.stringify(manifest)),
            cipher.final()
        ]);
        const { iv, tag } = finish();
        const header = `graphgate-checkpoint ${formatVersion} ${this.ref} ${this.keyCheck} ${iv} ${tag}\n`;
        return Buffer.concat([
            Buffer.from(header),
            body
        ]);
    }
    open(bytes) {
        const end = bytes.indexOf('\n');
        const [magic, version, ref = '', keyCheck, iv = '', tag = ''] = bytes.toString('latin1', 0, end).split(' ');
        if (magic !== 'graphgate-checkpoint') throw this.damaged('it has no graphgate header');
        if (Number(version) > formatVersion) {
            throw this.unusable(`has format ${Number(version)}, from a newer graphgate`, 'Upgrade graphgate');
        }
        if (version !== String(formatVersion) || !/^refs\/[\w/-]+$/.test(ref)) throw this.damaged('bad header');
        if (ref !== this.ref) throw this.unusable(`belongs to another run or job: it was made for ${ref}`);
        if (keyCheck !== this.keyCheck) {
            const advice = 'Put back the checkpoint-key that it was saved with, or start a new workflow run';
            throw this.unusable('cannot be decrypted: the checkpoint-key is wrong or has changed', advice);
        }
        try {
            const decipher = this.decryptor({
                iv,
                tag
            });
            const plain = Buffer.concat([
                decipher.update(bytes.subarray(end + 1)),
                decipher.final()
            ]);
            return JSON.parse(plain.toString());
        } catch  {
            throw this.damaged('its manifest fails authentication');
        }
    }
    damaged(detail) {
        return this.unusable(`is damaged or was tampered with (${detail})`);
    }
    unusable(problem, advice = 'Start a new workflow run') {
        return new refusal/* Refusal */.P(`the checkpoint at ${this.ref} ${problem}. ${advice}.`);
    }
    context() {
        return Buffer.from(`graphgate-checkpoint ${formatVersion} ${this.ref}`);
    }
}

// EXTERNAL MODULE: ./.build/bundle/engine/events.js
var events = __webpack_require__(83093);
// EXTERNAL MODULE: ./.build/bundle/graph/json.js
var json = __webpack_require__(28364);
;// CONCATENATED MODULE: ./.build/bundle/store/journal.js
// A journal as bytes: one JSON event a line.



const NEWLINE = 0x0a;
/** The keys that each event cannot be replayed without. */ const requiredKeys = {
    run_start: {
        run_id: 'string',
        name: 'string',
        nodes: 'array',
        inputs: 'object',
        state: 'object'
    },
    edge_selected: {
        from: 'array',
        to: 'string'
    },
    loop_pass: {
        loop: 'string',
        pass: 'number'
    },
    loop_check: {
        loop: 'string',
        pass: 'number',
        holds: 'boolean'
    },
    loop_exit: {
        loop: 'string'
    },
    group_open: {
        group: 'string',
        from: 'string',
        heads: 'array'
    },
    group_stop: {
        group: 'string',
        outcome: 'string'
    },
    branch_end: {
        status: 'string'
    },
    group_close: {
        group: 'string',
        keep: 'array'
    },
    recovery_begin: {
        route: 'string',
        reason: 'string'
    },
    evaluation: {
        metric: 'string'
    },
    node_ready: {
        node: 'string'
    },
    node_skip: {
        node: 'string',
        status: 'string'
    },
    node_start: {
        node: 'string',
        attempt: 'number'
    },
    retry: {
        node: 'string',
        attempt: 'number',
        due: 'number'
    },
    node_stop: {
        node: 'string',
        status: 'string'
    },
    node_end: {
        node: 'string',
        status: 'string'
    },
    node_restart: {
        node: 'string'
    },
    node_doubt: {
        node: 'string',
        task: 'string',
        round: 'number'
    },
    doubt_resolved: {
        node: 'string',
        action: 'string',
        used: 'array'
    },
    gate_request: {
        node: 'string',
        round: 'number',
        files: 'object',
        expires_at: 'number'
    },
    gate_decision: {
        node: 'string',
        decision: 'object',
        used: 'array'
    },
    state_delta: {
        field: 'string',
        merge: 'string',
        order: 'array'
    },
    mask: {
        secret: 'string'
    },
    error: {
        status: 'string',
        reason: 'string'
    },
    run_suspend: {
        waiting: 'array'
    },
    run_resume: {
        setup: 'array'
    },
    resume_failed: {
        status: 'string'
    },
    run_reopen: {
        nodes: 'array',
        renew: 'array'
    },
    run_end: {
        status: 'string',
        resumable: 'boolean'
    }
};
function kindOf(value) {
    if (value === null) return 'null';
    return Array.isArray(value) ? 'array' : typeof value;
}
const decoder = new TextDecoder('utf-8', {
    fatal: true
});
/** The parser's own message would quote the line, which may hold a secret. */ function objectIn(line) {
    try {
        const value = JSON.parse(decoder.decode(line));
        return (0,json/* isObject */.Gv)(value) ? value : undefined;
    } catch  {
        return undefined;
    }
}
/** Takes a journal a piece at a time. Throws a Refusal that names the first damaged line. */ class JournalReader {
    name;
    events = [];
    /** How many bytes the events came from. What follows them was torn by a crash. */ soundBytes = 0;
    nodes = new Set();
    unfinished = [];
    constructor(name){
        this.name = name;
    }
    push(bytes) {
        let start = 0;
        for(let end = bytes.indexOf(NEWLINE); end !== -1; end = bytes.indexOf(NEWLINE, start)){
            const line = Buffer.concat([
                ...this.unfinished,
                bytes.subarray(start, end + 1)
            ]);
            this.unfinished = [];
            this.take(objectIn(line) ?? this.refuse('is damaged: it is not a JSON object'), line.length);
            start = end + 1;
        }
        this.unfinished.push(bytes.subarray(start));
    }
    /** A last line that lacks only its line break is whole. */ end() {
        const line = Buffer.concat(this.unfinished);
        const event = objectIn(line);
        if (event) this.take(event, line.length);
        if (this.events.length === 0) this.refuse('is missing: the journal has no events');
        return this.events;
    }
    take(event, size) {
        if (this.events.length === 0) this.checkVersion(event);
        else if (event.type === 'run_start') this.refuse('is damaged: the run starts twice');
        const { type } = event;
        if (typeof type !== 'string' || !Object.hasOwn(requiredKeys, type)) this.refuse('is damaged: it is no known event');
        for (const [key, kind] of Object.entries({
            at: 'number',
            ...requiredKeys[type]
        })){
            if (kindOf((0,json/* ownValue */.eC)(event, key)) !== kind) this.refuse(`is damaged: "${key}" is missing or wrong`);
        }
        if (type === 'run_start') this.nodes = new Set(event.nodes);
        if ('node' in event && !this.nodes.has(event.node)) this.refuse('is damaged: the run has no such node');
        this.events.push(event);
        this.soundBytes += size;
    }
    checkVersion({ type, version }) {
        if (type !== 'run_start') this.refuse('is damaged: it does not start a run');
        if (version === events/* journalVersion */.M) return;
        const known = `this graphgate reads version ${events/* journalVersion */.M}`;
        if (typeof version === 'number' && version > events/* journalVersion */.M) this.refuse(`has version ${version}, from a newer release; ${known}`);
        this.refuse(`has an unknown version; ${known}`);
    }
    refuse(problem) {
        throw new refusal/* Refusal */.P(`${this.name}: line ${this.events.length + 1} ${problem}`);
    }
}
function journalText(events) {
    return events.map((event)=>`${JSON.stringify(event)}\n`).join('');
}
/** `name` is what messages call the journal. A torn last line is dropped. */ function parseJournal(bytes, name) {
    const reader = new JournalReader(name);
    reader.push(bytes);
    return reader.end();
}

;// CONCATENATED MODULE: ./.build/bundle/store/git/journal-parts.js
// The journal of a checkpoint, in parts, so that a save uploads little more than its new events.

async function readJournal(vault, parts, name) {
    const pieces = [];
    for (const part of parts)pieces.push(await vault.read(part));
    return parseJournal(Buffer.concat(pieces), name);
}
/** `parts` hold the first of `events`. Each stays over twice as long as the next, so there are few of them. */ async function extendJournal(vault, parts, events) {
    const kept = [
        ...parts
    ];
    let fresh = events.length - parts.reduce((sum, part)=>sum + part.events, 0);
    if (fresh === 0) return kept;
    for(let last = kept.at(-1); last && last.events <= 2 * fresh; last = kept.at(-1)){
        fresh += last.events;
        kept.pop();
    }
    return [
        ...kept,
        {
            ...await vault.write(journalText(events.slice(-fresh))),
            events: fresh
        }
    ];
}
/** Leaves out what only a run that carries on has a use for. Masks stay, since the outputs are shown again. */ function resultOf(events) {
    return events.map((event)=>event.type === 'node_end' ? {
            ...event,
            log: undefined,
            env: undefined,
            path: undefined
        } : event);
}

// EXTERNAL MODULE: external "node:fs/promises"
var external_node_fs_promises_ = __webpack_require__(51455);
// EXTERNAL MODULE: external "node:child_process"
var external_node_child_process_ = __webpack_require__(31421);
;// CONCATENATED MODULE: ./.build/bundle/store/git/git.js
// Runs git so that it cannot prompt, hang, or be pointed at the user's repository by the environment.


class GitFailure extends Error {
}
/** Of git's own variables, only those that say how to reach a remote are inherited. */ const inheritable = /^(?!GIT_)|^GIT_(CONFIG_|SSH|SSL_|PROXY_|EXEC_PATH$|ALLOW_PROTOCOL$|CEILING_)/;
function environment({ config = [], env }) {
    const inherited = Object.entries(process.env).filter(([name])=>inheritable.test(name) && !name.startsWith('INPUT_'));
    const first = Number(process.env.GIT_CONFIG_COUNT) || 0;
    const settings = config.flatMap(([key, value], index)=>[
            [
                `GIT_CONFIG_KEY_${first + index}`,
                key
            ],
            [
                `GIT_CONFIG_VALUE_${first + index}`,
                value
            ]
        ]);
    return {
        ...Object.fromEntries([
            ...inherited,
            ...settings
        ]),
        GIT_CONFIG_COUNT: String(first + config.length),
        GIT_TERMINAL_PROMPT: '0',
        GIT_ASKPASS: '',
        GIT_OPTIONAL_LOCKS: '0',
        GCM_INTERACTIVE: 'never',
        SSH_ASKPASS_REQUIRE: 'never',
        LC_ALL: 'C',
        ...env
    };
}
/** Hands git's output to `consume`. Rejects with git's own words if it fails. */ async function streamGit(args, options, consume) {
    const { cwd, input, seconds = 300 } = options;
    // A session of its own has no terminal for ssh to ask on, and outlives the signal that cancels the run.
    const child = (0,external_node_child_process_.spawn)('git', args, {
        cwd,
        env: environment(options),
        detached: true
    });
    let timer;
    const exit = new Promise((resolve, reject)=>{
        child.on('error', (error)=>reject(new GitFailure(`git could not be started: ${error.message}`)));
        child.on('close', resolve);
        timer = setTimeout(()=>{
            reject(new GitFailure(`git did not finish within ${seconds} s`));
            if (child.pid && child.exitCode === null && !child.signalCode) process.kill(-child.pid, 'SIGKILL');
        }, seconds * 1000);
    });
    // If git stops reading, its exit code says why.
    child.stdin.on('error', ()=>{}).end(input);
    try {
        const [output, stderr, code] = await Promise.all([
            consume(child.stdout),
            (0,consumers_.text)(child.stderr),
            exit
        ]);
        if (code !== 0) throw new GitFailure(stderr.trim() || `git ${args[0]} was cut off`);
        return {
            output,
            stderr
        };
    } finally{
        clearTimeout(timer);
        child.stdout.destroy();
    }
}
async function git(args, options) {
    return (await streamGit(args, options, consumers_.buffer)).output.toString();
}

;// CONCATENATED MODULE: ./.build/bundle/store/git/repository.js
// A scratch bare repository, which knows the checkpoint remote by a name that only its environment defines.



const remoteName = 'graphgate-checkpoints';
const settings = [
    [
        'core.hooksPath',
        '/dev/null'
    ],
    [
        'gc.auto',
        '0'
    ],
    [
        'maintenance.auto',
        'false'
    ],
    [
        'push.gpgSign',
        'false'
    ],
    [
        'protocol.version',
        '2'
    ],
    [
        'http.lowSpeedLimit',
        '1'
    ],
    [
        'http.lowSpeedTime',
        '60'
    ],
    // Ciphertext neither compresses nor makes deltas, and large blobs are to be streamed.
    [
        'core.compression',
        '0'
    ],
    [
        'pack.window',
        '0'
    ],
    [
        'core.bigFileThreshold',
        '1m'
    ],
    [
        'core.packedGitWindowSize',
        '8m'
    ],
    [
        'core.packedGitLimit',
        '32m'
    ],
    [
        'fetch.unpackLimit',
        '1'
    ]
];
class Repository {
    folder;
    address;
    constructor(folder, address){
        this.folder = folder;
        this.address = address;
    }
    static async create(parent, address) {
        await external_node_fs_promises_.mkdir(parent, {
            recursive: true
        });
        const folder = await external_node_fs_promises_.realpath(await external_node_fs_promises_.mkdtemp(external_node_path_.join(parent, 'checkpoint-')));
        const repository = new Repository(folder, address);
        await repository.git([
            'init',
            '--quiet',
            '--bare',
            '--template=',
            '--object-format=sha1'
        ]);
        return repository;
    }
    git(args, options = {}) {
        return git(args, this.options(options));
    }
    stream(args, options, consume) {
        return streamGit(args, this.options(options), consume);
    }
    /** Stores the file that `write` makes, and gives its id. */ async addBlob(write) {
        const file = external_node_path_.join(this.folder, 'next-blob');
        try {
            await write(file);
            return (await this.git([
                'hash-object',
                '-w',
                '--no-filters',
                file
            ])).trim();
        } finally{
            await external_node_fs_promises_.rm(file, {
                force: true
            });
        }
    }
    /** Makes a commit without parents from blobs by name. */ async commit(blobs, message) {
        const input = blobs.map(([name, id])=>`100644 blob ${id}\t${name}\n`).join('');
        const tree = (await this.git([
            'mktree'
        ], {
            input
        })).trim();
        const person = `graphgate <graphgate@invalid> ${Math.floor(Date.now() / 1000)} +0000`;
        const commit = `tree ${tree}\nauthor ${person}\ncommitter ${person}\n\n${message}\n`;
        return (await this.git([
            'hash-object',
            '-w',
            '-t',
            'commit',
            '--stdin'
        ], {
            input: commit
        })).trim();
    }
    async remove() {
        await external_node_fs_promises_.rm(this.folder, {
            recursive: true,
            force: true
        });
    }
    options(options) {
        const { url, config } = this.address;
        return {
            ...options,
            cwd: this.folder,
            config: [
                ...settings,
                [
                    `remote.${remoteName}.url`,
                    url
                ],
                ...config,
                ...options.config ?? []
            ],
            env: {
                ...options.env,
                GIT_DIR: this.folder
            }
        };
    }
}

;// CONCATENATED MODULE: ./.build/bundle/store/git/remote-ref.js
// One ref on the remote, which moves only by compare-and-swap.







const retryDelays = [
    250,
    1000,
    2000
];
const accessAdvice = `The job needs leave to write there. For this repository, give it:

permissions:
  contents: write

Or set checkpoint-remote to a repository that it can push to.`;
/** Reads the output of `git ls-remote` as ids by ref. */ function refsIn(listing) {
    return new Map([
        ...listing.matchAll(/^(\w+)\t(.+)$/gm)
    ].map(([, id = '', ref = ''])=>[
            ref,
            id
        ]));
}
class RemoteRef {
    repository;
    name;
    /** What the next push replaces. Empty if the ref must not exist. */ expected = '';
    /** Our pushes that were reported as failed. One may have landed all the same, or land late. */ unconfirmed = new Set();
    constructor(repository, name){
        this.repository = repository;
        this.name = name;
    }
    /** Gives the ref's commit, or nothing if the remote answered that there is no such ref. */ async fetch() {
        await this.retrying('read', async ()=>{
            if (!await this.current()) return;
            const refspec = `+${this.name}:refs/saved`;
            await this.repository.git([
                'fetch',
                '--quiet',
                '--no-tags',
                '--depth=1',
                remoteName,
                refspec
            ]);
            this.expected = (await this.repository.git([
                'rev-parse',
                'refs/saved'
            ])).trim();
        });
        return this.expected || undefined;
    }
    async swap(commit) {
        // Only from a shallow repository does git leave out the blobs that an unrelated commit on the remote has.
        await external_node_fs_promises_.writeFile(external_node_path_.join(this.repository.folder, 'shallow'), '');
        this.unconfirmed.add(commit);
        await this.retrying('write', ()=>this.push(commit));
        this.expected = commit;
        this.unconfirmed.clear();
    }
    async push(commit) {
        const lease = `--force-with-lease=${this.name}:${this.expected}`;
        try {
            await this.repository.git([
                'push',
                '--quiet',
                lease,
                remoteName,
                `${commit}:${this.name}`
            ]);
        } catch (failure) {
            const current = await this.current().catch(()=>this.expected);
            if (current === commit) return;
            if (current === this.expected) throw failure;
            if (!this.unconfirmed.has(current)) {
                const change = current ? 'another runner has taken this run: it replaced' : 'someone has deleted';
                throw new ports/* RunTaken */.d(`${change} the checkpoint at ${this.name}`);
            }
            this.expected = current;
            await this.push(commit);
        }
    }
    async current() {
        const listing = await this.repository.git([
            'ls-remote',
            remoteName,
            this.name
        ], {
            seconds: 30
        });
        return refsIn(listing).get(this.name) ?? '';
    }
    async retrying(verb, work) {
        for(let tries = 0;; tries++){
            try {
                return await work();
            } catch (error) {
                if (!(error instanceof GitFailure)) throw error;
                const denied = /could not read Username|Authentication failed|error: 40[13]|denied|declined/i;
                const refused = denied.test(error.message);
                const delay = refused && tries > 0 ? undefined : retryDelays[tries];
                if (delay === undefined) throw this.refusal(verb, refused, error);
                await (0,external_node_timers_promises_.setTimeout)(delay);
            }
        }
    }
    refusal(verb, refused, error) {
        const { url, secrets } = this.repository.address;
        const said = secrets.reduce((words, secret)=>words.replaceAll(secret, '***'), (0,refusal/* messageOf */.b)(error));
        const cause = said.replace(/\s+/g, ' ').slice(0, 600);
        const problem = refused ? 'refused access' : 'is unreachable or failed';
        return new refusal/* Refusal */.P(`cannot ${verb} the checkpoint: the remote ${url} ${problem} (${cause}).\n${accessAdvice}`);
    }
}

;// CONCATENATED MODULE: ./.build/bundle/store/git/selection.js
// Decides which files a checkpoint carries.





// In a container job the checkout belongs to another user.
const config = [
    [
        'safe.directory',
        '*'
    ],
    [
        'core.fsmonitor',
        'false'
    ]
];
async function listFolder(cwd) {
    try {
        const listing = await git([
            'ls-files',
            '-z',
            '--cached',
            '--others',
            '--exclude-standard'
        ], {
            cwd,
            config
        });
        return listing.split('\0').filter(Boolean);
    } catch (error) {
        if ((0,refusal/* messageOf */.b)(error).includes('not a git repository')) return [];
        throw error;
    }
}
/** What git does not ignore, in submodules and nested repositories too. */ async function surveyWorkTree(workspace) {
    const found = new Map();
    const repositories = new Set([
        '.'
    ]);
    for (const folder of repositories){
        const names = await listFolder(workspace.at(folder));
        const listed = names.map((name)=>external_node_path_.join(folder, name).replace(/\/$/, ''));
        for (const [file, state] of workspace.survey(listed))found.set(file, state);
        for (const name of listed){
            if (found.has(name) || workspace.resolve(name) !== name) continue;
            if (workspace.lstat(`${name}/.git`)) repositories.add(name);
        }
    }
    return found;
}
/** Compares with the files at the start, not with HEAD or the index, which a node may move. */ class Selector {
    workspace;
    baseline;
    /** What earlier attempts carried. A new runner lacks it, whether or not this attempt touches it. */ inherited = [];
    constructor(workspace, baseline){
        this.workspace = workspace;
        this.baseline = baseline;
    }
    static async from(workspace) {
        const baseline = await surveyWorkTree(workspace);
        await awaitNextTick();
        return new Selector(workspace, baseline);
    }
    async select(patterns, pinned) {
        const { workspace, baseline } = this;
        const named = [
            ...await (0,store_files.matchingFiles)(workspace.root, patterns),
            ...pinned
        ];
        const { paths, outside } = this.followLinks(named);
        const current = await surveyWorkTree(workspace);
        const changed = [
            ...current
        ].filter(([file, { stamp }])=>baseline.get(file)?.stamp !== stamp);
        const unlisted = workspace.survey([
            ...baseline.keys()
        ].filter((file)=>!current.has(file)));
        const nowIgnored = [
            ...unlisted
        ].filter(([file, { stamp }])=>baseline.get(file)?.stamp !== stamp);
        const files = new Map([
            ...changed,
            ...nowIgnored,
            ...workspace.survey([
                ...paths,
                ...this.inherited
            ])
        ]);
        const gone = [
            ...baseline.keys(),
            ...this.inherited
        ].filter((file)=>!current.has(file) && !unlisted.has(file) && !files.has(file));
        const goneFolders = [
            ...new Set(gone.flatMap(foldersOf))
        ].filter((folder)=>!workspace.lstat(folder));
        const deleted = [
            ...new Set([
                ...gone,
                ...goneFolders
            ])
        ].filter((name)=>!this.isNewerFolder(name));
        return {
            files,
            deleted: deleted.sort(),
            outside
        };
    }
    /** A folder that was deleted in an earlier attempt, and has been made again. */ isNewerFolder(name) {
        const wasFile = this.baseline.has(name);
        return !wasFile && this.workspace.resolve(name) === name && !!this.workspace.lstat(name)?.isDirectory();
    }
    /** A file that is named through a link is carried where it really is, along with the link. */ followLinks(named) {
        const paths = [];
        const outside = [];
        for (const file of named){
            const real = this.workspace.resolve(file);
            if (real) paths.push(real);
            else if (this.workspace.lstat(file)) outside.push(file);
            if (real && real !== file) paths.push(...foldersOf(file));
        }
        return {
            paths,
            outside
        };
    }
}

;// CONCATENATED MODULE: ./.build/bundle/store/git/sweep.js
// Deletes the checkpoints of runs that GitHub can no longer re-run.



/** A run can be re-run for 30 days from its start, which is before any of its commits. One more allows for clocks. */ const keptSeconds = 31 * 24 * 3600;
const refsPerSweep = 200;
const seconds = 20;
const runOf = (ref)=>/^refs\/graphgate\/(\d+)\/[\w-]+$/.exec(ref)?.[1];
/** The oldest runs' refs. None if the remote would send their content along with their dates. */ async function candidates(repository, ownRun, via) {
    const list = [
        'ls-remote',
        ...via,
        remoteName,
        'refs/graphgate/*'
    ];
    const { output, stderr } = await repository.stream(list, {
        seconds,
        env: {
            GIT_TRACE_PACKET: '2'
        }
    }, consumers_.text);
    if (!/< fetch=.*\bfilter\b/.test(stderr)) return [];
    const others = [
        ...refsIn(output).keys()
    ].filter((ref)=>(runOf(ref) ?? ownRun) !== ownRun);
    return others.sort((a, b)=>Number(runOf(a)) - Number(runOf(b))).slice(0, refsPerSweep);
}
/** `repository` is left partial, and is of no further use. */ async function sweep(repository, ownRun) {
    const via = repository.address.local ? [
        '--upload-pack=git -c uploadpack.allowFilter=true upload-pack'
    ] : [];
    const refs = await candidates(repository, ownRun, via);
    if (refs.length === 0) return;
    const fetch = [
        'fetch',
        '--quiet',
        '--no-tags',
        '--filter=tree:0',
        ...via,
        remoteName
    ];
    await repository.git([
        ...fetch,
        ...refs.map((ref)=>`+${ref}:${ref}`)
    ], {
        seconds
    });
    const format = '--format=%(refname) %(objectname) %(committerdate:unix) %(parent)';
    const orphans = (await repository.git([
        'for-each-ref',
        format
    ])).matchAll(/^(\S+) (\w+) (\d+) $/gm);
    const old = [
        ...orphans
    ].filter(([, , , date])=>Number(date) < Date.now() / 1000 - keptSeconds);
    if (old.length === 0) return;
    const leases = old.map(([, ref, id])=>`--force-with-lease=${ref}:${id}`);
    await repository.git([
        'push',
        '--quiet',
        ...leases,
        remoteName,
        ...old.map(([, ref])=>`:${ref}`)
    ], {
        seconds
    });
}

;// CONCATENATED MODULE: ./.build/bundle/store/git/git-store.js
// Keeps a run's checkpoint in a git ref, for a job that may carry on on another runner.














const nothing = {
    journal: [],
    archives: []
};
class GitStore {
    options;
    repository;
    workspace;
    selector;
    remote;
    vault;
    cargo;
    savedEvents;
    savedAttempt = 0;
    content = nothing;
    journal = [];
    claimed = false;
    /** False while the saved files are better than those in the workspace. */ workspaceIsCurrent = true;
    noted = new Set();
    constructor(options, repository, workspace, selector, seal){
        this.options = options;
        this.repository = repository;
        this.workspace = workspace;
        this.selector = selector;
        this.remote = new RemoteRef(repository, seal.ref);
        this.vault = new Vault(repository, seal);
        this.cargo = new Cargo(this.vault, workspace);
    }
    /** Reads and authenticates the checkpoint, if there is one. Changes nothing on the remote or in the workspace. */ static async open(options) {
        const seal = new Seal(options.key, refFor(options));
        let repository;
        try {
            repository = await Repository.create(options.scratch, addressOf(options));
            const workspace = new Workspace(options.workspace, repository.folder);
            const store = new GitStore(options, repository, workspace, await Selector.from(workspace), seal);
            await store.read();
            return store;
        } catch (error) {
            await repository?.remove();
            throw error instanceof refusal/* Refusal */.P ? error : new refusal/* Refusal */.P(`cannot open the checkpoint: ${(0,refusal/* messageOf */.b)(error)}`);
        }
    }
    /** What an earlier attempt saved. */ get events() {
        return this.savedEvents;
    }
    async claim() {
        if (this.savedAttempt >= this.options.attempt) {
            throw new ports/* RunTaken */.d(`another runner has taken this run: attempt ${this.savedAttempt} has claimed it already`);
        }
        await this.push(this.content);
        this.claimed = true;
    }
    async restore(patterns, pinned = []) {
        try {
            const { files, deleted } = await this.cargo.unload(this.content);
            this.selector.inherited = [
                ...files,
                ...deleted
            ];
            this.workspaceIsCurrent = true;
            return {
                events: this.savedEvents ?? [],
                files: await this.hashesAmong(new Set(files), patterns, pinned)
            };
        } catch (error) {
            throw new refusal/* Refusal */.P(`cannot restore the checkpoint's files: ${(0,refusal/* messageOf */.b)(error)}`);
        }
    }
    /** Forgets the saved run. The next push replaces it. */ startOver() {
        this.savedEvents = undefined;
        this.journal = [];
        this.content = nothing;
        this.selector.inherited = [];
        this.workspaceIsCurrent = true;
    }
    append(events) {
        for (const event of events){
            this.journal.push(event);
            // A setup node may have spoilt the files, and the next resume must start from the same place.
            if (event.type === 'resume_failed') this.workspaceIsCurrent = false;
        }
    }
    async save({ record, patterns, pinned, shown }) {
        // The run goes on during the save, so all that is needed of it is read before the first wait.
        const events = [
            ...this.journal
        ];
        const finished = record.status === 'succeeded' || record.isOver;
        const suspended = record.status === 'suspended';
        if (!this.claimed) await this.claim();
        const journal = finished ? await extendJournal(this.vault, [], resultOf(events)) : await extendJournal(this.vault, this.content.journal, events);
        const room = sizeLimit - bytesOf(journal);
        if (room < 0) throw new refusal/* Refusal */.P('the checkpoint is too large: its journal alone is over 90 MiB compressed');
        if (suspended) await this.noteUnmatched(patterns);
        const { index, archives } = finished ? nothing : await this.files(patterns, [
            ...pinned,
            ...shown
        ], room);
        await this.push({
            journal,
            index,
            archives
        });
    }
    /** Best effort: what it cannot delete, a later run will. */ async sweep() {
        let partial;
        try {
            partial = await Repository.create(this.repository.folder, this.repository.address);
            await sweep(partial, this.options.workflowRun);
        } catch  {
            this.options.note('Old checkpoints could not be cleared away; a later run will try again.');
        } finally{
            await partial?.remove();
        }
    }
    close() {
        return this.repository.remove();
    }
    async read() {
        const commit = await this.remote.fetch();
        if (!commit) return;
        const { attempt, ...content } = await this.vault.open(commit);
        this.savedAttempt = attempt;
        this.content = content;
        if (content.journal.length === 0) return;
        this.savedEvents = await readJournal(this.vault, content.journal, `the checkpoint at ${this.remote.name}`);
        this.journal = [
            ...this.savedEvents
        ];
        this.workspaceIsCurrent = false;
    }
    async push(content) {
        await this.remote.swap(await this.vault.commit({
            ...content,
            attempt: this.options.attempt
        }));
        this.content = content;
    }
    async files(patterns, pinned, room) {
        if (!this.workspaceIsCurrent) return this.content;
        const selection = await this.selector.select(patterns, pinned);
        const [outside] = selection.outside;
        if (outside) this.noteOnce(`The checkpoint leaves out files that lie outside the workspace, such as "${outside}".`);
        return this.cargo.load(selection, room);
    }
    async hashesAmong(restored, patterns, pinned) {
        const { root } = this.workspace;
        const exact = pinned.map((file)=>out.escapePath(file));
        const hashes = Object.entries({
            ...await (0,store_files.hashFiles)(root, patterns),
            ...await (0,store_files.hashFiles)(root, exact)
        });
        return Object.fromEntries(hashes.filter(([file])=>restored.has(this.workspace.resolve(file) ?? '')));
    }
    async noteUnmatched(patterns) {
        const exclusions = patterns.filter((pattern)=>pattern.startsWith('!'));
        for (const pattern of patterns.filter((one)=>!one.startsWith('!'))){
            const files = await (0,store_files.matchingFiles)(this.workspace.root, [
                pattern,
                ...exclusions
            ]);
            if (files.length === 0) this.noteOnce(`The checkpoint.files pattern "${pattern}" matches nothing.`);
        }
    }
    noteOnce(text) {
        if (!this.noted.has(text)) this.options.note(text);
        this.noted.add(text);
    }
}


/***/ })

};
