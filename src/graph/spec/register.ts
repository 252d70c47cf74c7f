import { type Diagnostic, type Path, errorAt } from '../../base/diagnostics.js';
import { didYouMean } from '../../base/text.js';
import type { Reference } from '../model.js';
import { subject } from '../shape/mismatch.js';
import { readNames } from '../shape/values.js';

export interface Declaration<Text> {
  name: string;
  at: Path;
  given: Text;
}

/** The usable names of a list. It is not `whole` if any was lost, and then nothing follows from a name's absence. */
export interface NameList {
  references: Reference[];
  names: ReadonlySet<string>;
  whole: boolean;
}

type GivenNames = (string | undefined)[] | undefined;

const sections = {
  node: { section: 'nodes', key: 'id' },
  field: { section: 'state', key: 'name' },
  group: { section: 'parallel_groups', key: 'id' },
  loop: { section: 'loops', key: 'id' },
} as const;

/** What a spec declares of one kind, by name. */
export class Register<Text extends { id?: string; name?: string }> {
  readonly declared = new Map<string, Declaration<Text>>();
  /** False when a declaration was lost. An unknown name may then be its name, and is not reported. */
  whole: boolean;

  constructor(
    private readonly kind: keyof typeof sections,
    items: (Text | undefined)[] | undefined,
    private readonly faults: Diagnostic[],
  ) {
    this.whole = items !== undefined;
    items?.forEach((given, index) => this.declare(given, [sections[kind].section, index]));
  }

  refer(name: string | undefined, at: Path): Reference | undefined {
    if (name === undefined) return undefined;
    if (this.declared.has(name)) return { name, at };
    if (!this.whole) return undefined;
    const message = `${subject(at)} names "${name}", which is not a ${this.kind}`;
    const fix = didYouMean(name, this.declared) ?? `declare it under "${sections[this.kind].section}"`;
    this.faults.push(errorAt({ path: at }, `unknown-${this.kind}`, message, fix));
    return undefined;
  }

  referAll(given: GivenNames, at: Path): NameList {
    const listed = readNames(given, at);
    const references = listed.filter((one) => this.refer(one.name, one.at));
    const whole = given !== undefined && !given.includes(undefined) && references.length === listed.length;
    return { references, names: new Set(references.map(({ name }) => name)), whole };
  }

  referOnceEach(given: GivenNames, at: Path): NameList {
    const list = this.referAll(given, at);
    const seen = new Set<string>();
    given?.forEach((name, index) => {
      if (name === undefined) return;
      if (seen.has(name)) {
        const message = `${subject(at)} names "${name}" more than once`;
        this.faults.push(
          errorAt({ path: [...at, index] }, 'repeated-list-item', message, 'remove the repeat'),
        );
        list.whole = false;
      }
      seen.add(name);
    });
    return list;
  }

  private declare(given: Text | undefined, at: Path): void {
    const { key } = sections[this.kind];
    const name = given?.[key];
    const first = name === undefined ? undefined : this.declared.get(name);
    if (given && name !== undefined && !first) return void this.declared.set(name, { name, at, given });
    this.whole = false;
    if (!first) return;
    const message = `two ${this.kind}s have the ${key} "${name}"`;
    this.faults.push({
      ...errorAt({ path: [...at, key] }, 'duplicate-id', message, 'rename or remove one of them'),
      related: [{ place: { path: [...first.at, key] }, message: 'first given here' }],
    });
  }
}
