// Sets of nodes, held as the bits of a bigint.
/** Each node has the bit at its rank, so an operation on thousands of nodes takes a few hundred machine words. */
export type NodeSet = bigint;

export function singleton(rank: number): NodeSet {
  return 1n << BigInt(rank);
}

export function has(set: NodeSet, rank: number): boolean {
  return BigInt.asUintN(1, set >> BigInt(rank)) === 1n;
}

export function without(set: NodeSet, others: NodeSet): NodeSet {
  return set ^ (set & others);
}

export function union(sets: readonly NodeSet[]): NodeSet {
  return sets.length === 0 ? 0n : sets.reduce((all, set) => all | set);
}

/** The set must not be empty. */
export function highestRank(set: NodeSet): number {
  const digits = set.toString(16);
  return (digits.length - 1) * 4 + 31 - Math.clz32(parseInt(digits.charAt(0), 16));
}

/** The nodes that are in at least `count` of the sets, where `count` is from 1 to their number. */
export function inAtLeast(count: number, sets: readonly NodeSet[]): NodeSet {
  if (count === sets.length) return sets.reduce((common, set) => common & set);
  const inAny = union(sets);
  if (count === 1) return inAny;
  // Each node has a binary counter, one plane for each digit, that starts `count` short of overflowing.
  const width = 32 - Math.clz32(count);
  const start = 2 ** width - count;
  const planes = Array.from({ length: width }, (_, digit) => ((start >> digit) & 1 ? inAny : 0n));
  let overflowed = 0n;
  for (let carry of sets) {
    for (const [digit, plane] of planes.entries()) {
      planes[digit] = plane ^ carry;
      carry &= plane;
    }
    overflowed |= carry;
  }
  return overflowed;
}

/** Lists the ranks in a set, highest first, and stops after `most`. */
export function ranksIn(set: NodeSet, most = Infinity): number[] {
  const digits = set.toString(16);
  const ranks: number[] = [];
  for (const { 0: digit, index } of digits.matchAll(/[^0]/g)) {
    for (let bit = 3; bit >= 0; bit--) {
      if ((parseInt(digit, 16) >> bit) & 1) ranks.push((digits.length - 1 - index) * 4 + bit);
    }
    if (ranks.length >= most) break;
  }
  return ranks.slice(0, most);
}

export function setOfRanks(ranks: readonly number[]): NodeSet {
  const bytes = Buffer.alloc((ranks.reduce((a, b) => Math.max(a, b), 0) >> 3) + 1);
  for (const rank of ranks) bytes[rank >> 3] = (bytes[rank >> 3] ?? 0) | (1 << (rank & 7));
  return BigInt(`0x${bytes.reverse().toString('hex')}`);
}

export function countNodes(set: NodeSet): number {
  const digits = set.toString(16);
  let size = 0;
  for (const byte of Buffer.from(digits.length % 2 ? `0${digits}` : digits, 'hex')) {
    for (let rest = byte; rest > 0; rest &= rest - 1) size++;
  }
  return size;
}
