// Lets a store that carries files see the workspace before and after each attempt.
import { messageOf } from '../base/errors.js';
import type { Store } from '../checkpoint/store.js';
import type { AttemptResult, Runner, RunningAttempt, StopSignal } from '../engine/ports.js';

export function watchRunner(runner: Runner, store: Store): Runner {
  return {
    start(given) {
      let running: RunningAttempt | undefined;
      let stoppedBy: StopSignal | undefined;
      async function run(): Promise<AttemptResult> {
        let attempt;
        try {
          attempt = (await store.beforeAttempt?.(given)) ?? given;
        } catch (error) {
          return { failure: `not started, because ${messageOf(error)}` };
        }
        running = stoppedBy ? undefined : runner.start(attempt);
        const result = (await running?.result) ?? { cutOff: true, failure: `was stopped with ${stoppedBy}` };
        store.afterAttempt?.(attempt, result);
        return result;
      }
      return {
        result: run(),
        stop: (signal) => (running ? running.stop(signal) : void (stoppedBy = signal)),
      };
    },
  };
}
