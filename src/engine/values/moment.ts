// What a node saw at one point of a run, kept so that a resume can look from there again.
// Taking a moment copies no results and no state: those are looked up in their history when they are read.
import type { JsonObject } from '../../graph/json.js';
import type { Flow } from '../flows/flow.js';
import type { Mishap } from '../ports.js';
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
  resultOf: (source: Flow) => JsonObject;
  exports: Exports;
  iteration?: number;
  passes?: number[];
  failure?: Mishap;
  seesAllNodes: boolean;
}

export function takeMoment(run: Run, flow: Flow): Moment {
  const number = run.momentsTaken++;
  const scopes = flow.lane?.scopes;
  return {
    number,
    state: run.record.state.freeze(scopes),
    scopes,
    resultOf: (source) => source.earlierResults?.find(({ until }) => until > number)?.result ?? source.result,
    exports: flow.exports,
    iteration: iterationAt(run, { flow }),
    passes: passesOf(flow),
    failure: failureAt(run, { flow }),
    seesAllNodes: seesAllNodes(run, flow),
  };
}

/** Sets a node's result, and keeps the old one if a moment has seen it. */
export function replaceResult({ momentsTaken }: Run, flow: Flow, result: JsonObject): void {
  if (momentsTaken > (flow.earlierResults?.at(-1)?.until ?? 0))
    (flow.earlierResults ??= []).push({ until: momentsTaken, result: flow.result });
  flow.result = result;
}
