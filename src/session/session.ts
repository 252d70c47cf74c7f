// One run of a graph file with real processes, as the CLI and the action both need it.
import { createHash } from 'node:crypto';
import { findingsOf } from '../check/check.js';
import { nobody } from '../approval/nobody.js';
import { apply } from '../engine/apply.js';
import { Driver } from '../engine/driver.js';
import type { RunEvent, RunOrigin } from '../engine/events.js';
import type { Controller, Ending, StopSignal } from '../engine/ports.js';
import { RunRecord } from '../engine/record.js';
import { Run } from '../engine/run.js';
import type { Opening } from '../engine/step.js';
import type { Finding } from '../graph/finding.js';
import { resolveInputs } from '../graph/inputs.js';
import { type JsonObject, asType, ownValue } from '../graph/json.js';
import { loadGraphFile } from '../graph/load.js';
import type { Graph } from '../graph/model.js';
import { Refusal } from '../graph/refusal.js';
import type { LogPrinter } from '../logs/printer.js';
import { ProcessRunner } from '../nodes/process-runner.js';
import { Narrator } from '../report/narrator.js';
import { NodeEnvironment } from '../secrets/environment.js';
import type { Redactor } from '../secrets/redactor.js';
import type { SavedRun, Store } from '../store/store.js';
import { systemClock } from './clock.js';
import { refuseDesign } from './designs.js';
import { Keeper } from './keeper.js';
import { checkResumable, checkUnchanged, learnSecrets } from './resuming.js';
import { onStopSignal } from './signals.js';
import { withoutVolatile } from './volatile.js';

/** The graph, with the findings that do not stop it from running. */
export function openGraph(
  file: string,
  strict: boolean,
): { graph: Graph; findings: Finding[]; hash: string } {
  const loaded = loadGraphFile(file);
  const findings = findingsOf(loaded);
  const stops = findings.some(({ severity }) => severity === 'error' || (strict && severity === 'warning'));
  if (stops || !loaded.graph) throw new Refusal(`${file} has faults, so nothing was run`, findings);
  refuseDesign(loaded.graph, file);
  return {
    graph: loaded.graph,
    findings,
    hash: createHash('sha256').update(loaded.source.text).digest('hex'),
  };
}

export interface SessionOptions {
  graph: Graph;
  /** As given: text is converted, and defaults are filled in. */
  inputs: JsonObject;
  runId: string;
  origin: RunOrigin;
  /** With a store, the run outlives this process. */
  store?: Store;
  /** A run to resume, instead of beginning one. */
  saved?: SavedRun;
  /** Why the resumed run must end at once. */
  ending?: Ending;
  concurrency?: number;
  /** The context of that name in expressions. */
  github: JsonObject;
  /** For nodes with `secrets: [GITHUB_TOKEN]`. */
  token?: string;
  /** Without one, a graph with gates is refused. */
  controller?: Controller;
  redactor: Redactor;
  printer: LogPrinter;
  onEvent?(event: RunEvent, record: RunRecord): void;
}

export interface SessionResult {
  record: RunRecord;
  events: RunEvent[];
  /** The first signal that this process got. */
  signal?: StopSignal;
}

function newRun(options: SessionOptions, environment: NodeEnvironment): Run {
  const graph = { ...options.graph, concurrency: options.concurrency ?? options.graph.concurrency };
  const run = new Run(graph, { env: environment.shared, github: options.github });
  for (const field of graph.fields.values()) {
    if (!field.sensitive) continue;
    options.redactor.addField(field.name);
    const given = field.initial ? ownValue(options.inputs, field.name) : field.default;
    if (given !== undefined) options.redactor.add(asType(given, field.type) ?? given);
  }
  return run;
}

/** How the run opens, or undefined if it has succeeded already. Throws a Refusal if it may not. */
async function openingOf(run: Run, options: SessionOptions): Promise<Opening | undefined> {
  const { saved, origin, runId, ending } = options;
  if (!saved) return { type: 'begin', runId, origin, inputs: resolveInputs(run.graph, options.inputs) };
  learnSecrets(saved.events, options.redactor);
  const record = RunRecord.of(saved.events);
  checkResumable(record, run.graph, origin, options.inputs);
  if (record.status === 'succeeded') return undefined;
  await checkUnchanged(saved.files, 'since its checkpoint');
  for (const event of saved.events) apply(run, event);
  return { type: 'resume', ending };
}

export async function runSession(options: SessionOptions): Promise<SessionResult> {
  const { graph, redactor, printer, saved, store } = options;
  const environment = new NodeEnvironment(graph, process.env, redactor, { token: options.token });
  const run = newRun(options, environment);
  const opening = await openingOf(run, options);
  const events: RunEvent[] = saved?.events.filter((event) => event.type !== 'mask') ?? [];
  if (!opening) return { record: RunRecord.of(events), events };

  const result: SessionResult = { record: run.record, events };
  const runner = new ProcessRunner({ cwd: process.cwd(), environment, printer, redactor });
  const narrator = new Narrator(graph);
  const storable = withoutVolatile(graph);
  const keeper = store && new Keeper(store, run, redactor);
  const driver = new Driver(run, {
    runner: keeper?.noting(runner) ?? runner,
    clock: systemClock,
    controller: options.controller ?? nobody(graph),
    files: {
      hash: async (patterns) => (await import('../store/files.js')).hashFiles(process.cwd(), patterns),
      checkUnchanged: () => checkUnchanged(saved?.files ?? {}, 'while the run was being set up again'),
    },
    save: keeper && (() => keeper.save()),
    warn: (message) => printer.note(message),
    onEvents(live) {
      const batch = storable(live);
      keeper?.append(batch);
      for (const event of batch) {
        events.push(event);
        const line = narrator.tell(event);
        if (line) printer.note(line);
        options.onEvent?.(event, run.record);
      }
    },
  });
  const stopListening = onStopSignal((signal) => {
    if (!run.record.status) result.signal ??= signal;
    driver.cancel(signal);
  });
  try {
    await driver.drive(opening);
  } finally {
    await runner.close();
    stopListening();
  }
  return result;
}
