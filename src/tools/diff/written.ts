// What a file says beyond its model: a design's prose and own keys, and whatever an error made the loader drop.
import { addTo } from '../../base/collections.js';
import { type Json, isObject } from '../../base/json.js';
import { parseDuration } from '../../graph/duration.js';
import { parse } from '../../graph/parse/parse.js';
import { toJson } from '../../graph/parse/tree.js';
import type { Source } from '../../graph/source.js';
import { someOf } from '../../report/markdown.js';
import { type Change, named } from './change.js';

const kinds = new Map(
  Object.entries({ nodes: 'node', state: 'field', loops: 'loop', parallel_groups: 'group' }),
);

/** The same for any order of keys and items, and for any spelling of a duration. */
function canonical(json: Json): string {
  if (Array.isArray(json)) return `[${json.map(canonical).sort().join()}]`;
  if (!isObject(json)) return JSON.stringify((typeof json === 'string' && parseDuration(json)) || json);
  return `{${Object.entries(json)
    .map(([key, value]) => JSON.stringify(key) + canonical(value))
    .sort()
    .join()}}`;
}

/** For each subject, what is written under each of its keys. */
function written({ file, text }: Source): Map<string, Map<string, string[]>> {
  const subjects = new Map<string, Map<string, string[]>>();
  const add = (subject: string, key: string, json: Json) => {
    const keys = subjects.get(subject) ?? new Map<string, string[]>();
    subjects.set(subject, keys);
    addTo(keys, key, canonical(json));
  };
  for (const [section, json] of Object.entries(toJson(parse(file, text).tree) ?? {}) as [string, Json][]) {
    const kind = kinds.get(section);
    if (!Array.isArray(json) || !(kind || section === 'edges')) add('graph', section, json);
    else {
      for (const item of json) {
        const name = isObject(item) && (item.id ?? item.name ?? item.from);
        if (!isObject(item) || typeof name !== 'string') add('graph', section, item);
        else if (!kind) add(named('node', name), 'edges', item);
        else for (const [key, value] of Object.entries(item)) add(named(kind, name), key, value);
      }
    }
  }
  return subjects;
}

/** One line for each subject whose text differs, unless `known` already has one. */
export function writtenChanges(old: Source, now: Source, known: readonly Change[]): Change[] {
  const covered = new Set(known.map(({ subject }) => subject.replace(/^gate/, 'node')));
  const [before, after] = [written(old), written(now)];
  return [...after].flatMap(([subject, keys]): Change[] => {
    const earlier = before.get(subject);
    if (!earlier || covered.has(subject)) return [];
    const differing = [...new Set([...earlier.keys(), ...keys.keys()])].filter(
      (key) => earlier.get(key)?.sort().join() !== keys.get(key)?.sort().join(),
    );
    const text = `changed under ${someOf(differing, 10)}`;
    return differing.length > 0 ? [{ topic: 'other', direction: 'changes', subject, text }] : [];
  });
}
