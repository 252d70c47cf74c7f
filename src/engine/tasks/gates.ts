// A gate's visit: pin its files, ask, and once it is approved make sure that they are still the same.
import type { Formula } from '../../graph/formula.js';
import { asText } from '../../graph/json.js';
import type { Gate } from '../../graph/model.js';
import { messageOf } from '../../graph/refusal.js';
import type { Answer, Decision, FileHashes, GateRequest, Revocation } from '../ports.js';
import { whyOutdated } from '../resuming/outdated-requests.js';
import type { Step } from '../step.js';
import { environmentOf, valueOf } from '../values/scope.js';
import { haltOfTask } from './halt.js';
import { digestOf } from './pinning.js';
import type { Task } from './task-board.js';
import { endAttempt, endTask, hashGateFiles, launch } from './tasks.js';

function gateOf(task: Task): Gate {
  const { gate, id } = task.flow.node;
  if (!gate) throw new Error(`"${id}" is not a gate`);
  return gate;
}

/** An unanswered request passes on what it replaced, since no controller may have heard of it yet. */
function replacedBy({ run }: Step, task: Task): GateRequest['replaces'] {
  const { request: last, status } = run.record.node(task.name.node);
  const isSameVisit = task.name.role === 'renewal' || status === 'waiting' || task.decision !== undefined;
  const reason = isSameVisit ? whyOutdated(run, task.flow) : undefined;
  if (!last || reason === undefined) return undefined;
  return { round: (status === 'waiting' ? last.replaces?.round : undefined) ?? last.round, reason };
}

function request(step: Step, task: Task, files: FileHashes, latestExpiry: number): void {
  const { flow } = task;
  const gate = gateOf(task);
  const { scope } = environmentOf(step.run, { flow });
  const textOf = (formula: Formula | undefined, key: string) =>
    formula && asText(valueOf(formula, scope, `its ${key}`));
  let texts;
  try {
    texts = { message: textOf(gate.message, 'message'), show: textOf(gate.show, 'show') };
  } catch (error) {
    return endTask(step, task, 'failed', { failure: messageOf(error) });
  }
  const node = flow.node.id;
  const round = (step.run.record.node(node).request?.round ?? 0) + 1;
  const expiry = Math.min(step.now + gate.expiry, latestExpiry);
  step.emit({
    type: 'gate_request',
    node,
    round,
    ...texts,
    files,
    digest: digestOf(files),
    replaces: replacedBy(step, task),
    expires_at: expiry,
  });
  const isQuiet = task.stillness !== undefined && task.stillness === step.run.stillness;
  if (isQuiet && gate.files.length > 0) step.emit({ type: 'files_seen', node, quiet: true });
  step.run.transient.unsaved.add(task);
}

function open(step: Step, task: Task, decision: Decision, files: FileHashes, latestExpiry: number): void {
  const { id } = task.flow.node;
  const difference = step.run.pins.get(id)?.describeChanges(files);
  if (difference === undefined && whyOutdated(step.run, task.flow)) {
    // The run may have gone wrong since the decision, and then withdraws the new request.
    step.run.unheeded ??= {};
    return request(step, task, files, latestExpiry);
  }
  if (difference === undefined) return endAttempt(step, task, { output: decision });
  const failure = `${difference} after approval was requested`;
  step.emit({
    type: 'error',
    status: 'failed',
    cause: 'node',
    node: id,
    reason: `"${id}" failed: ${failure}`,
  });
  endTask(step, task, 'failed', { failure });
}

export function takeHashes(step: Step, task: Task, files: FileHashes, latestExpiry = Infinity): void {
  if (task.decision) open(step, task, task.decision, files, latestExpiry);
  else request(step, task, files, latestExpiry);
}

/** Picks a gate up where the last process left it. One that is about to be withdrawn is not asked again. */
export function recoverGate(step: Step, task: Task): void {
  if (task.decision) return followDecision(step, task, task.decision);
  const { run } = step;
  if (haltOfTask(run, task)) return;
  // Replacing a request whose time is up would keep it from ever expiring. If it was approved in time, `open` asks again.
  const hasTimeLeft = step.now < (run.record.node(task.name.node).request?.expires_at ?? 0);
  if (task.phase === 'waiting' && !(hasTimeLeft && whyOutdated(run, task.flow))) return launch(step, task);
  // No event says so, and after a crash the next resume finds the request outdated too.
  run.tasks.move(task, 'running');
  hashGateFiles(step, task, gateOf(task));
}

function followDecision(step: Step, task: Task, decision: Decision): void {
  if (decision.status === 'approved') return hashGateFiles(step, task, gateOf(task));
  const who = decision.by.length > 0 ? ` by ${decision.by.join(', ')}` : '';
  const rejection = `rejected${who}${decision.reason ? `: ${decision.reason}` : ''}`;
  const failure = decision.status === 'expired' ? 'expired with no decision' : rejection;
  endTask(step, task, decision.status, { failure, output: decision });
}

export function revoke(step: Step, { revoked: node, decision, used }: Revocation): void {
  const { tasks, transient } = step.run;
  const asking = tasks.find(node);
  if (asking) {
    step.commands.push({ type: 'stop', task: node, signal: 'SIGTERM' });
    transient.unsaved.delete(asking);
  }
  step.emit({ type: 'gate_decision', node, decision, used, revokes: true });
  followDecision(step, tasks.get(node), decision);
}

export function takeAnswer(step: Step, task: Task, answer: Answer): void {
  const node = task.flow.node.id;
  if ('revoked' in answer) {
    revoke(step, answer);
    // A gate that is part of the run's ending is not withdrawn, so it goes on waiting.
    if (task.flow.exempt && step.run.tasks.find(node) === task) launch(step, task);
    return;
  }
  if ('ending' in answer) {
    return step.emit({
      type: 'error',
      status: answer.ending,
      cause: 'controller',
      node,
      reason: answer.reason,
    });
  }
  step.emit({ type: 'gate_decision', node, ...answer });
  followDecision(step, task, answer.decision);
}
