// One instance of a graph in a run: the state of its nodes, fields, loops, approvals and cleanup. It reaches what all
// instances share through `run`. A run has its root, and a child for each visit of a call.
import { TimedSet, WorkQueue } from '../base/collections.js';
import type { JsonObject } from '../base/json.js';
import type { Graph, GraphNode, NodeId } from '../graph/model.js';
import { isDeclaredInOrder, topologicalOrder } from '../graph/topology.js';
import { toLocalId } from './calls/naming.js';
import { Places, Stopwatch } from './calls/shares.js';
import type { EndStatus, StateDelta } from './events.js';
import { Cleanup, markStages } from './failures.js';
import type { Failure, GateRequest } from './ports.js';
import type { RunRecord } from './record.js';
import { DagRouter } from './routing/dag.js';
import type { Router } from './routing/router.js';
import { SpecRouter } from './routing/spec.js';
import { type LoopRun, type Tally, type Token, buildLoopRuns, emptyTally } from './routing/tokens.js';
import type { Run } from './run.js';
import type { Moment } from './setup-history.js';
import type { FanOut } from './tasks/fan-out.js';
import type { Halt, Task } from './tasks/task.js';
import { ExportHistory, type Exports, noExports } from './values/exports.js';

const noResult: JsonObject = { status: 'pending', outputs: null, exit_code: null, log: '' };

/** Where a node stands in the scheduling. */
export class NodeState {
  phase: 'unready' | 'active' | 'settled' = 'unready';
  /** The tokens that have come in on its edges. */
  tally: Tally = emptyTally();
  /** What it passed on when it settled. */
  token?: Token;
  /** Its last visit failed, and `allow_failure` let the run go on. */
  isTolerated = false;
  /** That failure left nothing that would happen twice if the node ran again. */
  isRepeatable = false;
  /** It has been let in, in this pass of its loops. A resume does not take that back. */
  wasAdmitted = false;
  /** A route has led to it, which is all that a node without dependencies of its own waits for. */
  called = false;
  /** It belongs to another job, so nothing in this run starts it or takes its result back. */
  isElsewhere = false;

  /** The innermost loop that runs it in passes. */
  loop?: LoopRun;

  fanOut?: FanOut;
  /** For a call, the latest instance of each of its items, by address. */
  children?: Map<string, GraphInstance>;
  readonly address: NodeId;

  /** Whether it is ordinary work, or is or comes after a handler or a `finally` node. */
  stage: 'work' | 'handler' | 'finally' = 'work';
  /** It is a handler or `finally` node that has been called, or follows one, and so runs although the run has gone wrong. */
  exempt = false;
  handledFailure?: Failure;

  inherited: Exports = noExports;
  exports: Exports = noExports;
  /** What a gate saw when it last asked, if a setup node had run by then. */
  askedAt?: Moment;
  /** The round of a gate's latest request that has had its notice. */
  noticed?: number;
  /** The request that an open gate was approved on. */
  approved?: GateRequest;
  /** A gate's last request before the graph was changed. No approval of it counts. */
  outdated?: { round: number; reason: string };
  /** How its last work ended, if not well. */
  failure?: { status: EndStatus; reason: string };
  /** What expressions read as `nodes.<id>`. It stands until the node next settles. */
  result = noResult;
  /** The result before that, which stands again if a resume takes the last one back. */
  previousResult = noResult;
  /** The results that moments have seen, oldest first, each with the number of the first moment that did not. */
  earlierResults?: { until: number; result: JsonObject }[];

  constructor(
    readonly instance: GraphInstance,
    readonly node: GraphNode,
    /** Its place in the one fixed order of nodes. */
    public rank: number,
  ) {
    this.address = instance.prefix + node.id;
  }
}

export class GraphInstance {
  readonly nodeStates = new Map<NodeId, NodeState>();
  readonly router: Router;
  readonly loops: ReadonlyMap<string, LoopRun>;
  readonly timedLoops = new TimedSet<LoopRun>();
  readonly cleanup = new Cleanup();

  /** Nodes that have enough tokens to decide whether they run. */
  readonly decidable = new WorkQueue<NodeState>();
  /** The writes of a node that has just ended. */
  readonly unwritten = new WorkQueue<StateDelta>();
  /** Nodes whose last item has ended. */
  readonly gatherable = new WorkQueue<NodeState>();
  /** Loops that can start, or whose pass is over. */
  readonly dueLoops = new WorkQueue<LoopRun>();
  /** Nodes that failed, and that the run has yet to act on. */
  readonly failures = new WorkQueue<NodeState>();
  /** Is set when running work may have to be stopped. It is empty if nothing new has gone wrong. */
  pendingStop?: Partial<Halt>;
  /** With `fail_fast: false`, the nodes whose work a failure has stopped. */
  readonly heldBack = new Map<NodeState, Halt>();

  readonly exported = new ExportHistory();
  /** Some node has exported a variable or a PATH entry. */
  hasExports = false;

  /** Its gates that have been approved, or whose approval was taken back. */
  readonly decidedGates = new Set<NodeState>();
  /** For each of its calls, the same for the gates inside, at any depth. */
  readonly innerGates = new Map<NodeState, Set<NodeState>>();
  /** Gates whose approval has lapsed, and has not been given again. */
  readonly lapsed = new Set<NodeId>();
  /** An approval has been taken back, here or in a graph that this one calls. */
  isRevoked = false;
  /** Something has happened that no resume can take back. */
  beyondResuming = false;
  /** An error has said that no side effect may start again. */
  isStoppedForGood = false;
  /** Its error ends the whole run. */
  hasRaised = false;
  /** For a called graph, the number of the wind-down that a resume would take back. */
  windDownNumber?: number;

  /** The call's address, and what the addresses of its nodes start with. Both are empty for the root. */
  readonly address: string;
  readonly prefix: string;
  /** The node that called it, and that node's instance. */
  readonly caller?: NodeState;
  readonly parent?: GraphInstance;
  /** Itself, then its callers up to the root. */
  readonly lineage: readonly GraphInstance[];
  /** The task that stands for it, until it has ended. */
  callTask?: Task;
  /** Its tasks that are under way, and those of the graphs that it calls. */
  readonly tasks = new Set<Task>();
  /** Tells this visit of the call from its others. */
  readonly visitKey: readonly number[];
  /** What the call inherited, which each of its nodes starts from. */
  readonly baseExports: Exports;
  /** The shorter of its graph's timeout and its call's. */
  readonly timeout: number;
  readonly stopwatch?: Stopwatch;
  readonly places?: Places;

  private byLowerCaseId?: ReadonlyMap<string, NodeState>;

  constructor(
    readonly run: Run,
    readonly graph: Graph,
    /** Holds its inputs, its fields and what has happened to its nodes. The root shares the run's. */
    readonly record: RunRecord,
    callTask?: Task,
  ) {
    this.callTask = callTask;
    this.caller = callTask?.nodeState;
    this.parent = callTask?.instance;
    this.address = callTask?.label ?? '';
    this.prefix = record.prefix;
    this.lineage = [this, ...(this.parent?.lineage ?? [])];
    this.visitKey = callTask?.instance.visitKeyOf(callTask.nodeState) ?? [];
    this.baseExports = this.caller?.exports ?? noExports;
    this.exported.add('work', this.baseExports);
    this.hasExports = this.baseExports !== noExports;
    this.timeout = Math.min(graph.timeout ?? Infinity, callTask?.node.timeout ?? Infinity);
    if (callTask && this.timeout < Infinity) this.stopwatch = new Stopwatch(run);
    if (callTask && graph.concurrency < run.graph.concurrency) this.places = new Places(graph.concurrency);
    graph.nodes.forEach((node, id) =>
      this.nodeStates.set(id, new NodeState(this, node, this.nodeStates.size)),
    );
    if (!isDeclaredInOrder(graph))
      topologicalOrder(graph).forEach(({ id }, rank) => (this.nodeState(id).rank = rank));
    markStages(this);
    this.loops = buildLoopRuns(graph.loops, (id) => this.nodeState(id));
    this.router = graph.control ? new SpecRouter(this, graph.control) : new DagRouter(this);
  }

  /** Whether a resume may take up the work again, once it has ended unsuccessfully. */
  get canReopen(): boolean {
    if (this.record.contained.some(({ status }) => status !== 'failed')) return false;
    if (this.beyondResuming || !this.router.canReopen) return false;
    return this.run.instances.size === 0 || [...this.nodeStates.values()].every((one) => this.canRepeat(one));
  }

  get isLive(): boolean {
    return !this.parent || this.callTask !== undefined;
  }

  /** The instance that answers for its tasks. After it has ended, a caller may still undo its work or renew its gates. */
  get keeper(): GraphInstance {
    return this.isLive ? this : (this.parent?.keeper ?? this);
  }

  /** The tasks that it will put in doubt when it is reopened. A call is among them if its own graph has any. */
  get doubts(): Task[] {
    return [...this.run.doubtful].filter(({ doubtedBy }) => doubtedBy === this);
  }

  /** Tells the node's current visit from its others, counting the visits of the calls around it. */
  visitKeyOf(nodeState: NodeState, own = this.router.visitKey(nodeState) ?? []): readonly number[] {
    return this.visitKey.length === 0 ? own : [...this.visitKey, ...own];
  }

  /** A failed call can be taken up again only if its graphs can. A loop goes on from a rejected one, as from a gate. */
  private canRepeat(nodeState: NodeState): boolean {
    const { children, token, failure, loop } = nodeState;
    if (!children || token !== 'failed' || (loop && failure?.status === 'rejected')) return true;
    if (this.router.isWindingDown(nodeState)) return true;
    const visit = this.visitKeyOf(nodeState).join();
    return [...children.values()].every(
      (child) => child.visitKey.join() !== visit || child.record.status === 'succeeded' || child.canReopen,
    );
  }

  /** Takes an id or an address. */
  nodeState(id: NodeId): NodeState {
    const nodeState = this.nodeStates.get(toLocalId(this.prefix, id));
    if (!nodeState) throw new Error(`the graph has no node "${id}"`);
    return nodeState;
  }

  findIgnoringCase(name: string): NodeState | undefined {
    this.byLowerCaseId ??= new Map(Array.from(this.nodeStates, ([id, state]) => [id.toLowerCase(), state]));
    return this.byLowerCaseId.get(name.toLowerCase());
  }
}
