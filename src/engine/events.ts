// The journal's vocabulary. Everything about a run follows from these, in order.
import type { Json, JsonObject } from '../graph/json.js';
import type { Merge, NodeId } from '../graph/model.js';
import type { AttemptResult, Decision, GateRequest, StopSignal } from './ports.js';

export const journalVersion = 1;

export type RunStatus = EndStatus | 'superseded' | 'suspended';
export type EndStatus = 'succeeded' | 'failed' | 'rejected' | 'expired' | 'cancelled';
export type NodeStatus = EndStatus | 'skipped' | 'blocked' | 'pending' | 'running' | 'waiting';

/** A guard as written, and each value that it read, by the name it read it under. */
export interface GuardTrace {
  guard: string;
  values: JsonObject;
}

export interface RunStart {
  type: 'run_start';
  version: number;
  run_id: string;
  name: string;
  nodes: NodeId[];
  inputs: JsonObject;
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

export interface NodeStart {
  type: 'node_start';
  node: NodeId;
  attempt: number;
}

export interface Retry {
  type: 'retry';
  node: NodeId;
  /** The attempt that failed. */
  attempt: number;
  reason: string;
  due: number;
}

/** The running attempt is told to stop. */
export interface NodeStop {
  type: 'node_stop';
  node: NodeId;
  /** What the attempt counts as, unless it had ended by itself. */
  status: 'failed' | 'cancelled';
  reason: string;
  signal: StopSignal;
}

export interface NodeEnd extends Pick<AttemptResult, 'output' | 'log' | 'env' | 'path' | 'summary'> {
  type: 'node_end';
  node: NodeId;
  status: EndStatus;
  reason?: string;
  exit_code?: number;
  cut_off?: boolean;
  latency_ms: number;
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
  cause: 'node' | 'guard' | 'deadlock' | 'timeout' | 'signal' | 'controller' | 'outputs';
  reason: string;
  node?: NodeId;
  signal?: StopSignal;
}

/** Only gates are left, and the process is going away. */
export interface RunSuspend {
  type: 'run_suspend';
  waiting: NodeId[];
  reason: string;
}

export interface RunEnd {
  type: 'run_end';
  status: Exclude<RunStatus, 'suspended'>;
  reason?: string;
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
  | GateRequested
  | GateDecided
  | StateDelta
  | RunSuspend
  | RunError
  | RunEnd;

/** `at` is in milliseconds since 1970. */
export type RunEvent = EventBody & { at: number };
