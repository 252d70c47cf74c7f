// Brings one repository to where a saved run had it, or says why that cannot be done.
import { quotedList } from '../../engine/phrases.js';
import { Refusal } from '../../graph/refusal.js';
import { tipsOf } from './checkout.js';
import type { Position, SavedRepository } from './format.js';
import { causeInOneLine } from './git.js';
import { type RepositoryWork, digestOf, localRef, named, refsLike, trackingRef } from './repository-work.js';
import type { Vault } from './vault.js';

type Refs = Position['refs'];

const short = (commit: string) => commit.slice(0, 7) || 'no commit';

const deletionsOf = (refs: Refs): Refs => Object.fromEntries(Object.keys(refs).map((name) => [name, null]));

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
  /** The commit to which it was moved for a setup node. */
  private shown?: string;

  constructor(
    private readonly vault: Vault,
    private readonly saved: SavedRepository,
    private readonly work: RepositoryWork,
    private readonly note: (text: string) => void,
  ) {}

  /** By their paths in the repository. */
  async committedFiles(): Promise<string[]> {
    const { changes, made } = this.saved;
    if (!changes || made) return [];
    await this.receive();
    return this.work.checkout.filesBetween(this.work.start.commit, changes.position.commit);
  }

  /** Gives a setup node the HEAD and the refs that it found the first time, and not those that it will make. */
  async showTo(node: string): Promise<void> {
    const seen = this.saved.setup?.sightings.find((sighting) => sighting.node === node);
    if (!seen) return;
    await this.receive();
    const { checkout } = this.work;
    const now = await checkout.state();
    const position = await this.withinReach(seen);
    if (!position) return;
    await checkout.moveTo(position, digestOf(now) === seen.index ? undefined : await this.savedIndex());
    this.shown = seen.commit;
  }

  /** Throws if the setup nodes have checked out something else than they did before. */
  async checkCommit(): Promise<void> {
    const { folder, changes, setup } = this.saved;
    const { checkout, start } = this.work;
    const commit = await checkout.head();
    if ([start.commit, changes?.position.commit, this.shown, ...(setup?.commits ?? [])].includes(commit))
      return;
    throw new Error(
      `a setup node moved ${named(folder)} to ${short(commit)}, and the run had been at ` +
        `${short(changes?.position.commit ?? start.commit)}. Have it check out a commit, not a branch that may ` +
        'move. Then start a new workflow run',
    );
  }

  /** The repository's files must be restored already. */
  async putBack(): Promise<void> {
    const { changes, made, tracking } = this.saved;
    const { checkout } = this.work;
    await this.receive();
    const now = await checkout.state();
    if (changes) {
      const { position } = changes;
      const refs = made ? await this.rewound(localRef, position.refs, now) : position.refs;
      await checkout.moveTo({ ...position, refs }, await this.savedIndex());
    }
    // Or "origin/staging" would name what was pushed during the wait, and --force-with-lease overwrite it.
    if (tracking) await checkout.setRefs(await this.rewound(trackingRef, tracking, now));
    await this.work.inherit(this.saved);
  }

  private async savedIndex(): Promise<Buffer | undefined> {
    const index = this.saved.changes?.index;
    return index && this.vault.read(index);
  }

  /** Without the refs whose commits this clone lacks. Nothing if it lacks that of HEAD. */
  private async withinReach(position: Position): Promise<Position | undefined> {
    const present = await this.work.checkout.tipsAmong(tipsOf(position));
    if (position.commit && !present.has(position.commit)) return undefined;
    const refs = Object.entries(position.refs).filter(([, id]) => !id || present.has(id));
    return { ...position, refs: Object.fromEntries(refs) };
  }

  /** What makes all refs of a kind as they were saved. One that cannot be is deleted, so that it is not used. */
  private async rewound(kind: RegExp, saved: Refs, now: Position): Promise<Refs> {
    const kept = (await this.withinReach({ branch: '', commit: '', refs: saved }))?.refs ?? {};
    const current = refsLike(kind, now);
    const lost = Object.keys(current).filter((name) => name in saved && !(name in kept));
    if (lost.length > 0) {
      this.note(
        `Deleted ${quotedList(lost, 10)} in ${named(this.saved.folder)}: what it named before the wait is not ` +
          'in this clone. A node that needs it must fetch it after the gate.',
      );
    }
    const refs = Object.entries({ ...deletionsOf(current), ...kept });
    return Object.fromEntries(refs.filter(([name, id]) => (now.refs[name] ?? null) !== id));
  }

  private receive(): Promise<void> {
    return (this.received ??= this.takeInPacks());
  }

  private async takeInPacks(): Promise<void> {
    const { folder, changes, made } = this.saved;
    if (!changes) return;
    const { checkout } = this.work;
    for (const pack of [...(changes.earlier ?? []), changes.pack])
      await checkout.receive(await this.vault.read(pack));
    // A clone comes with refs that the run never used.
    await checkout
      .checkReach(made ? { ...changes.position, refs: {} } : changes.position)
      .catch((error: unknown) => {
        throw new Error(
          `the run's work builds on commits that ${named(folder)} no longer has (${causeInOneLine(error)}). ` +
            'Put back the branch that was deleted or rewritten, or start a new workflow run',
        );
      });
  }
}
