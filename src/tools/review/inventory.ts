// The tables of what a graph is made of.
import { addTo } from '../../base/collections.js';
import { describeKind } from '../../graph/kinds/index.js';
import type { Edge, Graph, GraphNode, Reference } from '../../graph/model.js';
import { clipped, someOf } from '../../report/markdown.js';
import { span, table } from './tables.js';

const NAMES = 8;
const SOURCES = 25;

function namesOf(references: readonly Reference[]): string {
  return someOf(
    references.map(({ name }) => name),
    NAMES,
  );
}

export function state({ inputs, fields, nodes }: Graph): string {
  const writers = new Map(Array.from(fields.keys(), (name) => [name, [] as string[]]));
  for (const { id, writes } of nodes.values()) for (const { name } of writes) writers.get(name)?.push(id);
  const inputRows = [...inputs.values()]
    .filter(({ name }) => !fields.get(name)?.initial)
    .map((input) => [
      input.name,
      input.type,
      'the caller',
      '',
      input.default === undefined ? 'required input' : 'input',
      input.description ?? '',
    ]);
  const fieldRows = Array.from(fields.values(), (field) => [
    field.name,
    field.type,
    someOf([...(field.initial ? ['the caller'] : []), ...(writers.get(field.name) ?? [])], NAMES),
    field.merge,
    [field.sensitive && 'sensitive', !field.persist && 'not stored'].filter(Boolean).join(', '),
    field.description ?? '',
  ]);
  const rows = [...inputRows, ...fieldRows];
  if (rows.length === 0) return 'It has no inputs or state fields.';
  return table(['Name', 'Type', 'Set by', 'Merge', 'Notes', 'Description'], rows);
}

/** Returns undefined if the graph leaves nothing out of its checkpoints. */
export function checkpoint({ checkpointFiles = [], checkpointExclude }: Graph): string | undefined {
  if (checkpointExclude.length === 0) return undefined;
  return table(
    ['Pattern', 'After a resume on a new runner'],
    [
      ...checkpointExclude.map((pattern) => [pattern, 'not restored']),
      ...checkpointFiles.map((pattern) => [
        pattern,
        pattern.startsWith('!') ? 'restored unless excluded' : 'restored even if excluded',
      ]),
    ],
  );
}

function notesOn(node: GraphNode): string {
  const { when, forEach, retry, timeout, trigger, terminal } = node;
  const isJoin = trigger.kind === 'dependencies' || trigger.kind === 'branches';
  const notes = [
    when && `only when ${when.text}`,
    forEach && `for each of ${forEach.items.text}`,
    forEach?.failFast === false && 'every item runs, even if one fails',
    isJoin && trigger.need !== 'all' && `needs ${trigger.need} of its branches`,
    retry.maxAttempts > 1 && `${retry.maxAttempts} attempts`,
    retry.exitCodes && `retried only after exit code ${retry.exitCodes.join(', ')}`,
    node.compensation?.when && `undone only when ${node.compensation.when.text}`,
    timeout !== undefined && !terminal && `timeout ${span(timeout)}`,
    node.allowFailure && 'may fail',
    node.setup && 'runs again on a resume',
    terminal?.outcome && `ends in ${terminal.outcome}`,
  ];
  return notes.filter(Boolean).join('; ');
}

export function nodes(graph: Graph): string {
  const rows = Array.from(graph.nodes.values(), (node) => [
    node.id,
    node.kind ?? describeKind(node),
    clipped(node.description ?? '', 200),
    namesOf(node.readsFields ?? []),
    namesOf(node.writes),
    someOf(node.secrets, NAMES),
    notesOn(node),
  ]);
  return table(['Node', 'Kind', 'Purpose', 'Reads', 'Writes', 'Secrets', 'Notes'], rows);
}

function takenWhen({ choice, from }: Edge): string {
  if (!choice) return `${from} succeeds`;
  if (choice === 'default') return 'no guard holds';
  return choice.priority === undefined ? choice.text : `${choice.text} (priority ${choice.priority})`;
}

/** One row for each handler. */
function recoveryRows(all: readonly GraphNode[], kind: keyof GraphNode['routes'], verb: string): string[][] {
  const sources = new Map<string, string[]>();
  for (const { id, routes } of all) {
    const to = routes[kind]?.name;
    if (to !== undefined) addTo(sources, to, id);
  }
  return Array.from(sources, ([to, ids]) => [
    someOf(ids, SOURCES),
    to,
    `${ids.length > 1 ? 'one of them' : ids[0]} ${verb}`,
  ]);
}

export function edges({ nodes, loops, control, failFast, finally: last }: Graph): string {
  const route = (from: string, to: Reference | undefined, when: string) =>
    to ? [[from, to.name, when]] : [];
  const all = [...nodes.values()];
  const rows = [
    ...all.flatMap(({ outgoing }) => outgoing.map((edge) => [edge.from, edge.to, takenWhen(edge)])),
    ...recoveryRows(all, 'rejected', 'is rejected'),
    ...recoveryRows(all, 'expired', 'expires'),
    ...recoveryRows(all, 'failed', 'fails'),
    ...[...loops, ...(control?.cycles ?? [])].flatMap((loop) =>
      route(`loop ${loop.id}`, loop.onExhausted, 'the loop is exhausted'),
    ),
    ...(control?.groups ?? []).flatMap((group) =>
      route(`group ${group.id}`, group.onPartialFailure, 'the group fails'),
    ),
    ...route('any node', control?.onError, 'an error is not handled'),
    ...route('any node', control?.onCancel, 'the run is cancelled'),
    ...last.map((id) => ['any node', id, 'the run ends']),
  ];
  const routes = rows.length > 0 ? table(['From', 'To', 'Taken when'], rows) : 'No node leads to another.';
  if (failFast) return routes;
  return `${routes}\n\nA failure or a rejection blocks only what comes after it. All other work goes on, side effects included.`;
}
