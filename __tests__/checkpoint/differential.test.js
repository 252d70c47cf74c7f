// A resumed run sees what it would have seen in place, or it stops and names the cause. For more seeds:
//   node __tests__/support/differential.js FIRST_SEED COUNT [--shrink]
import { spawnSync } from 'node:child_process';
import path from 'node:path';
import { root } from '../../scripts/transpile.js';
import { OPERATIONS, findStoppingGate, generateCase } from '../support/workspace-generator.js';

const FIRST_SEED = 150;
const COUNT = 12;
const cases = Array.from({ length: COUNT }, (_, index) => generateCase(FIRST_SEED + index));
const stops = cases.filter(findStoppingGate).length;

test('the seeds use every operation, and one edits a login', () => {
  expect(new Set(cases.flatMap(({ operations }) => operations))).toEqual(new Set(OPERATIONS));
  expect(stops).toBeGreaterThan(0);
});

test('generated graphs end the same in place and on a new runner after every gate', () => {
  const driver = path.join(root, '__tests__/support/differential.js');
  const { stdout, stderr } = spawnSync(process.execPath, [driver, `${FIRST_SEED}`, `${COUNT}`], {
    encoding: 'utf8',
    env: process.env,
    timeout: 590_000,
  });
  expect(stderr).toBe('');
  expect(JSON.parse(stdout)).toMatchObject({ ran: COUNT, equal: COUNT - stops, stopped: stops, failed: 0 });
}, 600_000);
