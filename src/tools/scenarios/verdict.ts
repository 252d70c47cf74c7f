// Holds a played run against what its scenario says.
import { addTo } from '../../base/collections.js';
import { type Diagnostic, type Path, errorAt } from '../../base/diagnostics.js';
import { type Json, ownValue, standsFor } from '../../base/json.js';
import { counted } from '../../base/text.js';
import type { RunEvent } from '../../engine/events.js';
import { labelOf, taskNamed } from '../../engine/task-name.js';
import type { NodeId } from '../../graph/model.js';
import { subject } from '../../graph/shape/mismatch.js';
import { Causes, shownValue } from './causes.js';
import type { Played } from './playing.js';
import { type Scenario, eachOf } from './schema.js';

/** A visit counts once, whatever its items and retries. */
export function routeOf(events: readonly RunEvent[]): string[] {
  return events.flatMap((event) => {
    if (event.type === 'node_ready') return event.items ? [event.node] : [];
    if (event.type !== 'node_start' || event.attempt > 1) return [];
    const isOnRoute = event.role ? event.role === 'compensation' : event.item === undefined;
    return isOnRoute ? [labelOf(event)] : [];
  });
}

function startedIn(events: readonly RunEvent[]): Set<string> {
  const starts = events.filter((event) => event.type === 'node_start');
  const labels = starts.flatMap((start) => [labelOf(start), labelOf({ ...start, item: undefined })]);
  return new Set([...labels, ...routeOf(events)]);
}

/** For each node that came to its list, the longest that it had. */
function itemCountsIn(events: readonly RunEvent[]): Map<NodeId, number> {
  const counts = new Map<NodeId, number>();
  for (const event of events) {
    if (event.type === 'node_ready' && event.items)
      counts.set(event.node, Math.max(counts.get(event.node) ?? 0, event.items.length));
  }
  return counts;
}

function routeAround(route: readonly string[], place: number): string {
  const [from, to] = [Math.max(0, place - 15), place + 15];
  return `${from > 0 ? '… → ' : ''}${route.slice(from, to).join(' → ')}${to < route.length ? ' → …' : ''}`;
}

class Verdict {
  readonly faults: Diagnostic[] = [];
  private readonly causes: Causes;
  private readonly itemCounts: ReadonlyMap<NodeId, number>;

  constructor(private readonly played: Played) {
    this.causes = new Causes(played);
    this.itemCounts = itemCountsIn(played.events);
  }

  expectations(expect: Scenario['expect']): void {
    const { record, events, graph } = this.played;
    const ofRun = () => this.causes.ofRun();
    if (expect.status) this.compare(['status'], expect.status, record.status, ofRun);
    else if (record.status !== 'succeeded') this.unmeantEnding();
    if (expect.route) this.route(expect.route, routeOf(events));
    this.starts(expect, startedIn(events));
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
      const writers = () =>
        [...graph.nodes.values()].filter(({ writes }) => writes.some((one) => one.name === name));
      const why = () =>
        writers()
          .slice(0, 5)
          .flatMap(({ id }) => this.why(id));
      this.compare(['state', name], value, record.state.read(name) ?? null, why);
    }
  }

  leftovers({ decisions, doubts }: Scenario): void {
    const { record, unused } = this.played;
    for (const path of unused) this.unused(path, path[0] === 'stubs' ? String(path[1]) : undefined);
    const made = new Map<string, string[]>();
    for (const { node, decision } of record.decisions) addTo(made, node, decision.status);
    for (const [id, given] of decisions ?? []) {
      for (const [index, [decision, steps]] of eachOf(given).entries()) {
        const status = made.get(id)?.[index];
        const isLate = status === 'expired' && decision !== 'expire';
        if (!status || isLate) this.unused(['decisions', id, ...steps], id);
      }
    }
    const resolved = new Set(record.resolutions.map(labelOf));
    for (const label of doubts?.keys() ?? []) if (!resolved.has(label)) this.unused(['doubts', label], label);
  }

  private unmeantEnding(): void {
    const { status } = this.played.record;
    const message = `the run ended ${status}, and without a "status" it must succeed`;
    const lines = [
      ...this.causes.ofRun().map((line) => `why: ${line}`),
      `if this is meant, add "status: ${status}"`,
    ];
    this.faults.push(
      errorAt({ path: ['expect'], key: true }, 'expectation-failed', message, lines.join('\n')),
    );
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
    this.faults.push(errorAt({ path, key: true }, 'never-used', `${subject(path)} was never used`, fix));
  }

  private differs(path: Path, expected: string, actual: string, why: string[]): void {
    const lines = [`expected: ${expected}`, `actual:   ${actual}`];
    for (const line of new Set(why)) lines.push(`why:      ${line}`);
    const message = `${subject(path)} is not as expected`;
    this.faults.push(errorAt({ path: ['expect', ...path] }, 'expectation-failed', message, lines.join('\n')));
  }

  private compare(path: Path, expected: Json, actual: Json | undefined, why: () => string[]): void {
    if (!standsFor(expected, actual)) this.differs(path, shownValue(expected), shownValue(actual), why());
  }

  private route(expected: string[], actual: string[]): void {
    const longer = expected.length > actual.length ? expected : actual;
    const place = longer.findIndex((_, index) => expected[index] !== actual[index]);
    if (place < 0) return;
    const why = [expected[place], actual[place]].flatMap((label) => (label ? this.why(label) : []));
    const parting = `they part at step ${place + 1}`;
    this.differs(['route'], routeAround(expected, place), routeAround(actual, place), [parting, ...why]);
  }

  private starts(expect: Scenario['expect'], started: ReadonlySet<string>): void {
    for (const [label, steps] of eachOf(expect.ran)) {
      if (!started.has(label))
        this.differs(['ran', ...steps], `"${label}" runs`, 'it did not', this.why(label));
    }
    for (const [label, steps] of eachOf(expect.not_ran)) {
      if (started.has(label))
        this.differs(['not_ran', ...steps], `"${label}" does not run`, 'it ran', this.why(label));
      else this.absentItem(label, ['expect', 'not_ran', ...steps]);
    }
  }

  /** That an item which never existed did not run says nothing. */
  private absentItem(label: string, path: Path): void {
    const { node, item } = taskNamed(label);
    const count = this.itemCounts.get(node);
    if (item === undefined || item < (count ?? 0)) return;
    const cause =
      count === undefined ? 'never came to its list' : `had ${counted(count, 'item')}, counted from 0`;
    const message = `"${label}" could not have run: "${node}" ${cause}`;
    this.faults.push(
      errorAt({ path }, 'expects-nothing', message, 'name one of its items, or the whole node'),
    );
  }
}

/** Their paths start at the scenario. */
export function faultsIn(played: Played, scenario: Scenario): Diagnostic[] {
  if (played.endless) return [played.endless];
  const verdict = new Verdict(played);
  verdict.expectations(scenario.expect);
  verdict.leftovers(scenario);
  return verdict.faults;
}
