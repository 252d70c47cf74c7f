// An `any` or quorum join that tolerated failures have put out of reach.
import { quotedList } from '../../base/text.js';
import type { Run } from '../run.js';
import type { Transition } from '../step.js';
import { haltOf } from '../tasks/halt.js';
import type { NodeState } from './flow.js';
import { tokenOn } from './propagation.js';
import { readinessOf } from './tokens.js';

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
