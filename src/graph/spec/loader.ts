// The state that is shared while one Graph Spec is read: what it declares, and whether errors broke its routing.
import { type Diagnostic, type Path, type Place, errorAt } from '../../base/diagnostics.js';
import { didYouMean } from '../../base/text.js';
import type { Reference } from '../model.js';
import { quotePath } from '../shape/read.js';
import { readNames } from '../shape/values.js';
import type { FieldText, GroupText, LoopText, NodeText, SpecText } from './schema.js';

export class SpecLoader {
  readonly nodes: Registry<NodeText>;
  readonly fields: Registry<FieldText>;
  readonly groups: Registry<GroupText>;
  readonly loops: Registry<LoopText>;
  /** False once an error has made the routing in the model differ from what the file meant. */
  intact: boolean;

  constructor(
    readonly spec: SpecText,
    /** A spec without bodies is only a design, so it may use expressions and reducers that we cannot run. */
    readonly hasBodies: boolean,
    readonly diagnostics: Diagnostic[],
  ) {
    this.nodes = new Registry('node', spec.nodes, diagnostics);
    this.fields = new Registry('field', 'state' in spec ? spec.state : [], diagnostics);
    this.groups = new Registry('group', 'parallel_groups' in spec ? spec.parallel_groups : [], diagnostics);
    this.loops = new Registry('loop', 'loops' in spec ? spec.loops : [], diagnostics);
    this.intact = [this.nodes, this.fields, this.groups, this.loops].every(({ complete }) => complete);
  }

  error(place: Place, rule: string, message: string, fix?: string): void {
    this.diagnostics.push(errorAt(place, rule, message, fix));
  }

  /** Reports an error after which the routing cannot be trusted. */
  routingError(place: Place, rule: string, message: string, fix?: string): void {
    this.error(place, rule, message, fix);
    this.intact = false;
  }

  /** Returns a value that the routing depends on. If it is undefined, an error has already been reported. */
  needed<T>(value: T | undefined): T | undefined {
    if (value === undefined) this.intact = false;
    return value;
  }

  neededList(list: NameList): NameList {
    this.intact &&= list.complete;
    return list;
  }

  neededNode<Key extends string>(given: { [K in Key]?: string }, at: Path, key: Key): Reference | undefined {
    return this.needed(this.nodes.refer(given[key], [...at, key]));
  }
}

export interface Declaration<Text> {
  name: string;
  at: Path;
  given: Text;
}

/** The valid names in a list. If any was dropped, the list is not complete, and a missing name proves nothing. */
export interface NameList {
  references: Reference[];
  names: ReadonlySet<string>;
  complete: boolean;
}

type GivenNames = (string | undefined)[] | undefined;

const sections = {
  node: { section: 'nodes', key: 'id' },
  field: { section: 'state', key: 'name' },
  group: { section: 'parallel_groups', key: 'id' },
  loop: { section: 'loops', key: 'id' },
} as const;

/** The nodes, fields, groups or loops that a spec declares, by name. */
class Registry<Text extends { id?: string; name?: string }> {
  readonly declared = new Map<string, Declaration<Text>>();
  /** False if a declaration was dropped. An unknown name is then not reported, since it may refer to that one. */
  complete: boolean;

  constructor(
    private readonly kind: keyof typeof sections,
    items: (Text | undefined)[] | undefined,
    private readonly diagnostics: Diagnostic[],
  ) {
    this.complete = items !== undefined;
    items?.forEach((given, index) => this.declare(given, [sections[kind].section, index]));
  }

  refer(name: string | undefined, at: Path): Reference | undefined {
    if (name === undefined) return undefined;
    if (this.declared.has(name)) return { name, at };
    if (!this.complete) return undefined;
    const message = `${quotePath(at)} names "${name}", which is not a ${this.kind}`;
    const fix = didYouMean(name, this.declared) ?? `declare it under "${sections[this.kind].section}"`;
    this.diagnostics.push(errorAt({ path: at }, `unknown-${this.kind}`, message, fix));
    return undefined;
  }

  referAll(given: GivenNames, at: Path): NameList {
    const listed = readNames(given, at);
    const references = listed.filter((one) => this.refer(one.name, one.at));
    const complete = given !== undefined && !given.includes(undefined) && references.length === listed.length;
    return { references, names: new Set(references.map(({ name }) => name)), complete };
  }

  referOnceEach(given: GivenNames, at: Path): NameList {
    const list = this.referAll(given, at);
    const seen = new Set<string>();
    given?.forEach((name, index) => {
      if (name === undefined) return;
      if (seen.has(name)) {
        const message = `${quotePath(at)} names "${name}" more than once`;
        const place = { path: [...at, index] };
        this.diagnostics.push(errorAt(place, 'repeated-list-item', message, 'remove the repeat'));
        list.complete = false;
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
    this.complete = false;
    if (!first) return;
    const message = `two ${this.kind}s have the ${key} "${name}"`;
    this.diagnostics.push({
      ...errorAt({ path: [...at, key] }, 'duplicate-id', message, 'rename or remove one of them'),
      related: [{ place: { path: [...first.at, key] }, message: 'first given here' }],
    });
  }
}
