// What each event does to a run, whether it has just happened or is being replayed.
import { enterEnding, noteRoute } from './cleanup.js';
import { applyToControl } from './control/apply.js';
import type { RunError, RunEvent } from './events.js';
import { FanOut } from './fan-out.js';
import { haltFor } from './halt.js';
import { exitLoop, openPass, recount } from './propagation.js';
import { reopen } from './reopening.js';
import { noteRouteFrom, takeEnd, takeSkip, takeUsage } from './results.js';
import type { Run } from './run.js';
import { Task } from './task-board.js';
import { labelOf } from './task-name.js';

export function apply(run: Run, event: RunEvent): void {
  // The time for which no process had the run is not working time.
  if (event.type !== 'run_resume') run.worked = run.workedBy(event.at);
  run.lastEventAt = event.at;
  run.record.apply(event);
  applyToRun(run, event);
  applyToNodes(run, event);
  applyToTask(run, event);
  if (run.control) applyToControl(run, run.control, event);
}

function applyToRun(run: Run, event: RunEvent): void {
  switch (event.type) {
    case 'run_start': {
      const roots = [...run.flows.values()].filter(({ node }) => node.incoming.length === 0);
      return recount(run, roots, run.loops.values());
    }
    case 'error':
      return takeError(run, event);
    case 'run_resume':
      for (const task of run.tasks.all()) if (task.name.role === 'setup') run.tasks.remove(task);
      return;
    case 'run_reopen':
      return reopen(run, event);
    case 'run_end':
      run.ended = true;
      return;
    case 'state_delta': {
      const first = run.unwritten.first;
      return first && run.unwritten.delete(first);
    }
    default:
  }
}

function applyToNodes(run: Run, event: RunEvent): void {
  const loop = 'loop' in event && event.loop !== undefined ? run.loops.get(event.loop) : undefined;
  switch (event.type) {
    case 'node_ready': {
      const flow = run.flow(event.node);
      const inherited = run.inheritedBy(flow);
      run.decidable.delete(flow);
      flow.phase = 'active';
      flow.called = false;
      flow.failure = undefined;
      flow.inherited = flow.exports = inherited;
      if (!event.items) return void run.tasks.add(new Task({ node: event.node }, flow));
      flow.fanOut = new FanOut(run, flow, event);
      return flow.fanOut.fill();
    }
    case 'node_skip':
      return takeSkip(run, event);
    case 'node_end':
      return takeEnd(run, event);
    case 'edge_selected':
      if (['handler', 'finally'].includes(run.flow(event.to).node.trigger.kind) && event.route)
        enterEnding(run, event);
      return;
    case 'loop_pass':
      return loop && openPass(run, loop, event.pass);
    case 'loop_check':
      if (loop) loop.check = event;
      return loop?.spending.noteCheck(event);
    case 'loop_exit':
      return loop && exitLoop(run, loop);
    default:
  }
}

function applyToTask(run: Run, event: RunEvent): void {
  const { tasks } = run;
  switch (event.type) {
    case 'node_start': {
      const { node, role, item } = event;
      const label = labelOf(event);
      const undoes = run.cleanup.compensable.get(label);
      const task = tasks.find(label) ?? tasks.add(new Task({ node, role, item }, run.flow(node), undoes));
      if (role === 'compensation') run.cleanup.compensable.delete(task.label);
      run.beyondResuming ||= role === 'compensation';
      task.attempts = event.attempt;
      task.stop = undefined;
      task.startedAt ??= event.at;
      return tasks.move(task, 'running');
    }
    case 'retry':
      takeUsage(run, event);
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
    default:
  }
}

/** The attempt that died is made again under its own number, so that a crash uses up no retry. */
function restart(run: Run, task: Task): void {
  task.attempts--;
  task.restarted = true;
  run.tasks.move(task, 'queued');
}

function takeError(run: Run, event: RunError): void {
  const { cause, status, node, reason } = event;
  run.unheeded = haltFor(event);
  run.cleanup.isHurried ||= cause === 'signal';
  run.beyondResuming ||=
    ['controller', 'steps', 'check'].includes(cause) || !['failed', 'cancelled'].includes(status);
  if (node !== undefined) run.failures.delete(run.flow(node));
  if (node !== undefined && cause === 'node') noteRouteFrom(run, run.flow(node), reason);
  const loop = run.loops.get(event.loop ?? '');
  if (!loop) return;
  loop.phase = 'stuck';
  run.dueLoops.delete(loop);
  if (cause === 'loop')
    noteRoute(run, loop.loop.onExhausted?.name, 'on_exhausted', { node: loop.loop.id, reason });
}
