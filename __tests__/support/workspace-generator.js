// Generates graphs whose nodes change files, git and the environment, for the differential test of resuming.
// A model of the file tree keeps every script valid. It is never used to judge a result.
import path from 'node:path';
import { diceOf } from './dice.js';

const TEMP = '$RUNNER_TEMP';

/** The committed files, each with its content. */
export const CHECKOUT = {
  '.gitignore': 'dist\nnode_modules\ncache\n*.log\n*.local\n',
  VERSION: '1.0\n',
  'src/a': 'v000\n',
  'src/b': 'source\r\n',
  'src/c/a': 'nested\n',
  'docs/a': 'manual\n',
  'docs/.env': 'example\n',
};

/** What an earlier step of the job leaves on every runner, outside git. */
export const EARLIER_STEP = { 'dist/.env': 'leftover\n', [`${TEMP}/tools/a`]: 'downloaded\n' };

/** Written by nodes, but excluded from checkpoints. No node reads it. */
export const EXCLUDED_FILE = 'cache/junk';

/** Its content differs on each runner. */
export const LOGIN_FILE = 'login.local';

/** Parallel branches divide these among themselves, so that they never touch the same path. */
const ROOTS = ['VERSION', 'src', 'docs', 'out', 'dist', 'node_modules', `${TEMP}/tools`, `${TEMP}/work`];
const NAMES = ['a', 'b', 'c', '.env', 'run.log', 'two wörds'];

const isWithin = (file, folder) => file === folder || file.startsWith(`${folder}/`);

function ancestorsOf(file) {
  const parent = path.posix.dirname(file);
  return parent === '.' || parent === TEMP ? [] : [...ancestorsOf(parent), parent];
}

/** Writes shell commands, and tracks what they leave behind. */
class ScriptWriter {
  /** By path: its `type`, and for a file whose time is predictable, the stage that wrote it. */
  tree = new Map();
  /** The names of exported variables, of tools on the exported PATH, and of refs that can be deleted. */
  variables = [];
  tools = [];
  refs = [];
  stage = 0;
  serial = 0;
  roots = ROOTS;

  constructor(dice) {
    this.dice = dice;
    for (const file of Object.keys({ ...CHECKOUT, ...EARLIER_STEP })) {
      this.claim(file, { type: 'file', stage: 0 });
    }
  }

  /** Always four characters, so that an edit often keeps a file's size. */
  token() {
    return `v${String(++this.serial).padStart(3, '0')}`;
  }

  existing(...types) {
    const isOurs = (file) => this.roots.some((root) => isWithin(file, root));
    const found = [...this.tree].filter(([file, { type }]) => types.includes(type) && isOurs(file));
    return this.dice.pick(found)?.[0];
  }

  anyPath() {
    const { pick } = this.dice;
    return [pick(this.roots), ...Array.from({ length: pick([0, 1, 1, 1, 1, 2, 2]) }, () => pick(NAMES))].join(
      '/',
    );
  }

  forget(target) {
    for (const file of this.tree.keys()) if (isWithin(file, target)) this.tree.delete(file);
  }

  /** Records an entry at `target`. Returns the commands that clear the way for it, ending in a separator. */
  claim(target, entry) {
    const parents = ancestorsOf(target);
    const missing = parents.filter((parent) => this.tree.get(parent)?.type !== 'folder');
    const obstacle = [...missing, target].find((file) => this.tree.has(file));
    this.forget(obstacle ?? target);
    for (const parent of missing) this.tree.set(parent, { type: 'folder' });
    this.tree.set(target, entry);
    return (
      (obstacle ? `rm -rf "${obstacle}"; ` : '') +
      (missing.length > 0 ? `mkdir -p "${parents.at(-1)}"; ` : '')
    );
  }

  /** Puts the value of a shell word into a new file. */
  write(target, word) {
    return `text=${word}; ${this.claim(target, { type: 'file', stage: this.stage })}echo "$text" > "${target}"`;
  }

  /** Changes an existing file in place, if there is one. */
  rewrite(command) {
    const file = this.existing('file');
    if (file) this.tree.set(file, { type: 'file', stage: this.stage });
    return file && command(`"${file}"`);
  }

  rename() {
    const [from, to] = [this.existing('file', 'folder', 'link'), this.anyPath()];
    if (!from || isWithin(from, to) || isWithin(to, from)) return undefined;
    const moved = [...this.tree].filter(([file]) => isWithin(file, from));
    const clearing = this.claim(to, {});
    this.forget(from);
    for (const [file, { type }] of moved) this.tree.set(to + file.slice(from.length), { type });
    return `${clearing}mv "${from}" "${to}"`;
  }

  newRef(kind) {
    const name = this.token();
    this.refs.push(`refs/${kind}/${name}`);
    return name;
  }

  /** A file and one that was written in a later stage, as make would compare them. */
  sourceAndProduct() {
    const timed = [...this.tree].filter(([, { stage }]) => stage !== undefined);
    const product = this.dice.pick(timed.filter(([, { stage }]) => stage > 0));
    const source = product && this.dice.pick(timed.filter(([, { stage }]) => stage < product[1].stage));
    return source && [source[0], product[0]];
  }
}

// Each operation returns a line of shell, or undefined if the tree has nothing for it to work on.
const fileOperations = {
  create: (w) => w.write(w.anyPath(), w.token()),
  edit: (w) => w.rewrite((file) => `echo ${w.token()} > ${file}`),
  append: (w) => w.rewrite((file) => `echo ${w.token()} >> ${file}`),
  rename: (w) => w.rename(),
  remove(w) {
    const target = w.existing('file', 'folder', 'link');
    if (target) w.forget(target);
    return target && `rm -r "${target}"`;
  },
  chmod(w) {
    const target = w.existing('file', 'folder');
    if (!target) return undefined;
    const { type } = w.tree.get(target);
    w.tree.set(target, { type });
    return `chmod ${w.dice.pick(type === 'file' ? [600, 644, 664, 755] : [700, 755, 775])} "${target}"`;
  },
  link(w) {
    const target = w.anyPath();
    return `${w.claim(target, { type: 'link' })}ln -s "${w.dice.pick([...NAMES, '../src'])}" "${target}"`;
  },
  emptyFolder(w) {
    const target = w.anyPath();
    return `${w.claim(target, { type: 'folder' })}mkdir "${target}"`;
  },
  fileToFolder(w) {
    const file = w.existing('file', 'link');
    return file && w.write(`${file}/${w.dice.pick(NAMES)}`, w.token());
  },
  folderToFile(w) {
    const folder = w.existing('folder');
    return folder && w.write(folder, w.token());
  },
};

const readingOperations = {
  suffix: (w) => w.rewrite((file) => `text=$(<${file}); echo "$text-ci" > ${file}`),
  copy(w) {
    const source = w.existing('file');
    return source && w.write(w.anyPath(), `$(<"${source}")`);
  },
  list(w) {
    const folder = w.existing('folder');
    return folder && w.write(w.anyPath(), `$(ls -AFR "${folder}" | grep -v :$ || true)`);
  },
};

// These read or change what all branches share, so no node uses them while another may be running.
const sharedReadingOperations = {
  readHead: (w) => w.write(w.anyPath(), '$(git log -1 --format="%H %D")'),
  readStatus: (w) => w.write(w.anyPath(), '$(git status --porcelain --branch)'),
  readVariable(w) {
    const name = w.dice.pick(w.variables);
    return name && w.write(w.anyPath(), `$(cat "$${name}" 2>/dev/null || echo none)`);
  },
};

const sharedOperations = {
  stageAll: () => 'git add -A',
  stageOne(w) {
    const file = w.existing('file', 'link');
    return file && !file.startsWith(TEMP) ? `git add -f "${file}"` : undefined;
  },
  unstage: (w) => w.dice.pick(['git reset -q', 'git rm -qrf --cached --ignore-unmatch docs']),
  commit: (w) => `git commit -q --allow-empty ${w.dice.pick(['', '-a ', '--amend '])}-m ${w.token()}`,
  commitAll: (w) => `git add -A; git commit -q --allow-empty -m ${w.token()}`,
  tag: (w) => `git tag ${w.dice.pick(['', '-m annotated '])}${w.newRef('tags')}`,
  branch: (w) => `git branch ${w.newRef('heads')}`,
  switchBranch: (w) => `git checkout -q ${w.dice.chance(0.3) ? '--detach' : `-b ${w.token()}`}`,
  deleteRef: (w) => `git update-ref -d ${w.dice.pick([...w.refs, 'refs/tags/released'])}`,
  exportVariable(w) {
    const [name, file] = [`PLACE_${w.token()}`, w.existing('file')];
    if (file) w.variables.push(name);
    return file && `echo "${name}=${absolute(file)}" >> "$GITHUB_ENV"`;
  },
  exportPath(w) {
    const name = w.token();
    const folder = absolute(w.dice.pick([`bin-${name}`, `${TEMP}/bin-${name}`]));
    w.tools.push(name);
    const tool = `"${folder}/${name}"`;
    return `mkdir "${folder}"; echo 'echo "$0"' > ${tool}; chmod +x ${tool}; echo "${folder}" >> "$GITHUB_PATH"`;
  },
};

const absolute = (file) => (file.startsWith(TEMP) ? file : `$PWD/${file}`);

export const OPERATIONS = Object.keys({
  ...fileOperations,
  ...readingOperations,
  ...sharedReadingOperations,
  ...sharedOperations,
});

class GraphWriter {
  nodes = [];
  /** The operations that the scripts use, by name. */
  operations = [];
  /** What the next stage comes after. */
  ends = [];

  constructor(dice) {
    this.dice = dice;
    this.scripts = new ScriptWriter(dice);
  }

  add(kind, after, lines = []) {
    const node = { id: `${kind}${this.nodes.length + 1}`, kind, after, lines };
    this.nodes.push(node);
    return node;
  }

  operation(operations) {
    const [name, operate] = this.dice.pick(Object.entries(operations));
    const line = operate(this.scripts);
    if (line) this.operations.push(name);
    return line ?? [];
  }

  work(kind, after, isAlone) {
    const { between, chance } = this.dice;
    const reading = { ...readingOperations, ...(isAlone && sharedReadingOperations) };
    const choose = () =>
      isAlone && chance(0.3) ? sharedOperations : chance(0.15) ? reading : fileOperations;
    const lines = [
      kind === 'setup' ? this.operation(reading) : [],
      ...Array.from({ length: between(1, 5) }, () => this.operation(choose())),
    ];
    return this.add(kind, after, lines.flat());
  }

  anyKind() {
    return this.dice.chance(0.4) ? 'setup' : 'work';
  }

  addStep(kind = this.anyKind()) {
    this.scripts.stage++;
    const node = this.work(kind, this.ends, true);
    this.ends = [node.id];
    return node;
  }

  /** Returns the id of the branch's last node, in a list. */
  addBranch(roots) {
    this.scripts.roots = roots;
    let after = this.ends;
    for (let left = this.dice.between(1, 2); left > 0; left--)
      after = [this.work(this.anyKind(), after, false).id];
    this.scripts.roots = ROOTS;
    return after;
  }

  addFork() {
    this.scripts.stage++;
    const left = ROOTS.filter((_, index) => index === 0 || (index > 1 && this.dice.chance(0.5)));
    const right = ROOTS.filter((root) => !left.includes(root));
    this.ends = [left, right].flatMap((roots) => this.addBranch(roots));
  }

  /** A gate, at times with a branch beside it, and the side effect that it guards. */
  addGate() {
    this.scripts.stage++;
    const beside = this.dice.chance(0.15) ? this.addBranch(ROOTS) : [];
    const gate = this.add('gate', this.ends);
    const { variables, tools } = this.scripts;
    const [source, product] = this.scripts.sourceAndProduct() ?? [];
    const shipped = [
      ...variables.map((name) => `echo "${name}=$${name}"`),
      ...tools.map((name) => `${name} 2>&1 || true`),
      ...(product ? [`if [ "${source}" -nt "${product}" ]; then echo "make rebuilds ${product}"; fi`] : []),
    ];
    const lines = shipped.map((command) => `{ ${command}; } >> "$SHIPPED"`);
    this.ends = [this.add('ship', [gate.id, ...beside], lines).id];
  }
}

/**
 * Returns `nodes` in an order in which they could run, each with its `kind` (setup, work, gate or ship) and its
 * script's `lines`. Also returns the graph's `checkpoint` key, and the names of the `operations` that it uses.
 */
export function generateCase(seed) {
  const dice = diceOf('workspace', seed);
  const graph = new GraphWriter(dice);
  const login = dice.chance(0.08) && dice.pick([LOGIN_FILE, `${TEMP}/${LOGIN_FILE}`]);
  const hasCache = dice.chance(0.15);
  if (login) graph.addStep('setup').lines.push(`echo "token for $RUNNER_NAME" > "${login}"`);
  if (hasCache)
    graph.addStep('work').lines.push(`mkdir cache; echo x > ${EXCLUDED_FILE}; echo y > cache/kept`);
  for (let gates = dice.pick([1, 1, 1, 2, 2, 3]), least = 1; gates > 0; gates--, least = 0) {
    for (let stages = dice.between(least, least + 2); stages > 0; stages--) {
      if (dice.chance(0.15)) graph.addFork();
      else graph.addStep();
    }
    if (login && dice.chance(0.3)) graph.addStep('work').lines.push(`echo "registry" >> "${login}"`);
    graph.addGate();
  }
  if (dice.chance(0.4)) graph.addStep();
  const checkpoint = hasCache ? { files: ['cache/kept'], exclude: ['cache'] } : undefined;
  return { nodes: graph.nodes, checkpoint, operations: graph.operations };
}

/** Returns the gate after which a resume must stop, because an ordinary node has edited the login before it. */
export function findStoppingGate({ nodes }) {
  const touchesLogin = (kind) => (node) =>
    node.kind === kind && node.lines.some((line) => line.includes(LOGIN_FILE));
  const edit = nodes.findIndex(touchesLogin('work'));
  if (edit < 0 || !nodes.some(touchesLogin('setup'))) return undefined;
  return nodes.slice(edit).find(({ kind }) => kind === 'gate')?.id;
}

/** Returns the graph as a file would hold it. Every node but a setup node signs `$SHIPPED`, to show that it ran once. */
export function toGraph({ nodes, checkpoint }) {
  const describe = ({ id, kind, after, lines }) => {
    const waits = after.length > 0 && { after };
    if (kind === 'gate') return { ...waits, approval: {} };
    if (kind === 'setup') return { ...waits, setup: true, run: lines.join('\n') || 'true' };
    const run = [...lines, `echo "ran ${id}" >> "$SHIPPED"`].join('\n');
    return { ...waits, side_effects: kind === 'ship' ? ['production'] : [], run };
  };
  return { checkpoint, nodes: Object.fromEntries(nodes.map((node) => [node.id, describe(node)])) };
}
