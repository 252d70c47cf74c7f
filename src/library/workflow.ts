// The public Workflow class, and its runs in memory.
import { randomUUID } from 'node:crypto';
import { noController } from '../approval/decision-queue.js';
import { listAllGates } from '../approval/gate-names.js';
import { quotedList } from '../base/text.js';
import { processLocks } from '../engine/holds/memory.js';
import type { Graph } from '../graph/model.js';
import { type Program, WorkflowBuilder } from './builder.js';
import { loadProgram, withErrorCode } from './checks.js';
import type { WorkflowController } from './controller.js';
import { FolderRuns } from './durable.js';
import { WorkflowError } from './error.js';
import {
  Execution,
  buildResult,
  checkConcurrency,
  createRunError,
  isAnyOutputRead,
  prepareState,
} from './execution.js';
import { LiveValues } from './live-values.js';
import type { DurableOptions, DurableRuns, InitialState, RunOptions, WorkflowRun } from './types.js';

/** A graph that has passed its checks. It can be run many times, also at once. */
export class Workflow {
  private constructor(private readonly program: Program) {}

  static builder(): WorkflowBuilder<object, object> {
    return new WorkflowBuilder({
      wrap: (program) => new Workflow(program),
      unwrap: (given) => (given instanceof Workflow ? given.program : undefined),
    });
  }

  /** Reads a graph file of either form. Throws a WorkflowError unless it can be run. */
  static load(path: string | URL): Workflow {
    return new Workflow(loadProgram(path));
  }

  /** Rejects with a WorkflowError unless the run succeeds. A graph with gates is refused. */
  run(state?: InitialState, options?: RunOptions): Promise<WorkflowRun> {
    return runProgram(this.program, state, undefined, options);
  }

  /** Like `run`, with a controller to decide the gates. */
  runWith(
    state: InitialState | undefined,
    controller: WorkflowController,
    options?: RunOptions,
  ): Promise<WorkflowRun> {
    return runProgram(this.program, state, controller, options);
  }

  /** Runs that are kept in a folder, so that any process can carry them on. */
  durable(options: DurableOptions): DurableRuns {
    return new FolderRuns(this.program, options);
  }
}

const CANCELLED = 'the run was cancelled';

function checkRunArguments(
  graph: Graph,
  controller: WorkflowController | undefined,
  { signal, concurrency }: RunOptions,
): void {
  const gates = controller?.broker ? [] : [...listAllGates(graph).keys()];
  if (gates.length > 0) {
    const message = `nobody can decide ${quotedList(gates)}, so nothing was run: use runWith and a WorkflowController`;
    throw new WorkflowError('approval-without-controller', message, { nodeId: gates[0] });
  }
  checkConcurrency({ concurrency });
  if (signal && typeof signal.addEventListener !== 'function') {
    throw new WorkflowError(
      'invalid-input',
      `"signal" must be an AbortSignal, such as an AbortController's "signal"`,
    );
  }
  if (signal?.aborted)
    throw new WorkflowError('cancelled', `${CANCELLED} before it began`, { cause: signal.reason });
}

async function runProgram(
  program: Program,
  given: InitialState | undefined,
  controller: WorkflowController | undefined,
  givenOptions: RunOptions | undefined,
): Promise<WorkflowRun> {
  const options = givenOptions ?? {};
  const { signal, onEvent } = options;
  checkRunArguments(program.graph, controller, options);
  const start = withErrorCode('invalid-input', () => prepareState(program, given));
  const values = new LiveValues(start.state, onEvent !== undefined || isAnyOutputRead(program.graph));
  const execution = new Execution(program, values, options);
  const { redactor, warn } = execution;
  const fetching = execution.fetchActions();
  const actions = fetching && (await fetching);
  // The signal may have been aborted while actions were fetched.
  if (actions) checkRunArguments(program.graph, controller, options);
  const { run, drive } = execution.prepare(start, actions);
  const served = controller?.broker?.serve({ run, redactor, warn });
  try {
    await drive(
      { type: 'begin', runId: randomUUID(), inputs: start.inputs },
      {
        controller: served ?? noController,
        follow: served?.follow,
        signal,
        describeCancellation: () => CANCELLED,
      },
    );
  } finally {
    served?.close();
    processLocks.releaseAll(run.record.runId);
  }
  const error = createRunError(run.record, values, redactor, signal);
  if (error) throw error;
  return buildResult(run.record, values, redactor);
}
