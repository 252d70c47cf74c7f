import { inspect, types } from 'node:util';

/** Words for anything that a function can throw. */
export function describeThrown(thrown: unknown): string {
  if (types.isNativeError(thrown)) return String(thrown.message || thrown.name);
  if (thrown instanceof DOMException) return thrown.message;
  return typeof thrown === 'string' && thrown
    ? thrown
    : `threw ${inspect(thrown, { breakLength: Infinity })}`;
}

/** A listener that throws or rejects is only reported. */
export function notify<News>(
  listener: (news: News) => unknown,
  news: News,
  warn: (message: string) => void,
): void {
  new Promise((resolve) => resolve(listener(news))).catch((error: unknown) =>
    warn(`A listener failed: ${describeThrown(error)}`),
  );
}
