// The sections that a spec can do without, at the price of a warning.
import { type Path, warningAt } from '../../base/diagnostics.js';
import { didYouMean } from '../../base/text.js';
import type { Check } from '../model.js';
import { subject } from '../shape/mismatch.js';
import { readExpression } from './expressions.js';
import type { Loading } from './loading.js';
import type { LoadedNodes } from './nodes.js';

const traceEvents = ['node_start', 'node_end', 'edge_selected', 'state_delta', 'retry', 'latency', 'error'];

export function checkAdvisedSections({ spec, faults }: Loading): void {
  const sections: [Path, object | undefined, string][] = [
    [['graph', 'controls'], spec.graph ? spec.graph.controls : {}, 'a run has no limit on its steps or time'],
    [['recovery'], spec.recovery, 'nothing handles an unexpected error or a cancellation'],
    [['evaluation'], spec.evaluation, 'nothing says how to judge a run'],
    [['observability'], spec.observability, 'nothing says what a trace must hold'],
  ];
  for (const [path, section, consequence] of sections) {
    if (section) continue;
    const message = `${subject(path)} is absent or not a map, so ${consequence}`;
    faults.push(warningAt({ path, key: true }, 'advised-section-missing', message));
  }
}

export function checkObservability(loading: Loading): void {
  const { capture, redact_sensitive_state: redacts } = loading.spec.observability ?? {};
  const missing = traceEvents.filter((event) => capture?.includes(event) === false);
  if (missing.length > 0 && !capture?.includes(undefined)) {
    const message = `"capture" lacks ${missing.join(', ')}, which a trace needs to explain a run`;
    loading.faults.push(
      warningAt({ path: ['observability', 'capture'], key: true }, 'trace-event-missing', message),
    );
  }
  const sensitive = [...loading.fields.declared.values()].find(({ given }) => given.sensitive);
  if (sensitive && redacts === false) {
    const place = { path: ['observability', 'redact_sensitive_state'] };
    const message = `"${sensitive.name}" is sensitive, so sensitive state must be redacted`;
    loading.error(place, 'sensitive-not-redacted', message, 'set it to true');
  }
}

export function readChecks(nodes: LoadedNodes, loading: Loading): Check[] {
  return (loading.spec.evaluation?.checks ?? []).flatMap((given = {}, index) => {
    const at = ['evaluation', 'checks', index];
    const { scope, target, metric } = given;
    const expect = readExpression(given.expect, [...at, 'expect'], loading);
    if (!scope || !target || !metric) return [];
    const problem = problemWithTarget(scope, target, nodes, loading);
    if (!problem) return { at, scope, target, metric, expect };
    const message = `a check of scope ${scope} must target ${problem.wanted}, which "${target}" is not`;
    loading.error({ path: [...at, 'target'] }, 'bad-evaluation-check', message, problem.fix);
    return [];
  });
}

function problemWithTarget(
  scope: Check['scope'],
  target: string,
  nodes: LoadedNodes,
  loading: Loading,
): { wanted: string; fix?: string } | undefined {
  if (scope === 'graph') {
    const id = loading.spec.graph?.id ?? target;
    return id === target ? undefined : { wanted: "the graph's id", fix: `write "${id}"` };
  }
  const { declared, whole } = scope === 'loop' ? loading.loops : loading.nodes;
  const wanted = { node: 'a node', route: 'a routing node', join: 'a join', loop: 'a loop' }[scope];
  if (!declared.has(target)) return whole ? { wanted, fix: didYouMean(target, declared) } : undefined;
  const node = nodes.get(target)?.node;
  if (!node || !loading.intact) return undefined;
  if (scope === 'join') return node.kind === 'join' ? undefined : { wanted };
  if (scope !== 'route' || node.kind === 'router') return undefined;
  return node.outgoing.some(({ choice }) => choice) ? undefined : { wanted };
}
