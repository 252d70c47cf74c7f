// Plays one scenario on the real engine, with a virtual clock, stubs in place of the nodes' bodies, and scripted
// decisions in place of approvers.
import { type Diagnostic, type Path, errorAt } from '../../base/diagnostics.js';
import { apply } from '../../engine/apply.js';
import { Driver } from '../../engine/driver.js';
import type { RunEvent } from '../../engine/events.js';
import { MemoryLocks } from '../../engine/holds/memory.js';
import type { RunRecord } from '../../engine/record.js';
import { Run } from '../../engine/run.js';
import { labelOf, taskNamed } from '../../engine/tasks/task.js';
import type { Opening } from '../../engine/transition.js';
import { findNode, listGraphs, withoutItems } from '../../graph/address.js';
import { resolveInputs, typeForMerge } from '../../graph/declarations.js';
import type { Field, Graph, GraphNode } from '../../graph/model.js';
import { parseDelay } from '../../graph/shape/values.js';
import { NodeEnvironment } from '../../secrets/environment.js';
import { Redactor } from '../../secrets/redactor.js';
import { createVolatileFilter } from '../../session/volatile.js';
import { ScriptedApprover } from './approver.js';
import { covers, endsInItem } from './names.js';
import type { Moment, Scenario } from './schema.js';
import { Stubs, createStubRunner } from './stubs.js';
import { StuckError, VirtualClock } from './virtual-clock.js';

/** Replaces a reducer that a design only names with a built-in one that suits the field's type. */
function withBuiltInMerge(field: Field): Field {
  if ((typeForMerge[field.merge] ?? field.type) === field.type) return field;
  return { ...field, merge: field.type === 'object' ? 'merge' : 'replace' };
}

/** Makes a design playable. Its unbuilt nodes get an empty body, since only nodes with a body reach the runner. */
function completeDesign(graph: Graph, stubbed: ReadonlySet<string>, prefix = ''): Graph {
  if (!listGraphs(graph).some(({ control }) => control)) return graph;
  const unbuilt = new Set(graph.control?.unbuilt);
  const complete = (node: GraphNode): GraphNode => {
    const { id, call, at } = node;
    if (call)
      return { ...node, call: { ...call, graph: completeDesign(call.graph, stubbed, `${prefix}${id}.`) } };
    if (!graph.control || node.body || node.gate || node.timer) return node;
    const needsBody = unbuilt.has(id) || node.writes.length > 0 || stubbed.has(prefix + id);
    return needsBody ? { ...node, body: { kind: 'run', at, command: '' } } : node;
  };
  const nodes = new Map([...graph.nodes].map(([id, node]) => [id, complete(node)]));
  if (!graph.control) return { ...graph, nodes };
  const fields = new Map([...graph.fields].map(([name, field]) => [name, withBuiltInMerge(field)]));
  return { ...graph, nodes, fields };
}

export interface PlayedRun {
  graph: Graph;
  record: RunRecord;
  events: readonly RunEvent[];
  /** The parts of the scenario that the run never used. Unused decisions and doubts are found from the record. */
  unused: Path[];
  /** Why the run could not be played to its end. */
  endless?: Diagnostic;
}

const MAX_VISITS = 10_000;

class SimulatedCrash extends Error {}
class EndlessRunError extends Error {}

/** Returns a test that is true for exactly one event: the one at which the scenario cancels or crashes the run. */
function watchForMoment(moment: Moment | undefined, graph: Graph): (event: RunEvent) => boolean {
  const { during, after, visit = 1 } = moment ?? {};
  const name = during ?? after;
  if (name === undefined) return () => false;
  const { node } = findNode(graph, taskNamed(name).node) ?? {};
  const type = after ? 'node_end' : node?.gate ? 'gate_request' : 'node_start';
  const isWhole = node?.forEach && !endsInItem(name);
  const isByItem = isWhole && during && !taskNamed(name).role;
  const newVisits = new Set<string>();
  let seen = 0;
  return (event) => {
    if (event.type === 'node_ready' && isByItem) newVisits.add(event.node);
    if (event.type !== type || (event.type === 'node_start' && event.attempt > 1)) return false;
    if (!covers(name, labelOf(event))) return false;
    if (isByItem && !newVisits.delete(event.node)) return false;
    if (isWhole && event.type === 'node_end' && !event.role && event.item !== undefined) return false;
    return ++seen === visit;
  };
}

class ScenarioPlayer {
  private readonly events: RunEvent[] = [];
  private readonly stubs: Stubs;
  private readonly locks = new MemoryLocks().open(() => this.run.record.runId);
  private readonly pending: Set<'cancel' | 'crash' | 'resume'>;
  private readonly watchers;
  private run: Run;
  private clock = new VirtualClock(0);

  constructor(
    private readonly graph: Graph,
    private readonly scenario: Scenario,
  ) {
    this.stubs = new Stubs(graph, scenario.stubs);
    this.pending = new Set((['cancel', 'crash', 'resume'] as const).filter((key) => scenario[key]));
    this.watchers = {
      cancel: watchForMoment(scenario.cancel, graph),
      crash: watchForMoment(scenario.crash, graph),
    };
    this.run = this.newRun();
  }

  async play(): Promise<PlayedRun> {
    const inputs = resolveInputs(this.graph, Object.fromEntries(this.scenario.inputs ?? []));
    let endless;
    try {
      let opening: Opening = { type: 'begin', runId: 'scenario', inputs };
      while ((await this.runProcess(opening)) || (this.canResume() && this.pending.delete('resume'))) {
        this.restart();
        opening = { type: 'resume' };
      }
    } catch (error) {
      if (!(error instanceof StuckError || error instanceof EndlessRunError)) throw error;
      const cause =
        error instanceof StuckError ? 'a stub says "timeout", but no timeout stops it' : error.message;
      endless = errorAt({ path: [], key: true }, 'endless-run', `the run never ends: ${cause}`);
    }
    const unused = [...this.stubs.unused(), ...[...this.pending].map((key) => [key])];
    return { graph: this.graph, record: this.run.record, events: this.events, unused, endless };
  }

  private canResume(): boolean {
    const { status, isOver } = this.run.record;
    return status !== 'succeeded' && status !== 'suspended' && !isOver;
  }

  private newRun(): Run {
    const { env = [], github = [], runner = [], hash_files: hashes } = this.scenario;
    const { shared } = new NodeEnvironment(this.graph, Object.fromEntries(env), new Redactor());
    return new Run(this.graph, {
      env: shared,
      github: Object.fromEntries(github),
      runner: { os: 'Linux', arch: 'X64', ...Object.fromEntries(runner) },
      hashFiles: ([first = '']) => hashes?.get(first) ?? '',
    });
  }

  /** Starts again as a new process would: with no timers, and with only the events that a store keeps. */
  private restart(): void {
    this.clock = new VirtualClock(this.clock.now());
    this.run = this.newRun();
    const stored = JSON.stringify(createVolatileFilter(this.graph)(this.events));
    for (const event of JSON.parse(stored) as RunEvent[]) apply(this.run, event);
  }

  /** Drives the run as one process would. Returns true if the scenario made it crash. */
  private async runProcess(opening: Opening): Promise<boolean> {
    const { run, clock } = this;
    const approver = new ScriptedApprover(this.scenario, run, clock);
    let die: (error: unknown) => void;
    const death = new Promise<never>((_, reject) => (die = reject));
    const acts = {
      cancel: () => this.pending.delete('cancel') && driver.cancel('SIGINT'),
      crash: () => this.pending.delete('crash') && die(new SimulatedCrash()),
    };
    const driver: Driver = new Driver(run, {
      runner: createStubRunner(clock, (attempt) =>
        this.stubs.resultFor(attempt, run.record.node(taskNamed(attempt.label).node).visits),
      ),
      clock,
      controller: approver,
      locks: this.locks,
      files: { hash: () => Promise.resolve({}), afterSetup: () => Promise.resolve() },
      save: () => Promise.resolve(),
      warn: (message) => die(new Error(message)),
      onEvents: (batch) => {
        try {
          for (const event of batch) this.note(event, () => approver.plan(clock.now(), acts.cancel));
        } catch (error) {
          // The driver would wait for side effects to finish, which a dead process does not.
          die(error);
          throw error;
        }
      },
    });
    for (const key of ['cancel', 'crash'] as const) {
      const time = parseDelay(this.scenario[key]?.at ?? '');
      if (time !== undefined && this.pending.has(key)) approver.plan(time, acts[key]);
    }
    try {
      await clock.runUntil(Promise.race([death, driver.drive(opening)]));
      return false;
    } catch (error) {
      if (error instanceof SimulatedCrash) return true;
      throw error;
    }
  }

  private note(event: RunEvent, cancel: () => void): void {
    this.events.push(event);
    if (this.watchers.cancel(event)) cancel();
    if (this.watchers.crash(event) && this.pending.delete('crash')) throw new SimulatedCrash();
    if (event.type === 'node_ready' && this.run.record.node(event.node).visits > MAX_VISITS) {
      throw new EndlessRunError(
        `"${event.node}" has had ${MAX_VISITS} visits. To spend a budget, stub "takes" or "usage"`,
      );
    }
  }
}

export function play(graph: Graph, scenario: Scenario): Promise<PlayedRun> {
  const stubbed = new Set(Array.from(scenario.stubs?.keys() ?? [], withoutItems));
  return new ScenarioPlayer(completeDesign(graph, stubbed), scenario).play();
}
