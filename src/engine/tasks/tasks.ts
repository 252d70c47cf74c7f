// A task's attempts: starting one, stopping it, and what follows from its result.
import prettyMilliseconds from 'pretty-ms';
import { messageOf } from '../../base/errors.js';
import type { Gate } from '../../graph/model.js';
import type { EndStatus, NodeStop, TaskName } from '../events.js';
import type { AttemptResult } from '../ports.js';
import type { Run } from '../run.js';
import type { Transition } from '../step.js';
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
  transition: Transition,
  task: Task,
  status: EndStatus,
  result: AttemptResult & { isUnclear?: boolean },
  isOwn = true,
): void {
  const { node, role, item } = task.name;
  const tolerated = status === 'failed' && isOwn && task.node.allowFailure && role !== 'compensation';
  // A resume repeats a tolerated item only if another has failed the whole node.
  const { failure: ofItems } = task.nodeState.fanOut ?? {};
  const isFinal = tolerated && (!ofItems || ofItems.tolerated);
  transition.run.transient.unsaved.delete(task);
  transition.emit({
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
    latency_ms: transition.now - (task.startedAt ?? transition.now),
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
export function launch(transition: Transition, task: Task): void {
  const { body, label } = task;
  const request = body ? undefined : transition.run.record.node(task.name.node).request;
  if (task.doubt) return void transition.commands.push({ type: 'resolve', task: label, doubt: task.doubt });
  if (request) return void transition.commands.push({ type: 'ask', task: label, request });
  if (!body) return endAttempt(transition, task, { output: {} });
  try {
    const attempt = attemptOf(transition.run, task, body);
    transition.commands.push({ type: 'start', task: label, attempt, timeout: task.node.timeout });
  } catch (error) {
    // A new machine would lack what a setup node makes, so the resume cannot go on without it.
    if (transition.run.transient.carriesFiles) failResumption(transition.run, task, messageOf(error));
    endTask(transition, task, 'failed', { failure: messageOf(error) });
  }
}

export function hashGateFiles(transition: Transition, task: Task, gate: Gate): void {
  const mustMatch = !task.decision && hasOwnFiles(transition.run.graph, gate);
  task.stillness = transition.run.stillness;
  transition.commands.push({ type: 'hash', task: task.label, patterns: gate.files, mustMatch });
}

export function startAttempt(transition: Transition, task: Task, modifies?: string[]): void {
  const { gate } = task.node;
  const { node, role, item } = task.name;
  transition.emit({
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
  const started = transition.run.tasks.get(task.label);
  if (gate) hashGateFiles(transition, started, gate);
  else if (task.hasEffect || modifies) transition.run.transient.unsaved.add(started);
  else launch(transition, started);
}

export function stopAttempt(
  transition: Transition,
  task: Task,
  stop: Omit<NodeStop, 'type' | keyof TaskName>,
): void {
  if (task.stop) return;
  transition.emit({ type: 'node_stop', ...task.name, ...stop });
  transition.commands.push({ type: 'stop', task: task.label, signal: stop.signal });
}

export function timeOut(transition: Transition, task: Task): void {
  const reason = `timed out after ${prettyMilliseconds(task.node.timeout ?? 0)}`;
  stopAttempt(transition, task, { status: 'failed', reason, signal: 'SIGTERM' });
}

export function awaitRetry(transition: Transition, { label, due }: Task): void {
  transition.commands.push({ type: 'alarm', time: due, stimulus: { type: 'retry_due', task: label } });
}

function retryLater(transition: Transition, task: Task, reason: string, { usage }: AttemptResult): void {
  const { delay, backoff, maxDelay = Infinity } = task.node.retry;
  const wait = Math.min(Math.round(delay * backoff ** (task.attempts - 1) || 0), maxDelay);
  const due = Math.min(transition.now + wait, latestTime);
  transition.emit({ type: 'retry', ...task.name, attempt: task.attempts, reason, due, usage });
  awaitRetry(transition, task);
}

function isUnwanted(run: Run, { name, nodeState }: Task): boolean {
  return name.role !== 'compensation' && (haltOf(run, nodeState) ?? nodeState.fanOut?.failure) !== undefined;
}

export function endAttempt(transition: Transition, task: Task, result: AttemptResult): void {
  const { run } = transition;
  const { node } = task;
  const { resumption } = run.transient;
  run.transient.effectIsUnsaved ||= task.hasEffect;
  const stop = result.cutOff ? task.stop : undefined;
  const mustWrite = node.writes.length > 0 && !task.name.role && !node.gate;
  const failure =
    stop?.reason ??
    result.failure ??
    (mustWrite ? writeProblem(run, task.nodeState, result.output) : undefined);
  if (failure === undefined) return endTask(transition, task, 'succeeded', result);
  const isGivenUp = resumption ? resumption.failure : stop?.status === 'cancelled' || isUnwanted(run, task);
  const mayRetry =
    task.attempts < node.retry.maxAttempts &&
    isRetried(node.retry, result, stop !== undefined) &&
    !isOutOfTokens(run, task, result.usage);
  const isUnclear = task.runsOnce && mayHaveWorked(result);
  if (mayRetry && !isGivenUp && !isUnclear && !mayFailAgain(task))
    return retryLater(transition, task, failure, result);
  failResumption(run, task, failure);
  endTask(transition, task, stop?.status ?? 'failed', { ...result, failure, isUnclear });
}
