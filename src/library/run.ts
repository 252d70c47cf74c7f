// One run of a workflow, in the caller's process.
import { randomUUID } from 'node:crypto';
import { Writable } from 'node:stream';
import { noController } from '../approval/nobody.js';
import { quotedList } from '../base/text.js';
import { Driver } from '../engine/driver.js';
import type { RunEvent } from '../engine/events.js';
import { type Graph, gatesOf } from '../graph/model.js';
import { sitesOf } from '../graph/sites.js';
import { LogPrinter } from '../logs/printer.js';
import { redactedEvent } from '../report/document.js';
import { Redactor } from '../secrets/redactor.js';
import { prepareRun } from '../session/core.js';
import { gitContext } from '../session/git-context.js';
import { withoutVolatile } from '../session/volatile.js';
import { boundGraph } from './binding.js';
import type { WorkflowController } from './controller.js';
import type { Program } from './draft.js';
import { WorkflowError } from './error.js';
import { FunctionRunner } from './function-runner.js';
import { startOf } from './given-state.js';
import { notify } from './listeners.js';
import { LiveValues } from './live-values.js';
import { outcomeOf } from './outcome.js';
import type { InitialState, RunOptions, WorkflowEvent, WorkflowRun } from './types.js';
import { refusedAs } from './vetting.js';

const CANCELLED = 'the run was cancelled';

function refuseEarly(
  graph: Graph,
  controller: WorkflowController | undefined,
  { signal, concurrency = 1 }: RunOptions,
): void {
  const gates = controller?.broker ? [] : [...gatesOf(graph).keys()];
  if (gates.length > 0) {
    const message = `nobody can decide ${quotedList(gates)}, so nothing was run: use runWith and a WorkflowController`;
    throw new WorkflowError('approval-without-controller', message, { nodeId: gates[0] });
  }
  if (!Number.isInteger(concurrency) || concurrency < 1) {
    throw new WorkflowError('invalid-input', '"concurrency" must be a whole number, 1 or more');
  }
  if (signal && typeof signal.addEventListener !== 'function') {
    throw new WorkflowError(
      'invalid-input',
      `"signal" must be an AbortSignal, such as an AbortController's "signal"`,
    );
  }
  if (signal?.aborted)
    throw new WorkflowError('cancelled', `${CANCELLED} before it began`, { cause: signal.reason });
}

function readsOutputs(graph: Graph): boolean {
  for (const { formula } of sitesOf(graph)) if (formula.reads.length > 0) return true;
  return [...graph.nodes.values()].some(
    ({ body, writes }) => writes.length > 0 || (body && body.kind !== 'function'),
  );
}

/** A stream of our own, so that the caller's gains no listeners and cannot break the run. */
function printerFor(log: RunOptions['log'], redactor: Redactor): LogPrinter {
  const output = new Writable({
    decodeStrings: false,
    write(text: string, _encoding, done) {
      try {
        log?.write(text);
        done();
      } catch (error) {
        done(new Error('the log takes no more', { cause: error }));
      }
    },
  });
  return new LogPrinter({ output, mode: 'live', inActions: false, colour: false, redactor });
}

function eventsTo(
  listener: RunOptions['onEvent'],
  graph: Graph,
  redactor: Redactor,
  warn: (message: string) => void,
) {
  const storable = withoutVolatile(graph);
  return (events: readonly RunEvent[]): void => {
    if (!listener) return;
    for (const event of storable(events)) {
      notify(listener, structuredClone(redactedEvent(event, redactor)) as WorkflowEvent, warn);
    }
  };
}

export async function runProgram(
  program: Program,
  given: InitialState | undefined,
  controller: WorkflowController | undefined,
  givenOptions: RunOptions | undefined,
): Promise<WorkflowRun> {
  const options = givenOptions ?? {};
  const { signal, onEvent, concurrency } = options;
  refuseEarly(program.graph, controller, options);
  const { state, inputs, fields } = refusedAs('invalid-input', () => startOf(program, given));
  const isRead = readsOutputs(program.graph);
  const values = new LiveValues(state, isRead || onEvent !== undefined);
  const graph = { ...boundGraph(program, values), fields };
  const redactor = new Redactor();
  const printer = printerFor(options.log, redactor);
  const github = isRead ? gitContext(graph) : {};
  const { run, processes, ports } = prepareRun({ graph, inputs, concurrency, github, redactor, printer });
  const served = controller?.broker?.serve({ run, redactor, warn: ports.warn });
  run.observer = (event) => {
    values.follow(event, run.record);
    served?.follow(event);
  };
  const driver = new Driver(run, {
    ...ports,
    runner: new FunctionRunner(values, redactor, processes),
    controller: served ?? noController,
    onEvents: eventsTo(onEvent, graph, redactor, ports.warn),
  });
  // A listener may abort while the driver is in the middle of a step.
  const cancel = () => queueMicrotask(() => driver.cancel('SIGTERM', CANCELLED));
  signal?.addEventListener('abort', cancel);
  try {
    await driver.drive({ type: 'begin', runId: randomUUID(), inputs });
  } finally {
    served?.close();
    signal?.removeEventListener('abort', cancel);
    await processes.close();
  }
  return outcomeOf(run.record, values, redactor, signal);
}
