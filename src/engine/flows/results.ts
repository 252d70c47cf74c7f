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
import type { NodeState } from './flow.js';
import { loopsAround } from './loop-run.js';
import { settle } from './propagation.js';

function publish(run: Run, nodeState: NodeState): void {
  const { status, output, exitCode, log } = run.record.node(nodeState.node.id);
  nodeState.previousResult = nodeState.result;
  replaceResult(run, nodeState, {
    status,
    outputs: output ?? null,
    exit_code: exitCode ?? null,
    log: log ?? '',
  });
}

export function takeSkip(run: Run, event: NodeSkip): void {
  if (event.role) return void run.cleanup.skipped.add(labelOf(event));
  const nodeState = run.nodeState(event.node);
  const task = run.tasks.find(event.node);
  if (task) run.tasks.remove(task);
  Object.assign(nodeState, { exports: run.inheritedBy(nodeState), failure: undefined, fanOut: undefined });
  publish(run, nodeState);
  settle(run, nodeState, event.status === 'skipped' ? 'skipped' : 'failed');
}

export function takeUsage(run: Run, { node, usage }: NodeEnd | Retry): void {
  if (!usage) return;
  const loops = [...loopsAround(run.nodeState(node)), run.control?.cycleOf(node)];
  for (const loop of loops) if (loop) loop.spending.tokens += usage.input_tokens + usage.output_tokens;
}

export function noteRouteFrom(run: Run, { node, failure }: NodeState, fallbackReason = ''): void {
  const status = failure?.status ?? 'failed';
  if (status === 'succeeded' || status === 'cancelled') return;
  const handledFailure = { node: node.id, reason: failure?.reason ?? fallbackReason };
  noteRoute(
    run,
    node.routes[status]?.name,
    status === 'failed' ? 'on_failure' : `on_${status}`,
    handledFailure,
  );
}

/** In a pass or under routed control, what follows from a failure is decided there. */
function noteFailure(
  run: Run,
  nodeState: NodeState,
  { status, reason = '', role }: Pick<NodeEnd, 'status' | 'reason' | 'role'>,
): void {
  const isNew = !nodeState.failure;
  nodeState.failure ??= { status, reason };
  const isContained =
    !role && (nodeState.lane !== undefined || (nodeState.loop !== undefined && status !== 'expired'));
  if (isContained || !isNew) return;
  const isStopped = run.record.error !== undefined || (!role && run.heldBack.has(nodeState));
  if (isStopped && !(role === 'renewal' && run.isRevoked)) noteRouteFrom(run, nodeState);
  else run.failures.add(nodeState);
}

function takeItem(run: Run, task: Task, item: number, event: NodeEnd): void {
  const { fanOut } = task.nodeState;
  fanOut?.take(task, item, event);
  if (fanOut?.failure && !fanOut.failure.tolerated) noteFailure(run, task.nodeState, fanOut.failure);
}

function takeWhole(run: Run, nodeState: NodeState, event: NodeEnd, setup?: SetupAttempt): void {
  const succeeded = event.status === 'succeeded';
  run.gatherable.delete(nodeState);
  publish(run, nodeState);
  if (succeeded) nodeState.failure = undefined;
  if (succeeded && nodeState.node.gate) nodeState.approved = run.record.node(event.node).request;
  if (succeeded && nodeState.node.gate) run.lapsed.delete(event.node);
  const goesOn = succeeded || event.tolerated === true;
  if (!goesOn) noteFailure(run, nodeState, event);
  if (event.role === 'renewal') return;

  if (nodeState.node.writes.length > 0)
    for (const write of writesOf(run, nodeState, event)) run.unwritten.add(write);
  if (goesOn && setup) run.setups.keep(setup, event);
  const { forEach, writes } = nodeState.node;
  nodeState.isTolerated = event.tolerated === true;
  nodeState.isRepeatable =
    nodeState.isTolerated &&
    (forEach ? writes.length === 0 : !setup && !mayHaveHadEffect(nodeState.node, event));
  // A join that is out of reach ends with no visit.
  if (nodeState.phase === 'unready') nodeState.exports = run.inheritedBy(nodeState);
  const inherited = nodeState.exports;
  nodeState.exports =
    goesOn && setup
      ? withSetupExports(nodeState.exports, setup, succeeded)
      : withExports(nodeState.exports, nodeState.rank, event);
  run.hasExports ||= nodeState.exports !== noExports;
  if (nodeState.exports !== inherited)
    run.exported.add(nodeState.exempt ? 'ending' : 'work', nodeState.exports);
  settle(run, nodeState, goesOn ? 'taken' : 'failed');
}

function takeCompensation(run: Run, nodeState: NodeState, event: NodeEnd): void {
  // One whose `when` had no answer ends without having started.
  run.cleanup.compensable.delete(labelOf(event));
  run.beyondResuming = true;
  if (isEmpty(event)) return;
  run.exported.add('ending', withExports(run.exported.all(), nodeState.rank, event));
  run.hasExports = true;
}

export function takeEnd(run: Run, event: NodeEnd): void {
  const { node, role, item } = event;
  const nodeState = run.nodeState(node);
  const task = run.tasks.find(labelOf(event));
  takeUsage(run, event);
  if (task) run.tasks.remove(task);
  if (task && event.doubtful) {
    run.doubtful.add(task);
    if (!event.cut_off) task.unclearEnd = event.reason;
  }
  if (role === 'compensation') return takeCompensation(run, nodeState, event);

  const succeeded = event.status === 'succeeded';
  if (role === 'setup') return task?.setup && run.setups.takeRepeat(task.setup, event);
  if (task && item !== undefined) takeItem(run, task, item, event);
  else takeWhole(run, nodeState, event, task?.setup);
  if (succeeded && task && nodeState.node.compensation) {
    const name = { node, item, role: 'compensation' } as const;
    const result = item === undefined ? nodeState.result : undefined;
    run.cleanup.noteSuccess(labelOf(name), {
      name,
      nodeState,
      item: task.item,
      result,
      exported: item === undefined ? undefined : event,
    });
  }
}
