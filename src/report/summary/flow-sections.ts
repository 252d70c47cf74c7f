// The summary's sections on loops, the route taken and the evaluation checks.
import type { EdgeSelected, Evaluation, GuardTrace } from '../../engine/events.js';
import type { RunRecord } from '../../engine/record.js';
import type { Graph } from '../../graph/model.js';
import type { Redactor } from '../../secrets/redactor.js';
import { marks, textRow } from './cells.js';
import { troubleOf } from '../narration/flow-lines.js';
import { tableHead } from '../markdown.js';
import type { Part, Section } from './page.js';

const stepsAtEachEnd = 50;

/** Values are redacted as JSON, where a sensitive field is known by its name. */
function traced({ guard = '', values = {} }: Partial<GuardTrace>, redactor: Redactor): string {
  const read = Object.entries(redactor.json(values)).map(
    ([name, value]) => `${name} = ${JSON.stringify(value)}`,
  );
  return read.length > 0 ? `${guard} (${read.join(', ')})` : guard;
}

function groundsOf(edge: EdgeSelected, redactor: Redactor): string {
  switch (edge.route) {
    case 'guard':
      return traced(edge, redactor);
    case 'default':
      return 'no guard held';
    case 'join':
      return 'the join was met';
    case 'entry':
    case 'plain':
      return '';
    default:
      return `${edge.route}${troubleOf(edge)}`;
  }
}

/** The journal has control leave a group from the node that opened it. */
function originOf({ from, route }: EdgeSelected, groupsBySource: ReadonlyMap<string, string>): string {
  const leavesGroup = route === 'join' || route === 'on_partial_failure';
  const group = leavesGroup && groupsBySource.get(from[0] ?? '');
  return group ? `parallel group ${group}` : from.join(', ') || (route === 'entry' ? 'start' : '');
}

function stepCells(
  step: RunRecord['route'][number],
  groupsBySource: ReadonlyMap<string, string>,
  redactor: Redactor,
): string[] {
  if (step.type === 'group_open') return [step.from, step.heads.join(', '), `parallel group ${step.group}`];
  if (step.type === 'branch_end') {
    const line = step.group ? `branch ${(step.branch ?? 0) + 1} of ${step.group}` : 'the main line';
    return [line, '', `${step.status}${troubleOf(step)}`];
  }
  const declined = (step.declined ?? []).map((guard) => `not to ${guard.to}: ${traced(guard, redactor)}`);
  return [originOf(step, groupsBySource), step.to, [groundsOf(step, redactor), ...declined].join('\n')];
}

function routeRows({ route }: RunRecord, redactor: Redactor): Part[] {
  const groupsBySource = new Map(
    route.flatMap((step) => (step.type === 'group_open' ? [[step.from, step.group] as const] : [])),
  );
  const rows = (start: number, end?: number) =>
    route
      .slice(start, end)
      .map((step, at) =>
        textRow([`${start + at + 1}`, ...stepCells(step, groupsBySource, redactor)], redactor),
      );
  const leftOut = route.length - 2 * stepsAtEachEnd;
  if (leftOut <= 1) return rows(0);
  const gap = textRow(['…', '', '', `${leftOut} steps are left out. The journal has them all`], redactor);
  return [...rows(0, stepsAtEachEnd), gap, ...rows(route.length - stepsAtEachEnd)];
}

function loopRows(graph: Graph, record: RunRecord, redactor: Redactor): Part[] {
  return [...graph.loops, ...(graph.control?.cycles ?? [])].flatMap(({ id, maxIterations }) => {
    const loop = record.loops.get(id);
    if (!loop) return [];
    const unmet = record.status === 'suspended' ? 'not met yet' : 'not met';
    const passes = `${loop.passes}${maxIterations ? ` of at most ${maxIterations}` : ''}`;
    return [textRow([id, passes, loop.exited ? 'met' : unmet], redactor)];
  });
}

function evaluationRow(check: Evaluation, redactor: Redactor): Part {
  const verdict = check.holds ? `${marks.succeeded} holds` : `${marks.failed} does not hold`;
  const result = check.holds === null ? 'not checked' : verdict;
  const grounds = [traced(check, redactor), check.reason ?? ''].join('\n');
  return textRow([`${check.scope} ${check.target}`, check.metric, result, grounds], redactor);
}

export function flowSections(graph: Graph, record: RunRecord, redactor: Redactor): Section[] {
  return [
    {
      title: 'Loops',
      importance: 9,
      tableHead: tableHead(['Loop', 'Passes', 'Exit condition']),
      parts: loopRows(graph, record, redactor),
    },
    {
      title: 'Route taken',
      importance: 3,
      tableHead: tableHead(['Step', 'From', 'To', 'Why']),
      parts: routeRows(record, redactor),
    },
    {
      title: 'Evaluation',
      importance: 9,
      tableHead: tableHead(['Of', 'Metric', 'Result', 'Expected']),
      parts: record.evaluations.map((check) => evaluationRow(check, redactor)),
    },
  ];
}
