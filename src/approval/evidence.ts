// What the policy judges, and what it concludes. Times are milliseconds since 1970.
import type { Decision, Resolution } from '../engine/ports.js';
import type { NodeId, Policy } from '../graph/model.js';

export type RequestState =
  | 'waiting'
  | 'suspended'
  | 'approved'
  | 'rejected'
  | 'expired'
  | 'aborted'
  | 'resolved'
  | 'superseded'
  | 'withdrawn';

/** Plain JSON, kept in the marker of the request's comment, so that it can be judged without the graph. */
export interface ApprovalRequest {
  /** Identifies one run of one graph: the same after a resume, another after starting over. */
  run: string;
  /** The run's name, as in `<name>/gate`. */
  name: string;
  /** Its workflow file and its job, as one word. It tells apart jobs that share a name. */
  job?: string;
  /** For a doubt, its task. */
  gate: NodeId;
  /** It asks for `/retry` or `/assume-done`, not for an approval. */
  doubt?: boolean;
  /** The graph's gates. Without them, only a near miss of this gate's id can be told from an early command. */
  gates?: readonly NodeId[];
  /** Counts this gate's requests in the run, from 1. */
  round: number;
  policy: Policy;
  hasShow: boolean;
  /** No other gate of the graph takes reviews. */
  onlyReviewGate: boolean;
  /** In full. On a pull request it is the head, unless a comment started the run on another commit. */
  commit: string;
  /** The commit that GitHub knows the run or its pull request by, where that is not `commit`. */
  head?: string;
  /** The pull request's base branch. */
  base?: string;
  fromFork: boolean;
  /** The run's event named no head, so `commit` may have been pushed after an early approval. */
  headUnnamed?: boolean;
  /** The pull request's author and the run's original actor. */
  self: readonly string[];
  /** When the run's event happened, or when the attempt that started over began. */
  since: number;
  /** Absent when the request could not be posted. */
  commentId?: number;
  /** The token may not post it, so other runs can see neither it nor its claim. */
  unposted?: boolean;
  /** When it was made: its comment's creation time, if it has one. */
  at: number;
  expiresAt: number;
  state: RequestState;
  /** When it stopped waiting. Absent while it is `waiting` or `suspended`. */
  stoppedAt?: number;
  /** Its claim: the ids of the commands that settled it. */
  used: readonly string[];
  /** The ids of the commands that have counted, decisive or not. Any other is owed a reply once it is settled. */
  heard?: readonly string[];
  /** The approvals that stand, oldest first. */
  approvals?: readonly Approval[];
  /** It is approved, and a side effect behind its gate has yet to start, so a rejection still counts. */
  revocable?: boolean;
  /** Its run has suspended or ended since it was settled, so no job is reading the thread for it. */
  unwatched?: boolean;
}

export interface Author {
  login: string;
  bot: boolean;
}

interface Post {
  id: number;
  /** Absent when the account was deleted. */
  author?: Author;
  body: string;
  /** When it was created or submitted. GitHub gives whole seconds. */
  at: number;
  /** What GraphQL calls it. */
  nodeId?: string;
}

export interface Comment extends Post {
  /** Until GraphQL has been asked, this is true of every comment that was updated after it was created. */
  edited: boolean;
}

/** Pending reviews are left out. */
export interface Review extends Post {
  state: 'approved' | 'changes_requested' | 'commented' | 'dismissed';
  /** Absent when the commit is gone. */
  commit?: string;
  /** Absent when it is not known. */
  edited?: boolean;
}

/** A person whose write access is to be found out. */
export interface StandingQuery {
  /** In lower case. */
  login: string;
  /** The `org/team` names to look for them in. */
  teams: readonly string[];
}

/** `teams` holds those of the policy's teams that they are in, in any letter case. */
export type Standing = { write: boolean; teams: readonly string[] } | 'unreadable';

export interface Thread {
  /** Without ours, which are never commands. */
  comments: readonly Comment[];
  reviews: readonly Review[];
  /** The requests of this run and of others, posted or not. The one being judged may be among them. */
  requests: readonly ApprovalRequest[];
  /** The commands that the run's journal has used, since a request's comment can be deleted. */
  spent?: readonly string[];
  /** A pull request's head commit. */
  head?: string;
  /** By login in lower case. Someone who is needed and missing is `unreadable`. */
  standings: ReadonlyMap<string, Standing>;
  /** When the reading began: everything written before then is here. */
  readAt: number;
}

/** A thread before anyone's access has been looked up. */
export type Written = Omit<Thread, 'standings'>;

export type Cause =
  | 'other-gate'
  | 'unknown-gate'
  | 'ambiguous'
  | 'already-used'
  | 'not-eligible'
  | 'via'
  | 'self-approval'
  | 'edited'
  | 'dismissed'
  | 'contradicted'
  | 'before-run'
  | 'other-commit'
  | 'commit-missing'
  | 'before-request'
  | 'after-expiry'
  | 'fields'
  | 'near-miss'
  | 'no-approval'
  | 'settled'
  /** It does count, but only a reply can show that. */
  | 'noted';

/** A command that does not count. */
export interface Uncounted {
  /** `comment:<id>:<line>`, `review:<id>:<line>`, or `review:<id>:0` for the review itself. A line for several gates adds `.1`, `.2`. */
  id: string;
  source: { kind: 'comment' | 'review'; id: number };
  login: string;
  cause: Cause;
  /** Plain text that may quote what was typed, so it needs escaping. To be followed by `retype`. */
  reason: string;
  /** The command that would count, if this person can give one. There is one for each request that it could mean. */
  retype: string[];
  /** Whether this request owes a reply. The caller remembers which it has sent. */
  reply: boolean;
}

export interface Approval {
  /** The command's id. */
  id: string;
  login: string;
  at: number;
}

export type GateOutcome =
  | { status: 'waiting' }
  | { status: 'approved' | 'rejected' | 'expired'; decision: Decision }
  | ({ status: 'resolved' } & Omit<Resolution, 'used'>)
  | { status: 'aborted'; by: string; reason: string | null };

export type Verdict = GateOutcome & {
  /** The commands to claim. Empty while waiting. */
  used: string[];
  /** Those that stand, oldest first, one for each person. */
  approvals: Approval[];
  /** Every command that counts, including those that a later one has replaced. */
  heard: string[];
  uncounted: Uncounted[];
  /** People whose decision waits until their standing can be read. */
  unread: string[];
};
