import { type Diagnostic, type Path, errorAt } from '../base/diagnostics.js';

export function reportCaseClashes(at: Path, names: readonly string[], faults: Diagnostic[]): void {
  const together = names.join();
  if (together === together.toLowerCase()) return;
  const seen = new Map<string, string>();
  for (const name of names) {
    const folded = name.toLowerCase();
    const first = seen.get(folded);
    if (first === undefined) {
      seen.set(folded, name);
      continue;
    }
    const message = `"${name}" and "${first}" differ only in case, which expressions ignore`;
    faults.push({
      ...errorAt({ path: [...at, name], key: true }, 'duplicate-id', message, 'rename one of them'),
      related: [{ place: { path: [...at, first], key: true }, message: 'first given here' }],
    });
  }
}
