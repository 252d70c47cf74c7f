// Brings one repository to where a saved run had it, or says why that cannot be done.
import { Refusal, messageOf } from '../../graph/refusal.js';
import { tipsOf } from './checkout.js';
import type { Position, SavedRepository } from './format.js';
import { type RepositoryWork, digestOf, localRef, named, refsLike, trackingRef } from './repository-work.js';
import type { Vault } from './vault.js';

const short = (commit: string) => commit.slice(0, 7) || 'no commit';

const deletionsOf = (refs: Position['refs']): Position['refs'] =>
  Object.fromEntries(Object.keys(refs).map((name) => [name, null]));

/** Throws a Refusal if the job's earlier steps have checked out something else than they did before. */
export function checkStart({ folder, base, tree, changes }: SavedRepository, work?: RepositoryWork): void {
  const found = work?.start.commit;
  // A branch that the run has pushed to is checked out at the run's own commit.
  if (found !== undefined && (found === base || found === changes?.position.commit)) return;
  // An earlier step that commits gets a new id each time, which matters only if the run has built on the old.
  if (!changes && work?.startTree === tree) return;
  throw new Refusal(
    `the run cannot be resumed: ${named(folder)} was at ${short(base)} when it began, and is ` +
      `${found === undefined ? 'missing' : `at ${short(found)}`} now. Every attempt of the job must start at ` +
      'the same commit: give actions/checkout a commit as its "ref", not a branch, and commit in a node, not ' +
      'in an earlier step. Then start a new workflow run.',
  );
}

export class RepositoryRestore {
  private received?: Promise<void>;

  constructor(
    private readonly vault: Vault,
    private readonly saved: SavedRepository,
    private readonly work: RepositoryWork,
  ) {}

  /** By their paths in the repository. */
  async committedFiles(): Promise<string[]> {
    const { changes } = this.saved;
    if (!changes) return [];
    await this.receive();
    return this.work.checkout.filesBetween(this.work.start.commit, changes.position.commit);
  }

  /** Whether this setup node found work here the first time that is not here now. */
  async isMissedBy(node: string): Promise<boolean> {
    const seen = this.saved.setup?.sightings.find((sighting) => sighting.node === node);
    if (!seen) return false;
    const now = await this.work.checkout.state();
    const hasRefs = Object.entries(seen.refs).every(([name, id]) => (now.refs[name] ?? null) === id);
    return (
      !hasRefs || now.branch !== seen.branch || now.commit !== seen.commit || digestOf(now) !== seen.index
    );
  }

  /** Throws if the setup nodes have checked out something else than they did before. */
  async checkCommit(): Promise<void> {
    const { folder, changes, setup } = this.saved;
    const { checkout, start } = this.work;
    const { commit } = await checkout.state();
    const before = [start.commit, changes?.position.commit, ...(setup?.commits ?? [])];
    if (before.includes(commit)) return;
    throw new Error(
      `a setup node moved ${named(folder)} to ${short(commit)}, and the run had been at ` +
        `${short(changes?.position.commit ?? start.commit)}. Have it check out a commit, not a branch that may ` +
        'move. Then start a new workflow run',
    );
  }

  /** The repository's files must be restored already. */
  async putBack(): Promise<void> {
    const { changes, made } = this.saved;
    const { checkout } = this.work;
    const now = await checkout.state();
    if (changes) {
      await this.receive();
      const refs = { ...(made && deletionsOf(refsLike(localRef, now))), ...changes.position.refs };
      const index = changes.index && (await this.vault.read(changes.index));
      await checkout.moveTo({ ...changes.position, refs }, index);
    }
    await this.rewindTracking(now);
  }

  inherit(): Promise<void> {
    return this.work.inherit(this.saved);
  }

  /** Or "origin/staging" would name what was pushed during the wait, and --force-with-lease overwrite it. */
  private async rewindTracking(now: Position): Promise<void> {
    const { tracking } = this.saved;
    if (!tracking) return;
    const { checkout } = this.work;
    const present = await checkout.commitsAmong(tipsOf({ branch: '', commit: '', refs: tracking }));
    const kept = Object.entries(tracking).filter(([, id]) => id && present.has(id));
    const refs = Object.entries({ ...deletionsOf(refsLike(trackingRef, now)), ...Object.fromEntries(kept) });
    await checkout.setRefs(Object.fromEntries(refs.filter(([name, id]) => now.refs[name] !== id)));
  }

  private receive(): Promise<void> {
    return (this.received ??= this.takeInPacks());
  }

  private async takeInPacks(): Promise<void> {
    const { folder, changes } = this.saved;
    if (!changes) return;
    const { checkout } = this.work;
    for (const pack of [...(changes.earlier ?? []), changes.pack])
      await checkout.receive(await this.vault.read(pack));
    await checkout.checkReach(changes.position).catch((error: unknown) => {
      throw new Error(
        `the run's work builds on commits that ${named(folder)} no longer has (${messageOf(error).replace(/\s+/g, ' ')}). ` +
          'Put back the branch that was deleted or rewritten, or start a new workflow run',
      );
    });
  }
}
