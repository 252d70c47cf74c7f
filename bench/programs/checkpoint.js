// Times the git store, with the remote and the workspaces in the current folder: checkpoint.js save|restore SOURCES
import path from 'node:path';
import { pathToFileURL } from 'node:url';

const [step, sources] = process.argv.slice(2);
const { GitStore } = await import(pathToFileURL(path.join(sources, 'store/git/git-store.js')).href);

const patterns = ['out'];
const checkpoint = { record: {}, patterns, pinned: [], shown: [] };
const run = {
  key: 'k'.repeat(32),
  workflowRun: '1',
  job: 'j',
  graphPath: 'g',
  name: 'm',
  note: console.error,
};
const places = { remote: path.resolve('remote'), workspace: path.resolve(step), scratch: process.cwd() };

const began = performance.now();
const store = await GitStore.open({ ...run, ...places, attempt: step === 'save' ? 1 : 2 });
await store.claim();
if (step === 'restore') {
  await (await store.restore(patterns)).afterSetup();
  console.log(JSON.stringify({ restore: performance.now() - began }));
} else {
  store.append([
    { type: 'run_start', version: 1, run_id: 'r', name: 'm', nodes: [], inputs: {}, state: {}, at: 0 },
  ]);
  await store.save(checkpoint);
  const saved = performance.now();
  await store.save(checkpoint);
  console.log(JSON.stringify({ save: saved - began, 'again unchanged': performance.now() - saved }));
}
