// An `any` or quorum join that tolerated failures have put out of reach.
import { createHash } from 'node:crypto';
import prettyMilliseconds from 'pretty-ms';
import { messageOf } from '../../base/errors.js';
import { quotedList } from '../../base/text.js';
import type { Scope } from '../../graph/formula.js';
import type { Repetition } from '../../graph/model.js';
import type { InBranch } from '../events.js';
import type { NodeState } from '../instance.js';
import type { Run } from '../run.js';
import { planItems, readsItem } from '../tasks/fan-out.js';
import { block } from '../tasks/lifecycle.js';
import { haltOf } from '../tasks/task.js';
import type { Transition } from '../transition.js';
import { ask, environmentOf, valueOf } from '../values/scope.js';
import { type BudgetUsage, type Token, readinessOf, tokenOn } from './tokens.js';

function toleratedBefore(run: Run, { node }: NodeState): NodeState[] {
  const arrived = node.incoming.filter((edge) => tokenOn(run, edge) === 'taken');
  return arrived.map(({ from }) => run.nodeState(from)).filter(({ isTolerated }) => isTolerated);
}

export function isOutOfReach(run: Run, nodeState: NodeState): boolean {
  return readinessOf(nodeState) === 'fail' && !haltOf(run, nodeState);
}

export function failJoin(transition: Transition, nodeState: NodeState): void {
  const { id, incoming, trigger, allowFailure } = nodeState.node;
  const failed = quotedList(toleratedBefore(transition.run, nodeState).map(({ node }) => node.id));
  transition.emit({
    type: 'node_end',
    node: id,
    status: 'failed',
    reason: `it needs ${trigger.need} of its ${incoming.length} dependencies to succeed, but ${failed} failed`,
    tolerated: allowFailure || undefined,
    latency_ms: 0,
  });
}

/**
 * The tolerated failures that a resume repeats, since a join among `reopened` could otherwise only fail again. One that
 * another node has already gone on from stays as it is.
 */
export function failuresToRepeat(run: Run, reopened: readonly NodeState[]): NodeState[] {
  const pending = new Set(reopened);
  const isUnused = ({ node }: NodeState) => node.outgoing.every(({ to }) => pending.has(run.nodeState(to)));
  const causes = reopened
    .filter((join) => readinessOf(join) === 'fail')
    .flatMap((join) => toleratedBefore(run, join).filter(({ loop }) => !loop || loop === join.loop));
  return [...new Set(causes)].filter(
    (nodeState) => nodeState.isRepeatable && !pending.has(nodeState) && isUnused(nodeState),
  );
}

// Whether a node whose dependencies have spoken runs, is skipped or is blocked.

function dependenciesWith(run: Run, nodeState: NodeState, token: Token): string[] {
  return nodeState.node.incoming.filter((edge) => tokenOn(run, edge) === token).map((edge) => edge.from);
}

function skipForDependencies(transition: Transition, nodeState: NodeState): void {
  const { id, incoming, trigger } = nodeState.node;
  const causes = dependenciesWith(transition.run, nodeState, 'skipped');
  const skips = `${quotedList(causes)} ${causes.length === 1 ? 'was' : 'were'} skipped`;
  const reason = causes.length === incoming.length ? skips : `${skips}, so ${trigger.need} cannot succeed`;
  transition.emit({ type: 'node_skip', node: id, status: 'skipped', reason, causes });
}

function blockForDependencies(transition: Transition, nodeState: NodeState): void {
  const causes = dependenciesWith(transition.run, nodeState, 'failed');
  const reason = `${quotedList(causes)} did not succeed`;
  transition.emit({ type: 'node_skip', node: nodeState.node.id, status: 'blocked', reason, causes });
}

/** Throws if a guard has no answer. */
function admitIfSelected(transition: Transition, nodeState: NodeState): void {
  const { run } = transition;
  const { id, when, forEach } = nodeState.node;
  if (!when && !forEach) return transition.emit({ type: 'node_ready', node: id });
  const evalContext = { nodeState, exports: run.inheritedBy(nodeState) };
  const itemGuard = when && forEach && readsItem(when, evalContext) ? when : undefined;
  if (when && !itemGuard) {
    const { holds, trace } = ask(when, environmentOf(run, evalContext).scope, `"${id}"`);
    const reason = `its condition was false: ${when.text.trim()}`;
    if (!holds)
      return transition.emit({
        type: 'node_skip',
        node: id,
        status: 'skipped',
        reason,
        causes: [],
        ...trace,
      });
    transition.emit({
      type: 'edge_selected',
      from: dependenciesWith(run, nodeState, 'taken'),
      to: id,
      ...trace,
    });
  }
  transition.emit({
    ...(forEach && planItems(run, forEach.items, evalContext, itemGuard)),
    type: 'node_ready',
    node: id,
  });
}

export function admit(transition: Transition, nodeState: NodeState): void {
  const readiness = readinessOf(nodeState);
  const halt = haltOf(transition.run, nodeState);
  if (readiness === 'skip') return skipForDependencies(transition, nodeState);
  if (halt) return block(transition, nodeState, halt);
  if (readiness === 'block') return blockForDependencies(transition, nodeState);
  try {
    admitIfSelected(transition, nodeState);
  } catch (error) {
    const reason = messageOf(error);
    transition.emit({ type: 'error', status: 'failed', cause: 'guard', node: nodeState.node.id, reason });
    block(transition, nodeState, { reason });
  }
}

// What both kinds of loop ask after a pass.

/** A loop in which no body runs takes no time, so its timeout would never come. */
const mostIdlePasses = 1000;

/** Throws if `exit_when` or `progress` has no value. */
export function checkLoop(
  transition: Transition,
  loop: Repetition,
  pass: number,
  scope: Scope,
  where?: InBranch,
): void {
  const owner = `the loop "${loop.id}"`;
  if (!loop.exitWhen) throw new Error(`the exit_when of ${owner} is not an expression that can be evaluated`);
  const { holds, trace } = ask(loop.exitWhen, scope, owner);
  const value =
    !holds && loop.progress && JSON.stringify(valueOf(loop.progress, scope, `the progress of ${owner}`));
  const progress = value ? createHash('sha256').update(value).digest('hex') : undefined;
  if (loop.maxIterations === undefined) transition.idlePasses++;
  transition.emit({ type: 'loop_check', loop: loop.id, pass, holds, progress, ...trace, ...where });
}

/** Why the loop may not go on, if it may not. `isAtLimit` says that its passes are used up. */
export function exhaustionOf(
  transition: Transition,
  loop: Repetition,
  spending: BudgetUsage,
  isAtLimit: boolean,
): string | undefined {
  const { timeout = Infinity, maxTokens = Infinity, maxIterations } = loop;
  const causes = [
    isAtLimit && `it has had its ${maxIterations} ${maxIterations === 1 ? 'pass' : 'passes'}`,
    spending.stalled && 'its progress was the same two passes running',
    spending.tokens >= maxTokens && `it has used ${spending.tokens} of its ${maxTokens} tokens`,
    transition.run.workedBy(transition.now) - spending.since >= timeout &&
      `it timed out after ${prettyMilliseconds(timeout)}`,
    transition.idlePasses > mostIdlePasses && 'it goes round without running anything',
  ];
  const cause = causes.find(Boolean);
  return cause ? `the loop "${loop.id}" is exhausted: ${cause}` : undefined;
}
