// Puts a checkpoint's files in the workspace, and puts them back when a setup node has undone that.
import { quotedList } from '../../engine/phrases.js';
import type { FileHashes } from '../../engine/ports.js';
import { describeChanges } from '../../engine/tasks/pinning.js';
import { hashPaths, matchingFiles } from '../files.js';
import type { Cargo } from './cargo.js';
import type { FileIndex } from './format.js';
import type { SetupWrites } from './setup-writes.js';
import type { FileState, Workspace } from './workspace.js';

export class FileRestore {
  /** What the approved and the committed files were when they were restored. */
  readonly hashes: FileHashes = Object.create(null) as FileHashes;
  private readonly files: readonly string[];
  private readonly writers: ReadonlyMap<string, readonly string[]>;
  private readonly committed = new Set<string>();
  /** The stamp of each file as it was last restored, or as its setup node was allowed to leave it. */
  private readonly settled = new Map<string, string | undefined>();
  /** A setup node that changes one of these has done something else than the first time. That is not mended. */
  private readonly approved = new Set<string>();
  private hasDeleted = false;

  constructor(
    private readonly cargo: Cargo,
    private readonly workspace: Workspace,
    private readonly writes: SetupWrites,
    private readonly index: FileIndex,
    private readonly named: { patterns: readonly string[]; pinned: readonly string[] },
    private readonly note: (text: string) => void,
  ) {
    this.files = index.members.flat();
    this.writers = new Map(index.setupWrites);
  }

  guard(committed: readonly string[]): void {
    for (const file of committed) this.committed.add(file);
  }

  /** `isHeld` tells the paths that must wait, and `isToCome` the setup nodes that have yet to run again. */
  async putBack(isHeld: (file: string) => boolean, isToCome: (node: string) => boolean): Promise<void> {
    const { workspace, settled } = this;
    this.delete(isHeld);
    const free = this.files.filter((file) => !isHeld(file) && !this.approved.has(file));
    const states = workspace.survey(free);
    const isRewritten = (file: string) => this.isRewritten(file, states.get(file));
    const fresh = new Set(free.filter((file) => !settled.has(file)));
    const remade = await this.namedAmong([...fresh].filter(isRewritten));
    const first = [...fresh].filter((file) => this.committed.has(file) || !isRewritten(file));
    const undone = free.filter((file) => {
      const hasChanged = !fresh.has(file) && settled.get(file) !== states.get(file)?.stamp;
      return hasChanged && !this.writers.get(file)?.some(isToCome) && !isRewritten(file);
    });
    const asRemade = await hashPaths(workspace.root, remade);
    this.noteUndone(undone);
    for (const file of fresh) settled.set(file, states.get(file)?.stamp);
    for (const [file, state] of await this.cargo.unload([...first, ...remade, ...undone])) {
      settled.set(file, state.stamp);
      this.writes.credit(file, state, this.writers.get(file) ?? []);
    }
    if (fresh.size > 0) await this.hash(fresh);
    const changes = describeChanges(await hashPaths(workspace.root, remade), asRemade);
    if (changes) throw new Error(`${changes} while the run was being set up again`);
  }

  private noteUndone(files: readonly string[]): void {
    if (files.length === 0) return;
    this.note(
      `Put back the saved ${quotedList(files, 10)}, which a setup node changed but had not written last.`,
    );
  }

  /** Only what git checks out is deleted again. What else a setup node makes, such as a login, is wanted. */
  private delete(isHeld: (file: string) => boolean): void {
    const { deleted, tracked = [] } = this.index;
    const again = new Set(tracked);
    const once = this.hasDeleted ? [] : deleted.filter((name) => !again.has(name));
    this.workspace.delete([...once, ...tracked.filter((name) => !isHeld(name))]);
    this.hasDeleted = true;
  }

  /** By a setup node that also wrote it the first time. */
  private isRewritten(file: string, state: FileState | undefined): boolean {
    return this.writes.writersOf(file, state).some((node) => this.writers.get(file)?.includes(node));
  }

  /** Where each matched or pinned file really is. */
  private async namedFiles(): Promise<Map<string, string>> {
    const { workspace, named } = this;
    const names = [...(await matchingFiles(workspace.root, named.patterns)), ...named.pinned];
    return new Map(names.map((name) => [name, workspace.resolve(name) ?? '']));
  }

  private async namedAmong(files: readonly string[]): Promise<string[]> {
    if (files.length === 0) return [];
    const named = new Set((await this.namedFiles()).values());
    return files.filter((file) => named.has(file));
  }

  private async hash(restored: ReadonlySet<string>): Promise<void> {
    const named = [...(await this.namedFiles())].filter(([, file]) => restored.has(file));
    for (const [, file] of named) this.approved.add(file);
    const names = [
      ...named.map(([name]) => name),
      ...[...this.committed].filter((file) => restored.has(file)),
    ];
    Object.assign(this.hashes, await hashPaths(this.workspace.root, [...new Set(names)]));
  }
}
