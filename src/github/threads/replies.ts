import type { Uncounted } from '../../approval/evidence.js';
import { clipped, codeBlock, escaped, redactedText } from '../../report/markdown.js';
import type { Redactor } from '../../secrets/redactor.js';
import { failedAs } from '../api/error.js';
import type { GitHubApi } from '../api/client.js';
import { markerLine } from './marker.js';
import type { Reading } from './reader.js';

const reasonsShown = 10;
const linesShown = 8;
const mostAnswered = 500;

function verdictOn(commands: readonly Uncounted[]): string {
  return commands.every(({ cause }) => cause === 'noted') ? 'is noted' : 'does not count';
}

/** A comment's commands may have the same fault. */
function distinct(commands: readonly Uncounted[]): Uncounted[] {
  const byReason = new Map<string, Uncounted>();
  for (const command of commands) {
    const retype = new Set([...(byReason.get(command.reason)?.retype ?? []), ...command.retype]);
    byReason.set(command.reason, { ...command, retype: [...retype] });
  }
  return [...byReason.values()];
}

function replyBody(first: Uncounted, commands: readonly Uncounted[], redactor: Redactor): string {
  const reasons = distinct(commands)
    .slice(0, reasonsShown)
    .flatMap(({ reason, retype }) => {
      const why = escaped(clipped(redactedText(reason, redactor), 500));
      const lines = retype.slice(0, linesShown).map((line) => clipped(redactedText(line, redactor), 500));
      return [why, ...lines.map((line) => codeBlock(line))];
    });
  return [
    markerLine({ kind: 'reply', to: commands.map(({ id }) => id) }),
    `@${first.login}, your ${first.source.kind} ${verdictOn(commands)}.`,
    ...reasons,
  ].join('\n\n');
}

/** Tells people why a command does not count, once. The thread itself records what has been answered. */
export class Replies {
  private readonly seen = new Set<string>();
  private readonly owed = new Map<string, { command: Uncounted; turnsToWait: number }>();

  constructor(
    private readonly api: GitHubApi,
    private readonly redactor: Redactor,
    private readonly note: (text: string) => void,
  ) {}

  get pending(): boolean {
    return this.owed.size > 0;
  }

  /** Runs that share a thread wait different numbers of turns, so that each sees what the others sent. */
  owe(uncounted: readonly Uncounted[], turnsToWait = 0): void {
    for (const command of uncounted) {
      if (!command.reply || this.seen.has(command.id)) continue;
      this.seen.add(command.id);
      this.owed.set(command.id, { command, turnsToWait });
      const { login, source, reason, retype } = command;
      this.note([`A ${source.kind} by ${login} ${verdictOn([command])}. ${reason}`, ...retype].join(' '));
    }
  }

  /** `reading` must be newer than the last call, whose failed post may have arrived after all. */
  async send({ place, answered }: Reading, signal: AbortSignal): Promise<void> {
    const bySource = new Map<string, [Uncounted, ...Uncounted[]]>();
    for (const [id, entry] of this.owed) {
      const key = `${entry.command.source.kind}:${entry.command.source.id}`;
      const group = bySource.get(key);
      if (answered.has(id)) this.owed.delete(id);
      else if (entry.turnsToWait-- > 0) continue;
      else if (!group) bySource.set(key, [entry.command]);
      else if (group.length < mostAnswered) group.push(entry.command);
    }
    for (const commands of bySource.values()) {
      try {
        await this.api.createComment(place.number, replyBody(commands[0], commands, this.redactor), signal);
      } catch (error) {
        // The log has the reason already.
        if (!failedAs(error, 'permission', 'not-found', 'invalid')) throw error;
      }
      for (const { id } of commands) this.owed.delete(id);
    }
  }
}
