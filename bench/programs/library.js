// Times the bundled library on SIZE calls of a function: library.js chain|wide|items|keys|loop SIZE [STATE_DIR]
import assert from 'node:assert/strict';
import { Workflow } from 'graphgate';

const [shape, size, stateDir] = [process.argv[2], Number(process.argv[3]), process.argv[4]];
let calls = 0;
const work = async () => ++calls;

const shapes = {
  chain(builder) {
    builder.function('n0', work);
    for (let n = 1; n < size; n++) builder.function(`n${n}`, work).after(`n${n - 1}`);
  },
  wide(builder) {
    for (let n = 0; n < size; n++) builder.function(`n${n}`, work);
  },
  items(builder) {
    builder.function('each', work).forEach(Array.from({ length: size }, (_, n) => n));
  },
  keys(builder) {
    const remember = (state, { item }) => void state.set(`k${item}`, ++calls);
    builder.function('each', remember).forEach(Array.from({ length: size }, (_, n) => n));
  },
  loop(builder) {
    builder.function('pass', work);
    builder.loop('again', { nodes: ['pass'], exit_when: () => calls === size, max_iterations: size });
  },
};

const began = performance.now();
const builder = Workflow.builder();
shapes[shape](builder);
const workflow = builder.build();
const built = performance.now();
const { status } = await (stateDir ? workflow.durable({ stateDir }).start('bench') : workflow.run());
const run = performance.now() - built;
assert.deepEqual([status, calls], ['succeeded', size]);
console.log(JSON.stringify({ build: built - began, run }));
