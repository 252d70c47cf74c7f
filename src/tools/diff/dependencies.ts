// What it means that a node's `after` lost some names and gained others.
import type { Diagnostic } from '../../base/diagnostics.js';
import { analyse } from '../../check/analysis.js';
import type { HappensBefore } from '../../check/precedence.js';
import type { Graph, GraphNode } from '../../graph/model.js';
import { someOf } from '../../report/markdown.js';
import type { Rename } from './settings.js';

const NAMES = 10;

interface Swap {
  text: string;
  /** It can now start before something that it used to wait for. */
  waitsForLess: boolean;
}

export class DependencyComparison {
  private precedence?: HappensBefore;

  /** `graph` and `faults` are those of the new version. */
  constructor(
    private readonly graph: Graph,
    private readonly faults: readonly Diagnostic[],
    private readonly rename: Rename,
  ) {}

  /** Undefined unless one dependency went and another came. */
  swapIn(was: GraphNode, node: GraphNode): Swap | undefined {
    const before = new Set(was.incoming.map(({ from }) => this.rename(from)));
    const after = new Set(node.incoming.map(({ from }) => from));
    const dropped = [...before].filter((id) => !after.has(id));
    const added = [...after].filter((id) => !before.has(id));
    if (dropped.length === 0 || added.length === 0) return undefined;
    const lost = dropped.filter((id) => !this.stillWaitsFor(id, node));
    const meaning =
      lost.length > 0
        ? `so it can start without waiting for ${someOf(lost, NAMES)}`
        : `which it still waits for`;
    return {
      text: `now comes after ${someOf(added, NAMES)} instead of ${someOf(dropped, NAMES)}, ${meaning}`,
      waitsForLess: lost.length > 0,
    };
  }

  private stillWaitsFor(id: string, node: GraphNode): boolean {
    const precedence = (this.precedence ??= analyse(this.graph, this.faults).precedence);
    const earlier = this.graph.nodes.get(id);
    return earlier !== undefined && precedence.knows(node) && precedence.settlesBefore(earlier, node);
  }
}
