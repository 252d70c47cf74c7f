import { createHash } from 'node:crypto';
import type { Json } from '../graph/json.js';
import { Refusal } from '../graph/refusal.js';

const longest = 80;

function valuesIn(value: Json): string[] {
  if (value === null) return [];
  return typeof value === 'object' ? Object.values(value).flatMap(valuesIn) : [String(value)];
}

function parsed(matrix: string): Json {
  try {
    return JSON.parse(matrix || 'null') as Json;
  } catch {
    throw new Refusal(`The action's "matrix" must be JSON. Leave it unset, or set "name" instead.`);
  }
}

/** One word, since people type it in `/approve <name>/gate`. `matrix` is `toJSON(matrix)`. */
export function defaultName(graphName: string, matrix: string): string {
  const words = [graphName, ...valuesIn(parsed(matrix))];
  const name = words.join('-').replace(/[^\p{L}\p{N}_.+-]+/gu, '-');
  if (name.length <= longest) return name;
  return `${name.slice(0, longest - 9)}-${createHash('sha256').update(name).digest('hex').slice(0, 8)}`;
}
