// Runs a Graph Spec with random luck, and checks what must be true of every run.
import assert from 'node:assert/strict';
import { diceOf } from './dice.js';
import { graphOf, simulate } from './simulation.js';

/** Notes in `misreads` each time that a formula is asked while a field that it declares is unset. */
function watch(expression, fields, misreads) {
  const { evaluate } = expression;
  expression.evaluate = (scope) => {
    const unset = fields.filter((name) => scope('state').get(name) === undefined);
    if (unset.length > 0) misreads.push(`${expression.text} read the unset ${unset}`);
    return evaluate.call(expression, scope);
  };
}

/** Loads a spec for trials. A design's nodes get bodies, which the simulation never runs. */
export function subjectOf(file) {
  const graph = graphOf(file);
  const misreads = [];
  for (const id of graph.control.unbuilt) graph.nodes.get(id).body = { kind: 'run', at: [], command: 'true' };
  graph.control.unbuilt = [];
  for (const { choice, at } of [...graph.nodes.values()].flatMap(({ outgoing }) => outgoing)) {
    if (choice?.guard) watch(choice.guard, file.edges[at[1]].reads, misreads);
  }
  for (const { exitWhen, at } of graph.control.cycles) watch(exitWhen, file.loops[at[1]].reads, misreads);
  return { file, graph, misreads };
}

function randomValue({ type }, dice, objectOf) {
  const number = dice.between(0, 2);
  return { string: `s${number}`, number, boolean: number > 0, array: [number] }[type] ?? objectOf(dice);
}

/** Options for `simulate`. An attempt's result follows from its idempotency key, so it is the same after a crash. */
export function luckOf(
  { graph },
  seed,
  { timed = true, objectOf = (dice) => ({ pick: dice.between(0, 2) }) } = {},
) {
  const dice = diceOf('luck', seed);
  const trouble = dice.pick([0, 0.03, 0.1, 0.3]);
  const valuesOf = (names, from) =>
    Object.fromEntries(names.map((name) => [name, randomValue(graph.fields.get(name), from, objectOf)]));
  const results = ({ node, idempotencyKey, number }) => {
    const own = diceOf(seed, idempotencyKey(), number);
    const takes = timed && own.chance(trouble / 3) ? node.timeout + 1 : own.between(1, 40);
    const names = node.writes.map(({ name }) => name);
    return { takes, output: valuesOf(names, own), ...(own.chance(trouble) && { failure: 'bad luck' }) };
  };
  const decisionsFor = ({ id }) =>
    Array.from({ length: dice.pick([0, 1, 4, 4, 4, 4]) }, () => [
      timed ? dice.between(0, 300) : 0,
      id,
      dice.chance(0.8) ? 'approved' : 'rejected',
    ]);
  return {
    results,
    inputs: valuesOf([...graph.inputs.keys()], dice),
    decisions: [...graph.nodes.values()].filter(({ gate }) => gate).flatMap(decisionsFor),
    resolve: () => 'retry',
    ...(timed && dice.chance(0.15) && { signalAt: dice.between(1, 200) }),
  };
}

function checkReads({ misreads }, { attempts }) {
  assert.deepEqual(misreads.splice(0), []);
  for (const { node, state } of attempts) {
    const seen = Object.keys(state).filter((name) => state[name] !== null);
    const declared = new Set(node.readsFields.map(({ name }) => name));
    assert.deepEqual(seen.sort(), [...declared].sort(), `${node.id} sees its reads and no more`);
  }
}

function checkEnding({ graph }, { record, eventsOf }) {
  const reached = eventsOf('edge_selected').filter(({ to }) => graph.nodes.get(to).terminal);
  assert.equal(reached.length, 1, `one terminal is reached (${record.status}: ${record.reason})`);
  assert.notEqual(record.status, 'suspended');
  assert.ok(eventsOf('error').every(({ cause }) => cause !== 'deadlock'));
  if (graph.nodes.get(reached[0].to).terminal.outcome === 'failure')
    assert.notEqual(record.status, 'succeeded');
  const unsettled = [...record.nodes].filter(([, { status }]) => /pending|running|waiting/.test(status));
  assert.deepEqual(unsettled, []);
}

function checkBudgets({ graph }, { events, eventsOf }) {
  const recoveries = eventsOf('edge_selected').filter(({ route }) => /on_cancel|on_unhandled/.test(route));
  assert.ok(recoveries.length <= 1, 'graph-wide recovery is taken at most once');
  const normal = recoveries[0] ? events.slice(0, events.indexOf(recoveries[0])) : events;
  const visits = normal.filter(({ type, node }) => type === 'node_ready' && !graph.nodes.get(node).terminal);
  assert.ok(visits.length <= (graph.control.maxSteps ?? Infinity), 'max_steps holds');
  // Each loop is a whole cyclic component, so none is entered twice.
  for (const { members, maxIterations = Infinity } of graph.control.cycles) {
    for (const { name } of members) {
      assert.ok(
        visits.filter(({ node }) => node === name).length <= maxIterations,
        `${name} is within its loop's limit`,
      );
    }
  }
  if (eventsOf('gate_request').length === 0 && eventsOf('run_resume').length === 0) {
    assert.ok(
      visits.every(({ at }) => at <= (graph.timeout ?? Infinity)),
      'nothing begins after the timeout',
    );
  }
}

export function checkRun(subject, run) {
  for (const check of [checkReads, checkEnding, checkBudgets]) check(subject, run);
}

export async function trial(subject, seed, options) {
  const run = await simulate(subject.graph, luckOf(subject, seed, options));
  checkRun(subject, run);
  return run;
}

/** Resumes a run that can be resumed, with new luck, and returns undefined for any other. */
export async function retrial(subject, seed, { record, journal }, options) {
  if (record.status === 'succeeded' || record.isOver) return undefined;
  const run = await simulate(subject.graph, {
    ...luckOf(subject, `${seed}+`, options),
    signalAt: undefined,
    journal,
  });
  checkReads(subject, run);
  const onlyNew = (type) => run.events.slice(journal.length).filter((event) => event.type === type);
  // A lapsed approval that is not renewed ends the run where it stands.
  const isUnrenewed = onlyNew('node_end').some(
    ({ role, status }) => role === 'renewal' && ['rejected', 'expired'].includes(status),
  );
  if (!onlyNew('run_reopen')[0].only_doubts && !isUnrenewed)
    checkEnding(subject, { ...run, eventsOf: onlyNew });
  const effects = run
    .eventsOf('node_end')
    .filter(
      ({ node, status }) =>
        status === 'succeeded' &&
        !subject.graph.nodes.get(node).idempotent &&
        subject.graph.nodes.get(node).sideEffects.length > 0,
    );
  assert.equal(new Set(effects.map(({ node }) => node)).size, effects.length, 'no effect happens twice');
  return run;
}
