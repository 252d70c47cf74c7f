import type { Json } from '../base/json.js';

/** A value as expressions and events see it: a copy, with null where it refers to itself or has no JSON form. */
export function jsonView(value: unknown): Json {
  const ancestors: unknown[] = [];
  function replace(this: unknown, _key: string, part: unknown): unknown {
    if (typeof part === 'bigint') return String(part);
    if (typeof part !== 'object' || part === null) return part;
    ancestors.length = ancestors.lastIndexOf(this) + 1;
    if (ancestors.includes(part)) return null;
    ancestors.push(part);
    return part;
  }
  try {
    return JSON.parse(JSON.stringify(value, replace) ?? 'null') as Json;
  } catch {
    // A getter that throws must not fail a node that has done its work.
    return null;
  }
}
