// Keeps a run's checkpoint in a git ref, for a job that may carry on on another runner.
import { UserError, messageOf } from '../../base/errors.js';
import { checkGitVersion } from '../../base/git.js';
import type { Chunks } from '../../base/streams.js';
import type { RunEvent } from '../../engine/events.js';
import { type Attempt, type AttemptResult, RunTaken } from '../../engine/ports.js';
import type { RunRecord } from '../../engine/record.js';
import type { Graph } from '../../graph/model.js';
import { oncePerTopic } from '../../logs/printer.js';
import { unmatched } from '../files.js';
import type { Checkpoint, SavedRun, Store } from '../store.js';
import { sizeLimit } from '../workspace/archives.js';
import { type Format1Work, listFormat1Parts, readFormat1 } from '../workspace/format-1.js';
import { CannotSave, type SavedHistory, listParts } from '../workspace/format.js';
import { WorkspaceHistory } from '../workspace/history.js';
import { Roots } from '../workspace/roots.js';
import { EncryptedBlobStore, extendJournal, readJournal, stripFinishedJournal, totalBytes } from './blobs.js';
import { Cipher, type Manifest, type Part, checkpointRef } from './format.js';
import { RemoteRef, Repository, parseAddress, sweep } from './remote.js';

export interface GitStoreOptions {
  key: string;
  /** A URL or a path. */
  remote: string;
  /** Sent only to the origin of `serverUrl`. */
  token?: string;
  serverUrl: string;
  workspace: string;
  /** The job's temporary folder. The store makes a folder of its own in it, and `close` removes that. */
  temp: string;
  graph: Graph;
  workflowRun: string;
  attempt: number;
  job: string;
  graphPath: string;
  name: string;
  /** A job that hands its result on needs the exported variables even once it has finished. */
  keepsExports?: boolean;
  note: (text: string) => void;
}

type Content = Omit<Manifest, 'attempt'>;

const nothing: Content = { journal: [], parts: [] };

/** Whether a resume would only have to conclude the run, so that listing the files again is wasted time. */
function hasNoWorkLeft({ loops, control }: Graph, { nodes, error }: RunRecord): boolean {
  const isDone = [...nodes.values()].every(({ status }) => status === 'succeeded' || status === 'skipped');
  return isDone && !error && !control && loops.length === 0;
}

export class GitStore implements Store {
  /** The journal that an earlier attempt saved. */
  events?: RunEvent[];
  private readonly remote: RemoteRef;
  private savedAttempt = 0;
  private content = nothing;
  private journal: RunEvent[] = [];
  private claimed = false;
  /** False until the saved files have been restored, and after a failed resume. A save then keeps the saved files. */
  private workspaceIsCurrent = true;
  private readonly history: WorkspaceHistory;
  private lastHistory?: { text: string; part: Part };
  private readonly noteOnce: (text: string) => void;

  private constructor(
    private readonly options: GitStoreOptions,
    private readonly repository: Repository,
    private readonly blobs: EncryptedBlobStore,
  ) {
    const { workspace, temp, graph } = options;
    const note = oncePerTopic(options.note);
    this.noteOnce = (text) => note(text, text);
    const roots = new Roots({ workspace, temp }, repository.folder, graph);
    this.history = new WorkspaceHistory(roots, blobs, this.noteOnce);
    this.remote = new RemoteRef(repository, checkpointRef(options));
  }

  /** Reads and authenticates the checkpoint, if there is one. Changes nothing on the remote or in the workspace. */
  static async open(options: GitStoreOptions): Promise<GitStore> {
    const cipher = new Cipher(options.key, checkpointRef(options));
    let repository: Repository | undefined;
    try {
      await checkGitVersion(options.workspace);
      repository = await Repository.create(options.temp, parseAddress(options));
      const store = new GitStore(options, repository, new EncryptedBlobStore(repository, cipher));
      await store.read();
      return store;
    } catch (error) {
      await repository?.remove();
      if (error instanceof UserError) throw error;
      throw new UserError(`cannot open the checkpoint: ${messageOf(error)}`);
    }
  }

  /** Whether the remote has this checkpoint. It is not decrypted. */
  static async exists(options: GitStoreOptions): Promise<boolean> {
    const repository = await Repository.create(options.temp, parseAddress(options));
    try {
      return (await new RemoteRef(repository, checkpointRef(options)).fetch()) !== undefined;
    } finally {
      await repository.remove();
    }
  }

  /** Why no other runner could carry on from the last save. */
  get whyNotResumable(): string | undefined {
    return this.content.obstacle;
  }

  /** Marks the checkpoint as belonging to this attempt. Throws RunTaken if it or a later one has done so already. */
  async claim(): Promise<void> {
    if (this.savedAttempt >= this.options.attempt) {
      throw new RunTaken(
        `another runner has taken this run: attempt ${this.savedAttempt} has claimed it already`,
      );
    }
    await this.push(this.content);
    this.claimed = true;
  }

  /**
   * Starts to restore the files. A run that `isStale` has only its `finally` nodes left, so its files need not match.
   */
  async restore({ isStale }: { isStale: boolean }): Promise<SavedRun> {
    const { history, obstacle: reason } = this.content;
    if (reason) throw new UserError(`the run cannot be resumed: ${reason}. Start a new workflow run.`);
    try {
      const text = history && (await this.blobs.read(history)).toString();
      const saved = text ? (JSON.parse(text) as SavedHistory) : { roots: [], steps: [] };
      await this.history.beginReplay(saved, !isStale);
    } catch (error) {
      throw new UserError(messageOf(error));
    }
    const afterSetup = async () => {
      await this.history.endReplay();
      this.blobs.release();
      this.workspaceIsCurrent = true;
    };
    return { events: this.events ?? [], files: {}, afterSetup };
  }

  beforeAttempt(attempt: Attempt): Promise<Attempt> {
    return this.history.beforeAttempt(attempt);
  }

  afterAttempt(attempt: Attempt, result: AttemptResult): void {
    this.history.afterAttempt(attempt, result);
  }

  /** Forgets the saved run. The next push replaces it. */
  startOver(): void {
    this.events = undefined;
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

  async save(checkpoint: Checkpoint): Promise<void> {
    const { record, patterns, isForRequest } = checkpoint;
    // The run goes on during the save, so all that is needed of it is read before the first wait.
    const events = [...this.journal];
    const finished = record.isFinished;
    const suspended = record.status === 'suspended';
    const isLast = hasNoWorkLeft(this.options.graph, record);
    if (!this.claimed) await this.claim();
    const journal = finished
      ? await extendJournal(this.blobs, [], this.options.keepsExports ? events : stripFinishedJournal(events))
      : await extendJournal(this.blobs, this.content.journal, events);
    const room = sizeLimit - totalBytes(journal);
    if (room < 0)
      throw new UserError('the checkpoint is too large: its journal alone is over 90 MiB compressed');
    const empty = suspended ? patterns.map((list) => unmatched(this.options.workspace, list)) : [];
    for (const pattern of (await Promise.all(empty)).flat())
      this.noteOnce(`The checkpoint.files pattern "${pattern}" matches nothing.`);
    if (finished) return this.push({ ...nothing, journal });
    if (isLast || !this.workspaceIsCurrent) return this.push({ ...this.content, journal });
    const work = await this.saveWork(checkpoint, room);
    if (!(work instanceof CannotSave)) return this.push({ ...work, journal });
    if (suspended || (isForRequest && work.needsFix)) throw new UserError(work.message);
    // Other saves go ahead: the run can still finish here, and its journal keeps effects from repeating.
    this.noteOnce(`No other runner could carry on from here, because ${work.message}.`);
    await this.push({ journal, parts: [], obstacle: work.message });
  }

  /** Adds to the checkpoint of a run that has succeeded, which has no other parts. Throws OutOfRoom past the limit. */
  async attach(contents: readonly (Chunks | string)[]): Promise<void> {
    const parts: Part[] = [];
    for (const content of contents)
      parts.push(
        await this.blobs.write(content, sizeLimit - totalBytes([...this.content.journal, ...parts])),
      );
    await this.push({ ...this.content, parts });
  }

  /** For a run that has succeeded, whether anything was attached. */
  get hasAttachments(): boolean {
    return this.content.parts.length > 0;
  }

  readAttachment<T>(index: number, consume: (content: Chunks) => Promise<T>): Promise<T> {
    const part = this.content.parts[index];
    if (!part) throw new Error(`the checkpoint has no attachment ${index}`);
    return this.blobs.stream(part, consume);
  }

  /** Deletes old checkpoints. A failure is only noted, since a later run will try again. */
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
    const { version, manifest } = await this.blobs.readManifest(commit);
    const old = version === 1 ? (manifest as unknown as Format1Work) : undefined;
    const { attempt, ...content } = old
      ? {
          attempt: manifest.attempt,
          journal: manifest.journal,
          parts: listFormat1Parts(old),
          obstacle: old.git?.obstacle,
        }
      : manifest;
    await this.blobs.authenticate({ attempt, ...content });
    this.savedAttempt = attempt;
    this.content = content;
    if (content.journal.length === 0) return;
    this.events = await readJournal(this.blobs, content.journal, `the checkpoint at ${this.remote.name}`);
    this.journal = [...this.events];
    this.workspaceIsCurrent = false;
    if (!old?.index) return;
    const history = await readFormat1(this.blobs, old, this.events, this.options.graph);
    this.content = { ...content, ...(await this.writeHistory(history)) };
  }

  private async push(content: Content): Promise<void> {
    await this.remote.swap(await this.blobs.commit({ ...content, attempt: this.options.attempt }));
    this.content = content;
  }

  private async saveWork(checkpoint: Checkpoint, room: number) {
    const history = await this.history.save(checkpoint);
    if (history instanceof CannotSave) return history;
    const work = await this.writeHistory(history);
    if (totalBytes([work.history, ...work.parts]) <= room) return work;
    return new CannotSave('the journal and the files together are over the limit of 90 MiB compressed', true);
  }

  private async writeHistory(history: SavedHistory): Promise<{ history: Part; parts: Part[] }> {
    const text = JSON.stringify(history);
    if (this.lastHistory?.text !== text) this.lastHistory = { text, part: await this.blobs.write(text) };
    return { history: this.lastHistory.part, parts: listParts(history.steps) };
  }
}
