// The model that every graph becomes, however it was written. The checks, the engine and the views read only
// this model. The kinds of node are in kinds/.
import type { Expr } from '@actions/expressions';
import type { Path } from '../base/diagnostics.js';
import type { DeclaredType, Json } from '../base/json.js';
import type { Gate } from './kinds/approval.js';
import type { Call } from './kinds/call.js';
import type { Body } from './kinds/index.js';
import type { Timer } from './kinds/wait.js';

export type { AgentBody, AgentTool } from './kinds/agent.js';
export type { Gate, Policy, Requirement } from './kinds/approval.js';
export type { Call } from './kinds/call.js';
export type { FunctionBody } from './kinds/function.js';
export type { Body } from './kinds/index.js';
export type { ShellBody } from './kinds/run.js';
export type { ScriptBody } from './kinds/script.js';
export type { UsesBody } from './kinds/uses.js';
export type { Timer } from './kinds/wait.js';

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
  /** Whether a failure stops all work. If not, it blocks only the nodes that come after the failed one. */
  failFast: boolean;
  /** Patterns for the files that gates pin by default. A checkpoint keeps them even if they are excluded. */
  checkpointFiles?: readonly string[];
  /** Patterns for what checkpoints leave out: relative, absolute, or starting with `$RUNNER_TEMP/` or `~/`. */
  checkpointExclude: readonly string[];
  timeout?: Milliseconds;
  /** Held from before its first node until it has ended. */
  locks?: readonly Lock[];
  /** Each loop comes before the loops that it contains. */
  loops: readonly Loop[];
  /** The nodes that run, in this order, whenever the run ends. */
  finally: readonly NodeId[];
  /** Present when control moves from node to node by routes, instead of each node waiting for its dependencies. */
  control?: Control;
  /** This is the copy that a call behind a gate runs. */
  isBehindGate?: boolean;
  /** Present when GitHub Actions runs the graph as several jobs. In the order of declaration. */
  jobs?: ReadonlyMap<string, Job>;
}

/** A part of the graph that GitHub Actions runs on a machine of its own. */
export interface Job {
  id: string;
  at: Path;
  /** Patterns for the files that it hands on to later jobs. */
  files?: readonly string[];
  /** How many legs share the items of its `for_each`, or the runner labels that it runs once on each of. */
  shards?: number | readonly string[];
}

/** The routing of a Graph Spec. Every node named here exists: the loader drops other names with an error. */
export interface Control {
  entry: NodeId;
  /** The most visits that a run may make to nodes other than terminals. */
  maxSteps?: number;
  groups: readonly Group[];
  cycles: readonly Cycle[];
  /** Where control goes after an error that no node handles. */
  onError?: Reference;
  onCancel?: Reference;
  checks: readonly Check[];
  /** The nodes that need a body in order to run, and have none. */
  unbuilt: readonly NodeId[];
  /** False if the loader reported an error and dropped a part of the routing. */
  intact: boolean;
}

/** Branches that run side by side, from a source to a join. */
export interface Group {
  id: string;
  at: Path;
  source: Reference;
  /** The first node of each branch. */
  branches: readonly Reference[];
  join: Reference;
  onPartialFailure: Reference;
  timeout?: Milliseconds;
}

/** What the loops of both forms have in common. A budget that the loop does not set is absent. */
export interface Repetition {
  id: string;
  at: Path;
  members: readonly Reference[];
  /** Absent if it could not be parsed, which is only a warning in a spec without bodies. */
  exitWhen?: Expression;
  maxIterations?: number;
  timeout?: Milliseconds;
  maxTokens?: number;
  progress?: Expression;
  onExhausted?: Reference;
}

/** A loop that runs its members in passes. Its members include those of the loops that it contains. */
export interface Loop extends Repetition {
  parent?: Loop;
}

/** A loop that the edges of a Graph Spec form. Its declaration only counts and limits the passes. */
export interface Cycle extends Repetition {
  evaluateAfter: Reference;
  readsFields: readonly Reference[];
  onExhausted: Reference;
}

/** An entry in the `evaluation.checks` of a Graph Spec. */
export interface Check {
  at: Path;
  scope: 'node' | 'route' | 'join' | 'loop' | 'graph';
  target: string;
  metric: string;
  /** The run fails unless this holds when it ends. */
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
  /** The type `number` was inferred from the default or the enum, so a given `3.10` stays text. */
  keepsNumerals?: boolean;
  /** Its value is a secret. */
  sensitive?: boolean;
}

export type Reducer = 'sum' | 'min' | 'max' | 'merge' | 'union';
/** How a write is combined with the field's value. For `merge: reduce`, this is the name of the reducer. */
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
  /** The field starts with the value of the input that has the same name. */
  initial: boolean;
  default?: Json;
}

/** Carries a token from one node to another. Both ends exist: the loader reports and drops any other. */
export interface Edge {
  from: NodeId;
  to: NodeId;
  at: Path;
  /** Absent on a plain edge, which is always taken. Of a node's edges with a choice, exactly one is taken. */
  choice?: 'default' | GuardedChoice;
}

export interface GuardedChoice {
  text: string;
  /** Absent if it could not be parsed, which is only a warning in a spec without bodies. */
  guard?: Expression;
  /** The guard with the lowest priority is tried first. */
  priority?: number;
}

/** What makes a node ready. */
export interface Trigger {
  /**
   * The node waits for its `dependencies`, for the `arrival` of control by any route, or for the `branches` of
   * a group. A `handler` or a `finally` node starts only as the run ends, and a `request` node runs beside
   * the other work, whenever a gate that names it in `on_request` has posted a request.
   */
  kind: 'dependencies' | 'arrival' | 'branches' | 'handler' | 'finally' | 'request';
  /** How many incoming edges must be taken; `any` is 1. With `all`, each must be taken or skipped. */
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

export interface Lock {
  at: Path;
  name: Expression;
  /** It belongs to the pull request until that is merged or closed, and not only until the work ends. */
  until?: 'closed';
}

/** What a node or a call is recorded as on GitHub. */
export interface Deployment {
  at: Path;
  environment: Expression;
  /** It may read the node's own outputs, so it is evaluated when the node has succeeded. */
  url?: Expression;
}

export interface ForEach {
  items: Expression;
  /** Without it, only the graph's `concurrency` limits the items. */
  maxParallel?: number;
  /** No item starts after one has failed. */
  failFast: boolean;
  /** Gives the name of an item. */
  key?: Expression;
  /** Gives the keys of the items that an item waits for. */
  itemAfter?: Expression;
}

/** A node, with the graph's `defaults` already applied. */
export interface GraphNode {
  id: NodeId;
  at: Path;
  description?: string;
  /** The `kind` key of a Graph Spec node, which only checks and views read. What it does is in `body` or `gate`. */
  kind?: 'task' | 'router' | 'join' | 'approval' | 'side_effect' | 'terminal';
  /** The id of a job of the graph. A `finally` node has none, nor has a setup node that jobs share. */
  job?: string;
  trigger: Trigger;
  /** Two edges connect the same pair of nodes only if they are different choices. */
  incoming: readonly Edge[];
  outgoing: readonly Edge[];
  /** Where the run goes when the node does not succeed. */
  routes: Readonly<Routes>;
  /** The `failure.classification` of a Graph Spec node. It is recorded, and changes nothing. */
  classification?: string;
  /** The run ends here. If the file has not `stated` the outcome, it is inferred from the routes where possible. */
  terminal?: { outcome?: 'success' | 'failure'; stated: boolean };
  when?: Expression;
  /** A node has a body, a gate, a call or a timer, or is a plain join. */
  body?: Body;
  gate?: Gate;
  call?: Call;
  timer?: Timer;
  /** The body or the call runs once for each item of the list. */
  forEach?: ForEach;
  /** Held while the node, or each of its items, is under way. */
  locks?: readonly Lock[];
  deployment?: Deployment;
  /** The settings that are given as expressions, in place of the members of the same name. */
  computed?: { timeout?: Expression; workingDirectory?: Expression };
  /** The work that undoes this node: a copy of it, with the body, `when` and settings of its `compensate`. */
  compensation?: GraphNode;
  /** The gates that this node is meant to run without if they are skipped. */
  maySkip: readonly Reference[];
  /** The node prepares the machine, so it runs again on a resume. */
  setup: boolean;
  env: ReadonlyMap<string, Expression>;
  workingDirectory?: string;
  secrets: readonly string[];
  /** It runs even if one of its secrets is unset or empty. */
  allowEmptySecrets: boolean;
  /** Earlier nodes, beyond its dependencies, whose outputs go in its state file. */
  readsNodes: readonly Reference[];
  /** The only fields that it sees. Absent when it sees them all. */
  readsFields?: readonly Reference[];
  writes: readonly Reference[];
  /** A node that has a body and is behind a gate has an implied side effect, unless it declares its own list. */
  sideEffects: readonly string[];
  /** It has `side_effects`, even an empty list, so a gate implies none. */
  declaresEffects: boolean;
  /** Patterns for the pinned files that it is meant to change. They are pinned anew when it has run. */
  modifies?: readonly string[];
  idempotent: boolean;
  allowFailure: boolean;
  retry: Retry;
  /** The time limit for each attempt. */
  timeout?: Milliseconds;
}

/** An object whose members are fetched only when read, so that one read of `nodes` does not cost the whole graph. */
export class LazyObject {
  constructor(
    readonly keys: () => Iterable<string>,
    /** Ignores letter case, as the expression language does. */
    readonly get: (key: string) => Json | undefined,
  ) {}
}

/** Looks up a context by its lower-case name. Returns undefined if the context has no value. */
export type Scope = (context: string) => Json | LazyObject | undefined;

/** A read that can be seen without running: `nodes.build.outputs[x]` has the keys `build` and `outputs`. */
export interface Read {
  /** In lower case. */
  context: string;
  /** The literal keys that follow the context, as written, up to the first computed one or `*`. */
  keys: string[];
}

/** One parsed expression of a guard or a template, with the path of the string that holds it. */
export interface ExpressionPart {
  tree: Expr;
  at: Path;
}

/** A guard, or a value that may hold `${{ }}`. */
export interface Expression {
  /** As the user wrote it. */
  text: string;
  at: Path;
  reads: readonly Read[];
  /** For a guard that the user did not write: why it skips its node. */
  skipReason?: string;
  /** As a guard, it can see what its node's failed attempt has left, so a resume does not ask it again. */
  seesUnfinishedWork?: true;
  /** Throws an Error whose message says why there is no value. */
  evaluate(scope: Scope): Json;
  /** Returns the syntax tree. Absent unless the text is exactly one expression. */
  syntax?: () => Expr;
  /** Returns every expression in the text. Absent for a function that a program gave to the library. */
  parts?: () => ExpressionPart[];
}

export function getNode(graph: Graph, id: NodeId): GraphNode {
  const node = graph.nodes.get(id);
  if (!node) throw new Error(`the graph has no node "${id}"`);
  return node;
}

/** In the order of declaration. */
export function nodesWhere({ nodes }: Pick<Graph, 'nodes'>, test: (node: GraphNode) => unknown): GraphNode[] {
  return [...nodes.values()].filter(test);
}

export function listGates(graph: Graph): Map<NodeId, Gate> {
  return new Map(nodesWhere(graph, ({ gate }) => gate).map(({ id, gate }) => [id, gate as Gate]));
}
