// What to type next.
import type { RunRecord } from '../engine/record.js';
import type { NodeId } from '../graph/model.js';
import type { Gates } from './decisions.js';

export const defaultStateDir = '.graphgate';

interface Place {
  stateDir: string;
  run: string;
}

function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** Always names the run, since another may be the newest by the time that this is typed. */
export function commandFor(words: string, { stateDir, run }: Place): string {
  return `graphgate ${words} --run ${run}${stateDir === defaultStateDir ? '' : ` --state-dir ${shellWord(stateDir)}`}`;
}

export function gateSteps(gate: NodeId, place: Place & { gates: Gates }): string[] {
  const needed = (place.gates.get(gate) ?? []).filter((field) => field.default === undefined);
  const fields = needed.map(({ name }) => ` --field ${name}=VALUE`).join('');
  return [
    `To decide "${gate}":`,
    `  ${commandFor(`approve ${gate}${fields}`, place)}`,
    `  ${commandFor(`reject ${gate}`, place)}`,
  ];
}

function doubtSteps(task: string, place: Place): string[] {
  return [
    `"${task}" was cut off, and may or may not have had its effect. Find out, then one of:`,
    `  ${commandFor(`resume --retry ${shellWord(task)}`, place)}`,
    `  ${commandFor(`resume --assume-done ${shellWord(task)}`, place)}`,
  ];
}

/** For a run that no process holds. `open` are the gates that still need a decision. */
export function nextSteps(
  record: RunRecord,
  place: Place & { gates: Gates },
  open = record.waiting(),
): string[] {
  if (record.status === 'succeeded' || record.isOver) return [];
  const doubts = record.unsure().flatMap((task) => doubtSteps(task, place));
  const decisions = open.flatMap((gate) => gateSteps(gate, place));
  if (doubts.length > 0) return [...decisions, ...doubts];
  return [...decisions, decisions.length > 0 ? 'Then:' : 'To carry on:', `  ${commandFor('resume', place)}`];
}
