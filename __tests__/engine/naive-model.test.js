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

function fileOf(nodes, concurrency, failFast) {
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
  return { concurrency, fail_fast: failFast, nodes: Object.fromEntries(entries.reverse()) };
}

class NaiveModel {
  failed = false;

  constructor(nodes, failFast) {
    this.failFast = failFast;
    this.nodes = nodes.map((node) => ({ ...node, status: 'pending' }));
    this.rescan();
  }

  node = (id) => this.nodes.find((node) => node.id === id);
  having = (status) => this.nodes.filter((node) => node.status === status).map(({ id }) => id);

  get halted() {
    return this.failed && this.failFast;
  }

  verdict({ after, need, off }) {
    const count = (test) => after.map(this.node).filter(test).length;
    const good = count((d) => d.status === 'succeeded');
    const excused = count((d) => d.status === 'failed' && d.tolerated);
    const skipped = count((d) => d.status === 'skipped');
    const open = count((d) => ['pending', 'ready', 'running'].includes(d.status));
    const bad = after.length - good - excused - skipped - open;
    if (after.length > 0 && after.length - skipped < (need ?? 1)) return 'skipped';
    if (need ? good >= need : bad + open === 0) return off ? 'skipped' : 'ready';
    if (need && good + open < need && good + excused >= need) return 'failed';
    return (need ? open === 0 : bad > 0) ? 'blocked' : 'pending';
  }

  settle(node, status) {
    node.status = status;
    if (status === 'failed' && !node.tolerated) this.failed = true;
  }

  rescan() {
    const wasHalted = this.halted;
    for (const node of this.nodes) {
      if (node.status !== 'pending' || this.halted) continue;
      this.settle(node, this.verdict(node));
      node.isOutOfReach = node.status === 'failed';
    }
    // Which of the nodes that one event decides comes first is not part of the rules.
    this.isRace ||= this.halted && !wasHalted;
  }

  complete(id) {
    const node = this.node(id);
    this.settle(node, node.stopped ? 'cancelled' : node.fails ? 'failed' : 'succeeded');
    const undecided = this.having('pending');
    this.rescan();
    if (this.isRace) this.raced ??= undecided;
    for (const other of this.nodes)
      other.stopped ||= this.halted && other.status === 'running' && !other.effect;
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
    fc.boolean(),
    (sketch, slots, picks, failFast) => {
      const nodes = plan(sketch);
      const model = new NaiveModel(nodes, failFast);
      const run = new Run(graphOf(fileOf(nodes, slots, failFast)), { env: {}, github: {} });
      const journal = [];
      const stopped = new Set();

      for (let stimulus = { type: 'begin', runId: 'r', inputs: {} }; ;) {
        const { events, commands } = decideAndSave(run, stimulus);
        journal.push(...events);
        for (const { type, task } of commands) {
          if (type === 'stop') stopped.add(task);
          if (type !== 'start') continue;
          expect([model.node(task).status, model.halted]).toEqual(['ready', false]);
          model.node(task).status = 'running';
        }
        const running = model.having('running');
        expect(running.length).toBeLessThanOrEqual(slots);
        if (!model.halted && running.length < slots) expect(model.having('ready')).toEqual([]);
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
      for (const { id, status, isOutOfReach } of model.nodes) {
        const { status: actual, attempts } = record.node(id);
        if (model.raced?.includes(id)) expect(attempts).toBe(0);
        else expect(actual).toBe(status === 'pending' || status === 'ready' ? 'blocked' : status);
        seen.add(isOutOfReach ? `out of reach, fail_fast: ${failFast}` : actual);
      }
    },
  );
  fc.assert(property, { seed: 20, numRuns: 1000 });
  expect([...seen].sort()).toEqual([
    'blocked',
    'cancelled',
    'failed',
    'out of reach, fail_fast: false',
    'out of reach, fail_fast: true',
    'skipped',
    'succeeded',
  ]);
});
