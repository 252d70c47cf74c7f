// What a session needs in order to make a run outlive its process.
import type { RunEvent } from '../engine/events.js';
import type { FileHashes } from '../engine/ports.js';
import type { RunRecord } from '../engine/record.js';

export interface SavedRun {
  events: RunEvent[];
  /** Files that must still have these hashes, before the setup nodes run again and after. */
  files: FileHashes;
  /** Restores what must wait for the setup nodes, and gives more such hashes. Rejects if the run cannot carry on. */
  afterSetup?(): Promise<FileHashes>;
}

export interface Checkpoint {
  /** As of the events appended so far. It goes on changing while the save is under way. */
  record: RunRecord;
  /** The graph's `checkpoint.files`. */
  patterns: readonly string[];
  /** The paths that approved gates have pinned. */
  pinned: readonly string[];
  /** The paths that other gates have pinned, or that a node may modify. They must survive too, but the engine checks them. */
  shown: readonly string[];
}

export interface SetupEnding {
  succeeded: boolean;
  /** Whether only setup nodes have run since it started. Another may start while the store looks. */
  wasAlone: () => boolean;
}

export interface Store {
  /** Takes events before they are acted on. If it throws, the run stops where it is. */
  append(events: readonly RunEvent[]): void;
  /** Makes the events so far, and the files, safe from a crash. Rejects with the cause. Calls never overlap. */
  save(checkpoint: Checkpoint): Promise<void>;
  /** Before an attempt of a setup node. What it gives is called afterwards. Neither rejects, nor overlaps another. */
  watchSetup?(node: string): Promise<(ending: SetupEnding) => Promise<void>>;
  /** Before an attempt of a `finally` node. */
  noteCleanup?(): void;
  /** An attempt has started, as the leader of this process group. */
  noteProcess?(task: string, leader: number): void;
}
