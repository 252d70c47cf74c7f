// A router decides which node runs next. There are two: dag.ts runs a node once its dependencies have settled, and
// spec.ts follows a Graph Spec's routes. The rest of the engine knows only this interface. Below it is what both share:
// admitting a node, and judging a loop after a pass.
import { createHash } from 'node:crypto';
import prettyMilliseconds from 'pretty-ms';
import { messageOf } from '../../base/errors.js';
import { quotedList } from '../../base/text.js';
import type { NodeId, Repetition, Scope } from '../../graph/model.js';
import type { EndStatus, InBranch, NodeSkip, RecoveryBegin, RunEvent } from '../events.js';
import type { Trouble } from '../failures.js';
import type { GraphInstance, NodeState } from '../instance.js';
import type { Failure } from '../ports.js';
import { planItems, readsItem } from '../tasks/fan-out.js';
import { block } from '../tasks/lifecycle.js';
import { type Halt, findHalt } from '../tasks/task.js';
import type { Transition } from '../transition.js';
import type { Exports } from '../values/exports.js';
import { ask, buildEnvironment, evaluateOrExplain } from '../values/scope.js';
import { type BudgetUsage, type Token, judgeReadiness, tokenOn } from './tokens.js';

/** A timeout that is running. */
export interface Deadline {
  /** When it is up, in the run's working time. */
  at: number;
  expire(): void;
}

/** A routing policy. The methods that take a transition, `deadlines` aside, return true if they did something. */
export interface Router {
  /** Brings the router's own state up to date with an event, after the rest of the engine has applied it. */
  apply(event: RunEvent): void;
  /** A side effect has started in a graph that this one calls. */
  noteInnerEffect(): void;

  /** Stops or closes a parallel group whose outcome is known. This is done even while a gate renews its approval. */
  settleGroups(transition: Transition): boolean;
  /** Takes the next step towards making a node ready. */
  advance(transition: Transition): boolean;
  /** Begins graph-wide recovery, if the graph has a route for this trouble. */
  recover(transition: Transition, trouble: Trouble): boolean;
  /** Takes the next step towards the run's verdict, once nothing is under way. */
  conclude(transition: Transition): boolean;
  /** The timeouts of loops and groups. With `onlyNew`, only those that began since the last such call. */
  deadlines(transition: Transition, onlyNew: boolean): Iterable<Deadline>;
  readonly hasDeadlines: boolean;
  readonly recovery?: Recovery;
  /** The failure for which the latest exceptional route was taken. */
  readonly handledFailure?: Failure;

  /** The variables and PATH entries that earlier nodes hand down to the node. */
  inheritedExports(nodeState: NodeState): Exports;
  /** The loops that the node is in, innermost first. */
  loopsAround(nodeState: NodeState): readonly { loop: Repetition; budget: BudgetUsage }[];
  /** The pass of the innermost loop around the node, from 1. */
  iteration(nodeState: NodeState): number | undefined;
  /** Tells the node's current visit from its others. */
  visitKey(nodeState: NodeState): number[] | undefined;
  /** The scopes of the branches that the node is in, outermost first. The last one holds its writes. */
  scopes(nodeState: NodeState): readonly string[] | undefined;
  /** Where the node's writes sort among the other writes to a field. */
  writeOrder(nodeState: NodeState): number[];
  /** Whether the router decides what follows from this failure, so that it does not end the run at once. */
  handlesFailure(nodeState: NodeState, status: EndStatus): boolean;
  /** Why the node's work is no longer wanted although the run goes on, if that is so. */
  findHalt(nodeState: NodeState): Halt | undefined;
  /** The status of a node that was halted before it started. */
  readonly statusWhenHalted: NodeSkip['status'];

  /** Whether there is a point from which a resume can take up the work again. */
  readonly canReopen: boolean;
  /** Whether a cancelled run that was killed before it could end is reopened as if it had ended. */
  readonly reopensAfterSignal: boolean;
  /** How many writes to the state a reopened run keeps, if it does not keep all. */
  readonly writesKept?: number;
  /** The nodes whose results a resume takes back, if they have settled. */
  nodesToReopen(): NodeState[];
  /** Whether a resume would take back work that the node starts now. */
  isWindingDown(nodeState: NodeState): boolean;
  /** The open gates that the node is behind, for a policy in which the edges alone do not show them. */
  gatesBeforeByRoute(nodeState: NodeState): NodeId[];
}

/** Graph-wide recovery, which a run takes at most once. */
export type Recovery = RecoveryBegin & { phase: 'stopping' | 'taken' | 'rejoined' };

function toleratedBefore(instance: GraphInstance, { node }: NodeState): NodeState[] {
  const arrived = node.incoming.filter((edge) => tokenOn(instance, edge) === 'taken');
  return arrived.map(({ from }) => instance.nodeState(from)).filter(({ isTolerated }) => isTolerated);
}

/** Fails an `any` or quorum join that tolerated failures have put out of reach. */
function failJoin(transition: Transition, nodeState: NodeState): void {
  const { id, incoming, trigger, allowFailure } = nodeState.node;
  const failed = quotedList(toleratedBefore(transition.instance, nodeState).map(({ node }) => node.id));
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
export function failuresToRepeat(instance: GraphInstance, reopened: readonly NodeState[]): NodeState[] {
  const pending = new Set(reopened);
  const isUnused = ({ node }: NodeState) =>
    node.outgoing.every(({ to }) => pending.has(instance.nodeState(to)));
  const causes = reopened
    .filter((join) => judgeReadiness(join) === 'fail')
    .flatMap((join) => toleratedBefore(instance, join).filter(({ loop }) => !loop || loop === join.loop));
  return [...new Set(causes)].filter(
    (nodeState) => nodeState.isRepeatable && !pending.has(nodeState) && isUnused(nodeState),
  );
}

function dependenciesWith(instance: GraphInstance, nodeState: NodeState, token: Token): string[] {
  return nodeState.node.incoming.filter((edge) => tokenOn(instance, edge) === token).map((edge) => edge.from);
}

function skipForDependencies(transition: Transition, nodeState: NodeState): void {
  const { id, incoming, trigger } = nodeState.node;
  const causes = dependenciesWith(transition.instance, nodeState, 'skipped');
  const skips = `${quotedList(causes)} ${causes.length === 1 ? 'was' : 'were'} skipped`;
  const reason = causes.length === incoming.length ? skips : `${skips}, so ${trigger.need} cannot succeed`;
  transition.emit({ type: 'node_skip', node: id, status: 'skipped', reason, causes });
}

function blockForDependencies(transition: Transition, nodeState: NodeState): void {
  const causes = dependenciesWith(transition.instance, nodeState, 'failed');
  const reason = `${quotedList(causes)} did not succeed`;
  transition.emit({ type: 'node_skip', node: nodeState.node.id, status: 'blocked', reason, causes });
}

/** Throws if a guard has no answer. */
function admitIfSelected(transition: Transition, nodeState: NodeState): void {
  const { instance } = transition;
  const { id, when, forEach } = nodeState.node;
  if (!when && !forEach) return transition.emit({ type: 'node_ready', node: id });
  const context = { nodeState, exports: instance.router.inheritedExports(nodeState) };
  const itemGuard = when && forEach && readsItem(when, context) ? when : undefined;
  const hasAnswered = when?.seesUnfinishedWork && nodeState.wasAdmitted && nodeState.stage === 'work';
  if (when && !itemGuard && !hasAnswered) {
    const { holds, trace } = ask(when, buildEnvironment(instance, context).scope, `"${id}"`);
    const reason = when.skipReason ?? `its condition was false: ${when.text.trim()}`;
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
      from: dependenciesWith(instance, nodeState, 'taken'),
      to: id,
      ...trace,
    });
  }
  const plan = forEach && planItems(instance, forEach.items, context, itemGuard);
  transition.emit({
    ...(plan && (instance.run.share?.selectItems(nodeState, plan) ?? plan)),
    type: 'node_ready',
    node: id,
  });
}

/** Decides whether the next node whose tokens are in runs, is skipped or is blocked. Returns true if there was one. */
export function admitNext(transition: Transition): boolean {
  const nodeState = transition.instance.decidable.first;
  if (nodeState) admit(transition, nodeState);
  return nodeState !== undefined;
}

function admit(transition: Transition, nodeState: NodeState): void {
  const readiness = judgeReadiness(nodeState);
  const halt = findHalt(transition.instance, nodeState);
  if (readiness === 'skip') return skipForDependencies(transition, nodeState);
  if (halt) return block(transition, nodeState, halt);
  if (readiness === 'fail') return failJoin(transition, nodeState);
  if (readiness === 'block') return blockForDependencies(transition, nodeState);
  try {
    admitIfSelected(transition, nodeState);
  } catch (error) {
    const reason = messageOf(error);
    transition.fail('guard', reason, { node: nodeState.node.id });
    block(transition, nodeState, { reason });
  }
}

/** A loop in which no body runs takes no time, so its timeout would never come. */
const mostIdlePasses = 1000;
/** Tokens that are not spent never run out. One such pass proves little, since a call to a model can fail. */
const mostPassesWithoutTokens = 3;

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
    !holds &&
    loop.progress &&
    JSON.stringify(evaluateOrExplain(loop.progress, scope, `the progress of ${owner}`));
  const progress = value ? createHash('sha256').update(value).digest('hex') : undefined;
  if (loop.maxIterations === undefined) transition.idlePasses++;
  transition.emit({ type: 'loop_check', loop: loop.id, pass, holds, progress, ...trace, ...where });
}

/** Says why the loop may not go on, if it may not. `isAtLimit` says that its passes are used up. */
export function describeExhaustion(
  transition: Transition,
  loop: Repetition,
  budget: BudgetUsage,
  isAtLimit: boolean,
): string | undefined {
  const { timeout = Infinity, maxTokens = Infinity, maxIterations } = loop;
  const hasOnlyTokens = maxTokens < Infinity && timeout === Infinity && maxIterations === undefined;
  const causes = [
    isAtLimit && `it has had its ${maxIterations} ${maxIterations === 1 ? 'pass' : 'passes'}`,
    budget.stalled && 'its progress was the same two passes running',
    budget.tokens >= maxTokens && `it has used ${budget.tokens} of its ${maxTokens} tokens`,
    transition.run.workedBy(transition.now) - budget.since >= timeout &&
      `it timed out after ${prettyMilliseconds(timeout)}`,
    hasOnlyTokens &&
      budget.passesWithoutTokens >= mostPassesWithoutTokens &&
      `its only bound is max_tokens, and its last ${budget.passesWithoutTokens} passes spent or reported no tokens`,
    transition.idlePasses > mostIdlePasses && 'it goes round without running anything',
  ];
  const cause = causes.find(Boolean);
  return cause ? `the loop "${loop.id}" is exhausted: ${cause}` : undefined;
}
