// The parts of a node's work: its items and its compensations.
import type { NodeStatus } from '../engine/events.js';
import type { NodeRecord, WorkRecord } from '../engine/node-record.js';
import { labelOf } from '../engine/task-name.js';
import type { NodeId } from '../graph/model.js';

export type Labelled = [task: string, work: WorkRecord];

/** "5 items: 3 succeeded, 1 failed, 1 not started". */
export function itemTally(items: readonly WorkRecord[]): string {
  const counts = new Map<NodeStatus, number>();
  for (const { status } of items) counts.set(status, (counts.get(status) ?? 0) + 1);
  const parts = [...counts].map(
    ([status, count]) => `${count} ${status === 'pending' ? 'not started' : status}`,
  );
  return items.length === 0 ? 'no items' : `${itemCount(items.length)}: ${parts.join(', ')}`;
}

export function itemCount(count: number): string {
  return `${count} ${count === 1 ? 'item' : 'items'}`;
}

export function compensationsOf(node: NodeId, { compensations }: NodeRecord): Labelled[] {
  return [...(compensations ?? [])].map(([item, work]) => [
    labelOf({ node, item, role: 'compensation' }),
    work,
  ]);
}

/** Failed items stand for their node. */
export function ownFailuresOf(node: NodeId, work: NodeRecord): Labelled[] {
  const items = (work.items ?? []).flatMap((one, item): Labelled[] =>
    one.status === 'failed' ? [[labelOf({ node, item }), one]] : [],
  );
  return items.length === 0 && work.status === 'failed' ? [[node, work]] : items;
}

export function failedCompensationsOf(node: NodeId, work: NodeRecord): Labelled[] {
  return compensationsOf(node, work).filter(([, { status }]) => status === 'failed');
}
