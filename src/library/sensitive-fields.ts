// Teaches the redactor the values that a program puts in sensitive fields by itself, without `writes`.
import { type Address, findNode } from '../graph/address.js';
import type { Graph } from '../graph/model.js';
import type { Redactor } from '../secrets/redactor.js';
import { jsonView } from './live-values.js';
import type { WorkflowState } from './types.js';

/** Gives the contents of a Buffer, or of a collection that JSON would show as empty, such as a Map or Headers. */
function reveal(part: unknown): unknown {
  if (Buffer.isBuffer(part)) return part.toString();
  const collection = part as Set<unknown>;
  const isCollection = Symbol.iterator in collection && typeof collection.values === 'function';
  return isCollection ? [...collection.values()] : undefined;
}

export class SensitiveFields {
  /** The engine has told the redactor of what it writes. */
  isEngineWriting = false;
  private readonly names = new WeakMap<WorkflowState, string[]>();

  constructor(
    private readonly graph: Graph,
    private readonly redactor: Redactor,
  ) {}

  /** Learns each value as it comes and as it goes, since it may be gone when its function ends. */
  readonly watch = (state: WorkflowState, call: Address): void => {
    const graph = call ? findNode(this.graph, call)?.node.call?.graph : this.graph;
    const names = [...(graph?.fields.values() ?? [])]
      .filter((field) => field.sensitive)
      .map(({ name }) => name);
    if (names.length === 0) return;
    this.names.set(state, names);
    const before = (key: string, value: unknown) => {
      if (!this.isEngineWriting && names.includes(key))
        [state.get(key), value].forEach((one) => this.add(one));
    };
    // The methods are replaced on the object, so that the state of a run in memory is still a plain Map.
    const original = Object.getPrototypeOf(state) as WorkflowState;
    const methods: Pick<WorkflowState, 'set' | 'delete' | 'clear'> = {
      set(key, value) {
        before(key, value);
        return original.set.call(this, key, value);
      },
      delete(key) {
        before(key, undefined);
        return original.delete.call(this, key);
      },
      clear() {
        for (const name of names) before(name, undefined);
        original.clear.call(this);
      },
    };
    for (const [name, value] of Object.entries(methods))
      Object.defineProperty(state, name, { value, configurable: true, writable: true });
  };

  /** Learns the present values, since a function can also change an object in place. */
  learn(state: WorkflowState): void {
    this.names.get(state)?.forEach((name) => this.add(state.get(name)));
  }

  private add(value: unknown): void {
    this.redactor.add(jsonView(value, reveal));
  }
}
