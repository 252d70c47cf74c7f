// What each event does to a run, whether it has just happened or is being replayed. Nothing here evaluates an
// expression or emits an event: whatever must follow is put in a queue for `decide`.
import { endsRun } from './calls/call.js';
import { toLocalId, withLocalIds } from './calls/naming.js';
import { numberWindDown } from './calls/wind-down.js';
import {
  type CallStart,
  type EndStatus,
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
import { GraphInstance, type NodeState } from './instance.js';
import { applyReopen, noteDecided, outdateRequests, queueRenewal } from './resume.js';
import { recount, settle } from './routing/tokens.js';
import type { Run } from './run.js';
import { type SetupAttempt, replaceResult, takeMoment } from './setup-history.js';
import { pinsBefore } from './tasks/approval-check.js';
import { FanOut } from './tasks/fan-out.js';
import { Pins } from './tasks/gates.js';
import { applyNoticeEnd, applyPosting } from './tasks/notices.js';
import { Task, haltFromError, labelOf, mayHaveHadEffect } from './tasks/task.js';
import { applyRetryDelay, applyTimer } from './timers.js';
import { isEmpty, noExports, withExports, withSetupExports } from './values/exports.js';
import { withSettings } from './values/settings.js';
import { buildWrites, sensitiveWritesOf } from './values/state.js';

export function apply(run: Run, event: RunEvent): void {
  const { at } = event;
  // The time for which no process had the run is not working time.
  if (at !== run.lastEventAt && event.type !== 'run_resume' && event.type !== 'graph_change')
    run.worked = run.workedBy(at);
  run.lastEventAt = at;
  run.record.apply(event);
  run.deployments.follow(run, event);
  const instance = (event.call === undefined ? undefined : run.instances.get(event.call)) ?? run.root;
  applyEffect(effects, instance, event);
  const local = withLocalIds(instance.prefix, event);
  instance.router.apply(local);
  run.noteChange(instance);
  run.share?.follow(event);
}

function beginGraph(instance: GraphInstance): void {
  const roots = [...instance.nodeStates.values()].filter(({ node }) => node.incoming.length === 0);
  recount(instance, roots, instance.loops.values());
}

function beginChild({ run }: GraphInstance, { address, inputs }: CallStart): void {
  const task = run.tasks.get(address);
  const { call } = task.node;
  const record = run.record.calls.get(address);
  if (!call || !record) throw new Error(`"${address}" is not a call`);
  run.onCall?.(call.graph, inputs);
  const child = new GraphInstance(run, call.graph, record, task);
  run.instances.set(address, child);
  (task.nodeState.children ??= new Map()).set(address, child);
  run.tasks.move(task, 'calling');
  beginGraph(child);
  run.noteChange(child);
}

const effects: Effects<GraphInstance> = {
  run_start: beginGraph,
  call_start: beginChild,
  run_resume({ run: { tasks } }) {
    for (const task of tasks.all()) if (task.name.role === 'setup') tasks.remove(task);
  },
  graph_change: ({ run }, event) => outdateRequests(run, event),
  run_reopen(instance, event) {
    if (!instance.parent) instance.run.locks.noteReopening();
    applyReopen(instance, event);
  },
  run_end(instance) {
    instance.run.ended = true;
  },
  error: takeError,
  state_delta({ unwritten }) {
    if (unwritten.first) unwritten.delete(unwritten.first);
  },
  edge_selected(instance, event) {
    const isEnding = ['handler', 'finally'].includes(instance.nodeState(event.to).node.trigger.kind);
    if (isEnding && event.route) enterEnding(instance, withLocalIds(instance.prefix, event));
  },

  node_ready: beginVisit,
  node_skip: takeSkip,
  node_start: beginAttempt,
  node_end: takeEnd,
  node_stop({ run: { tasks } }, event) {
    tasks.get(event).stop = event;
  },
  node_restart: (instance, event) => restart(instance.run, instance.run.tasks.get(event)),
  retry(instance, event) {
    takeUsage(instance, event);
    const task = instance.run.tasks.get(event);
    task.restarted = false;
    applyRetryDelay(instance.run, task, event);
  },
  timer_start: ({ run }, event) => applyTimer(run, run.tasks.get(event), event.due),

  lock_claim: ({ run }, event) => run.locks.claim(event),
  lock_take: ({ run }, event) => run.locks.take(event),
  lock_release: ({ run: { locks } }, event) => locks.remove(locks.get(event.owner)),
  lock_free: ({ run }, event) => run.locks.free(event.locks),

  gate_request(instance, event) {
    const nodeState = instance.nodeState(event.node);
    const gate = nodeState.node.gate && withSettings(nodeState.node.gate, event);
    if (!instance.run.setups.isEmpty) nodeState.askedAt = takeMoment(instance, nodeState);
    if (gate?.files.length) instance.run.pins.set(event.node, new Pins(instance, gate, event));
    else instance.run.pins.delete(event.node);
    const task = instance.run.tasks.get(event);
    task.decision = undefined;
    instance.run.tasks.park(task, { kind: 'approval', request: event, wakeAt: event.expires_at });
  },
  request_posted: applyPosting,
  files_pinned: ({ run: { pins } }, event) => pins.get(event.node)?.repin(event),
  files_seen: ({ run: { pins } }, event) => pins.get(event.node)?.takeSighting(event),
  gate_decision(instance, event) {
    const { tasks } = instance.run;
    const { node, decision, used, times } = event;
    const { request } = instance.record.node(node);
    if (event.revokes) beginRevocation(instance, node);
    if (request && decision.status === 'approved') {
      instance.run.approvals.set(node, { request, decision, used, ...(times && { times }) });
      noteDecided(instance.nodeState(node));
    }
    const task = tasks.get(event);
    task.decision = decision;
    tasks.move(task, 'running');
  },
  node_doubt({ run: { tasks } }, event) {
    tasks.park(tasks.get(event), { kind: 'doubt', doubt: event });
  },
  doubt_resolved(instance, event) {
    const task = instance.run.tasks.get(event);
    task.assumedDone = event.action === 'assume-done';
    if (task.assumedDone) instance.run.tasks.move(task, 'running');
    else restart(instance.run, task);
  },
};

function beginVisit(instance: GraphInstance, event: NodeReady): void {
  const nodeState = instance.nodeState(event.node);
  nodeState.inherited = nodeState.exports = instance.router.inheritedExports(nodeState);
  instance.decidable.delete(nodeState);
  nodeState.phase = 'active';
  nodeState.wasAdmitted = true;
  nodeState.called = false;
  nodeState.failure = undefined;
  if (!event.items) return void instance.run.tasks.add(new Task({ node: event.node }, nodeState));
  nodeState.fanOut = new FanOut(instance, nodeState, event);
  nodeState.fanOut.fill();
}

function beginAttempt(instance: GraphInstance, event: NodeStart & { at: number }): void {
  const { tasks, setups, root } = instance.run;
  const { node, role, item, key } = event;
  const label = labelOf(event);
  const undoes = role === 'compensation' ? root.cleanup.compensable.get(label) : undefined;
  // What is undone or set up again may belong to an earlier visit of a call.
  const nodeState = (undoes ?? setups.attempt(event.repeats))?.nodeState ?? instance.nodeState(node);
  const task = tasks.find(label) ?? tasks.add(new Task({ node, role, item, key }, nodeState, undoes));
  if (role === 'compensation') noteUndoing(instance, label);
  if (!role && task.hasEffect) for (const { parent } of instance.lineage) parent?.router.noteInnerEffect();
  if (role === 'renewal') {
    instance.lapsed.add(nodeState.node.id);
    instance.run.hasLapses = true;
    task.nodeState.failure = undefined;
  }
  task.windDownNumber = role ? undefined : numberWindDown(task);
  if (task.node.setup) task.setup = instance.run.setups.begin(task.nodeState, event, task.windDownNumber);
  if (task.needsSlot) instance.run.bodiesStarted++;
  for (const pins of !role && (task.hasEffect || event.modifies)
    ? pinsBefore(instance, task.nodeState)
    : []) {
    pins.isInUse ||= task.hasEffect;
    instance.run.hasModifiers ||= event.modifies !== undefined;
    if (event.modifies)
      pins.released.set(node, [...new Set([...(pins.released.get(node) ?? []), ...event.modifies])]);
  }
  task.unclearEnd = undefined;
  task.attempts = event.attempt;
  task.stop = undefined;
  task.startedAt ??= event.at;
  tasks.move(task, 'running');
}

/** Treats a revocation as a rejected renewal, which no loop or route of the gate's can get round. */
function beginRevocation(instance: GraphInstance, node: string): void {
  const asking = instance.run.tasks.find(node);
  if (asking) instance.run.tasks.remove(asking);
  queueRenewal(instance.nodeState(node));
  for (const around of instance.lineage) around.isRevoked = around.beyondResuming = true;
}

/** No resume can take up the graph that had the work undone, nor those that it calls on the way to that work. */
function noteUndoing(instance: GraphInstance, label: string): void {
  for (const { cleanup } of instance.lineage) {
    cleanup.compensable.delete(label);
    cleanup.skipped.delete(label);
  }
  instance.beyondResuming = instance.keeper.beyondResuming = true;
}

/** The attempt that died is made again under its own number, so that a crash uses up no retry. */
function restart(run: Run, task: Task): void {
  task.attempts--;
  task.restarted = true;
  run.tasks.move(task, 'queued');
}

function takeError(instance: GraphInstance, event: RunError): void {
  const { cause, status, node, reason } = event;
  if (event.contained) contain(instance, withLocalIds(instance.prefix, event));
  else instance.pendingStop = haltFromError(event);
  instance.isStoppedForGood ||= event.final ?? cause === 'controller';
  const { raised } = instance.run;
  if (event.origin !== undefined && raised.first) raised.delete(raised.first);
  if (instance.parent && endsRun(instance, event)) {
    instance.hasRaised = true;
    raised.add({ child: instance, error: event });
  }
  instance.cleanup.isHurried ||= cause === 'signal';
  const isFinal =
    ['controller', 'steps', 'check'].includes(cause) || !['failed', 'cancelled'].includes(status);
  // Pinned files must still be followed while other work goes on.
  instance.beyondResuming ||= isFinal && !event.contained;
  if (node !== undefined) instance.failures.delete(instance.nodeState(node));
  if (node !== undefined && cause === 'node') {
    const isRefusal = status === 'rejected' || status === 'expired';
    noteRouteFrom(instance, instance.nodeState(node), reason, isRefusal ? status : 'failed');
  }
  const loop = instance.loops.get(toLocalId(instance.prefix, event.loop ?? ''));
  if (!loop) return;
  loop.phase = 'stuck';
  instance.dueLoops.delete(loop);
  if (cause === 'loop')
    noteRoute(instance, loop.loop.onExhausted?.name, 'on_exhausted', { node: loop.loop.id, reason });
}

function publish(instance: GraphInstance, nodeState: NodeState): void {
  const { status, output, exitCode, log } = instance.record.node(nodeState.node.id);
  nodeState.previousResult = nodeState.result;
  replaceResult(instance.run, nodeState, {
    status,
    outputs: output ?? null,
    exit_code: exitCode ?? null,
    log: log ?? '',
  });
}

function takeSkip(instance: GraphInstance, event: NodeSkip): void {
  if (event.role) return instance.lineage.forEach(({ cleanup }) => cleanup.skipped.add(labelOf(event)));
  const nodeState = instance.nodeState(event.node);
  const task = instance.run.tasks.find(event.node);
  if (task) instance.run.tasks.remove(task);
  nodeState.exports = instance.router.inheritedExports(nodeState);
  nodeState.failure = undefined;
  nodeState.fanOut = undefined;
  publish(instance, nodeState);
  settle(instance, nodeState, event.status === 'skipped' ? 'skipped' : 'failed');
}

function takeUsage(instance: GraphInstance, { node, usage }: NodeEnd | Retry): void {
  if (!usage) return;
  const callers = instance.lineage.flatMap(({ caller }) => caller ?? []);
  for (const nodeState of [instance.nodeState(node), ...callers])
    for (const { budget } of nodeState.instance.router.loopsAround(nodeState))
      budget.tokens += usage.input_tokens + usage.output_tokens;
}

function noteRouteFrom(
  instance: GraphInstance,
  { node, failure }: NodeState,
  fallbackReason = '',
  fallbackStatus: EndStatus = 'failed',
): void {
  const status = failure?.status ?? fallbackStatus;
  if (status === 'succeeded' || status === 'cancelled') return;
  const route = status === 'failed' ? 'on_failure' : (`on_${status}` as const);
  const handledFailure = { node: node.id, reason: failure?.reason ?? fallbackReason };
  noteRoute(instance, node.routes[status]?.name, route, handledFailure);
}

/** Queues the failure for `decide` to act on, unless the router handles it or the run has already stopped. */
function noteFailure(
  instance: GraphInstance,
  nodeState: NodeState,
  { status, reason = '', role }: Pick<NodeEnd, 'status' | 'reason' | 'role'>,
): void {
  const isNew = !nodeState.failure;
  nodeState.failure ??= { status, reason };
  if (!isNew || (!role && instance.router.handlesFailure(nodeState, status))) return;
  const isStopped = instance.keeper.record.error !== undefined || (!role && instance.heldBack.has(nodeState));
  if (isStopped && !(role === 'renewal' && instance.isRevoked)) noteRouteFrom(instance, nodeState);
  else instance.failures.add(nodeState);
}

function takeItem(instance: GraphInstance, task: Task, item: number, event: NodeEnd): void {
  const { fanOut } = task.nodeState;
  fanOut?.take(task, item, event);
  if (fanOut?.failure && !fanOut.failure.tolerated) noteFailure(instance, task.nodeState, fanOut.failure);
}

function takeWhole(
  instance: GraphInstance,
  nodeState: NodeState,
  event: NodeEnd,
  setup?: SetupAttempt,
): void {
  const succeeded = event.status === 'succeeded';
  instance.gatherable.delete(nodeState);
  publish(instance, nodeState);
  if (succeeded) nodeState.failure = undefined;
  if (succeeded && nodeState.node.gate) nodeState.approved = instance.record.node(event.node).request;
  if (succeeded && nodeState.node.gate) instance.lapsed.delete(nodeState.node.id);
  const goesOn = succeeded || event.tolerated === true;
  if (!goesOn) noteFailure(instance, nodeState, event);
  if (event.role === 'renewal') return;

  if (nodeState.node.writes.length > 0)
    for (const write of buildWrites(instance, nodeState, event)) instance.unwritten.add(write);
  if (goesOn && setup) instance.run.setups.keep(setup, event);
  const { forEach, writes } = nodeState.node;
  nodeState.isTolerated = event.tolerated === true;
  nodeState.isRepeatable =
    nodeState.isTolerated &&
    (forEach ? writes.length === 0 : !setup && !mayHaveHadEffect(nodeState.node, event));
  // A join that is out of reach ends with no visit.
  if (nodeState.phase === 'unready') nodeState.exports = instance.router.inheritedExports(nodeState);
  const inherited = nodeState.exports;
  nodeState.exports =
    goesOn && setup
      ? withSetupExports(nodeState.exports, setup, succeeded)
      : withExports(nodeState.exports, nodeState.rank, event);
  instance.hasExports ||= nodeState.exports !== noExports;
  if (nodeState.exports !== inherited)
    instance.exported.add(nodeState.exempt ? 'ending' : 'work', nodeState.exports);
  settle(instance, nodeState, goesOn ? 'taken' : 'failed');
}

function takeCompensation(instance: GraphInstance, nodeState: NodeState, event: NodeEnd): void {
  // A compensation whose `when` has no value ends without having started.
  noteUndoing(instance, labelOf(event));
  if (isEmpty(event)) return;
  instance.exported.add('ending', withExports(instance.exported.all(), nodeState.rank, event));
  instance.hasExports = true;
}

function takeEnd(instance: GraphInstance, event: NodeEnd): void {
  const { node, role, item } = event;
  const nodeState = instance.nodeState(node);
  const task = instance.run.tasks.find(labelOf(event));
  if (nodeState.node.call)
    instance.run.onSensitive?.(sensitiveWritesOf(instance, nodeState.node)?.(event.output) ?? []);
  takeUsage(instance, event);
  if (task && event.status === 'succeeded') instance.run.locks.noteSuccess(task.label);
  if (task) instance.run.tasks.remove(task);
  const child = role ? undefined : nodeState.children?.get(labelOf(event));
  if (child) child.callTask = undefined;
  if (task && event.doubtful) {
    task.doubtedBy = instance.keeper;
    instance.run.doubtful.add(task);
    if (!event.cut_off) task.unclearEnd = event.reason;
  }
  if (role === 'notice') return applyNoticeEnd(nodeState, event);
  if (role === 'compensation') return takeCompensation(instance, nodeState, event);

  const succeeded = event.status === 'succeeded';
  if (role === 'setup') return task?.setup && instance.run.setups.takeRepeat(task.setup, event);
  if (task && item !== undefined) takeItem(instance, task, item, event);
  else takeWhole(instance, nodeState, event, task?.setup);
  if (succeeded && task && nodeState.node.compensation) {
    const name = { node, item, key: event.key, role: 'compensation' } as const;
    const result = item === undefined ? nodeState.result : undefined;
    const compensable = {
      name,
      nodeState,
      item: task.item,
      result,
      exported: item === undefined ? undefined : event,
    };
    for (const { cleanup } of instance.lineage) cleanup.noteSuccess(labelOf(name), compensable);
  }
}
