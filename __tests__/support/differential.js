// Runs generated graphs twice, in place and with a new runner after every gate, and compares what they saw and did.
//   node __tests__/support/differential.js FIRST_SEED COUNT [--shrink]
// The counts go to stdout as JSON, and each failing graph to stderr. --shrink first drops the lines that it can.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { Writable } from 'node:stream';
import { pathToFileURL } from 'node:url';
import YAML from 'yaml';
import {
  CHECKOUT,
  EARLIER_STEP,
  EXCLUDED_FILE,
  LOGIN_FILE,
  findStoppingGate,
  generateCase,
  toGraph,
} from './workspace-generator.js';

const [firstSeed, count] = process.argv.slice(2, 4).map(Number);
if (!Number.isInteger(firstSeed) || !Number.isInteger(count)) {
  console.error('usage: node differential.js FIRST_SEED COUNT [--shrink]');
  process.exit(2);
}

const scratch = fs.realpathSync(
  fs.mkdtempSync(path.join(process.env.TEST_SCRATCH ?? os.tmpdir(), 'graphgate-differential-')),
);
const inScratch = (...names) => path.join(scratch, ...names);
const remove = (folder) => fs.rmSync(folder, { recursive: true, force: true });
process.on('exit', () => remove(scratch));

const programs = process.env.TEST_PROGRAMS ?? (await transpileSources());
const load = (module) => import(pathToFileURL(path.join(programs, module)).href);
const { openGraph, runSession } = await load('session/session.js');
const { GitStore } = await load('checkpoint/git/git-store.js');
const { LogPrinter } = await load('logs/printer.js');
const { Redactor } = await load('secrets/redactor.js');

/** Another process does it, since this one starts its children faster without the compiler in memory. */
async function transpileSources() {
  const folder = path.resolve(import.meta.dirname, `../../.build/differential-${process.pid}`);
  const script = `(await import(process.argv[1])).transpile(process.argv[2])`;
  const transpiler = new URL('../../scripts/transpile.js', import.meta.url).href;
  process.on('exit', () => remove(folder));
  execFileSync(process.execPath, ['--input-type=module', '-e', script, transpiler, folder]);
  return folder;
}

function git(cwd, ...args) {
  return execFileSync('git', args, { cwd, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
}

function writeFile(file, text) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text);
}

/** Makes the remote and the runner that every case copies. Fixed dates give a commit the same id in both runs. */
function makeTemplates() {
  const config = '[user]\nname = t\nemail = t@example.com\n[maintenance]\nauto = false\n[gc]\nauto = 0\n';
  writeFile(inScratch('gitconfig'), config);
  Object.assign(process.env, {
    GIT_CONFIG_GLOBAL: inScratch('gitconfig'),
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_AUTHOR_DATE: '2020-01-01T00:00:00Z',
    GIT_COMMITTER_DATE: '2020-01-01T00:00:00Z',
    LC_ALL: 'C',
  });
  const source = inScratch('source');
  for (const [file, text] of Object.entries(CHECKOUT)) writeFile(path.join(source, file), text);
  git(source, 'init', '--template=', '--initial-branch=main');
  git(source, 'add', '.');
  git(source, 'commit', '-m', 'first');
  git(source, 'tag', 'released');
  git(source, 'repack', '-adn');
  git(scratch, 'clone', '--template=', '--bare', source, 'remote.git');
  git(scratch, 'clone', '--template=', 'remote.git', 'template/workspace');
  fs.renameSync(inScratch('remote.git'), inScratch('template.git'));
  fs.mkdirSync(inScratch('template/home'));
  for (const [file, text] of Object.entries(EARLIER_STEP)) {
    const place = file.startsWith('$') ? file.replace('$RUNNER_TEMP', 'temp') : `workspace/${file}`;
    writeFile(inScratch('template', place), text);
  }
  return git(source, 'rev-parse', 'HEAD');
}

/** A new machine with a fresh clone, in a folder that no other has had. It becomes this process's environment. */
class Runner {
  static made = 0;

  constructor() {
    this.name = `runner-${++Runner.made}-of-the-job`;
    this.folder = inScratch(this.name);
    const inFolder = (name) => path.join(this.folder, name);
    [this.workspace, this.temp, this.shipped] = ['workspace', 'temp', 'shipped'].map(inFolder);
    fs.cpSync(inScratch('template'), this.folder, { recursive: true });
    fs.writeFileSync(this.shipped, '');
    Object.assign(process.env, {
      GITHUB_WORKSPACE: this.workspace,
      PWD: this.workspace,
      RUNNER_TEMP: this.temp,
      RUNNER_NAME: this.name,
      HOME: inFolder('home'),
      SHIPPED: this.shipped,
    });
    process.chdir(this.workspace);
  }

  /** Hides the name of this runner. That of an earlier one stays, and so counts as a difference. */
  read(file) {
    return fs.readFileSync(file, 'utf8').replaceAll(this.name, 'this-runner');
  }

  *describeTree(folder, label) {
    for (const name of fs.readdirSync(folder)) {
      const [file, shown] = [path.join(folder, name), label + name];
      const isTheStores = folder === this.temp && name.startsWith('checkpoint-');
      if (shown === '.git' || shown === EXCLUDED_FILE || isTheStores) continue;
      const stats = fs.lstatSync(file);
      const mode = (stats.mode & 0o7777).toString(8);
      if (stats.isSymbolicLink()) yield `${shown}: link to ${fs.readlinkSync(file)}`;
      else if (stats.isFile()) yield `${shown}: file ${mode} ${JSON.stringify(this.read(file))}`;
      else yield* [`${shown}: folder ${mode}`, ...this.describeTree(file, `${shown}/`)];
    }
  }

  /** Returns a line for each fact about the files and git. It changes nothing, not even the index's cached times. */
  describe() {
    const ask = (label, ...args) =>
      git(this.workspace, '--no-optional-locks', ...args)
        .split('\n')
        .map((line) => `${label}: ${line}`);
    return [
      ...this.describeTree(this.workspace, ''),
      ...this.describeTree(this.temp, '$RUNNER_TEMP/'),
      // This has HEAD, and the mode and id of each entry in which the index differs from HEAD.
      ...ask('git status', 'status', '--porcelain=v2', '--branch', '--no-renames', '--untracked-files=all'),
      ...ask('git refs', 'for-each-ref'),
    ];
  }

  /** Throws if a ref or the index needs an object that is missing. */
  checkObjects() {
    git(this.workspace, 'rev-list', '--quiet', '--objects', '--all', '--indexed-objects');
  }

  destroy() {
    process.chdir(scratch);
    remove(this.folder);
  }
}

/** Approves the given gates at once, and suspends the run at any other. */
function createController(approved, facts) {
  let noteWaiting;
  const waiting = new Promise((resolve) => (noteWaiting = resolve));
  let suspensions = 0;
  return {
    async ask({ node, round }) {
      if (!approved.includes(node)) return new Promise(() => noteWaiting());
      facts.push(`approved ${node} in round ${round}`);
      const at = new Date().toISOString();
      return { decision: { status: 'approved', by: ['alice'], reason: null, fields: {}, at }, used: [node] };
    },
    resolve: ({ task }) => Promise.reject(new Error(`${task} is in doubt`)),
    async suspension(signal) {
      await waiting;
      if (!signal.aborted && ++suspensions > 1) throw new Error('the run could not suspend');
    },
  };
}

function openStore(graph, runner, attempt, note) {
  return GitStore.open({
    key: 'a key for tests, which protects nothing',
    remote: inScratch('remote.git'),
    serverUrl: 'http://127.0.0.1:1',
    workspace: runner.workspace,
    temp: runner.temp,
    workflowRun: '1',
    attempt,
    job: 'deploy',
    graphPath: 'graph.json',
    name: graph.name,
    graph,
    note,
  });
}

/**
 * Runs one attempt of the job on a new runner, with a store if it has an `attempt` number. Adds what it sees to
 * `seen`, by moment, and returns how it ended.
 */
async function runJob({ graph, hash }, approved, seen, attempt) {
  const runner = new Runner();
  const redactor = new Redactor();
  let log = '';
  const output = new Writable({
    write(chunk, _, done) {
      log += chunk;
      done();
    },
  });
  const printer = new LogPrinter({ output, mode: 'live', inActions: false, colour: false, redactor });
  const shipped = (seen['in what shipped'] ??= []);
  let store;
  try {
    if (attempt) store = await openStore(graph, runner, attempt, (text) => printer.note(text));
    await store?.claim();
    const saved = store?.events && (await store.restore({ isStale: false }));
    const { record } = await runSession({
      graph,
      inputs: {},
      github: {},
      runId: 'differential',
      origin: { file: 'graph.json', graph_hash: hash, commit },
      controller: createController(approved, shipped),
      redactor,
      printer,
      store,
      saved,
      onEvent({ type, node }) {
        if (type === 'node_start' && node.startsWith('ship')) seen[`before ${node}`] = runner.describe();
      },
    });
    if (record.status === 'succeeded') {
      seen['at the end'] = runner.describe();
      runner.checkObjects();
    }
    return { status: record.status, reason: record.reason, log };
  } catch (error) {
    return { status: 'refused', reason: error.message, log };
  } finally {
    await store?.close();
    shipped.push(...runner.read(runner.shipped).split('\n').filter(Boolean));
    runner.destroy();
  }
}

/** Returns the lines that only one side has, counting repeats. */
function listDifferences(inPlace, resumed) {
  const extra = [...resumed];
  const missing = inPlace.filter((line) => !extra.includes(line) || !extra.splice(extra.indexOf(line), 1));
  return [...missing.map((line) => `in place: ${line}`), ...extra.map((line) => `resumed:  ${line}`)];
}

/** Returns the `verdict`, which is equal, stopped or failed, and for a failure its `kind` and `details`. */
async function judge(testCase) {
  const failure = (kind, ...details) => ({ verdict: 'failed', kind, details });
  fs.writeFileSync(inScratch('graph.json'), JSON.stringify(toGraph(testCase)));
  const opened = openGraph(inScratch('graph.json'), false);
  const gates = testCase.nodes.filter(({ kind }) => kind === 'gate').map(({ id }) => id);
  const [inPlace, resumed] = [{}, {}];
  const reference = await runJob(opened, gates, inPlace);
  if (reference.status !== 'succeeded')
    return failure('the run in place failed', reference.reason, reference.log);

  remove(inScratch('remote.git'));
  fs.cpSync(inScratch('template.git'), inScratch('remote.git'), { recursive: true });
  let ending = await runJob(opened, [], resumed, 1);
  let resumes = 0;
  while (ending.status === 'suspended' && resumes < gates.length) {
    ending = await runJob(opened, [gates[resumes++]], resumed, resumes + 1);
  }

  const hasFinished = ending.status === 'succeeded';
  const stoppingGate = findStoppingGate(testCase);
  const moments = Object.keys(inPlace).filter((moment) => moment.startsWith('before') && moment in resumed);
  if (hasFinished && stoppingGate) return failure('an edited login did not stop the run');
  for (const moment of hasFinished ? Object.keys(inPlace) : moments) {
    const differences = listDifferences(inPlace[moment], resumed[moment] ?? []);
    if (differences.length > 0) return failure(`the runs differ ${moment}`, ...differences);
  }
  if (hasFinished && resumes < gates.length) return failure('the run did not suspend at every gate');
  if (hasFinished) return { verdict: 'equal', resumes, moments: moments.length };
  const isDue = resumes > 0 && gates[resumes - 1] === stoppingGate && moments.length === resumes - 1;
  if (isDue && ending.reason?.includes(LOGIN_FILE))
    return { verdict: 'stopped', resumes, moments: moments.length };
  return failure(`attempt ${resumes + 1} ended ${ending.status}`, ending.reason, ending.log);
}

/** Drops each line of script without which the case still fails in the same way. Changes `testCase`. */
async function shrink(testCase, result) {
  let smallest = result;
  for (const node of testCase.nodes.toReversed()) {
    for (let index = node.lines.length - 1; index >= 0; index--) {
      const { lines } = node;
      node.lines = lines.toSpliced(index, 1);
      const next = await judge(testCase);
      if (next.kind === result.kind) smallest = next;
      else node.lines = lines;
    }
  }
  return smallest;
}

const commit = makeTemplates();
const counts = { ran: 0, equal: 0, stopped: 0, failed: 0, resumes: 0, shipsCompared: 0, failedSeeds: [] };
for (let seed = firstSeed; seed < firstSeed + count; seed++) {
  const testCase = generateCase(seed);
  const result = await judge(testCase);
  counts.ran++;
  counts[result.verdict]++;
  counts.resumes += result.resumes ?? 0;
  counts.shipsCompared += result.moments ?? 0;
  if (result.verdict !== 'failed') continue;
  counts.failedSeeds.push(seed);
  const { kind, details } = process.argv.includes('--shrink') ? await shrink(testCase, result) : result;
  const script = YAML.stringify(toGraph(testCase), { lineWidth: 0, aliasDuplicateObjects: false });
  console.error([`Seed ${seed}: ${kind}`, ...details, script].join('\n'));
}
console.log(JSON.stringify(counts));
process.exitCode = counts.failed > 0 ? 1 : 0;
