import type { TaskName } from './events.js';

/** What people and logs call a task. No two tasks that can be under way at once share one. */
export function labelOf({ node, role, item }: TaskName): string {
  const part = item === undefined ? node : `${node}[${item}]`;
  return role === undefined || role === 'renewal' ? part : `${part}:${role}`;
}
