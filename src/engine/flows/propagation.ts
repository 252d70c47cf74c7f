// How tokens travel along edges, and into and out of loops.
import type { Edge } from '../../graph/model.js';
import type { Run } from '../run.js';
import type { Flow } from './flow.js';
import { type LoopRun, Spending, holderOf, loopsAround } from './loop-run.js';
import { type Token, emptyTally, readinessOf } from './tokens.js';

function consider(run: Run, flow: Flow): void {
  const isEligible = flow.phase === 'unready' && (flow.loop?.phase ?? 'open') === 'open';
  if (isEligible && readinessOf(flow) !== 'wait') run.decidable.add(flow);
}

function considerLoop(run: Run, loop: LoopRun): void {
  const canStart = loop.arrived === loop.entering.length && (loop.parent?.phase ?? 'open') === 'open';
  if (loop.phase === 'waiting' ? canStart : loop.phase === 'open' && loop.unsettled === 0)
    run.dueLoops.add(loop);
}

/** The token that has come along the edge, if one has. */
export function tokenOn(run: Run, edge: Edge): Token | undefined {
  return tokenFrom(run.flow(edge.from), edge);
}

function tokenFrom(source: Flow, edge: Edge): Token | undefined {
  return (holderOf(source, edge)?.phase ?? 'exited') === 'exited' ? source.token : undefined;
}

function count(run: Run, { tally }: Flow, edge: Edge, token: Token | undefined): void {
  if (token) tally[token]++;
  if (token === 'taken' && run.flow(edge.from).isTolerated) tally.tolerated++;
}

function deliver(run: Run, edge: Edge, token: Token | undefined): void {
  const dependent = run.flow(edge.to);
  if (!token || dependent.node.trigger.kind !== 'dependencies') return;
  count(run, dependent, edge, token);
  consider(run, dependent);
  if (!dependent.loop) return;
  for (const loop of loopsAround(dependent).filter(({ members }) => !members.has(edge.from))) {
    loop.arrived++;
    considerLoop(run, loop);
  }
}

export function call(run: Run, flow: Flow): void {
  Object.assign(flow, { phase: 'unready', called: true });
  consider(run, flow);
}

export function settle(run: Run, flow: Flow, token: Token): void {
  run.decidable.delete(flow);
  flow.phase = 'settled';
  flow.token = token;
  flow.called = false;
  flow.node.outgoing.forEach((edge) => deliver(run, edge, tokenFrom(flow, edge)));
  if (!flow.loop) return;
  flow.loop.unsettled--;
  considerLoop(run, flow.loop);
}

/** Takes back the tokens of `flows`. Call `recount` once all that is to be taken back has been. */
export function unsettle(flows: Iterable<Flow>): void {
  for (const flow of flows) Object.assign(flow, { phase: 'unready', token: undefined, failure: undefined });
}

export function recount(run: Run, flows: Iterable<Flow>, loops: Iterable<LoopRun>): void {
  for (const flow of flows) {
    run.decidable.delete(flow);
    flow.tally = emptyTally();
    for (const edge of flow.node.incoming) count(run, flow, edge, tokenOn(run, edge));
    consider(run, flow);
  }
  for (const loop of loops) {
    run.dueLoops.delete(loop);
    const direct = [...loop.members.values()].filter(
      (flow) => flow.loop === loop && flow.phase !== 'settled',
    );
    loop.unsettled = direct.length + loop.inner.filter(({ phase }) => phase !== 'exited').length;
    loop.arrived = loop.entering.filter((edge) => tokenOn(run, edge)).length;
    considerLoop(run, loop);
  }
}

export function openPass(run: Run, loop: LoopRun, pass: number): void {
  const [, ...inner] = loop.withInner();
  for (const one of inner)
    Object.assign(one, { phase: 'waiting', spending: new Spending(), check: undefined });
  if (pass === 1) loop.spending = new Spending(run.worked);
  Object.assign(loop, { phase: 'open', check: undefined });
  loop.spending.passes = pass;
  if (loop.loop.timeout !== undefined) run.timedLoops.add(loop);
  unsettle(loop.members.values());
  for (const flow of loop.members.values()) flow.fanOut = undefined;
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
