// What a run has to do as it ends: compensations, handlers and `finally` nodes.
import type { Json, JsonObject } from '../base/json.js';
import type { EdgeSelected, ExceptionalRoute, RunError, TaskName } from './events.js';
import type { NodeState } from './instance.js';
import type { Failure } from './ports.js';
import { call, recount, unsettle } from './routing/tokens.js';
import type { Run } from './run.js';
import { haltFor } from './tasks/task.js';
import type { Transition } from './transition.js';
import { type Exported, type Exports, overlay, withExports } from './values/exports.js';

export interface Compensable {
  name: TaskName;
  nodeState: NodeState;
  /** As they were when it succeeded: a later pass of a loop replaces the node's own. */
  item?: Json;
  result?: JsonObject;
  /** What an item wrote itself. */
  exported?: Exported;
}

export class Cleanup {
  /** By label, oldest first. */
  readonly compensable = new Map<string, Compensable>();
  /** The labels of those that their `when` kept from running. They are asked again at the next ending. */
  readonly skipped = new Set<string>();
  /** Those of `compensable` that are still to run, in the same order, once the first has started. */
  remaining?: Compensable[];
  /** By handler, the first thing that went wrong and names it. */
  readonly routes = new Map<string, Failure & { route: ExceptionalRoute }>();
  /** A signal has come, so that only `finally` is left to do. */
  isHurried = false;
  /** The work got as far as `finally` with nothing wrong, so none of it is undone. */
  hasSucceeded = false;

  noteSuccess(label: string, compensable: Compensable): void {
    this.skipped.delete(label);
    this.compensable.delete(label);
    this.compensable.set(label, compensable);
    this.remaining = undefined;
  }
}

/** What the node or item itself saw and exported wins, since a later one may have used the same name for its own. */
export function exportsForUndoing(run: Run, { nodeState, exported = {} }: Compensable): Exports {
  return withExports(overlay(run.exported.all(), nodeState.exports), nodeState.rank, exported);
}

/** The start too. */
export function descendantsOf(run: Run, starts: Iterable<NodeState>): Set<NodeState> {
  const reached = new Set(starts);
  for (const nodeState of reached)
    for (const { to } of nodeState.node.outgoing) reached.add(run.nodeState(to));
  return reached;
}

/** Their writes come after those of ordinary work, as they do themselves. */
export function markStages(run: Run): void {
  const called = [...run.nodeStates.values()].filter(({ node }) => node.trigger.kind !== 'dependencies');
  for (const stage of ['handler', 'finally'] as const) {
    const heads = called.filter(({ node }) => node.trigger.kind === stage);
    for (const nodeState of descendantsOf(run, heads)) {
      nodeState.rank =
        (nodeState.rank % run.nodeStates.size) + run.nodeStates.size * (stage === 'handler' ? 1 : 2);
      nodeState.stage = stage;
    }
  }
}

export function noteRoute(
  run: Run,
  handler: string | undefined,
  route: ExceptionalRoute,
  handledFailure: Failure,
): void {
  if (handler === undefined || run.cleanup.routes.has(handler)) return;
  const { node, phase, token } = run.nodeState(handler);
  const hasRun = phase !== 'unready' && token !== 'skipped';
  if (node.trigger.kind === 'handler' && !hasRun)
    run.cleanup.routes.set(handler, { ...handledFailure, route });
}

/** A handler may already count as skipped, if what went wrong came after the ordinary work was over. */
export function enterEnding(run: Run, { to, route, culprit, reason }: EdgeSelected): void {
  const head = run.nodeState(to);
  const nodeStates = descendantsOf(run, [head]);
  run.cleanup.routes.delete(to);
  run.cleanup.hasSucceeded ||= route === 'finally' && !run.record.error;
  for (const nodeState of nodeStates) {
    nodeState.exempt = true;
    if (reason !== undefined) nodeState.handledFailure ??= { node: culprit ?? null, reason };
  }
  if (head.token === 'skipped') {
    unsettle([...nodeStates].filter(({ token }) => token === 'skipped'));
    recount(run, nodeStates, []);
  }
  call(run, head);
}

// With `fail_fast: false`, a failure holds back only part of the graph. It ends the run once the rest has settled.

/** An approval that is taken back or not renewed has already let work start, so that stops everything. */
export function canContain(run: Run, nodeState: NodeState): boolean {
  if (run.graph.failFast || run.record.error || run.isRevoked) return false;
  return !nodeState.exempt && !run.lapsed.has(nodeState.node.id);
}

/**
 * Tokens block what needs a node that failed. A gate that stays shut also stops what an `any` or quorum join would let
 * past it, and a loop that has ended stops its members.
 */
export function contain(run: Run, error: RunError): void {
  const culprit = error.node === undefined ? undefined : run.nodeState(error.node);
  const behindGate = culprit?.node.gate ? descendantsOf(run, [culprit]) : [];
  const members = run.loops.get(error.loop ?? '')?.members.values() ?? [];
  const halt = haltFor(error);
  for (const nodeState of [...behindGate, ...members]) {
    if (!run.heldBack.has(nodeState)) run.heldBack.set(nodeState, halt);
    run.pendingStop ??= {};
  }
}

/** What no resume may get round comes first. */
const gravity = ['rejected', 'expired', 'exhausted', 'failed'];

/** Gives the run the status of its gravest failure. Says whether there was one to give. */
export function endForContained(transition: Transition): boolean {
  const { error, contained } = transition.run.record;
  if (error) return false;
  const [gravest] = contained.toSorted((a, b) => gravity.indexOf(a.status) - gravity.indexOf(b.status));
  if (!gravest) return false;
  const { status, cause, node, loop } = gravest;
  const others = contained.length - 1;
  const more = others > 0 ? ` (and ${others} more ${others === 1 ? 'failure' : 'failures'})` : '';
  transition.emit({ type: 'error', status, cause, node, loop, reason: gravest.reason + more });
  return true;
}
