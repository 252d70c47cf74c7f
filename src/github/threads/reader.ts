// Reads an issue or pull request into what the policy judges, and picks out what we posted.
import type { Thread } from '../../approval/evidence.js';
import type { Comment, GitHubApi, Review, User } from '../api/client.js';
import { readMarker, startsWithMarker, type Marker, type RequestMarker } from './marker.js';
import type { Place } from '../runs/scene.js';

export interface PostedRequest {
  comment: Comment;
  marker: RequestMarker;
}

export interface Reading extends Pick<Thread, 'comments' | 'reviews' | 'readAt' | 'requests'> {
  place: Place;
  posted: PostedRequest[];
  /** The commands that have had their reply. */
  answered: Set<string>;
  closed: boolean;
  /** A pull request's head commit and base branch. */
  head?: string;
  base?: string;
}

type Post = Pick<Comment, 'body' | 'user'>;

const reviewStates = ['approved', 'changes_requested', 'dismissed'] as const;

function asEvidence({
  id,
  nodeId,
  user,
  body,
  state,
  commit,
  submittedAt,
}: Review): Thread['reviews'][number] {
  const known = reviewStates.find((name) => name === state.toLowerCase()) ?? 'commented';
  return {
    id,
    nodeId,
    author: user ?? undefined,
    body,
    at: submittedAt,
    state: known,
    commit: commit ?? undefined,
  };
}

/** A comment as the policy sees it, or else its marker if it is ours. */
interface Digest {
  body: string;
  updatedAt: number;
  evidence?: Thread['comments'][number];
  marker?: Marker;
}

export class ThreadReader {
  /** By comment. Most are the same at every poll, and are decoded and parsed only once. */
  private readonly digests = new Map<number, Digest>();

  private constructor(
    private readonly api: GitHubApi,
    private readonly viewer: User | null,
  ) {}

  static async open(api: GitHubApi, signal: AbortSignal): Promise<ThreadReader> {
    return new ThreadReader(api, await api.viewer(signal));
  }

  /** The thread's state is read last, so that it is at least as new as any decision. */
  async read(place: Place, signal: AbortSignal): Promise<Reading> {
    const { api } = this;
    const readAt = Date.now();
    const comments = await api.comments(place.number, signal);
    const reviews = place.isPull ? await api.reviews(place.number, signal) : [];
    const pull = place.isPull ? await api.pullRequest(place.number, signal) : undefined;
    const { state } = pull ?? (await api.issue(place.number, signal));
    const digests = comments.map((comment) => this.digest(comment));
    const posted = this.requestsIn(comments);
    return {
      place,
      readAt,
      comments: digests.flatMap(({ evidence }) => evidence ?? []),
      reviews: reviews.map(asEvidence),
      posted,
      requests: posted.map(({ marker }) => marker.request),
      answered: new Set(digests.flatMap(({ marker }) => (marker?.kind === 'reply' ? marker.to : []))),
      closed: state === 'closed',
      head: pull?.headSha,
      base: pull?.baseBranch,
    };
  }

  requestsIn(comments: readonly Comment[]): PostedRequest[] {
    return comments.flatMap((comment) => {
      const { marker } = this.digest(comment);
      if (marker?.kind !== 'request') return [];
      // A marker is first written before its comment has an id and a time.
      if (marker.request.commentId === undefined) {
        Object.assign(marker.request, { commentId: comment.id, at: comment.createdAt });
      }
      return [{ comment, marker }];
    });
  }

  markerOf(post: Post): Marker | undefined {
    return this.isOurs(post) ? readMarker(post.body) : undefined;
  }

  private digest(comment: Comment): Digest {
    const { id, nodeId, user, body, createdAt: at, updatedAt } = comment;
    const known = this.digests.get(id);
    if (known?.body === body && known.updatedAt === updatedAt && user) return known;
    // A marker rules out a command whoever wrote it, since a run with a person's token posts nodes' text as that person.
    const digest: Digest = startsWithMarker(body)
      ? { body, updatedAt, marker: this.markerOf(comment) }
      : {
          body,
          updatedAt,
          evidence: { id, nodeId, author: user ?? undefined, body, at, edited: updatedAt !== at },
        };
    this.digests.set(id, digest);
    return digest;
  }

  private isOurs({ body, user }: Post): boolean {
    if (!user || !startsWithMarker(body)) return false;
    return this.viewer ? user.login.toLowerCase() === this.viewer.login.toLowerCase() : user.bot;
  }
}
