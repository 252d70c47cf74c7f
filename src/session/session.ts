// One run of a graph file with real processes, as the CLI and the action both need it.
import { findingsOf } from '../check/check.js';
import { nobody } from '../approval/nobody.js';
import { Driver } from '../engine/driver.js';
import type { RunEvent } from '../engine/events.js';
import type { Controller, StopSignal } from '../engine/ports.js';
import type { RunRecord } from '../engine/record.js';
import { Run } from '../engine/run.js';
import type { Finding } from '../graph/finding.js';
import { resolveInputs } from '../graph/inputs.js';
import type { JsonObject } from '../graph/json.js';
import { loadGraphFile } from '../graph/load.js';
import type { Graph } from '../graph/model.js';
import { Refusal } from '../graph/refusal.js';
import type { LogPrinter } from '../logs/printer.js';
import { ProcessRunner } from '../nodes/process-runner.js';
import { narrate } from '../report/narration.js';
import { NodeEnvironment } from '../secrets/environment.js';
import type { Redactor } from '../secrets/redactor.js';
import { systemClock } from './clock.js';

/** The graph, with the findings that do not stop it from running. */
export function openGraph(file: string, strict: boolean): { graph: Graph; findings: Finding[] } {
  const loaded = loadGraphFile(file);
  const findings = findingsOf(loaded);
  const stops = findings.some(({ severity }) => severity === 'error' || (strict && severity === 'warning'));
  if (stops || !loaded.graph) throw new Refusal(`${file} has faults, so nothing was run`, findings);
  return { graph: loaded.graph, findings };
}

export interface SessionOptions {
  graph: Graph;
  /** As given: text is converted, and defaults are filled in. */
  inputs: JsonObject;
  runId: string;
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

/** Nodes have process groups of their own, so a closed terminal reaches them only through us. */
const stopSignals = { SIGINT: 'SIGINT', SIGTERM: 'SIGTERM', SIGHUP: 'SIGTERM', SIGQUIT: 'SIGTERM' } as const;

function onStopSignal(listener: (signal: StopSignal) => void): () => void {
  const handler = (received: keyof typeof stopSignals): void => listener(stopSignals[received]);
  for (const signal of Object.keys(stopSignals)) process.on(signal, handler);
  return () => Object.keys(stopSignals).forEach((signal) => process.off(signal, handler));
}

export async function runSession(options: SessionOptions): Promise<SessionResult> {
  const { redactor, printer } = options;
  const graph = { ...options.graph, concurrency: options.concurrency ?? options.graph.concurrency };
  const environment = new NodeEnvironment(graph, process.env, redactor, { token: options.token });
  for (const field of graph.fields.values()) {
    if (!field.sensitive) continue;
    redactor.addField(field.name);
    redactor.add(field.default ?? null);
  }
  const inputs = resolveInputs(graph, options.inputs);
  const controller = options.controller ?? nobody(graph);
  const run = new Run(graph, { env: environment.shared, github: options.github });
  const result: SessionResult = { record: run.record, events: [] };
  const runner = new ProcessRunner({ cwd: process.cwd(), environment, printer, redactor });
  const driver = new Driver(run, {
    runner,
    clock: systemClock,
    controller,
    files: {
      hash: async (patterns) => (await import('../store/files.js')).hashFiles(process.cwd(), patterns),
    },
    onEvents(events) {
      for (const event of events) {
        result.events.push(event);
        const line = narrate(event);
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
    await driver.drive(options.runId, inputs);
  } finally {
    await runner.close();
    stopListening();
  }
  return result;
}
