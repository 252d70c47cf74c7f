import { quotedList } from '../engine/phrases.js';
import type { Controller } from '../engine/ports.js';
import { type Graph, gatesOf } from '../graph/model.js';
import { Refusal } from '../graph/refusal.js';

/** Stands in where no controller was given. Refuses a graph that would ever ask it. */
export function nobody(graph: Graph): Controller {
  const gates = [...gatesOf(graph).keys()];
  const refusal = new Refusal(`nobody can decide ${quotedList(gates)}, so nothing was run`);
  if (gates.length > 0) throw refusal;
  return {
    ask: () => Promise.reject(refusal),
    resolve: () => Promise.reject(new Error('the run has no controller')),
  };
}
