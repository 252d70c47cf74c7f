// Spans of time, and how long they last together.
import prettyMs from 'pretty-ms';
import * as z from 'zod/mini';
import { addTo } from '../../base/collections.js';
import type { DoubtResolved, EdgeSelected, GateRequested, GroupOpen, GuardTrace, LoopCheck, NodeDoubt, NodeEnd, NodeReady, NodeSkip, Retry, RunError, RunEvent, TaskName } from '../../engine/events.js';
import type { Outline, OutlineLoop, OutlineRoute } from '../../engine/outline.js';
import type { Decision } from '../../engine/ports.js';
import { labelOf } from '../../engine/task-name.js';
import type { NodeId } from '../../graph/model.js';

export interface Period {
  from: number;
  to: number;
}

/** A `wait` is for a person. */
export interface Stretch extends Period {
  kind: 'work' | 'wait';
}

/** In order, with those that overlap made one. */
export function merged(periods: readonly Period[]): Period[] {
  const result: Period[] = [];
  for (const { from, to } of periods.toSorted((a, b) => a.from - b.from)) {
    const last = result.at(-1);
    if (last && from <= last.to) last.to = Math.max(last.to, to);
    else result.push({ from, to });
  }
  return result;
}

export function lengthOf(periods: readonly Period[]): number {
  return merged(periods).reduce((sum, { from, to }) => sum + to - from, 0);
}

/** Time counts as waiting only while there is no work. */
export function timesOf(stretches: readonly Stretch[]): { working: number; waiting: number } {
  const working = lengthOf(stretches.filter(({ kind }) => kind === 'work'));
  return { working, waiting: lengthOf(stretches) - working };
}

export function duration(milliseconds: number): string {
  return prettyMs(Math.round(milliseconds), {
    unitCount: 2,
    secondsDecimalDigits: milliseconds < 60_000 ? 1 : 0,
  });
}

// The graph, as far as a journal tells it.

const name = z.string();
const budget = z.nullable(z.number());
const outlineSchema = z.object({
  after: z.array(z.tuple([name, z.array(name)])),
  quorums: z.array(z.tuple([name, z.number()])),
  guards: z.array(z.tuple([name, name])),
  routes: z.array(z.tuple([z.nullable(name), name, name, z.nullable(name)])),
  loops: z.array(z.tuple([name, z.array(name), budget, budget, budget])),
});

export class Shape {
  /** False for a journal whose outline is missing, or spoilt by redaction. */
  readonly isKnown: boolean;
  readonly after: Map<NodeId, NodeId[]>;
  readonly quorums: Map<NodeId, number>;
  readonly guards: Map<NodeId, string>;
  readonly routes: OutlineRoute[];
  readonly loops: OutlineLoop[];
  readonly routesTo = new Map<NodeId, OutlineRoute[]>();
  /** Outermost first. */
  readonly loopsAround = new Map<NodeId, OutlineLoop[]>();

  constructor(recorded?: Outline) {
    const outline = outlineSchema.safeParse(recorded).data;
    this.isKnown = outline !== undefined;
    this.after = new Map(outline?.after);
    this.quorums = new Map(outline?.quorums);
    this.guards = new Map(outline?.guards);
    this.routes = outline?.routes ?? [];
    this.loops = outline?.loops ?? [];
    for (const route of this.routes) addTo(this.routesTo, route[1], route);
    for (const loop of this.loops) for (const member of loop[1]) addTo(this.loopsAround, member, loop);
  }
}


export interface Pass {
  loop: string;
  pass: number;
  /** The check that sent the loop round again. */
  after?: LoopCheck;
}

/** One time that a node, an item or a compensation came up: it ran, retries included, or was passed over. */
export interface Visit extends TaskName {
  label: string;
  /** When it first came up. */
  at: number;
  /** The same task's visit before this one. */
  earlier?: Visit;
  /** An item's node. */
  whole?: Visit;
  passes: Pass[];
  /** The visits that it came after: its dependencies, the source of its route, or a join's branches. */
  sources: Visit[];
  arrival?: EdgeSelected | GroupOpen;
  /** Its `when`, which held. */
  guard?: GuardTrace;
  /** What had gone wrong in the run when it came up. */
  error?: RunError;
  /** The run was resumed after the earlier visit, to do this one. */
  isRedone?: boolean;
  ready?: NodeReady;
  skip?: NodeSkip;
  startedAt?: number;
  /** The visit whose end let it start, be it a dependency or the holder of a slot. */
  heldBy?: Visit;
  /** A node with items has all of theirs. */
  stretches: Stretch[];
  attempts: number;
  retry?: Retry;
  request?: GateRequested;
  decision?: Decision;
  doubt?: NodeDoubt;
  resolution?: DoubtResolved;
  end?: NodeEnd;
  /** The visit that had just ended when this one was told to stop. */
  stoppedBy?: Visit;
  departure?: EdgeSelected;
}

export function newVisit({ node, role, item }: TaskName, at: number): Visit {
  const name = { node, role, item };
  return { ...name, label: labelOf(name), at, passes: [], sources: [], stretches: [], attempts: 0 };
}

// A journal as visits, each linked to what brought it about.

type Event<Type> = Extract<RunEvent, { type: Type }>;

export class RunHistory {
  shape = new Shape();
  readonly visits: Visit[] = [];
  /** By label. */
  readonly latest = new Map<string, Visit>();
  /** The nodes that a resume made pending again, until they next come up. */
  readonly reopened = new Set<NodeId>();
  /** Each loop's latest. */
  readonly checks = new Map<string, LoopCheck>();
  /** The last visit to end, other than those that its end cut short. */
  lastEnded?: Visit;
  private lastInSlot?: { visit: Visit; at: number };
  private stopper?: Visit;
  private error?: RunError;
  private now = 0;
  private readonly underWay = new Map<Visit, Stretch>();
  private readonly announced = new Map<NodeId, Partial<Visit>>();
  private readonly passes = new Map<string, Pass>();
  /** By join, the visits at which branches have come to it. */
  private readonly arrivals = new Map<NodeId, Visit[]>();

  constructor(readonly events: readonly RunEvent[]) {
    for (const event of events) {
      this.applyToRun(event);
      this.applyToFlow(event);
      this.applyToWork(event);
      if (event.type !== 'mask' && event.type !== 'run_reopen') this.now = event.at;
    }
    for (const visit of this.underWay.keys()) this.turn(visit, this.now);
  }

  /** The visits that took time, without their items. */
  started(): Visit[] {
    return this.visits.filter(({ startedAt, whole }) => startedAt !== undefined && !whole);
  }

  private applyToRun(event: RunEvent): void {
    switch (event.type) {
      case 'run_start':
        this.shape = new Shape(event.outline);
        return;
      case 'error':
        if (!event.contained) this.error ??= event;
        if (event.cause === 'node') this.stopper = this.latest.get(event.node ?? '');
        else if (event.cause === 'signal' || event.cause === 'timeout') this.stopper = undefined;
        return;
      case 'group_stop':
        this.stopper = event.causes ? this.latestOf(event.causes)[0] : this.lastEnded;
        return;
      case 'run_reopen':
        if (!event.only_doubts) this.error = undefined;
        for (const node of event.nodes) this.reopened.add(node);
        return;
      case 'run_resume':
        this.stopper = undefined;
        // Work that died with its process lasted no longer than the journal shows.
        for (const [visit, { kind }] of this.underWay) if (kind === 'work') this.turn(visit, this.now);
        return;
      default:
    }
  }

  private applyToFlow(event: RunEvent): void {
    switch (event.type) {
      case 'edge_selected':
        return this.follow(event);
      case 'group_open':
        for (const head of event.heads)
          this.announce(head, { arrival: event, sources: this.latestOf([event.from]) });
        return;
      case 'loop_pass': {
        const { loop, pass } = event;
        return void this.passes.set(loop, {
          loop,
          pass,
          after: pass > 1 ? this.checks.get(loop) : undefined,
        });
      }
      case 'loop_check':
        return void this.checks.set(event.loop, event);
      case 'group_close':
        this.stopper = undefined;
        return;
      default:
    }
  }

  private applyToWork(event: RunEvent): void {
    switch (event.type) {
      case 'node_ready':
        this.comeUp(event).ready = event;
        return;
      case 'node_skip': {
        const visit = this.visitOf(event);
        return void Object.assign(visit, { skip: event, sources: this.latestOf(event.causes ?? []) });
      }
      case 'node_start':
        return this.start(event);
      case 'retry':
        this.visitOf(event).retry = event;
        return;
      case 'node_stop':
        if (event.status === 'cancelled') this.visitOf(event).stoppedBy = this.stopper;
        return;
      case 'gate_request':
        return this.note(event, { request: event, decision: undefined }, 'wait');
      case 'gate_decision':
        return this.note(event, { decision: event.decision }, 'work');
      case 'node_doubt':
        return this.note(event, { doubt: event, resolution: undefined }, 'wait');
      case 'doubt_resolved':
        return this.note(event, { resolution: event });
      case 'node_end':
        return this.end(event);
      default:
    }
  }

  private latestOf(nodes: readonly NodeId[]): Visit[] {
    return nodes.flatMap((node) => this.latest.get(node) ?? []);
  }

  private announce(node: NodeId, facts: Partial<Visit>): void {
    this.announced.set(node, { ...this.announced.get(node), ...facts });
  }

  private follow(edge: EdgeSelected): void {
    const { route, from, to, guard = '', values = {}, culprit } = edge;
    if (!route) return this.announce(to, { guard: { guard, values } });
    const [source] = this.latestOf(from);
    if (source) source.departure = edge;
    const branches = route === 'join' ? this.arrivals.get(to) : undefined;
    if (route === 'join') this.arrivals.delete(to);
    else if (source && edge.group !== undefined) addTo(this.arrivals, to, source);
    this.announce(to, { arrival: edge, sources: branches ?? this.latestOf(culprit ? [culprit] : from) });
  }

  /** A loop that routes form has no `loop_pass`: its passes are told by its checks. */
  private passOf(loop: string, arrival: Visit['arrival']): Pass[] {
    const check = this.checks.get(loop);
    const pass = this.passes.get(loop);
    if (pass || !arrival) return pass ? [pass] : [];
    return [check ? { loop, pass: check.pass + Number(!check.holds), after: check } : { loop, pass: 1 }];
  }

  private comeUp(name: TaskName & { at: number }): Visit {
    const visit = newVisit(name, name.at);
    const { node, label, role, item } = visit;
    Object.assign(visit, { earlier: this.latest.get(label), error: this.error, heldBy: this.lastEnded });
    if (!role && item !== undefined) visit.whole = this.visitOf({ node, at: name.at });
    else if (!role) this.traceBack(visit);
    this.latest.set(label, visit);
    this.visits.push(visit);
    return visit;
  }

  private traceBack(visit: Visit): void {
    const { node, earlier } = visit;
    visit.isRedone = this.reopened.delete(node) && earlier?.end !== undefined;
    const dependencies = this.latestOf(this.shape.after.get(node) ?? []);
    visit.sources = dependencies.filter((one) => (one.end ?? one.skip) && !this.reopened.has(one.node));
    Object.assign(visit, this.announced.get(node));
    this.announced.delete(node);
    visit.passes = (this.shape.loopsAround.get(node) ?? []).flatMap(([id]) => this.passOf(id, visit.arrival));
  }

  /** The task's visit that is not over. A resume can take up one that was, with no new `node_ready`. */
  private visitOf(name: TaskName & { at: number }): Visit {
    const last = this.latest.get(labelOf(name));
    if (last && !last.end && !last.skip) return last;
    const visit = this.comeUp(name);
    if (last?.end && !visit.arrival && !visit.guard && !visit.role) {
      const { arrival, guard, ready, sources } = last;
      Object.assign(visit, { arrival, guard, ready, sources });
    }
    return visit;
  }

  /** Ends the visit's stretch, and begins one of another kind if that is given. */
  private turn(visit: Visit, at: number, kind?: Stretch['kind']): void {
    const open = this.underWay.get(visit);
    if (open) open.to = Math.max(open.from, at);
    this.underWay.delete(visit);
    if (!kind) return;
    const stretch = { kind, from: at, to: at };
    this.underWay.set(visit, stretch);
    for (const owner of visit.whole ? [visit, visit.whole] : [visit]) {
      owner.stretches.push(stretch);
      owner.startedAt ??= at;
    }
  }

  private note(name: TaskName & { at: number }, facts: Partial<Visit>, kind?: Stretch['kind']): void {
    this.turn(Object.assign(this.visitOf(name), facts), name.at, kind);
  }

  private start(event: Event<'node_start'>): void {
    const visit = this.visitOf(event);
    const owner = visit.whole ?? visit;
    const freed = this.lastInSlot;
    if (owner.startedAt === undefined && freed && freed.at > owner.at) owner.heldBy = freed.visit;
    visit.attempts = event.attempt;
    owner.attempts = Math.max(owner.attempts, event.attempt);
    this.turn(visit, event.at, 'work');
  }

  private end(event: Event<'node_end'>): void {
    const visit = this.visitOf(event);
    visit.end = event;
    visit.startedAt ??= event.at;
    this.turn(visit, event.at);
    if (!visit.request) this.lastInSlot = { visit: visit.whole ?? visit, at: event.at };
    if (event.status === 'cancelled') visit.stoppedBy ??= this.stopper;
    if (!visit.whole && !visit.stoppedBy) this.lastEnded = visit;
  }
}


/** Of a run that has not ended, the visit that has been under way longest. */
function lastOf(history: RunHistory): Visit | undefined {
  const isUnderWay = (visit: Visit) => !visit.end && !visit.skip && history.latest.get(visit.label) === visit;
  return history.started().find(isUnderWay) ?? history.lastEnded;
}

/**
 * The visits that set the run's length, first to last. Each is the one whose end let the next start, so a quorum
 * follows the dependency that completed it, and a node that queued follows the one that gave up its slot.
 */
export function criticalPath(history: RunHistory): Visit[] {
  const path = new Set<Visit>();
  for (let visit = lastOf(history); visit && !path.has(visit); visit = visit.heldBy) path.add(visit);
  return [...path].reverse();
}
