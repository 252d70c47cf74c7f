import { declaredNumber, isKeptNumeral, isProgramNumber } from './numbers.js';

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

/** As JSON.parse, and with its errors, except that a numeral which `isNumber` refuses stays text. */
export function parseKeepingDigits(text: string, isNumber = isProgramNumber): Json {
  const value = JSON.parse(text) as Json;
  // Node 20 does not show a reviver the source text, so such numerals are put in quotes.
  let inString = false;
  const quoted = text.replace(/\\.|"|-?\d[\d.eE+-]*/g, (token) => {
    if (token === '"') inString = !inString;
    else if (!inString && !isNumber(token)) return `"${token}"`;
    return token;
  });
  return quoted.length === text.length ? value : (JSON.parse(quoted) as Json);
}

/**
 * The value as `type`, or undefined if it is none. Text is parsed as JSON unless a string is wanted, and `isNumber`
 * judges the numerals whose type is not declared.
 */
export function asType(value: Json, type: DeclaredType, isNumber = isProgramNumber): Json | undefined {
  let typed = value;
  if (typeof value === 'string' && type === 'number') return declaredNumber(value.trim());
  if (typeof value === 'string' && type !== 'string') {
    try {
      typed = parseKeepingDigits(value, isNumber);
    } catch {
      return type === 'any' ? value : undefined;
    }
  }
  if (typeof typed === 'number' && !Number.isFinite(typed)) return type === 'any' ? value : undefined;
  return type === 'any' || typeOf(typed) === type ? typed : undefined;
}

/** Deep equality, in which a numeral that `value` kept as text also equals its number in `other`. */
export function standsFor(value: Json | undefined, other: Json | undefined): boolean {
  if (typeof other === 'number' && isKeptNumeral(value)) return Number(value) === other;
  if (typeof value !== 'object' || typeof other !== 'object' || !value || !other) return value === other;
  const members = new Map(Object.entries(other));
  return (
    Array.isArray(value) === Array.isArray(other) &&
    Object.keys(value).length === members.size &&
    Object.entries(value).every(([key, member]) => standsFor(member, members.get(key)))
  );
}
