import type { Json } from '../graph/json.js';

export const exitCodes = {
  succeeded: 0,
  unsuccessful: 1,
  refused: 2,
  suspended: 3,
  SIGINT: 130,
  SIGTERM: 143,
} as const;

export function hasColour(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && stream.hasColors();
}

export function printJson(document: Json): void {
  process.stdout.write(`${JSON.stringify(document, null, 2)}\n`);
}
