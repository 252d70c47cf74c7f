// What a builder has been told, as the DAG form would say it. The file loader reads that, so that defaults and rules
// stand in one place. A function has no such form: it leaves a stand-in there, and is kept beside the graph.
import { readDag } from '../graph/dag/graph.js';
import type { Fault, Path } from '../graph/finding.js';
import { MAX_NESTING, MAX_NODES } from '../graph/limits.js';
import type { Body, Graph, GraphNode, NodeId } from '../graph/model.js';
import { errorAt } from '../graph/shape/read.js';
import { type Tree, Unreadable, tooDeep, tooManyNodes } from '../graph/syntax/tree.js';
import type { Guard, NodeFunction, StateFunction } from './types.js';
import { vetted } from './vetting.js';

export type Settings = Record<string, unknown>;

export interface NodeCode {
  run?: NodeFunction;
  compensate?: NodeFunction;
  when?: Guard;
  items?: StateFunction;
}

export interface LoopCode {
  exitWhen?: StateFunction;
  progress?: StateFunction;
}

/** A graph, and the functions that belong in it. */
export interface Program {
  graph: Graph;
  /** Absent for a graph file, which has no functions and takes only its inputs. */
  code?: {
    bodies: ReadonlyMap<Body, NodeFunction>;
    nodes: ReadonlyMap<NodeId, NodeCode>;
    loops: ReadonlyMap<string, LoopCode>;
  };
}

export const STAND_IN = 'false';
const NOWHERE = { start: 0, end: 0 };

function treeOf(value: unknown, at: Path, faults: Fault[]): Tree {
  const { start, end } = NOWHERE;
  if (at.length > MAX_NESTING) throw tooDeep(NOWHERE);
  if (Array.isArray(value)) {
    return {
      kind: 'list',
      start,
      end,
      items: Array.from(value, (item, index) => treeOf(item, [...at, index], faults)),
    };
  }
  if (typeof value === 'object' && value !== null) {
    const tree: Tree = { kind: 'map', start, end, entries: new Map() };
    for (const [key, member] of value instanceof Map
      ? (value as Map<string, unknown>)
      : Object.entries(value)) {
      if (member !== undefined)
        tree.entries.set(key, { key: NOWHERE, value: treeOf(member, [...at, key], faults) });
    }
    return tree;
  }
  if (typeof value === 'string' || typeof value === 'number' || typeof value === 'boolean') {
    return { kind: 'scalar', start, end, value };
  }
  if (value !== null)
    faults.push(errorAt({ path: at }, 'wrong-type', `"${at.join('.')}" cannot be of type ${typeof value}`));
  return { kind: 'scalar', start, end, value: null };
}

export class Draft {
  readonly settings: Settings = {};
  readonly nodeCode = new Map<NodeId, NodeCode>();
  readonly loopCode = new Map<string, LoopCode>();
  private readonly faults: Fault[] = [];
  private readonly sections = {
    nodes: new Map<string, Settings>(),
    loops: new Map<string, Settings>(),
    inputs: new Map<string, Settings>(),
    state: new Map<string, Settings>(),
  };

  add(section: keyof Draft['sections'], id: unknown, settings: Settings): void {
    const entries = this.sections[section];
    if (typeof id !== 'string')
      this.refuse([section], `a name in "${section}" is of type ${typeof id}, not text`);
    else if (!entries.has(id)) entries.set(id, settings);
    else if (section === 'nodes') this.refuse([section, id], `two nodes have the id "${id}"`, 'duplicate-id');
    else this.refuse([section, id], `"${id}" is given twice in "${section}"`, 'duplicate-key');
  }

  refuse(path: Path, message: string, rule = 'bad-value'): void {
    this.faults.push(errorAt({ path }, rule, message));
  }

  /** Later changes to the draft do not reach the result. */
  program(): Program {
    const faults = [...this.faults];
    const graph = this.read(faults);
    const bodies = new Map<Body, NodeFunction>();
    const install = (node: GraphNode | undefined, call: NodeFunction | undefined): void => {
      if (node?.body && call) bodies.set((node.body = { kind: 'function', at: node.body.at }), call);
    };
    const nodes = new Map<NodeId, NodeCode>();
    for (const [id, { run, compensate, when, items }] of this.nodeCode) {
      install(graph?.nodes.get(id), run);
      install(graph?.nodes.get(id)?.compensation, compensate);
      if (when || items) nodes.set(id, { when, items });
    }
    return { graph: vetted(graph, faults), code: { bodies, nodes, loops: new Map(this.loopCode) } };
  }

  private read(faults: Fault[]): Graph | undefined {
    try {
      if (this.sections.nodes.size > MAX_NODES) throw tooManyNodes(NOWHERE);
      return readDag(
        treeOf({ ...this.settings, ...this.sections }, [], faults),
        { text: '', faults },
        'workflow',
      );
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      return void faults.push(error.fault);
    }
  }
}
