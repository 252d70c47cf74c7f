// How our own time and memory grow with the work.
import fs from 'node:fs';
import path from 'node:path';
import { chain, graphFile, specBranches, specChain } from './graphs.js';
import { cli, inProject, inScratch, program, timed } from './measure.js';
import { count, duration, printMachine, printTable } from './report.js';
import * as shapes from './shapes.js';
import { graphgate, versionOf } from './tools.js';

const TENFOLD = [1000, 10_000];
const TO_LIMIT = [2000, 20_000];
const printing = (megabytes) =>
  graphFile([{ id: 'print', after: [], run: `head -c ${megabytes}000000 < <(yes ${'x'.repeat(99)})` }]);

const workloads = [
  {
    name: 'Chain of N `true`',
    sizes: [100, 1000],
    measure: command('run', 'yml', (n) => graphFile(chain(n))),
  },
  { name: 'A node that prints N MB', sizes: [30, 300], measure: command('run', 'yml', printing) },
  { name: 'N masks, and ten log lines for each', sizes: TO_LIMIT, measure: run(shapes.masking) },
  { name: 'Chain of N plain joins', sizes: TO_LIMIT, measure: run(shapes.joinChain) },
  { name: 'N edges into one join', sizes: [1999, 19_999], measure: run(shapes.wideJoin) },
  { name: 'Chain of N that each read a field', sizes: TENFOLD, measure: run(shapes.fieldChain) },
  { name: 'N processes beside a field of 8 MB', sizes: [10, 100], measure: run(shapes.besideLargeField) },
  { name: 'Chain of N that each export a variable', sizes: [50, 500], measure: run(shapes.exportingChain) },
  { name: 'Chain of N side effects', sizes: [50, 500], measure: run(shapes.effectChain) },
  {
    name: 'Chain of N approved gates',
    sizes: [500, 5000],
    measure: run(shapes.gateChain, shapes.approvingAll),
  },
  {
    name: 'N calls of a chain of five joins',
    sizes: [100, 1000],
    measure: calls(shapes.joinChain(5)),
  },
  { name: 'N calls of one `true`', sizes: [100, 1000], measure: calls(graphFile(chain(1))) },
  {
    name: 'Review N gated side effects',
    sizes: [500, 5000],
    measure: command('review', 'json', shapes.gatedEffects),
  },
  {
    name: 'Validate a chain of N',
    sizes: TENFOLD,
    measure: command('validate', 'yml', (n) => graphFile(chain(n))),
  },
  { name: 'Validate a spec: chain of N', sizes: TENFOLD, measure: command('validate', 'json', specChain) },
  {
    name: 'Validate a spec: N parallel branches',
    sizes: TENFOLD,
    measure: command('validate', 'json', specBranches),
  },
  { name: 'Library: chain of N', sizes: TENFOLD, measure: library('chain') },
  { name: 'Library: N side by side', sizes: TENFOLD, measure: library('wide') },
  { name: 'Library: `forEach` of N items', sizes: TENFOLD, measure: library('items') },
  { name: 'Library: loop of N passes', sizes: TENFOLD, measure: library('loop') },
  {
    name: 'Durable: N items that each set a key',
    sizes: TENFOLD,
    measure: library('keys', { isDurable: true }),
  },
];

/** Through a shell that stays, since a process's peak would otherwise begin at the size of this one. */
function watched([node, ...args], cwd, stdout) {
  const watcher = ['--require', inProject('bench/programs/peak-memory.cjs')];
  const result = timed(['sh', '-c', '"$@"; exit', 'sh', node, ...watcher, ...args], { cwd, stdout });
  return { ...result, peak: Number(fs.readFileSync(path.join(cwd, 'peak-kib'), 'utf8')) };
}

function run(textOf, flagsOf) {
  return command('run', 'json', textOf, flagsOf);
}

function calls(calledText) {
  return (size, folder) => {
    fs.writeFileSync(path.join(folder, 'called.yml'), calledText);
    return run(shapes.calling)(size, folder);
  };
}

function command(verb, extension, textOf, flagsOf = () => []) {
  return (size, folder) => {
    const file = `graph.${extension}`;
    fs.writeFileSync(path.join(folder, file), textOf(size));
    const { ms, peak } = watched(
      [...cli, verb, file, ...flagsOf(size)],
      folder,
      verb === 'run' ? 'ignore' : 'pipe',
    );
    return [{ times: { [verb]: ms }, peak }];
  };
}

function selfTimed(args, folder) {
  const { stdout, peak } = watched(args, folder);
  return { times: JSON.parse(stdout), peak };
}

function library(shape, { isDurable = false } = {}) {
  return (size, folder) => [
    selfTimed([...program('library'), shape, String(size), ...(isDurable ? [folder] : [])], folder),
  ];
}

function rowsOf({ name, sizes, measure }) {
  console.error(`${name}...`);
  return sizes.flatMap((size) =>
    inScratch((folder) => measure(size, folder)).map(({ times, peak }) => [
      name,
      count(size),
      Object.entries(times)
        .map(([phase, ms]) => `${phase} ${duration(ms)}`)
        .join(', '),
      `${count(peak / 1024)} MiB`,
    ]),
  );
}

export function scaling(isWanted) {
  printTable(['Workload', 'N', 'Time', 'Peak RSS'], workloads.filter(isWanted).flatMap(rowsOf));
  printMachine([`bash ${versionOf('bash')}`, `git ${versionOf('git')}`, `graphgate ${graphgate.find()}`]);
}
