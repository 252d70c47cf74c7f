// The scheduling rules, written the slow and obvious way, and run in step with the engine.
import fc from 'fast-check';
import { decide } from '../../src/engine/decide.js';
import { RunRecord } from '../../src/engine/record.js';
import { Run } from '../../src/engine/run.js';
import { graphOf } from '../support/simulation.js';

const rarely = fc.nat(4).map((n) => n === 0);
const sketches = fc.array(
  fc.record({
    after: fc.array(fc.nat(), { maxLength: 4 }),
    join: fc.nat(4),
    off: rarely,
    fails: rarely,
    tolerated: fc.boolean(),
    effect: rarely,
  }),
  { minLength: 1, maxLength: 14, size: 'max' },
);

function plan(sketch) {
  return sketch.map((node, index) => {
    const after = index === 0 ? [] : [...new Set(node.after.map((pick) => `n${pick % index}`))];
    const need = node.join >= 1 && node.join <= Math.min(after.length, 3) ? node.join : undefined;
    return { ...node, id: `n${index}`, after, need };
  });
}

function fileOf(nodes, concurrency) {
  const entries = nodes.map(({ id, after, need, off, tolerated, effect }) => [
    id,
    {
      run: 'true',
      ...(after.length > 0 && { after }),
      ...(need && { join: need === 1 ? 'any' : { quorum: need } }),
      ...(off && { when: '1 == 2' }),
      allow_failure: tolerated,
      side_effects: effect ? ['effect'] : [],
    },
  ]);
  // Declared backwards, so that nothing can lean on the order of declaration.
  return { concurrency, nodes: Object.fromEntries(entries.reverse()) };
}

class NaiveModel {
  failed = false;

  constructor(nodes) {
    this.nodes = nodes.map((node) => ({ ...node, status: 'pending' }));
    this.rescan();
  }

  node = (id) => this.nodes.find((node) => node.id === id);
  having = (status) => this.nodes.filter((node) => node.status === status).map(({ id }) => id);

  verdict({ after, need, off }) {
    const dependencies = after.map(this.node);
    const good = dependencies.filter(
      (d) => d.status === 'succeeded' || (d.status === 'failed' && d.tolerated),
    ).length;
    const skipped = dependencies.filter((d) => d.status === 'skipped').length;
    if (after.length > 0 && after.length - skipped < (need ?? 1)) return 'skipped';
    if (need ? good < need : good + skipped < after.length) return 'pending';
    return off ? 'skipped' : 'ready';
  }

  rescan() {
    for (const node of this.nodes)
      if (node.status === 'pending' && !this.failed) node.status = this.verdict(node);
  }

  complete(id) {
    const node = this.node(id);
    node.status = node.stopped ? 'cancelled' : node.fails ? 'failed' : 'succeeded';
    if (node.status === 'failed' && !node.tolerated) this.failed = true;
    for (const other of this.nodes)
      other.stopped ||= this.failed && other.status === 'running' && !other.effect;
    this.rescan();
  }
}

/** Checkpoints take no time here. */
function decideAndSave(run, stimulus) {
  const { events, commands } = decide(run, stimulus, 0);
  if (!commands.some(({ type }) => type === 'save')) return { events, commands };
  const after = decideAndSave(run, { type: 'saved' });
  return { events: [...events, ...after.events], commands: [...commands, ...after.commands] };
}

test('the engine agrees with a naive model, and no node starts twice', () => {
  const seen = new Set();
  const property = fc.property(
    sketches,
    fc.integer({ min: 1, max: 6 }),
    fc.infiniteStream(fc.nat()),
    (sketch, slots, picks) => {
      const nodes = plan(sketch);
      const model = new NaiveModel(nodes);
      const run = new Run(graphOf(fileOf(nodes, slots)), { env: {}, github: {} });
      const journal = [];
      const stopped = new Set();

      for (let stimulus = { type: 'begin', runId: 'r', inputs: {} }; ;) {
        const { events, commands } = decideAndSave(run, stimulus);
        journal.push(...events);
        for (const { type, task } of commands) {
          if (type === 'stop') stopped.add(task);
          if (type !== 'start') continue;
          expect([model.node(task).status, model.failed]).toEqual(['ready', false]);
          model.node(task).status = 'running';
        }
        const running = model.having('running');
        expect(running.length).toBeLessThanOrEqual(slots);
        if (!model.failed && running.length < slots) expect(model.having('ready')).toEqual([]);
        expect([...stopped].sort()).toEqual(
          model.nodes
            .filter((n) => n.stopped)
            .map((n) => n.id)
            .sort(),
        );
        expect(run.record.status === undefined).toBe(running.length > 0);
        if (running.length === 0) break;

        const { id, fails } = model.node(running[picks.next().value % running.length]);
        const result = stopped.has(id)
          ? { failure: 'killed', cutOff: true }
          : fails
            ? { failure: 'no' }
            : { output: {} };
        model.complete(id);
        stimulus = { type: 'attempt_ended', task: id, result };
      }

      const record = RunRecord.of(JSON.parse(JSON.stringify(journal)));
      expect(record.status).toBe(model.failed ? 'failed' : 'succeeded');
      for (const { id, status } of model.nodes) {
        expect(record.node(id).status).toBe(status === 'pending' || status === 'ready' ? 'blocked' : status);
        seen.add(record.node(id).status);
      }
    },
  );
  fc.assert(property, { seed: 20, numRuns: 1000 });
  expect([...seen].sort()).toEqual(['blocked', 'cancelled', 'failed', 'skipped', 'succeeded']);
});
