// What the CLI prints: text, findings, JSON, exit codes, and the commands to type next.
import { toPattern } from '../approval/gate-names.js';
import { formatTime } from '../base/clock.js';
import type { Finding } from '../base/diagnostics.js';
import { type Json, type JsonObject, asText, isObject } from '../base/json.js';
import { quotedList } from '../base/text.js';
import type { RunRecord } from '../engine/record.js';
import type { NodeId } from '../graph/model.js';
import { disarm } from '../logs/commands.js';
import { findingsAsText } from '../report/findings.js';
import { abbreviateList } from '../report/markdown.js';
import type { Gates } from '../session/decisions.js';

const CHUNK = 1024 * 1024;

export const exitCodes = {
  succeeded: 0,
  unsuccessful: 1,
  refused: 2,
  suspended: 3,
  SIGINT: 130,
  SIGTERM: 143,
} as const;

export function hasColour(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY && stream.hasColors();
}

/** In a job, the runner would obey the workflow commands in users' text. */
const escapeInJob = (text: string): string => (process.env.GITHUB_ACTIONS ? disarm(text) : text);

export function printText(text: string): void {
  console.log(escapeInJob(text));
}

/** Prints on stderr, so that it does not mix with the command's output. */
export function printAside(text: string): void {
  console.error(escapeInJob(text));
}

export function printFindings(findings: readonly Finding[]): void {
  if (findings.length > 0) printAside(findingsAsText(findings, hasColour(process.stderr)));
}

/** Indented JSON, split at the members of the first `levels` of objects. */
function* jsonChunks(value: Json, levels: number, margin = '\n'): Iterable<string> {
  const members =
    levels > 0 && isObject(value) ? Object.entries(value).filter(([, one]) => one !== undefined) : [];
  if (members.length === 0) {
    yield JSON.stringify(value, null, 2).replaceAll('\n', margin);
    return;
  }
  for (const [index, [key, member]] of members.entries()) {
    yield `${index === 0 ? '{' : ','}${margin}  ${JSON.stringify(key)}: `;
    yield* jsonChunks(member, levels - 1, `${margin}  `);
  }
  yield `${margin}}`;
}

/** A run's outputs together may be longer than a string can be. */
export function printJson(document: Json): void {
  let text = '';
  for (const piece of jsonChunks(document, 2)) {
    text += piece;
    if (text.length < CHUNK) continue;
    process.stdout.write(Buffer.from(text));
    text = '';
  }
  process.stdout.write(`${text}\n`);
}

export function printRunDocument(document: JsonObject): void {
  const { withheld } = document;
  if (Array.isArray(withheld))
    printAside(
      `Warning: holds a secret, so left out of the JSON: ${abbreviateList(withheld.map(asText), 20)}.`,
    );
  printJson(document);
}

export const defaultStateDir = '.graphgate';

interface RunLocation {
  stateDir: string;
  run: string;
}

export function shellWord(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** Builds a command line. It always names the run, since another may be the newest by the time that it is typed. */
export function formatCommand(words: string, { stateDir, run }: RunLocation): string {
  return `graphgate ${words} --run ${run}${stateDir === defaultStateDir ? '' : ` --state-dir ${shellWord(stateDir)}`}`;
}

export function gateSteps(gate: NodeId, place: RunLocation & { gates: Gates }): string[] {
  const needed = (place.gates.get(toPattern(gate)) ?? []).filter((field) => field.default === undefined);
  const fields = needed.map(({ name }) => ` --field ${name}=VALUE`).join('');
  return [
    `To decide "${gate}":`,
    `  ${formatCommand(`approve ${shellWord(gate)}${fields}`, place)}`,
    `  ${formatCommand(`reject ${shellWord(gate)}`, place)}`,
  ];
}

function doubtSteps(task: string, place: RunLocation): string[] {
  return [
    `"${task}" was cut off, and may or may not have had its effect. Find out, then one of:`,
    `  ${formatCommand(`resume --retry ${shellWord(task)}`, place)}`,
    `  ${formatCommand(`resume --assume-done ${shellWord(task)}`, place)}`,
  ];
}

function describeWhenToResume({ wakeAt, awaitedLocks }: RunRecord): string {
  const conditions = [
    wakeAt !== undefined && `from ${formatTime(wakeAt)}`,
    awaitedLocks.length > 0 &&
      `once ${quotedList(awaitedLocks)} ${awaitedLocks.length > 1 ? 'are' : 'is'} free`,
  ].filter(Boolean);
  return conditions.length > 0 ? `, ${conditions.join(', or ')}` : '';
}

/** Says how to continue a run that no process is working on. `open` are the gates that still need a decision. */
export function describeNextSteps(
  record: RunRecord,
  place: RunLocation & { gates: Gates },
  open = record.waiting(),
): string[] {
  if (record.isFinished) return [];
  const decisions = open.flatMap((gate) => gateSteps(gate, place));
  if (!record.origin.file)
    return [...decisions, 'A program started this run, and only that program can carry it on.'];
  const doubts = record.unsure().flatMap((task) => doubtSteps(task, place));
  if (doubts.length > 0) return [...decisions, ...doubts];
  return [
    ...decisions,
    decisions.length > 0 ? 'Then:' : `To carry on${describeWhenToResume(record)}:`,
    `  ${formatCommand('resume', place)}`,
  ];
}
