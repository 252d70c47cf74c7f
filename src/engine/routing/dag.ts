// A loop that runs in passes: starting it, and what follows each pass.
import { messageOf } from '../../base/errors.js';
import { quotedList } from '../../base/text.js';
import { reportFailure } from '../ending.js';
import { canContain } from '../failures.js';
import type { NodeState } from '../instance.js';
import type { Transition } from '../transition.js';
import { environmentOf } from '../values/scope.js';
import { checkLoop, exhaustionOf } from './router.js';
import { type LoopRun, tokenOn } from './tokens.js';

/** A dependency can have failed without ending the run in a pass of a loop around this one, or with `fail_fast: false`. */
function start(transition: Transition, run: LoopRun): void {
  const loop = run.loop.id;
  const causes = run.entering
    .filter((edge) => tokenOn(transition.run, edge) === 'failed')
    .map(({ from }) => from);
  if (causes.length === 0) return transition.emit({ type: 'loop_pass', loop, pass: 1 });
  const reason = `${quotedList(causes)} did not succeed`;
  for (const { node, phase } of run.members.values()) {
    if (phase !== 'settled')
      transition.emit({ type: 'node_skip', node: node.id, status: 'blocked', reason, causes });
  }
  transition.emit({ type: 'loop_exit', loop });
}

/** Says whether it is. */
export function endIfExhausted(
  transition: Transition,
  { loop, spending, members }: LoopRun,
  isAtLimit: boolean,
): boolean {
  const reason = exhaustionOf(transition, loop, spending, isAtLimit);
  if (reason === undefined) return false;
  const contained =
    [...members.values()].every((nodeState) => canContain(transition.run, nodeState)) || undefined;
  transition.emit({ type: 'error', status: 'exhausted', cause: 'loop', loop: loop.id, reason, contained });
  return true;
}

function check(transition: Transition, run: LoopRun): void {
  try {
    checkLoop(transition, run.loop, run.spending.passes, environmentOf(transition.run, { loop: run }).scope);
  } catch (error) {
    transition.emit({
      type: 'error',
      status: 'failed',
      cause: 'guard',
      loop: run.loop.id,
      reason: messageOf(error),
    });
  }
}

/** A refusal counts for more than a failure, since no resume may get round it. */
function worstOf(members: NodeState[]): NodeState | undefined {
  const failed = members.filter((nodeState) => nodeState.token === 'failed' && nodeState.failure);
  return failed.find(({ failure }) => failure?.status === 'rejected') ?? failed[0];
}

function endPass(transition: Transition, run: LoopRun): void {
  const { id: loop, maxIterations = Infinity } = run.loop;
  const { passes } = run.spending;
  const members = [...run.members.values()];
  if (members.every(({ token }) => token === 'skipped')) return transition.emit({ type: 'loop_exit', loop });
  if (!run.check) return check(transition, run);
  if (run.check.holds) {
    const culprit = worstOf(members);
    return culprit ? reportFailure(transition, culprit, loop) : transition.emit({ type: 'loop_exit', loop });
  }
  if (!endIfExhausted(transition, run, passes >= maxIterations))
    transition.emit({ type: 'loop_pass', loop, pass: passes + 1 });
}

export function advanceLoop(transition: Transition, run: LoopRun): void {
  const isExempt = [...run.members.values()].every((nodeState) => nodeState.exempt);
  const isHeldBack = [...run.members.values()].every((nodeState) => transition.run.heldBack.has(nodeState));
  if ((transition.run.record.error || isHeldBack) && !isExempt) transition.run.dueLoops.delete(run);
  else if (run.phase === 'waiting') start(transition, run);
  else endPass(transition, run);
}
