import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';
import { countMonth, minutesTable, readWorkflows, runnersFor } from '../../bench/minutes.js';
import { root } from '../../scripts/transpile.js';
import { buildStarter } from '../../src/tools/init/init.js';
import { Workspace } from '../support/workspace.js';

const read = (file) => fs.readFileSync(path.join(root, file), 'utf8');

function written() {
  const { files } = buildStarter(path.join(root, 'examples'), 'approval');
  const texts = Object.fromEntries(files.map((file) => [file.path, file.text]));
  return readWorkflows(new Workspace(undefined, texts).dir);
}

const comment = (workflows, body) =>
  runnersFor(workflows, 'issue_comment', { action: 'created', comment: { body } });
const review = (workflows, state, body) =>
  runnersFor(workflows, 'pull_request_review', { action: 'submitted', review: { state, body } });

test("the manual's table is the script's, and within the target", () => {
  const [table] = /^\| Jobs .*(\n\|.*)+/m.exec(read('docs/internals/performance.md'));
  const rows = table.split('\n').map((line) =>
    line
      .split('|')
      .slice(1, -1)
      .map((cell) => cell.trim()),
  );
  const counted = minutesTable(written());
  expect(rows.toSpliced(1, 1)).toEqual(counted);
  expect(Object.values(countMonth(written())).flat().length).toBeLessThanOrEqual(350);
});

test('an idle month takes at most 31 small jobs', () => {
  expect(countMonth(written()).Schedules).toEqual(Array(31).fill('ubuntu-slim'));
});

test.each(['/approve', '/Approved', '@bot `/REJECT review`', '/abort', '/retry a', '/assume-done a'])(
  '%s starts a wake, and in a review a sweep after it',
  (body) => {
    const workflows = written();
    expect([comment(workflows, body).length, review(workflows, 'commented', body).length]).toEqual([1, 2]);
  },
);

test('without a command, only the review workflow starts a job, and only for a verdict', () => {
  const workflows = written();
  expect([comment(workflows, 'I approve'), review(workflows, 'approved', null)]).toEqual([[], []]);
  workflows.push(parse(read('examples/wake/workflows/graphgate-wake-review.yml')));
  const reviews = [
    ['approved', null],
    ['changes_requested', 'No'],
    ['approved', '/approve'],
    ['commented', 'Hm'],
  ];
  expect(reviews.map((each) => review(workflows, ...each).length)).toEqual([2, 2, 2, 0]);
});
