// An `any` or quorum join that tolerated failures have put out of reach.
import { quotedList } from '../phrases.js';
import type { Run } from '../run.js';
import type { Step } from '../step.js';
import { haltOf } from '../tasks/halt.js';
import type { Flow } from './flow.js';
import { tokenOn } from './propagation.js';
import { readinessOf } from './tokens.js';

function toleratedBefore(run: Run, { node }: Flow): Flow[] {
  const arrived = node.incoming.filter((edge) => tokenOn(run, edge) === 'taken');
  return arrived.map(({ from }) => run.flow(from)).filter(({ isTolerated }) => isTolerated);
}

export function isOutOfReach(run: Run, flow: Flow): boolean {
  return readinessOf(flow) === 'fail' && !haltOf(run, flow);
}

export function failJoin(step: Step, flow: Flow): void {
  const { id, incoming, trigger, allowFailure } = flow.node;
  const failed = quotedList(toleratedBefore(step.run, flow).map(({ node }) => node.id));
  step.emit({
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
export function failuresToRepeat(run: Run, reopened: readonly Flow[]): Flow[] {
  const pending = new Set(reopened);
  const isUnused = ({ node }: Flow) => node.outgoing.every(({ to }) => pending.has(run.flow(to)));
  const causes = reopened
    .filter((join) => readinessOf(join) === 'fail')
    .flatMap((join) => toleratedBefore(run, join).filter(({ loop }) => !loop || loop === join.loop));
  return [...new Set(causes)].filter((flow) => flow.isRepeatable && !pending.has(flow) && isUnused(flow));
}
