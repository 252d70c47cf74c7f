// A task's attempts: starting one, stopping it, and what follows from its result.
import prettyMilliseconds from 'pretty-ms';
import type { Gate } from '../../graph/model.js';
import { messageOf } from '../../graph/refusal.js';
import type { EndStatus, NodeStop, TaskName } from '../events.js';
import type { AttemptResult } from '../ports.js';
import type { Run } from '../run.js';
import type { Step } from '../step.js';
import { writeProblem } from '../values/writes.js';
import { isOutOfTokens } from './assignment.js';
import { attemptOf } from './attempt.js';
import { isRetried, mayHaveWorked } from './exit-codes.js';
import { haltOf } from './halt.js';
import { hasOwnFiles } from './pinning.js';
import type { Task } from './task-board.js';

const latestTime = 8.64e15;

/** `allow_failure` covers only a failure that is the node's own. */
export function endTask(
  step: Step,
  task: Task,
  status: EndStatus,
  result: AttemptResult & { isUnclear?: boolean },
  isOwn = true,
): void {
  const { node, role, item } = task.name;
  const tolerated = status === 'failed' && isOwn && task.node.allowFailure && role !== 'compensation';
  // A resume repeats a tolerated item only if another has failed the whole node.
  const { failure: ofItems } = task.flow.fanOut ?? {};
  const isFinal = tolerated && (!ofItems || ofItems.tolerated);
  step.run.transient.unsaved.delete(task);
  step.emit({
    type: 'node_end',
    node,
    role,
    item,
    status,
    reason: result.failure,
    tolerated: tolerated || undefined,
    exit_code: result.exitCode,
    cut_off: result.cutOff,
    doubtful: ((result.cutOff ?? result.isUnclear) && task.runsOnce && !isFinal) || undefined,
    latency_ms: step.now - (task.startedAt ?? step.now),
    output: result.output,
    env: result.env,
    path: result.path,
    summary: result.summary,
    log: result.log,
    usage: result.usage,
  });
}

/** A setup node whose failure was tolerated may fail again. */
function mayFailAgain({ name, setup }: Task): boolean {
  return name.role === 'setup' && setup?.isTolerated === true;
}

function failResumption({ transient: { resumption } }: Run, task: Task, failure: string): void {
  if (resumption && !mayFailAgain(task))
    resumption.failure ??= {
      status: 'failed',
      reason: `setting up "${task.node.id}" again failed: ${failure}`,
    };
}

/** Hands a task that has been recorded as started to the runner or the controller. */
export function launch(step: Step, task: Task): void {
  const { body, label } = task;
  const request = body ? undefined : step.run.record.node(task.name.node).request;
  if (task.doubt) return void step.commands.push({ type: 'resolve', task: label, doubt: task.doubt });
  if (request) return void step.commands.push({ type: 'ask', task: label, request });
  if (!body) return endAttempt(step, task, { output: {} });
  try {
    const attempt = attemptOf(step.run, task, body);
    step.commands.push({ type: 'start', task: label, attempt, timeout: task.node.timeout });
  } catch (error) {
    // A new machine would lack what a setup node makes, so the resume cannot go on without it.
    if (step.run.transient.carriesFiles) failResumption(step.run, task, messageOf(error));
    endTask(step, task, 'failed', { failure: messageOf(error) });
  }
}

export function hashGateFiles(step: Step, task: Task, gate: Gate): void {
  const mustMatch = !task.decision && hasOwnFiles(step.run.graph, gate);
  task.stillness = step.run.stillness;
  step.commands.push({ type: 'hash', task: task.label, patterns: gate.files, mustMatch });
}

export function startAttempt(step: Step, task: Task, modifies?: string[]): void {
  const { gate } = task.node;
  const { node, role, item } = task.name;
  step.emit({
    type: 'node_start',
    node,
    role,
    item,
    attempt: task.attempts + 1,
    once: task.runsOnce || undefined,
    repeats: role === 'setup' ? task.setup?.number : undefined,
    modifies,
  });
  // A task that was not queued is on the board only now.
  const started = step.run.tasks.get(task.label);
  if (gate) hashGateFiles(step, started, gate);
  else if (task.hasEffect || modifies) step.run.transient.unsaved.add(started);
  else launch(step, started);
}

export function stopAttempt(step: Step, task: Task, stop: Omit<NodeStop, 'type' | keyof TaskName>): void {
  if (task.stop) return;
  step.emit({ type: 'node_stop', ...task.name, ...stop });
  step.commands.push({ type: 'stop', task: task.label, signal: stop.signal });
}

export function timeOut(step: Step, task: Task): void {
  const reason = `timed out after ${prettyMilliseconds(task.node.timeout ?? 0)}`;
  stopAttempt(step, task, { status: 'failed', reason, signal: 'SIGTERM' });
}

export function awaitRetry(step: Step, { label, due }: Task): void {
  step.commands.push({ type: 'alarm', time: due, stimulus: { type: 'retry_due', task: label } });
}

function retryLater(step: Step, task: Task, reason: string, { usage }: AttemptResult): void {
  const { delay, backoff, maxDelay = Infinity } = task.node.retry;
  const wait = Math.min(Math.round(delay * backoff ** (task.attempts - 1) || 0), maxDelay);
  const due = Math.min(step.now + wait, latestTime);
  step.emit({ type: 'retry', ...task.name, attempt: task.attempts, reason, due, usage });
  awaitRetry(step, task);
}

function isUnwanted(run: Run, { name, flow }: Task): boolean {
  return name.role !== 'compensation' && (haltOf(run, flow) ?? flow.fanOut?.failure) !== undefined;
}

export function endAttempt(step: Step, task: Task, result: AttemptResult): void {
  const { run } = step;
  const { node } = task;
  const { resumption } = run.transient;
  run.transient.effectIsUnsaved ||= task.hasEffect;
  const stop = result.cutOff ? task.stop : undefined;
  const mustWrite = node.writes.length > 0 && !task.name.role && !node.gate;
  const failure =
    stop?.reason ?? result.failure ?? (mustWrite ? writeProblem(run, task.flow, result.output) : undefined);
  if (failure === undefined) return endTask(step, task, 'succeeded', result);
  const isGivenUp = resumption ? resumption.failure : stop?.status === 'cancelled' || isUnwanted(run, task);
  const mayRetry =
    task.attempts < node.retry.maxAttempts &&
    isRetried(node.retry, result, stop !== undefined) &&
    !isOutOfTokens(run, task, result.usage);
  const isUnclear = task.runsOnce && mayHaveWorked(result);
  if (mayRetry && !isGivenUp && !isUnclear && !mayFailAgain(task))
    return retryLater(step, task, failure, result);
  failResumption(run, task, failure);
  endTask(step, task, stop?.status ?? 'failed', { ...result, failure, isUnclear });
}
