// What may have been written earlier in a run: a field that is written once, and one that a pause would lose.
import { type Diagnostic, type Path, errorAt, warningAt } from '../../base/diagnostics.js';
import { type Move, describePath } from '../../graph/control/moves.js';
import { type Field, type GraphNode, type NodeId, type Reference, nodeOf } from '../../graph/model.js';
import { without } from '../node-set.js';
import { guardedEdges } from './conditions.js';
import type { FieldFlow, FieldSet } from './field-flow.js';
import { onSomeRoute } from './spreading.js';

/** Exhaustion follows a success only in place of an edge within the loop, which brings the writes there too. */
const mayFollowWrites = ({ kind }: Move): boolean => kind === 'edge';

function fieldsWhere(flow: FieldFlow, test: (field: Field) => boolean): FieldSet {
  return flow.setOf([...flow.analysis.graph.fields.values()].filter(test));
}

export function mayBeWritten(flow: FieldFlow): (id: NodeId) => FieldSet {
  return onSomeRoute(flow.analysis, (move, before) =>
    mayFollowWrites(move) ? before | flow.writtenBy(move.from) : before,
  );
}

export function* secondWrites(
  flow: FieldFlow,
  written: (id: NodeId) => FieldSet,
  reported: Set<string>,
): Iterable<Diagnostic> {
  const once = fieldsWhere(flow, ({ merge }) => merge === 'reject-conflict');
  for (const id of flow.analysis.order) {
    for (const { name, at } of nodeOf(flow.analysis.graph, id).writes) {
      if (reported.has(name) || !flow.has(once & written(id), name)) continue;
      reported.add(name);
      const writes = (move: Move) => mayFollowWrites(move) && flow.has(flow.writtenBy(move.from), name);
      const path = describePath(flow.pathBeginning(id, writes, () => true));
      const message = `"${name}" may be written only once, but is written twice on ${path}`;
      yield errorAt(
        { path: at },
        'conflicting-writers',
        message,
        'write it in one place, or use "merge: replace"',
      );
    }
  }
}

function volatileRead(at: Path, message: string): Diagnostic {
  return warningAt({ path: at }, 'volatile-read-after-pause', message, 'set "persist: true"');
}

function readByGuards(node: GraphNode): Reference[] {
  return guardedEdges(node).flatMap(({ at, choice }) =>
    (choice.guard?.reads ?? []).flatMap(({ context, keys: [name] }) =>
      context === 'state' && name ? { name: name.toLowerCase(), at: [...at, 'when'] } : [],
    ),
  );
}

export function* lostInPause(
  flow: FieldFlow,
  written: (id: NodeId) => FieldSet,
  reported: Set<string>,
): Iterable<Diagnostic> {
  const { graph, control } = flow.analysis;
  const volatile = fieldsWhere(flow, ({ persist }) => !persist);
  if (volatile === 0n) return;
  const initial = fieldsWhere(flow, (field) => field.initial);
  const replaced = fieldsWhere(flow, ({ merge }) => merge === 'replace' || merge === 'reject-conflict');
  const droppedAt = (id: NodeId) => (nodeOf(graph, id).gate ? volatile & (initial | written(id)) : 0n);
  const renewedBy = (move: Move) =>
    flow.surelyFollowsWrites(move) ? replaced & flow.writtenBy(move.from) : 0n;
  const lost = onSomeRoute(flow.analysis, (move, before) =>
    without(before | droppedAt(move.from), renewedBy(move)),
  );
  const evaluatedAfter = new Map(control.cycles.map((cycle) => [cycle.evaluateAfter.name, cycle]));

  for (const id of flow.analysis.order) {
    const node = nodeOf(graph, id);
    const ofLoop = evaluatedAfter
      .get(id)
      ?.readsFields.filter(({ name }) => !flow.has(flow.writtenBy(id), name));
    for (const { name, at } of [...(node.readsFields ?? []), ...(ofLoop ?? [])]) {
      if (reported.has(name) || !flow.has(lost(id), name)) continue;
      reported.add(name);
      const staysLost = (move: Move) => !flow.has(renewedBy(move), name);
      const path = flow.pathBeginning(
        id,
        (move) => flow.has(droppedAt(move.from), name) && staysLost(move),
        staysLost,
      );
      const message = `"${name}" is not persistent, so a pause at "${path[0]?.from}" loses it before it is read on ${describePath(path)}`;
      yield volatileRead(at, message);
    }
    if (!node.gate) continue;
    const dropped = without(droppedAt(id), flow.writtenBy(id));
    for (const { name, at } of [...readByGuards(node), ...(ofLoop ?? [])]) {
      if (reported.has(name) || !flow.has(dropped, name)) continue;
      reported.add(name);
      yield volatileRead(
        at,
        `"${name}" is not persistent, so a pause at "${id}" loses it before its route is chosen`,
      );
    }
  }
}
