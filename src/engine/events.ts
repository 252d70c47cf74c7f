// The journal's vocabulary. Everything about a run follows from these, in order.
import type { Json, JsonObject } from '../base/json.js';
import type { Merge, NodeId } from '../graph/model.js';
import type { Outline } from './outline.js';
import type {
  AttemptResult,
  Decision,
  Doubt,
  FileHashes,
  GateRequest,
  Resolution,
  StopSignal,
  Usage,
} from './ports.js';

export const journalVersion = 1;

export type RunStatus = EndStatus | 'exhausted' | 'superseded' | 'suspended';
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
  /** On a resume, a `setup` node runs again, and a gate whose approval no longer holds asks for its `renewal`. */
  role?: 'setup' | 'renewal' | 'compensation';
  /** One item of a `for_each`, counted from 0. */
  item?: number;
}

export interface RunStart extends Partial<RunOrigin> {
  type: 'run_start';
  version: number;
  run_id: string;
  /** What idempotency keys derive from, when that is not `run_id`. */
  idempotency_scope?: string;
  name: string;
  nodes: NodeId[];
  inputs: JsonObject;
  /** The names of the sensitive fields, and `inputs.NAME` for each sensitive input. */
  sensitive?: string[];
  /** The fields that start with a value. */
  state: JsonObject;
  /** For views of the journal. No resume depends on it. */
  outline?: Outline;
}

export type ExceptionalRoute =
  | 'on_failure'
  | 'on_rejected'
  | 'on_expired'
  | 'on_exhausted'
  | 'on_partial_failure'
  | 'on_unhandled_error'
  | 'on_cancel';

/** Names one branch of a parallel group. Absent for the run's main line. */
export interface InBranch {
  group?: string;
  /** Its place in the group's `branches`. */
  branch?: number;
}

/** Without `route`, it only says that a node's `when` held. */
export interface EdgeSelected extends Partial<GuardTrace>, InBranch {
  type: 'edge_selected';
  from: NodeId[];
  to: NodeId;
  route?: ExceptionalRoute | 'entry' | 'plain' | 'guard' | 'default' | 'join' | 'finally';
  /** The guards that were tried first, and were false. */
  declined?: (GuardTrace & { to: NodeId })[];
  /** What went wrong, on an exceptional route, and to which node. */
  reason?: string;
  culprit?: NodeId;
  classification?: string;
}

export interface LoopPass {
  type: 'loop_pass';
  loop: string;
  /** Counts from 1. A loop formed by routes has none of these: its passes are its checks. */
  pass: number;
}

/** The loop's `exit_when` was asked. */
export interface LoopCheck extends GuardTrace, InBranch {
  type: 'loop_check';
  loop: string;
  pass: number;
  holds: boolean;
  /** A hash of the value of `progress`. */
  progress?: string;
}

export interface LoopExit {
  type: 'loop_exit';
  loop: string;
}

/** Control enters every branch. */
export interface GroupOpen {
  type: 'group_open';
  group: string;
  from: NodeId;
  heads: NodeId[];
}

/** The group's outcome is certain, and the branches still running are to stop. */
export interface GroupStop {
  type: 'group_stop';
  group: string;
  outcome: 'joined' | 'failed';
  reason: string;
  /** The node whose end settled the outcome. Empty if the group timed out. */
  causes?: NodeId[];
}

/** A line of control ends short of its join. */
export interface BranchEnd extends InBranch {
  type: 'branch_end';
  status: 'failed' | 'stopped';
  reason?: string;
  culprit?: NodeId;
  classification?: string;
}

/** No branch is running any more. The writes of the scopes in `keep` pass to the scope `into`, or to the state. */
export interface GroupClose {
  type: 'group_close';
  group: string;
  keep: string[];
  into?: string;
}

/** All work is to stop, and then control takes graph-wide recovery. */
export interface RecoveryBegin {
  type: 'recovery_begin';
  route: 'on_unhandled_error' | 'on_cancel';
  cause: 'guard' | 'steps' | 'timeout' | 'signal';
  reason: string;
  signal?: StopSignal;
}

export interface Evaluation extends Partial<GuardTrace> {
  type: 'evaluation';
  scope: string;
  target: string;
  metric: string;
  /** Null for a check with no `expect`. */
  holds: boolean | null;
  /** Why `expect` had no value. */
  reason?: string;
}

/** A visit begins. The node may still have to wait for a slot. */
export interface NodeReady {
  type: 'node_ready';
  node: NodeId;
  /** For `for_each`: the list, the places of the items whose `when` was false, and why there is no list if not. */
  items?: Json[];
  left_out?: number[];
  reason?: string;
  /** The other items run although one has failed. */
  all_items?: boolean;
}

/** With the role `compensation`, only that is skipped, as its `when` was false. */
export interface NodeSkip extends TaskName, Partial<GuardTrace> {
  type: 'node_skip';
  status: 'skipped' | 'blocked';
  reason: string;
  /** The nodes whose skip or failure led to this. */
  causes: NodeId[];
}

export interface NodeStart extends TaskName {
  type: 'node_start';
  /** A side effect that is not idempotent. */
  once?: boolean;
  /** The paths that its `modifies` matched. They may change until they are pinned anew. */
  modifies?: string[];
  /** With the role `setup`, which of the run's attempts of setup nodes it repeats, counted from 0. */
  repeats?: number;
  attempt: number;
}

export interface Retry extends TaskName {
  type: 'retry';
  /** The attempt that failed. */
  attempt: number;
  reason: string;
  due: number;
  usage?: Usage;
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
  extends TaskName, Pick<AttemptResult, 'output' | 'log' | 'env' | 'path' | 'summary' | 'usage'> {
  type: 'node_end';
  status: EndStatus;
  reason?: string;
  exit_code?: number;
  /** It failed, and `allow_failure` lets the run go on. */
  tolerated?: boolean;
  cut_off?: boolean;
  /** It is a side effect that may have happened, and may not run again until a person has decided. */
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
  /** It takes back the gate's approval. */
  revokes?: boolean;
}

/** A node behind the gate has run, and what its `modifies` matches is pinned anew. */
export interface FilesPinned {
  type: 'files_pinned';
  node: NodeId;
  by: NodeId;
  files: FileHashes;
}

/** New matches of a gate's patterns: those that a node `made`, and `strays`, which appeared while none ran. */
export interface FilesSeen {
  type: 'files_seen';
  node: NodeId;
  made?: string[];
  strays?: string[];
  /** No body was running, so whatever appears before the next one starts is a stray. */
  quiet: boolean;
}

export interface StateDelta {
  type: 'state_delta';
  node: NodeId;
  field: string;
  merge: Merge;
  value: Json;
  /** Writes to one field are merged by rising order, compared item by item, whenever they arrive. */
  order: number[];
  /** A write in a branch is held in that branch's scope until its group has joined. */
  scope?: string;
}

/** The run cannot succeed any more, and starts to wind down. */
export interface RunError {
  type: 'error';
  status: Exclude<RunStatus, 'succeeded' | 'suspended'>;
  cause:
    | 'node'
    | 'guard'
    | 'deadlock'
    | 'timeout'
    | 'signal'
    | 'controller'
    | 'checkpoint'
    | 'doubt'
    | 'look'
    | 'loop'
    | 'steps'
    | 'terminal'
    | 'check'
    | 'outputs';
  reason: string;
  node?: NodeId;
  loop?: string;
  signal?: StopSignal;
  /** With `fail_fast: false`: other work goes on, and another `error` ends the run when that has settled. */
  contained?: boolean;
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
  /** The gates whose approval has lapsed. They ask again, unless `only_doubts`. */
  renew: NodeId[];
  /** The run keeps its ending, and is open only so that its doubts can be resolved. */
  only_doubts?: boolean;
  /** The graph's timeout counts afresh. */
  fresh_time?: boolean;
  /** Control goes back to where it failed, and the state to how it was after this many writes. */
  writes_kept?: number;
}

/** A value to redact in whatever follows. Stores keep these; the redacted event log leaves them out. */
export interface Mask {
  type: 'mask';
  secret: string;
  /** It only looks like a secret, so outputs keep it. */
  guessed?: boolean;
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
  | LoopPass
  | LoopCheck
  | LoopExit
  | GroupOpen
  | GroupStop
  | BranchEnd
  | GroupClose
  | RecoveryBegin
  | Evaluation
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
  | FilesPinned
  | FilesSeen
  | StateDelta
  | RunSuspend
  | RunError
  | RunEnd;

/** `at` is in milliseconds since 1970. */
export type RunEvent = EventBody & { at: number };

/** What each kind of event does to a `Target`. Kinds that do nothing are left out. */
export type Effects<Target> = {
  [Type in RunEvent['type']]?: (target: Target, event: Extract<RunEvent, { type: Type }>) => void;
};

export function applyEffect<Target>(effects: Effects<Target>, target: Target, event: RunEvent): void {
  (effects[event.type] as ((target: Target, event: RunEvent) => void) | undefined)?.(target, event);
}
