// The execution of a run: what there is one of, however many graphs take part. That is the journal, the tasks and
// their slots, saving, and the working time. What belongs to one graph is in instance.ts.
import { TimedSet, WorkQueue } from '../base/collections.js';
import type { Json, JsonObject } from '../base/json.js';
import { listGraphs } from '../graph/address.js';
import type { Graph, NodeId } from '../graph/model.js';
import { secretsIn } from '../graph/sites.js';
import type { RaisedError } from './calls/call.js';
import { callOf } from './calls/naming.js';
import { DeploymentLedger } from './deployments.js';
import type { NodeReady, ResumeFailed, RunEvent } from './events.js';
import { GraphInstance, type NodeState } from './instance.js';
import { LockTable } from './holds/table.js';
import type { Ending, FileHashes, GivenApproval } from './ports.js';
import { RunRecord } from './record.js';
import { type SetupAttempt, SetupHistory } from './setup-history.js';
import type { ApprovalCheck } from './tasks/approval-check.js';
import type { Pins } from './tasks/gates.js';
import { type Task, TaskBoard } from './tasks/task.js';
import type { Transition } from './transition.js';

/** What expressions see of the world outside the run. */
export interface RunContext {
  env: Readonly<Record<string, string>>;
  github: JsonObject;
  runner?: JsonObject;
  /** Answers `hashFiles`, so that the engine itself touches no file. Without it, no file matches. */
  hashFiles?: (args: string[]) => string;
  /** Returns a secret that this process was given. Only the `with` and `env` of an action read one. */
  secret?: (name: string) => string | undefined;
}

/** Limits a run to one job's share of its graph. jobs/share.ts explains how. */
export interface Share {
  /** Is told of each event, a replayed one too, after the engine has applied it. */
  follow(event: RunEvent): void;
  /** Whether the gate was approved in an earlier job. */
  hasGate(address: NodeId): boolean;
  /** The addresses of those such gates that the node is behind. */
  gatesBefore(nodeState: NodeState): NodeId[];
  /** Leaves out the items that other shards run. */
  selectItems(nodeState: NodeState, plan: Partial<NodeReady>): Partial<NodeReady>;
  /** Ends the run with an earlier job's error, once nothing is under way. Returns true if it did. */
  conclude(transition: Transition): boolean;
}

/** The start of a resume, during which only setup nodes run. */
export interface Resumption {
  /** The setup attempts that are still to be repeated, last first. */
  setup: SetupAttempt[];
  current?: Task;
  files: 'unchecked' | 'checking' | 'intact';
  ending?: Ending;
  failure?: Pick<ResumeFailed, 'status' | 'reason'>;
}

/** What only this process knows. It dies with the process, so it is in no event. */
class Transient {
  /** The working time for which an alarm is set. */
  alarmAt = Infinity;
  resumption?: Resumption;
  /** What the files of approved gates were when the run was resumed. */
  gateFiles?: ReadonlyMap<NodeId, FileHashes>;
  /** The calls that have started again, and whose graphs have yet to be reopened. */
  readonly toReopen = new WorkQueue<{ child: GraphInstance; isStopped: boolean }>();
  /** Tasks that may not go on until a checkpoint records them. */
  readonly unsaved = new Set<Task>();
  effectIsUnsaved = false;
  /** The tasks that the checkpoint under way records. */
  saving?: Task[];
  approvalCheck?: ApprovalCheck;
  /** Whether the controller can veto a side effect. */
  canConfirm = false;
  /** The last time at which the run could be resumed. */
  latestResume = Infinity;
  /** Whether checkpoints hold the workspace's files, so that a resume starts on a new machine. */
  carriesFiles = false;
  /** The pinned files could not be read, which has failed the run. */
  cannotHash = false;
}

/**
 * The engine's whole memory. Events change it through `apply`, which evaluates nothing and puts whatever must follow
 * in a queue. So any prefix of a journal gives a run that can carry on.
 */
export class Run {
  readonly record = new RunRecord();
  readonly transient = new Transient();
  readonly locks = new LockTable();
  readonly tasks = new TaskBoard((label) => this.locks.noteRemoval(label));
  readonly deployments = new DeploymentLedger();
  readonly setups = new SetupHistory(this);
  /** The instance of the graph that the run was started with. */
  readonly root: GraphInstance;
  /** The latest instance of each call, by address. */
  readonly instances = new Map<string, GraphInstance>();
  /**
   * The called graphs that may have something to do: to act on what has just happened, to route, or to take a step
   * towards their end. `decide` looks at no others.
   */
  readonly changed = new WorkQueue<GraphInstance>();
  readonly routable = new WorkQueue<GraphInstance>();
  readonly idle = new WorkQueue<GraphInstance>();
  /** The errors of called graphs that their callers have yet to hear of. */
  readonly raised = new WorkQueue<RaisedError>();
  /** The called graphs in which a timeout may be running. */
  readonly timedCalls = new TimedSet<GraphInstance>();
  /** Each gate's latest approval, by address. */
  readonly approvals = new Map<NodeId, GivenApproval>();
  /** The pinned files of each gate that has asked and has patterns, by address. */
  readonly pins = new Map<NodeId, Pins>();
  /** A node with `modifies` has started, and a gate has had to ask again. Most runs need look for neither. */
  hasModifiers = false;
  hasLapses = false;
  momentsTaken = 0;
  /** Rises whenever the work that has wound the run down so far can no longer be taken back. */
  windDownNumber = 0;
  /** The number of the latest wind-down of a called graph, or 0 if there has been none. */
  lastCallWindDown = 0;
  /** Tasks that were cut off, and that a resume will put in doubt. */
  readonly doubtful = new Set<Task>();
  bodiesStarted = 0;
  /** The run has reached an end, and no resume has reopened it yet. */
  ended = false;
  /** The working time up to the last event. Time in which only waits are left does not count. */
  worked = 0;
  lastEventAt = 0;
  /** Is told of each new event before the engine goes on, since the library's guards read what it keeps. */
  observer?: (event: RunEvent) => void;
  /** Is told of each call, a replayed one too, before anything in it is shown or stored. */
  onCall?: (graph: Graph, inputs: JsonObject) => void;
  /** Is told in the same way of the values that a call writes to sensitive fields. A body's are its runner's to find. */
  onSensitive?: (values: Json[]) => void;
  /** Whether the text holds a secret that has been declared so far. */
  holdsSecret?: (text: string) => boolean;
  /** Absent when the run has the whole graph. */
  share?: Share;
  private secrets?: ReadonlySet<string>;
  private hasLocks?: boolean;

  constructor(
    readonly graph: Graph,
    readonly context: RunContext,
  ) {
    this.root = new GraphInstance(this, graph, this.record);
  }

  /** The node states of the root instance. */
  get nodeStates(): ReadonlyMap<NodeId, NodeState> {
    return this.root.nodeStates;
  }

  get usesLocks(): boolean {
    return (this.hasLocks ??= listGraphs(this.graph).some(
      ({ locks, nodes }) => locks ?? [...nodes.values()].some((node) => node.locks),
    ));
  }

  get secretNames(): ReadonlySet<string> {
    return (this.secrets ??= new Set(listGraphs(this.graph).flatMap((graph) => secretsIn(graph))));
  }

  /** The instance that has the node at this address. */
  ownerOf(address: NodeId): GraphInstance {
    return this.instances.get(callOf(address)) ?? this.root;
  }

  nodeState(address: NodeId): NodeState {
    return this.ownerOf(address).nodeState(address);
  }

  /** Has `decide` look at a called graph. It always looks at the root. */
  noteChange(instance: GraphInstance): void {
    if (!instance.parent) return;
    this.changed.add(instance);
    this.routable.add(instance);
    if (instance.tasks.size === 0) this.idle.add(instance);
    if (instance.router.hasDeadlines) this.timedCalls.add(instance);
  }

  /** A retry's delay is working time for as long as a process waits it out. */
  get working(): boolean {
    return this.tasks.size > this.tasks.waiting.size - this.tasks.retriesWaiting;
  }

  /** Is undefined while a body runs. If two readings are equal, no body ran between them. */
  get idleMark(): number | undefined {
    return this.tasks.slotsTaken > this.tasks.checking.size ? undefined : this.bodiesStarted;
  }

  workedBy(now: number): number {
    return this.worked + (this.working ? now - this.lastEventAt : 0);
  }
}
