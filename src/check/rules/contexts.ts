// Contexts that have a value only in some places.
import { type Diagnostic, errorAt } from '../../base/diagnostics.js';
import { didYouMean } from '../../base/text.js';
import type { Read } from '../../graph/formula.js';
import type { Site } from '../../graph/sites.js';
import { type Analysis, placeOfRead } from '../analysis.js';

interface Home {
  name: string;
  holds(site: Site, analysis: Analysis): boolean;
  /** Absent when the context may have any. */
  keys?: string[];
  fix?: string;
}

const homes = new Map<string, Home>(
  Object.entries<Home>({
    nodes: {
      name: "a node or the graph's outputs",
      holds: ({ role }) => role !== 'graph-env',
      fix: 'move this variable to the env of the nodes that need it',
    },
    item: {
      name: 'the env and the "when" of a node with for_each',
      holds: ({ role, node }, { damage }) =>
        node !== undefined &&
        role !== 'items' &&
        (!!node.forEach || damage.touches([...node.at, 'for_each'])),
    },
    loop: {
      name: 'a loop',
      keys: ['iteration'],
      holds: (site, { nesting, loopsAreDamaged }) =>
        'loop' in site || (!!site.node && (loopsAreDamaged || nesting.around(site.node.id).length > 0)),
    },
    failure: {
      name: 'a handler, what comes after one, "finally" and a compensation',
      keys: ['node', 'reason'],
      holds: (site, { phases }) => {
        const id = 'loop' in site ? site.loop.members[0]?.name : site.node?.id;
        return site.role === 'compensation-env' || (id !== undefined && phases.seesFailure(id));
      },
    },
  }),
);

export function contextFault(site: Site, read: Read, analysis: Analysis): Diagnostic | undefined {
  const { context } = read;
  const home = homes.get(context);
  // Under routed control, where these have a value depends on the routes.
  if (!home || (analysis.graph.control && (context === 'loop' || context === 'failure'))) return undefined;
  if (!home.holds(site, analysis)) {
    const message = `"${context}" has no value here, only in ${home.name}`;
    return errorAt(placeOfRead(site.formula, read, 0), 'unavailable-context', message, home.fix);
  }
  const [key] = read.keys;
  if (key === undefined || !home.keys || home.keys.includes(key.toLowerCase())) return undefined;
  const message = `"${context}" has no "${key}", only ${home.keys.join(' and ')}`;
  return errorAt(
    placeOfRead(site.formula, read),
    'unknown-property',
    message,
    didYouMean(key, [...home.keys]),
  );
}
