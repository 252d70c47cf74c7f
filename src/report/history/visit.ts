import type {
  DoubtResolved,
  EdgeSelected,
  GateRequested,
  GroupOpen,
  GuardTrace,
  LoopCheck,
  NodeDoubt,
  NodeEnd,
  NodeReady,
  NodeSkip,
  Retry,
  RunError,
  TaskName,
} from '../../engine/events.js';
import type { Decision } from '../../engine/ports.js';
import { labelOf } from '../../engine/task-name.js';
import type { Stretch } from './stretches.js';

export interface Pass {
  loop: string;
  pass: number;
  /** The check that sent the loop round again. */
  after?: LoopCheck;
}

/** One time that a node, an item or a compensation came up: it ran, retries included, or was passed over. */
export interface Visit extends TaskName {
  label: string;
  /** When it first came up. */
  at: number;
  /** The same task's visit before this one. */
  earlier?: Visit;
  /** An item's node. */
  whole?: Visit;
  passes: Pass[];
  /** The visits that it came after: its dependencies, the source of its route, or a join's branches. */
  sources: Visit[];
  arrival?: EdgeSelected | GroupOpen;
  /** Its `when`, which held. */
  guard?: GuardTrace;
  /** What had gone wrong in the run when it came up. */
  error?: RunError;
  /** The run was resumed after the earlier visit, to do this one. */
  isRedone?: boolean;
  ready?: NodeReady;
  skip?: NodeSkip;
  startedAt?: number;
  /** The visit whose end let it start, be it a dependency or the holder of a slot. */
  heldBy?: Visit;
  /** A node with items has all of theirs. */
  stretches: Stretch[];
  attempts: number;
  retry?: Retry;
  request?: GateRequested;
  decision?: Decision;
  doubt?: NodeDoubt;
  resolution?: DoubtResolved;
  end?: NodeEnd;
  /** The visit that had just ended when this one was told to stop. */
  stoppedBy?: Visit;
  departure?: EdgeSelected;
}

export function newVisit({ node, role, item }: TaskName, at: number): Visit {
  const name = { node, role, item };
  return { ...name, label: labelOf(name), at, passes: [], sources: [], stretches: [], attempts: 0 };
}
