import { type Json, type JsonObject, isObject } from '../base/json.js';

/** A job's outputs may take 1 MB in all, at two bytes a character. A little is left for the other outputs. */
const outputCharacters = 490_000;

interface Member {
  owner: JsonObject;
  key: string;
  name: string;
  size: number;
}

/** With the comma or colon that follows it. */
function sizeOf(value: Json): number {
  return JSON.stringify(value).length + 1;
}

function membersOf(owner: JsonObject, prefix = ''): Member[] {
  return Object.entries(owner).map(([key, value]) => ({
    owner,
    key,
    name: prefix + key,
    size: sizeOf(key) + sizeOf(value),
  }));
}

/** Deletes the largest of `members` until `whole` fits, and returns their names. */
function dropLargest(whole: JsonObject, members: Member[]): string[] {
  // Member by member, since the whole may be longer than a string can be.
  let excess = membersOf(whole).reduce((sum, { size }) => sum + size, 1) - outputCharacters;
  const dropped: string[] = [];
  for (const { owner, key, name, size } of members.sort((a, b) => b.size - a.size)) {
    if (excess <= 0) break;
    delete owner[key];
    // An object's only member has no comma to take with it.
    excess -= size - 1;
    dropped.push(name);
  }
  return dropped;
}

/** With `byNode`, the values are nodes' outputs, and a big key does not take the node's small ones with it. */
export function fittedOutputs(outputs: JsonObject, byNode: boolean): { json: string; leftOut: string[] } {
  const kept = Object.fromEntries(
    Object.entries(outputs).map(([key, value]) => [key, isObject(value) ? { ...value } : value]),
  );
  const values = membersOf(kept).flatMap((member) => {
    const value = kept[member.key];
    return byNode && isObject(value) ? membersOf(value, `${member.name}.`) : [member];
  });
  const leftOut = [...dropLargest(kept, values), ...dropLargest(kept, membersOf(kept))];
  return { json: JSON.stringify(kept), leftOut };
}
