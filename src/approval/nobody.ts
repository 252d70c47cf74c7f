import { quotedList } from '../engine/phrases.js';
import type { Controller } from '../engine/ports.js';
import { type Graph, gatesOf } from '../graph/model.js';
import { Refusal } from '../graph/refusal.js';

/** Stands in where no controller was given. Refuses a graph that would ever ask it. */
export function nobody(graph: Graph): Controller {
  const gates = [...gatesOf(graph).keys()];
  if (gates.length > 0) throw new Refusal(`nobody can decide ${quotedList(gates)}, so nothing was run`);
  return noController;
}

const unanswerable = () => Promise.reject(new Error('the run has no controller'));

/** For a graph that is known to have no gates. */
export const noController: Controller = { ask: unanswerable, resolve: unanswerable };
