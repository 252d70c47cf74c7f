// Parallel groups and loops, as declared. Whether they match the edges is for the checks.
import type { Cycle, Group } from '../model.js';
import { readTimeout } from '../work.js';
import { readExpression, readGuard } from './expressions.js';
import type { Loading } from './loading.js';
import type { Declaration } from './register.js';
import type { GroupText, LoopText } from './schema.js';

export function readGroups(loading: Loading): Group[] {
  return [...loading.groups.declared.values()].flatMap((group) => readGroup(group, loading) ?? []);
}

export function readCycles(loading: Loading): Cycle[] {
  return [...loading.loops.declared.values()].flatMap((loop) => readCycle(loop, loading) ?? []);
}

function readGroup({ name: id, at, given }: Declaration<GroupText>, loading: Loading): Group | undefined {
  const source = loading.neededNode(given, at, 'source');
  const branches = loading.neededList(loading.nodes.referOnceEach(given.branches, [...at, 'branches']));
  const join = loading.neededNode(given, at, 'join');
  const onPartialFailure = loading.neededNode(given, at, 'on_partial_failure');
  if (!source || !join || !onPartialFailure) return undefined;
  const timeout = readTimeout(given.timeout);
  return { id, at, source, branches: branches.references, join, onPartialFailure, timeout };
}

function readCycle({ name: id, at, given }: Declaration<LoopText>, loading: Loading): Cycle | undefined {
  if (!('max_iterations' in given || 'timeout' in given)) {
    const message = `nothing stops the loop "${id}" from running for ever`;
    loading.error({ path: [...at, 'id'] }, 'loop-unbounded', message, 'add "max_iterations" or "timeout"');
  }
  const members = loading.neededList(loading.nodes.referOnceEach(given.nodes, [...at, 'nodes']));
  const reads = loading.neededList(loading.fields.referAll(given.reads, [...at, 'reads']));
  const exitWhen = given.exit_when
    ? readGuard(given.exit_when, [...at, 'exit_when'], reads, loading)
    : undefined;
  const progress = readExpression(given.progress, [...at, 'progress'], loading);
  const evaluateAfter = loading.neededNode(given, at, 'evaluate_after');
  const onExhausted = loading.neededNode(given, at, 'on_exhausted');
  if (!evaluateAfter || !onExhausted) return undefined;
  return {
    id,
    at,
    members: members.references,
    exitWhen,
    readsFields: reads.references,
    evaluateAfter,
    maxIterations: given.max_iterations,
    timeout: readTimeout(given.timeout),
    maxTokens: given.max_tokens,
    progress,
    onExhausted,
  };
}
