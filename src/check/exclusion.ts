// Whether the guards of two nodes rule each other out. "Yes" is always right.
import type { Read } from '../graph/formula.js';
import { type GraphNode, nodeOf } from '../graph/model.js';
import { type Analysis, ignoringCase } from './analysis.js';
import { type Condition, conditionOf, not } from './control/conditions.js';
import { implies } from './control/implication.js';

/** Forgetting a guard only makes the answer more cautious. */
const LONGEST_CHAIN = 16;
/** Others, such as `run_attempt`, differ after a resume. */
const fixedGitHubKeys = new Set([
  'event',
  'event_name',
  'ref',
  'ref_name',
  'ref_type',
  'base_ref',
  'head_ref',
]);

export class Exclusion {
  private readonly nodeNamed;
  private readonly conditions = new Map<GraphNode, Condition>();

  constructor(private readonly analysis: Analysis) {
    this.nodeNamed = ignoringCase(analysis.graph.nodes);
  }

  between(one: GraphNode, other: GraphNode): boolean {
    return implies(this.conditionFor(one), not(this.conditionFor(other)));
  }

  /** A node is skipped along with its only dependency, so the guards of a chain add up. */
  private conditionFor(last: GraphNode): Condition {
    const known = this.conditions.get(last);
    if (known) return known;
    const chain = [last];
    for (const { incoming } of chain) {
      const [edge, another] = incoming;
      if (edge && !another && chain.length < LONGEST_CHAIN)
        chain.push(nodeOf(this.analysis.graph, edge.from));
    }
    const parts = chain.flatMap(
      ({ when }) => (when?.reads.every((read) => this.isFixed(read)) ? conditionOf(when) : undefined) ?? [],
    );
    const condition: Condition = { needs: 'all', parts };
    this.conditions.set(last, condition);
    return condition;
  }

  /** Two guards are asked at different times, so only what cannot change in between counts. */
  private isFixed({ context, keys: [key = ''] }: Read): boolean {
    if (context === 'inputs') return true;
    if (context === 'github') return fixedGitHubKeys.has(key.toLowerCase());
    const node = context === 'nodes' ? this.nodeNamed(key) : undefined;
    if (!node) return false;
    return (
      !node.gate && !node.setup && !node.allowFailure && this.analysis.nesting.around(node.id).length === 0
    );
  }
}
