// The journal's vocabulary. Everything about a run follows from these, in order.
import type { Json, JsonObject } from '../graph/json.js';
import type { Merge, NodeId } from '../graph/model.js';
import type { AttemptResult, Decision, Doubt, GateRequest, Resolution, StopSignal } from './ports.js';

export const journalVersion = 1;

export type RunStatus = EndStatus | 'superseded' | 'suspended';
export type EndStatus = 'succeeded' | 'failed' | 'rejected' | 'expired' | 'cancelled';
export type NodeStatus = EndStatus | 'skipped' | 'blocked' | 'pending' | 'running' | 'waiting' | 'in_doubt';

/** A guard as written, and each value that it read, by the name it read it under. */
export interface GuardTrace {
  guard: string;
  values: JsonObject;
}

/** What a run was started from. A resume must be from the same. */
export interface RunOrigin {
  /** The graph's path, as it was given. */
  file: string;
  graph_hash: string;
  commit: string | null;
}

/** Names a piece of work: a node's own body or gate, or with `role` something else that is done for the node. */
export interface TaskName {
  node: NodeId;
  /** On a resume, a `setup` node runs again, and a gate whose approval has lapsed asks for its `renewal`. */
  role?: 'setup' | 'renewal';
}

export interface RunStart extends Partial<RunOrigin> {
  type: 'run_start';
  version: number;
  run_id: string;
  name: string;
  nodes: NodeId[];
  inputs: JsonObject;
  /** The names of the sensitive fields. */
  sensitive?: string[];
  /** The fields that start with a value. */
  state: JsonObject;
}

export interface EdgeSelected extends Partial<GuardTrace> {
  type: 'edge_selected';
  from: NodeId[];
  to: NodeId;
}

/** A visit begins. The node may still have to wait for a slot. */
export interface NodeReady {
  type: 'node_ready';
  node: NodeId;
}

export interface NodeSkip extends Partial<GuardTrace> {
  type: 'node_skip';
  node: NodeId;
  status: 'skipped' | 'blocked';
  reason: string;
  /** The nodes whose skip or failure led to this. */
  causes: NodeId[];
}

export interface NodeStart extends TaskName {
  type: 'node_start';
  /** A side effect that is not idempotent. */
  once?: boolean;
  attempt: number;
}

export interface Retry extends TaskName {
  type: 'retry';
  /** The attempt that failed. */
  attempt: number;
  reason: string;
  due: number;
}

/** The running attempt is told to stop. */
export interface NodeStop extends TaskName {
  type: 'node_stop';
  /** What the attempt counts as, unless it had ended by itself. */
  status: 'failed' | 'cancelled';
  reason: string;
  signal: StopSignal;
}

export interface NodeEnd
  extends TaskName, Pick<AttemptResult, 'output' | 'log' | 'env' | 'path' | 'summary'> {
  type: 'node_end';
  status: EndStatus;
  reason?: string;
  exit_code?: number;
  /** It failed, and `allow_failure` lets the run go on. */
  tolerated?: boolean;
  cut_off?: boolean;
  /** It was cut off, and is a side effect that may not run again until a person has decided. */
  doubtful?: boolean;
  latency_ms: number;
}

/** An attempt that died with the process is to be made again. */
export interface NodeRestart extends TaskName {
  type: 'node_restart';
}

export interface NodeDoubt extends TaskName, Omit<Doubt, 'at'> {
  type: 'node_doubt';
}

export interface DoubtResolved extends TaskName, Resolution {
  type: 'doubt_resolved';
}

export interface GateRequested extends Omit<GateRequest, 'at'> {
  type: 'gate_request';
}

export interface GateDecided {
  type: 'gate_decision';
  node: NodeId;
  decision: Decision;
  used: string[];
}

export interface StateDelta {
  type: 'state_delta';
  node: NodeId;
  field: string;
  merge: Merge;
  value: Json;
  /** Writes to one field are merged by rising order, compared item by item, whenever they arrive. */
  order: number[];
}

/** The run cannot succeed any more, and starts to wind down. */
export interface RunError {
  type: 'error';
  status: Exclude<RunStatus, 'succeeded' | 'suspended'>;
  cause:
    'node' | 'guard' | 'deadlock' | 'timeout' | 'signal' | 'controller' | 'checkpoint' | 'doubt' | 'outputs';
  reason: string;
  node?: NodeId;
  signal?: StopSignal;
}

/** Only gates and doubts are left, and the process is going away. */
export interface RunSuspend {
  type: 'run_suspend';
  waiting: NodeId[];
  in_doubt: string[];
  reason: string;
}

export interface RunResume {
  type: 'run_resume';
  /** The process never went away, so nothing needs setting up or starting again. */
  in_place?: boolean;
  /** The setup nodes that run again before anything else. */
  setup: NodeId[];
}

/** A resume gave up before it changed anything. The next one starts from the same place. */
export interface ResumeFailed {
  type: 'resume_failed';
  status: 'failed' | 'cancelled';
  reason: string;
}

/** A run that had ended unsuccessfully takes up its work again. */
export interface RunReopen {
  type: 'run_reopen';
  /** The nodes that are pending once more. */
  nodes: NodeId[];
  /** The gates whose approval has lapsed. */
  renew: NodeId[];
  /** The run keeps its ending, and is open only so that its doubts can be resolved. */
  only_doubts?: boolean;
  /** The graph's timeout counts afresh. */
  fresh_time?: boolean;
}

/** A value to redact in whatever follows. Stores keep these; the redacted event log leaves them out. */
export interface Mask {
  type: 'mask';
  secret: string;
}

export interface RunEnd {
  type: 'run_end';
  status: Exclude<RunStatus, 'suspended'>;
  reason?: string;
  /** Whether a resume would do anything. A run that did not succeed and is not resumable is over. */
  resumable: boolean;
  /** The graph's own `outputs`, if it has any. */
  outputs?: JsonObject;
}

export type EventBody =
  | RunStart
  | EdgeSelected
  | NodeReady
  | NodeSkip
  | NodeStart
  | Retry
  | NodeStop
  | NodeEnd
  | NodeRestart
  | NodeDoubt
  | DoubtResolved
  | RunResume
  | ResumeFailed
  | RunReopen
  | Mask
  | GateRequested
  | GateDecided
  | StateDelta
  | RunSuspend
  | RunError
  | RunEnd;

/** `at` is in milliseconds since 1970. */
export type RunEvent = EventBody & { at: number };
