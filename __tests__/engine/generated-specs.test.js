import { RunRecord } from '../../src/engine/record.js';
import { hasEffectsAhead } from '../../src/engine/routing/lookahead.js';
import { cutEverywhere } from '../support/crashes.js';
import { simulate } from '../support/simulation.js';
import { generateSpec } from '../support/spec-generator.js';
import { checkRun, luckOf, retrial, subjectOf, trial } from '../support/spec-trials.js';

async function forSeeds(count, check) {
  for (let seed = 0; seed < count; seed++) {
    try {
      await check(seed);
    } catch (error) {
      error.message = `seed ${seed}: ${error.message}`;
      throw error;
    }
  }
}

test('every run of a valid spec reaches a terminal within its budgets, and reads only what is set', async () => {
  const seen = new Set();
  await forSeeds(60, async (seed) => {
    const subject = subjectOf(generateSpec(seed));
    for (let luck = 0; luck < 5; luck++) {
      const run = await trial(subject, `${seed}.${luck}`);
      const resumed = await retrial(subject, `${seed}.${luck}`, run);
      seen.add(run.record.status).add(`then ${resumed?.record.status}`);
      for (const { route, outcome } of run.events) seen.add(route).add(outcome);
    }
  });
  const endings = ['succeeded', 'failed', 'rejected', 'expired', 'exhausted', 'cancelled', 'then succeeded'];
  const routes = ['guard', 'default', 'joined', 'on_partial_failure', 'on_unhandled_error', 'on_cancel'];
  expect([...endings, ...routes].filter((name) => !seen.has(name))).toEqual([]);
});

test('a crash after any event changes nothing about how a spec ends', async () => {
  let total = 0;
  await forSeeds(8, async (seed) => {
    const subject = subjectOf(generateSpec(seed, { depth: 2, races: false }));
    const luck = luckOf(subject, seed, { timed: false });
    const { cuts } = await cutEverywhere(subject.graph, luck, (resumed) => checkRun(subject, resumed));
    total += cuts;
  });
  expect(total).toBeGreaterThan(300);
});

test('while checkpoints carry files, a crashed spec replays its setup nodes on what they first saw', async () => {
  let repeats = 0;
  await forSeeds(8, async (seed) => {
    const subject = subjectOf(generateSpec(seed, { depth: 2, races: false }));
    const plain = [...subject.graph.nodes.values()].filter(
      ({ body, sideEffects }) => body && sideEffects.length === 0,
    );
    for (const [index, node] of plain.entries()) node.setup = index % 2 === 0;
    const luck = luckOf(subject, seed, { timed: false });
    const results = (attempt) =>
      attempt.label.endsWith(':setup') ? firsts.get(attempt.setupNumber) : remember(attempt);
    const firsts = new Map();
    const remember = (attempt) => {
      const result = luck.results(attempt);
      if (!firsts.has(attempt.setupNumber)) firsts.set(attempt.setupNumber, result);
      return result;
    };
    await cutEverywhere(subject.graph, { ...luck, results, carriesFiles: true }, ({ started }) => {
      repeats += started.filter((label) => label.endsWith(':setup')).length;
    });
  });
  expect(repeats).toBeGreaterThan(300);
});

test('where a crash can change who wins a race, the run still keeps every rule', async () => {
  let total = 0;
  await forSeeds(8, async (seed) => {
    const subject = subjectOf(generateSpec(seed, { depth: 2 }));
    const luck = luckOf(subject, seed, { timed: false });
    const { journal } = await simulate(subject.graph, luck);
    for (let length = 1; length < journal.length; length++, total++) {
      checkRun(subject, await simulate(subject.graph, { ...luck, journal: journal.slice(0, length) }));
    }
  });
  expect(total).toBeGreaterThan(300);
});

test('in a spec, each look is foreseen, and a revocation ends the run for good wherever it crashes', async () => {
  const decision = { status: 'rejected', by: ['bob'], reason: null, fields: {}, at: '' };
  let revoked = 0;
  await forSeeds(60, async (seed) => {
    const subject = subjectOf(generateSpec(seed, { depth: 2 }));
    const { graph } = subject;
    const unforeseen = [];
    const controller = (_, events) => ({
      async confirm({ task, approvals: [{ request }] }) {
        if (!hasEffectsAhead(graph, RunRecord.of(events), request.node)) unforeseen.push(task);
        return { revoked: request.node, decision, used: ['no'] };
      },
    });
    const luck = { ...luckOf(subject, seed, { timed: false }), controller };
    const { journal } = await simulate(graph, luck);
    expect(unforeseen).toEqual([]);
    const at = journal.findIndex(({ revokes }) => revokes);
    if (at < 0) return;
    revoked++;
    for (let length = at + 1; length < journal.length; length++) {
      const { record, attempts } = await simulate(graph, { ...luck, journal: journal.slice(0, length) });
      expect([record.status, record.isOver]).toEqual(['rejected', true]);
      expect(attempts.filter(({ label }) => !/:(setup|compensation)$/.test(label))).toEqual([]);
    }
  });
  expect(revoked).toBeGreaterThan(3);
});
