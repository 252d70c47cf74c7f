// The real engine and driver on a virtual clock, with node results given by the test.
import { DecisionQueue } from '../../src/approval/decision-queue.js';
import { findingsOf } from '../../src/check/check.js';
import { Driver } from '../../src/engine/driver.js';
import { Run } from '../../src/engine/run.js';
import { loadGraph } from '../../src/graph/load.js';

export function graphOf(file) {
  const loaded = loadGraph('graph.json', JSON.stringify(file));
  const errors = findingsOf(loaded).filter(({ severity }) => severity === 'error');
  if (errors.length > 0) throw new Error(errors.map(({ rule, message }) => `${rule}: ${message}`).join('\n'));
  return loaded.graph;
}

class VirtualClock {
  time = 0;
  timers = new Set();
  now = () => this.time;

  at(time, callback) {
    const timer = { time, callback };
    this.timers.add(timer);
    return () => this.timers.delete(timer);
  }

  /** Jumps from timer to timer until `work` is over. */
  async runUntil(work) {
    let over = false;
    work.finally(() => (over = true)).catch(() => {});
    for (;;) {
      await new Promise(setImmediate);
      if (over) return work;
      const next = [...this.timers].reduce((a, b) => (b.time < a.time ? b : a));
      this.timers.delete(next);
      this.time = Math.max(this.time, next.time);
      next.callback();
    }
  }
}

/**
 * `results` maps a node to its AttemptResult, or to a function from the attempt to one. `takes` in a result is how
 * long it runs (10 ms by default). `signalAt` sends SIGINT at that time. Each of `decisions` is
 * `[time, gate, status, reason]`, and `hash` gives the pinned files' hashes at a time.
 */
export async function simulate(
  file,
  { results = {}, inputs = {}, env = {}, signalAt, decisions = [], hash = () => ({}), suspends = false } = {},
) {
  const clock = new VirtualClock();
  const run = new Run(file.nodes instanceof Map ? file : graphOf(file), { env, github: {} });
  const events = [];
  const attempts = [];
  const runner = {
    start(attempt) {
      attempts.push(attempt);
      const given = results[attempt.node.id] ?? {};
      const { takes = 10, ...outcome } = typeof given === 'function' ? given(attempt) : given;
      let end;
      const result = new Promise((resolve) => (end = resolve));
      const cancel = clock.at(clock.now() + takes, () => end({ output: {}, ...outcome }));
      const stop = (signal) => {
        cancel();
        end({ failure: `killed by ${signal}`, cutOff: true });
      };
      return { result, stop };
    },
  };
  const controller = new DecisionQueue(clock);
  if (suspends) controller.suspension = () => new Promise((resolve) => clock.at(clock.now() + 1, resolve));
  for (const [id, [time, gate, status, reason = null]] of decisions.entries()) {
    const decision = { status, by: ['alice'], reason, fields: {}, at: new Date(time).toISOString() };
    clock.at(time, () => controller.post({ id: String(id), gate, decision }));
  }
  const files = { hash: async () => hash(clock.now()) };
  const driver = new Driver(run, {
    runner,
    clock,
    controller,
    files,
    onEvents: (batch) => events.push(...batch),
  });
  if (signalAt !== undefined) clock.at(signalAt, () => driver.cancel('SIGINT'));
  await clock.runUntil(driver.drive('run-1', inputs));
  const { record } = run;
  return {
    record,
    events,
    attempts,
    started: attempts.map(({ label }) => label),
    statuses: Object.fromEntries([...record.nodes].map(([id, { status }]) => [id, status])),
    state: record.state.snapshot(),
    eventsOf: (type) => events.filter((event) => event.type === type),
  };
}

/** Gives each node that has no body one, so that tests state only what matters to them. */
export const withBodies = (nodes) =>
  Object.fromEntries(
    Object.entries(nodes).map(([id, node]) => [id, node.approval ? node : { run: 'true', ...node }]),
  );
