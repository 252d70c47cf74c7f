// The real engine and driver on a virtual clock, with node results given by the test.
import { DecisionQueue } from '../../src/approval/decision-queue.js';
import { listFindings } from '../../src/check/check.js';
import { apply } from '../../src/engine/apply.js';
import { Driver } from '../../src/engine/driver.js';
import { Run } from '../../src/engine/run.js';
import { loadGraph } from '../../src/graph/load.js';
import { parseText } from '../../src/graph/parse/file.js';
import { createStubRunner } from '../../src/tools/scenarios/stubs.js';
import { VirtualClock } from '../../src/tools/scenarios/virtual-clock.js';

export function errorsOf(loaded) {
  return listFindings(loaded).filter(({ severity }) => severity === 'error');
}

/** `called` holds the files that the graph calls, by path. */
export function loadWithCalls(file, called = {}) {
  return loadGraph('graph.json', JSON.stringify(file), (path) =>
    parseText(path, JSON.stringify(called[path])),
  );
}

export function graphOf(file, called) {
  const loaded = loadWithCalls(file, called);
  const errors = errorsOf(loaded);
  if (errors.length > 0) throw new Error(errors.map(({ rule, message }) => `${rule}: ${message}`).join('\n'));
  return loaded.graph;
}

/** All that a setup node's attempt is given, worked out at once, since some of it is read lazily. */
function givenTo({ node, setupNumber, iteration, failure, env, path, state, idempotencyKey, scriptScope }) {
  const { nodes, loop } = scriptScope();
  const given = { id: node.id, setupNumber, iteration, failure, env, path, state, loop, nodes };
  return JSON.parse(JSON.stringify({ ...given, key: idempotencyKey() }));
}

function recordingRunner(clock, results, attempts) {
  return createStubRunner(clock, (attempt) => {
    attempts.push(attempt.node.setup ? { ...attempt, given: givenTo(attempt) } : attempt);
    const given =
      typeof results === 'function' ? results : (results[attempt.label] ?? results[attempt.node.id] ?? {});
    const { takes = 10, ...outcome } = typeof given === 'function' ? given(attempt) : given;
    return { takes, output: {}, ...outcome };
  });
}

function scriptedController(clock, journal, { decisions = [], resolve, suspends }) {
  const queue = new DecisionQueue(clock);
  const used = new Set(journal.flatMap((event) => event.used ?? []));
  for (const [index, [time, gate, status, reason = null]] of decisions.entries()) {
    const decision = { status, by: ['alice'], reason, fields: {}, at: new Date(time).toISOString() };
    const id = `${gate}@${time}#${index}`;
    if (!used.has(id)) clock.at(time, () => queue.post({ id, gate, decision }));
  }
  return {
    ask: (request, signal) => queue.ask(request, signal),
    resolve: (doubt) =>
      new Promise((answer) => resolve && answer({ action: resolve(doubt), by: ['alice'], used: [] })),
    ...(suspends && { suspension: () => new Promise((done) => clock.at(clock.now() + 1, done)) }),
  };
}

/**
 * Options:
 * - `results` maps a task to its AttemptResult, or to a function from the attempt to one; or it is such a function.
 *   `takes` in a result is how long it runs (10 ms by default).
 * - `decisions` holds `[time, gate, status, reason]`, and `resolve` gives the action for a doubt.
 * - `journal` is resumed, at the time `at`. `signalAt` sends SIGINT at that time.
 * - `carriesFiles` says that checkpoints hold files. `env` and `github` are those contexts.
 * - `called` holds the files that the graph calls, by path.
 * - `begin` adds to the opening of a new run. `prepare` is given the run before any event.
 * - `controller` is given the clock and the events, and returns members to add to the controller.
 * - `hash` gives the hashes at a time, for the patterns, after the events. `save`, `afterSetup` and `park` stand in for those ports.
 * - `onEvents` is given each batch of events before it is recorded, and may throw.
 * - `locks` is the port of that name.
 * - `delays` says how long `hash`, `save` and `park` take to answer.
 */
export async function simulate(file, options = {}) {
  const {
    results = {},
    inputs = {},
    env = {},
    journal = [],
    signalAt,
    hash = () => ({}),
    save,
    ending,
  } = options;
  const clock = new VirtualClock(options.at ?? journal.at(-1)?.at ?? 0);
  const run = new Run(file.nodes instanceof Map ? file : graphOf(file, options.called), {
    env,
    github: options.github ?? {},
  });
  const [events, attempts, warnings] = [[...journal], [], []];
  run.transient.carriesFiles = options.carriesFiles ?? false;
  options.prepare?.(run);
  for (const event of journal) apply(run, event);
  async function slowly(port, work) {
    const result = await work();
    const delay = options.delays?.[port];
    if (delay) await new Promise((done) => clock.at(clock.now() + delay, done));
    return result;
  }
  const driver = new Driver(run, {
    runner: recordingRunner(clock, results, attempts),
    clock,
    controller: {
      ...scriptedController(clock, journal, options),
      park: options.park && (() => slowly('park', options.park)),
      ...options.controller?.(clock, events),
    },
    files: {
      hash: (patterns) => slowly('hash', () => hash(clock.now(), patterns, events)),
      afterSetup: options.afterSetup ?? (async () => {}),
    },
    locks: options.locks,
    save: save && (() => slowly('save', () => save(events))),
    deployments: options.deployments,
    warn: (message) => warnings.push(message),
    onEvents(batch) {
      options.onEvents?.(batch);
      events.push(...batch);
    },
  });
  if (signalAt !== undefined) clock.at(signalAt, () => driver.cancel('SIGINT'));
  const opening =
    journal.length > 0
      ? { type: 'resume', ending }
      : { type: 'begin', runId: 'run-1', inputs, ...options.begin };
  await clock.runUntil(driver.drive(opening));
  const { record } = run;
  return {
    graph: run.graph,
    record,
    events,
    attempts,
    warnings,
    /** As a store would give it back. */
    get journal() {
      return JSON.parse(JSON.stringify(events));
    },
    started: attempts.map(({ label }) => label),
    statuses: Object.fromEntries([...record.nodes].map(([id, { status }]) => [id, status])),
    state: record.state.snapshot(),
    eventsOf: (type) => events.filter((event) => event.type === type),
  };
}

/** Gives each node that has no body one, so that tests state only what matters to them. */
export const withBodies = (nodes) =>
  Object.fromEntries(
    Object.entries(nodes).map(([id, node]) => [
      id,
      node.approval || node.graph ? node : { run: 'true', ...node },
    ]),
  );
