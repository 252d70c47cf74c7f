// How tokens travel along edges.
import type { Flow } from './flow.js';
import type { Run } from './run.js';
import { type Token, emptyTally, readinessOf } from './tokens.js';

export function consider(run: Run, flow: Flow): void {
  if (flow.phase === 'unready' && readinessOf(flow.node, flow.tally) !== 'wait') run.decidable.add(flow);
}

export function settle(run: Run, flow: Flow, token: Token): void {
  run.decidable.delete(flow);
  flow.phase = 'settled';
  flow.token = token;
  for (const edge of flow.node.outgoing) {
    const dependent = run.flow(edge.to);
    dependent.tally[token]++;
    consider(run, dependent);
  }
}

/** Takes back the tokens of `flows`. Call `recount` once all that is to be taken back has been. */
export function unsettle(run: Run, flows: Iterable<Flow>): void {
  for (const flow of flows) {
    run.decidable.delete(flow);
    flow.phase = 'unready';
    flow.token = undefined;
  }
}

export function recount(run: Run, flows: Iterable<Flow>): void {
  for (const flow of flows) {
    run.decidable.delete(flow);
    flow.tally = emptyTally();
    for (const edge of flow.node.incoming) {
      const { token } = run.flow(edge.from);
      if (token) flow.tally[token]++;
    }
    consider(run, flow);
  }
}
