import type { Json, JsonObject } from '../graph/json.js';
import type { NodeId } from '../graph/model.js';
import type {
  DoubtResolved,
  GateDecided,
  NodeEnd,
  NodeStatus,
  RunError,
  RunEvent,
  RunOrigin,
  RunStatus,
} from './events.js';
import type { Doubt, GateRequest } from './ports.js';
import { State } from './state.js';
import { labelOf } from './task-name.js';

export interface NodeRecord {
  status: NodeStatus;
  /** Times started, retries aside. */
  visits: number;
  /** In its last visit. */
  attempts: number;
  /** Why it did not succeed. */
  reason?: string;
  startedAt?: number;
  endedAt?: number;
  output?: Json;
  exitCode?: number;
  log?: string;
  summary?: string;
  /** A gate's latest. */
  request?: GateRequest;
}

/** What has happened in a run, from its journal alone. Every view reads this. */
export class RunRecord {
  runId = '';
  name = '';
  origin: RunOrigin = { file: '', graph_hash: '', commit: null };
  inputs: JsonObject = {};
  startedAt = 0;
  endedAt?: number;
  /** Absent until the run has ended or suspended. */
  status?: RunStatus;
  reason?: string;
  /** It did not succeed, and no resume can change that. */
  isOver = false;
  /** What first went wrong. */
  error?: RunError;
  /** The graph's own `outputs`, if it has any. */
  outputs?: JsonObject;
  state = new State();
  /** In the order of declaration. */
  readonly nodes = new Map<NodeId, NodeRecord>();
  /** Oldest first. */
  readonly decisions: GateDecided[] = [];
  readonly resolutions: DoubtResolved[] = [];
  /** Each task's latest, by its label. */
  readonly doubts = new Map<string, Doubt>();
  private readonly mayHaveHappened = new Set<string>();

  static of(events: Iterable<RunEvent>): RunRecord {
    const record = new RunRecord();
    for (const event of events) record.apply(event);
    return record;
  }

  node(id: NodeId): NodeRecord {
    const node = this.nodes.get(id);
    if (!node) throw new Error(`the run has no node "${id}"`);
    return node;
  }

  /** The output of each node that succeeded. */
  nodeOutputs(): JsonObject {
    const succeeded = [...this.nodes].filter(([, node]) => node.status === 'succeeded');
    return Object.fromEntries(succeeded.map(([id, node]) => [id, node.output ?? null]));
  }

  waiting(): NodeId[] {
    return [...this.nodes].filter(([, node]) => node.status === 'waiting').map(([id]) => id);
  }

  /** The labels of the tasks that are in doubt, or would be if the run were resumed now. */
  unsure(): string[] {
    return [...this.mayHaveHappened];
  }

  apply(event: RunEvent): void {
    this.applyToRun(event);
    if ('node' in event && event.type !== 'error') this.applyToNode(this.node(event.node), event);
  }

  private applyToRun(event: RunEvent): void {
    switch (event.type) {
      case 'run_start': {
        const { file = '', graph_hash = '', commit = null } = event;
        Object.assign(this, {
          runId: event.run_id,
          name: event.name,
          inputs: event.inputs,
          startedAt: event.at,
        });
        this.origin = { file, graph_hash, commit };
        this.state = new State(event.state);
        for (const id of event.nodes) this.nodes.set(id, { status: 'pending', visits: 0, attempts: 0 });
        return;
      }
      case 'state_delta':
        return this.state.write(event);
      case 'error':
        this.error ??= event;
        return;
      case 'run_suspend':
        return this.stop('suspended', event);
      case 'resume_failed':
        return this.stop(event.status, event);
      case 'run_resume':
        Object.assign(this, { status: undefined, reason: undefined, endedAt: undefined });
        return;
      case 'run_reopen':
        if (!event.only_doubts) this.error = undefined;
        this.outputs = undefined;
        for (const id of event.nodes) Object.assign(this.node(id), noResult, { status: 'pending' });
        return;
      case 'run_end':
        this.outputs = event.outputs;
        this.isOver = event.status !== 'succeeded' && !event.resumable;
        return this.stop(event.status, event);
      default:
    }
  }

  private stop(status: RunStatus, { reason, at }: { reason?: string; at: number }): void {
    Object.assign(this, { status, reason, endedAt: at });
  }

  private applyToNode(node: NodeRecord, event: RunEvent): void {
    switch (event.type) {
      case 'node_start':
        if (event.once) this.mayHaveHappened.add(labelOf(event));
        if (event.role) return;
        Object.assign(node, { status: 'running', attempts: event.attempt, reason: undefined });
        if (event.attempt === 1)
          Object.assign(node, { visits: node.visits + 1, startedAt: event.at, endedAt: undefined });
        return;
      case 'node_skip':
        Object.assign(node, noResult, { status: event.status, reason: event.reason });
        return;
      case 'node_end':
        if (!event.doubtful) this.mayHaveHappened.delete(labelOf(event));
        return endNode(node, event);
      case 'gate_request':
        Object.assign(node, { status: 'waiting', request: event });
        return;
      case 'gate_decision':
        node.status = 'running';
        this.decisions.push(event);
        return;
      case 'node_doubt':
        Object.assign(node, { status: 'in_doubt', reason: event.reason });
        this.doubts.set(event.task, event);
        return;
      case 'doubt_resolved':
        Object.assign(node, { status: 'running', reason: undefined });
        this.mayHaveHappened.delete(labelOf(event));
        this.resolutions.push(event);
        return;
      default:
    }
  }
}

const noResult = {
  reason: undefined,
  output: undefined,
  exitCode: undefined,
  log: undefined,
  summary: undefined,
};

function endNode(node: NodeRecord, event: NodeEnd & { at: number }): void {
  const { status, reason, output, log, summary, exit_code: exitCode, at: endedAt } = event;
  // Work done again for a node that had succeeded leaves it so, unless a person has now said no.
  if (event.role && (status === 'failed' || status === 'cancelled')) {
    if (event.role === 'renewal') node.status = 'succeeded';
  } else if (event.role === 'setup') node.output = output;
  else Object.assign(node, { status, reason, output, log, summary, exitCode, endedAt });
}
