import type { Milliseconds, NodeId } from '../graph/model.js';
import type { JsonObject } from '../graph/json.js';
import type { EventBody, RunEvent } from './events.js';
import type { Answer, Attempt, AttemptResult, FileHashes, GateRequest, StopSignal } from './ports.js';
import type { Run } from './run.js';

/** Something that happened outside the engine. */
export type Stimulus =
  | { type: 'begin'; runId: string; inputs: JsonObject }
  | { type: 'attempt_ended'; task: NodeId; result: AttemptResult }
  | { type: 'attempt_overdue'; task: NodeId }
  | { type: 'retry_due'; task: NodeId; attempt: number }
  | { type: 'hashed'; task: NodeId; files: FileHashes }
  | { type: 'answered'; task: NodeId; answer: Answer }
  | { type: 'suspend' }
  | { type: 'time_up' }
  | { type: 'signal'; signal: StopSignal };

/** Something that the engine wants done. */
export type Command =
  | { type: 'start'; task: NodeId; attempt: Attempt; timeout?: Milliseconds }
  | { type: 'stop'; task: NodeId; signal: StopSignal }
  | { type: 'hash'; task: NodeId; patterns: readonly string[] }
  | { type: 'ask'; task: NodeId; request: GateRequest }
  | { type: 'alarm'; time: number; stimulus: Stimulus };

/** The answer to one stimulus, as it is put together. */
export class Step {
  readonly events: RunEvent[] = [];
  readonly commands: Command[] = [];

  constructor(
    readonly run: Run,
    readonly now: number,
  ) {}

  emit(body: EventBody): void {
    const event = { ...body, at: this.now };
    this.run.apply(event);
    this.events.push(event);
  }
}
