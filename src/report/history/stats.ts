// What the runs of one graph have in common. Journals are added one at a time, so that none need be kept.
import { addTo } from '../../base/collections.js';
import type { RunEvent } from '../../engine/events.js';
import type { OutlineRoute } from '../../engine/outline.js';
import type { RunRecord } from '../../engine/record.js';
import type { NodeId } from '../../graph/model.js';
import { criticalPath } from './critical-path.js';
import { RunHistory } from './history.js';
import { type LoopStats, type LoopUse, loopStats, loopUses } from './loop-use.js';
import { Shape } from './shape.js';
import { type Spread, spreadOf } from './spread.js';
import { timesOf } from './stretches.js';
import type { Wording } from './wording.js';

type Times = { working: number; waiting: number };

export type NodeStats = {
  node: NodeId;
  visits: number;
  working_ms: Spread | null;
  waiting_ms: Spread | null;
  failure_rate: number;
  retry_rate: number;
  critical_runs: number;
};

export type GraphStats = {
  name: string;
  file: string;
  runs: number;
  statuses: Record<string, number>;
  working_ms: Spread | null;
  waiting_ms: Spread | null;
  nodes: NodeStats[];
  /** Null when no journal has an outline. */
  routes_never_taken: { from: NodeId | null; to: NodeId; route: string; guard: string | null }[] | null;
  loops: LoopStats[];
  latest_run: string;
  critical_path: { node: string; working_ms: number; waiting_ms: number }[];
};

interface Sample extends Times {
  failed: boolean;
  retried: boolean;
}

/** A route of a loop or of the whole graph is the same route whichever node took it. */
function routeKey([from, to, route, guard]: OutlineRoute): string {
  const isShared = ['on_exhausted', 'on_unhandled_error', 'on_cancel'].includes(route);
  return JSON.stringify([isShared ? null : from, to, route, guard]);
}

function routesTaken(event: RunEvent): OutlineRoute[] {
  if (event.type === 'group_open') return event.heads.map((head) => [event.from, head, 'plain', null]);
  if (event.type === 'node_ready') return [[null, event.node, 'when', null]];
  if (event.type !== 'edge_selected' || !event.route) return [];
  return [[event.from[0] ?? null, event.to, event.route, event.guard ?? null]];
}

const waitsOf = (times: readonly Times[]) => spreadOf(times.map(({ waiting }) => waiting).filter(Boolean));

export class GraphTally {
  private readonly statuses = new Map<string, number>();
  private readonly runs: Times[] = [];
  private readonly samples = new Map<NodeId, Sample[]>();
  private readonly criticalRuns = new Map<NodeId, number>();
  private readonly taken = new Set<string>();
  private readonly loops = new Map<string, LoopUse[]>();
  private latest = { at: -Infinity, id: '', name: '', file: '', nodes: [] as NodeId[] };
  private path: GraphStats['critical_path'] = [];
  private outlined = { at: -Infinity, shape: new Shape() };

  /** `words` knows this run's secrets. */
  add(events: readonly RunEvent[], record: RunRecord, words: Wording): void {
    const history = new RunHistory(events);
    const path = criticalPath(history);
    const status = words.line(record.status ?? 'unfinished');
    this.statuses.set(status, (this.statuses.get(status) ?? 0) + 1);
    this.runs.push(timesOf(history.started().flatMap(({ stretches }) => stretches)));
    this.addVisits(history);
    for (const node of new Set(path.map((visit) => visit.node)))
      this.criticalRuns.set(node, (this.criticalRuns.get(node) ?? 0) + 1);
    for (const route of events.flatMap(routesTaken)) this.taken.add(routeKey(route));
    for (const use of loopUses(history)) addTo(this.loops, use.loop, use);
    const at = record.startedAt;
    if (history.shape.isKnown && at >= this.outlined.at) this.outlined = { at, shape: history.shape };
    if (at < this.latest.at) return;
    this.latest = {
      at,
      id: record.runId,
      name: record.name,
      file: record.origin.file,
      nodes: [...record.nodes.keys()],
    };
    this.path = path.map(({ label, stretches }) => {
      const { working, waiting } = timesOf(stretches);
      return { node: label, working_ms: working, waiting_ms: waiting };
    });
  }

  /** Nodes, routes and budgets are those of the latest run. */
  result(words: Wording): GraphStats {
    const { id, name, file, nodes } = this.latest;
    const { shape } = this.outlined;
    return {
      name: words.line(name),
      file: words.line(file),
      runs: this.runs.length,
      statuses: Object.fromEntries(this.statuses),
      working_ms: spreadOf(this.runs.map(({ working }) => working)),
      waiting_ms: waitsOf(this.runs),
      nodes: nodes.map((node) => ({ ...this.nodeStats(node), node: words.line(node) })),
      routes_never_taken: shape.isKnown ? this.neverTaken(shape, words) : null,
      loops: loopStats(shape, this.loops).map((loop) => ({ ...loop, loop: words.line(loop.loop) })),
      latest_run: words.line(id),
      critical_path: this.path.map((step) => ({ ...step, node: words.line(step.node) })),
    };
  }

  /** A visit that was cancelled says nothing of how long the node takes. */
  private addVisits(history: RunHistory): void {
    for (const { node, role, end, stretches, attempts } of history.started()) {
      if (!end || end.status === 'cancelled' || (role && role !== 'renewal')) continue;
      const failed = end.status !== 'succeeded';
      addTo(this.samples, node, { ...timesOf(stretches), failed, retried: attempts > 1 });
    }
  }

  private nodeStats(node: NodeId): Omit<NodeStats, 'node'> {
    const samples = this.samples.get(node) ?? [];
    const rate = (key: 'failed' | 'retried') =>
      samples.filter((one) => one[key]).length / (samples.length || 1);
    return {
      visits: samples.length,
      working_ms: spreadOf(samples.map(({ working }) => working)),
      waiting_ms: waitsOf(samples),
      failure_rate: rate('failed'),
      retry_rate: rate('retried'),
      critical_runs: this.criticalRuns.get(node) ?? 0,
    };
  }

  private neverTaken({ routes, guards }: Shape, words: Wording): GraphStats['routes_never_taken'] {
    const closed = [...guards].filter(([node]) => !this.taken.has(routeKey([null, node, 'when', null])));
    return [
      ...closed.map(([node, guard]): OutlineRoute => [null, node, 'when', guard]),
      ...routes.filter((route) => !this.taken.has(routeKey(route))),
    ].map(([from, to, route, guard]) => ({
      from: from && words.line(from),
      to: words.line(to),
      route: words.line(route),
      guard: guard && words.line(guard),
    }));
  }
}
