import { createHash } from 'node:crypto';
import type { Json } from '../graph/json.js';

const longest = 80;

function valuesIn(value: Json): string[] {
  if (value === null) return [];
  return typeof value === 'object' ? Object.values(value).flatMap(valuesIn) : [String(value)];
}

/** One word, since people type it in `/approve <name>/gate`. `matrix` is `toJSON(matrix)`. */
export function defaultName(graphName: string, matrix: string | undefined): string {
  const words = [graphName, ...valuesIn(JSON.parse(matrix || 'null') as Json)];
  const name = words.join('-').replace(/[^\p{L}\p{N}_.+-]+/gu, '-');
  if (name.length <= longest) return name;
  return `${name.slice(0, longest - 9)}-${createHash('sha256').update(name).digest('hex').slice(0, 8)}`;
}
