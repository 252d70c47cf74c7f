// Whether a node's work is still wanted.
import type { NodeId } from '../../graph/model.js';
import { ancestorsOf } from '../../graph/topology.js';
import type { RunError } from '../events.js';
import type { NodeState } from '../flows/flow.js';
import type { StopSignal } from '../ports.js';
import type { Run } from '../run.js';
import type { Task } from './task-board.js';

export interface Halt {
  /** Short, since it stands beside every node that it holds up. */
  reason: string;
  culprit?: NodeId;
  /** A person asked for it, so even side effects are stopped. */
  signal?: StopSignal;
  /** The run is stale, aborted or no longer approved, so no side effect may start again. */
  isFinal?: boolean;
}

export function haltFor({ cause, node, status, reason, signal }: RunError): Halt {
  const short = cause === 'node' ? `"${node}" ${status === 'rejected' ? 'was ' : ''}${status}` : reason;
  return { reason: short, culprit: node, signal, isFinal: cause === 'controller' };
}

function isBehindLapsedGate({ graph, lapsed }: Run, { node }: NodeState): boolean {
  return lapsed.size > 0 && [...ancestorsOf(graph, node.id)].some((id) => lapsed.has(id));
}

/** A renewal is for the work behind its gate, so it outlives the branch that the gate was in. */
export function haltOfTask(run: Run, { name, nodeState }: Task): Halt | undefined {
  if (
    name.role === 'compensation' ||
    (name.role === 'renewal' && !run.record.error && run.control?.recovery?.phase !== 'stopping')
  )
    return undefined;
  return haltOf(run, nodeState);
}

export function haltOf(run: Run, nodeState: NodeState): Halt | undefined {
  const { error } = run.record;
  if (error && ((run.isRevoked && !nodeState.exempt) || isBehindLapsedGate(run, nodeState)))
    return { ...haltFor(error), isFinal: true };
  if (nodeState.exempt) return undefined;
  if (error) return haltFor(error);
  return nodeState.lane ? run.control?.haltOf(nodeState.lane) : run.heldBack.get(nodeState);
}
