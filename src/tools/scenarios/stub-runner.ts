import type { Clock } from '../../base/clock.js';
import type { Attempt, AttemptResult, Runner } from '../../engine/ports.js';
import type { Milliseconds } from '../../graph/model.js';

/** With `takes: Infinity`, the attempt runs until it is stopped. */
export type StubbedResult = AttemptResult & { takes: Milliseconds };

/** Starts nothing: each attempt ends as `resultOf` says, once its time has passed. */
export function stubRunner(clock: Clock, resultOf: (attempt: Attempt) => StubbedResult): Runner {
  return {
    start(attempt) {
      const { takes, ...outcome } = resultOf(attempt);
      let end: (result: AttemptResult) => void;
      const result = new Promise<AttemptResult>((resolve) => (end = resolve));
      const cancel = takes === Infinity ? undefined : clock.at(clock.now() + takes, () => end(outcome));
      return {
        result,
        stop(signal) {
          cancel?.();
          end({ failure: `killed by ${signal}`, cutOff: true });
        },
      };
    },
  };
}
