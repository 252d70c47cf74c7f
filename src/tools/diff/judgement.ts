// Which way a change to one setting goes, and how to say it.
import { clipped, someOf } from '../../report/markdown.js';
import { span } from '../review/tables.js';
import type { Change, Direction, Topic } from './change.js';
import type { Settings, Value } from './settings.js';

type Maybe = Value | undefined;
type Judge = (old: Maybe, now: Maybe) => Direction;

export interface Context {
  subject: string;
  hasEffects?: boolean;
  /** Names the gates that it was behind. */
  gates?: () => string;
  redact: (text: string) => string;
}

const listOf = (value: Maybe): readonly string[] => (typeof value === 'object' ? value : []);

function missingFrom(list: readonly string[], items: readonly string[]): string[] {
  const known = new Set(list);
  return items.filter((item) => !known.has(item));
}

const loosensIf = (condition: boolean): Direction => (condition ? 'loosens' : 'tightens');
const unknown: Judge = () => 'changes';
const raised: Judge = (old, now) => loosensIf(Number(now ?? Infinity) > Number(old ?? Infinity));
const lowered: Judge = (old, now) => raised(now, old);
const switchedOn: Judge = (_, now) => loosensIf(now === true);
const switchedOff: Judge = (_, now) => loosensIf(now !== true);
const grown: Judge = (old, now) => loosensIf(missingFrom(listOf(old), listOf(now)).length > 0);
const shrunk: Judge = (old, now) => grown(now, old);
const dropped: Judge = (old, now) =>
  now === undefined ? 'loosens' : old === undefined ? 'tightens' : 'changes';
/** An empty list stands for no restriction. */
const widened: Judge = (old, now) =>
  listOf(old).length === 0 ? 'tightens' : listOf(now).length === 0 ? 'loosens' : grown(old, now);
const need = (value: Maybe) => (value === 'all' ? undefined : value);

const rules: [RegExp, Topic, Judge][] = [
  [/^(compensation\.)?env\.|^outputs\./, 'other', unknown],
  [/^gate\.policy\.approvers$/, 'policy', widened],
  [/^gate\.policy\.minimum$/, 'policy', lowered],
  [/^gate\.policy\.allowSelf$/, 'policy', switchedOn],
  [/^gate\.policy\.via$/, 'policy', grown],
  [/^gate\.expiry$/, 'policy', raised],
  [/^gate\.(files|policy\.fields)$/, 'policy', shrunk],
  [/^gate\.show$/, 'policy', dropped],
  [/^gate\./, 'policy', unknown],
  [/^(maySkip|modifies)$/, 'gate', grown],
  [/^sideEffects$/, 'effect', () => 'loosens'],
  [/(^|\.)idempotent$|^setup$/, 'effect', switchedOn],
  [/^allowFailure$/, 'failure', switchedOn],
  [/(^|\.)failFast$/, 'failure', switchedOff],
  [/^compensation\.when$/, 'failure', (old, now) => dropped(now, old)],
  [/retry\.exitCodes$/, 'budget', widened],
  [/retry\.maxDelay$/, 'other', unknown],
  [/^checks$/, 'failure', shrunk],
  [/^terminal\.outcome$/, 'failure', (_, now) => (now === 'success' ? 'loosens' : 'changes')],
  [/(^|\.)secrets$/, 'secret', grown],
  [/^body\.(keyVariable|baseUrl)$/, 'secret', () => 'loosens'],
  [/^sensitive$/, 'secret', switchedOff],
  [/(^|\.)(timeout|concurrency|max[A-Z]\w+)$/, 'budget', raised],
  [/^progress$/, 'budget', dropped],
  [/^checkpointExclude$/, 'other', grown],
  [/^enum$/, 'other', widened],
  [/^when$/, 'route', dropped],
  [/^trigger\.need$/, 'route', (old, now) => lowered(need(old), need(now))],
  [
    /^(after|edges|default edge|guard \d+|entry|finally|exitWhen|members|branches|source|join|evaluateAfter)$/,
    'route',
    unknown,
  ],
  [/^(routes\.|trigger\.|on[A-Z])/, 'route', unknown],
];

/** What the node does when it runs. */
const work = /^(compensation\.)?(body\.|env\.|workingDirectory|forEach\.items)/;

/** Where a file's key is not just the model's in snake case. */
const spellings: [RegExp, string][] = [
  [/^gate\.(policy\.)?/, ''],
  [/^expiry$/, 'expiry (timeout)'],
  [/^files$/, 'pinned files'],
  [/^compensation\./, 'compensate.'],
  [/body\.command$/, 'run'],
  [/body\.source\.\w+$/, 'script'],
  [/body\.kind$/, 'kind of body'],
  [/(^|\.)body\./, '$1'],
  [/^trigger\.need$/, 'join'],
  [/^routes\.failed$/, 'on_failure'],
  [/^routes\./, 'on_'],
  [/^reads(Fields|Nodes)$/, 'reads'],
  [/^members$/, 'nodes'],
  [/^forEach\.items$/, 'for_each'],
  [/^forEach\.failFast$/, 'fail_fast'],
];

function labelOf(path: string): string {
  if (/(^|\.)(env|outputs|tools)\./.test(path)) return path;
  const spelt = spellings.reduce((label, [pattern, word]) => label.replace(pattern, word), path);
  return spelt.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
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

function wordsFor(path: string, old: Maybe, now: Maybe, redact: Context['redact']): string {
  if (typeof old === 'object' || typeof now === 'object') {
    const some = (items: readonly string[]) => someOf(items.map(redact), 10);
    const [before, after] = [listOf(old), listOf(now)];
    if (path.endsWith('approvers') && (before.length === 0 || after.length === 0)) {
      return [before, after].map((list) => some(list) || 'anyone with write access').join(' → ');
    }
    if (path.endsWith('exitCodes')) return [before, after].map((list) => some(list) || 'any').join(' → ');
    const parts = { added: missingFrom(before, after), dropped: missingFrom(after, before) };
    return Object.entries(parts)
      .flatMap(([verb, items]) => (items.length > 0 ? `${verb} ${some(items)}` : []))
      .join('; ');
  }
  const texts = excerpts(redact(String(old ?? '')), redact(String(now ?? '')));
  const shown = (value: Maybe, index: number) => {
    if (typeof value === 'string') return texts[index];
    if (path === 'exitWhen') return 'nothing that can be evaluated';
    return typeof value === 'number' && /(timeout|expiry|delay|maxDelay)$/.test(path)
      ? span(value)
      : String(value ?? 'none');
  };
  return [old, now].map(shown).join(' → ');
}

function judged(path: string, old: Maybe, now: Maybe, context: Context): Change {
  const { subject, hasEffects, gates, redact } = context;
  const [, topic = 'other', judge = unknown] = rules.find(([pattern]) => pattern.test(path)) ?? [];
  // The field may be sensitive.
  const words =
    path === 'default' && subject.startsWith('field') ? 'changed' : wordsFor(path, old, now, redact);
  const change: Change = { topic, direction: judge(old, now), subject, text: `${labelOf(path)}: ${words}` };
  const waitsForLess = path === 'after' && grown(old, now) === 'tightens';
  if (waitsForLess && (hasEffects || subject.startsWith('gate'))) return { ...change, direction: 'loosens' };
  if (!hasEffects) return change;
  if (path === 'retry.maxAttempts')
    return { ...change, topic: 'effect', text: `retries of a side effect, ${change.text}` };
  if (topic !== 'other' || !work.test(path)) return change;
  const names = gates?.();
  const place = names ? `behind ${names}` : 'with no gate';
  return { ...change, topic: 'effect', text: `side effect changed ${place}, ${change.text}` };
}

export function changedSettings(old: Settings, now: Settings, context: Context): Change[] {
  const textOf = (value: Maybe) =>
    typeof value === 'object' && value.length === 0 ? undefined : JSON.stringify(value);
  return [...new Set([...old.keys(), ...now.keys()])]
    .filter((path) => textOf(old.get(path)) !== textOf(now.get(path)))
    .map((path) => judged(path, old.get(path), now.get(path), context));
}
