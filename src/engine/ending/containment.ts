// With `fail_fast: false`, a failure holds back only part of the graph. It ends the run once the rest has settled.
import type { RunError } from '../events.js';
import type { NodeState } from '../flows/flow.js';
import type { Run } from '../run.js';
import type { Transition } from '../step.js';
import { haltFor } from '../tasks/halt.js';
import { descendantsOf } from './cleanup.js';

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
