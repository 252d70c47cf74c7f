import type { JsonObject } from '../base/json.js';
import type { GraphNode } from '../graph/model.js';
import type { EndStatus } from './events.js';
import type { Failure, GateRequest } from './ports.js';
import type { Lane } from './routing/spec-state.js';
import { type LoopRun, type Tally, type Token, emptyTally } from './routing/tokens.js';
import type { Moment } from './setup-history.js';
import type { FanOut } from './tasks/fan-out.js';
import { type Exports, noExports } from './values/exports.js';

const noResult: JsonObject = { status: 'pending', outputs: null, exit_code: null, log: '' };

/** Where a node stands in the scheduling. */
export class NodeState {
  phase: 'unready' | 'active' | 'settled' = 'unready';
  /** The tokens that have come in on its edges. */
  tally: Tally = emptyTally();
  /** What it passed on when it settled. */
  token?: Token;
  /** Its last visit failed, and `allow_failure` let the run go on. */
  isTolerated = false;
  /** That failure left nothing that would happen twice if the node ran again. */
  isRepeatable = false;
  /** A route has led to it, which is all that a node without dependencies of its own waits for. */
  called = false;
  /** How often control has come to it. */
  entries = 0;
  /** The innermost loop that runs it in passes. */
  loop?: LoopRun;
  /** The line of control that came to it last. */
  lane?: Lane;
  fanOut?: FanOut;

  /** Whether it is ordinary work, or is or comes after a handler or a `finally` node. */
  stage: 'work' | 'handler' | 'finally' = 'work';
  /** It is part of the run's ending, and so runs although the run has gone wrong. */
  exempt = false;
  handledFailure?: Failure;

  inherited: Exports = noExports;
  exports: Exports = noExports;
  /** What a gate saw when it last asked, if a setup node had run by then. */
  askedAt?: Moment;
  /** The request that an open gate was approved on. */
  approved?: GateRequest;
  /** How its last work ended, if not well. */
  failure?: { status: EndStatus; reason: string };
  /** What expressions read as `nodes.<id>`. It stands until the node next settles. */
  result = noResult;
  /** The one before, which stands again if a resume takes the last one back. */
  previousResult = noResult;
  /** The results that moments have seen, oldest first, each with the number of the first moment that did not. */
  earlierResults?: { until: number; result: JsonObject }[];

  constructor(
    readonly node: GraphNode,
    /** Its place in the one fixed order of nodes. */
    public rank: number,
  ) {}
}
