// A gate's visit: pin its files, ask, and once it is approved make sure that they are still the same.
import { messageOf } from '../../base/errors.js';
import { asText } from '../../base/json.js';
import type { Expression } from '../../graph/formula.js';
import type { Gate } from '../../graph/model.js';
import type { Answer, Decision, FileHashes, GateRequest, Revocation } from '../ports.js';
import { whyOutdated } from '../resuming/outdated-requests.js';
import type { Transition } from '../step.js';
import { environmentOf, valueOf } from '../values/scope.js';
import { haltOfTask } from './halt.js';
import { digestOf } from './pinning.js';
import type { Task } from './task-board.js';
import { endAttempt, endTask, hashGateFiles, launch } from './tasks.js';

function gateOf(task: Task): Gate {
  const { gate, id } = task.nodeState.node;
  if (!gate) throw new Error(`"${id}" is not a gate`);
  return gate;
}

/** An unanswered request passes on what it replaced, since no controller may have heard of it yet. */
function replacedBy({ run }: Transition, task: Task): GateRequest['replaces'] {
  const { request: last, status } = run.record.node(task.name.node);
  const isSameVisit = task.name.role === 'renewal' || status === 'waiting' || task.decision !== undefined;
  const reason = isSameVisit ? whyOutdated(run, task.nodeState) : undefined;
  if (!last || reason === undefined) return undefined;
  return { round: (status === 'waiting' ? last.replaces?.round : undefined) ?? last.round, reason };
}

function request(transition: Transition, task: Task, files: FileHashes, latestExpiry: number): void {
  const { nodeState } = task;
  const gate = gateOf(task);
  const { scope } = environmentOf(transition.run, { nodeState });
  const textOf = (formula: Expression | undefined, key: string) =>
    formula && asText(valueOf(formula, scope, `its ${key}`));
  let texts;
  try {
    texts = { message: textOf(gate.message, 'message'), show: textOf(gate.show, 'show') };
  } catch (error) {
    return endTask(transition, task, 'failed', { failure: messageOf(error) });
  }
  const node = nodeState.node.id;
  const round = (transition.run.record.node(node).request?.round ?? 0) + 1;
  const expiry = Math.min(transition.now + gate.expiry, latestExpiry);
  transition.emit({
    type: 'gate_request',
    node,
    round,
    ...texts,
    files,
    digest: digestOf(files),
    replaces: replacedBy(transition, task),
    expires_at: expiry,
  });
  const isQuiet = task.stillness !== undefined && task.stillness === transition.run.stillness;
  if (isQuiet && gate.files.length > 0) transition.emit({ type: 'files_seen', node, quiet: true });
  transition.run.transient.unsaved.add(task);
}

function open(
  transition: Transition,
  task: Task,
  decision: Decision,
  files: FileHashes,
  latestExpiry: number,
): void {
  const { id } = task.nodeState.node;
  const difference = transition.run.pins.get(id)?.describeChanges(files);
  if (difference === undefined && whyOutdated(transition.run, task.nodeState)) {
    // The run may have gone wrong since the decision, and then withdraws the new request.
    transition.run.pendingStop ??= {};
    return request(transition, task, files, latestExpiry);
  }
  if (difference === undefined) return endAttempt(transition, task, { output: decision });
  const failure = `${difference} after approval was requested`;
  transition.emit({
    type: 'error',
    status: 'failed',
    cause: 'node',
    node: id,
    reason: `"${id}" failed: ${failure}`,
  });
  endTask(transition, task, 'failed', { failure });
}

export function takeHashes(
  transition: Transition,
  task: Task,
  files: FileHashes,
  latestExpiry = Infinity,
): void {
  if (task.decision) open(transition, task, task.decision, files, latestExpiry);
  else request(transition, task, files, latestExpiry);
}

/** Picks a gate up where the last process left it. One that is about to be withdrawn is not asked again. */
export function recoverGate(transition: Transition, task: Task): void {
  if (task.decision) return followDecision(transition, task, task.decision);
  const { run } = transition;
  if (haltOfTask(run, task)) return;
  // Replacing a request whose time is up would keep it from ever expiring. If it was approved in time, `open` asks again.
  const hasTimeLeft = transition.now < (run.record.node(task.name.node).request?.expires_at ?? 0);
  if (task.phase === 'waiting' && !(hasTimeLeft && whyOutdated(run, task.nodeState)))
    return launch(transition, task);
  // No event says so, and after a crash the next resume finds the request outdated too.
  run.tasks.move(task, 'running');
  hashGateFiles(transition, task, gateOf(task));
}

function followDecision(transition: Transition, task: Task, decision: Decision): void {
  if (decision.status === 'approved') return hashGateFiles(transition, task, gateOf(task));
  const who = decision.by.length > 0 ? ` by ${decision.by.join(', ')}` : '';
  const rejection = `rejected${who}${decision.reason ? `: ${decision.reason}` : ''}`;
  const failure = decision.status === 'expired' ? 'expired with no decision' : rejection;
  endTask(transition, task, decision.status, { failure, output: decision });
}

export function revoke(transition: Transition, { revoked: node, decision, used }: Revocation): void {
  const { tasks, transient } = transition.run;
  const asking = tasks.find(node);
  if (asking) {
    transition.commands.push({ type: 'stop', task: node, signal: 'SIGTERM' });
    transient.unsaved.delete(asking);
  }
  transition.emit({ type: 'gate_decision', node, decision, used, revokes: true });
  followDecision(transition, tasks.get(node), decision);
}

export function takeAnswer(transition: Transition, task: Task, answer: Answer): void {
  const node = task.nodeState.node.id;
  if ('revoked' in answer) {
    revoke(transition, answer);
    // A gate that is part of the run's ending is not withdrawn, so it goes on waiting.
    if (task.nodeState.exempt && transition.run.tasks.find(node) === task) launch(transition, task);
    return;
  }
  if ('ending' in answer) {
    return transition.emit({
      type: 'error',
      status: answer.ending,
      cause: 'controller',
      node,
      reason: answer.reason,
    });
  }
  transition.emit({ type: 'gate_decision', node, ...answer });
  followDecision(transition, task, answer.decision);
}
