// Any writer can edit a review's body, and only GraphQL tells. It has no free 304, so it is asked sparingly.
import type { Review, Verdict } from '../../approval/evidence.js';
import { isRefusal } from '../../approval/policy.js';
import { sourceOf } from '../../approval/statements.js';
import type { GitHubApi } from '../api/client.js';

/** The reviews whose bodies hold a command that the verdict would let the run go on by. */
function reliedOn(verdict: Verdict, reviews: readonly Review[]): Review[] {
  if (isRefusal(verdict)) return [];
  const { approvals, used } = verdict;
  const inBodies = [...approvals.map(({ id }) => id), ...used].filter((id) => !id.endsWith(':0'));
  const sources = new Set(inBodies.map(sourceOf));
  return reviews.filter(({ id }) => sources.has(`review:${id}`));
}

const versionOf = ({ id, body }: Review) => `${id}:${body}`;

export class ReviewEdits {
  private readonly edited = new Map<string, boolean>();

  constructor(private readonly api: GitHubApi) {}

  /** Judges until the verdict rests on no unchecked body: an edited approval may uncover an older one. */
  async verdict(
    reviews: readonly Review[],
    judge: (reviews: Review[]) => Verdict,
    signal: AbortSignal,
  ): Promise<Verdict> {
    for (;;) {
      const known = reviews.map((review) => ({ ...review, edited: this.edited.get(versionOf(review)) }));
      const verdict = judge(known);
      const unchecked = reliedOn(verdict, known).filter(({ edited }) => edited === undefined);
      if (unchecked.length === 0) return verdict;
      for (const review of unchecked) {
        this.edited.set(versionOf(review), (await this.api.isEdited(review.nodeId ?? '', signal)) ?? false);
      }
    }
  }
}
