// How tokens travel along edges, and into and out of loops.
import type { Edge } from '../../graph/model.js';
import type { Run } from '../run.js';
import type { NodeState } from './flow.js';
import { BudgetUsage, type LoopRun, holderOf, loopsAround } from './loop-run.js';
import { type Token, emptyTally, readinessOf } from './tokens.js';

function consider(run: Run, nodeState: NodeState): void {
  const isEligible = nodeState.phase === 'unready' && (nodeState.loop?.phase ?? 'open') === 'open';
  if (isEligible && readinessOf(nodeState) !== 'wait') run.decidable.add(nodeState);
}

function considerLoop(run: Run, loop: LoopRun): void {
  const canStart = loop.arrived === loop.entering.length && (loop.parent?.phase ?? 'open') === 'open';
  if (loop.phase === 'waiting' ? canStart : loop.phase === 'open' && loop.unsettled === 0)
    run.dueLoops.add(loop);
}

/** The token that has come along the edge, if one has. */
export function tokenOn(run: Run, edge: Edge): Token | undefined {
  return tokenFrom(run.nodeState(edge.from), edge);
}

function tokenFrom(source: NodeState, edge: Edge): Token | undefined {
  return (holderOf(source, edge)?.phase ?? 'exited') === 'exited' ? source.token : undefined;
}

function count(run: Run, { tally }: NodeState, edge: Edge, token: Token | undefined): void {
  if (token) tally[token]++;
  if (token === 'taken' && run.nodeState(edge.from).isTolerated) tally.tolerated++;
}

function deliver(run: Run, edge: Edge, token: Token | undefined): void {
  const dependent = run.nodeState(edge.to);
  if (!token || dependent.node.trigger.kind !== 'dependencies') return;
  count(run, dependent, edge, token);
  consider(run, dependent);
  if (!dependent.loop) return;
  for (const loop of loopsAround(dependent).filter(({ members }) => !members.has(edge.from))) {
    loop.arrived++;
    considerLoop(run, loop);
  }
}

export function call(run: Run, nodeState: NodeState): void {
  Object.assign(nodeState, { phase: 'unready', called: true });
  consider(run, nodeState);
}

export function settle(run: Run, nodeState: NodeState, token: Token): void {
  run.decidable.delete(nodeState);
  nodeState.phase = 'settled';
  nodeState.token = token;
  nodeState.called = false;
  nodeState.node.outgoing.forEach((edge) => deliver(run, edge, tokenFrom(nodeState, edge)));
  if (!nodeState.loop) return;
  nodeState.loop.unsettled--;
  considerLoop(run, nodeState.loop);
}

/** Takes back the tokens of `nodeStates`. Call `recount` once all that is to be taken back has been. */
export function unsettle(nodeStates: Iterable<NodeState>): void {
  for (const nodeState of nodeStates)
    Object.assign(nodeState, { phase: 'unready', token: undefined, failure: undefined });
}

export function recount(run: Run, nodeStates: Iterable<NodeState>, loops: Iterable<LoopRun>): void {
  for (const nodeState of nodeStates) {
    run.decidable.delete(nodeState);
    nodeState.tally = emptyTally();
    for (const edge of nodeState.node.incoming) count(run, nodeState, edge, tokenOn(run, edge));
    consider(run, nodeState);
  }
  for (const loop of loops) {
    run.dueLoops.delete(loop);
    const direct = [...loop.members.values()].filter(
      (nodeState) => nodeState.loop === loop && nodeState.phase !== 'settled',
    );
    loop.unsettled = direct.length + loop.inner.filter(({ phase }) => phase !== 'exited').length;
    loop.arrived = loop.entering.filter((edge) => tokenOn(run, edge)).length;
    considerLoop(run, loop);
  }
}

export function openPass(run: Run, loop: LoopRun, pass: number): void {
  const [, ...inner] = loop.withInner();
  for (const one of inner)
    Object.assign(one, { phase: 'waiting', spending: new BudgetUsage(), check: undefined });
  if (pass === 1) loop.spending = new BudgetUsage(run.worked);
  Object.assign(loop, { phase: 'open', check: undefined });
  loop.spending.passes = pass;
  if (loop.loop.timeout !== undefined) run.timedLoops.add(loop);
  unsettle(loop.members.values());
  for (const nodeState of loop.members.values()) nodeState.fanOut = undefined;
  recount(run, loop.members.values(), [loop, ...inner]);
}

export function exitLoop(run: Run, loop: LoopRun): void {
  run.dueLoops.delete(loop);
  for (const one of loop.withInner()) one.phase = 'exited';
  for (const edge of loop.leaving) deliver(run, edge, tokenOn(run, edge));
  if (!loop.parent) return;
  loop.parent.unsettled--;
  considerLoop(run, loop.parent);
}
