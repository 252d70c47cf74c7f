// The look before a side effect: do its approvals still stand, and are the pinned files still the same?
// It comes before `node_start`, so that an effect that is stopped here, or by a crash, is never in doubt.
// One look is under way at a time, and tasks that are ready together share it.
import { nodesBehind } from '../../graph/behind.js';
import type { NodeId } from '../../graph/model.js';
import type { NodeState } from '../instance.js';
import type { Effect, FileHashes, Veto } from '../ports.js';
import { recoverOrFail } from '../routing/spec.js';
import type { Run } from '../run.js';
import type { Findings, Transition } from '../transition.js';
import { type Pins, revoke } from './gates.js';
import { endTask, startAttempt, stopTask } from './lifecycle.js';
import type { Task } from './task.js';

export interface Look {
  /** Empty for a look that only keeps track of the files. */
  tasks: Task[];
  pins: Pins[];
  /** The nodes with `modifies` that had stopped running when the look began. */
  finished: ReadonlySet<NodeId>;
  stillness?: number;
}

/** The open gates that the node is behind. */
export function gatesBefore({ approvals, graph, record }: Run, { node }: NodeState): NodeId[] {
  return [...approvals.keys()].filter(
    (gate) => record.node(gate).status === 'succeeded' && nodesBehind(graph, gate).has(node.id),
  );
}

export function pinsBefore(run: Run, nodeState: NodeState): Pins[] {
  return run.pins.size === 0 ? [] : gatesBefore(run, nodeState).flatMap((gate) => run.pins.get(gate) ?? []);
}

/** A node with `modifies` is checked too, or it would pin anew what something else had changed. */
export function needsLook(run: Run, task: Task): boolean {
  if (run.approvals.size === 0 || !task.body || !(task.hasEffect || task.node.modifies?.length)) return false;
  const isAsked = task.hasEffect && run.transient.canConfirm;
  return (isAsked ? gatesBefore(run, task.nodeState) : pinsBefore(run, task.nodeState)).length > 0;
}

function livePins({ pins, record }: Run): Pins[] {
  return [...pins.values()].filter(({ request }) =>
    ['waiting', 'running', 'succeeded'].includes(record.node(request.node).status),
  );
}

function modifiersOf(pins: Pins[]): NodeId[] {
  return [...new Set(pins.flatMap(({ released }) => [...released.keys()]))];
}

function isRunning({ tasks }: Run, id: NodeId): boolean {
  return tasks.all().some(({ name, phase }) => name.node === id && phase === 'running');
}

function keepsTrack(run: Run): boolean {
  return run.pins.size > 0 && !run.transient.cannotHash && !run.beyondResuming;
}

/** A node with `modifies` has stopped running, and its files have yet to be pinned anew. */
export function owesPins(run: Run): boolean {
  if (run.pins.size === 0 || run.transient.cannotHash) return false;
  return modifiersOf(livePins(run)).some((id) => !isRunning(run, id));
}

/** Once a body starts, a file that appeared while none ran could pass for its work. */
export function owesLookBeforeWork({ run, hasLooked }: Transition): boolean {
  return keepsTrack(run) && !hasLooked && livePins(run).some(({ isQuiet }) => isQuiet);
}

/** Bodies have run and none is running, so the files that they made can be told from any that come later. */
export function owesLookAfterWork(run: Run): boolean {
  if (!keepsTrack(run) || run.stillness === undefined || run.cleanup.isHurried) return false;
  return livePins(run).some(({ isQuiet }) => !isQuiet);
}

function effectsOf(run: Run, tasks: Task[]): Effect[] {
  const byFlow = new Map<NodeState, Task>();
  for (const task of tasks)
    if (task.hasEffect && !byFlow.has(task.nodeState)) byFlow.set(task.nodeState, task);
  return Array.from(byFlow, ([nodeState, { label }]) => ({
    task: label,
    approvals: gatesBefore(run, nodeState).flatMap((gate) => run.approvals.get(gate) ?? []),
  }));
}

export function beginLook(transition: Transition): void {
  const { run } = transition;
  if (run.transient.look) return;
  const tasks = [...run.tasks.looking];
  const pins = livePins(run);
  const released = modifiersOf(pins);
  const starting = tasks.filter(({ node }) => node.modifies?.length).map(({ node }) => node.id);
  const modifiers = [...new Set([...released, ...starting])];
  const finished = new Set(released.filter((id) => !isRunning(run, id)));
  run.transient.look = { tasks, pins, finished, stillness: run.stillness };
  const patterns = [...pins.map(({ gate }) => gate.files), ...modifiers.map((id) => modifiedBy(run, id))];
  transition.commands.push({
    type: 'look',
    effects: effectsOf(run, tasks),
    patterns: [...new Set(patterns)],
  });
}

export function lookIfDue(transition: Transition): void {
  const { tasks } = transition.run;
  if (
    tasks.looking.size > 0 ||
    owesPins(transition.run) ||
    (tasks.waiting.size > 0 && owesLookAfterWork(transition.run))
  )
    beginLook(transition);
}

export function dropUnwantedLook(transition: Transition): void {
  const { tasks, transient } = transition.run;
  if (!transient.look?.tasks.length || transient.look.tasks.some((task) => tasks.looking.has(task))) return;
  transient.look = undefined;
  transition.commands.push({ type: 'drop_look' });
}

function modifiedBy(run: Run, id: NodeId): readonly string[] {
  return run.nodeState(id).node.modifies ?? [];
}

type Hashes = (patterns: readonly string[]) => FileHashes;

function recordFiles(transition: Transition, look: Look, hashesOf: Hashes): void {
  const { run } = transition;
  const quiet = look.stillness !== undefined && look.stillness === run.stillness;
  for (const pins of look.pins) {
    const { node } = pins.request;
    if (run.pins.get(node) !== pins) continue;
    const now = hashesOf(pins.gate.files);
    for (const by of [...pins.released.keys()].filter((id) => look.finished.has(id))) {
      const modified = hashesOf(modifiedBy(run, by));
      const files = Object.fromEntries(Object.entries(now).filter(([path]) => Object.hasOwn(modified, path)));
      transition.emit({ type: 'files_pinned', node, by, files });
    }
    const paths = pins.newIn(now);
    if (paths.length === 0 && quiet === pins.isQuiet) continue;
    const found = paths.length > 0 && (pins.isQuiet ? { strays: paths } : { made: paths });
    transition.emit({ type: 'files_seen', node, ...found, quiet });
  }
}

function describeUnapproved(run: Run, nodeState: NodeState, hashesOf: Hashes): string | undefined {
  for (const pins of pinsBefore(run, nodeState)) {
    const inFlux = [...pins.released.keys()].flatMap((id) => Object.keys(hashesOf(modifiedBy(run, id))));
    const changes = pins.describeChanges(hashesOf(pins.gate.files), inFlux);
    if (changes === undefined) continue;
    const advice = 'A node behind the gate that is meant to change pinned files must list them in "modifies"';
    return `${changes} after "${pins.request.node}" was approved. ${advice}`;
  }
  return undefined;
}

/** The error comes first, so that neither a loop nor a route carries on past it. */
function refuse(transition: Transition, task: Task, cause: 'node' | 'look', why: string): void {
  const failure = `not started, because ${why}`;
  const reason = `"${task.label}" was ${failure}`;
  transition.emit({ type: 'error', status: 'failed', cause, node: task.name.node, reason });
  endTask(transition, task, 'failed', { failure }, false);
}

function obey(transition: Transition, tasks: Task[], veto: Veto): void {
  if ('revoked' in veto) return revoke(transition, veto);
  if ('interrupted' in veto)
    return recoverOrFail(transition, { cause: 'signal', signal: 'SIGTERM', reason: veto.interrupted });
  transition.emit({ type: 'error', status: veto.ending, cause: 'controller', reason: veto.reason });
  // The error spares what follows a handler or `finally`, but these are behind a gate as well.
  for (const task of tasks)
    if (task.nodeState.exempt && transition.run.tasks.looking.has(task))
      stopTask(transition, task, { reason: veto.reason, isFinal: true });
}

/** Says whether the tasks may start. If not, those that are still wanted get another look. */
function judge(
  transition: Transition,
  tasks: Task[],
  { vetoes, problem }: Findings,
  hashesOf: Hashes,
): boolean {
  // An interruption can be resumed from, so it must not hide what ends the run for good.
  const veto = vetoes.find((one) => !('interrupted' in one)) ?? vetoes[0];
  const [first] = tasks;
  if (veto) {
    obey(transition, tasks, veto);
    return false;
  }
  if (problem !== undefined) {
    if (first) refuse(transition, first, 'look', problem);
    else transition.emit({ type: 'error', status: 'failed', cause: 'look', reason: problem });
    return false;
  }
  const judged = new Set<NodeState>();
  for (const task of tasks) {
    const changes = judged.has(task.nodeState)
      ? undefined
      : describeUnapproved(transition.run, task.nodeState, hashesOf);
    judged.add(task.nodeState);
    if (changes === undefined) continue;
    refuse(transition, task, 'node', changes);
    return false;
  }
  return true;
}

export function takeLook(transition: Transition, findings: Findings): void {
  const { run } = transition;
  const { look } = run.transient;
  if (!look) return;
  run.transient.look = undefined;
  const hashesOf: Hashes = (patterns) => findings.files?.get(patterns) ?? {};
  run.transient.cannotHash ||= !findings.files && look.tasks.length === 0;
  transition.hasLooked = findings.files !== undefined;
  if (findings.files) recordFiles(transition, look, hashesOf);
  // A gate that has asked and opened since the look began has had no say in it.
  const isCovered = ({ nodeState }: Task) =>
    pinsBefore(run, nodeState).every((pins) => look.pins.includes(pins));
  const tasks = look.tasks.filter((task) => run.tasks.looking.has(task) && isCovered(task));
  if (!judge(transition, tasks, findings, hashesOf)) return;
  for (const task of tasks) {
    const { modifies } = task.node;
    startAttempt(transition, task, modifies?.length ? Object.keys(hashesOf(modifies)) : undefined);
  }
}
