// Keeps the values of `persist: false` fields out of what is stored.
import { type JsonObject, isObject } from '../base/json.js';
import type { GuardTrace, RunEvent } from '../engine/events.js';
import { type Graph, getNode } from '../graph/model.js';

export function createVolatileFilter(graph: Graph): (events: readonly RunEvent[]) => readonly RunEvent[] {
  const volatile = new Set(
    [...graph.fields.values()].filter(({ persist }) => !persist).map(({ name }) => name),
  );
  if (volatile.size === 0) return (events) => events;

  const omit = (object: JsonObject, isVolatile = (key: string) => volatile.has(key)): JsonObject =>
    Object.fromEntries(Object.entries(object).filter(([key]) => !isVolatile(key)));
  // A read that stops short of a field, such as all of `state`, holds the field too.
  const mayHold = (read: string): boolean => {
    const keys = read.toLowerCase().split('.');
    return (
      keys.some((key) => volatile.has(key)) ||
      keys.length <= (keys[0] === 'nodes' && keys[2] !== 'status' ? 3 : 1)
    );
  };
  const trace = <T extends Partial<GuardTrace>>(read: T): T => ({
    ...read,
    values: read.values && omit(read.values, mayHold),
  });

  const stripped = (event: RunEvent): RunEvent[] => {
    switch (event.type) {
      case 'run_start':
        return [{ ...event, inputs: omit(event.inputs), state: omit(event.state) }];
      case 'state_delta':
        return volatile.has(event.field) ? [] : [event];
      case 'node_end': {
        const writes = getNode(graph, event.node).writes.some(({ name }) => volatile.has(name));
        return [writes && isObject(event.output) ? { ...event, output: omit(event.output) } : event];
      }
      case 'edge_selected':
        return [trace({ ...event, declined: event.declined?.map(trace) })];
      case 'loop_check':
      case 'evaluation':
        return [trace(event)];
      default:
        return [event];
    }
  };
  return (events) => events.flatMap(stripped);
}
