// Which files a setup node wrote last. A new runner keeps what that node writes there, such as a fresh login.
import type { FileState } from './workspace.js';

type Files = ReadonlyMap<string, FileState>;

export class SetupWrites {
  /** Setup nodes that overlap share a file. One that was deleted has no stamp. */
  private readonly writes = new Map<string, { stamp?: string; nodes: readonly string[] }>();

  note(node: string, before: Files, after: Files): void {
    for (const file of new Set([...before.keys(), ...after.keys()])) {
      const state = after.get(file);
      if (before.get(file)?.stamp !== state?.stamp)
        this.credit(file, state, [...this.writersOf(file, state), node]);
    }
  }

  credit(file: string, state: FileState | undefined, nodes: readonly string[]): void {
    this.writes.set(file, { stamp: state?.stamp, nodes: [...new Set(nodes)] });
  }

  /** None, if anything has changed the file since. */
  writersOf(file: string, state: FileState | undefined): readonly string[] {
    const write = this.writes.get(file);
    return write && write.stamp === state?.stamp ? write.nodes : [];
  }

  /** Those of the files that have any, with their writers. */
  among(files: Files): [string, readonly string[]][] {
    const all = [...files].map(([file, state]): [string, readonly string[]] => [
      file,
      this.writersOf(file, state),
    ]);
    return all.filter(([, nodes]) => nodes.length > 0);
  }
}
