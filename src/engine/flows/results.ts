// What a node's result does to a run.
import { noteRoute } from '../ending/cleanup.js';
import type { NodeEnd, NodeSkip, Retry } from '../events.js';
import type { SetupAttempt } from '../resuming/setup-history.js';
import type { Run } from '../run.js';
import { labelOf } from '../task-name.js';
import { mayHaveHadEffect } from '../tasks/exit-codes.js';
import type { Task } from '../tasks/task-board.js';
import { isEmpty, noExports, withExports, withSetupExports } from '../values/exports.js';
import { replaceResult } from '../values/moment.js';
import { writesOf } from '../values/writes.js';
import type { Flow } from './flow.js';
import { loopsAround } from './loop-run.js';
import { settle } from './propagation.js';

function publish(run: Run, flow: Flow): void {
  const { status, output, exitCode, log } = run.record.node(flow.node.id);
  flow.previousResult = flow.result;
  replaceResult(run, flow, { status, outputs: output ?? null, exit_code: exitCode ?? null, log: log ?? '' });
}

export function takeSkip(run: Run, event: NodeSkip): void {
  if (event.role) return void run.cleanup.skipped.add(labelOf(event));
  const flow = run.flow(event.node);
  const task = run.tasks.find(event.node);
  if (task) run.tasks.remove(task);
  Object.assign(flow, { exports: run.inheritedBy(flow), failure: undefined, fanOut: undefined });
  publish(run, flow);
  settle(run, flow, event.status === 'skipped' ? 'skipped' : 'failed');
}

export function takeUsage(run: Run, { node, usage }: NodeEnd | Retry): void {
  if (!usage) return;
  const loops = [...loopsAround(run.flow(node)), run.control?.cycleOf(node)];
  for (const loop of loops) if (loop) loop.spending.tokens += usage.input_tokens + usage.output_tokens;
}

export function noteRouteFrom(run: Run, { node, failure }: Flow, fallbackReason = ''): void {
  const status = failure?.status ?? 'failed';
  if (status === 'succeeded' || status === 'cancelled') return;
  const mishap = { node: node.id, reason: failure?.reason ?? fallbackReason };
  noteRoute(run, node.routes[status]?.name, status === 'failed' ? 'on_failure' : `on_${status}`, mishap);
}

/** In a pass or under routed control, what follows from a failure is decided there. */
function noteFailure(
  run: Run,
  flow: Flow,
  { status, reason = '', role }: Pick<NodeEnd, 'status' | 'reason' | 'role'>,
): void {
  const isNew = !flow.failure;
  flow.failure ??= { status, reason };
  const isContained = !role && (flow.lane !== undefined || (flow.loop !== undefined && status !== 'expired'));
  if (isContained || !isNew) return;
  const isStopped = run.record.error !== undefined || (!role && run.heldBack.has(flow));
  if (isStopped && !(role === 'renewal' && run.isRevoked)) noteRouteFrom(run, flow);
  else run.failures.add(flow);
}

function takeItem(run: Run, task: Task, item: number, event: NodeEnd): void {
  const { fanOut } = task.flow;
  fanOut?.take(task, item, event);
  if (fanOut?.failure && !fanOut.failure.tolerated) noteFailure(run, task.flow, fanOut.failure);
}

function takeWhole(run: Run, flow: Flow, event: NodeEnd, setup?: SetupAttempt): void {
  const succeeded = event.status === 'succeeded';
  run.gatherable.delete(flow);
  publish(run, flow);
  if (succeeded) flow.failure = undefined;
  if (succeeded && flow.node.gate) flow.approved = run.record.node(event.node).request;
  if (succeeded && flow.node.gate) run.lapsed.delete(event.node);
  const goesOn = succeeded || event.tolerated === true;
  if (!goesOn) noteFailure(run, flow, event);
  if (event.role === 'renewal') return;

  if (flow.node.writes.length > 0) for (const write of writesOf(run, flow, event)) run.unwritten.add(write);
  if (goesOn && setup) run.setups.keep(setup, event);
  const { forEach, writes } = flow.node;
  flow.isTolerated = event.tolerated === true;
  flow.isRepeatable =
    flow.isTolerated && (forEach ? writes.length === 0 : !setup && !mayHaveHadEffect(flow.node, event));
  // A join that is out of reach ends with no visit.
  if (flow.phase === 'unready') flow.exports = run.inheritedBy(flow);
  const inherited = flow.exports;
  flow.exports =
    goesOn && setup
      ? withSetupExports(flow.exports, setup, succeeded)
      : withExports(flow.exports, flow.rank, event);
  run.hasExports ||= flow.exports !== noExports;
  if (flow.exports !== inherited) run.exported.add(flow.exempt ? 'ending' : 'work', flow.exports);
  settle(run, flow, goesOn ? 'taken' : 'failed');
}

function takeCompensation(run: Run, flow: Flow, event: NodeEnd): void {
  // One whose `when` had no answer ends without having started.
  run.cleanup.compensable.delete(labelOf(event));
  run.beyondResuming = true;
  if (isEmpty(event)) return;
  run.exported.add('ending', withExports(run.exported.all(), flow.rank, event));
  run.hasExports = true;
}

export function takeEnd(run: Run, event: NodeEnd): void {
  const { node, role, item } = event;
  const flow = run.flow(node);
  const task = run.tasks.find(labelOf(event));
  takeUsage(run, event);
  if (task) run.tasks.remove(task);
  if (task && event.doubtful) {
    run.doubtful.add(task);
    if (!event.cut_off) task.unclearEnd = event.reason;
  }
  if (role === 'compensation') return takeCompensation(run, flow, event);

  const succeeded = event.status === 'succeeded';
  if (role === 'setup') return task?.setup && run.setups.takeRepeat(task.setup, event);
  if (task && item !== undefined) takeItem(run, task, item, event);
  else takeWhole(run, flow, event, task?.setup);
  if (succeeded && task && flow.node.compensation) {
    const name = { node, item, role: 'compensation' } as const;
    const result = item === undefined ? flow.result : undefined;
    run.cleanup.noteSuccess(labelOf(name), {
      name,
      flow,
      item: task.item,
      result,
      exported: item === undefined ? undefined : event,
    });
  }
}
