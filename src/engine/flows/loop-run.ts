// Where a loop that runs in passes stands.
import type { Edge, Loop, NodeId } from '../../graph/model.js';
import type { LoopCheck } from '../events.js';
import type { NodeState } from './flow.js';

/** What any loop has used since it was entered. */
export class BudgetUsage {
  passes = 0;
  tokens = 0;
  /** The values of `progress` at its last two checks were the same. */
  stalled = false;
  private progress?: string;

  /** `since` is the run's working time when the loop was entered. */
  constructor(public since = 0) {}

  noteCheck({ progress }: LoopCheck): void {
    this.stalled = progress !== undefined && progress === this.progress;
    this.progress = progress;
  }
}

export class LoopRun {
  /** A `stuck` loop has ended the run. */
  phase: 'waiting' | 'open' | 'stuck' | 'exited' = 'waiting';
  spending = new BudgetUsage();
  /** This pass's, once it has been made. */
  check?: LoopCheck;
  /** The members and loops directly in it that this pass still waits for. */
  unsettled = 0;
  /** How many of `entering` have brought their token. */
  arrived = 0;

  readonly members: ReadonlyMap<NodeId, NodeState>;
  readonly inner: LoopRun[] = [];
  readonly entering: Edge[];
  /** The edges whose tokens it holds back until it exits. */
  readonly leaving: Edge[] = [];
  readonly rank: number;

  constructor(
    readonly loop: Loop,
    readonly parent: LoopRun | undefined,
    members: NodeState[],
  ) {
    this.members = new Map(members.map((nodeState) => [nodeState.node.id, nodeState]));
    this.entering = members.flatMap(({ node }) =>
      node.incoming.filter(({ from }) => !this.members.has(from)),
    );
    this.rank = members.reduce((least, { rank }) => Math.min(least, rank), Infinity);
    parent?.inner.push(this);
    for (const nodeState of members) nodeState.loop = this;
  }

  /** It and the loops inside it, outermost first. */
  withInner(): LoopRun[] {
    const all: LoopRun[] = [this];
    for (const loop of all) all.push(...loop.inner);
    return all;
  }
}

/** Innermost first. */
export function loopsAround({ loop }: NodeState): LoopRun[] {
  const loops: LoopRun[] = [];
  for (let around = loop; around; around = around.parent) loops.push(around);
  return loops;
}

/** The outermost loop that holds the edge's source and not its target. */
export function holderOf(source: NodeState, edge: Edge): LoopRun | undefined {
  return source.loop && loopsAround(source).findLast((loop) => !loop.members.has(edge.to));
}

export function loopRunsOf(loops: readonly Loop[], flowOf: (id: NodeId) => NodeState): Map<string, LoopRun> {
  const runs = new Map<string, LoopRun>();
  for (const loop of loops) {
    const members = loop.members.map(({ name }) => flowOf(name));
    runs.set(loop.id, new LoopRun(loop, loop.parent && runs.get(loop.parent.id), members));
  }
  for (const nodeState of new Set([...runs.values()].flatMap(({ members }) => [...members.values()]))) {
    for (const edge of nodeState.node.outgoing) holderOf(nodeState, edge)?.leaving.push(edge);
  }
  return runs;
}
