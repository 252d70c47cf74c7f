// Runs one attempt of a job in the current folder, and prints its time: checkpoint.js SOURCES GRAPH REMOTE ATTEMPT
// Attempt 1 suspends at the gate and attempt 2 resumes. Attempt 0 has no store, and is approved in place.
import path from 'node:path';
import { pathToFileURL } from 'node:url';

const [sources, file, remote] = process.argv.slice(2);
const attempt = Number(process.argv[5]);
const load = (module) => import(pathToFileURL(path.join(sources, module)).href);
const { openGraph, runSession } = await load('session/session.js');
const { LogPrinter } = await load('logs/printer.js');
const { Redactor } = await load('secrets/redactor.js');
const { GitStore } = attempt > 0 ? await load('checkpoint/git/git-store.js') : {};

const { graph, hash } = openGraph(file, false);
const redactor = new Redactor();
const printer = new LogPrinter({
  output: process.stderr,
  mode: 'live',
  inActions: false,
  colour: false,
  redactor,
});
const decision = {
  status: 'approved',
  by: ['alice'],
  reason: null,
  fields: {},
  at: new Date().toISOString(),
};
let suspensions = 0;
const approving = { ask: async () => ({ decision, used: [] }) };
const suspending = {
  ask: () => new Promise(() => {}),
  async suspension() {
    if (++suspensions > 1) throw new Error('the run could not suspend');
  },
};

const began = performance.now();
const store = await GitStore?.open({
  key: 'k'.repeat(32),
  remote,
  serverUrl: 'http://127.0.0.1:1',
  workspace: process.cwd(),
  temp: process.env.RUNNER_TEMP,
  workflowRun: '1',
  attempt,
  job: 'deploy',
  graphPath: 'graph.json',
  name: graph.name,
  graph,
  note: console.error,
});
await store?.claim();
const { record } = await runSession({
  graph,
  inputs: {},
  github: {},
  runId: 'bench',
  origin: { file, graph_hash: hash, commit: null },
  controller: attempt === 1 ? suspending : approving,
  redactor,
  printer,
  store,
  saved: store?.events && (await store.restore({ isStale: false })),
});
await store?.close();
const ms = performance.now() - began;

if (record.status !== (attempt === 1 ? 'suspended' : 'succeeded')) {
  throw new Error(`attempt ${attempt} ended ${record.status}: ${record.reason}`);
}
console.log(JSON.stringify({ ms, peak: process.resourceUsage().maxRSS }));
