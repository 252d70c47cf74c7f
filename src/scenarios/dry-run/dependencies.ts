// The prospects of a graph whose nodes wait for their dependencies.
import { addTo } from '../../check/multimap.js';
import type { Flow } from '../../engine/flows/flow.js';
import { readsItem } from '../../engine/flows/items.js';
import { quotedList } from '../../engine/phrases.js';
import type { Run } from '../../engine/run.js';
import type { Formula } from '../../graph/formula.js';
import { asType, describeType, typeOf } from '../../graph/json.js';
import { MAX_ITEMS } from '../../graph/limits.js';
import type { NodeId } from '../../graph/model.js';
import { readsBack } from '../../graph/numbers.js';
import { routesOf } from '../../graph/routes.js';
import type { Foreseen, Foresight, Standpoint } from './foresight.js';
import type { Prospect } from './prospect.js';

function byDependencies({ node, stage }: Flow, earlier: ReadonlyMap<NodeId, Prospect>): Prospect {
  const { id, incoming, trigger } = node;
  const parents = incoming.map(({ from }) => from);
  const having = (outcome: Prospect['outcome']) =>
    parents.filter((one) => earlier.get(one)?.outcome === outcome);
  const need = trigger.need === 'all' ? Math.min(1, parents.length) : trigger.need;
  const skipped = having('skip');
  if (parents.length > 0 && parents.length - skipped.length < need)
    return { node: id, outcome: 'skip', reason: `${quotedList(skipped)} would be skipped` };
  if (stage === 'handler') return { node: id, outcome: 'handler', reason: `after ${quotedList(parents)}` };
  if (having('run').length >= need || parents.length === 0)
    return { node: id, outcome: 'run', reason: stage === 'finally' ? 'however the run ends' : undefined };
  const open = [...having('depends'), ...having('fail'), ...having('handler')];
  return { node: id, outcome: 'depends', dependsOn: open.map((one) => `whether "${one}" runs`) };
}

function unsettled(
  prospect: Prospect,
  foreseen: Exclude<Foreseen<never>, { value: never }>,
  reason: string,
): Prospect {
  if ('problem' in foreseen) return { ...prospect, outcome: 'fail', reason: foreseen.problem };
  if (prospect.outcome === 'handler') return { ...prospect, dependsOn: foreseen.dependsOn };
  const dependsOn = [...(prospect.dependsOn ?? []), ...foreseen.dependsOn];
  return {
    ...prospect,
    outcome: 'depends',
    dependsOn,
    reason: [prospect.reason, reason].filter(Boolean).join('; '),
  };
}

function byGuard(prospect: Prospect, when: Formula, foresight: Foresight, standpoint: Standpoint): Prospect {
  const foreseen = foresight.guard(when, standpoint, `"${prospect.node}"`);
  if (!('value' in foreseen)) return unsettled(prospect, foreseen, `when ${when.text.trim()}`);
  const { holds, why } = foreseen.value;
  return holds
    ? { ...prospect, reason: prospect.reason ?? why }
    : { node: prospect.node, outcome: 'skip', reason: why };
}

function byItems(
  prospect: Prospect,
  { items, when }: { items: Formula; when?: Formula },
  foresight: Foresight,
  standpoint: Standpoint,
): Prospect {
  const foreseen = foresight.value(items, standpoint);
  if (!('value' in foreseen)) return unsettled(prospect, foreseen, `for each of ${items.text.trim()}`);
  const list = asType(foreseen.value, 'array', readsBack);
  const fails = (reason: string): Prospect => ({ ...prospect, outcome: 'fail', reason });
  if (!Array.isArray(list))
    return fails(`its for_each gives ${describeType(typeOf(foreseen.value))}, not a list`);
  if (list.length > MAX_ITEMS) return fails(`its for_each is over the limit of ${MAX_ITEMS} items`);
  if (!when) return { ...prospect, items: list.length };
  let selected = 0;
  for (const item of list) {
    const guard = foresight.guard(when, { ...standpoint, item }, `"${prospect.node}"`);
    if (!('value' in guard)) return unsettled(prospect, guard, `for each item where ${when.text.trim()}`);
    selected += Number(guard.value.holds);
  }
  return { ...prospect, items: selected };
}

function ownProspect(start: Prospect, flow: Flow, foresight: Foresight, standpoint: Standpoint): Prospect {
  const { when, forEach } = flow.node;
  const itemGuard = when && forEach && readsItem(when, { flow }) ? when : undefined;
  const guarded = when && !itemGuard ? byGuard(start, when, foresight, standpoint) : start;
  if (!forEach || guarded.outcome === 'skip' || guarded.outcome === 'fail') return guarded;
  return byItems(guarded, { items: forEach.items, when: itemGuard }, foresight, standpoint);
}

function callersOf({ graph }: Run): Map<NodeId, string[]> {
  const callers = new Map<NodeId, string[]>();
  for (const { handler, from, loop } of routesOf(graph)) addTo(callers, handler.name, (from ?? loop).id);
  return callers;
}

export function dependencyProspects(run: Run, foresight: Foresight): Prospect[] {
  const prospects = new Map<NodeId, Prospect>();
  const mayExport = new Set<NodeId>();
  const callers = callersOf(run);
  for (const flow of [...run.flows.values()].sort((a, b) => a.rank - b.rank)) {
    const { node } = flow;
    // A handler or `finally` node gets what any earlier node has exported.
    const isAfterBody =
      node.trigger.kind === 'dependencies'
        ? node.incoming.some(({ from }) => mayExport.has(from))
        : mayExport.size > 0;
    const standpoint = { node, isAfterBody };
    const sources = callers.get(node.id);
    let prospect: Prospect = sources
      ? { node: node.id, outcome: 'handler', reason: `for ${quotedList([...new Set(sources)])}` }
      : byDependencies(flow, prospects);
    if (prospect.outcome !== 'skip') prospect = ownProspect(prospect, flow, foresight, standpoint);
    if (prospect.outcome === 'skip') foresight.noteSkipped(node.id);
    if (standpoint.isAfterBody || (node.body && prospect.outcome !== 'skip')) mayExport.add(node.id);
    prospects.set(node.id, prospect);
  }
  return [...prospects.values()];
}
