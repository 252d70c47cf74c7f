// A loop that runs in passes: starting it, and what follows each pass.
import { messageOf } from '../../graph/refusal.js';
import { canContain } from '../ending/containment.js';
import { reportFailure } from '../ending/ending.js';
import { quotedList } from '../phrases.js';
import type { Step } from '../step.js';
import { environmentOf } from '../values/scope.js';
import type { Flow } from './flow.js';
import type { LoopRun } from './loop-run.js';
import { tokenOn } from './propagation.js';
import { checkLoop, exhaustionOf } from './repetition.js';

/** A dependency can have failed without ending the run in a pass of a loop around this one, or with `fail_fast: false`. */
function start(step: Step, run: LoopRun): void {
  const loop = run.loop.id;
  const causes = run.entering.filter((edge) => tokenOn(step.run, edge) === 'failed').map(({ from }) => from);
  if (causes.length === 0) return step.emit({ type: 'loop_pass', loop, pass: 1 });
  const reason = `${quotedList(causes)} did not succeed`;
  for (const { node, phase } of run.members.values()) {
    if (phase !== 'settled')
      step.emit({ type: 'node_skip', node: node.id, status: 'blocked', reason, causes });
  }
  step.emit({ type: 'loop_exit', loop });
}

/** Says whether it is. */
export function endIfExhausted(
  step: Step,
  { loop, spending, members }: LoopRun,
  isAtLimit: boolean,
): boolean {
  const reason = exhaustionOf(step, loop, spending, isAtLimit);
  if (reason === undefined) return false;
  const contained = [...members.values()].every((flow) => canContain(step.run, flow)) || undefined;
  step.emit({ type: 'error', status: 'exhausted', cause: 'loop', loop: loop.id, reason, contained });
  return true;
}

function check(step: Step, run: LoopRun): void {
  try {
    checkLoop(step, run.loop, run.spending.passes, environmentOf(step.run, { loop: run }).scope);
  } catch (error) {
    step.emit({
      type: 'error',
      status: 'failed',
      cause: 'guard',
      loop: run.loop.id,
      reason: messageOf(error),
    });
  }
}

/** A refusal counts for more than a failure, since no resume may get round it. */
function worstOf(members: Flow[]): Flow | undefined {
  const failed = members.filter((flow) => flow.token === 'failed' && flow.failure);
  return failed.find(({ failure }) => failure?.status === 'rejected') ?? failed[0];
}

function endPass(step: Step, run: LoopRun): void {
  const { id: loop, maxIterations = Infinity } = run.loop;
  const { passes } = run.spending;
  const members = [...run.members.values()];
  if (members.every(({ token }) => token === 'skipped')) return step.emit({ type: 'loop_exit', loop });
  if (!run.check) return check(step, run);
  if (run.check.holds) {
    const culprit = worstOf(members);
    return culprit ? reportFailure(step, culprit, loop) : step.emit({ type: 'loop_exit', loop });
  }
  if (!endIfExhausted(step, run, passes >= maxIterations))
    step.emit({ type: 'loop_pass', loop, pass: passes + 1 });
}

export function advanceLoop(step: Step, run: LoopRun): void {
  const isExempt = [...run.members.values()].every((flow) => flow.exempt);
  const isHeldBack = [...run.members.values()].every((flow) => step.run.heldBack.has(flow));
  if ((step.run.record.error || isHeldBack) && !isExempt) step.run.dueLoops.delete(run);
  else if (run.phase === 'waiting') start(step, run);
  else endPass(step, run);
}
