import { isAlias, isMap, isScalar, LineCounter, parseDocument, type Document } from 'yaml';
import type { JsonObject } from '../graph/json.js';
import type { Input } from '../graph/model.js';
import { messageOf, Refusal } from '../graph/refusal.js';

const subject = `The action's "inputs"`;

function parsed(text: string): Document {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, stringKeys: true });
  const [problem] = [...document.errors, ...document.warnings];
  if (!problem) return document;
  const { line, col } = lineCounter.linePos(problem.pos[0]);
  throw new Refusal(`${subject} is not valid YAML or JSON: line ${line}, column ${col}: ${problem.message}`);
}

/** Going through JSON refuses an alias that contains itself, and leaves only JSON's types. */
function asJson(document: Document): JsonObject {
  try {
    return JSON.parse(JSON.stringify(document.toJS())) as JsonObject;
  } catch (error) {
    throw new Refusal(`${subject} cannot be read: ${messageOf(error).split('\n')[0]}`);
  }
}

/** YAML takes `1.10` for the number 1.1. A string input gets what was typed, though JSON's null is no text. */
function typedText(document: Document, name: string): string | undefined {
  const node = document.get(name, true);
  const value = isAlias(node) ? node.resolve(document) : node;
  if (!isScalar(value)) return undefined;
  const jsonNull = value.value === null && isMap(document.contents) && document.contents.flow;
  return jsonNull ? undefined : value.source;
}

export function graphInputs(text: string, declared: ReadonlyMap<string, Input>): JsonObject {
  const document = parsed(text);
  if (document.contents === null) return {};
  if (!isMap(document.contents)) {
    throw new Refusal(
      `${subject} must be a map of names to values: one "name: value" a line, or a JSON object.`,
    );
  }
  return Object.fromEntries(
    Object.entries(asJson(document)).map(([name, value]) => [
      name,
      declared.get(name)?.type === 'string' ? (typedText(document, name) ?? value) : value,
    ]),
  );
}
