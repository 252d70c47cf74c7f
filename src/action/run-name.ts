import type { Json } from '../graph/json.js';

function valuesIn(value: Json): string[] {
  if (value === null) return [];
  return typeof value === 'object' ? Object.values(value).flatMap(valuesIn) : [String(value)];
}

/** One word, since people type it in `/approve <name>/gate`. `matrix` is `toJSON(matrix)`. */
export function defaultName(graphName: string, matrix: string | undefined): string {
  const words = [graphName, ...valuesIn(JSON.parse(matrix || 'null') as Json)];
  return words.join('-').replace(/[^\p{L}\p{N}_.+-]+/gu, '-');
}
