import type { JsonObject } from '../graph/json.js';
import type { Graph, GraphNode, NodeId } from '../graph/model.js';
import { topologicalOrder } from '../graph/topology.js';
import { Agenda } from './agenda.js';
import type { NodeEnd, NodeStop, RunError, RunEvent } from './events.js';
import { type Exports, joinExports, noExports, withExports } from './exports.js';
import type { Decision } from './ports.js';
import { RunRecord } from './record.js';
import { type Tally, type Token, readinessOf } from './tokens.js';

/** What expressions see of the world outside the run. */
export interface Surroundings {
  env: Readonly<Record<string, string>>;
  github: JsonObject;
}

/** Where a node stands in the scheduling. */
export interface Flow {
  node: GraphNode;
  /** Its place in the one fixed order of nodes. */
  rank: number;
  phase: 'unready' | 'active' | 'settled';
  /** The tokens that have come in on its edges. */
  tally: Tally;
  /** What it passed on when it settled. */
  token?: Token;
  exports: Exports;
}

/** A body that is to run, through all of its attempts. */
export interface Task {
  flow: Flow;
  phase: 'queued' | 'running' | 'backoff' | 'waiting';
  attempts: number;
  stop?: NodeStop;
  /** A gate's, while it is acted on. */
  decision?: Decision;
}

/**
 * The engine's whole memory. Only `apply` changes it, and `apply` evaluates nothing: it leaves what must follow
 * an event on an agenda. So any prefix of a journal gives a run that can carry on.
 */
export class Run {
  readonly record = new RunRecord();
  readonly flows = new Map<NodeId, Flow>();
  /** Nodes whose tokens now decide whether they run. */
  readonly decidable = new Agenda<Flow>();
  /** Nodes that succeeded, with the fields that they have yet to write. */
  readonly unwritten = new Map<Flow, Set<string>>();
  readonly tasks = new Map<NodeId, Task>();
  /** Tasks that wait for one of the `concurrency` slots, and those that need none. */
  readonly queued = new Agenda<Task>();
  readonly slotless = new Agenda<Task>();
  /** Nodes that failed and that the run has yet to act on. */
  readonly failures = new Agenda<Flow>();
  /** How many tasks hold a slot. */
  running = 0;
  readonly waiting = new Set<Task>();
  alarmIsSet = false;
  private worked = 0;
  private lastEventAt = 0;
  /** An error that running work has not been stopped for yet. */
  unheeded?: RunError;
  readonly secretNames = new Set<string>();
  private readonly idsInLowerCase = new Map<string, NodeId>();

  constructor(
    readonly graph: Graph,
    readonly surroundings: Surroundings,
  ) {
    const ranks = new Map(topologicalOrder(graph).map((node, rank) => [node, rank]));
    for (const node of graph.nodes.values()) {
      const tally = { taken: 0, skipped: 0, failed: 0 };
      const rank = ranks.get(node) ?? graph.nodes.size;
      const flow: Flow = { node, rank, phase: 'unready', tally, exports: noExports };
      this.flows.set(node.id, flow);
      this.idsInLowerCase.set(node.id.toLowerCase(), node.id);
      for (const name of node.secrets) this.secretNames.add(name);
      this.consider(flow);
    }
  }

  get working(): boolean {
    return this.tasks.size > this.waiting.size;
  }

  get onlyGatesLeft(): boolean {
    return this.waiting.size > 0 && !this.working;
  }

  workedBy(now: number): number {
    return this.worked + (this.working ? now - this.lastEventAt : 0);
  }

  flow(id: NodeId): Flow {
    const flow = this.flows.get(id);
    if (!flow) throw new Error(`the graph has no node "${id}"`);
    return flow;
  }

  task(id: NodeId): Task {
    const task = this.tasks.get(id);
    if (!task) throw new Error(`"${id}" has no work under way`);
    return task;
  }

  idIgnoringCase(name: string): NodeId | undefined {
    return this.idsInLowerCase.get(name.toLowerCase());
  }

  /** What the dependencies that have settled so far hand down. */
  inheritedBy(flow: Flow): Exports {
    const parents = flow.node.incoming.map((edge) => this.flow(edge.from));
    return joinExports(parents.filter((parent) => parent.token).map((parent) => parent.exports));
  }

  apply(event: RunEvent): void {
    this.worked = this.workedBy(event.at);
    this.lastEventAt = event.at;
    this.record.apply(event);
    switch (event.type) {
      case 'node_ready':
        return this.admit(this.flow(event.node));
      case 'node_skip': {
        const flow = this.flow(event.node);
        flow.exports = this.inheritedBy(flow);
        return this.settle(flow, event.status === 'skipped' ? 'skipped' : 'failed');
      }
      case 'node_start':
        Object.assign(this.task(event.node), { attempts: event.attempt, stop: undefined });
        return this.move(this.task(event.node), 'running');
      case 'retry':
        return this.move(this.task(event.node), 'backoff');
      case 'gate_request':
        return this.move(this.task(event.node), 'waiting');
      case 'gate_decision':
        this.task(event.node).decision = event.decision;
        return this.move(this.task(event.node), 'running');
      case 'node_stop':
        this.task(event.node).stop = event;
        return;
      case 'node_end':
        return this.end(this.flow(event.node), event);
      case 'state_delta': {
        const flow = this.flow(event.node);
        this.unwritten.get(flow)?.delete(event.field);
        if (this.unwritten.get(flow)?.size === 0) this.unwritten.delete(flow);
        return;
      }
      case 'error':
        this.unheeded = event;
        if (event.node) this.failures.delete(this.flow(event.node));
        return;
      default:
    }
  }

  /** A retry's wait is over. No event says so, since its `retry` event holds the time. */
  requeue(task: Task): void {
    this.move(task, 'queued');
  }

  private move(task: Task, phase: Task['phase'] | 'over'): void {
    const { id, body } = task.flow.node;
    const line = body ? this.queued : this.slotless;
    line.delete(task);
    this.waiting.delete(task);
    if (body) this.running += Number(phase === 'running') - Number(task.phase === 'running');
    if (phase === 'over') this.tasks.delete(id);
    else task.phase = phase;
    if (phase === 'queued') line.add(task);
    if (phase === 'waiting') this.waiting.add(task);
  }

  private consider(flow: Flow): void {
    if (flow.phase === 'unready' && readinessOf(flow.node, flow.tally) !== 'wait') this.decidable.add(flow);
  }

  private admit(flow: Flow): void {
    this.decidable.delete(flow);
    flow.phase = 'active';
    flow.exports = this.inheritedBy(flow);
    const task: Task = { flow, phase: 'queued', attempts: 0 };
    this.tasks.set(flow.node.id, task);
    this.move(task, 'queued');
  }

  private end(flow: Flow, event: NodeEnd): void {
    const { node } = flow;
    const succeeded = event.status === 'succeeded';
    if (succeeded && node.writes.length > 0)
      this.unwritten.set(flow, new Set(node.writes.map(({ name }) => name)));
    flow.exports = withExports(flow.exports, flow.rank, event);
    if (!succeeded && !node.allowFailure && !this.record.error) this.failures.add(flow);
    this.settle(flow, succeeded || (event.status === 'failed' && node.allowFailure) ? 'taken' : 'failed');
  }

  private settle(flow: Flow, token: Token): void {
    const task = this.tasks.get(flow.node.id);
    if (task) this.move(task, 'over');
    this.decidable.delete(flow);
    flow.phase = 'settled';
    flow.token = token;
    for (const edge of flow.node.outgoing) {
      const dependent = this.flow(edge.to);
      dependent.tally[token]++;
      this.consider(dependent);
    }
  }
}
