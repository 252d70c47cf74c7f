// The questions that must be answered before an attempt starts, and what follows when GitHub will not answer them.
import { UserError, messageOf } from '../../base/errors.js';
import type { Ending } from '../../engine/ports.js';
import type { RunRecord } from '../../engine/record.js';
import type { Warn } from '../../logs/warnings.js';
import { failedAs } from '../api/error.js';
import { persistently } from '../api/persistence.js';
import type { GatePoll } from '../requests/gate-poll.js';
import { checkpointedRequests, endingOnResume } from './earlier-attempts.js';

const patience = 60_000;

export class StartChecks {
  constructor(
    private readonly connect: (signal: AbortSignal) => Promise<GatePoll>,
    private readonly warn: Warn,
  ) {}

  /** A graph without gates need not have been given leave to read its pull request. */
  async ending(record: RunRecord, hasGates: boolean): Promise<Ending | undefined> {
    const signal = AbortSignal.timeout(patience);
    try {
      return await persistently(async () => {
        const gates = await this.connect(signal);
        return endingOnResume(gates, record, signal);
      }, signal);
    } catch (error) {
      const problem = 'Cannot tell whether this run is still the newest';
      if (hasGates || !failedAs(error, 'permission', 'not-found')) {
        throw new UserError(`${problem}, so it was not resumed. Re-run the job. ${messageOf(error)}`);
      }
      this.warn('freshness', `${problem}, and it has no gates, so it carries on. ${error.message}`);
      return undefined;
    }
  }

  /** The head and base branch that a run's pull request begins with, for its checkpoint to remember. */
  async pullAtStart(): Promise<{ commit: string; base?: string }> {
    const signal = AbortSignal.timeout(patience);
    try {
      const { requestTarget } = (await persistently(() => this.connect(signal), signal)).context;
      return { commit: requestTarget.head ?? requestTarget.commit, base: requestTarget.base };
    } catch (error) {
      throw new UserError(`A run with checkpoints has to know its pull request's head. ${messageOf(error)}`);
    }
  }

  /** Refuses, once, to start over where an earlier attempt's request says that there is a checkpoint. */
  async noneWasLost(hasKey: boolean): Promise<void> {
    const signal = AbortSignal.timeout(patience);
    const look = async () => checkpointedRequests((await this.connect(signal)).context, signal);
    const earlier = await persistently(look, signal).catch((error: unknown) => {
      if (!hasKey || failedAs(error, 'permission', 'not-found')) return undefined;
      throw new UserError(
        `There is no checkpoint, and no telling whether there should be one. ${messageOf(error)}`,
      );
    });
    if (!earlier?.requests[0]) return;
    const next = await persistently(earlier.withdraw, signal).then(
      () => 'The request is withdrawn. Check what has been done already: the next re-run starts over.',
      (error: unknown) => `To start over, delete the request and re-run the job. ${messageOf(error)}`,
    );
    const cause = hasKey ? 'it is not on the remote' : 'this attempt has no "checkpoint-key"';
    const { gate } = earlier.requests[0].marker.request;
    throw new UserError(
      `The request for "${gate}" says that this run has a checkpoint, but ${cause}. ${next}`,
    );
  }
}
