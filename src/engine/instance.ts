// One instance of a graph in a run: the state of its nodes, fields, loops, approvals and cleanup. It reaches what all
// instances share through `run`. Events and task labels name no instance, so a run has only its root for now.
import { TimedSet, WorkQueue } from '../base/collections.js';
import type { JsonObject } from '../base/json.js';
import type { Graph, GraphNode, NodeId } from '../graph/model.js';
import { secretsIn } from '../graph/sites.js';
import { isDeclaredInOrder, topologicalOrder } from '../graph/topology.js';
import type { EndStatus, StateDelta } from './events.js';
import { Cleanup, markStages } from './failures.js';
import type { Failure, GateRequest, GivenApproval } from './ports.js';
import type { RunRecord } from './record.js';
import { DagRouter } from './routing/dag.js';
import type { Router } from './routing/router.js';
import { SpecRouter } from './routing/spec.js';
import { type LoopRun, type Tally, type Token, buildLoopRuns, emptyTally } from './routing/tokens.js';
import type { Run } from './run.js';
import type { Moment } from './setup-history.js';
import type { FanOut } from './tasks/fan-out.js';
import type { Pins } from './tasks/gates.js';
import type { Halt } from './tasks/task.js';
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
  /** A route has led to it, which is all that a node without dependencies of its own waits for. */
  called = false;

  /** The innermost loop that runs it in passes. */
  loop?: LoopRun;

  fanOut?: FanOut;

  /** Whether it is ordinary work, or is or comes after a handler or a `finally` node. */
  stage: 'work' | 'handler' | 'finally' = 'work';
  /** It is a handler or `finally` node that has been called, or follows one, and so runs although the run has gone wrong. */
  exempt = false;
  handledFailure?: Failure;

  inherited: Exports = noExports;
  exports: Exports = noExports;
  /** What a gate saw when it last asked, if a setup node had run by then. */
  askedAt?: Moment;
  /** The request that an open gate was approved on. */
  approved?: GateRequest;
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
  ) {}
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

  /** Each gate's latest approval. */
  readonly approvals = new Map<NodeId, GivenApproval>();
  /** Gates whose approval has lapsed, and has not been given again. */
  readonly lapsed = new Set<NodeId>();
  /** The pinned files of each gate that has asked and has patterns. */
  readonly pins = new Map<NodeId, Pins>();
  /** An approval has been taken back. */
  isRevoked = false;

  private secrets?: ReadonlySet<string>;
  private byLowerCaseId?: ReadonlyMap<string, NodeState>;

  constructor(
    readonly run: Run,
    readonly graph: Graph,
    /** Holds its inputs, its fields and what has happened to its nodes. The root shares the run's. */
    readonly record: RunRecord,
  ) {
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
    return !this.run.beyondResuming && this.router.canReopen;
  }

  get secretNames(): ReadonlySet<string> {
    return (this.secrets ??= new Set(secretsIn(this.graph)));
  }

  nodeState(id: NodeId): NodeState {
    const nodeState = this.nodeStates.get(id);
    if (!nodeState) throw new Error(`the graph has no node "${id}"`);
    return nodeState;
  }

  findIgnoringCase(name: string): NodeState | undefined {
    this.byLowerCaseId ??= new Map(Array.from(this.nodeStates, ([id, state]) => [id.toLowerCase(), state]));
    return this.byLowerCaseId.get(name.toLowerCase());
  }
}
