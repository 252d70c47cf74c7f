import {
  describeExpiry,
  describeMismatch,
  describeOverwrite,
  describeRepeat,
  issueReceipt,
  pinHanded,
  selectLatest,
} from '../../src/jobs/receipts.js';
import { graphOf } from '../support/simulation.js';

const file = (name, sha256) => [name, 'file', 0o644, sha256];
const handed = (job, rest) => ({ job, ancestors: [], filesDigest: 'f', files: [], values: {}, ...rest });
const approval = (at) => ({ request: { node: 'review', round: 1, at, expires_at: at + 10 }, used: [] });
const receiptFor = (sources, job = 'review', at = 5) =>
  issueReceipt(job, pinHanded(sources), [approval(at)], {});

test('a receipt holds for the same values in any key order, and not for other values or another set of legs', () => {
  const legs = [handed('build', { leg: 0, values: { a: 1, b: 2 } }), handed('build', { leg: 1 })];
  const compare = (now) => describeMismatch(receiptFor(legs), ['build'], now);
  expect(compare([{ ...legs[0], values: { b: 2, a: 1 } }, legs[1], handed('docs')])).toBeUndefined();
  expect(compare([{ ...legs[0], values: { a: 2, b: 2 } }, legs[1]])).toMatch(/"build\[0\]".*other outputs/);
  expect(compare([legs[0]])).toMatch(/"build\[1\]"/);
  expect(compare([...legs, handed('build', { leg: 2 })])).toMatch(/"build\[2\]"/);
});

test('a job behind the gate may replace an approved file, and one beside it may not', () => {
  const build = handed('build', { files: [file('app', 'one')] });
  const replace = (ancestors, files) =>
    describeOverwrite(receiptFor([build]), [build, handed('sign', { ancestors, files })]);
  expect(replace(['build', 'review'], [file('app', 'two')])).toBeUndefined();
  expect(replace(['build'], [file('app', 'one'), file('notes', 'two')])).toBeUndefined();
  expect(replace(['build'], [file('app', 'two')])).toMatch(/"sign" would replace "app"/);
});

test('only the expiry of the gates that no later one has pinned counts', () => {
  const receipts = [
    receiptFor([], 'staging'),
    receiptFor([], 'legal'),
    receiptFor([handed('staging')], 'live'),
  ];
  expect(selectLatest(receipts).map(({ job }) => job)).toEqual(['legal', 'live']);
});

test.each([
  ['first', 'stack[a].plan', false],
  ['stack[a].plan', 'stack[a].apply', false],
  ['stack[a].apply', 'last', false],
  ['beside', 'last', true],
  ['stack[a].plan', 'stack[b].apply', true],
  ['last', 'first', true],
])('whether the expiry of %s counts once %s is approved in the same job: %s', (earlier, later, counts) => {
  const gate = (after) => ({ approval: {}, after });
  const stack = { after: 'first', graph: './stack.json', for_each: ['a', 'b'] };
  const graph = graphOf(
    { nodes: { first: gate(), beside: gate(), stack, last: gate('stack') } },
    { 'stack.json': { nodes: { plan: gate(), apply: gate('plan') } } },
  );
  const approvals = [earlier, later].map((node, at) => ({ request: { ...approval(at).request, node } }));
  expect(describeExpiry(graph, approvals, 10, [])).toEqual(
    counts ? expect.stringContaining(earlier) : undefined,
  );
  expect(describeExpiry(graph, approvals, 11, [])).toMatch(/expired/);
});

test('an effect is repeated only on a later request, and never while it is in doubt', () => {
  const past = { tasks: ['deploy'], lastStartedAt: 7, inDoubt: [] };
  const [older, newer] = [6, 8].map((at) => receiptFor([], 'review', at));
  expect(describeRepeat(past, [older])).toMatch(/already run "deploy"/);
  expect(describeRepeat(past, [older, newer])).toBeUndefined();
  expect(describeRepeat({ ...past, inDoubt: ['deploy'] }, [newer])).toMatch(/in doubt/);
});
