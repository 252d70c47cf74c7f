// What a node saw at one point of a run, kept so that a resume can look from there again.
// Taking a moment copies no results and no state: those are looked up in their history when they are read.
import type { JsonObject } from '../../base/json.js';
import type { NodeState } from '../flows/flow.js';
import type { Failure } from '../ports.js';
import type { Run } from '../run.js';
import type { Exports } from './exports.js';
import { failureAt, iterationAt, passesOf, seesAllNodes } from './scope.js';
import type { State } from './state.js';

/** Everything is as it was, except that setup nodes have the outputs and exports of their latest repeat. */
export interface Moment {
  /** Counts the run's moments from 0. */
  number: number;
  state: () => State;
  scopes?: readonly string[];
  resultOf: (source: NodeState) => JsonObject;
  exports: Exports;
  iteration?: number;
  passes?: number[];
  failure?: Failure;
  seesAllNodes: boolean;
}

export function takeMoment(run: Run, nodeState: NodeState): Moment {
  const number = run.momentsTaken++;
  const scopes = nodeState.lane?.scopes;
  return {
    number,
    state: run.record.state.freeze(scopes),
    scopes,
    resultOf: (source) => source.earlierResults?.find(({ until }) => until > number)?.result ?? source.result,
    exports: nodeState.exports,
    iteration: iterationAt(run, { nodeState }),
    passes: passesOf(nodeState),
    failure: failureAt(run, { nodeState }),
    seesAllNodes: seesAllNodes(run, nodeState),
  };
}

/** Sets a node's result, and keeps the old one if a moment has seen it. */
export function replaceResult({ momentsTaken }: Run, nodeState: NodeState, result: JsonObject): void {
  if (momentsTaken > (nodeState.earlierResults?.at(-1)?.until ?? 0))
    (nodeState.earlierResults ??= []).push({ until: momentsTaken, result: nodeState.result });
  nodeState.result = result;
}
