import { JournalReader, journalChunks } from '../../src/checkpoint/journal.js';

function parseJournal(bytes, name) {
  const reader = new JournalReader(name);
  reader.push(bytes);
  return reader.end();
}

const journalText = (events) => [...journalChunks(events)].join('');

const start = {
  type: 'run_start',
  at: 1,
  version: 1,
  run_id: 'r',
  name: 'é',
  nodes: ['a'],
  inputs: {},
  state: {},
};
const ready = { type: 'node_ready', at: 2, node: 'a' };
const parse = (text) => parseJournal(Buffer.from(text), 'j');

test('the mask of a secret input comes before the start of the run', () => {
  const mask = { type: 'mask', at: 1, secret: 'hunter2' };
  expect(parse(journalText([mask, start, ready]))).toEqual([mask, start, ready]);
  expect(() => parse(journalText([mask]))).toThrow('does not start a run');
});

test('a journal reads the same a byte at a time, and with CRLF and a BOM', () => {
  const text = journalText([start, ready]);
  const reader = new JournalReader('j');
  for (const byte of Buffer.from(text)) reader.push(Buffer.of(byte));
  expect(reader.end()).toEqual([start, ready]);
  expect(parse(`\uFEFF${text.replaceAll('\n', '\r\n')}`)).toEqual([start, ready]);
});

test('a last line is dropped wherever it is torn, unless only its line break is missing', () => {
  const line = JSON.stringify(ready);
  for (let cut = 0; cut < line.length; cut++)
    expect(parse(journalText([start]) + line.slice(0, cut))).toEqual([start]);
  expect(parse(journalText([start]) + line)).toEqual([start, ready]);
});

test.each([
  ['', /j: line 1 .*no events/],
  [journalText([ready]), /line 1 .*does not start a run/],
  [journalText([{ ...start, version: 2 }]), /line 1 .*newer release/],
  [journalText([{ ...start, version: 'x' }]), /line 1 .*unknown version/],
  [`${journalText([start])}{"ty\n${journalText([ready])}`, /line 2 is damaged/],
  [journalText([start, { type: 'constructor', at: 2 }]), /line 2 .*no known event/],
  [journalText([start, ready, { ...ready, node: 'b' }]), /line 3 .*no such node/],
  [journalText([start, { ...ready, type: 'node_end' }]), /line 2 .*"status"/],
])('damage %# is refused with its line', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});

test('a long journal is written in pieces that read back as one', () => {
  const events = [start, ...Array(5).fill({ ...ready, note: 'é'.repeat(600_000) })];
  const chunks = [...journalChunks(events)];
  expect(chunks).toHaveLength(3);
  expect(parseJournal(Buffer.concat(chunks), 'journal')).toEqual(events);
});
