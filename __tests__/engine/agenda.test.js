import fc from 'fast-check';
import { WorkQueue } from '../../src/base/collections.js';

test('an agenda behaves as a Set does', () => {
  const items = [{}, {}, {}, {}].map((_, id) => ({ id }));
  const change = fc.tuple(fc.constantFrom('add', 'delete'), fc.constantFrom(...items));
  fc.assert(
    fc.property(fc.array(change, { maxLength: 60, size: 'max' }), (changes) => {
      const [agenda, model] = [new WorkQueue(), new Set()];
      for (const [method, item] of changes) {
        agenda[method](item);
        model[method](item);
        expect([agenda.first, agenda.size]).toEqual([[...model][0], model.size]);
      }
    }),
    { seed: 1 },
  );
});
