// The state of a run as its journal tells it. Reports read this, and never the scheduler's own state.
// Each call has a record of its own too, in which its graph's nodes have their ids. The run's has them by address.
import { type JsonObject, isObject } from '../base/json.js';
import type { NodeId } from '../graph/model.js';
import { callOf, toLocalId, withLocalIds } from './calls/naming.js';
import {
  type BranchEnd,
  type CallStart,
  type DoubtResolved,
  type EdgeSelected,
  type Effects,
  type Evaluation,
  type GateDecided,
  type GroupOpen,
  type NodeEnd,
  type RunError,
  type RunEvent,
  type RunOrigin,
  type RunStatus,
  applyEffect,
} from './events.js';
import { type NodeRecord, keepsOutput, nodeEffects, pendingNode, resetNode } from './node-record.js';
import type { Doubt } from './ports.js';
import { labelOf } from './tasks/task.js';
import { State } from './values/state.js';

export class RunRecord {
  runId = '';
  /** What idempotency keys derive from. */
  idempotencyScope = '';
  name = '';
  origin: RunOrigin = { file: '', graph_hash: '', commit: null };
  inputs: JsonObject = {};
  startedAt = 0;
  endedAt?: number;
  /** Absent until the run has ended or suspended. */
  status?: RunStatus;
  reason?: string;
  /** While the run is suspended, when its first timer or retry delay ends, and which locks it waits for. */
  wakeAt?: number;
  awaitedLocks: readonly string[] = [];
  /** The names of the locks that the run holds, or has asked for. */
  readonly locks = new Set<string>();
  /** What each node, item, call or graph waits for, by its name as the owner of a lock. */
  readonly lockWaits = new Map<string, { lock: string; holder: string }>();
  /** The run did not succeed, and no resume can change that. */
  isOver = false;
  /** What first went wrong. */
  error?: RunError;
  /** With `fail_fast: false`, the failures that did not stop other work, oldest first. */
  readonly contained: RunError[] = [];
  /** Why each `post` step failed that did. */
  readonly postFailures: string[] = [];
  /** The graph's own `outputs`, if it has any. */
  outputs?: JsonObject;
  state = new State();
  /** In the order of declaration. */
  readonly nodes = new Map<NodeId, NodeRecord>();
  /** Oldest first. */
  readonly decisions: GateDecided[] = [];
  readonly resolutions: DoubtResolved[] = [];
  /** The latest doubt of each task, by the task's label. */
  readonly doubts = new Map<string, Doubt>();
  /** The route that control took, handlers included, oldest first. */
  readonly route: (EdgeSelected | GroupOpen | BranchEnd)[] = [];
  /** The latest entry into each loop. `exited` says that `exit_when` held. */
  readonly loops = new Map<string, { passes: number; exited: boolean }>();
  readonly evaluations: Evaluation[] = [];
  /** The labels of the side effects that have started, and are not known to have ended. */
  readonly mayHaveHappened = new Set<string>();

  /** In the run's record, the latest visit of each call at any depth, by address. */
  readonly calls = new Map<string, RunRecord>();
  /** The calls that this graph itself has made in that visit. */
  readonly children = new Set<RunRecord>();
  /** What the addresses of its nodes start with. */
  readonly prefix: string;

  /** A call's record is given the record and the id of the node that made it, and its address. */
  constructor(readonly caller?: { record: RunRecord; node: NodeId; address: string }) {
    this.prefix = caller ? `${caller.address}.` : '';
  }

  /** The run has succeeded or is over, so nothing is left to resume. */
  get isFinished(): boolean {
    return this.status === 'succeeded' || this.isOver;
  }

  static of(events: Iterable<RunEvent>): RunRecord {
    const record = new RunRecord();
    for (const event of events) record.apply(event);
    return record;
  }

  node(id: NodeId): NodeRecord {
    const node = this.nodes.get(toLocalId(this.prefix, id));
    if (!node) throw new Error(`the run has no node "${id}"`);
    return node;
  }

  /** The record of the graph that has the node at this address. */
  ownerOf(address: NodeId): RunRecord {
    return this.calls.get(callOf(address)) ?? this;
  }

  /** The output of each node whose output later nodes may read. */
  nodeOutputs(): JsonObject {
    const kept = [...this.nodes].filter(([, node]) => keepsOutput(node));
    return Object.fromEntries(kept.map(([id, node]) => [id, node.output ?? null]));
  }

  /** The gates that wait for a decision. */
  waiting(): NodeId[] {
    return [...this.nodes].filter(([, node]) => node.status === 'waiting' && node.request).map(([id]) => id);
  }

  /** The labels of the tasks that are in doubt, or would be if the run were resumed now. */
  unsure(): string[] {
    return [...this.mayHaveHappened];
  }

  apply(event: RunEvent): void {
    applyEffect(nodeEffects, this, event);
    const owner = event.call === undefined ? this : this.calls.get(event.call);
    if (!owner) throw new Error(`the run has no call "${event.call}"`);
    applyEffect(effects, owner, withLocalIds(owner.prefix, event));
    if (event.type === 'call_start') beginCall(this, owner, event);
    else if (this.calls.size === 0) return;
    else if (event.type === 'node_end' && !event.role) endCall(this.calls.get(labelOf(event)), event);
    else if (event.type === 'gate_decision')
      for (let around = owner; around.caller; around = around.caller.record) around.decisions.push(event);
  }
}

/** Without a status, the run is under way again. */
function setStatus(
  record: RunRecord,
  status?: RunStatus,
  event?: { reason?: string; at: number; wake_at?: number; locks?: string[] },
): void {
  record.wakeAt = event?.wake_at;
  record.awaitedLocks = event?.locks ?? [];
  record.status = status;
  record.reason = event?.reason;
  record.endedAt = event?.at;
}

/** What counts over all visits stays, so that a gate's rounds keep rising. */
function forgetVisit(call: RunRecord): void {
  for (const node of call.nodes.values()) {
    resetNode(node, 'skipped', 'its graph was not called this time');
    node.items = node.isTolerated = node.startedAt = node.endedAt = undefined;
  }
  call.children.forEach(forgetVisit);
}

function beginCall(run: RunRecord, parent: RunRecord, event: CallStart & { at: number }): void {
  const { address } = event;
  const earlier = run.calls.get(address);
  if (earlier) forgetVisit(earlier);
  if (earlier) parent.children.delete(earlier);
  const call = new RunRecord({ record: parent, node: toLocalId(parent.prefix, event.node), address });
  call.name = event.name;
  call.origin = { ...run.origin, file: event.file ?? '' };
  call.inputs = event.inputs;
  call.startedAt = event.at;
  call.state = new State(event.state);
  for (const id of event.nodes) {
    const node = run.nodes.get(id) ?? pendingNode();
    resetNode(node, 'pending');
    run.nodes.set(id, node);
    call.nodes.set(toLocalId(call.prefix, id), node);
  }
  run.calls.set(address, call);
  parent.children.add(call);
}

/** A call can also end before it has started or reopened its graph, and then the record stays as it is. */
function endCall(call: RunRecord | undefined, event: NodeEnd & { at: number }): void {
  if (!call || call.status) return;
  setStatus(call, call.error?.status ?? event.status, event);
  if (isObject(event.output)) call.outputs = event.output;
}

const effects: Effects<RunRecord> = {
  run_start(record, event) {
    const { file = '', graph_hash = '', commit = null, actions, only } = event;
    record.runId = event.run_id;
    record.name = event.name;
    record.inputs = event.inputs;
    record.startedAt = event.at;
    record.idempotencyScope = event.idempotency_scope ?? event.run_id;
    record.origin = { file, graph_hash, commit, ...(actions && { actions }), ...(only && { only }) };
    record.state = new State(event.state);
    event.nodes.forEach((id) => record.nodes.set(id, pendingNode()));
  },
  graph_change(record, { graph_hash, commit }) {
    record.origin = { ...record.origin, graph_hash, commit };
  },
  run_suspend: (record, event) => setStatus(record, 'suspended', event),
  resume_failed: (record, event) => setStatus(record, event.status, event),
  run_resume: (record) => setStatus(record),
  run_reopen(record, event) {
    setStatus(record);
    if (!event.only_doubts) {
      record.error = undefined;
      record.contained.length = 0;
      for (const node of record.nodes.values()) node.skippedCompensations?.clear();
    }
    record.outputs = undefined;
    record.evaluations.length = 0;
    if (event.writes_kept !== undefined) record.state.keepFirst(event.writes_kept);
    for (const id of event.nodes) resetNode(record.node(id), 'pending');
  },
  run_end(record, event) {
    record.outputs = event.outputs;
    record.isOver = event.status !== 'succeeded' && !event.resumable;
    setStatus(record, event.status, event);
  },
  post_failed: ({ postFailures }, event) => postFailures.push(event.reason),
  error: (record, event) => (event.contained ? record.contained.push(event) : (record.error ??= event)),
  lock_claim: ({ locks }, event) => event.locks.forEach(({ name }) => locks.add(name)),
  lock_wait: ({ lockWaits }, event) => lockWaits.set(event.owner, event),
  lock_take: ({ lockWaits }, event) => lockWaits.delete(event.owner),
  lock_release: ({ lockWaits }, event) => lockWaits.delete(event.owner),
  lock_free: ({ locks }, event) => event.locks.forEach((name) => locks.delete(name)),
  state_delta: ({ state }, event) => state.write(event),
  evaluation: ({ evaluations }, event) => evaluations.push(event),

  edge_selected: ({ route }, event) => event.route && route.push(event),
  group_open: ({ route }, event) => route.push(event),
  branch_end: ({ route }, event) => route.push(event),
  group_close: ({ state }, event) => state.release(event.keep, event.into),
  loop_pass: ({ loops }, event) => loops.set(event.loop, { passes: event.pass, exited: false }),
  loop_check: ({ loops }, event) => loops.set(event.loop, { passes: event.pass, exited: event.holds }),
};
