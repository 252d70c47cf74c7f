// What it does to an ended run to take up its work again.
import type { RunReopen } from '../events.js';
import type { NodeState } from '../flows/flow.js';
import { recount, unsettle } from '../flows/propagation.js';
import type { Run } from '../run.js';
import { Task } from '../tasks/task-board.js';
import { replaceResult } from '../values/moment.js';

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

export function reopen(run: Run, event: RunReopen): void {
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
