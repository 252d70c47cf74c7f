// Which files a setup node wrote last. A new runner keeps what that node writes there, such as a fresh login.
import type { FileState, Workspace } from './workspace.js';

type Files = ReadonlyMap<string, FileState>;

interface Write {
  /** Absent for a file that was deleted. */
  contentStamp?: string;
  /** Setup nodes that overlap share a file. */
  nodes: readonly string[];
  /** No node of another kind ran meanwhile. */
  isCertain: boolean;
}

export class SetupWrites {
  private readonly writes = new Map<string, Write>();
  /** The writers as of the first `finally` node. What follows, such as a logout, is not for a re-run to keep. */
  private beforeCleanup?: ReadonlyMap<string, readonly string[]>;

  constructor(private readonly workspace: Workspace) {}

  note(node: string, before: Files, after: Files, isCertain: boolean): void {
    for (const file of new Set([...before.keys(), ...after.keys()])) {
      const state = after.get(file);
      if (before.get(file)?.stamp !== state?.stamp)
        this.credit(file, state, [...this.writersOf(file, state), node], isCertain);
    }
  }

  credit(file: string, state: FileState | undefined, nodes: readonly string[], isCertain = false): void {
    this.writes.set(file, { contentStamp: state?.contentStamp, nodes: [...new Set(nodes)], isCertain });
  }

  noteCleanup(): void {
    this.beforeCleanup ??= new Map(this.among(this.workspace.survey(this.writes.keys())));
  }

  wasSetUpBeforeCleanup(file: string): boolean {
    return this.beforeCleanup?.has(file) ?? false;
  }

  /** None, if anything has changed the file since. */
  writersOf(file: string, state: FileState | undefined): readonly string[] {
    const write = this.writes.get(file);
    return write && write.contentStamp === state?.contentStamp
      ? write.nodes
      : (this.beforeCleanup?.get(file) ?? []);
  }

  /** Those of the files that have any, with their writers. */
  among(files: Files): [string, readonly string[]][] {
    const all = [...files].map(([file, state]): [string, readonly string[]] => [
      file,
      this.writersOf(file, state),
    ]);
    return all.filter(([, nodes]) => nodes.length > 0);
  }

  /** Leaves out the files that are sure to be as setup nodes left them. */
  withoutCertain(files: readonly string[]): string[] {
    const states = this.workspace.survey(files);
    const isCertain = (file: string) =>
      this.writes.get(file)?.isCertain && this.writersOf(file, states.get(file)).length > 0;
    return files.filter((file) => !isCertain(file));
  }
}
