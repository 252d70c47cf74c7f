// The look before a side effect: do its approvals still stand, and are the pinned files still the same?
// It comes before `node_start`, so that an effect that is stopped here, or by a crash, is never in doubt.
// One look is under way at a time, and tasks that are ready together share it.
import { nodesBehind } from '../../graph/behind.js';
import type { NodeId } from '../../graph/model.js';
import { recoverOrFail } from '../control/recovery.js';
import type { Flow } from '../flows/flow.js';
import type { Effect, FileHashes, Veto } from '../ports.js';
import type { Run } from '../run.js';
import type { Findings, Step } from '../step.js';
import { revoke } from './gates.js';
import type { Pins } from './pinning.js';
import { stopTask } from './stopping.js';
import type { Task } from './task-board.js';
import { endTask, startAttempt } from './tasks.js';

export interface Look {
  /** Empty for a look that only keeps track of the files. */
  tasks: Task[];
  pins: Pins[];
  /** The nodes with `modifies` that had stopped running when the look began. */
  finished: ReadonlySet<NodeId>;
  stillness?: number;
}

/** The open gates that the node is behind. */
export function gatesBefore({ approvals, graph, record }: Run, { node }: Flow): NodeId[] {
  return [...approvals.keys()].filter(
    (gate) => record.node(gate).status === 'succeeded' && nodesBehind(graph, gate).has(node.id),
  );
}

export function pinsBefore(run: Run, flow: Flow): Pins[] {
  return run.pins.size === 0 ? [] : gatesBefore(run, flow).flatMap((gate) => run.pins.get(gate) ?? []);
}

/** A node with `modifies` is checked too, or it would pin anew what something else had changed. */
export function needsLook(run: Run, task: Task): boolean {
  if (run.approvals.size === 0 || !task.body || !(task.hasEffect || task.node.modifies?.length)) return false;
  const isAsked = task.hasEffect && run.transient.canConfirm;
  return (isAsked ? gatesBefore(run, task.flow) : pinsBefore(run, task.flow)).length > 0;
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
export function owesLookBeforeWork({ run, hasLooked }: Step): boolean {
  return keepsTrack(run) && !hasLooked && livePins(run).some(({ isQuiet }) => isQuiet);
}

/** Bodies have run and none is running, so the files that they made can be told from any that come later. */
export function owesLookAfterWork(run: Run): boolean {
  if (!keepsTrack(run) || run.stillness === undefined || run.cleanup.isHurried) return false;
  return livePins(run).some(({ isQuiet }) => !isQuiet);
}

function effectsOf(run: Run, tasks: Task[]): Effect[] {
  const byFlow = new Map<Flow, Task>();
  for (const task of tasks) if (task.hasEffect && !byFlow.has(task.flow)) byFlow.set(task.flow, task);
  return Array.from(byFlow, ([flow, { label }]) => ({
    task: label,
    approvals: gatesBefore(run, flow).flatMap((gate) => run.approvals.get(gate) ?? []),
  }));
}

export function beginLook(step: Step): void {
  const { run } = step;
  if (run.transient.look) return;
  const tasks = [...run.tasks.looking];
  const pins = livePins(run);
  const released = modifiersOf(pins);
  const starting = tasks.filter(({ node }) => node.modifies?.length).map(({ node }) => node.id);
  const modifiers = [...new Set([...released, ...starting])];
  const finished = new Set(released.filter((id) => !isRunning(run, id)));
  run.transient.look = { tasks, pins, finished, stillness: run.stillness };
  const patterns = [...pins.map(({ gate }) => gate.files), ...modifiers.map((id) => modifiedBy(run, id))];
  step.commands.push({ type: 'look', effects: effectsOf(run, tasks), patterns: [...new Set(patterns)] });
}

export function lookIfDue(step: Step): void {
  const { tasks } = step.run;
  if (tasks.looking.size > 0 || owesPins(step.run) || (tasks.waiting.size > 0 && owesLookAfterWork(step.run)))
    beginLook(step);
}

export function dropUnwantedLook(step: Step): void {
  const { tasks, transient } = step.run;
  if (!transient.look?.tasks.length || transient.look.tasks.some((task) => tasks.looking.has(task))) return;
  transient.look = undefined;
  step.commands.push({ type: 'drop_look' });
}

function modifiedBy(run: Run, id: NodeId): readonly string[] {
  return run.flow(id).node.modifies ?? [];
}

type Hashes = (patterns: readonly string[]) => FileHashes;

function recordFiles(step: Step, look: Look, hashesOf: Hashes): void {
  const { run } = step;
  const quiet = look.stillness !== undefined && look.stillness === run.stillness;
  for (const pins of look.pins) {
    const { node } = pins.request;
    if (run.pins.get(node) !== pins) continue;
    const now = hashesOf(pins.gate.files);
    for (const by of [...pins.released.keys()].filter((id) => look.finished.has(id))) {
      const modified = hashesOf(modifiedBy(run, by));
      const files = Object.fromEntries(Object.entries(now).filter(([path]) => Object.hasOwn(modified, path)));
      step.emit({ type: 'files_pinned', node, by, files });
    }
    const paths = pins.newIn(now);
    if (paths.length === 0 && quiet === pins.isQuiet) continue;
    const found = paths.length > 0 && (pins.isQuiet ? { strays: paths } : { made: paths });
    step.emit({ type: 'files_seen', node, ...found, quiet });
  }
}

function describeUnapproved(run: Run, flow: Flow, hashesOf: Hashes): string | undefined {
  for (const pins of pinsBefore(run, flow)) {
    const inFlux = [...pins.released.keys()].flatMap((id) => Object.keys(hashesOf(modifiedBy(run, id))));
    const changes = pins.describeChanges(hashesOf(pins.gate.files), inFlux);
    if (changes === undefined) continue;
    const advice = 'A node behind the gate that is meant to change pinned files must list them in "modifies"';
    return `${changes} after "${pins.request.node}" was approved. ${advice}`;
  }
  return undefined;
}

/** The error comes first, so that neither a loop nor a route carries on past it. */
function refuse(step: Step, task: Task, cause: 'node' | 'look', why: string): void {
  const failure = `not started, because ${why}`;
  const reason = `"${task.label}" was ${failure}`;
  step.emit({ type: 'error', status: 'failed', cause, node: task.name.node, reason });
  endTask(step, task, 'failed', { failure }, false);
}

function obey(step: Step, tasks: Task[], veto: Veto): void {
  if ('revoked' in veto) return revoke(step, veto);
  if ('interrupted' in veto)
    return recoverOrFail(step, { cause: 'signal', signal: 'SIGTERM', reason: veto.interrupted });
  step.emit({ type: 'error', status: veto.ending, cause: 'controller', reason: veto.reason });
  // The error spares what follows a handler or `finally`, but these are behind a gate as well.
  for (const task of tasks)
    if (task.flow.exempt && step.run.tasks.looking.has(task))
      stopTask(step, task, { reason: veto.reason, isFinal: true });
}

/** Says whether the tasks may start. If not, those that are still wanted get another look. */
function judge(step: Step, tasks: Task[], { vetoes, problem }: Findings, hashesOf: Hashes): boolean {
  // An interruption can be resumed from, so it must not hide what ends the run for good.
  const veto = vetoes.find((one) => !('interrupted' in one)) ?? vetoes[0];
  const [first] = tasks;
  if (veto) {
    obey(step, tasks, veto);
    return false;
  }
  if (problem !== undefined) {
    if (first) refuse(step, first, 'look', problem);
    else step.emit({ type: 'error', status: 'failed', cause: 'look', reason: problem });
    return false;
  }
  const judged = new Set<Flow>();
  for (const task of tasks) {
    const changes = judged.has(task.flow) ? undefined : describeUnapproved(step.run, task.flow, hashesOf);
    judged.add(task.flow);
    if (changes === undefined) continue;
    refuse(step, task, 'node', changes);
    return false;
  }
  return true;
}

export function takeLook(step: Step, findings: Findings): void {
  const { run } = step;
  const { look } = run.transient;
  if (!look) return;
  run.transient.look = undefined;
  const hashesOf: Hashes = (patterns) => findings.files?.get(patterns) ?? {};
  run.transient.cannotHash ||= !findings.files && look.tasks.length === 0;
  step.hasLooked = findings.files !== undefined;
  if (findings.files) recordFiles(step, look, hashesOf);
  // A gate that has asked and opened since the look began has had no say in it.
  const isCovered = ({ flow }: Task) => pinsBefore(run, flow).every((pins) => look.pins.includes(pins));
  const tasks = look.tasks.filter((task) => run.tasks.looking.has(task) && isCovered(task));
  if (!judge(step, tasks, findings, hashesOf)) return;
  for (const task of tasks) {
    const { modifies } = task.node;
    startAttempt(step, task, modifies?.length ? Object.keys(hashesOf(modifies)) : undefined);
  }
}
