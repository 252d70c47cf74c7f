import { type Diagnostic, type Path, type Place, errorAt } from '../../base/diagnostics.js';
import type { Reference } from '../model.js';
import { type NameList, Register } from './register.js';
import type { FieldText, GroupText, LoopText, NodeText, SpecText } from './schema.js';

/** What the parts of the loader share while they read one spec. */
export class Loading {
  readonly nodes: Register<NodeText>;
  readonly fields: Register<FieldText>;
  readonly groups: Register<GroupText>;
  readonly loops: Register<LoopText>;
  /** Whether the flow in the model is all that the file meant it to be. */
  intact: boolean;

  constructor(
    readonly spec: SpecText,
    /** Without bodies it is a design, which may be in terms that we could not run. */
    readonly hasBodies: boolean,
    readonly faults: Diagnostic[],
  ) {
    this.nodes = new Register('node', spec.nodes, faults);
    this.fields = new Register('field', 'state' in spec ? spec.state : [], faults);
    this.groups = new Register('group', 'parallel_groups' in spec ? spec.parallel_groups : [], faults);
    this.loops = new Register('loop', 'loops' in spec ? spec.loops : [], faults);
    this.intact = [this.nodes, this.fields, this.groups, this.loops].every(({ whole }) => whole);
  }

  error(place: Place, rule: string, message: string, fix?: string): void {
    this.faults.push(errorAt(place, rule, message, fix));
  }

  /** An error that leaves the flow in doubt. */
  damage(place: Place, rule: string, message: string, fix?: string): void {
    this.error(place, rule, message, fix);
    this.intact = false;
  }

  /** Passes on a value that the flow depends on. If it is undefined, that has been reported. */
  needed<T>(value: T | undefined): T | undefined {
    if (value === undefined) this.intact = false;
    return value;
  }

  neededList(list: NameList): NameList {
    this.intact &&= list.whole;
    return list;
  }

  neededNode<Key extends string>(given: { [K in Key]?: string }, at: Path, key: Key): Reference | undefined {
    return this.needed(this.nodes.refer(given[key], [...at, key]));
  }
}
