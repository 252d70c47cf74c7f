// What every graph becomes, however it was written. The checks, the engine and the views read only this.
import type { Path } from './finding.js';
import type { Formula } from './formula.js';
import type { Json, ValueType } from './json.js';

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
  env: ReadonlyMap<string, Formula>;
  /** Absent when the graph does not choose its outputs. */
  outputs?: ReadonlyMap<string, Formula>;
  concurrency: number;
  /** Patterns for the files that must survive a pause. Absent when the graph does not say. */
  checkpointFiles?: readonly string[];
  timeout?: Milliseconds;
}

export interface Input {
  name: string;
  at: Path;
  description?: string;
  type: ValueType;
  /** Absent when the input is required. */
  default?: Json;
  enum?: readonly Json[];
}

export type Reducer = 'sum' | 'min' | 'max' | 'merge' | 'union';
/** How a write meets the field's value. A file's `merge: reduce` is its reducer here. */
export type Merge = 'replace' | 'append' | 'reject-conflict' | Reducer;

export interface Field {
  name: string;
  at: Path;
  description?: string;
  type: ValueType;
  merge: Merge;
  sensitive: boolean;
  default?: Json;
}

/** Carries a token from one node to another. Both ends exist: the loader reports and drops any other. */
export interface Edge {
  from: NodeId;
  to: NodeId;
  at: Path;
}

/** What makes a node ready. */
export type Trigger = {
  kind: 'dependencies';
  /** How many incoming edges must be taken; `join: any` is 1. With `all`, each must be taken or skipped. */
  need: 'all' | number;
};

export interface ShellBody {
  kind: 'run';
  at: Path;
  command: string;
  /** Absent for the default shell. */
  shell?: string;
}

export interface ScriptBody {
  kind: 'script';
  at: Path;
  source: { code: string } | { file: string };
}

export type Body = ShellBody | ScriptBody;

/** Who may open a gate, and how. Plain data, so that it can be judged without the graph. */
export interface Policy {
  /** Logins and `org/team` names. Empty for anyone with write access. */
  approvers: readonly string[];
  minimum: number;
  allowSelf: boolean;
  via: readonly ('comment' | 'review')[];
  /** What an approval must supply; one with a default may be left out. */
  fields: readonly Omit<Input, 'at'>[];
}

export interface Gate {
  at: Path;
  message?: Formula;
  show?: Formula;
  /** Patterns for the files that are pinned at the request. */
  files: readonly string[];
  policy: Policy;
  /** From the request. */
  expiry: Milliseconds;
}

export interface Retry {
  maxAttempts: number;
  delay: Milliseconds;
  backoff: number;
}

/** The graph's `defaults` are already applied. */
export interface GraphNode {
  id: NodeId;
  at: Path;
  description?: string;
  trigger: Trigger;
  /** No two join the same pair of nodes. */
  incoming: readonly Edge[];
  outgoing: readonly Edge[];
  when?: Formula;
  /** A node has a body or a gate, or is a plain join. */
  body?: Body;
  gate?: Gate;
  /** Gates that it is meant to run without, when they are skipped. */
  maySkip: readonly Reference[];
  /** Prepares the machine, and so runs again on a resume. */
  setup: boolean;
  env: ReadonlyMap<string, Formula>;
  workingDirectory?: string;
  secrets: readonly string[];
  /** Earlier nodes, beyond its dependencies, whose outputs go in its state file. */
  readsNodes: readonly Reference[];
  writes: readonly Reference[];
  /** Empty when it has none. A body behind a gate has one unless it says otherwise. */
  sideEffects: readonly string[];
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

export function gatesOf(graph: Graph): Map<NodeId, Gate> {
  return new Map([...graph.nodes.values()].flatMap(({ id, gate }) => (gate ? [[id, gate] as const] : [])));
}
