// Comments and reviews as one list of commands, in the order they were written.
import { type CommentCommand, type Verb, parseCommands } from './commands.js';
import type { Author, Comment, Review, Thread } from './evidence.js';

/** One command for one gate. */
export interface Statement extends Omit<CommentCommand, 'verb'> {
  /** `withdraw` takes the author's approval back. */
  verb: Verb | 'withdraw';
  id: string;
  source: { kind: 'comment' | 'review'; id: number };
  author: Author;
  /** The author's login in lower case. */
  person: string;
  at: number;
  edited: boolean;
  review?: Review;
}

/** What the thread's requests say about a word in a command. */
export interface GateNames {
  isGate(name: string): boolean;
  wasWaitingAt(name: string, statement: Statement): boolean;
}

const REVIEW_VERBS: Partial<Record<Review['state'], Verb>> = {
  approved: 'approve',
  changes_requested: 'reject',
};

/** A thread is judged once for each of its requests, and parsing is the dear part. */
const parsed = new WeakMap<Comment | Review, Statement[]>();

export function statementsIn(
  { comments, reviews }: Pick<Thread, 'comments' | 'reviews'>,
  names: GateNames,
): Statement[] {
  return [...comments, ...reviews]
    .flatMap((written) => {
      const statements = parsed.get(written) ?? parse(written);
      parsed.set(written, statements);
      return statements;
    })
    .sort(
      (a, b) =>
        a.at - b.at ||
        // Within a second the order is unknown. With reviews first, a comment can withdraw an approving one.
        Number(!a.review) - Number(!b.review) ||
        a.source.id - b.source.id ||
        a.line - b.line,
    )
    .flatMap((statement) => interpret(statement, names));
}

function parse(written: Comment | Review): Statement[] {
  const { id, author, at, body, edited = false } = written;
  if (!author) return [];
  const review = 'state' in written ? written : undefined;
  const source = { kind: review ? 'review' : 'comment', id } as const;
  const shared = { source, author, person: author.login.toLowerCase(), at, edited, review };
  const commands = review ? reviewCommands(review) : parseCommands(body);
  return commands.map((command) => ({ ...command, ...shared, id: `${source.kind}:${id}:${command.line}` }));
}

/** Commands in the body say what the review means, so it is not a bare command as well. But no edit hides an objection. */
function reviewCommands({ body, state }: Review): CommentCommand[] {
  const commands = parseCommands(body);
  const verb = REVIEW_VERBS[state];
  const speaking =
    verb === 'reject' ? commands.filter((command) => !letsRunGoOn(command) && !command.nearMiss) : commands;
  if (speaking.length > 0 || !verb) return commands;
  return [{ verb, line: 0, fields: [], reason: body.replace(/\r\n/g, '\n').trim() || null }, ...commands];
}

/** Settles what depends on the gates' names: whether "cancel" is a gate, and whether the reason lists more gates. */
function interpret(statement: Statement, names: GateNames): Statement[] {
  const { verb, target, reason, fields, withdraws } = statement;
  if (target === undefined || verb === 'retry' || verb === 'assume-done') return [statement];
  const words = (reason ?? '')
    .toLowerCase()
    .split(/[\s,]+/)
    .map((word) => word.replace(/[.:;!]+$/, ''))
    .filter((word) => word && word !== 'and');
  if (withdraws && target === 'cancel' && !names.isGate(target))
    return [{ ...statement, verb: 'withdraw', target: undefined }];

  const end = words.findIndex((word) => !names.wasWaitingAt(word, statement));
  const [gates, rest] = end < 0 ? [words, []] : [words.slice(0, end), words.slice(end)];
  const isWithdrawal = verb === 'approve' && (rest[0] === 'cancel' || (withdraws && target !== 'cancel'));
  const commit = rest.length === 1 && /^[0-9a-f]{7,40}$/.test(rest[0] ?? '') ? rest.pop() : undefined;
  const isList = gates.length > 0 && fields.length === 0 && (rest.length === 0 || isWithdrawal);
  const first: Statement = isWithdrawal ? { ...statement, verb: 'withdraw' } : statement;
  if (!isList) return [first];
  return [...new Set([target, ...gates])].map((gate, index) => ({
    ...first,
    id: index === 0 ? statement.id : `${statement.id}.${index}`,
    target: gate,
    commit: statement.commit ?? commit,
    reason: null,
  }));
}

export function letsRunGoOn({ verb }: Pick<Statement, 'verb'>): boolean {
  return verb !== 'reject' && verb !== 'abort' && verb !== 'withdraw';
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
