// What a builder has been told, as the DAG form would say it. The file loader reads that, so that defaults and rules
// stand in one place. A function has no such form: it leaves a stand-in there, and is kept beside the graph.
import { type Diagnostic, type Path, errorAt } from '../base/diagnostics.js';
import { graphOf } from '../graph/dag/graph.js';
import { type DagText, type NodeText, dagSchema } from '../graph/dag/schema.js';
import { MAX_NODES } from '../graph/limits.js';
import type { Graph, GraphNode, NodeId } from '../graph/model.js';
import { Unreadable, tooManyNodes } from '../graph/parse/tree.js';
import { NOWHERE, valueTree } from '../graph/parse/value-tree.js';
import { readShape } from '../graph/shape/read.js';
import { identifierPattern } from '../graph/shape/values.js';
import type { Guard, NodeFunction, StateFunction } from './types.js';
import { vetted } from './vetting.js';

export type Settings = Record<string, unknown>;

export interface NodeCode {
  run?: NodeFunction;
  compensate?: NodeFunction;
  when?: Guard;
  compensateWhen?: Guard;
  items?: StateFunction;
}

/** Its function and its dependencies are all that most nodes have. The builder checks those as it gets them. */
export interface NodeDraft extends NodeCode {
  after?: string[];
  /** The other keys, whose shape is yet to be checked. */
  settings?: Settings;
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
    nodes: ReadonlyMap<NodeId, NodeCode>;
    loops: ReadonlyMap<string, LoopCode>;
  };
}

export const STAND_IN = 'false';

function install(node: GraphNode | undefined, call: NodeFunction | undefined): void {
  if (node?.body && call) node.body = { kind: 'function', at: node.body.at, call };
}

export class Draft {
  readonly settings: Settings = {};
  readonly loopCode = new Map<string, LoopCode>();
  private readonly faults: Diagnostic[] = [];
  private readonly sections = {
    nodes: new Map<string, NodeDraft>(),
    loops: new Map<string, Settings>(),
    inputs: new Map<string, Settings>(),
    state: new Map<string, Settings>(),
  };

  add(section: keyof Draft['sections'], id: unknown, entry: Settings | NodeDraft): void {
    const entries: Map<string, Settings | NodeDraft> = this.sections[section];
    if (typeof id !== 'string')
      this.refuse([section], `a name in "${section}" is of type ${typeof id}, not text`);
    else if (!entries.has(id)) entries.set(id, entry);
    else if (section === 'nodes') this.refuse([section, id], `two nodes have the id "${id}"`, 'duplicate-id');
    else this.refuse([section, id], `"${id}" is given twice in "${section}"`, 'duplicate-key');
  }

  refuse(path: Path, message: string, rule = 'bad-value'): void {
    this.faults.push(errorAt({ path }, rule, message));
  }

  /** Later changes to the draft do not reach the result. */
  program(): Program {
    const faults = [...this.faults];
    const dag = this.asDag(faults);
    const graph = dag && graphOf(dag, faults, 'workflow');
    const nodes = new Map<NodeId, NodeCode>();
    this.sections.nodes.forEach(({ run, compensate, when, compensateWhen, items }, id) => {
      const node = graph?.nodes.get(id);
      install(node, run);
      if (compensate) install(node?.compensation, compensate);
      if (when || compensateWhen || items) nodes.set(id, { when, compensateWhen, items });
    });
    return { graph: vetted(graph, faults), code: { nodes, loops: new Map(this.loopCode) } };
  }

  private asDag(faults: Diagnostic[]): DagText | undefined {
    const drafts = this.sections.nodes;
    const unchecked = new Map<string, Settings>();
    drafts.forEach(({ settings }, id) => {
      if (settings ?? !identifierPattern.test(id)) unchecked.set(id, settings ?? {});
    });
    try {
      if (drafts.size > MAX_NODES) throw tooManyNodes(NOWHERE);
      const tree = valueTree({ ...this.settings, ...this.sections, nodes: unchecked }, faults);
      const dag = readShape(dagSchema, tree, { text: '', faults });
      const nodes = new Map<string, NodeText>();
      drafts.forEach(({ run, after, settings }, id) => {
        const text = (settings && dag?.nodes?.get(id)) ?? {};
        if (run) text.run = STAND_IN;
        if (after) text.after = after;
        nodes.set(id, text);
      });
      return dag && { ...dag, nodes };
    } catch (error) {
      if (!(error instanceof Unreadable)) throw error;
      return void faults.push(error.fault);
    }
  }
}
