import { type Document, LineCounter, isAlias, isMap, isScalar, parseDocument, visit } from 'yaml';
import { UserError, messageOf } from '../base/errors.js';
import type { JsonObject } from '../base/json.js';
import { readsBack } from '../base/numbers.js';
import type { Input } from '../graph/model.js';
import { asDeclared } from '../graph/typed-value.js';

const subject = `The action's "inputs"`;

function parsed(text: string): Document {
  const lineCounter = new LineCounter();
  const document = parseDocument(text, { lineCounter, prettyErrors: false, stringKeys: true });
  const [problem] = [...document.errors, ...document.warnings];
  if (!problem) return document;
  const { line, col } = lineCounter.linePos(problem.pos[0]);
  throw new UserError(
    `${subject} is not valid YAML or JSON: line ${line}, column ${col}: ${problem.message}`,
  );
}

/** Going through JSON refuses an alias that contains itself, and leaves only JSON's types. */
function asJson(document: Document): JsonObject {
  visit(document, {
    Scalar(_key, scalar) {
      const { value, source = '' } = scalar;
      if (typeof value === 'number' && !readsBack(source)) scalar.value = source;
    },
  });
  try {
    return JSON.parse(JSON.stringify(document.toJS())) as JsonObject;
  } catch (error) {
    throw new UserError(`${subject} cannot be read: ${messageOf(error).split('\n')[0]}`);
  }
}

/** YAML takes `True` for a boolean, but a string input gets what was typed. */
function typedText(document: Document, name: string): string | undefined {
  const node = document.get(name, true);
  const value = isAlias(node) ? node.resolve(document) : node;
  return isScalar(value) ? value.source : undefined;
}

/** An input that is empty or null, as an unset workflow input is, was not given. */
export function graphInputs(text: string, declared: ReadonlyMap<string, Input>): JsonObject {
  const document = parsed(text);
  if (document.contents === null) return {};
  if (!isMap(document.contents)) {
    throw new UserError(
      `${subject} must be a map of names to values: one "name: value" a line, or a JSON object.`,
    );
  }
  // An unknown name stays, so that a typo is refused on every trigger.
  const given = Object.entries(asJson(document)).filter(
    ([name, value]) => value !== null || !declared.has(name),
  );
  return Object.fromEntries(
    given.map(([name, value]) => {
      const input = declared.get(name);
      if (input?.type === 'string') return [name, typedText(document, name) ?? value];
      return [name, input?.type === 'number' && !input.keepsNumerals ? asDeclared(value, 'number') : value];
    }),
  );
}
