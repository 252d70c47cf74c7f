import type { Redactor } from '../../secrets/redactor.js';
import type { GitHubApi } from '../api/client.js';
import type { ThreadReader } from '../threads/reader.js';
import type { Warn } from '../../logs/warnings.js';
import type { OwnRun } from '../runs/own-run.js';

export interface WakeContext {
  api: GitHubApi;
  reader: ThreadReader;
  /** The wake workflow's own run. */
  run: OwnRun;
  redactor: Redactor;
  note: (text: string) => void;
  warn: Warn;
  signal: AbortSignal;
}
