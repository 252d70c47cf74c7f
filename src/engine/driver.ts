import type { JsonObject } from '../graph/json.js';
import { decide } from './decide.js';
import type { RunEvent } from './events.js';
import type { Clock, Runner, RunningAttempt, StopSignal } from './ports.js';
import type { Run } from './run.js';
import type { Command, Stimulus } from './step.js';

export interface Ports {
  runner: Runner;
  clock: Clock;
  /** Hears of events before anything is done about them. */
  onEvents(events: readonly RunEvent[]): void;
}

/** Carries out what `decide` asks for, and tells it what came of that. */
export class Driver {
  private readonly attempts = new Map<string, RunningAttempt>();
  private readonly alarms = new Set<() => void>();
  private finish?: { resolve: () => void; reject: (error: unknown) => void };

  constructor(
    private readonly run: Run,
    private readonly ports: Ports,
  ) {}

  /** Resolves when the run has ended, well or not. */
  async drive(runId: string, inputs: JsonObject): Promise<void> {
    try {
      await new Promise<void>((resolve, reject) => {
        this.finish = { resolve, reject };
        this.tell({ type: 'begin', runId, inputs });
      });
    } finally {
      this.finish = undefined;
      for (const cancel of this.alarms) cancel();
    }
  }

  cancel(signal: StopSignal): void {
    this.tell({ type: 'signal', signal });
  }

  private tell(stimulus: Stimulus): void {
    if (!this.finish) return;
    try {
      const { events, commands } = decide(this.run, stimulus, this.ports.clock.now());
      this.ports.onEvents(events);
      for (const command of commands) this.carryOut(command);
      if (this.run.record.status) this.finish.resolve();
    } catch (error) {
      this.finish.reject(error);
    }
  }

  private carryOut(command: Command): void {
    switch (command.type) {
      case 'start':
        return this.start(command);
      case 'stop':
        return this.attempts.get(command.task)?.stop(command.signal);
      case 'alarm':
        this.setAlarm(command.time, command.stimulus);
    }
  }

  private start({ task, attempt, timeout }: Extract<Command, { type: 'start' }>): void {
    const running = this.ports.runner.start(attempt);
    this.attempts.set(task, running);
    const cancelAlarm =
      timeout === undefined
        ? undefined
        : this.setAlarm(this.ports.clock.now() + timeout, { type: 'attempt_overdue', task });
    void running.result.then((result) => {
      cancelAlarm?.();
      this.attempts.delete(task);
      this.tell({ type: 'attempt_ended', task, result });
    });
  }

  private setAlarm(time: number, stimulus: Stimulus): () => void {
    const cancelTimer = this.ports.clock.at(time, () => {
      this.alarms.delete(cancel);
      this.tell(stimulus);
    });
    const cancel = (): void => {
      this.alarms.delete(cancel);
      cancelTimer();
    };
    this.alarms.add(cancel);
    return cancel;
  }
}
