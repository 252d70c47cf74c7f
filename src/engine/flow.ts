import type { GraphNode } from '../graph/model.js';
import type { EndStatus } from './events.js';
import { type Exported, type Exports, noExports } from './exports.js';
import type { GateRequest } from './ports.js';
import { type Tally, type Token, emptyTally } from './tokens.js';

/** Where a node stands in the scheduling. */
export class Flow {
  phase: 'unready' | 'active' | 'settled' = 'unready';
  /** The tokens that have come in on its edges. */
  tally: Tally = emptyTally();
  /** What it passed on when it settled. */
  token?: Token;
  exports: Exports = noExports;
  /** A setup node's latest exports, once it has succeeded. */
  setupExports?: { latest: Exported };
  /** The request that an open gate was approved on. */
  approved?: GateRequest;
  /** How its last work ended, if not well. */
  failure?: { status: EndStatus; reason: string };

  constructor(
    readonly node: GraphNode,
    /** Its place in the one fixed order of nodes. */
    readonly rank: number,
  ) {}
}
