// A node that settles passes a token along each of its edges, and a node's tokens decide whether it runs. A loop holds
// back the tokens that leave it until it exits.
import type { Edge, Loop, NodeId } from '../../graph/model.js';
import type { LoopCheck } from '../events.js';
import type { GraphInstance, NodeState } from '../instance.js';

/** What a settled node passes along each of its edges. */
export type Token = 'taken' | 'skipped' | 'failed';
/** `tolerated` counts those of `taken` that come from a failure with `allow_failure`. */
export type Tally = Record<Token | 'tolerated', number>;

export const emptyTally = (): Tally => ({ taken: 0, skipped: 0, failed: 0, tolerated: 0 });

/** What the tokens so far mean for a node. Any answer but `wait` is final, whatever comes in later. */
export function judgeReadiness({
  node,
  tally,
  called,
}: NodeState): 'wait' | 'run' | 'skip' | 'block' | 'fail' {
  if (node.trigger.kind !== 'dependencies') return called ? 'run' : 'wait';
  const { taken, skipped, failed, tolerated } = tally;
  const total = node.incoming.length;
  const { need } = node.trigger;
  if (total === 0) return 'run';
  if (need === 'all') {
    if (failed > 0) return 'block';
    if (taken + skipped < total) return 'wait';
    return taken > 0 ? 'run' : 'skip';
  }
  if (taken - tolerated >= need) return 'run';
  if (total - skipped < need) return 'skip';
  // Until enough have run, further skips could still skip it.
  if (taken >= need && total - skipped - failed - tolerated < need) return 'fail';
  return taken + skipped + failed === total ? 'block' : 'wait';
}

/** What any loop has used since it was entered. */
export class BudgetUsage {
  passes = 0;
  tokens = 0;
  /** The values of `progress` at its last two checks were the same. */
  stalled = false;
  /** How many passes running, up to its last check, have spent no tokens. */
  passesWithoutTokens = 0;
  private progress?: string;
  private lastSpending = { pass: 0, tokens: 0 };

  /** `since` is the run's working time when the loop was entered. */
  constructor(public since = 0) {}

  noteCheck({ pass, progress }: LoopCheck): void {
    if (this.tokens > this.lastSpending.tokens) this.lastSpending = { pass, tokens: this.tokens };
    this.passesWithoutTokens = pass - this.lastSpending.pass;
    this.stalled = progress !== undefined && progress === this.progress;
    this.progress = progress;
  }
}

export class LoopRun {
  /** A `stuck` loop has ended the run. */
  phase: 'waiting' | 'open' | 'stuck' | 'exited' = 'waiting';
  budget = new BudgetUsage();
  /** The result of `exit_when` for this pass, once it has been evaluated. */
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

  /** Returns this loop and the loops inside it, outermost first. */
  withInner(): LoopRun[] {
    const all: LoopRun[] = [this];
    for (const loop of all) all.push(...loop.inner);
    return all;
  }
}

/** Returns the loops that the node is in, innermost first. */
export function loopsAround({ loop }: NodeState): LoopRun[] {
  const loops: LoopRun[] = [];
  for (let around = loop; around; around = around.parent) loops.push(around);
  return loops;
}

/** The outermost loop that holds the edge's source and not its target. */
function findHoldingLoop(source: NodeState, edge: Edge): LoopRun | undefined {
  return source.loop && loopsAround(source).findLast((loop) => !loop.members.has(edge.to));
}

export function buildLoopRuns(
  loops: readonly Loop[],
  findNode: (id: NodeId) => NodeState,
): Map<string, LoopRun> {
  const runs = new Map<string, LoopRun>();
  for (const loop of loops) {
    const members = loop.members.map(({ name }) => findNode(name));
    runs.set(loop.id, new LoopRun(loop, loop.parent && runs.get(loop.parent.id), members));
  }
  for (const nodeState of new Set([...runs.values()].flatMap(({ members }) => [...members.values()]))) {
    for (const edge of nodeState.node.outgoing) findHoldingLoop(nodeState, edge)?.leaving.push(edge);
  }
  return runs;
}

function consider(instance: GraphInstance, nodeState: NodeState): void {
  const isEligible = nodeState.phase === 'unready' && (nodeState.loop?.phase ?? 'open') === 'open';
  if (isEligible && judgeReadiness(nodeState) !== 'wait') instance.decidable.add(nodeState);
}

function considerLoop(instance: GraphInstance, loop: LoopRun): void {
  const canStart = loop.arrived === loop.entering.length && (loop.parent?.phase ?? 'open') === 'open';
  if (loop.phase === 'waiting' ? canStart : loop.phase === 'open' && loop.unsettled === 0)
    instance.dueLoops.add(loop);
}

/** The token that has come along the edge, if one has. */
export function tokenOn(instance: GraphInstance, edge: Edge): Token | undefined {
  return tokenFrom(instance.nodeState(edge.from), edge);
}

function tokenFrom(source: NodeState, edge: Edge): Token | undefined {
  return (findHoldingLoop(source, edge)?.phase ?? 'exited') === 'exited' ? source.token : undefined;
}

function count(instance: GraphInstance, { tally }: NodeState, edge: Edge, token: Token | undefined): void {
  if (token) tally[token]++;
  if (token === 'taken' && instance.nodeState(edge.from).isTolerated) tally.tolerated++;
}

function deliver(instance: GraphInstance, edge: Edge, token: Token | undefined): void {
  const dependent = instance.nodeState(edge.to);
  if (!token || dependent.node.trigger.kind !== 'dependencies') return;
  count(instance, dependent, edge, token);
  consider(instance, dependent);
  if (!dependent.loop) return;
  for (const loop of loopsAround(dependent).filter(({ members }) => !members.has(edge.from))) {
    loop.arrived++;
    considerLoop(instance, loop);
  }
}

export function call(instance: GraphInstance, nodeState: NodeState): void {
  nodeState.phase = 'unready';
  nodeState.called = true;
  consider(instance, nodeState);
}

export function settle(instance: GraphInstance, nodeState: NodeState, token: Token): void {
  instance.decidable.delete(nodeState);
  nodeState.phase = 'settled';
  nodeState.token = token;
  nodeState.called = false;
  nodeState.node.outgoing.forEach((edge) => deliver(instance, edge, tokenFrom(nodeState, edge)));
  if (!nodeState.loop) return;
  nodeState.loop.unsettled--;
  considerLoop(instance, nodeState.loop);
}

/** Takes back the tokens of `nodeStates`. Call `recount` once all that is to be taken back has been. */
export function unsettle(nodeStates: Iterable<NodeState>): void {
  for (const nodeState of nodeStates) {
    nodeState.phase = 'unready';
    nodeState.token = undefined;
    nodeState.failure = undefined;
  }
}

export function recount(
  instance: GraphInstance,
  nodeStates: Iterable<NodeState>,
  loops: Iterable<LoopRun>,
): void {
  for (const nodeState of nodeStates) {
    instance.decidable.delete(nodeState);
    nodeState.tally = emptyTally();
    for (const edge of nodeState.node.incoming) count(instance, nodeState, edge, tokenOn(instance, edge));
    consider(instance, nodeState);
  }
  for (const loop of loops) {
    instance.dueLoops.delete(loop);
    const direct = [...loop.members.values()].filter(
      (nodeState) => nodeState.loop === loop && nodeState.phase !== 'settled',
    );
    loop.unsettled = direct.length + loop.inner.filter(({ phase }) => phase !== 'exited').length;
    loop.arrived = loop.entering.filter((edge) => tokenOn(instance, edge)).length;
    considerLoop(instance, loop);
  }
}

export function openPass(instance: GraphInstance, loop: LoopRun, pass: number): void {
  const [, ...inner] = loop.withInner();
  for (const one of inner) {
    one.phase = 'waiting';
    one.budget = new BudgetUsage();
    one.check = undefined;
  }
  if (pass === 1) loop.budget = new BudgetUsage(instance.run.worked);
  loop.phase = 'open';
  loop.check = undefined;
  loop.budget.passes = pass;
  if (loop.loop.timeout !== undefined) instance.timedLoops.add(loop);
  unsettle(loop.members.values());
  for (const nodeState of loop.members.values()) {
    nodeState.fanOut = undefined;
    nodeState.wasAdmitted = false;
  }
  recount(instance, loop.members.values(), [loop, ...inner]);
}

export function exitLoop(instance: GraphInstance, loop: LoopRun): void {
  instance.dueLoops.delete(loop);
  for (const one of loop.withInner()) one.phase = 'exited';
  for (const edge of loop.leaving) deliver(instance, edge, tokenOn(instance, edge));
  if (!loop.parent) return;
  loop.parent.unsettled--;
  considerLoop(instance, loop.parent);
}
