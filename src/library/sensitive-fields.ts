// Teaches the redactor the values that a program puts in sensitive fields by itself, without `writes`.
import { listGraphs } from '../graph/address.js';
import type { Graph } from '../graph/model.js';
import type { Redactor } from '../secrets/redactor.js';
import { jsonView } from './live-values.js';
import type { WorkflowState } from './types.js';

const COLLECTION = /^\[object (Map|Set|Headers|URLSearchParams)\]$/;

/** Gives the contents of an object that JSON would show as empty, or as a list of bytes. */
function reveal(part: unknown): unknown {
  if (Buffer.isBuffer(part)) return part.toString();
  if (!COLLECTION.test(Object.prototype.toString.call(part))) return undefined;
  return [...(part as Set<unknown>).values(), ...(Object.values(part as object) as unknown[])];
}

/** Whether a value stays in its field. Text that is built in pieces does, or its first letter would become a secret. */
function isKeptIn(next: unknown, value: unknown): boolean {
  return typeof next === 'string' && typeof value === 'string' ? next.includes(value) : next === value;
}

export class SensitiveFields {
  /** The engine has told the redactor of what it writes. */
  isEngineWriting = false;
  /** A name counts in every graph of the run, since a secret usually keeps its name when it is passed to a call. */
  private readonly names: readonly string[];

  constructor(
    graph: Graph,
    private readonly redactor: Redactor,
  ) {
    this.names = listGraphs(graph).flatMap(({ fields }) =>
      [...fields.values()].filter(({ sensitive }) => sensitive).map(({ name }) => name),
    );
  }

  /** Learns the values that are in the state now. */
  learn(state: WorkflowState): void {
    for (const name of this.names) this.add(state.get(name));
  }

  /** Learns each value as it leaves the state, since `learn` would come too late for it. */
  readonly watch = (state: WorkflowState): void => {
    if (this.names.length === 0) return;
    const beforeChange = (key: string, next?: unknown) => {
      if (this.isEngineWriting || !this.names.includes(key)) return;
      if (!isKeptIn(next, state.get(key))) this.add(state.get(key));
    };
    const beforeClear = () => this.learn(state);
    // The methods are replaced on the object, so that the state of a run in memory is still a plain Map.
    const original = Object.getPrototypeOf(state) as WorkflowState;
    const methods: Pick<WorkflowState, 'set' | 'delete' | 'clear'> = {
      set(key, value) {
        beforeChange(key, value);
        return original.set.call(this, key, value);
      },
      delete(key) {
        beforeChange(key);
        return original.delete.call(this, key);
      },
      clear() {
        beforeClear();
        original.clear.call(this);
      },
    };
    for (const [name, value] of Object.entries(methods))
      Object.defineProperty(state, name, { value, configurable: true, writable: true });
  };

  private add(value: unknown): void {
    this.redactor.add(jsonView(value, reveal));
  }
}
