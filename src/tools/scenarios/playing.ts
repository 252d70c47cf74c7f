// Plays one scenario on the real engine, in virtual time.
import { type Diagnostic, type Path, errorAt } from '../../base/diagnostics.js';
import { apply } from '../../engine/apply.js';
import { Driver } from '../../engine/driver.js';
import type { RunEvent } from '../../engine/events.js';
import type { RunRecord } from '../../engine/record.js';
import { Run } from '../../engine/run.js';
import type { Opening } from '../../engine/step.js';
import { labelOf } from '../../engine/task-name.js';
import { parseDelay } from '../../graph/duration.js';
import { resolveInputs } from '../../graph/inputs.js';
import type { Graph } from '../../graph/model.js';
import { NodeEnvironment } from '../../secrets/environment.js';
import { Redactor } from '../../secrets/redactor.js';
import { withoutVolatile } from '../../session/volatile.js';
import { stubbable } from './designs.js';
import { ScriptedApprover } from './people.js';
import type { Moment, Scenario } from './schema.js';
import { stubRunner } from './stub-runner.js';
import { Stubs } from './stubs.js';
import { Stuck, VirtualClock } from './virtual-clock.js';

export interface Played {
  graph: Graph;
  record: RunRecord;
  events: readonly RunEvent[];
  /** The parts of the scenario that the run never came to. Decisions and doubts show in the record. */
  unused: Path[];
  /** Why the run could not be played to its end. */
  endless?: Diagnostic;
}

const mostVisits = 10_000;

class Crash extends Error {}
class Endless extends Error {}

/** Tells which event is the moment. It is true once. */
function watcherFor(moment: Moment | undefined, graph: Graph): (event: RunEvent) => boolean {
  const { during, after, visit = 1 } = moment ?? {};
  const label = during ?? after;
  const node = graph.nodes.get(label ?? '');
  const type = after ? 'node_end' : node?.gate ? 'gate_request' : 'node_start';
  const isByItem = node?.forEach && during;
  let [seen, isNewVisit] = [0, true];
  return (event) => {
    if (event.type === 'node_ready' && event.node === label) isNewVisit = true;
    if (event.type !== type || (event.type === 'node_start' && event.attempt > 1)) return false;
    if (labelOf(isByItem ? { ...event, item: undefined } : event) !== label) return false;
    if (isByItem && !isNewVisit) return false;
    isNewVisit = false;
    return ++seen === visit;
  };
}

class Play {
  private readonly events: RunEvent[] = [];
  private readonly stubs: Stubs;
  private readonly ahead: Set<'cancel' | 'crash' | 'resume'>;
  private readonly watchers;
  private run: Run;
  private clock = new VirtualClock(0);

  constructor(
    private readonly graph: Graph,
    private readonly scenario: Scenario,
  ) {
    this.stubs = new Stubs(graph, scenario.stubs);
    this.ahead = new Set((['cancel', 'crash', 'resume'] as const).filter((key) => scenario[key]));
    this.watchers = { cancel: watcherFor(scenario.cancel, graph), crash: watcherFor(scenario.crash, graph) };
    this.run = this.newRun();
  }

  async toTheEnd(): Promise<Played> {
    const inputs = resolveInputs(this.graph, Object.fromEntries(this.scenario.inputs ?? []));
    let endless;
    try {
      let opening: Opening = { type: 'begin', runId: 'scenario', inputs };
      while ((await this.crashesIn(opening)) || (this.canResume() && this.ahead.delete('resume'))) {
        this.restart();
        opening = { type: 'resume' };
      }
    } catch (error) {
      if (!(error instanceof Stuck || error instanceof Endless)) throw error;
      const cause = error instanceof Stuck ? 'a stub says "timeout", but no timeout stops it' : error.message;
      endless = errorAt({ path: [], key: true }, 'endless-run', `the run never ends: ${cause}`);
    }
    const unused = [...this.stubs.unused(), ...[...this.ahead].map((key) => [key])];
    return { graph: this.graph, record: this.run.record, events: this.events, unused, endless };
  }

  private canResume(): boolean {
    const { status, isOver } = this.run.record;
    return status !== 'succeeded' && status !== 'suspended' && !isOver;
  }

  private newRun(): Run {
    const { env = [], github = [] } = this.scenario;
    const { shared } = new NodeEnvironment(this.graph, Object.fromEntries(env), new Redactor());
    return new Run(this.graph, { env: shared, github: Object.fromEntries(github) });
  }

  /** As a new process would: with no timers, and only what a store keeps. */
  private restart(): void {
    this.clock = new VirtualClock(this.clock.now());
    this.run = this.newRun();
    const stored = JSON.stringify(withoutVolatile(this.graph)(this.events));
    for (const event of JSON.parse(stored) as RunEvent[]) apply(this.run, event);
  }

  /** The life of one process. */
  private async crashesIn(opening: Opening): Promise<boolean> {
    const { run, clock } = this;
    const people = new ScriptedApprover(this.scenario, run, clock);
    let die: (error: unknown) => void;
    const death = new Promise<never>((_, reject) => (die = reject));
    const acts = {
      cancel: () => this.ahead.delete('cancel') && driver.cancel('SIGINT'),
      crash: () => this.ahead.delete('crash') && die(new Crash()),
    };
    const driver: Driver = new Driver(run, {
      runner: stubRunner(clock, (attempt) =>
        this.stubs.resultOf(attempt, run.record.node(attempt.node.id).visits),
      ),
      clock,
      controller: people,
      files: { hash: () => Promise.resolve({}), afterSetup: () => Promise.resolve() },
      save: () => Promise.resolve(),
      warn: (message) => die(new Error(message)),
      onEvents: (batch) => {
        try {
          for (const event of batch) this.note(event, () => people.plan(clock.now(), acts.cancel));
        } catch (error) {
          // The driver would wait for side effects to finish, which a dead process does not.
          die(error);
          throw error;
        }
      },
    });
    for (const key of ['cancel', 'crash'] as const) {
      const time = parseDelay(this.scenario[key]?.at ?? '');
      if (time !== undefined && this.ahead.has(key)) people.plan(time, acts[key]);
    }
    try {
      await clock.runUntil(Promise.race([death, driver.drive(opening)]));
      return false;
    } catch (error) {
      if (error instanceof Crash) return true;
      throw error;
    }
  }

  private note(event: RunEvent, cancel: () => void): void {
    this.events.push(event);
    if (this.watchers.cancel(event)) cancel();
    if (this.watchers.crash(event) && this.ahead.delete('crash')) throw new Crash();
    if (event.type === 'node_ready' && this.run.record.node(event.node).visits > mostVisits) {
      throw new Endless(
        `"${event.node}" has had ${mostVisits} visits. To spend a budget, stub "takes" or "usage"`,
      );
    }
  }
}

export function play(graph: Graph, scenario: Scenario): Promise<Played> {
  return new Play(stubbable(graph, scenario), scenario).toTheEnd();
}
