export type Json = null | boolean | number | string | Json[] | JsonObject;
export interface JsonObject {
  [key: string]: Json;
}

export const valueTypes = ['string', 'number', 'boolean', 'object', 'array'] as const;
export type ValueType = (typeof valueTypes)[number];
export type DeclaredType = ValueType | 'any';

export function isObject(value: unknown): value is JsonObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function typeOf(value: Json): ValueType | 'null' {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : (typeof value as ValueType);
}

/** The type as a message names it: "an array", "null". */
export function describeType(type: DeclaredType | 'null'): string {
  if (type === 'any') return 'a JSON value';
  if (type === 'null') return type;
  return `${type === 'array' || type === 'object' ? 'an' : 'a'} ${type}`;
}

/** Reads a key that users chose, so that `constructor` is not found on the prototype. */
export function ownValue<T>(object: Readonly<Record<string, T>>, key: string): T | undefined {
  return Object.hasOwn(object, key) ? object[key] : undefined;
}

/** A value as an environment variable holds it. */
export function asText(value: Json): string {
  if (value === null) return '';
  return typeof value === 'string' ? value : JSON.stringify(value);
}

/** The value as `type`, or undefined if it is none. Text is parsed as JSON unless a string is wanted. */
export function asType(value: Json, type: DeclaredType): Json | undefined {
  let typed = value;
  if (typeof value === 'string' && type !== 'string') {
    try {
      typed = JSON.parse(value) as Json;
    } catch {
      return type === 'any' ? value : undefined;
    }
  }
  if (typeof typed === 'number' && !Number.isFinite(typed)) return type === 'any' ? value : undefined;
  return type === 'any' || typeOf(typed) === type ? typed : undefined;
}
