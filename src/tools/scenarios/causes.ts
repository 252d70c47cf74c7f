// Why a played run went the way that it did.
import type { Json } from '../../base/json.js';
import type { EdgeSelected, EventBody, GuardTrace, LoopCheck, NodeSkip } from '../../engine/events.js';
import { type NodeId, nodeOf } from '../../graph/model.js';
import { clipped } from '../../report/markdown.js';
import type { Played } from './playing.js';

export const shownValue = (value: Json | undefined): string =>
  value === undefined ? 'nothing' : clipped(JSON.stringify(value), 500);

export function describeGuard({ guard = '', values = {} }: Partial<GuardTrace>, holds: boolean): string {
  const reads = Object.entries(values).map(([name, value]) => `${name} = ${JSON.stringify(value)}`);
  return `${guard.trim()} is ${holds}${reads.length > 0 ? `, with ${reads.join(', ')}` : ''}`;
}

function choiceLines(event: EdgeSelected): string[] {
  const { from, to, route, declined = [], guard, reason } = event;
  const lines = declined.map((one) => `not to "${one.to}": ${describeGuard(one, false)}`);
  if (guard) return [...lines, `to "${to}": ${describeGuard(event, true)}`];
  if (reason) return [...lines, `to "${to}" by ${route}: ${reason}`];
  return route === 'default' ? [...lines, `to "${to}": the default from "${from[0]}"`] : lines;
}

const checkLine = (check: LoopCheck): string =>
  `the exit of the loop "${check.loop}" after pass ${check.pass}: ${describeGuard(check, check.holds)}`;

function linesOf(event: EventBody | undefined): string[] {
  if (event?.type === 'edge_selected') return choiceLines(event);
  if (event?.type === 'loop_check') return [checkLine(event)];
  if (event?.type === 'node_skip' && event.guard)
    return [`"${event.node}" was skipped: ${describeGuard(event, false)}`];
  return [];
}

export class Causes {
  private readonly skips = new Map<NodeId, NodeSkip>();
  /** By node, the latest choice that led to it or passed it over. */
  private readonly choices = new Map<NodeId, EdgeSelected>();
  private readonly checks = new Map<NodeId, LoopCheck>();

  constructor(private readonly played: Played) {
    const { graph, events } = played;
    const checks = new Map<string, LoopCheck>();
    for (const event of events) {
      if (event.type === 'node_skip' && !event.role) this.skips.set(event.node, event);
      if (event.type === 'loop_check') checks.set(event.loop, event);
      if (event.type !== 'edge_selected' || choiceLines(event).length === 0) continue;
      const others = graph.control ? event.from.flatMap((id) => nodeOf(graph, id).outgoing) : [];
      for (const { to } of [...others, event]) this.choices.set(to, event);
    }
    for (const { id, members } of [...graph.loops, ...(graph.control?.cycles ?? [])]) {
      const check = checks.get(id);
      if (check) for (const { name } of members) this.checks.set(name, check);
    }
  }

  /** Its reason for ending, and the last choice made. */
  ofRun(): string[] {
    const { record, events } = this.played;
    const last = events.findLast((event) => linesOf(event).length > 0);
    return [...(record.reason ? [record.reason] : []), ...linesOf(last)];
  }

  ofNode(id: NodeId): string[] {
    const { status, reason } = this.played.record.node(id);
    const check = this.checks.get(id);
    const origin = status === 'skipped' ? this.originOfSkip(id) : linesOf(this.choices.get(id));
    const isExplained = status === 'skipped' && this.skips.get(id)?.guard;
    return [
      ...(reason && !isExplained ? [`"${id}" is ${status}: ${reason}`] : []),
      ...origin,
      ...(check ? [checkLine(check)] : []),
    ];
  }

  /** The nearest guard that turned the run away from the node. */
  private originOfSkip(id: NodeId): string[] {
    const { graph, record } = this.played;
    const skipped = new Set([id]);
    for (const one of skipped) {
      const event = graph.control ? this.choices.get(one) : this.skips.get(one);
      const lines = linesOf(event);
      if (lines.length > 0) return lines;
      for (const { from } of nodeOf(graph, one).incoming)
        if (record.node(from).status === 'skipped') skipped.add(from);
    }
    return [];
  }
}
