// The attempts of setup nodes that a resume repeats.
import type { Flow } from '../flows/flow.js';
import type { Run } from '../run.js';

/** Whether a resume reopens the run. A cancelled run that was killed before it could end counts as ended. */
export function willReopen(run: Run): boolean {
  return run.ended || (run.record.error?.cause === 'signal' && !run.control);
}

/** Whether work that the node starts now is taken back if the run fails and is resumed. */
export function isWindingDown({ control }: Run, flow: Flow): boolean {
  if (control) return control.setback !== undefined && control.setback.position !== flow;
  return flow.exempt;
}

/** The `windDownNumber` of the attempts that a resume would take back now, if it would take back any. */
export function windDownToTakeBack(run: Run): number | undefined {
  return willReopen(run) && run.canReopen ? run.windDownNumber : undefined;
}
