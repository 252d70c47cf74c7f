// What nodes have changed in a repository: commits, refs and the index. A new runner gets all of it or stops,
// since a node that pushed without it would succeed, and publish something other than what was approved.
import { isDeepStrictEqual } from 'node:util';
import { GitFailure, causeInOneLine } from '../../base/git.js';
import { quotedList } from '../../base/text.js';
import { type EncryptedBlobStore, OutOfRoom, totalBytes } from '../git/blobs.js';
import type { Checkout, CheckoutState } from './checkout.js';
import { CannotSave, type GitWork, type Refs, type SavedRepository } from './format.js';

const describeRepository = (folder: string) => (folder ? `the repository in "${folder}"` : 'the checkout');
const shorten = (commit: string) => commit.slice(0, 7) || 'no commit';
const distinct = (ids: readonly (string | null)[]) => [...new Set(ids.flatMap((id) => id || []))];

/** Lists the commits in FETCH_HEAD and ORIG_HEAD that nothing referred to when the step began. */
function listNewlyNoted(start: CheckoutState, now: CheckoutState): string[] {
  const list = ({ gitFiles }: CheckoutState) =>
    `${gitFiles.FETCH_HEAD}\n${gitFiles.ORIG_HEAD}`.match(/^\w+/gm) ?? [];
  const known = new Set([start.commit, ...Object.values(start.refs), ...list(start)]);
  return list(now).filter((id) => !known.has(id));
}

/** Follows one repository through a step. */
export class GitChanges {
  /** What the last `update` saved. */
  saved: SavedRepository;
  private latest: CheckoutState;
  private readonly inherited?: GitWork;

  /** `restored` is what an earlier attempt saved of this step. It has brought the repository to `start`. */
  constructor(
    private readonly blobs: EncryptedBlobStore,
    private readonly folder: string,
    private readonly checkout: Checkout,
    private readonly start: CheckoutState,
    restored?: SavedRepository,
  ) {
    const base = restored?.base ?? { commit: start.commit, tree: start.tree };
    this.inherited = restored?.work;
    this.latest = start;
    this.saved = { folder, base, refs: start.refs, gitFiles: start.gitFiles, work: this.inherited };
  }

  async update(room: number): Promise<void> {
    const { start } = this;
    const where = describeRepository(this.folder);
    const state = await this.checkout.readState();
    if (isDeepStrictEqual(state, this.latest)) return;
    if (state.unfinished && !start.unfinished) {
      throw new CannotSave(
        `a checkpoint cannot carry the unfinished ${state.unfinished} in ${where}. ` +
          'Finish or abort it in the node that begins it',
      );
    }
    if (state.stash !== start.stash)
      throw new CannotSave(`a checkpoint cannot carry the stash of ${where}. Pop it before the gate`);
    // A fetch that brings nothing new does not count as work, so it does not tie the run to the current commit.
    const { gitFiles, refs } = state;
    const hasMoved = !isDeepStrictEqual(state, { ...this.latest, gitFiles });
    const hasWork = hasMoved || listNewlyNoted(start, state).length > 0;
    const work = hasWork ? await this.pack(state, room).catch(refuse) : this.saved.work;
    this.latest = state;
    this.saved = { ...this.saved, refs, gitFiles, work };

    function refuse(error: unknown): never {
      if (!(error instanceof OutOfRoom || error instanceof GitFailure)) throw error;
      const why = error instanceof OutOfRoom ? 'they are too large' : causeInOneLine(error);
      throw new CannotSave(
        `a checkpoint cannot carry the new commits and tags of ${where} (${why}). ` +
          'If a node fetches history, do that in an earlier step or in a node with "setup: true"',
      );
    }
  }

  private async pack(now: CheckoutState, room: number): Promise<GitWork> {
    const { checkout, start, inherited, blobs } = this;
    const { base, work: previous } = this.saved;
    const moved = Object.entries(now.refs).flatMap(([name, id]) => (start.refs[name] === id ? [] : id));
    const hasStaged = now.entries !== start.entries;
    const index = hasStaged ? await blobs.write(await checkout.readIndex(), room) : inherited?.index;
    const staged = hasStaged ? await checkout.listStagedBlobs(now) : [];
    const known = distinct([start.commit, ...Object.values(start.refs)]);
    // If a shallow clone was deepened, a new runner has the starting commits but not their history, so that is packed
    // too.
    const isDeepened = start.shallow.split('\n').some((commit) => !now.shallow.includes(commit));
    const tips = isDeepened ? Object.values(now.refs) : moved;
    const wanted = distinct([now.commit, ...staged, ...listNewlyNoted(start, now), ...tips]);
    let objects = await checkout.listObjects(wanted, isDeepened ? known.map((id) => `${id}^{tree}`) : known);
    // Once the run has pushed its branch, a shallow checkout of that branch lacks the commit that the run began on.
    const isOnShallowBranch = start.shallow && now.branch && now.branch === start.branch;
    if (isOnShallowBranch && base?.commit && now.commit !== base.commit)
      objects += `${base.commit}\n${await checkout.listObjects([base.tree], [now.tree])}`;
    const earlier = inherited?.packs ?? [];
    const left = room - totalBytes(index ? [index, ...earlier] : earlier);
    return {
      branch: now.branch,
      commit: now.commit,
      passed: distinct([...(previous?.passed ?? []), previous?.commit ?? null]),
      tips: distinct([...(inherited?.tips ?? []), ...moved]),
      packs: [...earlier, await checkout.pack(objects, (bytes) => blobs.write(bytes, left))],
      index,
      config: now.config === start.config ? inherited?.config : now.config,
      shallow: now.shallow === start.shallow ? inherited?.shallow : now.shallow,
    };
  }
}

/** Makes sure that the repository is at the commit where a step began. `work` is all that the run did in it. */
export async function returnToBase(
  blobs: EncryptedBlobStore,
  checkout: Checkout | undefined,
  { folder, base }: SavedRepository,
  work: readonly GitWork[],
  isFromEarlierSteps: boolean,
): Promise<void> {
  // A clone that is missing was made by a setup node that failed, and that will run again.
  if (!base || (!checkout && !isFromEarlierSteps && work.length === 0)) return;
  const head = await checkout?.readHead();
  // A commit that is made on each runner gets a new id, which matters only if the run has built on the old one.
  if (head?.commit === base.commit || (head?.tree === base.tree && work.length === 0)) return;
  if (checkout && head && work.some(({ commit, passed }) => [commit, ...passed].includes(head.commit))) {
    for (const pack of work.flatMap(({ packs }) => packs)) await checkout.receive(await blobs.read(pack));
    if ((await checkout.findPresent([base.commit])).has(base.commit)) await checkout.rewindTo(base.commit);
    return;
  }
  const found = head ? `at ${shorten(head.commit)}` : 'missing';
  const problem = isFromEarlierSteps
    ? `${describeRepository(folder)} was at ${shorten(base.commit)} when it began, and is ${found} now. Every attempt of the ` +
      'job must start at the same commit: give actions/checkout a commit as its "ref", not a branch, and commit in ' +
      'a node, not in an earlier step'
    : `after the setup nodes ${describeRepository(folder)} is ${found}, and the first time it was at ` +
      `${shorten(base.commit)}. Have them check out a commit, not a branch that may move, and commit in other nodes`;
  throw new Error(`${problem}. Then start a new workflow run`);
}

/**
 * Resets every ref to its saved value. Otherwise "origin/staging" would name what others pushed during the wait, and
 * --force-with-lease would overwrite that. A ref whose saved object is missing is deleted, so that no node uses the
 * new one by mistake. Returns the names of those refs.
 */
async function setRefsBack(checkout: Checkout, saved: SavedRepository, now: CheckoutState) {
  const { refs, gitFiles, completeUnder = 'refs/' } = saved;
  if (gitFiles) checkout.setGitFiles(gitFiles);
  const added = Object.keys(now.refs).filter((name) => name.startsWith(completeUnder) && !(name in refs));
  const changed = Object.entries(refs).filter(([name, id]) => (now.refs[name] ?? null) !== id);
  const present = await checkout.findPresent(distinct(changed.map(([, id]) => id)));
  const updates: Refs = Object.fromEntries(added.map((name) => [name, null]));
  const lost: string[] = [];
  for (const [name, id] of changed) {
    if (id === null || present.has(id)) updates[name] = id;
    else if (name in now.refs && !now.atHead.includes(name)) lost.push(name);
  }
  await checkout.setRefs({ ...updates, ...Object.fromEntries(lost.map((name) => [name, null])) });
  return lost;
}

/** Restores a step's commits, refs and index, and returns the new state. The step's files must be restored first. */
export async function restoreRepository(
  { blobs, note }: { blobs: EncryptedBlobStore; note: (text: string) => void },
  { checkout, state: now }: { checkout: Checkout; state: CheckoutState },
  saved: SavedRepository,
): Promise<CheckoutState> {
  const { folder, work } = saved;
  if (!work && isDeepStrictEqual([saved.refs, saved.gitFiles], [now.refs, now.gitFiles])) return now;
  if (work) {
    for (const pack of work.packs) await checkout.receive(await blobs.read(pack));
    await checkout.connect(distinct([work.commit, ...work.tips]), work.shallow).catch((error: unknown) => {
      throw new Error(
        `the run's work builds on commits that ${describeRepository(folder)} no longer has (${causeInOneLine(error)}). ` +
          'Put back the branch that was deleted or rewritten, or start a new workflow run',
      );
    });
  }
  const lost = await setRefsBack(checkout, saved, now);
  if (lost.length > 0) {
    note(
      `Deleted ${quotedList(lost, 10)} in ${describeRepository(folder)}: what it named before the wait is not in this ` +
        'clone. A node that needs it must fetch it after the gate.',
    );
  }
  if (work) await checkout.moveTo(work, work.index && (await blobs.read(work.index)));
  return checkout.readState();
}
