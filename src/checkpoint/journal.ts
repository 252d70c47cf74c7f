// A journal as bytes: one JSON event a line.
import fs from 'node:fs';
import { UserError } from '../base/errors.js';
import { type Json, type JsonObject, isObject, ownValue } from '../base/json.js';
import { type EventBody, type RunEvent, journalVersion } from '../engine/events.js';

const NEWLINE = 0x0a;
const CHUNK = 1024 * 1024;

type Kind = 'string' | 'number' | 'boolean' | 'object' | 'array';

/** The keys that each event cannot be replayed without. */
const requiredKeys: Record<EventBody['type'], Record<string, Kind>> = {
  run_start: { run_id: 'string', name: 'string', nodes: 'array', inputs: 'object', state: 'object' },
  edge_selected: { from: 'array', to: 'string' },
  loop_pass: { loop: 'string', pass: 'number' },
  loop_check: { loop: 'string', pass: 'number', holds: 'boolean' },
  loop_exit: { loop: 'string' },
  group_open: { group: 'string', from: 'string', heads: 'array' },
  group_stop: { group: 'string', outcome: 'string' },
  branch_end: { status: 'string' },
  group_close: { group: 'string', keep: 'array' },
  recovery_begin: { route: 'string', reason: 'string' },
  evaluation: { metric: 'string' },
  node_ready: { node: 'string' },
  node_skip: { node: 'string', status: 'string' },
  node_start: { node: 'string', attempt: 'number' },
  retry: { node: 'string', attempt: 'number', due: 'number' },
  node_stop: { node: 'string', status: 'string' },
  node_end: { node: 'string', status: 'string' },
  node_restart: { node: 'string' },
  node_doubt: { node: 'string', task: 'string', round: 'number' },
  doubt_resolved: { node: 'string', action: 'string', used: 'array' },
  gate_request: { node: 'string', round: 'number', files: 'object', expires_at: 'number' },
  gate_decision: { node: 'string', decision: 'object', used: 'array' },
  files_pinned: { node: 'string', by: 'string', files: 'object' },
  files_seen: { node: 'string', quiet: 'boolean' },
  state_delta: { field: 'string', merge: 'string', order: 'array' },
  mask: { secret: 'string' },
  error: { status: 'string', reason: 'string' },
  run_suspend: { waiting: 'array' },
  run_resume: { setup: 'array' },
  resume_failed: { status: 'string' },
  run_reopen: { nodes: 'array', renew: 'array' },
  run_end: { status: 'string', resumable: 'boolean' },
};

function kindOf(value: Json | undefined): string {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : typeof value;
}

const decoder = new TextDecoder('utf-8', { fatal: true });

/** The parser's own message would quote the line, which may hold a secret. */
function objectIn(line: Buffer): JsonObject | undefined {
  try {
    const value = JSON.parse(decoder.decode(line)) as Json;
    return isObject(value) ? value : undefined;
  } catch {
    return undefined;
  }
}

/** Takes a journal a piece at a time. Throws a UserError that names the first damaged line. */
export class JournalReader {
  readonly events: RunEvent[] = [];
  /** How many bytes the events came from. What follows them was torn by a crash. */
  soundBytes = 0;
  private nodes = new Set<Json | undefined>();
  private hasStarted = false;
  private unfinished: Buffer[] = [];

  constructor(private readonly name: string) {}

  push(bytes: Buffer): void {
    let start = 0;
    for (let end = bytes.indexOf(NEWLINE); end !== -1; end = bytes.indexOf(NEWLINE, start)) {
      const line = Buffer.concat([...this.unfinished, bytes.subarray(start, end + 1)]);
      this.unfinished = [];
      this.take(objectIn(line) ?? this.refuse('is damaged: it is not a JSON object'), line.length);
      start = end + 1;
    }
    this.unfinished.push(bytes.subarray(start));
  }

  /** A last line that lacks only its line break is whole. */
  end(): RunEvent[] {
    const line = Buffer.concat(this.unfinished);
    const event = objectIn(line);
    if (event) this.take(event, line.length);
    if (this.events.length === 0) this.refuse('is missing: the journal has no events');
    if (!this.hasStarted) this.refuse('is missing: the journal does not start a run');
    return this.events;
  }

  private take(event: JsonObject, size: number): void {
    // A secret among the inputs has its mask before the event that holds it.
    if (!this.hasStarted && event.type !== 'mask') this.checkVersion(event);
    else if (event.type === 'run_start') this.refuse('is damaged: the run starts twice');
    this.hasStarted ||= event.type === 'run_start';
    const { type } = event;
    if (typeof type !== 'string' || !Object.hasOwn(requiredKeys, type))
      this.refuse('is damaged: it is no known event');
    for (const [key, kind] of Object.entries({ at: 'number', ...requiredKeys[type as EventBody['type']] })) {
      if (kindOf(ownValue(event, key)) !== kind) this.refuse(`is damaged: "${key}" is missing or wrong`);
    }
    if (type === 'run_start') this.nodes = new Set(event.nodes as Json[]);
    if ('node' in event && !this.nodes.has(event.node)) this.refuse('is damaged: the run has no such node');
    this.events.push(event as unknown as RunEvent);
    this.soundBytes += size;
  }

  private checkVersion({ type, version }: JsonObject): void {
    if (type !== 'run_start') this.refuse('is damaged: it does not start a run');
    if (version === journalVersion) return;
    const known = `this graphgate reads version ${journalVersion}`;
    if (typeof version === 'number' && version > journalVersion)
      this.refuse(`has version ${version}, from a newer release; ${known}`);
    this.refuse(`has an unknown version; ${known}`);
  }

  private refuse(problem: string): never {
    throw new UserError(`${this.name}: line ${this.events.length + 1} ${problem}`);
  }
}

/** In pieces, since a journal may be longer than a string can be. */
export function* journalChunks(events: readonly RunEvent[]): Iterable<Buffer> {
  let text = '';
  for (const event of events) {
    text += `${JSON.stringify(event)}\n`;
    if (text.length < CHUNK) continue;
    yield Buffer.from(text);
    text = '';
  }
  if (text) yield Buffer.from(text);
}

/** A torn last line is dropped. */
export async function readJournalFile(file: string): Promise<{ events: RunEvent[]; soundBytes: number }> {
  const reader = new JournalReader(file);
  for await (const chunk of fs.createReadStream(file)) reader.push(chunk as Buffer);
  const events = reader.end();
  return { events, soundBytes: reader.soundBytes };
}
