import { messageOf } from '../base/errors.js';

/** A script's return value as JSON. Throws where JSON.stringify would silently lose something. */
export function serialise(value: unknown): string {
  try {
    return JSON.stringify(value, (key, item: unknown) => {
      const kind = unserialisableKind(item);
      if (kind) throw new Error(`${key ? `"${key}"` : 'it'} is ${kind}`);
      return item;
    });
  } catch (cause) {
    throw new Error(`the script's return value cannot be written as JSON: ${messageOf(cause)}`, { cause });
  }
}

function unserialisableKind(value: unknown): string | undefined {
  if (typeof value === 'bigint') return 'a BigInt';
  if (typeof value === 'function' || typeof value === 'symbol') return `a ${typeof value}`;
  if (typeof value === 'number' && !Number.isFinite(value)) return String(value);
  const type = [Map, Set, Promise].find((type) => value instanceof type);
  return type && `a ${type.name}`;
}
