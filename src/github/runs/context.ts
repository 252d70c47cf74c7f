import type { NodeId } from '../../graph/model.js';
import type { Warn } from '../../logs/warnings.js';
import type { Redactor } from '../../secrets/redactor.js';
import type { GitHubApi } from '../api/client.js';
import type { ThreadReader } from '../threads/reader.js';
import type { JobClues } from './own-job.js';
import type { OwnRun } from './own-run.js';
import type { RequestTarget } from './scene.js';

/** What the parts of one run's controller share. */
export interface RunContext {
  api: GitHubApi;
  run: OwnRun;
  /** The graph's run: the same after a resume, another after starting over. */
  runId: string;
  name: string;
  /** Its workflow file and its job, as one word. */
  jobLabel?: string;
  job?: JobClues;
  /** Whether a side effect behind the gate may still start. */
  hasEffectsAhead?: (gate: NodeId) => boolean;
  /** What has gone wrong in a run that goes on all the same. Not redacted. */
  standingFailures?: () => string | undefined;
  /** The run has checkpoints. */
  durable: boolean;
  /** Its checkpoint cannot carry all of its work, so a wait ends with the job all the same. */
  isTiedToRunner?: () => boolean;
  /** The commands that the journal of a resumed run has used, whatever has become of their requests. */
  spent: readonly string[];
  redactor: Redactor;
  note: (text: string) => void;
  warn: Warn;
}

/** The same, once GitHub has answered. */
export interface Connection extends RunContext {
  requestTarget: RequestTarget;
  reader: ThreadReader;
}
