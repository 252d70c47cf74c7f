import { type Diagnostic, errorAt } from '../../base/diagnostics.js';
import { workWhere } from '../../graph/compensation.js';
import { IMPLIED_EFFECT } from '../../graph/dag/side-effects.js';
import { kindOf } from '../../graph/kinds/index.js';
import type { Analysis } from '../analysis.js';

export function* checkRetries({ graph, damage }: Analysis): Iterable<Diagnostic> {
  for (const { id, at, body } of workWhere(graph, ({ retry }) => retry.exitCodes)) {
    if (!body || kindOf(body).isProcess) continue;
    const message = `"${id}" runs no process, so it has no exit code and would never be tried again`;
    const place = { path: [...at, 'retry', 'exit_codes'], key: true };
    yield errorAt(place, 'bad-value', message, 'remove "exit_codes"');
  }
  const retried = workWhere(
    graph,
    ({ retry, sideEffects }) => retry.maxAttempts > 1 && sideEffects.length > 0,
  );
  for (const { id, at, sideEffects, idempotent } of retried) {
    if (idempotent || damage.touches([...at, 'idempotent'])) continue;
    const [message, fix] = sideEffects.includes(IMPLIED_EFFECT)
      ? [
          `"${id}" comes after a gate, so it is taken to have side effects, which a retry could repeat`,
          'add "side_effects: []" if it has none, or "idempotent: true" if running it twice is safe',
        ]
      : [
          `"${id}" is not idempotent, so a retry could repeat its side effects (${sideEffects.join(', ')})`,
          'remove "retry", or add "idempotent: true" if running it twice is safe',
        ];
    yield errorAt({ path: [...at, 'retry'], key: true }, 'unsafe-retry', message, fix);
  }
}
