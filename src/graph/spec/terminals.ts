import type { Control, GraphNode } from '../model.js';
import type { Loading } from './loading.js';

export function checkTerminalList(loading: Loading): void {
  const listed = loading.nodes.referOnceEach(loading.spec.graph?.terminals, ['graph', 'terminals']);
  for (const { name, at } of listed.references) {
    const kind = loading.nodes.declared.get(name)?.given.kind;
    if (!kind || kind === 'terminal') continue;
    const message = `"${name}" is listed as a terminal, but is of kind ${kind}`;
    loading.damage({ path: at }, 'terminal-list-mismatch', message, 'remove it here, or change its kind');
  }
  for (const { name, at, given } of listed.whole ? loading.nodes.declared.values() : []) {
    if (given.kind !== 'terminal' || listed.names.has(name)) continue;
    const message = `"${name}" is of kind terminal, but is not in "graph.terminals"`;
    loading.error(
      { path: [...at, 'kind'] },
      'terminal-list-mismatch',
      message,
      'add it there, or change its kind',
    );
  }
}

/** Gives an outcome to each terminal whose routes imply one. */
export function inferOutcomes(nodes: GraphNode[], control: Omit<Control, 'intact'>, loading: Loading): void {
  const exceptional = [
    ...nodes.flatMap(({ routes }) => Object.values(routes)),
    ...control.groups.map(({ onPartialFailure }) => onPartialFailure),
    ...control.cycles.map(({ onExhausted }) => onExhausted),
    control.onError,
    control.onCancel,
  ];
  const failures = new Set(exceptional.map((route) => route?.name));
  for (const { id, terminal } of nodes) if (terminal && failures.has(id)) terminal.outcome ??= 'failure';
  // Beside a stated success, a terminal that says nothing is not taken to be a second one.
  const candidates = nodes.filter(({ terminal }) => terminal && terminal.outcome !== 'failure');
  const [only] = candidates;
  if (only?.terminal && candidates.length === 1) only.terminal.outcome = 'success';
  const open = candidates.filter(({ terminal }) => !terminal?.outcome && !terminal?.stated);
  const [first, ...others] = open;
  if (!first || !loading.hasBodies || !loading.intact) return;
  loading.faults.push({
    rule: 'outcome-missing',
    severity: 'error',
    message: `several terminals could be the success, and "${first.id}" does not say whether it is`,
    place: { path: [...first.at, 'id'] },
    fix: 'add "outcome: success" or "outcome: failure"',
    ...(others.length > 0 && {
      related: others.map(({ id, at }) => ({ place: { path: [...at, 'id'] }, message: `nor does "${id}"` })),
    }),
  });
}
