// A task's attempts: starting one, stopping it, and what follows from its result.
import prettyMilliseconds from 'pretty-ms';
import { messageOf } from '../graph/refusal.js';
import { attemptOf } from './attempt.js';
import type { EndStatus, NodeStop } from './events.js';
import type { AttemptResult } from './ports.js';
import type { Task } from './run.js';
import type { Step } from './step.js';
import { writeProblem } from './writes.js';

export function endTask(step: Step, task: Task, status: EndStatus, result: AttemptResult): void {
  const { id } = task.flow.node;
  const { failure: reason, exitCode, cutOff, ...products } = result;
  const latency = step.now - (step.run.record.node(id).startedAt ?? step.now);
  const facts = { reason, exit_code: exitCode, cut_off: cutOff, latency_ms: latency };
  step.emit({ type: 'node_end', node: id, status, ...facts, ...products });
}

export function startBody(step: Step, task: Task): void {
  const { id, body, timeout } = task.flow.node;
  if (!body) return endAttempt(step, task, { output: {} });
  try {
    step.commands.push({ type: 'start', task: id, attempt: attemptOf(step.run, task, body), timeout });
  } catch (error) {
    endTask(step, task, 'failed', { failure: messageOf(error) });
  }
}

export function stopAttempt(step: Step, task: Task, stop: Omit<NodeStop, 'type' | 'node'>): void {
  if (task.stop) return;
  const { id } = task.flow.node;
  step.emit({ type: 'node_stop', node: id, ...stop });
  step.commands.push({ type: 'stop', task: id, signal: stop.signal });
}

export function timeOut(step: Step, task: Task): void {
  const reason = `timed out after ${prettyMilliseconds(task.flow.node.timeout ?? 0)}`;
  stopAttempt(step, task, { status: 'failed', reason, signal: 'SIGTERM' });
}

function retryLater(step: Step, task: Task, reason: string): void {
  const { id, retry } = task.flow.node;
  const attempt = task.attempts;
  const due = Math.min(step.now + Math.round(retry.delay * retry.backoff ** (attempt - 1) || 0), 8.64e15);
  step.emit({ type: 'retry', node: id, attempt, reason, due });
  step.commands.push({ type: 'alarm', time: due, stimulus: { type: 'retry_due', task: id, attempt } });
}

export function endAttempt(step: Step, task: Task, result: AttemptResult): void {
  const { node } = task.flow;
  const stop = result.cutOff ? task.stop : undefined;
  const failure = stop?.reason ?? result.failure ?? writeProblem(step.run, node, result.output);
  if (failure === undefined) return endTask(step, task, 'succeeded', result);
  const mayRetry = task.attempts < node.retry.maxAttempts && !step.run.record.error;
  if (mayRetry) retryLater(step, task, failure);
  else endTask(step, task, stop?.status ?? 'failed', { ...result, failure });
}
