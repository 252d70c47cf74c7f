// Turns a graph into flat settings, without its order or formatting, and judges a change to each of them.
// Each type of the model has a table with a rule for every field, so a new field does not compile until it has one.
import type { Json } from '../../base/json.js';
import type * as model from '../../graph/model.js';
import type { Edge, Expression, Graph, GraphNode, NodeId, Reference } from '../../graph/model.js';
import { abbreviateList, clipped } from '../../report/markdown.js';
import { formatDuration } from '../review/tables.js';

/** The most dangerous topic comes first. */
export const topics = ['gate', 'policy', 'effect', 'failure', 'secret', 'budget', 'route', 'other'] as const;

export type Topic = (typeof topics)[number];
/** `changes` means that only a person can tell which way the change goes. */
export type Direction = 'loosens' | 'changes' | 'tightens';

export interface Change {
  topic: Topic;
  direction: Direction;
  /** What changed, such as `node "build"`. */
  subject: string;
  text: string;
}

/** Maps a node's id in the old version to its id in the new one. */
export type Rename = (id: NodeId) => NodeId;
const sameId: Rename = (id) => id;
export type Redact = (text: string) => string;

export function formatSubject(kind: string, name: string): string {
  return `${kind} "${name}"`;
}

/** A list is sorted. A setting that a version does not have is undefined. */
type Value = string | number | boolean | readonly string[] | undefined;

/** The node, loop or other part of a graph whose settings are compared. */
interface Owner {
  subject: string;
  isGate?: boolean;
  hasEffects?: boolean;
  /** Names the gates that the node was behind in the old version. */
  formerGates?: () => string;
}

type Judge = (old: Value, now: Value, owner?: Owner) => Direction;

/** How a change to a setting is judged and worded. */
interface Treatment {
  topic: Topic;
  judge: Judge;
  /** Marks what the node runs, or how often it tries. On a node with side effects, either changes the effect. */
  affects?: 'work' | 'attempts';
  /** A `hidden` value is never shown, as it may be sensitive. A `whole` list is shown before and after. */
  format?: 'duration' | 'hidden' | 'whole';
  /** What it means that the value is absent or the list is empty. */
  whenEmpty?: string;
}

interface Setting {
  treatment: Treatment;
  /** The keys that lead to it in the model. They match it with the same setting of the other version. */
  path: string[];
  /** Its name in a message. The default is its path. */
  label?: string;
  value: Value;
}

const listIn = (value: Value): readonly string[] => (typeof value === 'object' ? value : []);

function missingFrom(list: readonly string[], items: readonly string[]): string[] {
  const known = new Set(list);
  return items.filter((item) => !known.has(item));
}

const loosensIf = (condition: boolean): Direction => (condition ? 'loosens' : 'tightens');
const undecided: Judge = () => 'changes';
// Each of these is named after the change that loosens.
const anyChange: Judge = () => 'loosens';
const raised: Judge = (old, now) => loosensIf(Number(now ?? Infinity) > Number(old ?? Infinity));
const lowered: Judge = (old, now) => raised(now, old);
const switchedOn: Judge = (_, now) => loosensIf(now === true);
const switchedOff: Judge = (_, now) => loosensIf(now !== true);
const grown: Judge = (old, now) => loosensIf(missingFrom(listIn(old), listIn(now)).length > 0);
const shrunk: Judge = (old, now) => grown(now, old);
const dropped: Judge = (old, now) =>
  now === undefined ? 'loosens' : old === undefined ? 'tightens' : 'changes';
const added: Judge = (old, now) => dropped(now, old);
/** An empty list stands for no restriction. */
const widened: Judge = (old, now) =>
  listIn(old).length === 0 ? 'tightens' : listIn(now).length === 0 ? 'loosens' : grown(old, now);
const needsFewer: Judge = (old, now) =>
  lowered(old === 'all' ? Infinity : old, now === 'all' ? Infinity : now);
const waitsForLess: Judge = (old, now, owner) =>
  grown(old, now) === 'tightens' && (owner?.hasEffects || owner?.isGate) ? 'loosens' : 'changes';
const nowSucceeds: Judge = (_, now) => (now === 'success' ? 'loosens' : 'changes');

const judged = (topic: Topic, judge = undecided): Treatment => ({ topic, judge });
const OTHER = judged('other');
const ROUTE = judged('route');
const POLICY = judged('policy');
const BUDGET = judged('budget', raised);
const WORK: Treatment = { ...OTHER, affects: 'work' };

/** Turns the value of a field into settings. */
type Rule<T> = (value: T, rename: Rename) => Setting[];
type Rules<T> = { [Key in keyof T]-?: Rule<Exclude<T[Key], undefined>> };

/** For a field that only says where something is written, follows from other fields, or is compared elsewhere. */
const ignored: Rule<unknown> = () => [];

function defineRule<T>(toValue: (value: T, rename: Rename) => Value) {
  return (label: string, treatment: Treatment): Rule<T> =>
    (value, rename) => [{ treatment, path: [], label, value: toValue(value, rename) }];
}

/** Defines a rule for a list in which order and repeats mean nothing. */
function setOf<T>(spell: (item: T, rename: Rename) => string) {
  return defineRule<readonly T[]>((items, rename) =>
    [...new Set(items.map((one) => spell(one, rename)))].sort(),
  );
}

const scalar = defineRule<string | number | boolean>((value) => value);
const list = setOf<string | number>(String);
const logins = setOf<string>((name) => name.toLowerCase());
const json = defineRule<Json>(normalizeJson);
const jsonList = setOf(normalizeJson);
const template = defineRule<Expression>(({ text }) => text);
const guard = defineRule<Expression>(({ text }) => normalizeGuard(text));
const nodeName = defineRule<Reference>(({ name }, rename) => rename(name));
const nodeNames = setOf<Reference>(({ name }, rename) => rename(name));
const nodeOrder = defineRule<readonly NodeId[]>(
  (ids, rename) => ids.map(rename).join(', then ') || undefined,
);
const fieldName = defineRule<Reference>(({ name }) => name);
const fieldNames = setOf<Reference>(({ name }) => name);
const duration = (label: string, treatment: Treatment) => scalar(label, { ...treatment, format: 'duration' });

/** A later `!pattern` takes back an earlier one, so the order of such a list is a setting too. */
function patterns(label: string, orderLabel: string, treatment: Treatment): Rule<readonly string[]> {
  return (items, rename) => {
    const order = scalar(orderLabel, judged(treatment.topic))(items.join(', '), rename);
    const isOrdered = items.some((item) => item.startsWith('!'));
    return [...(isOrdered ? under('order', order) : []), ...list(label, treatment)(items, rename)];
  };
}

function under(key: string, settings: Setting[]): Setting[] {
  for (const { path } of settings) path.unshift(key);
  return settings;
}

function record<T extends object>(rules: Rules<T>): Rule<T> {
  return (object, rename) => {
    const settings: Setting[] = [];
    for (const key of Object.keys(object) as (keyof T & string)[]) {
      if (object[key] !== undefined)
        settings.push(...under(key, (rules[key] as Rule<unknown>)(object[key], rename)));
    }
    return settings;
  };
}

/** For a map whose keys the user chose. Its settings are labelled by their paths, which hold those keys. */
function entries<T>(rule: Rule<T>): Rule<ReadonlyMap<string, T>> {
  return (map, rename) =>
    [...map]
      .flatMap(([name, value]) => under(name, rule(value, rename)))
      .map((one) => ({ ...one, label: undefined }));
}

/** Spells a value as JSON with sorted keys. */
function normalizeJson(value: unknown): string {
  return JSON.stringify(value, (_, part: unknown) =>
    part && typeof part === 'object' && !Array.isArray(part)
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
      : part,
  );
}

/** Spells a guard without `${{ }}`, and with one space between its tokens. */
export function normalizeGuard(text: string): string {
  const bare = /^\s*\$\{\{((?:(?!\$\{\{)[^])*)\}\}\s*$/.exec(text)?.[1] ?? text;
  return bare.match(/'[^']*'|"(?:\\.|[^"\\])*"|[=!<>]=|&&|\|\||!*[\w.*-]+|\S/g)?.join(' ') ?? '';
}

const description = scalar('description', OTHER);
const timeout = duration('timeout', BUDGET);
const failFast = scalar('fail_fast', judged('failure', switchedOff));
const anyBody = { kind: scalar('kind of body', WORK), at: ignored };

const shellBody = record<model.ShellBody>({
  ...anyBody,
  command: scalar('run', WORK),
  shell: scalar('shell', WORK),
});

const bodies: { [Body in model.Body as Body['kind']]: Rule<Body> } = {
  run: shellBody,
  script: record<model.ScriptBody>({
    ...anyBody,
    source: record<{ code?: string; file?: string }>({
      code: scalar('script', WORK),
      file: scalar('script', WORK),
    }),
  }),
  agent: record<model.AgentBody>({
    ...anyBody,
    provider: scalar('provider', WORK),
    keyVariable: scalar('key_variable', judged('secret', anyChange)),
    model: template('model', WORK),
    baseUrl: template('base_url', judged('secret', anyChange)),
    instruction: template('instruction', WORK),
    output: json('output', WORK),
    tools: entries(
      record<model.AgentTool>({
        description: scalar('description', WORK),
        parameters: json('parameters', WORK),
        body: shellBody,
      }),
    ),
    maxTurns: scalar('max_turns', BUDGET),
    maxTokens: scalar('max_tokens', BUDGET),
  }),
  function: record<model.FunctionBody>({ ...anyBody, call: ignored }),
};

const gate = record<model.Gate>({
  kind: ignored,
  at: ignored,
  message: template('message', POLICY),
  show: template('show', judged('policy', dropped)),
  files: patterns('pinned files', 'files in order', judged('policy', shrunk)),
  policy: record<model.Policy>({
    approvers: logins('approvers', { ...judged('policy', widened), whenEmpty: 'anyone with write access' }),
    minimum: scalar('minimum', judged('policy', lowered)),
    allowSelf: scalar('allow_self', judged('policy', switchedOn)),
    via: list('via', judged('policy', grown)),
    fields: jsonList('fields', judged('policy', shrunk)),
  }),
  expiry: duration('expiry (timeout)', judged('policy', raised)),
  decisionField: fieldName('decision_field', POLICY),
  resumeFields: fieldNames('resume_fields', POLICY),
});

const retryRules: Rules<model.Retry> = {
  maxAttempts: scalar('retry.max_attempts', { ...BUDGET, affects: 'attempts' }),
  delay: duration('retry.delay', OTHER),
  backoff: scalar('retry.backoff', OTHER),
  maxDelay: duration('retry.max_delay', OTHER),
  exitCodes: list('retry.exit_codes', { ...judged('budget', widened), format: 'whole', whenEmpty: 'any' }),
};

const nodeRules: Rules<GraphNode> = {
  id: ignored,
  at: ignored,
  // `listNodeSettings` adds these three, which depend on the graph's form or on the node's other settings.
  incoming: ignored,
  outgoing: ignored,
  compensation: ignored,
  description,
  kind: scalar('kind', OTHER),
  trigger: record<model.Trigger>({
    kind: scalar('trigger.kind', ROUTE),
    need: scalar('join', judged('route', needsFewer)),
  }),
  routes: record<model.Routes>({
    failed: nodeName('on_failure', ROUTE),
    rejected: nodeName('on_rejected', ROUTE),
    expired: nodeName('on_expired', ROUTE),
  }),
  classification: scalar('classification', OTHER),
  terminal: record<NonNullable<GraphNode['terminal']>>({
    outcome: scalar('terminal.outcome', judged('failure', nowSucceeds)),
    stated: ignored,
  }),
  when: guard('when', judged('route', dropped)),
  body: (body, rename) => (bodies[body.kind] as Rule<model.Body>)(body, rename),
  gate,
  forEach: record<NonNullable<GraphNode['forEach']>>({
    items: template('for_each', WORK),
    maxParallel: scalar('for_each.max_parallel', BUDGET),
    failFast,
  }),
  maySkip: nodeNames('may_skip', judged('gate', grown)),
  setup: scalar('setup', judged('effect', switchedOn)),
  env: entries(template('env', WORK)),
  workingDirectory: scalar('working_directory', WORK),
  secrets: list('secrets', judged('secret', grown)),
  readsNodes: nodeNames('reads', OTHER),
  readsFields: fieldNames('reads', OTHER),
  writes: fieldNames('writes', OTHER),
  sideEffects: list('side_effects', judged('effect', anyChange)),
  modifies: list('modifies', judged('gate', grown)),
  idempotent: scalar('idempotent', judged('effect', switchedOn)),
  allowFailure: scalar('allow_failure', judged('failure', switchedOn)),
  retry: record(retryRules),
  timeout,
};

const compensationRules: Rules<GraphNode> = {
  ...nodeRules,
  when: guard('when', judged('failure', added)),
  retry: record<model.Retry>({ ...retryRules, maxAttempts: scalar('retry.max_attempts', BUDGET) }),
  // The loader fixes these for every compensation, so a difference in them is no risk.
  setup: scalar('setup', OTHER),
  sideEffects: list('side_effects', OTHER),
  allowFailure: scalar('allow_failure', OTHER),
};

const anyValue = {
  name: ignored,
  at: ignored,
  description,
  type: scalar('type', OTHER),
  sensitive: scalar('sensitive', judged('secret', switchedOff)),
};

const input = record<model.Input>({
  ...anyValue,
  default: json('default', OTHER),
  enum: jsonList('enum', judged('other', widened)),
  keepsNumerals: scalar('keeps_numerals', OTHER),
});

const field = record<model.Field>({
  ...anyValue,
  merge: scalar('merge', OTHER),
  persist: scalar('persist', OTHER),
  initial: scalar('initial', OTHER),
  default: json('default', { ...OTHER, format: 'hidden' }),
});

const loop = record<model.Loop & Partial<model.Cycle>>({
  id: ignored,
  at: ignored,
  members: nodeNames('nodes', ROUTE),
  exitWhen: guard('exit_when', { ...ROUTE, whenEmpty: 'nothing that can be evaluated' }),
  maxIterations: scalar('max_iterations', BUDGET),
  timeout,
  maxTokens: scalar('max_tokens', BUDGET),
  progress: template('progress', judged('budget', dropped)),
  onExhausted: nodeName('on_exhausted', ROUTE),
  parent: defineRule<model.Loop>(({ id }) => id)('parent', OTHER),
  evaluateAfter: nodeName('evaluate_after', ROUTE),
  readsFields: fieldNames('reads', OTHER),
});

const group = record<model.Group>({
  id: ignored,
  at: ignored,
  source: nodeName('source', ROUTE),
  branches: nodeNames('branches', ROUTE),
  join: nodeName('join', ROUTE),
  onPartialFailure: nodeName('on_partial_failure', ROUTE),
  timeout,
});

function spellCheck({ scope, target, metric, expect }: model.Check, rename: Rename): string {
  const checked = `${scope} ${scope === 'node' ? rename(target) : target}`;
  return [checked, metric, expect && normalizeGuard(expect.text)].filter(Boolean).join(': ');
}

const wholeGraph = record<Graph & Partial<model.Control> & { form: string; choosesOutputs: boolean }>({
  // Each node, input, field, loop and group is a subject of its own, and `control` is spread into this record.
  nodes: ignored,
  inputs: ignored,
  fields: ignored,
  loops: ignored,
  cycles: ignored,
  groups: ignored,
  control: ignored,
  unbuilt: ignored,
  intact: ignored,
  name: scalar('name', OTHER),
  description,
  form: scalar('form', OTHER),
  env: entries(template('env', OTHER)),
  outputs: entries(template('outputs', OTHER)),
  choosesOutputs: scalar('chooses its outputs', OTHER),
  concurrency: scalar('concurrency', BUDGET),
  failFast,
  checkpointFiles: patterns('checkpoint_files', 'checkpoint_files in order', OTHER),
  checkpointExclude: list('checkpoint_exclude', judged('other', grown)),
  timeout,
  finally: nodeOrder('finally', ROUTE),
  entry: defineRule<NodeId>((id, rename) => rename(id))('entry', ROUTE),
  maxSteps: scalar('max_steps', BUDGET),
  onError: nodeName('on_error', ROUTE),
  onCancel: nodeName('on_cancel', ROUTE),
  checks: setOf(spellCheck)('checks', judged('failure', shrunk)),
});

export function settingKey({ path }: Setting): string {
  return path.join('.');
}

/** Guards are numbered in the order in which they are tried, which is all that priorities mean. */
function listEdgeSettings({ outgoing }: GraphNode, rename: Rename): Setting[] {
  const setting = (label: string, value: Value) => ({
    treatment: ROUTE,
    path: ['outgoing', label],
    label,
    value,
  });
  const guarded = outgoing
    .flatMap(({ to, choice }) => (typeof choice === 'object' ? { to, ...choice } : []))
    .sort((a, b) => (a.priority ?? 0) - (b.priority ?? 0))
    .map(({ to, text }, index) => setting(`guard ${index + 1}`, `${normalizeGuard(text)} → ${rename(to)}`));
  const targets = (kind: Edge['choice']) =>
    outgoing.flatMap(({ to, choice }) => (choice === kind ? rename(to) : [])).sort();
  return [...guarded, setting('edges', targets(undefined)), setting('default edge', targets('default'))];
}

/** Leaves out what the compensation inherits from its node, so that one change is not reported twice. */
function listCompensationSettings(compensation: GraphNode, ofNode: Setting[], rename: Rename): Setting[] {
  const inherited = new Map(
    omitFields(ofNode, ['body', 'when']).map((one) => [settingKey(one), String(one.value)]),
  );
  const own = record(compensationRules)(compensation, rename)
    .filter((one) => inherited.get(settingKey(one)) !== String(one.value))
    .map((one) => ({ ...one, label: one.label && `compensate.${one.label}` }));
  return under('compensation', own);
}

export function listNodeSettings(node: GraphNode, { control }: Graph, rename = sameId): Setting[] {
  const settings = record(nodeRules)(node, rename);
  if (node.compensation) settings.push(...listCompensationSettings(node.compensation, settings, rename));
  if (control) return [...settings, ...listEdgeSettings(node, rename)];
  const value = node.incoming.map(({ from }) => rename(from)).sort();
  return [
    ...settings,
    { treatment: judged('route', waitsForLess), path: ['incoming'], label: 'after', value },
  ];
}

export function omitFields(settings: Setting[], fields: readonly (keyof GraphNode)[]): Setting[] {
  return settings.filter(({ path }) => !fields.includes(path[0] as keyof GraphNode));
}

/** A part of a graph other than a node. */
interface Part {
  settings: Setting[];
  isLoop?: boolean;
  isSensitive?: boolean;
}

/** Lists the graph's own settings, and those of its inputs, fields, loops and groups, by subject. */
export function listParts(graph: Graph, rename = sameId): Map<string, Part> {
  const { inputs, fields, loops, control, outputs } = graph;
  const form = control ? 'Graph Spec' : 'dependencies';
  const { finally: last, ...rest } = graph;
  const { entry, checks, ...limits } = control ?? {};
  // Changes that are equally dangerous are reported in the order of these keys.
  const whole = {
    ...rest,
    ...limits,
    form,
    entry,
    finally: last,
    choosesOutputs: outputs !== undefined,
    checks,
  };
  const parts = new Map<string, Part>([['graph', { settings: wholeGraph(whole, rename) }]]);
  for (const [name, one] of inputs) {
    if (fields.get(name)?.initial) continue;
    parts.set(formatSubject('input', name), { settings: input(one, rename), isSensitive: one.sensitive });
  }
  for (const [name, one] of fields)
    parts.set(formatSubject('field', name), { settings: field(one, rename), isSensitive: one.sensitive });
  for (const one of [...loops, ...(control?.cycles ?? [])])
    parts.set(formatSubject('loop', one.id), { settings: loop(one, rename), isLoop: true });
  for (const one of control?.groups ?? [])
    parts.set(formatSubject('group', one.id), { settings: group(one, rename) });
  return parts;
}

const LONGEST_VALUE = 80;
const LEAD_IN = 25;

/** Long texts are shown from just before their first difference. */
function excerpts(old: string, now: string): string[] {
  let same = 0;
  while (same < old.length && old[same] === now[same]) same++;
  const isLong = Math.max(old.length, now.length) > LONGEST_VALUE;
  const from = isLong ? Math.max(0, same - LEAD_IN) : 0;
  return [old, now].map((text) =>
    JSON.stringify((from > 0 ? '…' : '') + clipped(text.slice(from), LONGEST_VALUE)),
  );
}

function describeValues({ format, whenEmpty }: Treatment, old: Value, now: Value, redact: Redact): string {
  if (format === 'hidden') return 'changed';
  if (typeof old === 'object' || typeof now === 'object') {
    const some = (items: readonly string[]) => abbreviateList(items.map(redact), 10);
    const [before, after] = [listIn(old), listIn(now)];
    if (whenEmpty && (format === 'whole' || before.length === 0 || after.length === 0))
      return [before, after].map((items) => some(items) || whenEmpty).join(' → ');
    return Object.entries({ added: missingFrom(before, after), dropped: missingFrom(after, before) })
      .flatMap(([verb, items]) => (items.length > 0 ? `${verb} ${some(items)}` : []))
      .join('; ');
  }
  const texts = excerpts(redact(String(old ?? '')), redact(String(now ?? '')));
  const show = (value: Value, index: number) => {
    if (typeof value === 'string') return texts[index];
    if (value === undefined) return whenEmpty ?? 'none';
    return format === 'duration' ? formatDuration(Number(value)) : String(value);
  };
  return [old, now].map(show).join(' → ');
}

function judgeChange(setting: Setting, old: Value, now: Value, owner: Owner, redact: Redact): Change {
  const { topic, judge, affects } = setting.treatment;
  const text = `${setting.label ?? settingKey(setting)}: ${describeValues(setting.treatment, old, now, redact)}`;
  const change = { topic, direction: judge(old, now, owner), subject: owner.subject, text };
  if (!owner.hasEffects || !affects) return change;
  if (affects === 'attempts')
    return { ...change, topic: 'effect', text: `retries of a side effect, ${text}` };
  const gates = owner.formerGates?.();
  const place = gates ? `behind ${gates}` : 'with no gate';
  return { ...change, topic: 'effect', text: `side effect changed ${place}, ${text}` };
}

const spellValue = (value: Value) =>
  typeof value === 'object' && value.length === 0 ? undefined : JSON.stringify(value);

export function compareSettings(old: Setting[], now: Setting[], owner: Owner, redact: Redact): Change[] {
  const byKey = (settings: Setting[]) => new Map(settings.map((one) => [settingKey(one), one]));
  const [before, after] = [byKey(old), byKey(now)];
  return [...new Map([...before, ...after])].flatMap(([key, setting]) => {
    const [was, is] = [before.get(key)?.value, after.get(key)?.value];
    return was === is || spellValue(was) === spellValue(is)
      ? []
      : judgeChange(setting, was, is, owner, redact);
  });
}
