import { redactEvent } from '../../src/report/document.js';
import { explanation } from '../../src/report/history/explain.js';
import { Redactor } from '../../src/secrets/redactor.js';
import { broken, fanOut, play } from '../support/spec-scenes.js';

const slow = { takes: 900 };

test.each([
  ['joined', { join: { strategy: 'any' } }, { b: slow, c: slow }, ['a']],
  ['failed', {}, { b: slow, c: broken }, ['c']],
  ['timed out', { group: { timeout: '100ms' } }, { b: slow }, []],
])(
  'a branch of a group that %s is stopped by the node that settled it',
  async (_, parts, results, causes) => {
    const { events } = await play(fanOut(parts), { results });
    expect(events.find(({ type }) => type === 'group_stop').causes).toEqual(causes);
    const named = explanation(events, 'b', new Redactor()).match(/(?<=^← )[ac]\b/gm) ?? [];
    expect(named).toEqual(causes);
  },
);

test('paths, and keys that no event declares, are redacted', () => {
  const redactor = new Redactor();
  redactor.add('hunter22');
  const event = { type: 'files_seen', node: 'hunter22', strays: ['hunter22.txt'], extra: 'hunter22', at: 1 };
  expect(redactEvent(event, redactor)).toEqual({ ...event, strays: ['***.txt'], extra: '***' });
});
