import { PassThrough, Readable, Writable } from 'node:stream';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { disarm } from '../../src/logs/commands.js';
import { LogPrinter } from '../../src/logs/printer.js';
import { Redactor } from '../../src/secrets/redactor.js';

function printerFor(output, options) {
  const redactor = new Redactor();
  redactor.add('canary-4471');
  return new LogPrinter({ output, mode: 'live', inActions: false, colour: false, redactor, ...options });
}

async function print(chunks, options) {
  let printed = '';
  const printer = printerFor(
    new PassThrough().setEncoding('utf8').on('data', (text) => (printed += text)),
    options,
  );
  const log = printer.open('a');
  log.follow(Readable.from(chunks.map((chunk) => Buffer.from(chunk))));
  await log.ended();
  const tail = await log.finish();
  printer.note('done');
  await printer.flushed();
  return { printed, tail };
}

test('lines are whole and redacted wherever the chunks end', async () => {
  const bytes = [...Buffer.from('é€ canary-4471\r\nb\rc\n\nlast')].map((byte) => [byte]);
  const { printed, tail } = await print(bytes);
  expect(printed).toBe('[a] é€ ***\n[a] b\n[a] c\n[a] \n[a] last\ndone\n');
  expect(tail).toBe('é€ ***\nb\nc\n\nlast');
});

test.each(['live', 'grouped'])(
  'a secret across the cut of an endless line is redacted (%s)',
  async (mode) => {
    const { printed, tail } = await print([`${'x'.repeat(2 ** 20)}canary`, '-4471!'], { mode });
    expect(printed).toMatch(/x\*\*\*!\ndone\n$/);
    expect(printed.match(/x/g)).toHaveLength(2 ** 20);
    expect(tail).toMatch(/^x{8171}\n\[\.\.\. the middle of this log was cut \.\.\.\]\nx{8167}\*\*\*!$/);
  },
);

test.each([20_000, 100_000])(
  'a log of %d characters keeps both ends, and no part of a secret or a character',
  async (size) => {
    for (let shift = 0; shift < 8; shift++) {
      const middle = '€canary-4471\n'.repeat(size / 8);
      const { tail } = await print([`first${'.'.repeat(shift)}\n${middle}${'.'.repeat(shift)}last`]);
      expect(tail).toMatch(/^first[.€*\n]+\[\.\.\. the middle of this log was cut \.\.\.\][.€*\n]+last$/);
      expect(Buffer.byteLength(tail)).toBeLessThanOrEqual(16 * 1024);
    }
  },
);

const commands = [
  'early hush\n',
  '::add-mask::hush\n::warning file=a::hush ##[x]\n  ::stop-commands::t\nx\r::endgroup::\nsee ##[set-env]\n',
];

test('only annotations reach the runner', async () => {
  expect((await print(commands.slice(1), { inActions: true })).printed).toBe(
    '::warning file=a::*** ## [x]\n[a]   ::stop-commands::t\n[a] x\n[a] ::endgroup::\n[a] see ## [set-env]\ndone\n',
  );
  expect(disarm('a::b\r \u0085::c')).toBe('a::b\r \u0085: :c');
});

test('a group is redacted with what is known when it is printed', async () => {
  const { printed, tail } = await print(commands, { inActions: true, mode: 'grouped' });
  expect(printed).toBe(
    '::group::a\nearly ***\n::warning file=a::*** ## [x]\n  : :stop-commands::t\nx\n: :endgroup::\nsee ## [set-env]\n::endgroup::\ndone\n',
  );
  expect(tail).not.toContain('hush');
});

test('a stalled reader holds the node back, and a closed output lets it go', async () => {
  const output = new Writable({ write() {} });
  const printer = printerFor(output);
  const log = printer.open('a');
  const source = Readable.from(Array(500).fill(Buffer.from('a line\n'.repeat(1000))));
  log.follow(source);
  await nextTurn();
  expect(source.isPaused()).toBe(true);
  expect(output.writableLength).toBeLessThan(2 ** 19);

  output.destroy(new Error('EPIPE'));
  await log.ended();
  await printer.flushed();
  expect(source.readableEnded).toBe(true);
});
