// What every graph becomes, however it was written. The checks, the engine and the views read only this.
import type { Path } from '../base/diagnostics.js';
import type { DeclaredType, Json } from '../base/json.js';
import type { Expression } from './formula.js';
import type { Gate } from './kinds/approval.js';
import type { Body } from './kinds/index.js';

export type { AgentBody, AgentTool } from './kinds/agent.js';
export type { Gate, Policy } from './kinds/approval.js';
export type { FunctionBody } from './kinds/function.js';
export type { Body } from './kinds/index.js';
export type { ShellBody } from './kinds/run.js';
export type { ScriptBody } from './kinds/script.js';

export type NodeId = string;
export type Milliseconds = number;

/** A name that the file uses for something declared elsewhere in it. */
export interface Reference {
  name: string;
  at: Path;
}

export interface Graph {
  name: string;
  description?: string;
  inputs: ReadonlyMap<string, Input>;
  fields: ReadonlyMap<string, Field>;
  /** In the order of declaration. */
  nodes: ReadonlyMap<NodeId, GraphNode>;
  env: ReadonlyMap<string, Expression>;
  /** Absent when the graph does not choose its outputs. */
  outputs?: ReadonlyMap<string, Expression>;
  concurrency: number;
  /** Whether a failure stops all work. If not, it blocks only the nodes that come after the one that failed. */
  failFast: boolean;
  /** Patterns for the files that gates pin by default, and that no exclusion leaves out. Absent when the graph does not say. */
  checkpointFiles?: readonly string[];
  /** Patterns for what checkpoints leave out. Each is relative to the workspace, absolute, or starts with `$RUNNER_TEMP/` or `~/`. */
  checkpointExclude: readonly string[];
  timeout?: Milliseconds;
  /** Each comes before the loops that it contains. */
  loops: readonly Loop[];
  /** The nodes that run, in this order, whenever the run ends. */
  finally: readonly NodeId[];
  /** Present when control moves from node to node by routes, instead of each node waiting for its dependencies. */
  control?: Control;
}

/** Every node named here exists: the loader reports and drops what names any other. */
export interface Control {
  entry: NodeId;
  /** Counts visits to nodes other than terminals. */
  maxSteps?: number;
  groups: readonly Group[];
  cycles: readonly Cycle[];
  /** Graph-wide recovery. */
  onError?: Reference;
  onCancel?: Reference;
  checks: readonly Check[];
  /** The nodes that need a body in order to run, and have none. */
  unbuilt: readonly NodeId[];
  /** False when the loader dropped or could not use a part of the flow. It has then reported an error. */
  intact: boolean;
}

/** Branches that run side by side, from a source to a join. */
export interface Group {
  id: string;
  at: Path;
  source: Reference;
  /** The first node of each. */
  branches: readonly Reference[];
  join: Reference;
  onPartialFailure: Reference;
  timeout?: Milliseconds;
}

/** What any loop has. Its budgets are absent where it sets none. */
export interface Repetition {
  id: string;
  at: Path;
  members: readonly Reference[];
  /** Absent when it could not be parsed, which a design may get away with. */
  exitWhen?: Expression;
  maxIterations?: number;
  timeout?: Milliseconds;
  maxTokens?: number;
  progress?: Expression;
  onExhausted?: Reference;
}

/** A loop that runs its members in passes. They include the members of the loops that it contains. */
export interface Loop extends Repetition {
  parent?: Loop;
}

/** A loop that the graph's own routes form. It only counts and bounds them. */
export interface Cycle extends Repetition {
  evaluateAfter: Reference;
  readsFields: readonly Reference[];
  onExhausted: Reference;
}

/** Something to evaluate a run by. */
export interface Check {
  at: Path;
  scope: 'node' | 'route' | 'join' | 'loop' | 'graph';
  target: string;
  metric: string;
  /** Must hold when the run ends. */
  expect?: Expression;
}

export interface Input {
  name: string;
  at: Path;
  description?: string;
  type: DeclaredType;
  /** Absent when the input is required. */
  default?: Json;
  enum?: readonly Json[];
  /** It is a number only by its default or enum, so a given `3.10` stays text. */
  keepsNumerals?: boolean;
  /** Its value is a secret. */
  sensitive?: boolean;
}

export type Reducer = 'sum' | 'min' | 'max' | 'merge' | 'union';
/** How a write meets the field's value. A file's `merge: reduce` is its reducer here. */
export type Merge = 'replace' | 'append' | 'reject-conflict' | Reducer;

export interface Field {
  name: string;
  at: Path;
  description?: string;
  type: DeclaredType;
  merge: Merge;
  sensitive: boolean;
  /** Whether its value may be stored. */
  persist: boolean;
  /** It starts as the input of the same name. */
  initial: boolean;
  default?: Json;
}

/** Carries a token from one node to another. Both ends exist: the loader reports and drops any other. */
export interface Edge {
  from: NodeId;
  to: NodeId;
  at: Path;
  /** Absent on a plain edge, which is always taken. Of the others, exactly one is. */
  choice?: 'default' | GuardedChoice;
}

export interface GuardedChoice {
  text: string;
  /** Absent when it could not be parsed, which a design may get away with. A bare field reads as `state.<field>`. */
  guard?: Expression;
  /** The lowest is tried first. */
  priority?: number;
}

/** What makes a node ready. */
export interface Trigger {
  /**
   * The tokens of its `dependencies`, the `arrival` of control by any one route, or that of a group's `branches`.
   * A `handler` is routed to, and a `finally` node called, as the run ends.
   */
  kind: 'dependencies' | 'arrival' | 'branches' | 'handler' | 'finally';
  /** How many must be taken; `any` is 1. With `all`, each dependency must be taken or skipped. */
  need: 'all' | number;
}

export interface Retry {
  maxAttempts: number;
  delay: Milliseconds;
  backoff: number;
  /** The longest wait. Absent when waits grow without limit. */
  maxDelay?: Milliseconds;
  /** The only exit codes that are tried again. Absent when every failure is. */
  exitCodes?: readonly number[];
}

export type Routes = Partial<Record<'failed' | 'rejected' | 'expired', Reference>>;

/** The graph's `defaults` are already applied. */
export interface GraphNode {
  id: NodeId;
  at: Path;
  description?: string;
  /** What its author declared it to be. Only checks and views read this. */
  kind?: 'task' | 'router' | 'join' | 'approval' | 'side_effect' | 'terminal';
  trigger: Trigger;
  /** Two join the same pair of nodes only as different choices. */
  incoming: readonly Edge[];
  outgoing: readonly Edge[];
  /** Where the run goes when the node does not succeed. */
  routes: Readonly<Routes>;
  /** What kind of failure its own is, for the record. */
  classification?: string;
  /** The run ends here. `stated` is false when the outcome follows from the routes; it is absent when it does not. */
  terminal?: { outcome?: 'success' | 'failure'; stated: boolean };
  when?: Expression;
  /** A node has a body or a gate, or is a plain join. */
  body?: Body;
  gate?: Gate;
  /**
   * The body runs once for each item of the list. `maxParallel` is absent when only the slots limit it. With
   * `failFast`, no item starts once one has failed.
   */
  forEach?: { items: Expression; maxParallel?: number; failFast: boolean };
  /** What undoes it: the same node, with the body, `when` and settings of its `compensate`, and a side effect. */
  compensation?: GraphNode;
  /** Gates that it is meant to run without, when they are skipped. */
  maySkip: readonly Reference[];
  /** Prepares the machine, and so runs again on a resume. */
  setup: boolean;
  env: ReadonlyMap<string, Expression>;
  workingDirectory?: string;
  secrets: readonly string[];
  /** Earlier nodes, beyond its dependencies, whose outputs go in its state file. */
  readsNodes: readonly Reference[];
  /** The only fields that it sees. Absent when it sees them all. */
  readsFields?: readonly Reference[];
  writes: readonly Reference[];
  /** Empty when it has none. A body behind a gate has one unless it says otherwise. */
  sideEffects: readonly string[];
  /** Patterns for the pinned files that it is meant to change. They are pinned anew when it has run. */
  modifies?: readonly string[];
  idempotent: boolean;
  allowFailure: boolean;
  retry: Retry;
  /** For each attempt. */
  timeout?: Milliseconds;
}

export function nodeOf(graph: Graph, id: NodeId): GraphNode {
  const node = graph.nodes.get(id);
  if (!node) throw new Error(`the graph has no node "${id}"`);
  return node;
}

/** In the order of declaration. */
export function nodesWhere({ nodes }: Pick<Graph, 'nodes'>, test: (node: GraphNode) => unknown): GraphNode[] {
  return [...nodes.values()].filter(test);
}

export function gatesOf(graph: Graph): Map<NodeId, Gate> {
  return new Map(nodesWhere(graph, ({ gate }) => gate).map(({ id, gate }) => [id, gate as Gate]));
}
