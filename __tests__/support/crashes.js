// Cuts a run's journal after every event, resumes each prefix, and compares the outcome with the uncut run's.
import assert from 'node:assert/strict';
import { labelOf } from '../../src/engine/task-name.js';
import { simulate } from './simulation.js';

const startsOf = (events) => events.filter((event) => event.type === 'node_start' && event.once).map(labelOf);
const decisionsOf = (record) => record.decisions.flatMap(({ used }) => used);

/** The effects that had started by the cut and not ended. */
function cutOffIn(prefix) {
  const open = new Set();
  for (const event of prefix) {
    if (event.type === 'node_start' && event.once) open.add(labelOf(event));
    if (event.type === 'node_end') open.delete(labelOf(event));
  }
  return open;
}

async function resumeAfter(graph, options, uncut, prefix) {
  const succeededUncut = new Set(
    uncut
      .eventsOf('node_end')
      .filter(({ status }) => status === 'succeeded')
      .map(labelOf),
  );
  // Half of the effects that were cut off had happened, and the person who is asked knows which.
  const cutOff = cutOffIn(prefix);
  const happened = new Set(
    [...cutOff].filter((label) => succeededUncut.has(label) && prefix.length % 2 === 0),
  );
  const asked = [];
  const resolve = ({ task }) => (asked.push(task), happened.has(task) ? 'assume-done' : 'retry');
  const resumed = await simulate(graph, { ...options, journal: prefix, resolve });

  assert.deepEqual(
    asked.sort(),
    [...cutOff].sort(),
    'each effect that was cut off, and no other, is in doubt',
  );
  const before = startsOf(prefix).filter((label) => !cutOff.has(label) || happened.has(label));
  const effects = [...before, ...startsOf(resumed.events.slice(prefix.length))];
  assert.equal(new Set(effects).size, effects.length, `an effect ran twice: ${effects}`);
  return resumed;
}

function compare(uncut, resumed, prefix) {
  const decisions = decisionsOf(resumed.record);
  assert.equal(new Set(decisions).size, decisions.length, 'a decision was used twice');
  assert.equal(resumed.record.status, uncut.record.status);
  // In a run that goes wrong, which of the other nodes get to finish is a matter of timing.
  if (uncut.record.status !== 'succeeded') {
    for (const { used } of prefix.filter(({ type }) => type === 'gate_decision')) {
      for (const id of used) assert.ok(decisions.includes(id), 'a decision was lost');
    }
    return;
  }
  assert.deepEqual(decisions.sort(), decisionsOf(uncut.record).sort());
  assert.deepEqual(resumed.statuses, uncut.statuses);
  assert.deepEqual(resumed.record.nodeOutputs(), uncut.record.nodeOutputs());
  assert.deepEqual(resumed.state, uncut.state);
}

/** Returns the uncut run and the number of cuts. `alsoCheck` is given each resumed run, and the uncut one. */
export async function cutEverywhere(graph, options, alsoCheck = () => {}) {
  const uncut = await simulate(graph, options);
  const { journal } = uncut;
  for (let length = 1; length < journal.length; length++) {
    const prefix = journal.slice(0, length);
    try {
      const resumed = await resumeAfter(graph, options, uncut, prefix);
      compare(uncut, resumed, prefix);
      alsoCheck(resumed, uncut);
    } catch (error) {
      error.message = `cut after event ${length}, ${JSON.stringify(prefix.at(-1))}: ${error.message}`;
      throw error;
    }
  }
  return { uncut, cuts: journal.length - 1 };
}
