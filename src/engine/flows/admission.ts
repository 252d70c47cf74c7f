// Whether a node whose dependencies have spoken runs, is skipped or is blocked.
import { messageOf } from '../../base/errors.js';
import { quotedList } from '../../base/text.js';
import type { Run } from '../run.js';
import type { Transition } from '../step.js';
import { haltOf } from '../tasks/halt.js';
import { block } from '../tasks/stopping.js';
import { ask } from '../values/guards.js';
import { environmentOf } from '../values/scope.js';
import type { NodeState } from './flow.js';
import { planItems, readsItem } from './items.js';
import { tokenOn } from './propagation.js';
import { type Token, readinessOf } from './tokens.js';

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
