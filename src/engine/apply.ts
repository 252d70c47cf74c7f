// What each event does to a run, whether it has just happened or is being replayed.
import { applyToControl } from './control/apply.js';
import { enterEnding, noteRoute } from './ending/cleanup.js';
import { contain } from './ending/containment.js';
import {
  type Effects,
  type NodeReady,
  type NodeStart,
  type RunError,
  type RunEvent,
  applyEffect,
} from './events.js';
import { FanOut } from './flows/fan-out.js';
import { exitLoop, openPass, recount } from './flows/propagation.js';
import { noteRouteFrom, takeEnd, takeSkip, takeUsage } from './flows/results.js';
import { reopen } from './resuming/reopening.js';
import { isWindingDown } from './resuming/setup-history.js';
import type { Run } from './run.js';
import { labelOf } from './task-name.js';
import { haltFor } from './tasks/halt.js';
import { pinsBefore } from './tasks/looking.js';
import { Pins } from './tasks/pinning.js';
import { Task } from './tasks/task-board.js';
import { takeMoment } from './values/moment.js';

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
  run_reopen: reopen,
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
