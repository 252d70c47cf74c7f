// What every door needs for a run on this machine. It neither listens for signals nor narrates.
import { systemClock } from '../base/clock.js';
import type { JsonObject } from '../base/json.js';
import type { SavedRun } from '../checkpoint/store.js';
import { Run } from '../engine/run.js';
import type { Graph } from '../graph/model.js';
import type { LogPrinter } from '../logs/printer.js';
import { ProcessRunner, type RunnerOptions } from '../runners/process-runner.js';
import { NodeEnvironment } from '../secrets/environment.js';
import type { Redactor } from '../secrets/redactor.js';
import { learnSensitive } from '../secrets/sensitive.js';
import { checkUnchanged } from './resuming.js';

export interface CoreOptions {
  graph: Graph;
  /** As given: text is converted, and defaults are filled in. */
  inputs: JsonObject;
  /** A run to resume, instead of beginning one. */
  saved?: SavedRun;
  concurrency?: number;
  /** The context of that name in expressions. */
  github: JsonObject;
  /** For nodes with `secrets: [GITHUB_TOKEN]`. */
  token?: string;
  redactor: Redactor;
  printer: LogPrinter;
}

/** Whoever drives the run must close `processes` afterwards. */
export function prepareRun(options: CoreOptions, onProcess?: RunnerOptions['onProcess']) {
  const { redactor, printer, saved } = options;
  const cwd = process.cwd();
  const graph = { ...options.graph, concurrency: options.concurrency ?? options.graph.concurrency };
  const environment = new NodeEnvironment(graph, process.env, redactor, { token: options.token });
  learnSensitive(graph, options.inputs, redactor);
  return {
    run: new Run(graph, { env: environment.shared, github: options.github }),
    processes: new ProcessRunner({ cwd, environment, printer, redactor, onProcess }),
    ports: {
      clock: systemClock,
      files: {
        hash: async (patterns: readonly string[]) =>
          (await import('../checkpoint/files.js')).hashFiles(cwd, patterns),
        unmatched: async (patterns: readonly string[]) =>
          (await import('../checkpoint/files.js')).unmatched(cwd, patterns),
        async afterSetup() {
          await saved?.afterSetup?.();
          await checkUnchanged(saved?.files ?? {}, 'while the run was being set up again');
        },
      },
      warn: (message: string) => printer.note(message),
    },
  };
}
