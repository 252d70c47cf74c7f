// What has happened to one node, from the journal alone.
import type { Json } from '../graph/json.js';
import type { NodeEnd, NodeStatus, RunEvent, TaskName } from './events.js';
import type { GateRequest, Usage } from './ports.js';

/** A node's own work, one of its items, or a compensation. */
export interface WorkRecord {
  status: NodeStatus;
  /** In its last visit. For a node with items, the most that one took. */
  attempts: number;
  /** Why it did not succeed. */
  reason?: string;
  startedAt?: number;
  endedAt?: number;
  output?: Json;
  exitCode?: number;
  log?: string;
  summary?: string;
}

export interface NodeRecord extends WorkRecord {
  /** Times started, retries aside. */
  visits: number;
  /** A gate's latest. */
  request?: GateRequest;
  /** For `for_each`, in its last visit. An item that never started is `pending`, and one left out `skipped`. */
  items?: WorkRecord[];
  /** By item; a node without items has its own under undefined. */
  compensations?: Map<number | undefined, WorkRecord>;
  /** Over all of its visits and attempts. */
  usage?: Usage;
}

const noResult = {
  reason: undefined,
  output: undefined,
  exitCode: undefined,
  log: undefined,
  summary: undefined,
};

export function reopenNode(node: NodeRecord): void {
  Object.assign(node, noResult, { status: 'pending' });
}

function workOf(node: NodeRecord, { role, item }: TaskName): WorkRecord {
  if (role !== 'compensation') return (item === undefined ? undefined : node.items?.[item]) ?? node;
  const work = node.compensations?.get(item) ?? { status: 'pending', attempts: 0 };
  node.compensations = (node.compensations ?? new Map<number | undefined, WorkRecord>()).set(item, work);
  return work;
}

/** A node with items stands as they do. */
function markUnderWay(node: NodeRecord, name: TaskName, status: NodeStatus, reason?: string): void {
  Object.assign(workOf(node, name), { status, reason });
  if (name.item === undefined || name.role) return;
  const isAnyInDoubt = node.status === 'in_doubt' && node.items?.some((item) => item.status === 'in_doubt');
  if (!isAnyInDoubt) Object.assign(node, { status, reason });
}

function end(node: NodeRecord, event: NodeEnd & { at: number }): void {
  const { status, reason, output, log, summary, role, exit_code: exitCode, at: endedAt } = event;
  const wentWrong = status === 'failed' || status === 'cancelled';
  // Work done again for a node that had succeeded leaves it so, unless a person has now said no.
  if (role === 'setup') node.output = wentWrong ? node.output : output;
  else if (role === 'renewal' && wentWrong) node.status = 'succeeded';
  else Object.assign(workOf(node, event), { status, reason, output, log, summary, exitCode, endedAt });
}

export function applyToNode(node: NodeRecord, event: RunEvent): void {
  if ('usage' in event && event.usage) {
    node.usage = {
      input_tokens: (node.usage?.input_tokens ?? 0) + event.usage.input_tokens,
      output_tokens: (node.usage?.output_tokens ?? 0) + event.usage.output_tokens,
    };
  }
  switch (event.type) {
    case 'node_ready': {
      if (!event.items) return;
      const leftOut = new Set(event.left_out);
      node.items = event.items.map((_, item) => ({
        status: leftOut.has(item) ? 'skipped' : 'pending',
        attempts: 0,
      }));
      Object.assign(node, { status: 'running', visits: node.visits + 1, attempts: 1, startedAt: event.at });
      return;
    }
    case 'node_start': {
      if (event.role === 'setup' || event.role === 'renewal') return;
      const work = workOf(node, event);
      markUnderWay(node, event, 'running');
      work.attempts = event.attempt;
      if (event.attempt === 1) Object.assign(work, { startedAt: event.at, endedAt: undefined });
      if (work === node) node.visits += Number(event.attempt === 1);
      else if (!event.role) node.attempts = Math.max(node.attempts, event.attempt);
      return;
    }
    case 'node_skip':
      return void Object.assign(node, noResult, {
        status: event.status,
        reason: event.reason,
        items: undefined,
      });
    case 'node_end':
      return end(node, event);
    case 'gate_request':
      return void Object.assign(node, { status: 'waiting', request: event });
    case 'gate_decision':
      return markUnderWay(node, event, 'running');
    case 'node_doubt':
      return markUnderWay(node, event, 'in_doubt', event.reason);
    case 'doubt_resolved':
      return markUnderWay(node, event, 'running');
    default:
  }
}
