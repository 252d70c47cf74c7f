// A scratch folder in which tests use the real programs, as a user would.
import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

export const programPath = (name) => path.join(process.env.TEST_PROGRAMS, name, 'index.js');

/** A shell body that adds its node's id to the file that `Workspace.trace` reads. */
export const traced = 'echo "$GRAPHGATE_NODE" >> trace';

/** A shell body that holds its node until `file` exists, so that a test can order events without sleeping. */
export const heldUntil = (file) => `until [ -e ${file} ]; do sleep 0.02; done`;

export async function eventually(condition) {
  const deadline = Date.now() + 30_000;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`never became true: ${condition}`);
    await sleep(15);
  }
}

const live = new Set();
afterAll(() => live.forEach((child) => child.kill('SIGTERM')));

export class Workspace {
  dir = fs.mkdtempSync(path.join(process.env.TEST_SCRATCH, 'w-'));

  /** `graph` becomes graph.yml. It and each of `files` may be text, bytes or a value to write as JSON. */
  constructor(graph, files = {}) {
    if (graph !== undefined) this.write('graph.yml', graph);
    for (const [name, content] of Object.entries(files)) this.write(name, content);
  }

  path(name) {
    return path.join(this.dir, name);
  }

  write(name, content) {
    const raw = typeof content === 'string' || Buffer.isBuffer(content);
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), raw ? content : JSON.stringify(content, null, 2));
  }

  has(name) {
    return fs.existsSync(this.path(name));
  }

  read(name) {
    return fs.readFileSync(this.path(name), 'utf8');
  }

  trace() {
    return this.has('trace') ? this.read('trace').trimEnd().split('\n') : [];
  }

  /** Resolves when the program ends. Until then the promise offers `child`, and `printed()` for its output so far. */
  spawn(file, args, env = {}, stdin = 'ignore') {
    const child = spawn(file, args, {
      cwd: this.dir,
      env: { PATH: process.env.PATH, HOME: this.dir, ...env },
      stdio: [stdin, 'pipe', 'pipe'],
    });
    live.add(child);
    let stdout = '';
    let stderr = '';
    child.stdout.setEncoding('utf8').on('data', (text) => (stdout += text));
    child.stderr.setEncoding('utf8').on('data', (text) => (stderr += text));
    const ending = new Promise((resolve, reject) => {
      child.on('error', reject).on('close', (code) => {
        live.delete(child);
        resolve({ code, stdout, stderr, printed: stdout + stderr });
      });
    });
    return Object.assign(ending, { child, printed: () => stdout + stderr });
  }

  cli(args, env) {
    return this.spawn(process.execPath, [programPath('cli'), ...args], env);
  }

  /** As `cli`, with `--json`. The result also has the document as `json`, and each node's status in `statuses`. */
  cliJson(args, env) {
    const started = this.cli([...args, '--json'], env);
    const parsed = started.then((result) => {
      if (!result.stdout) throw new Error(`no JSON document, exit ${result.code}: ${result.stderr}`);
      const json = JSON.parse(result.stdout);
      const statuses = Object.fromEntries(Object.entries(json.nodes).map(([id, node]) => [id, node.status]));
      return { ...result, json, statuses };
    });
    return Object.assign(parsed, { child: started.child, printed: started.printed });
  }

  run(args = [], env) {
    return this.cliJson(['run', 'graph.yml', ...args], env);
  }
}
