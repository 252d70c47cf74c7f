// Comments and reviews as one list of commands, in the order they were written.
import { type Command, type Verb, parseCommands } from './commands.js';
import type { Author, Comment, Review, Thread } from './evidence.js';

export interface Statement extends Command {
  id: string;
  source: { kind: 'comment' | 'review'; id: number };
  author: Author;
  /** The author's login in lower case. */
  person: string;
  at: number;
  edited: boolean;
  review?: Review;
}

const REVIEW_VERBS: Partial<Record<Review['state'], Verb>> = {
  approved: 'approve',
  changes_requested: 'reject',
};

export function statementsIn({ comments, reviews }: Pick<Thread, 'comments' | 'reviews'>): Statement[] {
  return [
    ...comments.flatMap((comment) => attribute(parseCommands(comment.body), comment)),
    ...reviews.flatMap((review) => attribute(reviewCommands(review), review, review)),
  ].sort(
    (a, b) =>
      a.at - b.at || Number(!!a.review) - Number(!!b.review) || a.source.id - b.source.id || a.line - b.line,
  );
}

/** Commands in the body say what the review means, so it is not a bare command as well. But no edit hides an objection. */
function reviewCommands({ body, state }: Review): Command[] {
  const commands = parseCommands(body);
  const verb = REVIEW_VERBS[state];
  const speaking = verb === 'reject' ? commands.filter((command) => !letsRunGoOn(command)) : commands;
  if (speaking.length > 0 || !verb) return commands;
  return [{ verb, line: 0, fields: [], reason: body.replace(/\r\n/g, '\n').trim() || null }, ...commands];
}

function attribute(commands: Command[], written: Comment | Review, review?: Review): Statement[] {
  const { id, author, at, edited = false } = written;
  if (!author) return [];
  const source = { kind: review ? 'review' : 'comment', id } as const;
  const shared = { source, author, person: author.login.toLowerCase(), at, edited, review };
  return commands.map((command) => ({ ...command, ...shared, id: `${source.kind}:${id}:${command.line}` }));
}

export function letsRunGoOn({ verb }: Command): boolean {
  return verb !== 'reject' && verb !== 'abort';
}

/** The comment or review that holds the command with this id. */
export function sourceOf(commandId: string): string {
  return commandId.slice(0, commandId.lastIndexOf(':'));
}

/** Whether the review's own state says the same as the command. */
export function isReviewDecision({ review, verb }: Statement): boolean {
  return review !== undefined && REVIEW_VERBS[review.state] === verb;
}

/** A review with no command in its body. */
export function isPlainReview({ line }: Statement): boolean {
  return line === 0;
}
