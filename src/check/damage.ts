import type { Diagnostic, Path } from '../base/diagnostics.js';

/** A section, a name in it and one of its keys, such as `nodes.build.after`. */
const SETTING_DEPTH = 3;

/** The parts of a file that the loader could not use. Rules keep quiet about what depends on them. */
export class InvalidPaths {
  private readonly paths = new Set<string>();

  constructor(faults: readonly Diagnostic[]) {
    for (const { place } of faults.filter(({ severity }) => severity === 'error')) {
      this.paths.add(keyOf(place.path));
      // The key that was meant is missing too.
      if (place.intendedKey) this.paths.add(keyOf(place.path.with(-1, place.intendedKey)));
    }
  }

  /** Whether a section was unusable, or `key` in any of its entries. */
  touchesAny(section: string, key: string): boolean {
    const steps = Array.from(this.paths, (path) => path.split('\0'));
    return steps.some((path) => path[0] === section && (path.length === 1 || path[2] === key));
  }

  /** Whether the value at `path`, or one that holds it, was unusable. */
  touches(path: Path): boolean {
    return this.paths.size > 0 && path.some((_, index) => this.paths.has(keyOf(path.slice(0, index + 1))));
  }
}

function keyOf(path: Path): string {
  return path.slice(0, SETTING_DEPTH).join('\0');
}
