import type { TaskName } from './events.js';

/** What people and logs call a task. No two tasks that can be under way at once share one. */
export function labelOf({ node, role }: TaskName): string {
  return role === 'setup' ? `${node}:setup` : node;
}
