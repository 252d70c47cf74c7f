// What each event does to a run, whether it has just happened or is being replayed.
import { isObject } from '../graph/json.js';
import type { NodeEnd, RunEvent, RunReopen } from './events.js';
import { withExports, withSetupExports } from './exports.js';
import type { Flow } from './flow.js';
import { recount, settle, unsettle } from './propagation.js';
import type { Run } from './run.js';
import { Task } from './task-board.js';

export function apply(run: Run, event: RunEvent): void {
  // The time for which no process had the run is not working time.
  if (event.type !== 'run_resume') run.worked = run.workedBy(event.at);
  run.lastEventAt = event.at;
  run.record.apply(event);
  applyToRun(run, event);
  applyToTask(run, event);
}

function applyToRun(run: Run, event: RunEvent): void {
  switch (event.type) {
    case 'run_start':
      return recount(run, run.flows.values());
    case 'node_ready': {
      const flow = run.flow(event.node);
      run.decidable.delete(flow);
      flow.phase = 'active';
      flow.exports = run.inheritedBy(flow);
      run.tasks.add(new Task({ node: event.node }, flow));
      return;
    }
    case 'node_skip': {
      const flow = run.flow(event.node);
      const task = run.tasks.find(event.node);
      if (task) run.tasks.remove(task);
      flow.exports = run.inheritedBy(flow);
      return settle(run, flow, event.status === 'skipped' ? 'skipped' : 'failed');
    }
    case 'state_delta': {
      const flow = run.flow(event.node);
      run.unwritten.get(flow)?.delete(event.field);
      if (run.unwritten.get(flow)?.size === 0) run.unwritten.delete(flow);
      return;
    }
    case 'error':
      run.unheeded = event;
      run.beyondResuming ||= event.cause === 'controller' || !['failed', 'cancelled'].includes(event.status);
      if (event.node) run.failures.delete(run.flow(event.node));
      return;
    case 'run_resume':
      for (const task of run.tasks.all()) if (task.name.role === 'setup') run.tasks.remove(task);
      return;
    case 'run_reopen':
      return reopen(run, event);
    case 'run_end':
      run.ended = true;
      return;
    default:
  }
}

function applyToTask(run: Run, event: RunEvent): void {
  const { tasks } = run;
  switch (event.type) {
    case 'node_start': {
      const { node, role } = event;
      if (role === 'setup' && event.attempt === 1) tasks.add(new Task({ node, role }, run.flow(node)));
      const task = tasks.get(event);
      Object.assign(task, {
        attempts: event.attempt,
        stop: undefined,
        startedAt: task.startedAt ?? event.at,
      });
      return tasks.move(task, 'running');
    }
    case 'retry':
      Object.assign(tasks.get(event), { due: event.due, restarted: false });
      return tasks.move(tasks.get(event), 'backoff');
    case 'node_stop':
      tasks.get(event).stop = event;
      return;
    case 'gate_request':
      return tasks.move(tasks.get(event), 'waiting');
    case 'gate_decision':
      tasks.get(event).decision = event.decision;
      return tasks.move(tasks.get(event), 'running');
    case 'node_restart':
      return restart(run, tasks.get(event));
    case 'node_doubt':
      tasks.get(event).doubt = event;
      return tasks.move(tasks.get(event), 'waiting');
    case 'doubt_resolved': {
      const task = Object.assign(tasks.get(event), {
        doubt: undefined,
        assumedDone: event.action === 'assume-done',
      });
      return task.assumedDone ? tasks.move(task, 'running') : restart(run, task);
    }
    case 'node_end':
      return end(run, tasks.get(event), event);
    default:
  }
}

/** The attempt that died is made again under its own number, so that a crash uses up no retry. */
function restart(run: Run, task: Task): void {
  task.attempts--;
  task.restarted = true;
  run.tasks.move(task, 'queued');
}

function end(run: Run, task: Task, event: NodeEnd): void {
  const { flow } = task;
  const { node } = flow;
  const succeeded = event.status === 'succeeded';
  run.tasks.remove(task);
  if (event.doubtful) run.doubtful.add(task);
  if (succeeded && node.setup) Object.assign((flow.setupExports ??= { latest: event }), { latest: event });
  if (event.role === 'setup') return;

  if (succeeded && node.gate) flow.approved = run.record.node(node.id).request;
  flow.failure = succeeded ? undefined : { status: event.status, reason: event.reason ?? '' };
  const goesOn = succeeded || event.tolerated === true;
  if (!goesOn && !run.record.error) run.failures.add(flow);
  if (event.role === 'renewal') return;

  if (succeeded) noteWrites(run, flow, event);
  flow.exports =
    succeeded && flow.setupExports
      ? withSetupExports(flow.exports, flow.rank, flow.setupExports)
      : withExports(flow.exports, flow.rank, event);
  settle(run, flow, goesOn ? 'taken' : 'failed');
}

/** A node that is assumed done has supplied nothing. */
function noteWrites(run: Run, flow: Flow, { output }: NodeEnd): void {
  const supplied = flow.node.writes.filter(({ name }) => isObject(output) && Object.hasOwn(output, name));
  if (supplied.length > 0) run.unwritten.set(flow, new Set(supplied.map(({ name }) => name)));
}

function reopen(run: Run, event: RunReopen): void {
  run.ended = false;
  if (event.fresh_time) run.worked = 0;
  unsettle(
    run,
    event.nodes.map((id) => run.flow(id)),
  );
  // These are under way again as they were when they were cut off, which is what a crash leaves too.
  for (const task of run.doubtful) {
    Object.assign(task.flow, { phase: 'active', token: undefined, exports: run.inheritedBy(task.flow) });
    run.tasks.add(Object.assign(task, { phase: 'running', doubt: undefined }));
  }
  run.doubtful.clear();
  recount(run, run.flows.values());
  for (const node of event.renew) run.tasks.add(new Task({ node, role: 'renewal' }, run.flow(node)));
}
