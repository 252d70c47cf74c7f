// The journal of a checkpoint, in parts, so that a save uploads little more than its new events.
import type { RunEvent } from '../../engine/events.js';
import { JournalReader, journalChunks } from '../journal.js';
import type { JournalPart } from './format.js';
import type { EncryptedBlobStore } from './vault.js';

export async function readJournal(
  blobs: EncryptedBlobStore,
  parts: readonly JournalPart[],
  name: string,
): Promise<RunEvent[]> {
  const reader = new JournalReader(name);
  for (const part of parts) reader.push(await blobs.read(part));
  return reader.end();
}

/** `parts` hold the first of `events`. Each stays over twice as long as the next, so there are few of them. */
export async function extendJournal(
  blobs: EncryptedBlobStore,
  parts: readonly JournalPart[],
  events: readonly RunEvent[],
): Promise<JournalPart[]> {
  const kept = [...parts];
  let fresh = events.length - parts.reduce((sum, part) => sum + part.events, 0);
  if (fresh === 0) return kept;
  for (let last = kept.at(-1); last && last.events <= 2 * fresh; last = kept.at(-1)) {
    fresh += last.events;
    kept.pop();
  }
  return [...kept, { ...(await blobs.write(journalChunks(events.slice(-fresh)))), events: fresh }];
}

/** Leaves out what only a run that carries on has a use for. Masks stay, since the outputs are shown again. */
export function resultOf(events: readonly RunEvent[]): RunEvent[] {
  return events.map((event) =>
    event.type === 'node_end' ? { ...event, log: undefined, env: undefined, path: undefined } : event,
  );
}
