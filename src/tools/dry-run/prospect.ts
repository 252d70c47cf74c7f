import type { NodeId } from '../../graph/model.js';

/** What is in store for a node, if every node before it succeeds and every gate is approved. */
export interface NodeForecast {
  node: NodeId;
  /** A `handler` runs only when something goes wrong. `fail` is for a guard or a list that has no value. */
  outcome: 'run' | 'skip' | 'depends' | 'handler' | 'fail';
  reason?: string;
  /** The results that decide whether it runs, or for which items. */
  dependsOn?: string[];
  /** How many items it runs for, where that is known. */
  items?: number;
}
