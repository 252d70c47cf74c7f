import type { JsonObject } from '../base/json.js';
import type { NodeId } from '../graph/model.js';
import { apply } from './apply.js';
import type { EventBody, RunEvent, RunOrigin } from './events.js';
import type { GraphInstance } from './instance.js';
import type {
  Answer,
  AttemptResult,
  Effect,
  Ending,
  FileHashes,
  Resolution,
  StopSignal,
  Veto,
} from './ports.js';
import type { Run } from './run.js';
import type { AttemptValues } from './tasks/attempt.js';
import type { Wait } from './waits.js';

/** The first thing that a process tells a run. One that is resumed has had its journal applied. */
export type Opening =
  | { type: 'begin'; runId: string; idempotencyScope?: string; inputs: JsonObject; origin?: RunOrigin }
  | { type: 'resume'; ending?: Ending };

/** What came of a look. `files` holds the hashes by the very lists of patterns that were asked for. */
export interface CheckResult {
  vetoes: Veto[];
  /** The hashes for each of the command's lists of patterns, in the same order. */
  files?: FileHashes[];
  problem?: string;
}

/** Something that happened outside the engine. `task` is a task's label. */
export type Stimulus =
  | Opening
  | { type: 'attempt_ended'; task: string; result: AttemptResult }
  | { type: 'attempt_overdue' | 'retry_due'; task: string }
  | { type: 'hashed'; task: string; files: FileHashes; latestExpiry?: number }
  | { type: 'answered'; task: string; answer: Answer }
  | { type: 'resolved'; task: string; answer: Resolution | Ending }
  | { type: 'unanswerable'; task: string; reason: string }
  | ({ type: 'approvals_checked' } & CheckResult)
  | { type: 'saved'; problem?: string }
  | { type: 'files_checked'; problem?: string; gateFiles?: [gate: NodeId, files: FileHashes][] }
  | { type: 'suspend' | 'unsuspend' | 'time_up' }
  | { type: 'signal'; signal: StopSignal; reason?: string };

/** Something that the engine wants done. */
export type Command =
  | { type: 'start'; task: string; values: AttemptValues }
  | { type: 'stop'; task: string; signal: StopSignal }
  | { type: 'hash'; task: string; patterns: readonly string[]; mustMatch?: boolean }
  | { type: 'check_approvals'; effects: Effect[]; patterns: (readonly string[])[] }
  | { type: 'drop_check' }
  | { type: 'wait'; task: string; wait: Wait }
  | { type: 'save' }
  | { type: 'check_files'; gatePatterns: [gate: NodeId, patterns: readonly string[]][] }
  | { type: 'alarm'; time: number; stimulus: Stimulus };

/** The answer to one stimulus, as it is put together. */
export class Transition {
  readonly events: RunEvent[] = [];
  readonly commands: Command[] = [];
  /** Passes of loops with no limit on their number that have gone by in no time. */
  idlePasses = 0;
  /** The pinned files have just been seen. */
  hasSeenFiles = false;

  readonly run: Run;

  constructor(
    readonly instance: GraphInstance,
    readonly now: number,
  ) {
    this.run = instance.run;
  }

  /** `body` itself becomes the event. */
  emit(body: EventBody): void {
    const event = body as RunEvent;
    event.at = this.now;
    apply(this.run, event);
    this.events.push(event);
    this.run.observer?.(event);
  }
}
