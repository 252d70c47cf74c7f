// Lines of control: the run's main line, and one for each branch of each group that is open.
import type { Branch } from '../../graph/control/branches.js';
import type { Group, NodeId } from '../../graph/model.js';
import type { GroupStop, InBranch, NodeStatus } from '../events.js';
import type { NodeState } from '../flows/flow.js';
import { type Exports, noExports } from '../values/exports.js';

/** How the node at which a lane stands has ended. */
export interface NodeOutcome {
  status: NodeStatus;
  reason: string;
  /** Its loop's `exit_when` has been asked since. */
  isChecked?: boolean;
}

export class Lane {
  state: 'running' | 'arrived' | 'failed' | 'stopped' = 'running';
  position?: NodeState | GroupRun;
  outcome?: NodeOutcome;
  exports: Exports;
  /** Where its writes are held, and those of the lanes around it, outermost first. */
  readonly scopes: readonly string[];

  /** The main line has neither. */
  constructor(
    readonly owner?: GroupRun,
    readonly branch?: Branch,
  ) {
    this.exports = owner?.parent.exports ?? noExports;
    this.scopes =
      owner && branch ? [...owner.parent.scopes, `${owner.group.id}/${owner.visit}/${branch.head}`] : [];
  }

  get name(): InBranch {
    return { group: this.owner?.group.id, branch: this.branch?.index };
  }
}

/** One visit to a parallel group. */
export class GroupRun {
  readonly lanes: Lane[];
  readonly counts = { running: 0, arrived: 0, failed: 0, stopped: 0 };
  stop?: GroupStop;
  /** The first branch to fail. */
  handledFailure?: { culprit?: NodeId; reason: string };
  /** The node at which a branch most recently arrived or failed. */
  lastNode?: NodeId;

  constructor(
    readonly group: Group,
    readonly parent: Lane,
    readonly visit: number,
    branches: readonly Branch[],
    /** The run's working time when it opened. */
    public since: number,
  ) {
    this.lanes = branches.map((branch) => new Lane(this, branch));
    this.counts.running = branches.length;
  }

  move(lane: Lane, state: Lane['state']): void {
    this.counts[lane.state]--;
    this.counts[state]++;
    lane.state = state;
    if (state !== 'arrived' && state !== 'failed') return;
    this.lastNode = lane.position instanceof GroupRun ? lane.position.lastNode : lane.position?.node.id;
  }
}
