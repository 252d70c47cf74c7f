// One ref on the remote, which moves only by compare-and-swap.
import fs from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { UserError, messageOf } from '../../base/errors.js';
import { GitFailure } from '../../base/git.js';
import { RunTaken } from '../../engine/ports.js';
import { type Repository, remoteName } from './repository.js';

const retryDelays = [250, 1000, 2000];

const accessAdvice = `The job needs leave to write there. For this repository, give it:

permissions:
  contents: write

Or set checkpoint-remote to a repository that it can push to.`;

const ruleAdvice = `The job's permissions are not the cause. Change the rule so that it allows the checkpoint, which is pushed
under refs/graphgate/, or let the job bypass it. Or set checkpoint-remote to a repository without that rule.`;

/** What git's message says went wrong. The first that fits counts. */
const causes = [
  {
    // GitHub's code and words for a ruleset, and git's own words for a hook.
    sign: /\bGH013\b|rule violations|hook declined|push declined/i,
    problem: 'refused the push because of a repository rule or hook',
    advice: ruleAdvice,
  },
  {
    sign: /could not read Username|Authentication failed|error: 40[13]|denied|declined/i,
    problem: 'refused access',
    advice: accessAdvice,
  },
];
const otherCause = { problem: 'is unreachable or failed', advice: accessAdvice };

/** Reads the output of `git ls-remote` as ids by ref. */
export function refsIn(listing: string): Map<string, string> {
  return new Map([...listing.matchAll(/^(\w+)\t(.+)$/gm)].map(([, id = '', ref = '']) => [ref, id]));
}

export class RemoteRef {
  /** What the next push replaces. Empty if the ref must not exist. */
  private expected = '';
  /** Our pushes that were reported as failed. One may have landed all the same, or land late. */
  private readonly unconfirmed = new Set<string>();

  constructor(
    private readonly repository: Repository,
    readonly name: string,
  ) {}

  /** Gives the ref's commit, or nothing if the remote answered that there is no such ref. */
  async fetch(): Promise<string | undefined> {
    await this.retrying('read', async () => {
      if (!(await this.current())) return;
      const refspec = `+${this.name}:refs/saved`;
      await this.repository.git(['fetch', '--quiet', '--no-tags', '--depth=1', remoteName, refspec]);
      this.expected = (await this.repository.git(['rev-parse', 'refs/saved'])).trim();
    });
    return this.expected || undefined;
  }

  async swap(commit: string): Promise<void> {
    // Only from a shallow repository does git leave out the blobs that an unrelated commit on the remote has.
    await fs.writeFile(path.join(this.repository.folder, 'shallow'), '');
    this.unconfirmed.add(commit);
    await this.retrying('write', () => this.push(commit));
    this.expected = commit;
    this.unconfirmed.clear();
  }

  private async push(commit: string): Promise<void> {
    const lease = `--force-with-lease=${this.name}:${this.expected}`;
    // A folder would otherwise unpack the parts and try to compress them, which takes far longer than the rest.
    const via = this.repository.address.local
      ? ['--receive-pack=git -c receive.unpackLimit=1 receive-pack']
      : [];
    try {
      await this.repository.git(['push', '--quiet', ...via, lease, remoteName, `${commit}:${this.name}`]);
    } catch (failure) {
      const current = await this.current().catch(() => this.expected);
      if (current === commit) return;
      if (current === this.expected) throw failure;
      if (!this.unconfirmed.has(current)) {
        const change = current ? 'another runner has taken this run: it replaced' : 'someone has deleted';
        throw new RunTaken(`${change} the checkpoint at ${this.name}`);
      }
      this.expected = current;
      await this.push(commit);
    }
  }

  private async current(): Promise<string> {
    const listing = await this.repository.git(['ls-remote', remoteName, this.name], { seconds: 30 });
    return refsIn(listing).get(this.name) ?? '';
  }

  private async retrying(verb: 'read' | 'write', work: () => Promise<void>): Promise<void> {
    for (let tries = 0; ; tries++) {
      try {
        return await work();
      } catch (error) {
        if (!(error instanceof GitFailure)) throw error;
        const refused = causes.find(({ sign }) => sign.test(error.message));
        const delay = refused && tries > 0 ? undefined : retryDelays[tries];
        if (delay === undefined) throw this.refusal(verb, refused ?? otherCause, error);
        await sleep(delay);
      }
    }
  }

  private refusal(verb: string, { problem, advice }: typeof otherCause, error: unknown): UserError {
    const { url, secrets } = this.repository.address;
    const said = secrets.reduce((words, secret) => words.replaceAll(secret, '***'), messageOf(error));
    const cause = said.replace(/\s+/g, ' ').slice(0, 600);
    return new UserError(
      `cannot ${verb} the checkpoint: the remote ${url} ${problem} (${cause}).\n${advice}`,
    );
  }
}
