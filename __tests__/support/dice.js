import { createHash } from 'node:crypto';

/** Random choices that follow from `seed` alone, so that a failure can be replayed. */
export function diceOf(...seed) {
  let count = 0;
  const next = () => createHash('sha1').update(`${seed}/${count++}`).digest().readUInt32BE() / 2 ** 32;
  const between = (low, high) => low + Math.floor(next() * (high - low + 1));
  return {
    between,
    chance: (odds) => next() < odds,
    pick: (items) => items[between(0, items.length - 1)],
  };
}
