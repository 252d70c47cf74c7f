// The keys of a node that its kind calls for or rules out.
import type { Trigger } from '../model.js';
import type { Loading } from './loading.js';
import type { Declaration } from './register.js';
import type { NodeText } from './schema.js';

export function checkBlocks({ name, at, given }: Declaration<NodeText>, loading: Loading): void {
  const { kind } = given;
  if (!kind) return;
  for (const key of ['join', 'approval'] as const) {
    if (kind === key || given[key] === undefined) continue;
    const message = `"${name}" is of kind ${kind}, so its "${key}" would be ignored`;
    const fix = `make it "kind: ${key}", or remove "${key}"`;
    loading.damage({ path: [...at, key], key: true }, 'block-on-wrong-kind', message, fix);
  }
  if (kind === 'terminal') {
    if (!given.failure) return;
    const message = `the run ends at the terminal "${name}", so it cannot have "failure"`;
    loading.damage(
      { path: [...at, 'failure'], key: true },
      'terminal-continues',
      message,
      'remove "failure"',
    );
    return;
  }
  if (given.outcome) {
    loading.faults.push({
      rule: 'unknown-key',
      severity: loading.hasBodies ? 'error' : 'warning',
      message: `only a terminal has an "outcome", and "${name}" is of kind ${kind}`,
      place: { path: [...at, 'outcome'], key: true },
    });
  }
  for (const key of kind === 'join' || kind === 'approval' ? ['failure', kind] : ['failure']) {
    if (key in given) continue;
    loading.damage({ path: at }, 'missing-key', `"${name}" is of kind ${kind}, so it needs "${key}"`);
  }
}

export function readTrigger({ name, at, given }: Declaration<NodeText>, loading: Loading): Trigger {
  if (given.kind !== 'join') return { kind: 'arrival', need: 1 };
  const { join = {} } = given;
  const strategy = loading.needed(join.strategy);
  if (strategy !== 'quorum') return { kind: 'branches', need: strategy === 'any' ? 1 : 'all' };
  if (join.quorum === undefined) {
    const message = `"${name}" has "strategy: quorum", so it needs a "quorum": a whole number, 1 or more`;
    loading.damage(
      { path: [...at, 'join', 'quorum'] },
      'quorum' in join ? 'bad-value' : 'missing-key',
      message,
    );
  }
  return { kind: 'branches', need: join.quorum ?? 'all' };
}
