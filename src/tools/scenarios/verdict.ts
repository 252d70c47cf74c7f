// Compares a played run with its scenario's expectations, and explains each difference.
import { addTo } from '../../base/collections.js';
import { type Diagnostic, type Path, type Place, errorAt } from '../../base/diagnostics.js';
import { type Json, ownValue, standsFor } from '../../base/json.js';
import { counted } from '../../base/text.js';
import type { EdgeSelected, EventBody, LoopCheck, RunEvent } from '../../engine/events.js';
import { labelOf, taskNamed } from '../../engine/tasks/task.js';
import { type NodeId, getNode, nodesWhere } from '../../graph/model.js';
import { quotePath } from '../../graph/shape/read.js';
import { RunHistory } from '../../report/history/history.js';
import { clipped } from '../../report/markdown.js';
import { describeGuard } from '../guards.js';
import type { PlayedRun } from './play.js';
import { type Scenario, listWithPaths } from './scenario-file.js';

const formatValue = (value: Json | undefined): string =>
  value === undefined ? 'nothing' : clipped(JSON.stringify(value), 500);

function describeChoice(event: EdgeSelected): string[] {
  const { from, to, route, declined = [], guard, reason } = event;
  const lines = declined.map((one) => `not to "${one.to}": ${describeGuard(one, false)}`);
  if (guard) return [...lines, `to "${to}": ${describeGuard(event, true)}`];
  if (reason) return [...lines, `to "${to}" by ${route}: ${reason}`];
  return route === 'default' ? [...lines, `to "${to}": the default from "${from[0]}"`] : lines;
}

const describeLoopCheck = (check: LoopCheck): string =>
  `the exit of the loop "${check.loop}" after pass ${check.pass}: ${describeGuard(check, check.holds)}`;

function describeEvent(event: EventBody | undefined): string[] {
  if (event?.type === 'edge_selected') return describeChoice(event);
  if (event?.type === 'loop_check') return [describeLoopCheck(event)];
  if (event?.type === 'node_skip' && event.guard)
    return [`"${event.node}" was skipped: ${describeGuard(event, false)}`];
  return [];
}

/** Words the `why:` lines of a failed expectation, from the same history that `graphgate explain` reads. */
class Causes {
  private readonly history: RunHistory;
  /** For each node, the latest choice of route that led to it or passed it over. */
  private readonly choices = new Map<NodeId, EdgeSelected>();

  constructor(private readonly played: PlayedRun) {
    const { graph, events } = played;
    this.history = new RunHistory(events);
    for (const event of events) {
      if (event.type !== 'edge_selected' || describeChoice(event).length === 0) continue;
      const others = graph.control ? event.from.flatMap((id) => getNode(graph, id).outgoing) : [];
      for (const { to } of [...others, event]) this.choices.set(to, event);
    }
  }

  /** Returns the run's reason for ending, and the last choice that it made. */
  ofRun(): string[] {
    const { record, events } = this.played;
    const last = events.findLast((event) => describeEvent(event).length > 0);
    return [...(record.reason ? [record.reason] : []), ...describeEvent(last)];
  }

  ofNode(id: NodeId): string[] {
    const { status, reason } = this.played.record.node(id);
    const { latest, checks, shape } = this.history;
    const check = shape.loopsAround
      .get(id)
      ?.flatMap(([loop]) => checks.get(loop) ?? [])
      .at(-1);
    const origin = status === 'skipped' ? this.originOfSkip(id) : describeEvent(this.choices.get(id));
    const isExplained = status === 'skipped' && latest.get(id)?.skip?.guard;
    return [
      ...(reason && !isExplained ? [`"${id}" is ${status}: ${reason}`] : []),
      ...origin,
      ...(check ? [describeLoopCheck(check)] : []),
    ];
  }

  /** Describes the nearest guard that caused the node to be skipped. */
  private originOfSkip(id: NodeId): string[] {
    const { graph, record } = this.played;
    const skipped = new Set([id]);
    for (const one of skipped) {
      const lines = describeEvent(graph.control ? this.choices.get(one) : this.history.latest.get(one)?.skip);
      if (lines.length > 0) return lines;
      for (const { from } of getNode(graph, one).incoming)
        if (record.node(from).status === 'skipped') skipped.add(from);
    }
    return [];
  }
}

/** Lists the visits and compensations in the order that they started. Items and retries add no entries. */
export function listRoute(events: readonly RunEvent[]): string[] {
  return events.flatMap((event) => {
    if (event.type === 'node_ready') return event.items ? [event.node] : [];
    if (event.type !== 'node_start' || event.attempt > 1) return [];
    const isOnRoute = event.role ? event.role === 'compensation' : event.item === undefined;
    return isOnRoute ? [labelOf(event)] : [];
  });
}

function findStartedTasks(events: readonly RunEvent[]): Set<string> {
  const starts = events.filter((event) => event.type === 'node_start');
  const labels = starts.flatMap((start) => [labelOf(start), labelOf({ ...start, item: undefined })]);
  return new Set([...labels, ...listRoute(events)]);
}

/** Returns the length of the longest list that each `for_each` node had. */
function countItems(events: readonly RunEvent[]): Map<NodeId, number> {
  const counts = new Map<NodeId, number>();
  for (const event of events) {
    if (event.type === 'node_ready' && event.items)
      counts.set(event.node, Math.max(counts.get(event.node) ?? 0, event.items.length));
  }
  return counts;
}

function formatRouteNear(route: readonly string[], place: number): string {
  const [from, to] = [Math.max(0, place - 15), place + 15];
  return `${from > 0 ? '… → ' : ''}${route.slice(from, to).join(' → ')}${to < route.length ? ' → …' : ''}`;
}

class Verdict {
  readonly diagnostics: Diagnostic[] = [];
  private readonly causes: Causes;
  private readonly itemCounts: ReadonlyMap<NodeId, number>;

  constructor(private readonly played: PlayedRun) {
    this.causes = new Causes(played);
    this.itemCounts = countItems(played.events);
  }

  expectations(expect: Scenario['expect']): void {
    const { record, events, graph } = this.played;
    const ofRun = () => this.causes.ofRun();
    if (expect.status) this.compare(['status'], expect.status, record.status, ofRun);
    else if (record.status !== 'succeeded') this.unexpectedEnding();
    if (expect.route) this.route(expect.route, listRoute(events));
    this.starts(expect, findStartedTasks(events));
    for (const [id, facts] of expect.nodes ?? []) {
      const wanted = typeof facts === 'string' ? { status: facts } : facts;
      for (const key of ['status', 'visits', 'attempts'] as const) {
        if (wanted[key] === undefined) continue;
        this.compare(['nodes', id, key], wanted[key], record.node(id)[key], () => this.why(id));
      }
    }
    const outputs = record.nodeOutputs();
    for (const [id, value] of expect.outputs ?? [])
      this.compare(['outputs', id], value, ownValue(outputs, id), () => this.why(id));
    for (const [name, value] of expect.graph_outputs ?? [])
      this.compare(['graph_outputs', name], value, ownValue(record.outputs ?? {}, name), ofRun);
    for (const [name, value] of expect.state ?? []) {
      const writers = () => nodesWhere(graph, ({ writes }) => writes.some((one) => one.name === name));
      const why = () =>
        writers()
          .slice(0, 5)
          .flatMap(({ id }) => this.why(id));
      this.compare(['state', name], value, record.state.read(name) ?? null, why);
    }
  }

  unusedParts({ decisions, doubts }: Scenario): void {
    const { record, unused } = this.played;
    for (const path of unused) this.unused(path, path[0] === 'stubs' ? String(path[1]) : undefined);
    const made = new Map<string, string[]>();
    for (const { node, decision } of record.decisions) addTo(made, node, decision.status);
    for (const [id, given] of decisions ?? []) {
      for (const [index, [decision, steps]] of listWithPaths(given).entries()) {
        const status = made.get(id)?.[index];
        const isLate = status === 'expired' && decision !== 'expire';
        if (!status || isLate) this.unused(['decisions', id, ...steps], id);
      }
    }
    const resolved = new Set(record.resolutions.map(labelOf));
    for (const label of doubts?.keys() ?? []) if (!resolved.has(label)) this.unused(['doubts', label], label);
  }

  private add(place: Place, rule: string, message: string, fix: string): void {
    this.diagnostics.push(errorAt(place, rule, message, fix));
  }

  private unexpectedEnding(): void {
    const { status } = this.played.record;
    const message = `the run ended ${status}, and without a "status" it must succeed`;
    const lines = [
      ...this.causes.ofRun().map((line) => `why: ${line}`),
      `if this is meant, add "status: ${status}"`,
    ];
    this.add({ path: ['expect'], key: true }, 'expectation-failed', message, lines.join('\n'));
  }

  private why(label: string): string[] {
    return this.causes.ofNode(taskNamed(label).node);
  }

  private unused(path: Path, label?: string): void {
    const node = label && this.played.record.node(taskNamed(label).node);
    const why = node
      ? [
          `"${label}" ended ${node.status}, with visits: ${node.visits}, attempts: ${node.attempts}`,
          ...this.why(label),
        ]
      : [`the run ended ${this.played.record.status}`, ...this.causes.ofRun()];
    const fix = why.map((line) => `why: ${line}`).join('\n');
    this.add({ path, key: true }, 'never-used', `${quotePath(path)} was never used`, fix);
  }

  private differs(path: Path, expected: string, actual: string, why: string[]): void {
    const lines = [`expected: ${expected}`, `actual:   ${actual}`];
    for (const line of new Set(why)) lines.push(`why:      ${line}`);
    const message = `${quotePath(path)} is not as expected`;
    this.add({ path: ['expect', ...path] }, 'expectation-failed', message, lines.join('\n'));
  }

  private compare(path: Path, expected: Json, actual: Json | undefined, why: () => string[]): void {
    if (!standsFor(expected, actual)) this.differs(path, formatValue(expected), formatValue(actual), why());
  }

  private route(expected: string[], actual: string[]): void {
    const longer = expected.length > actual.length ? expected : actual;
    const place = longer.findIndex((_, index) => expected[index] !== actual[index]);
    if (place < 0) return;
    const why = [expected[place], actual[place]].flatMap((label) => (label ? this.why(label) : []));
    const parting = `they part at step ${place + 1}`;
    this.differs(['route'], formatRouteNear(expected, place), formatRouteNear(actual, place), [
      parting,
      ...why,
    ]);
  }

  private starts(expect: Scenario['expect'], started: ReadonlySet<string>): void {
    for (const [label, steps] of listWithPaths(expect.ran)) {
      if (!started.has(label))
        this.differs(['ran', ...steps], `"${label}" runs`, 'it did not', this.why(label));
    }
    for (const [label, steps] of listWithPaths(expect.not_ran)) {
      if (started.has(label))
        this.differs(['not_ran', ...steps], `"${label}" does not run`, 'it ran', this.why(label));
      else this.absentItem(label, ['expect', 'not_ran', ...steps]);
    }
  }

  /** Refuses `not_ran` for an item that never existed, since such an expectation cannot fail. */
  private absentItem(label: string, path: Path): void {
    const { node, item } = taskNamed(label);
    const count = this.itemCounts.get(node);
    if (item === undefined || item < (count ?? 0)) return;
    const cause =
      count === undefined ? 'never came to its list' : `had ${counted(count, 'item')}, counted from 0`;
    const message = `"${label}" could not have run: "${node}" ${cause}`;
    this.add({ path }, 'expects-nothing', message, 'name one of its items, or the whole node');
  }
}

/** Returns a diagnostic for each difference. Their paths start at the scenario. */
export function checkExpectations(played: PlayedRun, scenario: Scenario): Diagnostic[] {
  if (played.endless) return [played.endless];
  const verdict = new Verdict(played);
  verdict.expectations(scenario.expect);
  verdict.unusedParts(scenario);
  return verdict.diagnostics;
}
