import { UserError } from '../base/errors.js';
import { quotedList } from '../base/text.js';
import type { Graph } from '../graph/model.js';

/** A design can be checked, drawn and tested with stubs, but not run. */
export function refuseDesign({ control, nodes }: Graph, file: string): void {
  if (!control) return;
  const { unbuilt, cycles } = control;
  if (unbuilt.length > 0) {
    const verb = unbuilt.length === 1 ? 'has' : 'have';
    throw new UserError(`${file} is a design and cannot run: ${quotedList(unbuilt, 200)} ${verb} no body`);
  }
  const choices = [...nodes.values()].flatMap(({ outgoing }) => outgoing.map(({ choice }) => choice));
  if (
    choices.some((choice) => typeof choice === 'object' && !choice.guard) ||
    cycles.some(({ exitWhen }) => !exitWhen)
  ) {
    throw new UserError(`${file} is a design and cannot run: a guard is not in our expression language`);
  }
}
