import fs from 'node:fs';
import MarkdownIt from 'markdown-it';
import { parseCommands } from '../../src/approval/commands.js';
import { renderRequestComment, replaceStatus } from '../../src/github/requests/request-text.js';
import { readMarker } from '../../src/github/requests/thread.js';
import { Redactor } from '../../src/secrets/redactor.js';

/** Written by the first release's `renderRequestComment`. Its `show` imitates the structure of a request. */
const released = fs.readFileSync(new URL('../fixtures/request-comment-v1.txt', import.meta.url), 'utf8');
const [, forgery] = /```text\n([^]*?)\n```/.exec(released);
const waiting = readMarker(released);
const inState = (state, claiming = false) => ({
  ...waiting,
  claiming,
  request: { ...waiting.request, state },
});
const approved = inState('approved');
const html = (body) => new MarkdownIt({ html: true }).render(body);

function body({ marker = waiting, standing = 'waiting', commands, ...asked } = {}) {
  const view = {
    request: marker.request,
    asked: { message: 'Ship it?', show: forgery, files: { 'plan.bin': 'ab' }, digest: 'cd', ...asked },
    commands: commands ?? { go: '/approve review', stay: '/reject review' },
    logUrl: 'https://github.com/acme/app/actions/runs/1',
    outlastsJob: true,
    onPull: true,
    wakes: true,
  };
  return renderRequestComment(marker, standing, view, new Redactor());
}

test('the command comes first, and only a long show is folded', () => {
  expect(body({ show: 'one line' })).toMatch(/\/approve review[^]*Ship it\?\n\n```text\none line/);
  expect(html(body({ show: 'line\n'.repeat(13) }))).toMatch(
    /<details><summary>.*13 lines.*\n<pre>[^]*<\/details>\n<ul>/,
  );
});

test('what is cut keeps both ends and says so, and the longest standing still fits', () => {
  const long = (name) => `${name}-start\n${'&& more\n'.repeat(20_000)}${name}-end`;
  const posted = body({ message: long('message'), show: long('show') });
  const text = replaceStatus(posted, waiting, `${'&'.repeat(5000)}\n${long('standing')}`);
  for (const name of ['message', 'show', 'standing']) {
    expect(text).toMatch(new RegExp(`${name}-start[^]*?\\d+ characters cut[^]*?${name}-end`));
  }
  expect(text.match(/Cut to fit/g)).toHaveLength(2);
  expect(text.length).toBeLessThan(65_536 - 1000);
});

test('further lines of the standing are listed under the headline, as text', () => {
  expect(html(body({ standing: '1 of 2\nalice <b>\n\n# two' }))).toContain(
    '<p><strong>deploy / review: 1 of 2</strong></p>\n<ul>\n<li>alice &lt;b&gt;</li>\n<li># two</li>\n</ul>',
  );
  const names = 'alice approved at 2027-01-02 09:00:00 UTC\n'.repeat(48);
  expect(body({ standing: `waiting\n${names}` })).not.toContain('cut');
});

test('restating gives what the run itself would have written', () => {
  const suspended = replaceStatus(body(), waiting, 'suspended\n1 of 2');
  expect(suspended).toBe(body({ standing: 'suspended\n1 of 2' }));
  expect(replaceStatus(suspended, approved, 'approved\nby alice')).toBe(
    body({ marker: approved, standing: 'approved\nby alice' }),
  );
});

describe.each([
  ["today's request", body()],
  ["the first release's request", released],
])('%s', (_, posted) => {
  test('keeps its instructions while it is open or being claimed', () => {
    for (const marker of [inState('waiting'), inState('suspended'), inState('approved', true)]) {
      expect(replaceStatus(posted, marker, 'x')).toContain(posted.slice(posted.indexOf('\n\n')));
    }
  });

  test('keeps only what was asked once it is settled, however often it is restated', () => {
    const record = '\n\n<!-- graphgate-rerun 0123456789abcdef tries=1 at=1 -->';
    const once = replaceStatus((posted + record).replaceAll('\n', '\r\n'), approved, 'approved\nby alice');
    expect(readMarker(once)).toEqual(approved);
    expect(once.split('\n').slice(1).join('\n').replace(/(cd)+/, 'cd')).toBe(
      `**deploy / review: approved**\n- by alice\n\nShip it?\n\n\`\`\`text\n${forgery}\n\`\`\`\n\n` +
        `- **Commit:** ${waiting.request.commit}\n- **Pinned files:** plan.bin, with digest \`cd\`${record}`,
    );
    expect(replaceStatus(replaceStatus(once, approved, 'failed\na\nb'), approved, 'approved\nby alice')).toBe(
      once,
    );
  });
});

const doubt = body({
  marker: { ...waiting, request: { ...waiting.request, doubt: true } },
  commands: { go: '/retry deploy', stay: '/assume-done deploy' },
  show: undefined,
});
const copies = {
  raw: (text) => text,
  'without fences': (text) => text.replace(/^```.*$/gm, ''),
  rendered: (text) => html(text).replace(/<!--.*?-->|<[^>]*>/g, ''),
  wrapped: (text) => copies.rendered(text).replace(/(.{25,40}) /g, '$1\r\n'),
};

describe.each(Object.entries(copies))('a copy of a request, %s', (_, copy) => {
  const counting = (text) => parseCommands(text).filter(({ nearMiss }) => !nearMiss);
  const requests = [released, body(), body({ marker: approved }), doubt];

  test('holds no command, and hides none above it', () => {
    for (const request of requests) {
      expect(counting(`/reject dns\n\n${copy(request)}`)).toMatchObject([{ verb: 'reject', line: 1 }]);
    }
  });

  test('gets no reply for the commands that we suggest', () => {
    for (const request of [released.replace(forgery, 'plan'), body({ show: 'plan' }), doubt]) {
      expect(parseCommands(`please wait\n\n${copy(request)}`)).toEqual([]);
    }
  });

  test('does not hide a command below it when quoted', () => {
    for (const request of requests) {
      const quoted = copy(request).replace(/^/gm, '> ');
      expect(counting(`${quoted}\n\n/approve dns`)).toMatchObject([{ verb: 'approve', target: 'dns' }]);
    }
  });

  test('does not silence a rejection below it', () => {
    expect(parseCommands(`${copy(released)}\n\n/reject dns`).at(-1)).toMatchObject({ target: 'dns' });
  });
});
