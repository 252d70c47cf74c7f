// One stretch of a run in the caller's process, from the given state to the result. Runs in memory and durable runs
// share it.
import { Writable } from 'node:stream';
import { type ActionCatalog, listActionUses } from '../actions/catalog.js';
import { UserError } from '../base/errors.js';
import { type JsonObject, asType, describeType } from '../base/json.js';
import type { SavedRun } from '../checkpoint/store.js';
import { Driver, type Ports } from '../engine/driver.js';
import type { RunError, RunEvent } from '../engine/events.js';
import { keepsOutput } from '../engine/node-record.js';
import type { RunRecord } from '../engine/record.js';
import type { Opening } from '../engine/transition.js';
import { listGraphs } from '../graph/address.js';
import { resolveInputs } from '../graph/declarations.js';
import type { Field, Graph } from '../graph/model.js';
import { listSites } from '../graph/sites.js';
import { LogPrinter } from '../logs/printer.js';
import { redactEvent } from '../report/document.js';
import { Redactor } from '../secrets/redactor.js';
import { buildLocalContext, jobStatusAtEnd, openActions, prepareRun } from '../session/core.js';
import { createVolatileFilter } from '../session/volatile.js';
import { bindGraph } from './binding.js';
import type { Program } from './builder.js';
import { WorkflowError, notify } from './error.js';
import { type Enclosure, FunctionRunner } from './functions.js';
import { type LiveValues, jsonView } from './live-values.js';
import { SensitiveFields } from './sensitive-fields.js';
import type {
  InitialState,
  NodeResult,
  RunOptions,
  WorkflowErrorCode,
  WorkflowEvent,
  WorkflowRun,
  WorkflowState,
  WorkflowStatus,
} from './types.js';

export function checkConcurrency({ concurrency = 1 }: RunOptions): void {
  if (!Number.isInteger(concurrency) || concurrency < 1)
    throw new WorkflowError('invalid-input', '"concurrency" must be a whole number, 1 or more');
}

/** Returns true if the graph may read outputs as JSON: in an expression, a write or a body that is not a function. */
function readsOutputs(graph: Graph): boolean {
  for (const { expression } of listSites(graph)) if (expression.reads.length > 0) return true;
  return [...graph.nodes.values()].some(
    ({ body, writes }) => writes.length > 0 || (body && body.kind !== 'function'),
  );
}

/** Writes through a separate stream, so that the caller's stream gains no listeners and cannot break the run. */
function createPrinter(log: RunOptions['log'], redactor: Redactor): LogPrinter {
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

export const isAnyOutputRead = (graph: Graph): boolean => listGraphs(graph).some(readsOutputs);

export type Start = Pick<Graph, 'fields'> & { inputs: JsonObject };

interface DriveOptions extends Pick<Ports, 'controller' | 'locks' | 'save'> {
  /** Hears of each event as the engine makes it. */
  follow?: (event: RunEvent) => void;
  /** Stores events before anything is done about them. */
  keep?: (events: readonly RunEvent[]) => void;
  enclose?: Enclosure;
  signal?: AbortSignal;
  /** Words the run's reason, given the signal's. */
  describeCancellation: (reason: unknown) => string;
}

export class Execution {
  readonly redactor = new Redactor();
  private readonly printer: LogPrinter;

  constructor(
    private readonly program: Program,
    private readonly values: LiveValues,
    private readonly options: Omit<RunOptions, 'signal'>,
  ) {
    this.printer = createPrinter(options.log, this.redactor);
  }

  readonly warn = (text: string): void => this.printer.note(text);

  /** For a graph without actions, it returns nothing to wait for. */
  fetchActions(began?: Record<string, string>): Promise<ActionCatalog> | undefined {
    return openActions(this.program.graph, { note: this.warn, began })?.catch((error: unknown) => {
      throw error instanceof UserError ? new WorkflowError('invalid-graph', error.message) : error;
    });
  }

  /** Builds the run. The caller must then call `drive`, once. */
  prepare(
    { inputs, fields }: Start,
    actions: ActionCatalog | undefined,
    { saved, onProcess }: { saved?: SavedRun; onProcess?: (task: string, leader: number) => void } = {},
  ) {
    const { program, values, redactor, printer } = this;
    const { onEvent, concurrency } = this.options;
    const graph = { ...bindGraph(program, values), fields };
    const mayReadContext = values.isObserving || listActionUses(graph).length > 0;
    const github = mayReadContext ? buildLocalContext(graph) : {};
    const { run, processes, ports } = prepareRun(
      { actions, graph, inputs, saved, concurrency, github, redactor, printer },
      onProcess,
    );
    const drive = async (
      opening: Opening,
      { follow, keep, enclose, signal, describeCancellation, ...own }: DriveOptions,
    ): Promise<void> => {
      const sensitive = new SensitiveFields(graph, redactor);
      values.watchStates(sensitive.watch);
      run.observer = (event) => {
        // A guard's error can come before any function has ended.
        if (event.type === 'error') sensitive.learn(values.stateOf(event.call));
        sensitive.isEngineWriting = true;
        values.follow(event, run.record);
        sensitive.isEngineWriting = false;
        follow?.(event);
      };
      const storable = createVolatileFilter(graph);
      const driver = new Driver(run, {
        ...ports,
        ...own,
        runner: new FunctionRunner(values, redactor, sensitive, processes, enclose),
        onEvents(live) {
          const events = storable(values.withChanges(live));
          keep?.(events);
          if (!onEvent) return;
          for (const event of events)
            notify(onEvent, structuredClone(redactEvent(event, redactor)) as WorkflowEvent, ports.warn);
        },
      });
      // A listener may abort while the driver is in the middle of a step.
      const cancel = () => {
        processes.hurry();
        queueMicrotask(() => driver.cancel('SIGTERM', describeCancellation(signal?.reason)));
      };
      signal?.addEventListener('abort', cancel);
      if (signal?.aborted) cancel();
      try {
        await driver.drive(opening);
      } finally {
        const posts = await processes.close(jobStatusAtEnd(run.record));
        run.record.postFailures.push(...(posts?.failures ?? []));
        signal?.removeEventListener('abort', cancel);
      }
    };
    return { run, drive };
  }
}

function copyState(given: InitialState | undefined): WorkflowState {
  if (given instanceof Map) return new Map<string, unknown>(given);
  if (typeof (given ?? {}) !== 'object' || Array.isArray(given))
    throw new UserError('the state must be an object or a Map');
  return new Map(Object.entries(given ?? {}));
}

function withInitialValue(field: Field, given: unknown): Field {
  if (given === undefined) return { ...field, default: structuredClone(field.default) };
  const value = asType(jsonView(given), field.type);
  if (value === undefined)
    throw new UserError(`the field "${field.name}" must be ${describeType(field.type)}`);
  return { ...field, default: value };
}

/**
 * Copies the given state, so that runs share nothing with each other or with their graph. A graph file accepts
 * only its inputs. A built graph accepts any key, and checks those that it declares.
 */
export function prepareState({ graph, code }: Program, given: InitialState | undefined) {
  const state = copyState(given);
  const offered = [...state].filter(
    ([name, value]) => value !== undefined && (!code || graph.inputs.has(name)),
  );
  const views: JsonObject = Object.fromEntries(offered.map(([name, value]) => [name, jsonView(value)]));
  const inputs = structuredClone(resolveInputs(graph, views));
  const fields = new Map(
    Array.from(graph.fields, ([name, field]) => [name, withInitialValue(field, code && state.get(name))]),
  );
  for (const [name, value] of Object.entries(inputs)) state.set(name, structuredClone(value));
  return { state, inputs, fields };
}

const codesByCause: Partial<Record<RunError['cause'], WorkflowErrorCode>> = {
  node: 'node-failed',
  guard: 'guard-failed',
  deadlock: 'deadlock',
  timeout: 'timed-out',
};

function errorCodeFor({ status, cause }: RunError): WorkflowErrorCode {
  if (status === 'failed') return codesByCause[cause] ?? 'failed';
  return status === 'superseded' ? 'cancelled' : status;
}

/** An object with no prototype starts as a hash table, which takes a thousand keys far faster than `{}` does. */
const newTable = <T>() => Object.create(null) as Record<string, T>;
const asObject = <T extends object>(table: T) => Object.setPrototypeOf(table, Object.prototype) as T;

export function buildResult(record: RunRecord, values: LiveValues, redactor: Redactor): WorkflowRun {
  const nodes = newTable<NodeResult>();
  const outputs = newTable<unknown>();
  const skipped: string[] = [];
  record.nodes.forEach((node, id) => {
    const { status, attempts, visits, reason, output } = node;
    nodes[id] = {
      status,
      attempts,
      visits,
      reason: reason === undefined ? null : redactor.text(reason),
    } as NodeResult;
    if (keepsOutput(node)) outputs[id] = values.outputOf(id, output);
    if (status === 'skipped') skipped.push(id);
  });
  return {
    id: record.runId,
    status: record.status as WorkflowStatus,
    outputs: asObject(outputs),
    ...(record.outputs && { graphOutputs: record.outputs }),
    skipped,
    state: values.state,
    nodes: asObject(nodes),
  };
}

/** Returns the error for a run that has ended, or undefined if it succeeded. */
export function createRunError(
  record: RunRecord,
  values: LiveValues,
  redactor: Redactor,
  signal?: AbortSignal,
): WorkflowError | undefined {
  const { status, error, postFailures, reason = '' } = record;
  if (status === 'succeeded' && postFailures.length === 0) return undefined;
  const run = buildResult(record, values, redactor);
  if (status === 'succeeded') return new WorkflowError('post-failed', postFailures.join('\n'), { run });
  // A durable run can also be ended from outside, or fail to resume.
  if (!error || (status === 'cancelled' && error.status !== status))
    return new WorkflowError(status === 'cancelled' ? status : 'failed', redactor.text(reason), { run });
  const code = errorCodeFor(error);
  const causes: Partial<Record<WorkflowErrorCode, unknown>> = {
    'node-failed': values.causes.get(error.node ?? ''),
    'guard-failed': values.guardCause,
    cancelled: signal?.reason,
  };
  return new WorkflowError(code, [redactor.text(error.reason), ...postFailures].join('\n'), {
    nodeId: error.node,
    run,
    cause: causes[code],
  });
}
