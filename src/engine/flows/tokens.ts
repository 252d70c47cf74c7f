import type { NodeState } from './flow.js';

/** What a settled node passes along each of its edges. */
export type Token = 'taken' | 'skipped' | 'failed';
/** `tolerated` counts those of `taken` that come from a failure with `allow_failure`. */
export type Tally = Record<Token | 'tolerated', number>;

export const emptyTally = (): Tally => ({ taken: 0, skipped: 0, failed: 0, tolerated: 0 });

/** What the tokens so far mean for a node. Any answer but `wait` is final, whatever comes in later. */
export function readinessOf({ node, tally, called }: NodeState): 'wait' | 'run' | 'skip' | 'block' | 'fail' {
  if (node.trigger.kind !== 'dependencies') return called ? 'run' : 'wait';
  const { taken, skipped, failed, tolerated } = tally;
  const total = node.incoming.length;
  const { need } = node.trigger;
  if (total === 0) return 'run';
  if (need === 'all') {
    if (failed > 0) return 'block';
    if (taken + skipped < total) return 'wait';
    return taken > 0 ? 'run' : 'skip';
  }
  if (taken - tolerated >= need) return 'run';
  if (total - skipped < need) return 'skip';
  // Until enough have run, further skips could still skip it.
  if (taken >= need && total - skipped - failed - tolerated < need) return 'fail';
  return taken + skipped + failed === total ? 'block' : 'wait';
}
