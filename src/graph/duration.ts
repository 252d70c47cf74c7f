import type { Milliseconds } from './model.js';

const units = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };

export const durationPattern = /^(\d+(\.\d+)?(ms|s|m|h|d))+$/;

/** Reads `90s` or `1h30m`. Zero is a delay, but not a duration. */
export function parseDelay(text: string): Milliseconds | undefined {
  if (text.length > 100 || !durationPattern.test(text)) return undefined;
  let total = 0;
  for (const [, amount, unit] of text.matchAll(/([\d.]+)([a-z]+)/g)) {
    total += Number(amount) * units[unit as keyof typeof units];
  }
  if (total > Number.MAX_SAFE_INTEGER) return undefined;
  return total > 0 ? Math.max(1, Math.round(total)) : 0;
}

export function parseDuration(text: string): Milliseconds | undefined {
  return parseDelay(text) || undefined;
}
