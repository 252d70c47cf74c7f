// How the gates before a side effect differ. Many effects stand behind the same ones, so each pair is compared once.
import type { Protection } from '../../check/protection.js';
import type { NodeId } from '../../graph/model.js';
import { someOf } from '../markdown.js';
import type { Direction } from './change.js';
import { missingFrom } from './judgement.js';
import type { Rename } from './settings.js';

type Answer = Protection | undefined;
type Shift = [Direction, string];

interface Gating {
  /** Those that it was sure to pass, by their new ids. */
  gates: readonly NodeId[];
  shifts: Shift[];
}

const NAMES = 5;

function shiftsFrom(before: readonly NodeId[], now: Answer): Shift[] {
  if (!now) {
    const text = `errors leave it open whether it is still behind ${someOf(before, NAMES)}`;
    return before.length > 0 ? [['loosens', text]] : [];
  }
  const lost = missingFrom(now.passed, before);
  const gone = missingFrom(now.skippable, lost);
  const kinds: [Direction, string, string[]][] = [
    ['loosens', 'is no longer gated by', gone],
    ['loosens', 'can now skip', missingFrom(gone, lost)],
    ['tightens', 'is now gated by', missingFrom(before, now.passed)],
  ];
  return kinds.flatMap(([direction, words, gates]): Shift[] =>
    gates.length > 0 ? [[direction, `side effect ${words} ${someOf(gates, NAMES)}`]] : [],
  );
}

export class GatingComparison {
  private readonly known = new WeakMap<Protection, Map<Answer, Gating>>();

  constructor(private readonly rename: Rename) {}

  between(old: Answer, now: Answer): Gating {
    if (!old) return { gates: [], shifts: shiftsFrom([], now) };
    const byNew = this.known.get(old) ?? new Map<Answer, Gating>();
    let gating = byNew.get(now);
    if (!gating) {
      const gates = old.passed.map(this.rename);
      gating = { gates, shifts: shiftsFrom(gates, now) };
      this.known.set(old, byNew.set(now, gating));
    }
    return gating;
  }
}
