// Nodes added, removed, renamed and changed, and what that does to the gates before each side effect.
import type { Diagnostic } from '../../base/diagnostics.js';
import { type Protections, hasEffects } from '../../check/protection.js';
import { IMPLIED_EFFECT } from '../../graph/dag/side-effects.js';
import type { Graph, GraphNode, NodeId } from '../../graph/model.js';
import { gateNames } from '../../report/gate-names.js';
import { someOf } from '../../report/markdown.js';
import { type Change, type Direction, type Topic, named } from './change.js';
import { DependencyComparison } from './dependencies.js';
import { GatingComparison } from './gating.js';
import { type Context, changedSettings } from './judgement.js';
import { type Rename, nodeSettings } from './settings.js';

export interface Side {
  graph: Graph;
  faults: readonly Diagnostic[];
  protections: Protections;
}

const NAMES = 5;
const same: Rename = (id) => id;
const acts = (node: GraphNode) => hasEffects(node) || node.compensation !== undefined;

function changeTo({ id, gate }: GraphNode, topic: Topic, direction: Direction, text: string): Change {
  return { topic, direction, subject: named(gate ? 'gate' : 'node', id), text };
}

/** Only where one node went and one came with the same settings. Any other is reported as removed and added. */
export function renamesBetween(old: Graph, now: Graph): Map<NodeId, NodeId> {
  const bySettings = (graph: Graph, other: Graph) => {
    const groups = new Map<string, NodeId | undefined>();
    for (const node of graph.nodes.values()) {
      if (other.nodes.has(node.id)) continue;
      const key = JSON.stringify(
        [...nodeSettings(node, graph, () => '')].sort(([a], [b]) => (a < b ? -1 : 1)),
      );
      groups.set(key, groups.has(key) ? undefined : node.id);
    }
    return groups;
  };
  const added = bySettings(now, old);
  return new Map(
    [...bySettings(old, now)].flatMap(([key, from]) => {
      const to = added.get(key);
      return from !== undefined && to !== undefined ? [[from, to] as const] : [];
    }),
  );
}

function removal(node: GraphNode): Change {
  if (node.gate) return changeTo(node, 'gate', 'loosens', 'removed');
  return acts(node)
    ? changeTo(node, 'effect', 'changes', 'side effect removed')
    : changeTo(node, 'route', 'changes', 'removed');
}

function addition(node: GraphNode, { protections }: Side): Change[] {
  const secrets = [...new Set([...node.secrets, ...(node.compensation?.secrets ?? [])])];
  const changes =
    secrets.length > 0 ? [changeTo(node, 'secret', 'loosens', `secrets: added ${someOf(secrets, 10)}`)] : [];
  if (node.allowFailure) changes.push(changeTo(node, 'failure', 'loosens', 'added with allow_failure'));
  if (node.gate) return [changeTo(node, 'gate', 'tightens', 'added'), ...changes];
  if (!acts(node)) return [changeTo(node, 'route', 'changes', 'added'), ...changes];
  const { passed = 0n, skippable = 0n } = protections.of(node) ?? {};
  const place = passed
    ? `behind ${gateNames(passed, protections.ids, NAMES)}`
    : 'with no gate that it is sure to pass';
  const skips = skippable ? `; it may skip ${gateNames(skippable, protections.ids, NAMES)}` : '';
  const what = someOf(node.sideEffects, NAMES) || 'not named';
  return [
    changeTo(node, passed ? 'effect' : 'gate', 'loosens', `side effect (${what}) added ${place}${skips}`),
    ...changes,
  ];
}

export class NodeComparison {
  private readonly gating: GatingComparison;
  private readonly dependencies?: DependencyComparison;

  constructor(
    private readonly old: Side,
    private readonly now: Side,
    private readonly rename: Rename,
    private readonly redact: Context['redact'],
  ) {
    this.gating = new GatingComparison(old, now.protections, rename);
    const areBothDags = !old.graph.control && !now.graph.control;
    if (areBothDags) this.dependencies = new DependencyComparison(now.graph, now.faults, rename);
  }

  changes(): Change[] {
    const { old, now, rename } = this;
    const kept = new Set(Array.from(old.graph.nodes.keys(), rename));
    return [
      ...[...old.graph.nodes.values()].flatMap((node) => {
        const successor = now.graph.nodes.get(rename(node.id));
        return successor ? this.between(node, successor) : removal(node);
      }),
      ...[...now.graph.nodes.values()].flatMap((node) => (kept.has(node.id) ? [] : addition(node, now))),
    ];
  }

  private between(was: GraphNode, node: GraphNode): Change[] {
    // An effect that a gate implied is still one when the gate has gone.
    const isEffect = acts(was) || acts(node);
    const shifts = isEffect ? this.gating.shifts(was, node) : [];
    const changes = shifts.map(([direction, text]) => changeTo(node, 'gate', direction, text));
    const before = nodeSettings(was, this.old.graph, this.rename);
    const after = nodeSettings(node, this.now.graph, same);
    const leaveOut = (prefix: string) => {
      for (const settings of [before, after]) {
        for (const path of settings.keys()) if (path.startsWith(prefix)) settings.delete(path);
      }
    };
    if (was.id !== node.id) changes.push(changeTo(node, 'route', 'changes', `renamed from "${was.id}"`));
    if (!was.gate !== !node.gate) {
      changes.push(
        was.gate
          ? changeTo(was, 'gate', 'loosens', 'removed: the node no longer asks anyone')
          : changeTo(node, 'gate', 'tightens', 'added'),
      );
      leaveOut('gate.');
    }
    if (!was.compensation !== !node.compensation) {
      changes.push(
        changeTo(
          node,
          'effect',
          'loosens',
          was.compensation ? 'compensate removed: it is no longer undone' : 'side effect added: compensate',
        ),
      );
      if (was.compensation) leaveOut('compensation.');
    }
    if (node.gate && before.get('when') !== after.get('when')) {
      // Another condition may skip the gate where the old one did not.
      const text = node.when
        ? `can now be skipped, unless ${this.redact(node.when.text)}`
        : 'its "when" is removed';
      changes.push(changeTo(node, 'gate', node.when ? 'loosens' : 'tightens', text));
      leaveOut('when');
    }
    const effects = new Set([...was.sideEffects, ...node.sideEffects]);
    if (changes.length > 0 && effects.size === 1 && effects.has(IMPLIED_EFFECT)) leaveOut('sideEffects');
    const swap = this.dependencies?.swapIn(was, node);
    if (swap) {
      const loosens = swap.waitsForLess && (isEffect || node.gate);
      changes.push(changeTo(node, 'route', loosens ? 'loosens' : 'changes', swap.text));
      leaveOut('after');
    }
    const subject = named(node.gate ? 'gate' : 'node', node.id);
    const gates = () => this.gating.formerGates(was, 3);
    const context = { subject, hasEffects: isEffect, gates, redact: this.redact };
    return [...changes, ...changedSettings(before, after, context)];
  }
}
