import type { TaskName } from './events.js';

/** What people and logs call a task. No two tasks that can be under way at once share one. */
export function labelOf({ node, role, item }: TaskName): string {
  const part = item === undefined ? node : `${node}[${item}]`;
  return role === undefined || role === 'renewal' ? part : `${part}:${role}`;
}

/** The reverse of `labelOf`. */
export function taskNamed(label: string): TaskName {
  const [, node = label, item, role] =
    /^(.+?)(?:\[(0|[1-9]\d*)\])?(?::(setup|compensation))?$/s.exec(label) ?? [];
  return { node, item: item === undefined ? undefined : Number(item), role: role as TaskName['role'] };
}

export function describeFailure(
  node: string,
  status: 'failed' | 'rejected' | 'expired',
  reason: string,
): string {
  return `"${node}" ${{ failed: 'failed: ', rejected: 'was ', expired: '' }[status]}${reason}`;
}
