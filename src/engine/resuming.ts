// Taking up a replayed run: set the machine up again, check the files, then deal with what was left unfinished.
import type { NodeId } from '../graph/model.js';
import { assumeDone, raiseDoubt } from './doubts.js';
import type { Flow } from './flow.js';
import { recoverGate } from './gates.js';
import { unapprovedFiles } from './pinning.js';
import type { Ending, StopSignal } from './ports.js';
import type { Resumption, Run } from './run.js';
import type { Step } from './step.js';
import { Task } from './task-board.js';
import { awaitRetry, endAttempt, endTask, launch, startAttempt, stopAttempt } from './tasks.js';

export function beginResumption(step: Step, ending: Ending | undefined): void {
  const { run } = step;
  const setup = ending ? [] : [...run.flows.values()].filter((flow) => flow.setupExports);
  setup.sort((a, b) => a.rank - b.rank);
  step.emit({ type: 'run_resume', setup: setup.map(({ node }) => node.id) });
  run.transient.resumption = {
    setup: setup.reverse(),
    files: ending ? 'intact' : 'unchecked',
    ending,
  };
}

function setupUnderWay(run: Run, { current }: Resumption): Task | undefined {
  return current && run.tasks.find(current.label);
}

export function cancelResumption(
  step: Step,
  resumption: Resumption,
  signal: StopSignal,
  reason: string,
): void {
  resumption.failure ??= { status: 'cancelled', reason };
  const task = setupUnderWay(step.run, resumption);
  if (task?.phase === 'running') stopAttempt(step, task, { status: 'cancelled', reason, signal });
  else if (task) endTask(step, task, 'cancelled', { failure: reason });
}

export function takeFileCheck(
  resumption: Resumption,
  { problem, gateFiles }: Pick<Resumption, 'gateFiles'> & { problem?: string },
): void {
  Object.assign(resumption, { files: 'intact', gateFiles });
  if (problem !== undefined) resumption.failure ??= { status: 'failed', reason: problem };
}

/** Says whether there was anything to do. */
export function advanceResumption(step: Step, resumption: Resumption): boolean {
  const { run } = step;
  const task = setupUnderWay(run, resumption);
  if (task?.phase === 'queued') startAttempt(step, task);
  if (task) return false;
  const flow = resumption.setup.pop();
  if (resumption.failure) {
    step.emit({ type: 'resume_failed', ...resumption.failure });
  } else if (flow) {
    resumption.current = new Task({ node: flow.node.id, role: 'setup' }, flow);
    startAttempt(step, resumption.current);
  } else if (resumption.files === 'intact') {
    run.transient.resumption = undefined;
    carryOn(step, resumption);
  } else {
    if (resumption.files === 'unchecked')
      step.commands.push({ type: 'check_files', gatePatterns: patternsToRecheck(run) });
    resumption.files = 'checking';
    return false;
  }
  return true;
}

/** A cancelled run that was killed before it could end has nothing to gain from ending first. */
function willReopen(run: Run): boolean {
  return run.ended || run.record.error?.cause === 'signal';
}

function patternsToRecheck(run: Run): [NodeId, readonly string[]][] {
  const approved = willReopen(run) ? [...run.flows.values()].filter((flow) => flow.approved) : [];
  return approved.flatMap(({ node }) => (node.gate?.files.length ? [[node.id, node.gate.files]] : []));
}

function carryOn(step: Step, resumption: Resumption): void {
  const { run } = step;
  const { ending } = resumption;
  if (willReopen(run)) reopen(step, resumption);
  run.unheeded = run.record.error;
  if (ending) step.emit({ type: 'error', status: ending.ending, cause: 'controller', reason: ending.reason });
  for (const task of run.tasks.all()) recover(step, task);
}

function reopen(step: Step, resumption: Resumption): void {
  const { run } = step;
  if (run.beyondResuming) return step.emit({ type: 'run_reopen', nodes: [], renew: [], only_doubts: true });
  const inDoubt = new Set([...run.doubtful].map((task) => task.flow));
  const flows = [...run.flows.values()];
  const nodes = flows
    .filter((flow) => flow.token === 'failed' && !inDoubt.has(flow))
    .map(({ node }) => node.id);
  const unfinished = flows.filter((flow) => flow.token === undefined || flow.token === 'failed');
  const renew = lapsedGatesBefore(step, unfinished, resumption);
  // With the time that it ran out of, it could only fail again.
  const freshTime = run.record.error?.cause === 'timeout' || undefined;
  step.emit({ type: 'run_reopen', nodes, renew, fresh_time: freshTime });
}

/** An approval stands until its gate's expiry, and only for the files that were approved. */
function lapsedGatesBefore(step: Step, unfinished: Flow[], { gateFiles }: Resumption): NodeId[] {
  const { run } = step;
  const before = new Set(unfinished);
  for (const flow of before) for (const edge of flow.node.incoming) before.add(run.flow(edge.from));
  const hasLapsed = ({ node, token, approved }: Flow): boolean => {
    if (token !== 'taken' || !approved || run.tasks.find(node.id)) return false;
    const files = gateFiles?.get(node.id) ?? approved.files;
    return approved.expires_at <= step.now || unapprovedFiles(run.graph, approved, files) !== undefined;
  };
  return [...before].filter(hasLapsed).map(({ node }) => node.id);
}

function recover(step: Step, task: Task): void {
  if (task.phase === 'queued') return;
  if (task.phase === 'backoff') return awaitRetry(step, task);
  if (task.flow.node.gate) return recoverGate(step, task);
  if (task.doubt) return launch(step, task);
  if (task.assumedDone) return assumeDone(step, task);
  if (task.runsOnce) return raiseDoubt(step, task);
  if (task.stop?.status === 'failed') return endAttempt(step, task, { cutOff: true });
  step.emit({ type: 'node_restart', ...task.name });
}
