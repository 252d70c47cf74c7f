// Taking up a replayed run: set the machine up again, check the files, then deal with what was left unfinished.
import { nodesBehind } from '../../graph/behind.js';
import type { NodeId } from '../../graph/model.js';
import type { Flow } from '../flows/flow.js';
import { failuresToRepeat } from '../flows/joins.js';
import type { Ending, StopSignal } from '../ports.js';
import type { Resumption, Run } from '../run.js';
import type { Step } from '../step.js';
import { assumeDone, raiseDoubt } from '../tasks/doubts.js';
import { recoverGate } from '../tasks/gates.js';
import { beginLook, gatesBefore, owesLookBeforeWork } from '../tasks/looking.js';
import { hasWorkAhead } from '../tasks/revocation.js';
import { Task } from '../tasks/task-board.js';
import { awaitRetry, endAttempt, endTask, launch, startAttempt, stopAttempt } from '../tasks/tasks.js';
import { whyOutdated } from './outdated-requests.js';
import { willReopen } from './setup-history.js';

export function beginResumption(step: Step, ending: Ending | undefined): void {
  const { run } = step;
  const setup = ending && run.graph.finally.length === 0 ? [] : run.setups.toRepeat();
  step.emit({ type: 'run_resume', setup: setup.map(({ flow }) => flow.node.id) });
  run.transient.resumption = {
    setup: setup.reverse(),
    files: 'unchecked',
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
  // A run that ends at once has only `finally` nodes left, and they make do with what there is.
  if (problem !== undefined && !resumption.ending)
    resumption.failure ??= { status: 'failed', reason: problem };
}

/** Says whether there was anything to do. */
export function advanceResumption(step: Step, resumption: Resumption): boolean {
  const { run } = step;
  const task = setupUnderWay(run, resumption);
  if (task?.phase === 'queued') startAttempt(step, task);
  if (task) return false;
  if (run.transient.look) return false;
  if (resumption.setup.length > 0 && !resumption.failure && owesLookBeforeWork(step)) {
    beginLook(step);
    return false;
  }
  const setup = resumption.setup.pop();
  if (resumption.failure) {
    step.emit({ type: 'resume_failed', ...resumption.failure });
  } else if (setup) {
    resumption.current = new Task({ node: setup.flow.node.id, role: 'setup' }, setup.flow);
    resumption.current.setup = setup;
    startAttempt(step, resumption.current);
  } else if (resumption.files === 'intact') {
    run.transient.resumption = undefined;
    carryOn(step, resumption);
  } else {
    if (resumption.files === 'unchecked')
      step.commands.push({
        type: 'check_files',
        gatePatterns: resumption.ending ? [] : patternsToRecheck(run),
      });
    resumption.files = 'checking';
    return false;
  }
  return true;
}

function patternsToRecheck(run: Run): [NodeId, readonly string[]][] {
  const approved = willReopen(run) ? [...run.flows.values()].filter((flow) => flow.approved) : [];
  return approved.flatMap(({ node }) => (node.gate?.files.length ? [[node.id, node.gate.files]] : []));
}

function carryOn(step: Step, resumption: Resumption): void {
  const { run } = step;
  const { ending } = resumption;
  if (willReopen(run)) reopen(step, resumption);
  run.unheeded = {};
  if (ending) step.emit({ type: 'error', status: ending.ending, cause: 'controller', reason: ending.reason });
  for (const task of run.tasks.all()) recover(step, task);
  for (const flow of run.flows.values())
    if (needsRenewal(run, flow)) startAttempt(step, new Task({ node: flow.node.id, role: 'renewal' }, flow));
}

/** Whether it is an open gate whose approval was for a text that no longer holds, with work left behind it. */
function needsRenewal(run: Run, flow: Flow): boolean {
  const { id } = flow.node;
  const isOpen = flow.approved && flow.phase === 'settled' && flow.token === 'taken';
  if (!isOpen || run.tasks.find(id) || run.lapsed.has(id) || !whyOutdated(run, flow)) return false;
  const behind = nodesBehind(run.graph, id);
  const isUnderWay = run.tasks.all().some(({ name, body }) => body && !name.role && behind.has(name.node));
  return isUnderWay || hasWorkAhead(run.graph, run.record, id);
}

/** Besides what failed, the ending itself: handlers and `finally` nodes run again at the next one. */
function flowsToReopen(run: Run): Flow[] {
  const inDoubt = new Set(
    [...run.doubtful].flatMap(({ flow, name }) => (name.item === undefined ? [flow] : [])),
  );
  const visitedSince = new Set(run.control?.setback?.visited);
  const isTakenBack = (flow: Flow): boolean => {
    if (run.control) return flow.entries === 0 || visitedSince.has(flow);
    if (flow.stage !== 'work' && (flow.exempt || flow.token === 'skipped')) return true;
    return flow.token === 'failed' && flow.failure?.status !== 'rejected';
  };
  const flows = [...run.flows.values()].filter(
    (flow) => flow.phase === 'settled' && !inDoubt.has(flow) && isTakenBack(flow),
  );
  return [...flows, ...failuresToRepeat(run, flows)];
}

function reopen(step: Step, resumption: Resumption): void {
  const { run } = step;
  const { control, record } = run;
  if (!run.canReopen) {
    const renew = lapsedGatesBefore(
      step,
      Array.from(run.doubtful, ({ flow }) => flow),
      resumption,
    );
    return step.emit({ type: 'run_reopen', nodes: [], renew, only_doubts: true });
  }
  const flows = flowsToReopen(run);
  const unfinished = [
    ...flows,
    ...[...run.flows.values()].filter(({ token }) => token === undefined || token === 'failed'),
  ];
  step.emit({
    type: 'run_reopen',
    nodes: flows.map(({ node }) => node.id),
    renew: lapsedGatesBefore(step, unfinished, resumption).filter((id) => !flows.includes(run.flow(id))),
    // With the time that it ran out of, it could only fail again.
    fresh_time: [record.error?.cause, control?.recovery?.cause].includes('timeout') || undefined,
    writes_kept: control?.setback?.writes,
  });
}

/** An approval stands until its gate's expiry, and only for the files that were approved. */
function lapsedGatesBefore(step: Step, unfinished: Flow[], { gateFiles }: Resumption): NodeId[] {
  const { run } = step;
  const before = new Set(unfinished);
  for (const flow of before) for (const edge of flow.node.incoming) before.add(run.flow(edge.from));
  // Control can also get behind a gate by a route that is no edge.
  for (const flow of run.control ? unfinished : [])
    for (const gate of gatesBefore(run, flow)) before.add(run.flow(gate));
  const hasLapsed = ({ node, token, approved }: Flow): boolean => {
    if (token !== 'taken' || !approved || run.tasks.find(node.id)) return false;
    if (approved.expires_at <= step.now || approved !== run.record.node(node.id).request) return true;
    const files = gateFiles?.get(node.id);
    return files !== undefined && run.pins.get(node.id)?.describeChanges(files) !== undefined;
  };
  return [...before].filter(hasLapsed).map(({ node }) => node.id);
}

function recover(step: Step, task: Task): void {
  if (task.phase === 'queued') return;
  if (task.phase === 'backoff') return awaitRetry(step, task);
  if (task.node.gate) return recoverGate(step, task);
  if (task.doubt) return launch(step, task);
  if (task.assumedDone) return assumeDone(step, task);
  if (task.runsOnce) return raiseDoubt(step, task);
  if (task.stop?.status === 'failed') return endAttempt(step, task, { cutOff: true });
  step.emit({ type: 'node_restart', ...task.name });
}
