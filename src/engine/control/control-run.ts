import { TimedSet, WorkQueue } from '../../base/collections.js';
import { hopefulNodes } from '../../graph/behind.js';
import { Branches } from '../../graph/control/branches.js';
import { Moves } from '../../graph/control/moves.js';
import type { Control, Cycle, Graph, Group, NodeId } from '../../graph/model.js';
import type { InBranch, RecoveryBegin, RunError } from '../events.js';
import type { NodeState } from '../flows/flow.js';
import { BudgetUsage } from '../flows/loop-run.js';
import type { Failure } from '../ports.js';
import type { Halt } from '../tasks/halt.js';
import { type GroupRun, Lane } from './lanes.js';

/** What a loop formed by routes has used since control entered it. Its passes are its checks that were false. */
class CycleRun {
  spending = new BudgetUsage();
  entries = new Map<NodeId, number>();
  readonly members: ReadonlySet<NodeId>;

  constructor(readonly cycle: Cycle) {
    this.members = new Set(cycle.members.map(({ name }) => name));
  }
}

/** The things about a run that exceptional routes change. */
interface Course {
  /** Graph-wide recovery, which is taken at most once. */
  recovery?: RecoveryBegin & { phase: 'stopping' | 'taken' | 'rejoined' };
  /** Of the last exceptional route. */
  status?: RunError['status'];
  handledFailure?: Failure;
}

/** Where the main line stood when it failed or was stopped, for a resume to go back to. */
export interface ResumePoint extends Pick<Lane, 'position' | 'outcome' | 'exports'> {
  course: Course;
  writes: number;
  /** The nodes that control has come to for the first time since. */
  visited: NodeState[];
}

/** Where routed control stands. */
export class SpecRouter implements Course {
  readonly main = new Lane();
  steps = 0;
  recovery: Course['recovery'];
  status: Course['status'];
  handledFailure: Course['handledFailure'];
  resumePoint?: ResumePoint;

  /** Lanes whose node or group has ended, and that have yet to move on. */
  readonly departures = new WorkQueue<Lane>();
  /** Groups in which a lane has ended. */
  readonly dirtyGroups = new WorkQueue<GroupRun>();
  /** Each group's latest visit. */
  readonly groupRuns = new Map<string, GroupRun>();
  readonly timedGroups = new TimedSet<GroupRun>();

  readonly moves: Moves;
  readonly branches: Branches;
  readonly groupsBySource: ReadonlyMap<NodeId, Group>;
  /** The nodes from which edges lead to a terminal that is no failure. */
  readonly hopeful: ReadonlySet<NodeId>;
  private readonly cycles = new Map<NodeId, CycleRun>();

  constructor(
    graph: Graph,
    readonly plan: Control,
  ) {
    this.moves = new Moves(graph, plan);
    this.branches = new Branches(plan, this.moves);
    this.groupsBySource = new Map(plan.groups.map((group) => [group.source.name, group]));
    for (const run of plan.cycles.map((cycle) => new CycleRun(cycle)))
      for (const id of run.members) this.cycles.set(id, run);
    this.hopeful = hopefulNodes(graph);
  }

  cycleOf(id: NodeId): CycleRun | undefined {
    return this.cycles.get(id);
  }

  groupRun(id: string): GroupRun {
    const run = this.groupRuns.get(id);
    if (!run) throw new Error(`the group "${id}" has not been entered`);
    return run;
  }

  lane({ group, branch = 0 }: InBranch): Lane {
    return (group === undefined ? undefined : this.groupRun(group).lanes[branch]) ?? this.main;
  }

  /** Why the lane's work is no longer wanted, if it is not. */
  haltOf(lane: Lane): Halt | undefined {
    if (this.recovery?.phase === 'stopping')
      return { reason: this.recovery.reason, signal: this.recovery.signal };
    for (let owner = lane.owner; owner; owner = owner.parent.owner)
      if (owner.stop) return { reason: owner.stop.reason };
    return undefined;
  }
}
