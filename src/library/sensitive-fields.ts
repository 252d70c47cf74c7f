// Teaches the redactor the values that a program puts in sensitive fields by itself, without `writes`.
import { listGraphs } from '../graph/address.js';
import type { Graph } from '../graph/model.js';
import type { Redactor } from '../secrets/redactor.js';
import { jsonView } from './live-values.js';
import type { WorkflowState } from './types.js';

export class SensitiveFields {
  private readonly names: readonly string[];

  constructor(
    graph: Graph,
    private readonly redactor: Redactor,
  ) {
    this.names = listGraphs(graph).flatMap(({ fields }) =>
      [...fields.values()].filter(({ sensitive }) => sensitive).map(({ name }) => name),
    );
  }

  /** Learns each value as it is set, since it may be gone when its function ends. The state stays a plain Map. */
  readonly watch = (state: WorkflowState): void => {
    if (this.names.length === 0) return;
    const original = Object.getPrototypeOf(state) as WorkflowState;
    const set = (key: string, value: unknown) => {
      if (this.names.includes(key)) this.redactor.add(jsonView(value));
      return original.set.call(state, key, value);
    };
    Object.defineProperty(state, 'set', { value: set, configurable: true, writable: true });
  };

  /** Learns the present values, since a function can also change an object in place. */
  learn(state: WorkflowState): void {
    for (const name of this.names) this.redactor.add(jsonView(state.get(name)));
  }
}
