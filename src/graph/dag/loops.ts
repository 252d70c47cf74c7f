import { type Diagnostic, errorAt } from '../../base/diagnostics.js';
import { parseGuard } from '../expression.js';
import type { Loop, NodeId, Reference } from '../model.js';
import { readTimeout } from '../work.js';
import { readRoute } from './endings.js';
import { readMembers } from './loop-members.js';
import type { DagText, LoopText } from './schema.js';

const budgets = ['max_iterations', 'timeout', 'max_tokens'];

/** A loop that does not nest with the others is reported and dropped. */
export function readLoops(dag: DagText, faults: Diagnostic[]): Loop[] {
  const members = readMembers(dag, faults);
  const loops = Array.from(dag.loops ?? [], ([id, given]) =>
    given ? [readLoop(id, given, members.get(id) ?? [], dag, faults)] : [],
  ).flat();
  const innermost = new Map<NodeId, Loop>();
  const nested: Loop[] = [];
  for (const loop of loops.sort((a, b) => b.members.length - a.members.length)) {
    const owners = new Set(loop.members.map(({ name }) => innermost.get(name)));
    const fault = nestingFault(loop, owners);
    if (fault) faults.push(fault);
    if (fault || loop.members.length === 0) continue;
    [loop.parent] = owners;
    for (const { name } of loop.members) innermost.set(name, loop);
    nested.push(loop);
  }
  return nested;
}

function readLoop(
  id: string,
  given: LoopText,
  members: Reference[],
  dag: DagText,
  faults: Diagnostic[],
): Loop {
  const at = ['loops', id];
  if (!budgets.some((key) => key in given)) {
    const message = `nothing stops the loop "${id}" from running for ever`;
    const fix = 'add "max_iterations", "timeout" or "max_tokens"';
    faults.push(errorAt({ path: at, key: true }, 'loop-unbounded', message, fix));
  }
  const expression = (key: 'exit_when' | 'progress') =>
    given[key] === undefined ? undefined : parseGuard(given[key], [...at, key], faults);
  return {
    id,
    at,
    members,
    exitWhen: expression('exit_when'),
    maxIterations: given.max_iterations,
    timeout: readTimeout(given.timeout),
    maxTokens: given.max_tokens,
    progress: expression('progress'),
    onExhausted: readRoute(given.on_exhausted, [...at, 'on_exhausted'], dag, faults),
  };
}

/** `owners` are the smallest loops so far around each of its members. None is smaller than it. */
function nestingFault(loop: Loop, owners: ReadonlySet<Loop | undefined>): Diagnostic | undefined {
  const [other] = [...owners]
    .filter((owner) => owner !== undefined)
    .sort((a, b) => a.members.length - b.members.length);
  if (!other || (owners.size === 1 && other.members.length > loop.members.length)) return undefined;
  const place = { path: [...loop.at, 'nodes'] };
  const both = `the loops "${other.id}" and "${loop.id}"`;
  const fault =
    owners.size === 1
      ? errorAt(place, 'loop-declared-twice', `${both} have the same nodes`, 'make them one loop')
      : errorAt(
          place,
          'loops-overlap',
          `${both} partly overlap`,
          'put one wholly inside the other, or keep them apart',
        );
  return { ...fault, related: [{ place: { path: other.at, key: true }, message: 'the other loop is here' }] };
}
