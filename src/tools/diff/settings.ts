// A graph as flat settings, without its order or formatting. It walks the model, so that no new key is overlooked.
import type { Expression } from '../../graph/formula.js';
import type { Edge, Graph, GraphNode, NodeId, Reference } from '../../graph/model.js';
import { named } from './change.js';

/** A list is a sorted set. */
export type Value = string | number | boolean | readonly string[];
/** By path in the model, such as `gate.policy.minimum`. */
export type Settings = Map<string, Value>;
export type Rename = (id: NodeId) => NodeId;

const derivedKeys = new Set(['at', 'id', 'incoming', 'outgoing', 'unbuilt', 'intact', 'stated']);
const jsonKeys = new Set(['default', 'output', 'parameters']);
const guardKeys = new Set(['when', 'exitWhen', 'expect']);
const fieldKeys = new Set(['readsFields', 'writes', 'resumeFields', 'decisionField']);

/** With sorted keys. */
function jsonText(json: unknown): string {
  return JSON.stringify(json, (_, value: unknown) =>
    value && typeof value === 'object' && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );
}

/** Spaced in one way, outside its strings. */
function guardText(text: string): string {
  const bare = /^\s*\$\{\{((?:(?!\$\{\{)[^])*)\}\}\s*$/.exec(text)?.[1] ?? text;
  return bare.match(/'[^']*'|"(?:\\.|[^"\\])*"|[=!<>]=|&&|\|\||!*[\w.*-]+|\S/g)?.join(' ') ?? '';
}

const isFormula = (value: object): value is Expression => 'evaluate' in value;
const isReference = (value: object): value is Reference => Object.keys(value).sort().join() === 'at,name';

function flatten(object: object, rename: Rename, into: Settings = new Map(), prefix = ''): Settings {
  for (const [key, value] of Object.entries(object) as [string, unknown][]) {
    if (value === undefined || derivedKeys.has(key)) continue;
    const path = prefix + key;
    const nameOf = ({ name }: Reference) => (fieldKeys.has(key) ? name : rename(name));
    const itemText = (item: unknown) => {
      if (key === 'enum') return jsonText(item);
      if (typeof item === 'number') return String(item);
      if (typeof item === 'string') return key === 'approvers' ? item.toLowerCase() : item;
      return isReference(item as object) ? nameOf(item as Reference) : jsonText(item);
    };
    if (jsonKeys.has(key)) into.set(path, jsonText(value));
    else if (typeof value !== 'object' || value === null) into.set(path, value as Value);
    else if (Array.isArray(value)) {
      // A later pattern can take back an earlier one.
      const items = value.map(itemText);
      const isOrdered = /files$/i.test(key) && items.some((item) => item.startsWith('!'));
      if (isOrdered) into.set(`${path} in order`, items.join(', '));
      into.set(path, [...new Set(items)].sort());
    } else if (value instanceof Map) {
      for (const [name, entry] of value as Map<string, object>) {
        if (isFormula(entry)) into.set(`${path}.${name}`, entry.text);
        else flatten(entry, rename, into, `${path}.${name}.`);
      }
    } else if (isFormula(value)) into.set(path, guardKeys.has(key) ? guardText(value.text) : value.text);
    else if (isReference(value)) into.set(path, nameOf(value));
    else flatten(value, rename, into, `${path}.`);
  }
  return into;
}

/** Guards are in the order in which they are tried, which is all that priorities mean. */
function routeSettings({ outgoing }: GraphNode, rename: Rename): [string, Value][] {
  const guarded = outgoing
    .flatMap(({ to, choice }) => (typeof choice === 'object' ? { to, ...choice } : []))
    .sort((a, b) => (a.priority ?? 0) - (b.priority ?? 0))
    .map(
      ({ to, text }, index) =>
        [`guard ${index + 1}`, `${guardText(text)} → ${rename(to)}`] as [string, Value],
    );
  const targets = (kind: Edge['choice']) =>
    outgoing
      .filter(({ choice }) => choice === kind)
      .map(({ to }) => rename(to))
      .sort();
  return [...guarded, ['edges', targets(undefined)], ['default edge', targets('default')]];
}

export function nodeSettings(node: GraphNode, { control }: Graph, rename: Rename): Settings {
  const { compensation, ...own } = node;
  const settings = flatten(own, rename);
  if (compensation) {
    // It inherits from its node, whose changes need not be said twice.
    for (const [path, value] of flatten(compensation, rename)) {
      const isOwn =
        path.startsWith('body.') || path === 'when' || String(value) !== String(settings.get(path));
      if (isOwn) settings.set(`compensation.${path}`, value);
    }
  }
  if (control) for (const [path, value] of routeSettings(node, rename)) settings.set(path, value);
  else settings.set('after', node.incoming.map(({ from }) => rename(from)).sort());
  return settings;
}

/** Everything but the nodes, by subject. */
export function otherSettings(graph: Graph, rename: Rename): Map<string, Settings> {
  const { inputs, fields, loops, control, finally: last, ...rest } = graph;
  const { groups = [], cycles = [], checks = [], entry, ...controls } = control ?? {};
  const whole = {
    ...rest,
    ...controls,
    nodes: undefined,
    form: control ? 'Graph Spec' : 'dependencies',
    entry: entry && rename(entry),
    finally: last.map(rename).join(', then ') || undefined,
    'chooses its outputs': graph.outputs !== undefined,
    checks: checks.map(({ scope, target, metric, expect }) =>
      [`${scope} ${scope === 'node' ? rename(target) : target}`, metric, expect && guardText(expect.text)]
        .filter(Boolean)
        .join(': '),
    ),
  };
  const subjects: (readonly [string, object])[] = [
    ['graph', whole],
    ...[...inputs]
      .filter(([name]) => !fields.get(name)?.initial)
      .map(([name, input]) => [named('input', name), input] as const),
    ...[...fields].map(([name, field]) => [named('field', name), field] as const),
    ...loops.map((loop) => [named('loop', loop.id), { ...loop, parent: loop.parent?.id }] as const),
    ...cycles.map((cycle) => [named('loop', cycle.id), cycle] as const),
    ...groups.map((group) => [named('group', group.id), group] as const),
  ];
  return new Map(subjects.map(([subject, object]) => [subject, flatten(object, rename)]));
}
