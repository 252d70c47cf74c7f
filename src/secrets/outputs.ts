// Outputs are data for other programs, so each is passed on exactly as it is, or not at all.
import { type Json, type JsonObject, isObject } from '../base/json.js';
import type { Redactor } from './redactor.js';

export interface Released {
  kept: JsonObject;
  /** The names of those that hold a declared secret. */
  withheld: string[];
}

/** With `byNode`, each value belongs to a node, and one secret key does not take the node's others with it. */
export function releaseOutputs(outputs: JsonObject, byNode: boolean, redactor: Redactor): Released {
  const withheld: string[] = [];
  const isKept = (name: string, value: Json): boolean => {
    const holdsSecret = redactor.holdsSecret(value);
    if (holdsSecret) withheld.push(redactor.data(name));
    return !holdsSecret;
  };
  const kept = Object.entries(outputs).flatMap(([name, value]): [string, Json][] => {
    if (!byNode || !isObject(value)) return isKept(name, value) ? [[name, value]] : [];
    const members = Object.entries(value).filter(([key, item]) => isKept(`${name}.${key}`, { [key]: item }));
    return [[name, Object.fromEntries(members)]];
  });
  return { kept: Object.fromEntries(kept), withheld };
}
