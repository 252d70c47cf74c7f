// Taking up a replayed run: set the machine up again, check the files, then deal with what was left unfinished.
import { nodesBehind } from '../graph/behind.js';
import type { NodeId } from '../graph/model.js';
import type { RunReopen } from './events.js';
import type { NodeState } from './instance.js';
import type { Ending, StopSignal } from './ports.js';
import { hasWorkAhead } from './routing/lookahead.js';
import { failuresToRepeat } from './routing/router.js';
import { recount, unsettle } from './routing/tokens.js';
import type { Resumption, Run } from './run.js';
import { replaceResult, willReopen } from './setup-history.js';
import { beginLook, gatesBefore, owesLookBeforeWork } from './tasks/approval-check.js';
import { recoverGate, whyOutdated } from './tasks/gates.js';
import { awaitRetry, endAttempt, endTask, launch, startAttempt, stopAttempt } from './tasks/lifecycle.js';
import { Task } from './tasks/task.js';
import type { Transition } from './transition.js';
import { assumeDone, raiseDoubt } from './waits.js';

export function beginResumption(transition: Transition, ending: Ending | undefined): void {
  const { run } = transition;
  const setup = ending && run.graph.finally.length === 0 ? [] : run.setups.toRepeat();
  transition.emit({ type: 'run_resume', setup: setup.map(({ nodeState }) => nodeState.node.id) });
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
  transition: Transition,
  resumption: Resumption,
  signal: StopSignal,
  reason: string,
): void {
  resumption.failure ??= { status: 'cancelled', reason };
  const task = setupUnderWay(transition.run, resumption);
  if (task?.phase === 'running') stopAttempt(transition, task, { status: 'cancelled', reason, signal });
  else if (task) endTask(transition, task, 'cancelled', { failure: reason });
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
export function advanceResumption(transition: Transition, resumption: Resumption): boolean {
  const { run } = transition;
  const task = setupUnderWay(run, resumption);
  if (task?.phase === 'queued') startAttempt(transition, task);
  if (task) return false;
  if (run.transient.look) return false;
  if (resumption.setup.length > 0 && !resumption.failure && owesLookBeforeWork(transition)) {
    beginLook(transition);
    return false;
  }
  const setup = resumption.setup.pop();
  if (resumption.failure) {
    transition.emit({ type: 'resume_failed', ...resumption.failure });
  } else if (setup) {
    resumption.current = new Task({ node: setup.nodeState.node.id, role: 'setup' }, setup.nodeState);
    resumption.current.setup = setup;
    startAttempt(transition, resumption.current);
  } else if (resumption.files === 'intact') {
    run.transient.resumption = undefined;
    carryOn(transition, resumption);
  } else {
    if (resumption.files === 'unchecked')
      transition.commands.push({
        type: 'check_files',
        gatePatterns: resumption.ending ? [] : patternsToRecheck(run),
      });
    resumption.files = 'checking';
    return false;
  }
  return true;
}

function patternsToRecheck(run: Run): [NodeId, readonly string[]][] {
  const approved = willReopen(run)
    ? [...run.nodeStates.values()].filter((nodeState) => nodeState.approved)
    : [];
  return approved.flatMap(({ node }) => (node.gate?.files.length ? [[node.id, node.gate.files]] : []));
}

function carryOn(transition: Transition, resumption: Resumption): void {
  const { run } = transition;
  const { ending } = resumption;
  if (willReopen(run)) reopen(transition, resumption);
  run.pendingStop = {};
  if (ending)
    transition.emit({ type: 'error', status: ending.ending, cause: 'controller', reason: ending.reason });
  for (const task of run.tasks.all()) recover(transition, task);
  for (const nodeState of run.nodeStates.values())
    if (needsRenewal(run, nodeState))
      startAttempt(transition, new Task({ node: nodeState.node.id, role: 'renewal' }, nodeState));
}

/** Whether it is an open gate whose approval was for a text that no longer holds, with work left behind it. */
function needsRenewal(run: Run, nodeState: NodeState): boolean {
  const { id } = nodeState.node;
  const isOpen = nodeState.approved && nodeState.phase === 'settled' && nodeState.token === 'taken';
  if (!isOpen || run.tasks.find(id) || run.lapsed.has(id) || !whyOutdated(run, nodeState)) return false;
  const behind = nodesBehind(run.graph, id);
  const isUnderWay = run.tasks.all().some(({ name, body }) => body && !name.role && behind.has(name.node));
  return isUnderWay || hasWorkAhead(run.graph, run.record, id);
}

/** Besides what failed, the ending itself: handlers and `finally` nodes run again at the next one. */
function flowsToReopen(run: Run): NodeState[] {
  const inDoubt = new Set(
    [...run.doubtful].flatMap(({ nodeState, name }) => (name.item === undefined ? [nodeState] : [])),
  );
  const visitedSince = new Set(run.control?.resumePoint?.visited);
  const isTakenBack = (nodeState: NodeState): boolean => {
    if (run.control) return nodeState.entries === 0 || visitedSince.has(nodeState);
    if (nodeState.stage !== 'work' && (nodeState.exempt || nodeState.token === 'skipped')) return true;
    return nodeState.token === 'failed' && nodeState.failure?.status !== 'rejected';
  };
  const nodeStates = [...run.nodeStates.values()].filter(
    (nodeState) => nodeState.phase === 'settled' && !inDoubt.has(nodeState) && isTakenBack(nodeState),
  );
  return [...nodeStates, ...failuresToRepeat(run, nodeStates)];
}

function reopen(transition: Transition, resumption: Resumption): void {
  const { run } = transition;
  const { control, record } = run;
  if (!run.canReopen) {
    const renew = lapsedGatesBefore(
      transition,
      Array.from(run.doubtful, ({ nodeState }) => nodeState),
      resumption,
    );
    return transition.emit({ type: 'run_reopen', nodes: [], renew, only_doubts: true });
  }
  const nodeStates = flowsToReopen(run);
  const unfinished = [
    ...nodeStates,
    ...[...run.nodeStates.values()].filter(({ token }) => token === undefined || token === 'failed'),
  ];
  transition.emit({
    type: 'run_reopen',
    nodes: nodeStates.map(({ node }) => node.id),
    renew: lapsedGatesBefore(transition, unfinished, resumption).filter(
      (id) => !nodeStates.includes(run.nodeState(id)),
    ),
    // With the time that it ran out of, it could only fail again.
    fresh_time: [record.error?.cause, control?.recovery?.cause].includes('timeout') || undefined,
    writes_kept: control?.resumePoint?.writes,
  });
}

/** An approval stands until its gate's expiry, and only for the files that were approved. */
function lapsedGatesBefore(
  transition: Transition,
  unfinished: NodeState[],
  { gateFiles }: Resumption,
): NodeId[] {
  const { run } = transition;
  const before = new Set(unfinished);
  for (const nodeState of before)
    for (const edge of nodeState.node.incoming) before.add(run.nodeState(edge.from));
  // Control can also get behind a gate by a route that is no edge.
  for (const nodeState of run.control ? unfinished : [])
    for (const gate of gatesBefore(run, nodeState)) before.add(run.nodeState(gate));
  const hasLapsed = ({ node, token, approved }: NodeState): boolean => {
    if (token !== 'taken' || !approved || run.tasks.find(node.id)) return false;
    if (approved.expires_at <= transition.now || approved !== run.record.node(node.id).request) return true;
    const files = gateFiles?.get(node.id);
    return files !== undefined && run.pins.get(node.id)?.describeChanges(files) !== undefined;
  };
  return [...before].filter(hasLapsed).map(({ node }) => node.id);
}

function recover(transition: Transition, task: Task): void {
  if (task.phase === 'queued') return;
  if (task.phase === 'backoff') return awaitRetry(transition, task);
  if (task.node.gate) return recoverGate(transition, task);
  if (task.doubt) return launch(transition, task);
  if (task.assumedDone) return assumeDone(transition, task);
  if (task.runsOnce) return raiseDoubt(transition, task);
  if (task.stop?.status === 'failed') return endAttempt(transition, task, { cutOff: true });
  transition.emit({ type: 'node_restart', ...task.name });
}

// What it does to an ended run to take up its work again.

/** These are under way again as they were when they were cut off, which is what a crash leaves too. */
function reviveDoubtful(run: Run): void {
  for (const task of run.doubtful) {
    const { nodeState } = task;
    run.tasks.add(Object.assign(task, { phase: 'running', doubt: undefined }));
    if (task.name.role === 'compensation') continue;
    Object.assign(nodeState, {
      phase: 'active',
      token: undefined,
      exports: nodeState.inherited,
      failure: undefined,
    });
    nodeState.fanOut?.underWay.add(task);
  }
  run.doubtful.clear();
}

/** The items that succeeded are not run again. */
function reviveItems(nodeState: NodeState): void {
  if (!nodeState.fanOut?.items.length) return;
  Object.assign(nodeState, { phase: 'active', exports: nodeState.inherited });
  nodeState.fanOut.reopen();
}

/** How an earlier renewal ended is forgotten, or a refusal of this one would pass for old news. */
function askAgain(run: Run, gates: RunReopen['renew']): void {
  run.lapsed.clear();
  for (const node of gates) {
    const nodeState = run.nodeState(node);
    nodeState.failure = undefined;
    run.lapsed.add(node);
    run.tasks.add(new Task({ node, role: 'renewal' }, nodeState));
  }
}

export function applyReopen(run: Run, event: RunReopen): void {
  const nodeStates = event.nodes.map((id) => run.nodeState(id));
  run.ended = false;
  run.cleanup.isHurried = false;
  if (event.fresh_time) run.worked = 0;
  unsettle(nodeStates);
  reviveDoubtful(run);
  // Nobody is asked to approve a run that is over, so what lies behind a lapsed gate cannot be retried.
  if (event.only_doubts) return event.renew.forEach((gate) => run.lapsed.add(gate));

  run.setups.takeBack(run.windDownNumber++);
  run.cleanup.hasSucceeded = false;
  run.cleanup.routes.clear();
  run.cleanup.skipped.clear();
  run.cleanup.remaining = undefined;
  run.heldBack.clear();
  run.exported.forgetEnding();
  for (const nodeState of run.nodeStates.values())
    if (nodeState.phase !== 'active') Object.assign(nodeState, { exempt: false, handledFailure: undefined });
  for (const nodeState of nodeStates) {
    replaceResult(run, nodeState, nodeState.previousResult);
    reviveItems(nodeState);
  }
  for (const loop of run.loops.values()) {
    const isUnfinished = [...loop.members.values()].some(({ phase }) => phase !== 'settled');
    if (!isUnfinished && loop.phase !== 'stuck') continue;
    Object.assign(loop, { phase: loop.spending.passes > 0 ? 'open' : 'waiting', check: undefined });
    if (event.fresh_time) loop.spending.since = 0;
    if (loop.loop.timeout !== undefined) run.timedLoops.add(loop);
  }
  recount(run, run.nodeStates.values(), run.loops.values());
  askAgain(run, event.renew);
}
