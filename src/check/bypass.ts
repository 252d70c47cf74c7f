// Says how a node gets past a gate, and what would stop it.
import type { GraphNode } from '../graph/model.js';
import type { Approvals } from './approvals.js';
import { has } from './node-set.js';
import type { HappensBefore } from './precedence.js';

const LONGEST_PATH = 12;

export class Bypass {
  /** Where the way round the gate joins the way through it. */
  private readonly opening: GraphNode;
  /** From the gate to the node. */
  private readonly hops: GraphNode[];
  private readonly rank: number;

  constructor(
    private readonly gate: GraphNode,
    node: GraphNode,
    private readonly precedence: HappensBefore,
    private readonly approvals: Approvals,
  ) {
    this.rank = precedence.rankOf(gate.id);
    const open = this.walkBack(node, (one) => has(approvals.avoidable(one), this.rank));
    this.opening = open.at(-1) ?? node;
    const guarded = this.walkBack(this.opening, (one) => this.isThroughGate(one));
    this.hops = [...open, ...guarded.slice(1)].reverse();
  }

  path(): string {
    const ids = this.hops.map(({ id }) => id);
    const excess = ids.length - LONGEST_PATH;
    if (excess > 1) ids.splice(LONGEST_PATH / 2, excess, `(${excess} more)`);
    return ids.join(' → ');
  }

  how(): string {
    const { gate, opening } = this;
    const { need } = opening.trigger;
    const others = this.waysRound();
    const other = others.find((one) => !has(this.approvals.entailed(one), this.rank)) ?? others[0];
    if (need !== 'all') {
      const join = need === 1 ? '"join: any"' : `a quorum of ${need}`;
      return `"${opening.id}" has ${join}, which "${other?.id}" can ${need === 1 ? 'meet' : 'help meet'} with no approval`;
    }
    const goesOn = `"${opening.id}" still goes on once "${other?.id}" has succeeded`;
    if (!this.precedence.settlesBefore(gate, opening)) {
      return `a quorum between them can be skipped before "${gate.id}" is decided, and ${goesOn}`;
    }
    const cause = this.walkBack(
      gate,
      (one, later) => !later.when && one !== other && this.precedence.canBeSkipped(one),
    ).at(-1);
    const skip =
      cause === gate
        ? `the "when" of "${gate.id}" can skip it`
        : `a skip of "${cause?.id}" can skip "${gate.id}" too`;
    return `${skip}, and ${goesOn}`;
  }

  remedy(): string {
    const { gate, opening, precedence } = this;
    const kept = precedence.dependenciesOf(opening).filter((one) => this.isThroughGate(one));
    const moved = this.waysRound().filter((one) => !precedence.settlesBefore(one, gate));
    const steps = [`give "${opening.id}" only "after: ${listOf(kept)}"`];
    if (opening.trigger.need !== 'all') steps.push('remove its "join"');
    if (moved.length > 0) steps.push(`add ${listOf(moved)} to the "after" of "${gate.id}"`);
    return steps.join(', and ');
  }

  private waysRound(): GraphNode[] {
    return this.precedence.dependenciesOf(this.opening).filter((one) => !this.isThroughGate(one));
  }

  private isThroughGate(node: GraphNode): boolean {
    return node === this.gate || has(this.approvals.before(node), this.rank);
  }

  private walkBack(
    start: GraphNode,
    follows: (dependency: GraphNode, node: GraphNode) => boolean,
  ): GraphNode[] {
    const walk = [start];
    for (const node of walk) {
      const next = this.precedence.dependenciesOf(node).find((one) => follows(one, node));
      if (next) walk.push(next);
    }
    return walk;
  }
}

export function listOf(nodes: readonly GraphNode[]): string {
  return `[${nodes.map(({ id }) => id).join(', ')}]`;
}
