// One run of a graph file with real processes, as the CLI and the action both need it.
import { createHash } from 'node:crypto';
import { nobody } from '../approval/nobody.js';
import type { Finding } from '../base/diagnostics.js';
import { UserError } from '../base/errors.js';
import { findingsOf } from '../check/check.js';
import type { Store } from '../checkpoint/store.js';
import { apply } from '../engine/apply.js';
import { Driver } from '../engine/driver.js';
import type { RunEvent, RunOrigin } from '../engine/events.js';
import type { Controller, Ending, StopSignal } from '../engine/ports.js';
import { RunRecord } from '../engine/record.js';
import type { Run } from '../engine/run.js';
import type { Opening } from '../engine/step.js';
import { resolveInputs } from '../graph/inputs.js';
import { loadGraphFile } from '../graph/load.js';
import type { Graph } from '../graph/model.js';
import { Narrator } from '../report/narration/narrator.js';
import { type CoreOptions, prepareRun } from './core.js';
import { refuseDesign } from './designs.js';
import { CheckpointWriter } from './keeper.js';
import { checkResumable, checkUnchanged, learnSecrets } from './resuming.js';
import { onStopSignal } from './signals.js';
import { withoutVolatile } from './volatile.js';
import { watchRunner } from './watched-runner.js';

/** The graph, with the findings that do not stop it from running. */
export function openGraph(
  file: string,
  strict: boolean,
): { graph: Graph; findings: Finding[]; hash: string } {
  const loaded = loadGraphFile(file);
  const findings = findingsOf(loaded);
  const stops = findings.some(({ severity }) => severity === 'error' || (strict && severity === 'warning'));
  if (stops || !loaded.graph) throw new UserError(`${file} has faults, so nothing was run`, findings);
  refuseDesign(loaded.graph, file);
  return {
    graph: loaded.graph,
    findings,
    hash: createHash('sha256').update(loaded.source.text).digest('hex'),
  };
}

export interface SessionOptions extends CoreOptions {
  runId: string;
  /** What idempotency keys derive from, in place of the run's id. A resumed run keeps the one that it began with. */
  idempotencyScope?: string;
  origin: RunOrigin;
  /** With a store, the run outlives this process. */
  store?: Store;
  /** Why the resumed run must end at once. */
  ending?: Ending;
  /** Without one, a graph with gates is refused. */
  controller?: Controller;
  onEvent?(event: RunEvent, record: RunRecord): void;
}

export interface SessionResult {
  record: RunRecord;
  events: RunEvent[];
  /** The first signal that this process got. */
  signal?: StopSignal;
}

/** How the run opens, or undefined if it has succeeded already. Throws a UserError if it may not. */
async function openingOf(run: Run, options: SessionOptions): Promise<Opening | undefined> {
  const { saved, origin, runId, idempotencyScope, ending } = options;
  if (!saved)
    return {
      type: 'begin',
      runId,
      idempotencyScope,
      origin,
      inputs: resolveInputs(run.graph, options.inputs),
    };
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
  const { run, processes, ports } = prepareRun(options, (task, leader) => store?.noteProcess?.(task, leader));
  run.transient.carriesFiles = store?.beforeAttempt !== undefined;
  const opening = await openingOf(run, options);
  const events: RunEvent[] = saved?.events.filter((event) => event.type !== 'mask') ?? [];
  if (!opening) return { record: RunRecord.of(events), events };

  const result: SessionResult = { record: run.record, events };
  const narrator = new Narrator(graph);
  const storable = withoutVolatile(graph);
  const keeper = store && new CheckpointWriter(store, run, redactor);
  const driver = new Driver(run, {
    ...ports,
    runner: store?.beforeAttempt ? watchRunner(processes, store) : processes,
    controller: options.controller ?? nobody(graph),
    save: keeper && (() => keeper.save()),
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
    await processes.close();
    stopListening();
  }
  return result;
}
