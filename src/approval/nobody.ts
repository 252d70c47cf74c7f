import { UserError } from '../base/errors.js';
import { quotedList } from '../base/text.js';
import type { Controller } from '../engine/ports.js';
import { type Graph, gatesOf } from '../graph/model.js';

/** Stands in where no controller was given. Refuses a graph that would ever ask it. */
export function nobody(graph: Graph): Controller {
  const gates = [...gatesOf(graph).keys()];
  if (gates.length > 0) throw new UserError(`nobody can decide ${quotedList(gates)}, so nothing was run`);
  return noController;
}

const unanswerable = () => Promise.reject(new Error('the run has no controller'));

/** For a graph that is known to have no gates. */
export const noController: Controller = { ask: unanswerable, resolve: unanswerable };
