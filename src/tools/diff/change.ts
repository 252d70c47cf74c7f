/** The most dangerous first. */
const topics = ['gate', 'policy', 'effect', 'failure', 'secret', 'budget', 'route', 'other'] as const;

export type Topic = (typeof topics)[number];
/** With `changes`, only a person can tell which way it goes. */
export type Direction = 'loosens' | 'changes' | 'tightens';

export interface Change {
  topic: Topic;
  direction: Direction;
  /** Such as `node "build"`. */
  subject: string;
  text: string;
}

export function named(kind: string, name: string): string {
  return `${kind} "${name}"`;
}

export function mostDangerousFirst(changes: readonly Change[]): Change[] {
  const rank = ({ topic, direction }: Change) =>
    topics.indexOf(topic) +
    (direction === 'tightens' ? topics.length : 0) +
    (direction === 'loosens' ? 0 : 0.5);
  return changes.toSorted((a, b) => rank(a) - rank(b));
}
