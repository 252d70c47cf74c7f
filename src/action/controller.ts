import { UserError } from '../base/errors.js';
import type { JsonObject } from '../base/json.js';
import type { GitStore } from '../checkpoint/git/git-store.js';
import type { RunRecord } from '../engine/record.js';
import { hasEffectsAhead } from '../engine/tasks/revocation.js';
import type { GitHubController } from '../github/controller.js';
import { type Graph, gatesOf } from '../graph/model.js';
import type { LogPrinter } from '../logs/printer.js';
import { savedOrigin } from './checkpoint.js';
import type { Identity } from './identity.js';
import type { RunSettings } from './settings.js';
import { type ActionStep, firstAttemptOf } from './step.js';

export interface JobContext extends Identity {
  graph: Graph;
  step: ActionStep;
  settings: RunSettings;
  github: JsonObject;
  /** For a run that a comment started, the commit that this attempt checked out. */
  checkout?: string;
  token: string | undefined;
  printer: LogPrinter;
}

/** A graph needs one for its gates, or with checkpoints for its doubts. Any other never loads the API client. */
export async function controllerFor(
  graph: Graph,
  { step, settings, name, github, checkout, token, printer }: JobContext,
  store: GitStore | undefined,
  saved?: RunRecord,
): Promise<GitHubController | undefined> {
  const { suspendAfter, jobId, pollInterval } = settings;
  const gates = gatesOf(graph);
  if (gates.size === 0 && !store) return undefined;
  if (!token) {
    const why =
      gates.size > 0 ? 'This graph has gates' : 'A run with checkpoints may have to ask about a side effect';
    throw new UserError(`${why}, so the action's "token" cannot be empty.`);
  }
  const { GitHubController } = await import('../github/controller.js');
  const { redactor, runId } = step;
  const origin = saved && savedOrigin(store?.events);
  return new GitHubController({
    gates,
    github,
    checkout: origin?.checkout ?? checkout,
    token,
    runId,
    name,
    pollInterval,
    job: { id: jobId, runner: process.env.RUNNER_NAME },
    hasEffectsAhead: (record, gate) => hasEffectsAhead(graph, record, gate),
    durable: store && {
      suspendAfter,
      isTiedToRunner: () => store.obstacle !== undefined,
    },
    resumed: saved && {
      began: {
        attempt: firstAttemptOf(runId),
        at: saved.startedAt,
        head: origin?.commit ?? undefined,
        base: origin?.base,
      },
      spent: [...saved.decisions, ...saved.resolutions].flatMap(({ used }) => used),
    },
    redactor,
    note: (text) => printer.note(text),
    warn: (text) => step.annotations.add('warning', text),
  });
}
