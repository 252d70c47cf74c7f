// Keeps a run's checkpoint in a git ref, for a job that may carry on on another runner.
import type { RunEvent } from '../../engine/events.js';
import { RunTaken } from '../../engine/ports.js';
import { Refusal, messageOf } from '../../graph/refusal.js';
import { unmatched } from '../files.js';
import type { Checkpoint, SavedRun, SetupEnding, Store } from '../store.js';
import { addressOf } from './address.js';
import { Cargo, sizeLimit } from './cargo.js';
import { FileRestore } from './file-restore.js';
import { type Manifest, Seal, refFor } from './format.js';
import { GitWork } from './git-work.js';
import { checkGitVersion } from './git.js';
import { extendJournal, readJournal, resultOf } from './journal-parts.js';
import { RemoteRef } from './remote-ref.js';
import { Repository } from './repository.js';
import { Restoration } from './restoration.js';
import { Selector } from './selection.js';
import { SetupWrites } from './setup-writes.js';
import { sweep } from './sweep.js';
import { Vault, bytesOf } from './vault.js';
import { Workspace, awaitNextTick } from './workspace.js';

export interface GitStoreOptions {
  key: string;
  /** A URL or a path. */
  remote: string;
  /** Sent only to the origin of `serverUrl`. */
  token?: string;
  serverUrl: string;
  workspace: string;
  /** The store makes a folder of its own in here, and `close` removes that. */
  scratch: string;
  workflowRun: string;
  attempt: number;
  job: string;
  graphPath: string;
  name: string;
  note(text: string): void;
}

type Content = Omit<Manifest, 'attempt'>;

const nothing: Content = { journal: [], archives: [] };

export class GitStore implements Store {
  private readonly remote: RemoteRef;
  private readonly cargo: Cargo;
  private readonly setupWrites: SetupWrites;
  /** Until the setup nodes have run again. */
  private restoration?: Restoration;
  private savedEvents?: RunEvent[];
  private savedAttempt = 0;
  private content = nothing;
  private journal: RunEvent[] = [];
  private claimed = false;
  /** False while the saved files are better than those in the workspace. */
  private workspaceIsCurrent = true;
  private readonly noted = new Set<string>();

  private constructor(
    private readonly options: GitStoreOptions,
    private readonly repository: Repository,
    private readonly workspace: Workspace,
    private readonly selector: Selector,
    private readonly vault: Vault,
    private readonly gitWork: GitWork,
  ) {
    this.remote = new RemoteRef(repository, refFor(options));
    this.cargo = new Cargo(vault, workspace);
    this.setupWrites = new SetupWrites(workspace);
  }

  /** Reads and authenticates the checkpoint, if there is one. Changes nothing on the remote or in the workspace. */
  static async open(options: GitStoreOptions): Promise<GitStore> {
    const seal = new Seal(options.key, refFor(options));
    let repository: Repository | undefined;
    try {
      await checkGitVersion(options.workspace);
      repository = await Repository.create(options.scratch, addressOf(options));
      const workspace = new Workspace(options.workspace, repository.folder);
      const selector = await Selector.from(workspace);
      const vault = new Vault(repository, seal);
      const gitWork = await GitWork.from(vault, workspace, selector.repositories);
      const store = new GitStore(options, repository, workspace, selector, vault, gitWork);
      await store.read();
      return store;
    } catch (error) {
      await repository?.remove();
      throw error instanceof Refusal ? error : new Refusal(`cannot open the checkpoint: ${messageOf(error)}`);
    }
  }

  /** What an earlier attempt saved. */
  get events(): RunEvent[] | undefined {
    return this.savedEvents;
  }

  /** Why no other runner could carry on from the last save. */
  get obstacle(): string | undefined {
    return this.content.git?.obstacle;
  }

  async claim(): Promise<void> {
    if (this.savedAttempt >= this.options.attempt) {
      throw new RunTaken(
        `another runner has taken this run: attempt ${this.savedAttempt} has claimed it already`,
      );
    }
    await this.push(this.content);
    this.claimed = true;
  }

  async restore(patterns: readonly string[], pinned: readonly string[] = []): Promise<SavedRun> {
    const { vault, gitWork, cargo, workspace, setupWrites, content } = this;
    try {
      const index = await cargo.open(content);
      const note = (text: string) => this.noteOnce(text);
      const files = new FileRestore(cargo, workspace, setupWrites, index, { patterns, pinned }, note);
      const restoration = (this.restoration = new Restoration(vault, gitWork, files, note, content.git));
      await restoration.begin();
      this.selector.inherited = [...index.members.flat(), ...index.deleted];
      const afterSetup = async () => {
        const hashes = await restoration.complete();
        this.restoration = undefined;
        this.workspaceIsCurrent = true;
        return hashes;
      };
      return { events: this.savedEvents ?? [], files: {}, afterSetup };
    } catch (error) {
      throw error instanceof Refusal
        ? error
        : new Refusal(`cannot restore the checkpoint: ${messageOf(error)}`);
    }
  }

  async watchSetup(node: string): Promise<(ending: SetupEnding) => Promise<void>> {
    const { restoration, gitWork } = this;
    await restoration?.beforeSetup(node);
    const ended = await this.noteSetup(node).catch((error: unknown) => gitWork.loseSight(error));
    return async ({ succeeded, wasAlone }) => {
      await ended?.(wasAlone).catch((error: unknown) => gitWork.loseSight(error));
      if (succeeded) await restoration?.afterSetup(node);
    };
  }

  noteCleanup(): void {
    this.setupWrites.noteCleanup();
  }

  /** Forgets the saved run. The next push replaces it. */
  startOver(): void {
    this.savedEvents = undefined;
    this.journal = [];
    this.content = nothing;
    this.selector.inherited = [];
    this.workspaceIsCurrent = true;
  }

  append(events: readonly RunEvent[]): void {
    for (const event of events) {
      this.journal.push(event);
      // A setup node may have spoilt the files, and the next resume must start from the same place.
      if (event.type === 'resume_failed') this.workspaceIsCurrent = false;
    }
  }

  async save({ record, patterns, pinned, shown }: Checkpoint): Promise<void> {
    // The run goes on during the save, so all that is needed of it is read before the first wait.
    const events = [...this.journal];
    const finished = record.status === 'succeeded' || record.isOver;
    const suspended = record.status === 'suspended';
    if (!this.claimed) await this.claim();
    const journal = finished
      ? await extendJournal(this.vault, [], resultOf(events))
      : await extendJournal(this.vault, this.content.journal, events);
    const room = sizeLimit - bytesOf(journal);
    if (room < 0)
      throw new Refusal('the checkpoint is too large: its journal alone is over 90 MiB compressed');
    if (suspended) await this.noteUnmatched(patterns);
    const work = finished ? nothing : await this.work(patterns, [...pinned, ...shown], room);
    // Other saves go ahead: the run can still finish here, and its journal keeps effects from repeating.
    if (suspended && work.git?.obstacle) throw new Refusal(work.git.obstacle);
    await this.push({ ...work, journal });
  }

  /** Best effort: what it cannot delete, a later run will. */
  async sweep(): Promise<void> {
    let partial: Repository | undefined;
    try {
      partial = await Repository.create(this.repository.folder, this.repository.address);
      await sweep(partial, this.options.workflowRun);
    } catch {
      this.options.note('Old checkpoints could not be cleared away; a later run will try again.');
    } finally {
      await partial?.remove();
    }
  }

  close(): Promise<void> {
    return this.repository.remove();
  }

  private async read(): Promise<void> {
    const commit = await this.remote.fetch();
    if (!commit) return;
    const { attempt, ...content } = await this.vault.open(commit);
    this.savedAttempt = attempt;
    this.content = content;
    if (content.journal.length === 0) return;
    this.savedEvents = await readJournal(
      this.vault,
      content.journal,
      `the checkpoint at ${this.remote.name}`,
    );
    this.journal = [...this.savedEvents];
    this.workspaceIsCurrent = false;
  }

  private async push(content: Content): Promise<void> {
    await this.remote.swap(await this.vault.commit({ ...content, attempt: this.options.attempt }));
    this.content = content;
  }

  private async work(
    patterns: readonly string[],
    pinned: readonly string[],
    room: number,
  ): Promise<Omit<Content, 'journal'>> {
    if (!this.workspaceIsCurrent) return this.content;
    const unlikeSetup = this.setupWrites.withoutCertain(await this.gitWork.filesUnlikeSetup());
    const selection = await this.selector.select(patterns, pinned, unlikeSetup);
    const [outside] = selection.outside;
    if (outside)
      this.noteOnce(`The checkpoint leaves out files that lie outside the workspace, such as "${outside}".`);
    const { deleted } = selection;
    const tracked = selection.tracked.filter((file) => !this.setupWrites.wasSetUpBeforeCleanup(file));
    const setupWrites = this.setupWrites.among(selection.files);
    const files = await this.cargo.load(selection.files, { deleted, tracked, setupWrites }, room);
    return { ...files, git: await this.gitWork.load(selection.repositories, room - bytesOf(files.archives)) };
  }

  /** What a setup node does in git is known already when it runs again. */
  private async noteSetup(node: string): Promise<(wasAlone: () => boolean) => Promise<void>> {
    const before = await this.selector.survey();
    const noteGit = this.restoration ? undefined : await this.gitWork.watchSetup(node, before.repositories);
    await awaitNextTick();
    return async (wasAlone) => {
      const after = await this.selector.survey();
      this.setupWrites.note(node, before.files, after.files, wasAlone());
      await Promise.all([noteGit?.(after.repositories), awaitNextTick()]);
    };
  }

  private async noteUnmatched(patterns: readonly string[]): Promise<void> {
    for (const pattern of await unmatched(this.workspace.root, patterns))
      this.noteOnce(`The checkpoint.files pattern "${pattern}" matches nothing.`);
  }

  private noteOnce(text: string): void {
    if (!this.noted.has(text)) this.options.note(text);
    this.noted.add(text);
  }
}
