// Whether a graph earns its keep, or a job's own steps would do.
import type { Graph, GraphNode } from '../../graph/model.js';
import { codeSpan, someOf } from '../../report/markdown.js';

/** Steps have an order, `if`, timeouts and `always()`, so those are no reason. */
function reasonsFor(graph: Graph): [string, string[]][] {
  const nodes = [...graph.nodes.values()];
  const where = (test: (node: GraphNode) => unknown) => nodes.filter(test).map(({ id }) => id);
  const roots = graph.control
    ? []
    : where(({ trigger, incoming }) => trigger.kind === 'dependencies' && incoming.length === 0);
  const forks = where(({ outgoing }) => outgoing.filter(({ choice }) => !choice).length > 1);
  const overlaps = graph.concurrency > 1;
  const chooses = ({ outgoing, gate }: GraphNode) =>
    !gate && new Set(outgoing.filter(({ choice }) => choice).map(({ to }) => to)).size > 1;
  return [
    ['It waits for a person', where(({ gate }) => gate)],
    ['It repeats work in a loop', [...graph.loops, ...(graph.control?.cycles ?? [])].map(({ id }) => id)],
    ['It starts several nodes at once', overlaps && roots.length > 1 ? roots : []],
    ['It splits into branches after', overlaps ? forks : []],
    ['It chooses between routes at', where(chooses)],
    [
      'It goes on without some branches at',
      where(
        ({ trigger, incoming }) =>
          trigger.kind !== 'arrival' && trigger.need !== 'all' && incoming.length > 1,
      ),
    ],
    ['It runs a node for each item of a list', where(({ forEach }) => forEach)],
    ['It undoes work after a failure', where(({ compensation }) => compensation)],
    ['It retries', where(({ retry }) => retry.maxAttempts > 1)],
    ['It runs an agent within a budget', where(({ body }) => body?.kind === 'agent')],
  ];
}

export function warrant(graph: Graph): string {
  const reasons = reasonsFor(graph).filter(([, names]) => names.length > 0);
  if (reasons.length === 0) {
    return '**A plain list of steps would do.** The nodes run one after another, with no gate, loop, choice of route, fan-out, retry or undoing.';
  }
  const lines = reasons.map(([reason, names]) => `- ${reason}: ${someOf(names, 5, codeSpan)}`);
  return `**A graph is warranted.**\n\n${lines.join('\n')}`;
}
