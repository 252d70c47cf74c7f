// Whether this attempt begins a run, carries one on, or only repeats its result.
import { UserError } from '../base/errors.js';
import type { JsonObject } from '../base/json.js';
import type { GitStore } from '../checkpoint/git/git-store.js';
import type { RunOrigin } from '../engine/events.js';
import { RunRecord } from '../engine/record.js';
import type { GitHubController } from '../github/controller.js';
import { resolveInputs } from '../graph/inputs.js';
import { type Graph, gatesOf } from '../graph/model.js';
import { checkResumable } from '../session/resuming.js';
import type { SessionOptions } from '../session/session.js';
import { checkSameCheckout } from './checkout.js';
import { type ActionOrigin, claim, savedOrigin } from './checkpoint.js';
import { type JobContext, controllerFor } from './controller.js';
import { idempotencyScope } from './identity.js';
import type { RunSettings } from './settings.js';

export interface Work {
  graph: Graph;
  inputs: JsonObject;
  origin: RunOrigin;
}

export interface Opening extends Pick<SessionOptions, 'origin' | 'saved' | 'ending' | 'idempotencyScope'> {
  controller?: GitHubController;
}

/** A job suspends by failing, which `fail-fast` answers by cancelling the other legs. */
function refuseFailFast(graph: Graph, { strategy: { failFast, legs } }: RunSettings): void {
  if (!failFast || legs === 1 || gatesOf(graph).size === 0) return;
  throw new UserError(
    'This job suspends at a gate by failing, and GitHub would then cancel the other jobs of its matrix, ' +
      'even in the middle of a side effect. Add this line under the job\'s "strategy:"\n  fail-fast: false',
  );
}

export async function openRun(work: Work, store: GitStore | undefined, around: JobContext): Promise<Opening> {
  const record = store?.events && RunRecord.of(store.events);
  if (store && record && !record.isOver) return resume(work, store, record, around);
  if (record) around.printer.note(`The last attempt ended ${record.status}, so the run starts over.`);

  // Bad inputs are refused before anything is pushed.
  if (store) {
    refuseFailFast(work.graph, around.settings);
    resolveInputs(work.graph, work.inputs);
  }
  const controller = await controllerFor(work.graph, around, store);
  if (store) await claim(store, around);
  if (!record && Number(around.github.run_attempt) > 1)
    await controller?.startChecks.noneWasLost(Boolean(store));
  if (!store) {
    const scope = idempotencyScope(around, around.settings, around.github);
    return { controller, origin: work.origin, idempotencyScope: scope };
  }

  store.startOver();
  await controller?.limitExpiry();
  const pull = controller?.headIsUnnamed ? await controller.startChecks.pullAtStart() : {};
  const origin: RunOrigin & ActionOrigin = {
    ...work.origin,
    ...pull,
    checkout: around.checkout,
    use: around.use,
  };
  return { controller, origin };
}

async function resume(work: Work, store: GitStore, record: RunRecord, around: JobContext): Promise<Opening> {
  const { graph, inputs } = work;
  around.step.runId = record.runId;
  const controller = await controllerFor(graph, around, store, record);
  const origin = controller?.headIsUnnamed ? { ...work.origin, commit: record.origin.commit } : work.origin;
  checkResumable(record, graph, origin, inputs);
  // A result is claimed too, so that only one use in this attempt can replay it.
  await claim(store, around);
  const withoutFiles = { events: store.events ?? [], files: {} };
  if (record.status === 'succeeded') {
    around.printer.note('An earlier attempt succeeded, so nothing runs again.');
    return { controller, origin, saved: withoutFiles };
  }

  const ending = await controller?.endingOnResume(record);
  // A run that ends at once still runs its `finally` nodes, which may need the files.
  if (ending && graph.finally.length === 0) return { controller, origin, saved: withoutFiles, ending };
  if (!ending) {
    checkSameCheckout(savedOrigin(store.events)?.checkout, around.checkout);
    await controller?.limitExpiry();
  }
  return { controller, origin, ending, saved: await store.restore({ isStale: ending !== undefined }) };
}
