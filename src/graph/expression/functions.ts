import { data, wellKnownFunctions } from '@actions/expressions';
import type { FunctionDefinition } from '@actions/expressions/funcs/info';
import { describeType, parseKeepingDigits, typeOf } from '../../base/json.js';
import { declaredNumber, isNumeral, isProgramNumber, readsBack } from '../../base/numbers.js';
import { fromData, toData } from './values.js';

function fromJson(text: data.ExpressionData): data.ExpressionData {
  if (!text.primitive)
    throw new Error(`fromJSON was given ${describeType(typeOf(fromData(text)))}, not text`);
  const json = text.coerceString();
  try {
    // A number alone is being converted on purpose, and a list holds items, which keep their spelling.
    const isNumber = json.trimStart().startsWith('[') ? readsBack : isProgramNumber;
    const value = parseKeepingDigits(json, isNumber);
    return toData(isNumeral(json.trim()) ? (declaredNumber(json.trim()) ?? value) : value);
  } catch {
    // The parser's own message quotes a part of the text, and redaction would miss a part of a secret.
    throw new Error(`fromJSON was given ${json.trim() ? 'text that is not JSON' : 'an empty value'}`);
  }
}

function toJson(value: data.ExpressionData): data.ExpressionData {
  return new data.StringData(JSON.stringify(fromData(value), null, 2));
}

/** By lower-case name. The library's own JSON functions lose keys such as `constructor`. */
export const functions = new Map<string, FunctionDefinition>([
  ...Object.entries(wellKnownFunctions),
  ['fromjson', { name: 'fromJSON', minArgs: 1, maxArgs: 1, call: fromJson }],
  ['tojson', { name: 'toJSON', minArgs: 1, maxArgs: 1, call: toJson }],
]);
