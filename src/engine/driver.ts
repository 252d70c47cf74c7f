import type { JsonObject } from '../graph/json.js';
import { messageOf } from '../graph/refusal.js';
import { decide } from './decide.js';
import type { RunEvent } from './events.js';
import type { Clock, Controller, Files, Runner, StopSignal } from './ports.js';
import type { Run } from './run.js';
import type { Command, Stimulus } from './step.js';

export interface Ports {
  runner: Runner;
  clock: Clock;
  files: Files;
  controller: Controller;
  /** Hears of events before anything is done about them. */
  onEvents(events: readonly RunEvent[]): void;
}

/** Carries out what `decide` asks for, and tells it what came of that. */
export class Driver {
  /** How to stop what each task is doing. */
  private readonly stoppers = new Map<string, (signal: StopSignal) => void>();
  private idleness?: AbortController;
  private readonly alarms = new Set<() => void>();
  private finish?: { resolve: () => void; reject: (error: unknown) => void };

  constructor(
    private readonly run: Run,
    private readonly ports: Ports,
  ) {}

  /** Resolves when the run has ended, well or not, or has suspended. */
  async drive(runId: string, inputs: JsonObject): Promise<void> {
    try {
      await new Promise<void>((resolve, reject) => {
        this.finish = { resolve, reject };
        this.tell({ type: 'begin', runId, inputs });
      });
    } finally {
      this.finish = undefined;
      for (const cancel of this.alarms) cancel();
      this.idleness?.abort();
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
      else if (events.length > 0) this.watchForSuspension();
    } catch (error) {
      this.finish.reject(error);
    }
  }

  private carryOut(command: Command): void {
    switch (command.type) {
      case 'start':
        return this.start(command);
      case 'stop':
        return this.stoppers.get(command.task)?.(command.signal);
      case 'hash':
        return this.serveGate(command.task, async () => {
          return { type: 'hashed', task: command.task, files: await this.ports.files.hash(command.patterns) };
        });
      case 'ask':
        return this.serveGate(command.task, async (signal) => {
          return {
            type: 'answered',
            task: command.task,
            answer: await this.ports.controller.ask(command.request, signal),
          };
        });
      case 'alarm':
        this.setAlarm(command.time, command.stimulus);
    }
  }

  private start({ task, attempt, timeout }: Extract<Command, { type: 'start' }>): void {
    const running = this.ports.runner.start(attempt);
    this.stoppers.set(task, (signal) => running.stop(signal));
    const cancelAlarm =
      timeout === undefined
        ? undefined
        : this.setAlarm(this.ports.clock.now() + timeout, { type: 'attempt_overdue', task });
    void running.result.then((result) => {
      cancelAlarm?.();
      this.stoppers.delete(task);
      this.tell({ type: 'attempt_ended', task, result });
    });
  }

  /** The engine ends a gate that it stops, so what comes of the work after that is dropped. */
  private serveGate(task: string, work: (signal: AbortSignal) => Promise<Stimulus>): void {
    const withdrawal = new AbortController();
    this.stoppers.set(task, () => withdrawal.abort());
    void work(withdrawal.signal)
      .catch((error: unknown): Stimulus => ({
        type: 'attempt_ended',
        task,
        result: { failure: messageOf(error) },
      }))
      .then((stimulus) => withdrawal.signal.aborted || this.tell(stimulus));
  }

  private watchForSuspension(): void {
    this.idleness?.abort();
    this.idleness = this.run.onlyGatesLeft ? new AbortController() : undefined;
    if (!this.idleness) return;
    const { signal } = this.idleness;
    this.ports.controller.suspension?.(signal).then(
      () => signal.aborted || this.tell({ type: 'suspend' }),
      (error: unknown) => signal.aborted || this.finish?.reject(error),
    );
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
