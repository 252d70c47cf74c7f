// Any writer can edit a comment or a review's body, and only GraphQL says for certain whether someone has.
// It has no free 304, so it is asked only where the answer could change a verdict.
import type { Comment, Review, Verdict, Written } from '../../approval/evidence.js';
import { isRefusal } from '../../approval/policy.js';
import { sourceOf } from '../../approval/statements.js';
import type { GitHubApi } from '../api/client.js';

/** The reviews whose bodies the verdict relies on, and the comments that it refuses as edited. */
function inQuestion(verdict: Verdict, { comments, reviews }: Written): (Comment | Review)[] {
  if (isRefusal(verdict)) return [];
  const { approvals, used, uncounted } = verdict;
  const inBodies = [...approvals.map(({ id }) => id), ...used].filter((id) => !id.endsWith(':0'));
  const reliedOn = new Set(inBodies.map(sourceOf));
  const refused = new Set(uncounted.flatMap(({ cause, id }) => (cause === 'edited' ? [sourceOf(id)] : [])));
  return [
    ...reviews.filter(({ id }) => reliedOn.has(`review:${id}`)),
    ...comments.filter(({ id }) => refused.has(`comment:${id}`)),
  ];
}

const versionOf = ({ id, nodeId, body }: Comment | Review) => `${id}:${nodeId}:${body}`;

export class Edits {
  private readonly edited = new Map<string, boolean>();

  constructor(private readonly api: GitHubApi) {}

  /** Judges until the verdict rests on nothing unchecked, since an edited approval may uncover an older one. */
  async verdict(
    written: Written,
    judge: (written: Written) => Promise<Verdict>,
    signal: AbortSignal,
  ): Promise<Verdict> {
    for (;;) {
      const { comments, reviews } = written;
      const known = { ...written, comments: this.corrected(comments), reviews: this.corrected(reviews) };
      const verdict = await judge(known);
      const unchecked = inQuestion(verdict, known).filter((post) => !this.edited.has(versionOf(post)));
      if (unchecked.length === 0) return verdict;
      for (const post of unchecked) {
        // On a server without GraphQL, a comment's times are all that there is to go by.
        const edited = await this.api.isEdited(post.nodeId ?? '', signal);
        this.edited.set(versionOf(post), edited ?? post.edited ?? false);
      }
    }
  }

  private corrected<Post extends Comment | Review>(posts: readonly Post[]): readonly Post[] {
    if (this.edited.size === 0) return posts;
    return posts.map((post) => {
      const edited = this.edited.get(versionOf(post)) ?? post.edited;
      return edited === post.edited ? post : { ...post, edited };
    });
  }
}
