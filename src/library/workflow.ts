import { WorkflowBuilder } from './builder.js';
import type { WorkflowController } from './controller.js';
import type { Program } from './draft.js';
import { runProgram } from './run.js';
import type { InitialState, RunOptions, WorkflowRun } from './types.js';
import { vettedFile } from './vetting.js';

/** A graph that has passed its checks. It can be run many times, also at once. */
export class Workflow {
  private constructor(private readonly program: Program) {}

  static builder(): WorkflowBuilder {
    return new WorkflowBuilder((program) => new Workflow(program));
  }

  /** Reads a graph file of either form. Throws a WorkflowError unless it can be run. */
  static load(path: string | URL): Workflow {
    return new Workflow({ graph: vettedFile(path) });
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
}
