// What a builder has been told, as the DAG form would say it. The file loader reads that, so that defaults and rules
// stand in one place. A function has no such form: it leaves a stand-in there, and is kept beside the graph.
import { readDag } from '../graph/dag/graph.js';
import { type Fault, type Path, errorAt } from '../graph/finding.js';
import { MAX_NODES } from '../graph/limits.js';
import type { Body, Graph, GraphNode, NodeId } from '../graph/model.js';
import { Unreadable, tooManyNodes } from '../graph/syntax/tree.js';
import { NOWHERE, valueTree } from '../graph/syntax/value-tree.js';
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
    this.nodeCode.forEach(({ run, compensate, when, items }, id) => {
      const node = graph?.nodes.get(id);
      install(node, run);
      install(node?.compensation, compensate);
      if (when || items) nodes.set(id, { when, items });
    });
    return { graph: vetted(graph, faults), code: { bodies, nodes, loops: new Map(this.loopCode) } };
  }

  private read(faults: Fault[]): Graph | undefined {
    try {
      if (this.sections.nodes.size > MAX_NODES) throw tooManyNodes(NOWHERE);
      return readDag(
        valueTree({ ...this.settings, ...this.sections }, faults),
        { text: '', faults },
        'workflow',
      );
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      return void faults.push(error.fault);
    }
  }
}
