// Times the bundled library on one shape of graph: node scripts/measure-library.js chain|wide NODES
import { Workflow } from 'graphgate';

const [shape, size] = process.argv.slice(2);
const began = performance.now();
const builder = Workflow.builder();
for (let index = 0; index < Number(size); index++) {
  builder.function(`n${index}`, async () => index);
  if (shape === 'chain' && index > 0) builder.after(`n${index - 1}`);
}
const workflow = builder.build();
const built = performance.now();
await workflow.run();
const [build, run] = [built - began, performance.now() - built].map(Math.round);
console.log(`${shape} of ${size}: built in ${build} ms, ran in ${run} ms`);
