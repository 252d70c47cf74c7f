// Reads a tree against a schema. Zod judges single values; maps and lists are walked here, so that one bad
// value costs only itself and a key such as `__proto__` is kept.
import * as z from 'zod/mini';
import type { Diagnostic } from '../../base/diagnostics.js';
import { schemaValue } from '../json-schema.js';
import { type Mapping, type Scalar, type Tree, toJson, toJsonWithNumbers } from '../parse/tree.js';
import {
  type Schema,
  badName,
  definitionOf,
  fits,
  mismatch,
  missingKey,
  tooFew,
  unknownKey,
} from './mismatch.js';
import { intendedKey, isFreeKey } from './unknown-key.js';
import { wording } from './values.js';

/** What is left of a value once its bad parts are gone. A bad value leaves its key, holding undefined. */
export type PartiallyParsed<T> = T extends (infer Item)[]
  ? (PartiallyParsed<Item> | undefined)[]
  : T extends object
    ? string extends keyof T
      ? Map<string, PartiallyParsed<T[keyof T]> | undefined>
      : { [Key in keyof T]?: PartiallyParsed<T[Key]> }
    : T;

export interface Reading {
  text: string;
  faults: Diagnostic[];
  /** An unknown key is a warning and is ignored, unless it stands in for a required one. */
  toleratesUnknownKeys?: boolean;
}

interface Walk extends Reading {
  /** Where the walk is now. It changes, so a fault takes a copy. */
  at: (string | number)[];
}

type Reader = (tree: Tree, walk: Walk) => unknown;

export function readShape<T extends Schema>(schema: T, tree: Tree, reading: Reading) {
  return readerOf(schema)(tree, { ...reading, at: [] }) as PartiallyParsed<z.output<T>> | undefined;
}

const readers = new WeakMap<Schema, Reader>();

/** Made once and when first needed, since every node of a graph is read against the same few schemas. */
function readerOf(schema: Schema): Reader {
  let reader = readers.get(schema);
  if (!reader) {
    const strict = strictReaderOf(schema);
    const { asWritten, mayBeBlank } = wording.get(schema) ?? {};
    reader = asWritten ? takingAsWritten(strict) : strict;
    readers.set(schema, (reader = mayBeBlank ? takingBlank(reader) : reader));
  }
  return reader;
}

function takingBlank(read: Reader): Reader {
  return (tree, walk) => (tree.kind === 'scalar' && tree.value === null ? '' : read(tree, walk));
}

function takingAsWritten(read: Reader): Reader {
  return (tree, walk) => {
    if (tree.kind !== 'scalar' || typeof tree.value === 'string' || tree.value === null)
      return read(tree, walk);
    // `3.10` would otherwise lose its last digit. A program's number was never written.
    return (typeof tree.value === 'number' && walk.text.slice(tree.start, tree.end)) || String(tree.value);
  };
}

function strictReaderOf(schema: Schema): Reader {
  const def = definitionOf(schema);
  const { fewest = 0, judgedByLoader } = wording.get(schema) ?? {};
  const refuse: Reader = (tree, { at, faults }) =>
    void (judgedByLoader || faults.push(mismatch(schema, tree, [...at])));
  switch (def.type) {
    case 'unknown':
      return schema === schemaValue ? toJsonWithNumbers : toJson;
    case 'optional':
      return readerOf(def.innerType);
    case 'nullable': {
      const read = readerOf(def.innerType);
      return (tree, walk) => (tree.kind === 'scalar' && tree.value === null ? null : read(tree, walk));
    }
    case 'union':
      return choiceReader(def.options, refuse);
    case 'object':
      return keysReader(def.shape, refuse);
    case 'record':
      return namesReader(def, refuse);
    case 'array':
      return listReader(readerOf(def.element), fewest, refuse);
    default: {
      const accepts = judgeOf(schema);
      return (tree, walk) =>
        tree.kind === 'scalar' && accepts(tree.value) ? tree.value : refuse(tree, walk);
    }
  }
}

/** Most values are text that must match one pattern, which is far quicker to test without Zod. */
function judgeOf(schema: Schema): (value: Scalar['value']) => boolean {
  const [check, ...others] = definitionOf(schema).checks ?? [];
  if (!(check instanceof z.core.$ZodCheckRegex) || others.length > 0)
    return (value) => z.safeParse(schema, value).success;
  const { pattern } = check._zod.def;
  return (value) => typeof value === 'string' && pattern.test(value);
}

function readAt(step: string | number, read: Reader, tree: Tree, walk: Walk): unknown {
  walk.at.push(step);
  const value = read(tree, walk);
  walk.at.pop();
  return value;
}

/** The type of a value chooses the option. */
function choiceReader(options: readonly Schema[], refuse: Reader): Reader {
  const byType = new Map<string, Reader>();
  return (tree, walk) => {
    const type = tree.kind === 'scalar' ? typeof tree.value : tree.kind;
    let read = byType.get(type);
    if (!read) {
      const option = options.find((candidate) => fits(candidate, tree));
      byType.set(type, (read = option ? readerOf(option) : refuse));
    }
    return read(tree, walk);
  };
}

function listReader(readItem: Reader, fewest: number, refuse: Reader): Reader {
  return (tree, walk) => {
    if (tree.kind !== 'list') return refuse(tree, walk);
    if (tree.items.length < fewest) return void walk.faults.push(tooFew(fewest, [...walk.at]));
    return tree.items.map((item, index) => readAt(index, readItem, item, walk));
  };
}

function namesReader({ keyType, valueType }: z.core.$ZodRecordDef, refuse: Reader): Reader {
  const isName = judgeOf(keyType);
  return (tree, walk) => {
    if (tree.kind !== 'map') return refuse(tree, walk);
    const values = new Map<string, unknown>();
    tree.entries.forEach(({ value }, name) => {
      if (!isName(name)) walk.faults.push(badName(keyType, name, walk.at));
      values.set(name, readAt(name, readerOf(valueType), value, walk));
    });
    return values;
  };
}

const isRequired = (schema: Schema | undefined) =>
  schema !== undefined && definitionOf(schema).type !== 'optional';

function keysReader(shape: z.core.$ZodShape, refuse: Reader): Reader {
  const schemas = new Map(Object.entries(shape));
  const requiredKeys = Object.keys(shape).filter((key) => isRequired(shape[key]));
  return (tree, walk) => {
    if (tree.kind !== 'map') return refuse(tree, walk);
    const values: Record<string, unknown> = {};
    tree.entries.forEach(({ value }, key) => {
      const schema = schemas.get(key);
      if (schema) values[key] = readAt(key, readerOf(schema), value, walk);
      else if (!isFreeKey(key)) Object.assign(values, readUnknownKey(key, value, tree, schemas, walk));
    });
    requiredKeys.forEach((key) => key in values || walk.faults.push(missingKey(key, [...walk.at])));
    return values;
  };
}

/** Gives the value under the key that was meant, which spares the findings that would follow from its absence. */
function readUnknownKey(
  key: string,
  value: Tree,
  map: Mapping,
  schemas: ReadonlyMap<string, Schema>,
  walk: Walk,
): object {
  const known = [...schemas.keys()];
  const meant = intendedKey(key, known);
  const fault = unknownKey(key, meant, known, walk.at);
  const absent = meant && !map.entries.has(meant) ? schemas.get(meant) : undefined;
  const isTolerated = walk.toleratesUnknownKeys && !isRequired(absent);
  walk.faults.push(isTolerated ? { ...fault, severity: 'warning' } : fault);
  if (!meant || !absent || isTolerated) return {};
  return { [meant]: readAt(key, readerOf(absent), value, { ...walk, faults: [] }) };
}
