// Keeps a run's checkpoint in a git ref, for a job that may carry on on another runner.
import type { RunEvent } from '../../engine/events.js';
import { RunTaken } from '../../engine/ports.js';
import { Refusal, messageOf } from '../../graph/refusal.js';
import { oncePerTopic } from '../../logs/warnings.js';
import type { Checkpoint, SavedRun, SetupEnding, Store } from '../store.js';
import { addressOf } from './address.js';
import { sizeLimit } from './cargo.js';
import { type Manifest, Seal, refFor } from './format.js';
import { checkGitVersion } from './git.js';
import { extendJournal, readJournal, resultOf } from './journal-parts.js';
import { RemoteRef } from './remote-ref.js';
import { Repository } from './repository.js';
import { sweep } from './sweep.js';
import { Vault, bytesOf } from './vault.js';
import { type SavedWork, WorkspaceWork } from './workspace-work.js';
import { Workspace } from './workspace.js';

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
  note: (text: string) => void;
}

type Content = Omit<Manifest, 'attempt'>;

const nothing: Content = { journal: [], archives: [] };

export class GitStore implements Store {
  private readonly remote: RemoteRef;
  private savedEvents?: RunEvent[];
  private savedAttempt = 0;
  private content = nothing;
  private journal: RunEvent[] = [];
  private claimed = false;
  /** False while the saved files are better than those in the workspace. */
  private workspaceIsCurrent = true;

  private constructor(
    private readonly options: GitStoreOptions,
    private readonly repository: Repository,
    private readonly vault: Vault,
    private readonly work: WorkspaceWork,
  ) {
    this.remote = new RemoteRef(repository, refFor(options));
  }

  /** Reads and authenticates the checkpoint, if there is one. Changes nothing on the remote or in the workspace. */
  static async open(options: GitStoreOptions): Promise<GitStore> {
    const seal = new Seal(options.key, refFor(options));
    let repository: Repository | undefined;
    try {
      await checkGitVersion(options.workspace);
      repository = await Repository.create(options.scratch, addressOf(options));
      const workspace = new Workspace(options.workspace, repository.folder);
      const vault = new Vault(repository, seal);
      const noteOnce = oncePerTopic(options.note);
      const work = await WorkspaceWork.from(vault, workspace, (text) => noteOnce(text, text));
      const store = new GitStore(options, repository, vault, work);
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
    try {
      const complete = await this.work.unload(this.content, patterns, pinned);
      const afterSetup = async () => {
        const hashes = await complete();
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

  watchSetup(node: string): Promise<(ending: SetupEnding) => Promise<void>> {
    return this.work.watchSetup(node);
  }

  noteCleanup(): void {
    this.work.noteCleanup();
  }

  /** Forgets the saved run. The next push replaces it. */
  startOver(): void {
    this.savedEvents = undefined;
    this.journal = [];
    this.content = nothing;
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
    if (suspended) await this.work.noteUnmatched(patterns);
    const work = finished ? nothing : await this.workToSave(patterns, [...pinned, ...shown], room);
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

  private async workToSave(
    patterns: readonly string[],
    pinned: readonly string[],
    room: number,
  ): Promise<SavedWork> {
    return this.workspaceIsCurrent ? this.work.load(patterns, pinned, room) : this.content;
  }
}
