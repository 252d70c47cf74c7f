// The prospects of a graph whose nodes wait for their dependencies.
import { addTo } from '../../base/collections.js';
import { asType, describeType, typeOf } from '../../base/json.js';
import { readsBack } from '../../base/numbers.js';
import { quotedList } from '../../base/text.js';
import type { NodeState } from '../../engine/flows/flow.js';
import { readsItem } from '../../engine/flows/items.js';
import type { Run } from '../../engine/run.js';
import type { Expression } from '../../graph/formula.js';
import { MAX_ITEMS } from '../../graph/limits.js';
import type { NodeId } from '../../graph/model.js';
import { routesOf } from '../../graph/routes.js';
import type { Foreseen, PartialContext, PartialEvaluator } from './foresight.js';
import type { NodeForecast } from './prospect.js';

function byDependencies(
  { node, stage }: NodeState,
  earlier: ReadonlyMap<NodeId, NodeForecast>,
): NodeForecast {
  const { id, incoming, trigger } = node;
  const parents = incoming.map(({ from }) => from);
  const having = (outcome: NodeForecast['outcome']) =>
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
  prospect: NodeForecast,
  foreseen: Exclude<Foreseen<never>, { value: never }>,
  reason: string,
): NodeForecast {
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

function byGuard(
  prospect: NodeForecast,
  when: Expression,
  foresight: PartialEvaluator,
  standpoint: PartialContext,
): NodeForecast {
  const foreseen = foresight.guard(when, standpoint, `"${prospect.node}"`);
  if (!('value' in foreseen)) return unsettled(prospect, foreseen, `when ${when.text.trim()}`);
  const { holds, why } = foreseen.value;
  return holds
    ? { ...prospect, reason: prospect.reason ?? why }
    : { node: prospect.node, outcome: 'skip', reason: why };
}

function byItems(
  prospect: NodeForecast,
  { items, when }: { items: Expression; when?: Expression },
  foresight: PartialEvaluator,
  standpoint: PartialContext,
): NodeForecast {
  const foreseen = foresight.value(items, standpoint);
  if (!('value' in foreseen)) return unsettled(prospect, foreseen, `for each of ${items.text.trim()}`);
  const list = asType(foreseen.value, 'array', readsBack);
  const fails = (reason: string): NodeForecast => ({ ...prospect, outcome: 'fail', reason });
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

function ownProspect(
  start: NodeForecast,
  nodeState: NodeState,
  foresight: PartialEvaluator,
  standpoint: PartialContext,
): NodeForecast {
  const { when, forEach } = nodeState.node;
  const itemGuard = when && forEach && readsItem(when, { nodeState }) ? when : undefined;
  const guarded = when && !itemGuard ? byGuard(start, when, foresight, standpoint) : start;
  if (!forEach || guarded.outcome === 'skip' || guarded.outcome === 'fail') return guarded;
  return byItems(guarded, { items: forEach.items, when: itemGuard }, foresight, standpoint);
}

function callersOf({ graph }: Run): Map<NodeId, string[]> {
  const callers = new Map<NodeId, string[]>();
  for (const { handler, from, loop } of routesOf(graph)) addTo(callers, handler.name, (from ?? loop).id);
  return callers;
}

export function dependencyProspects(run: Run, foresight: PartialEvaluator): NodeForecast[] {
  const prospects = new Map<NodeId, NodeForecast>();
  const mayExport = new Set<NodeId>();
  const callers = callersOf(run);
  for (const nodeState of [...run.nodeStates.values()].sort((a, b) => a.rank - b.rank)) {
    const { node } = nodeState;
    // A handler or `finally` node gets what any earlier node has exported.
    const isAfterBody =
      node.trigger.kind === 'dependencies'
        ? node.incoming.some(({ from }) => mayExport.has(from))
        : mayExport.size > 0;
    const standpoint = { node, isAfterBody };
    const sources = callers.get(node.id);
    let prospect: NodeForecast = sources
      ? { node: node.id, outcome: 'handler', reason: `for ${quotedList([...new Set(sources)])}` }
      : byDependencies(nodeState, prospects);
    if (prospect.outcome !== 'skip') prospect = ownProspect(prospect, nodeState, foresight, standpoint);
    if (prospect.outcome === 'skip') foresight.noteSkipped(node.id);
    if (standpoint.isAfterBody || (node.body && prospect.outcome !== 'skip')) mayExport.add(node.id);
    prospects.set(node.id, prospect);
  }
  return [...prospects.values()];
}
