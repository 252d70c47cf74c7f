// Random DAG-form graphs that the checks accept, run through mishaps, crashes and resumes.
import assert from 'node:assert/strict';
import { labelOf } from '../../src/engine/tasks/task.js';
import { loadGraph } from '../../src/graph/load.js';
import { findAncestors } from '../../src/graph/topology.js';
import { diceOf } from '../support/dice.js';
import { errorsOf, simulate } from '../support/simulation.js';

const seeds = 400;

function randomNode({ chance, pick, between }, earlier, isRepeated) {
  const after = earlier.filter((_, index) => chance(index === earlier.length - 1 ? 0.6 : 0.2));
  const node = { after };
  if (after.length > 1 && chance(0.3)) node.join = pick(['any', { quorum: 2 }]);
  if (chance(0.1)) node.when = isRepeated ? `loop.iteration == ${between(1, 2)}` : 'false';
  if (chance(0.25)) return { ...node, approval: {} };
  node.run = 'true';
  if (chance(0.5)) node.side_effects = chance(0.6) ? ['x'] : [];
  if (isRepeated || chance(0.3)) node.idempotent = true;
  if (node.idempotent && chance(0.3)) node.retry = { max_attempts: 2, delay: '5ms' };
  if (chance(0.2)) Object.assign(node, { for_each: ['a', 'b', 'c'], max_parallel: between(1, 3) });
  if (chance(0.15)) node.compensate = { run: 'true', env: node.for_each && { ITEM: '${{ item }}' } };
  if (chance(0.1)) node.allow_failure = true;
  if (chance(0.15)) node.timeout = '25ms';
  return node;
}

function randomLoop({ chance, pick, between }, nodes) {
  const exits = ['loop.iteration >= 2', 'true', `nodes.${pick(nodes)}.status == 'succeeded'`];
  const timeout = chance(0.15) ? '90ms' : undefined;
  return { nodes, exit_when: pick(exits), max_iterations: between(2, 3), timeout };
}

function randomFile(dice) {
  const { chance, pick, between } = dice;
  const ids = Array.from({ length: between(2, 7) }, (_, index) => `n${index}`);
  const first = between(0, ids.length - 1);
  const members = chance(0.7) ? ids.slice(first, first + between(1, 4)) : [];
  const [nodes, loops] = [{}, {}];
  for (const [index, id] of ids.entries())
    nodes[id] = randomNode(dice, ids.slice(0, index), members.includes(id));
  if (members.length > 0) loops.outer = randomLoop(dice, members);
  if (members.length > 1 && chance(0.4))
    loops.inner = randomLoop(dice, chance(0.5) ? members.slice(1) : members.slice(0, -1));

  const ending = (id) => {
    nodes[id] = randomNode(dice, [], false);
    if (chance(0.4)) {
      const after = chance(0.3) ? [id, pick(ids)] : [id];
      const isRepeated = chance(0.3);
      nodes[`${id}_next`] = { ...randomNode(dice, [], isRepeated), after };
      if (isRepeated) loops[`${id}_loop`] = randomLoop(dice, [`${id}_next`]);
    }
    for (const one of [id, `${id}_next`]) delete nodes[one]?.compensate;
    return id;
  };
  for (const id of ['h1', 'h2'].filter(() => chance(0.4))) {
    const source = pick([...Object.values(nodes), ...Object.values(loops)]);
    if (source.approval) source.approval[pick(['on_rejected', 'on_expired'])] = ending(id);
    else source[source.run ? 'on_failure' : 'on_exhausted'] = ending(id);
  }
  return {
    finally: ['f1', 'f2'].filter(() => chance(0.3)).map(ending),
    concurrency: between(1, 4),
    timeout: chance(0.15) ? '100ms' : undefined,
    fail_fast: chance(0.6),
    nodes,
    loops,
  };
}

function mishapsFor({ chance, pick, between }, graph, journal) {
  const at = (journal.at(-1)?.at ?? 0) + (journal.length > 0 && chance(0.4) ? 1e10 : 0);
  const gates = [...graph.nodes.values()].filter(({ gate }) => gate);
  const verdict = () => (chance(0.8) ? 'approved' : pick(['rejected', 'rejected', 'expired']));
  const answers = ({ id }) =>
    Array.from({ length: between(0, 4) }, () => [at + between(0, 150), id, verdict()]);
  const savesFail = chance(0.15);
  return {
    journal,
    at,
    results: () => ({ takes: between(1, 30), ...(chance(0.12) && { failure: 'no', cutOff: chance(0.2) }) }),
    decisions: gates.flatMap(answers),
    resolve: () => pick(['retry', 'assume-done']),
    suspends: chance(0.5),
    signalAt: chance(0.15) ? at + between(0, 100) : undefined,
    save: () => assert.ok(!savesFail || chance(0.7), 'the disk is full'),
  };
}

function checkEffects({ graph, events }) {
  const approved = new Set();
  const done = new Set();
  const ending = [...graph.nodes.keys()].filter((id) => !id.startsWith('n'));
  for (const event of events) {
    if (event.type === 'loop_pass')
      for (const { name } of graph.loops.find(({ id }) => id === event.loop).members) approved.delete(name);
    if (event.type === 'gate_request') approved.delete(event.node);
    if (event.type === 'gate_decision' && event.decision.status === 'approved') approved.add(event.node);
    // Handlers and `finally` run again at the next ending.
    if (event.type === 'run_reopen' && !event.only_doubts)
      for (const label of done) if (ending.includes(label.split('[')[0])) done.delete(label);
    if (event.type === 'node_end' && event.status === 'succeeded') done.add(labelOf(event));
    if (event.type !== 'node_start') continue;
    assert.ok(!event.once || !done.has(labelOf(event)), `${labelOf(event)} ran twice`);
    if (event.role || graph.nodes.get(event.node).sideEffects.length === 0) continue;
    for (const id of findAncestors(graph, event.node))
      assert.ok(!graph.nodes.get(id).gate || approved.has(id), `${event.node} started without ${id}`);
  }
}

function checkOutcome({ graph, record, statuses, attempts }) {
  assert.notEqual(record.error?.cause, 'deadlock');
  for (const { label, env } of attempts) assert.notEqual(env.ITEM, '', `${label} lost its item`);
  if (record.status === 'suspended') return;
  for (const [id, status] of Object.entries(statuses)) {
    assert.ok(!['pending', 'running', 'waiting'].includes(status), `${id} is left ${status}`);
    const isFine =
      ['succeeded', 'skipped'].includes(status) || (status === 'failed' && graph.nodes.get(id).allowFailure);
    assert.ok(isFine || record.status !== 'succeeded', `the run is green, and ${id} is ${status}`);
  }
}

async function live(dice, graph) {
  let journal = [];
  for (let life = 0; life < 6; life++) {
    const run = await simulate(graph, mishapsFor(dice, graph, journal));
    checkEffects(run);
    if (run.events.at(-1).type !== 'resume_failed') checkOutcome(run);
    const crashes = dice.chance(0.35) && run.events.length > journal.length + 1;
    if (!crashes && (run.record.status === 'succeeded' || run.record.isOver)) return;
    journal = run.journal.slice(
      0,
      crashes ? dice.between(journal.length + 1, run.events.length - 1) : undefined,
    );
  }
}

test('no run gets stuck, passes a gate unapproved, repeats an effect or is green with a failure', async () => {
  let accepted = 0;
  for (let seed = 0; seed < seeds; seed++) {
    const dice = diceOf('graph', seed);
    const file = JSON.stringify(randomFile(dice));
    const loaded = loadGraph('graph.json', file);
    if (errorsOf(loaded).length > 0) continue;
    accepted++;
    await live(dice, loaded.graph).catch((error) => {
      error.message = `seed ${seed}, ${file}: ${error.message}`;
      throw error;
    });
  }
  expect(accepted).toBeGreaterThan(seeds / 4);
});
