// What each event does to a run, whether it has just happened or is being replayed.
import {
  type Effects,
  type NodeEnd,
  type NodeReady,
  type NodeSkip,
  type NodeStart,
  type Retry,
  type RunError,
  type RunEvent,
  applyEffect,
} from './events.js';
import { contain, enterEnding, noteRoute } from './failures.js';
import type { NodeState } from './instance.js';
import { applyReopen } from './resume.js';
import { applyToControl } from './routing/spec-state.js';
import { exitLoop, loopsAround, openPass, recount, settle } from './routing/tokens.js';
import type { Run } from './run.js';
import { type SetupAttempt, isWindingDown, replaceResult, takeMoment } from './setup-history.js';
import { pinsBefore } from './tasks/approval-check.js';
import { FanOut } from './tasks/fan-out.js';
import { Pins } from './tasks/gates.js';
import { Task, haltFor, labelOf, mayHaveHadEffect } from './tasks/task.js';
import { isEmpty, noExports, withExports, withSetupExports } from './values/exports.js';
import { writesOf } from './values/state.js';

export function apply(run: Run, event: RunEvent): void {
  const { at } = event;
  // The time for which no process had the run is not working time.
  if (at !== run.lastEventAt && event.type !== 'run_resume') run.worked = run.workedBy(at);
  run.lastEventAt = at;
  run.record.apply(event);
  applyEffect(effects, run, event);
  if (run.control) applyToControl(run, run.control, event);
}

const effects: Effects<Run> = {
  run_start(run) {
    const roots = [...run.nodeStates.values()].filter(({ node }) => node.incoming.length === 0);
    recount(run, roots, run.loops.values());
  },
  run_resume({ tasks }) {
    for (const task of tasks.all()) if (task.name.role === 'setup') tasks.remove(task);
  },
  run_reopen: applyReopen,
  run_end(run) {
    run.ended = true;
  },
  error: takeError,
  state_delta({ unwritten }) {
    if (unwritten.first) unwritten.delete(unwritten.first);
  },
  edge_selected(run, event) {
    const isEnding = ['handler', 'finally'].includes(run.nodeState(event.to).node.trigger.kind);
    if (isEnding && event.route) enterEnding(run, event);
  },

  loop_pass(run, event) {
    const loop = run.loops.get(event.loop);
    if (loop) openPass(run, loop, event.pass);
  },
  loop_check(run, event) {
    const loop = run.loops.get(event.loop);
    if (loop) loop.check = event;
    loop?.spending.noteCheck(event);
  },
  loop_exit(run, event) {
    const loop = run.loops.get(event.loop);
    if (loop) exitLoop(run, loop);
  },

  node_ready: beginVisit,
  node_skip: takeSkip,
  node_start: beginAttempt,
  node_end: takeEnd,
  node_stop({ tasks }, event) {
    tasks.get(event).stop = event;
  },
  node_restart: (run, event) => restart(run, run.tasks.get(event)),
  retry(run, event) {
    takeUsage(run, event);
    run.tasks.move(Object.assign(run.tasks.get(event), { due: event.due, restarted: false }), 'backoff');
  },

  gate_request(run, event) {
    const nodeState = run.nodeState(event.node);
    const { gate } = nodeState.node;
    if (!run.setups.isEmpty) nodeState.askedAt = takeMoment(run, nodeState);
    if (gate?.files.length) run.pins.set(event.node, new Pins(run, gate, event));
    run.tasks.move(Object.assign(run.tasks.get(event), { decision: undefined }), 'waiting');
  },
  files_pinned: ({ pins }, event) => pins.get(event.node)?.repin(event),
  files_seen: ({ pins }, event) => pins.get(event.node)?.takeSighting(event),
  gate_decision(run, event) {
    const { tasks } = run;
    const { node, decision, used } = event;
    const { request } = run.record.node(node);
    if (event.revokes) beginRevocation(run, node);
    if (request && decision.status === 'approved') run.approvals.set(node, { request, decision, used });
    tasks.move(Object.assign(tasks.get(event), { decision: event.decision }), 'running');
  },
  node_doubt({ tasks }, event) {
    tasks.move(Object.assign(tasks.get(event), { doubt: event }), 'waiting');
  },
  doubt_resolved(run, event) {
    const assumedDone = event.action === 'assume-done';
    const task = Object.assign(run.tasks.get(event), { doubt: undefined, assumedDone });
    if (assumedDone) run.tasks.move(task, 'running');
    else restart(run, task);
  },
};

function beginVisit(run: Run, event: NodeReady): void {
  const nodeState = run.nodeState(event.node);
  nodeState.inherited = nodeState.exports = run.inheritedBy(nodeState);
  run.decidable.delete(nodeState);
  nodeState.phase = 'active';
  nodeState.called = false;
  nodeState.failure = undefined;
  if (!event.items) return void run.tasks.add(new Task({ node: event.node }, nodeState));
  nodeState.fanOut = new FanOut(run, nodeState, event);
  nodeState.fanOut.fill();
}

function beginAttempt(run: Run, event: NodeStart & { at: number }): void {
  const { tasks, cleanup } = run;
  const { node, role, item } = event;
  const label = labelOf(event);
  const task =
    tasks.find(label) ??
    tasks.add(new Task({ node, role, item }, run.nodeState(node), cleanup.compensable.get(label)));
  if (role === 'compensation') {
    cleanup.compensable.delete(label);
    run.beyondResuming = true;
  }
  if (role === 'renewal') {
    run.lapsed.add(node);
    task.nodeState.failure = undefined;
  }
  task.windDownNumber = !role && isWindingDown(run, task.nodeState) ? run.windDownNumber : undefined;
  if (task.node.setup) task.setup = run.setups.begin(task.nodeState, event, task.windDownNumber);
  if (task.body) run.bodiesStarted++;
  for (const pins of !role && (task.hasEffect || event.modifies) ? pinsBefore(run, task.nodeState) : []) {
    pins.isInUse ||= task.hasEffect;
    if (event.modifies)
      pins.released.set(node, [...new Set([...(pins.released.get(node) ?? []), ...event.modifies])]);
  }
  task.unclearEnd = undefined;
  task.attempts = event.attempt;
  task.stop = undefined;
  task.startedAt ??= event.at;
  tasks.move(task, 'running');
}

/** From here on it is a renewal that is refused, which no loop or route of the gate's can get round. */
function beginRevocation(run: Run, node: string): void {
  const nodeState = run.nodeState(node);
  const asking = run.tasks.find(node);
  if (asking) run.tasks.remove(asking);
  nodeState.failure = undefined;
  run.tasks.add(new Task({ node, role: 'renewal' }, nodeState));
  run.lapsed.add(node);
  run.isRevoked = run.beyondResuming = true;
}

/** The attempt that died is made again under its own number, so that a crash uses up no retry. */
function restart(run: Run, task: Task): void {
  task.attempts--;
  task.restarted = true;
  run.tasks.move(task, 'queued');
}

function takeError(run: Run, event: RunError): void {
  const { cause, status, node, reason } = event;
  if (event.contained) contain(run, event);
  else run.pendingStop = haltFor(event);
  run.cleanup.isHurried ||= cause === 'signal';
  const isFinal =
    ['controller', 'steps', 'check'].includes(cause) || !['failed', 'cancelled'].includes(status);
  // Pinned files must still be followed while other work goes on.
  run.beyondResuming ||= isFinal && !event.contained;
  if (node !== undefined) run.failures.delete(run.nodeState(node));
  if (node !== undefined && cause === 'node') noteRouteFrom(run, run.nodeState(node), reason);
  const loop = run.loops.get(event.loop ?? '');
  if (!loop) return;
  loop.phase = 'stuck';
  run.dueLoops.delete(loop);
  if (cause === 'loop')
    noteRoute(run, loop.loop.onExhausted?.name, 'on_exhausted', { node: loop.loop.id, reason });
}

// What a node's result does to a run.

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
