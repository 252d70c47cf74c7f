import { createHash } from 'node:crypto';
import type { Json } from '../base/json.js';

const longest = 80;

function valuesIn(value: Json): string[] {
  if (value === null) return [];
  return typeof value === 'object' ? Object.values(value).flatMap(valuesIn) : [String(value)];
}

/** One word, since people type it in `/approve <name>/gate`. `caller` is a reusable workflow's, as the API names it. */
export function defaultName(graphName: string, matrix: Json, caller = ''): string {
  const words = [graphName, ...(caller.match(/[\p{L}\p{N}_.+]+/gu) ?? []), ...valuesIn(matrix)];
  const name = words.join('-').replace(/[^\p{L}\p{N}_.+-]+/gu, '-');
  if (name.length <= longest) return name;
  return `${name.slice(0, longest - 9)}-${createHash('sha256').update(name).digest('hex').slice(0, 8)}`;
}
