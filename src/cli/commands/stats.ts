import fs from 'node:fs';
import path from 'node:path';
import { UserError, messageOf } from '../../base/errors.js';
import { readJournalFile } from '../../checkpoint/journal.js';
import { namesIn } from '../../checkpoint/local/disk.js';
import type { RunEvent } from '../../engine/events.js';
import { RunRecord } from '../../engine/record.js';
import { statsAsText } from '../../report/history/stats-text.js';
import { GraphTally } from '../../report/history/stats.js';
import { Wording } from '../../report/history/wording.js';
import { plain } from '../../report/markdown.js';
import { Redactor } from '../../secrets/redactor.js';
import { learnSecrets } from '../../session/resuming.js';
import { printAside, printJson, printText } from '../output.js';

export interface StatsOptions {
  stateDir: string;
  json?: boolean;
}

function localJournals(stateDir: string): string[] {
  const runs = path.join(stateDir, 'runs');
  return namesIn(runs)
    .map((id) => path.join(runs, id, 'journal.jsonl'))
    .filter((file) => fs.existsSync(file));
}

export async function stats(given: string[], { stateDir, json }: StatsOptions): Promise<void> {
  const files = given.length > 0 ? given : localJournals(stateDir);
  if (files.length === 0)
    throw new UserError(`there are no runs in ${stateDir}. Start one with: graphgate run FILE`);
  const passedOver: string[] = [];
  const withEventsOf = async (file: string, use: (events: RunEvent[]) => void): Promise<void> => {
    try {
      use((await readJournalFile(file)).events);
    } catch (error) {
      const problem = plain(error instanceof UserError ? error.message : `${file}: ${messageOf(error)}`);
      printAside(`Passed over ${problem}`);
      passedOver.push(problem);
    }
  };

  // Each job of a run that paused leaves a journal, which holds the one before. Only the longest counts.
  const longest = new Map<string, { file: string; length: number }>();
  const redactor = new Redactor();
  for (const file of files) {
    await withEventsOf(file, (events) => {
      const { name, runId, startedAt } = RunRecord.of(events);
      const key = JSON.stringify([name, runId, startedAt]);
      if (events.length > (longest.get(key)?.length ?? 0)) longest.set(key, { file, length: events.length });
      learnSecrets(events, redactor);
    });
  }

  const words = new Wording(redactor);
  const tallies = new Map<string, GraphTally>();
  for (const { file } of longest.values()) {
    await withEventsOf(file, (events) => {
      const record = RunRecord.of(events);
      const key = JSON.stringify([record.name, path.normalize(record.origin.file)]);
      const tally = tallies.get(key) ?? new GraphTally();
      tally.add(events, record, words);
      tallies.set(key, tally);
    });
  }
  if (tallies.size === 0) throw new UserError('no journal could be read');
  const graphs = [...tallies.values()].map((tally) => tally.result(words));
  if (json) printJson({ graphs, passed_over: passedOver });
  else printText(statsAsText(graphs));
}
