// One run of a graph file with real processes and an optional store, as the CLI and the action both need it.
import { createHash } from 'node:crypto';
import { nobody } from '../approval/nobody.js';
import type { Finding } from '../base/diagnostics.js';
import { UserError, messageOf } from '../base/errors.js';
import { findingsOf } from '../check/check.js';
import type { Store } from '../checkpoint/store.js';
import { apply } from '../engine/apply.js';
import { Driver } from '../engine/driver.js';
import type { RunEvent, RunOrigin } from '../engine/events.js';
import type {
  AttemptResult,
  Controller,
  Ending,
  Runner,
  RunningAttempt,
  StopSignal,
} from '../engine/ports.js';
import { RunRecord } from '../engine/record.js';
import { willReopen, windDownToTakeBack } from '../engine/resuming/setup-history.js';
import type { Run } from '../engine/run.js';
import type { Opening } from '../engine/step.js';
import { isSavingForRequest } from '../engine/tasks/saving.js';
import { resolveInputs } from '../graph/inputs.js';
import { loadGraphFile } from '../graph/load.js';
import type { Graph } from '../graph/model.js';
import { Narrator } from '../report/narration/narrator.js';
import type { Redactor } from '../secrets/redactor.js';
import { type CoreOptions, prepareRun, refuseDesign } from './core.js';
import { checkResumable, checkUnchanged, learnSecrets } from './resuming.js';
import { withoutVolatile } from './volatile.js';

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

/** Gives a store all that it needs of a run. */
export class CheckpointWriter {
  constructor(
    private readonly store: Store,
    private readonly run: Run,
    private readonly redactor: Redactor,
  ) {}

  /** Masks go first, so that no prefix of the journal holds a secret without its mask. */
  append(events: readonly RunEvent[]): void {
    const at = events[0]?.at ?? 0;
    const secrets = this.redactor.secretsToStore(() => JSON.stringify(events));
    const masks = secrets.map((secret): RunEvent => ({
      type: 'mask',
      secret,
      ...(this.redactor.isGuess(secret) && { guessed: true }),
      at,
    }));
    this.store.append([...masks, ...events]);
  }

  save(): Promise<void> {
    const { record, graph, pins } = this.run;
    const all = [...pins.values()];
    const released = new Set(all.flatMap((one) => [...one.released.values()].flat()));
    const approved = all.filter(({ request }) => record.node(request.node).status === 'succeeded');
    const pinned = new Set(approved.flatMap(({ files }) => Object.keys(files)));
    return this.store.save({
      record,
      patterns: graph.checkpointFiles ?? [],
      pinned: [...pinned].filter((path) => !released.has(path)),
      willReopen: willReopen(this.run),
      takesBack: windDownToTakeBack(this.run),
      isForRequest: isSavingForRequest(this.run),
    });
  }
}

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

/** Nodes have process groups of their own, so a closed terminal reaches them only through us. */
const stopSignals = {
  SIGINT: 'SIGINT',
  SIGTERM: 'SIGTERM',
  SIGHUP: 'SIGTERM',
  SIGQUIT: 'SIGTERM',
  // Windows' Ctrl+Break, which a runner sends there in place of SIGTERM.
  SIGBREAK: 'SIGTERM',
} as const;

/** Returns what stops the listening. */
export function onStopSignal(listener: (signal: StopSignal) => void): () => void {
  const handler = (received: keyof typeof stopSignals): void => listener(stopSignals[received]);
  for (const signal of Object.keys(stopSignals)) process.on(signal, handler);
  return () => Object.keys(stopSignals).forEach((signal) => process.off(signal, handler));
}
