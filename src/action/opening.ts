// Whether this attempt begins a run, carries one on, or only repeats its result.
import type { RunOrigin } from '../engine/events.js';
import { RunRecord } from '../engine/record.js';
import type { GitHubController } from '../github/controller.js';
import { resolveInputs } from '../graph/inputs.js';
import type { JsonObject } from '../graph/json.js';
import type { Graph } from '../graph/model.js';
import { checkResumable } from '../session/resuming.js';
import type { SessionOptions } from '../session/session.js';
import type { GitStore } from '../store/git/git-store.js';
import { claim } from './checkpoint.js';
import { controllerFor, type Surroundings } from './controller.js';

export interface Work {
  graph: Graph;
  inputs: JsonObject;
  origin: RunOrigin;
}

export interface Opening extends Pick<SessionOptions, 'origin' | 'saved' | 'ending'> {
  controller?: GitHubController;
}

export async function openRun(
  work: Work,
  store: GitStore | undefined,
  around: Surroundings,
): Promise<Opening> {
  const record = store?.events && RunRecord.of(store.events);
  if (store && record && !record.isOver) return resume(work, store, record, around);
  if (record) around.printer.note(`The last attempt ended ${record.status}, so the run starts over.`);

  // Bad inputs are refused before anything is pushed.
  if (store) resolveInputs(work.graph, work.inputs);
  const controller = await controllerFor(work.graph, around, store);
  if (store) await claim(store);
  if (!record && Number(around.github.run_attempt) > 1)
    await controller?.startChecks.noneWasLost(Boolean(store));
  if (!store) return { controller, origin: work.origin };

  store.startOver();
  await controller?.limitExpiry();
  const commit = controller?.headIsUnnamed ? await controller.startChecks.head() : work.origin.commit;
  return { controller, origin: { ...work.origin, commit } };
}

async function resume(
  work: Work,
  store: GitStore,
  record: RunRecord,
  around: Surroundings,
): Promise<Opening> {
  const { graph, inputs } = work;
  around.step.runId = record.runId;
  const controller = await controllerFor(graph, around, store, record);
  const origin = controller?.headIsUnnamed ? { ...work.origin, commit: record.origin.commit } : work.origin;
  checkResumable(record, graph, origin, inputs);
  const withoutFiles = { events: store.events ?? [], files: {} };
  if (record.status === 'succeeded') {
    around.printer.note('An earlier attempt succeeded, so nothing runs again.');
    return { controller, origin, saved: withoutFiles };
  }

  await claim(store);
  const ending = await controller?.endingOnResume(record);
  // A run that ends at once still runs its `finally` nodes, which may need the files.
  if (ending && graph.finally.length === 0) return { controller, origin, saved: withoutFiles, ending };
  if (!ending) await controller?.limitExpiry();
  const approved = [...record.nodes.values()].filter(({ status }) => status === 'succeeded');
  const pinned = approved.flatMap(({ request }) => Object.keys(request?.files ?? {}));
  return { controller, origin, ending, saved: await store.restore(graph.checkpointFiles ?? [], pinned) };
}
