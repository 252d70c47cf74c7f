import type { JsonObject } from '../graph/json.js';
import type { NodeId } from '../graph/model.js';
import type {
  DoubtResolved,
  GateDecided,
  BranchEnd,
  EdgeSelected,
  Evaluation,
  GroupOpen,
  RunError,
  RunEvent,
  RunOrigin,
  RunStatus,
} from './events.js';
import { type NodeRecord, applyToNode, reopenNode } from './node-record.js';
import type { Doubt } from './ports.js';
import { State } from './state.js';
import { labelOf } from './task-name.js';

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
  /** The way that control went, handlers included, oldest first. */
  readonly route: (EdgeSelected | GroupOpen | BranchEnd)[] = [];
  /** The loops that were entered, as of the last time. `exited` says that `exit_when` held. */
  readonly loops = new Map<string, { passes: number; exited: boolean }>();
  readonly evaluations: Evaluation[] = [];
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
    this.applyToFlow(event);
    this.applyToWork(event);
    if ('node' in event && event.type !== 'error') applyToNode(this.node(event.node), event);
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
        this.evaluations.length = 0;
        if (event.writes_kept !== undefined) this.state.keepFirst(event.writes_kept);
        for (const id of event.nodes) reopenNode(this.node(id));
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

  private applyToWork(event: RunEvent): void {
    switch (event.type) {
      case 'node_start':
        if (event.once) this.mayHaveHappened.add(labelOf(event));
        return;
      case 'node_end':
        if (!event.doubtful) this.mayHaveHappened.delete(labelOf(event));
        return;
      case 'gate_decision':
        return void this.decisions.push(event);
      case 'node_doubt':
        return void this.doubts.set(event.task, event);
      case 'doubt_resolved':
        this.mayHaveHappened.delete(labelOf(event));
        return void this.resolutions.push(event);
      default:
    }
  }

  private applyToFlow(event: RunEvent): void {
    switch (event.type) {
      case 'edge_selected':
        return void (event.route && this.route.push(event));
      case 'group_open':
      case 'branch_end':
        return void this.route.push(event);
      case 'group_close':
        return this.state.release(event.keep, event.into);
      case 'loop_pass':
        return void this.loops.set(event.loop, { passes: event.pass, exited: false });
      case 'loop_check':
        return void this.loops.set(event.loop, { passes: event.pass, exited: event.holds });
      case 'evaluation':
        return void this.evaluations.push(event);
      default:
    }
  }
}
