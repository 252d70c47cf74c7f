import { TimedSet, WorkQueue } from '../base/collections.js';
import type { JsonObject } from '../base/json.js';
import type { Graph, NodeId } from '../graph/model.js';
import { secretsIn } from '../graph/secrets.js';
import { isDeclaredInOrder, topologicalOrder } from '../graph/topology.js';
import type { ResumeFailed, RunEvent, StateDelta } from './events.js';
import { Cleanup, markStages } from './failures.js';
import { NodeState } from './instance.js';
import type { Ending, FileHashes, GivenApproval } from './ports.js';
import { RunRecord } from './record.js';
import { SpecRouter } from './routing/spec-state.js';
import { type LoopRun, loopRunsOf } from './routing/tokens.js';
import { type SetupAttempt, SetupHistory } from './setup-history.js';
import type { Look } from './tasks/approval-check.js';
import type { Pins } from './tasks/gates.js';
import { type Halt, type Task, TaskBoard } from './tasks/task.js';
import { ExportHistory, type Exports, joinExports, noExports } from './values/exports.js';

/** What expressions see of the world outside the run. */
export interface RunContext {
  env: Readonly<Record<string, string>>;
  github: JsonObject;
}

/** The start of a resume, during which only setup nodes run. */
export interface Resumption {
  /** Those still to run, last first. */
  setup: SetupAttempt[];
  current?: Task;
  files: 'unchecked' | 'checking' | 'intact';
  /** What the files of approved gates are now. */
  gateFiles?: ReadonlyMap<NodeId, FileHashes>;
  ending?: Ending;
  failure?: Pick<ResumeFailed, 'status' | 'reason'>;
}

/** What only this process knows. It dies with the process, so it is in no event. */
class Transient {
  /** The working time for which an alarm is set. */
  alarmAt = Infinity;
  resumption?: Resumption;
  /** Tasks that may not go on until a checkpoint records them. */
  readonly unsaved = new Set<Task>();
  effectIsUnsaved = false;
  /** The tasks that the checkpoint under way records. */
  saving?: Task[];
  look?: Look;
  /** Whether the controller looks for vetoes. */
  canConfirm = false;
  /** Whether checkpoints hold the workspace's files, so that a resume starts on a new machine. */
  carriesFiles = false;
  /** The pinned files could not be read, which has failed the run. */
  cannotHash = false;
}

/**
 * The engine's whole memory. Events change it, through `apply`, which evaluates nothing and leaves what must follow
 * on an agenda. So any prefix of a journal gives a run that can carry on.
 */
export class Run {
  readonly record = new RunRecord();
  readonly transient = new Transient();
  readonly nodeStates = new Map<NodeId, NodeState>();
  readonly tasks = new TaskBoard();
  readonly loops: ReadonlyMap<string, LoopRun>;
  readonly timedLoops = new TimedSet<LoopRun>();
  readonly control?: SpecRouter;
  readonly cleanup = new Cleanup();
  readonly setups = new SetupHistory(this);
  momentsTaken = 0;
  /** Rises whenever the work that has wound the run down so far can no longer be taken back. */
  windDownNumber = 0;

  /** Nodes whose tokens now decide whether they run. */
  readonly decidable = new WorkQueue<NodeState>();
  /** The writes of a node that has just ended. */
  readonly unwritten = new WorkQueue<StateDelta>();
  /** Nodes whose last item has ended. */
  readonly gatherable = new WorkQueue<NodeState>();
  /** Loops that can start, or whose pass is over. */
  readonly dueLoops = new WorkQueue<LoopRun>();
  /** Nodes that failed and that the run has yet to act on. */
  readonly failures = new WorkQueue<NodeState>();
  /** What running work has not been stopped for yet. */
  pendingStop?: Partial<Halt>;

  /** With `fail_fast: false`, the nodes whose work a failure has stopped. */
  readonly heldBack = new Map<NodeState, Halt>();
  readonly exported = new ExportHistory();

  /** Tasks that ended cut off, and that a resume will put in doubt. */
  readonly doubtful = new Set<Task>();
  /** Gates whose approval has lapsed, and has not been given again. */
  readonly lapsed = new Set<NodeId>();
  /** Each gate's latest approval. */
  readonly approvals = new Map<NodeId, GivenApproval>();
  /** For the gates that have asked, and have patterns. */
  readonly pins = new Map<NodeId, Pins>();
  /** An approval has been taken back. */
  isRevoked = false;
  bodiesStarted = 0;
  /** It has reached an end, which no resume has reopened yet. */
  ended = false;
  /** Something has happened that no resume can take back. */
  beyondResuming = false;
  /** Some node has had something to hand down. */
  hasExports = false;
  /** Working time up to the last event. */
  worked = 0;
  lastEventAt = 0;
  /** Hears of each new event before the engine goes on, for guards that read what it keeps. */
  observer?: (event: RunEvent) => void;

  private secrets?: ReadonlySet<string>;
  private flowsInLowerCase?: ReadonlyMap<string, NodeState>;

  constructor(
    readonly graph: Graph,
    readonly surroundings: RunContext,
  ) {
    graph.nodes.forEach((node, id) => this.nodeStates.set(id, new NodeState(node, this.nodeStates.size)));
    if (!isDeclaredInOrder(graph))
      topologicalOrder(graph).forEach(({ id }, rank) => (this.nodeState(id).rank = rank));
    markStages(this);
    this.loops = loopRunsOf(graph.loops, (id) => this.nodeState(id));
    this.control = graph.control && new SpecRouter(graph, graph.control);
  }

  /** Whether a resume may take up its work again, once it has ended unsuccessfully. */
  get canReopen(): boolean {
    if (this.record.contained.some(({ status }) => status !== 'failed')) return false;
    return !this.beyondResuming && (!this.control || this.control.resumePoint !== undefined);
  }

  get secretNames(): ReadonlySet<string> {
    return (this.secrets ??= new Set(secretsIn(this.graph)));
  }

  get working(): boolean {
    return this.tasks.size > this.tasks.waiting.size;
  }

  /** Undefined while a body runs. Two equal values mean that none ran in between. */
  get stillness(): number | undefined {
    return this.tasks.slotsTaken > this.tasks.looking.size ? undefined : this.bodiesStarted;
  }

  workedBy(now: number): number {
    return this.worked + (this.working ? now - this.lastEventAt : 0);
  }

  nodeState(id: NodeId): NodeState {
    const nodeState = this.nodeStates.get(id);
    if (!nodeState) throw new Error(`the graph has no node "${id}"`);
    return nodeState;
  }

  flowIgnoringCase(name: string): NodeState | undefined {
    this.flowsInLowerCase ??= new Map(
      Array.from(this.nodeStates, ([id, nodeState]) => [id.toLowerCase(), nodeState]),
    );
    return this.flowsInLowerCase.get(name.toLowerCase());
  }

  /** What the dependencies that have settled so far hand down. A handler or `finally` node follows every node. */
  inheritedBy(nodeState: NodeState): Exports {
    if (nodeState.lane) return nodeState.lane.exports;
    if (!this.hasExports) return noExports;
    if (nodeState.exempt && nodeState.node.trigger.kind !== 'dependencies') return this.exported.all();
    const parents = nodeState.node.incoming.map((edge) => this.nodeState(edge.from));
    return joinExports(parents.filter((parent) => parent.token).map((parent) => parent.exports));
  }
}
