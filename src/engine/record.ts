import type { Json, JsonObject } from '../graph/json.js';
import type { NodeId } from '../graph/model.js';
import type { GateDecided, NodeStatus, RunError, RunEvent, RunStatus } from './events.js';
import type { GateRequest } from './ports.js';
import { State } from './state.js';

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
  inputs: JsonObject = {};
  startedAt = 0;
  endedAt?: number;
  /** Absent until the run has ended or suspended. */
  status?: RunStatus;
  reason?: string;
  /** What first went wrong. */
  error?: RunError;
  /** The graph's own `outputs`, if it has any. */
  outputs?: JsonObject;
  state = new State();
  /** In the order of declaration. */
  readonly nodes = new Map<NodeId, NodeRecord>();
  /** Oldest first. */
  readonly decisions: GateDecided[] = [];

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

  apply(event: RunEvent): void {
    switch (event.type) {
      case 'run_start':
        this.runId = event.run_id;
        this.name = event.name;
        this.inputs = event.inputs;
        this.startedAt = event.at;
        this.state = new State(event.state);
        for (const id of event.nodes) this.nodes.set(id, { status: 'pending', visits: 0, attempts: 0 });
        break;
      case 'node_start': {
        const node = this.node(event.node);
        node.status = 'running';
        node.attempts = event.attempt;
        if (event.attempt === 1) {
          node.visits++;
          node.startedAt = event.at;
        }
        break;
      }
      case 'node_skip':
        Object.assign(this.node(event.node), { status: event.status, reason: event.reason });
        break;
      case 'node_end': {
        const { status, reason, output, log, summary, exit_code: exitCode, at: endedAt } = event;
        Object.assign(this.node(event.node), { status, reason, output, log, summary, exitCode, endedAt });
        break;
      }
      case 'gate_request':
        Object.assign(this.node(event.node), { status: 'waiting', request: event });
        break;
      case 'gate_decision':
        this.node(event.node).status = 'running';
        this.decisions.push(event);
        break;
      case 'run_suspend':
        this.status = 'suspended';
        this.reason = event.reason;
        this.endedAt = event.at;
        break;
      case 'state_delta':
        this.state.write(event);
        break;
      case 'error':
        this.error ??= event;
        break;
      case 'run_end':
        this.status = event.status;
        this.reason = event.reason;
        this.outputs = event.outputs;
        this.endedAt = event.at;
        break;
      default:
    }
  }
}
