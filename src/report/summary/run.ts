// The job summary of a run.
import prettyMs from 'pretty-ms';
import { type Json, asText, isObject } from '../../base/json.js';
import type { GateDecided, RunEvent, RunStatus } from '../../engine/events.js';
import type { NodeRecord } from '../../engine/node-record.js';
import type { RunRecord } from '../../engine/record.js';
import { type Graph, type NodeId, nodeOf } from '../../graph/model.js';
import type { Redactor } from '../../secrets/redactor.js';
import { diagramBlock } from '../diagram/mermaid.js';
import { redactedText, tableHead, tableRow } from '../markdown.js';
import { describeStandingFailures, nodeTally } from '../tally.js';
import { marks, shown, textRow } from './cells.js';
import { contained } from './contained.js';
import { flowSections } from './flow-sections.js';
import { type Part, page, summaryBytes } from './page.js';
import { timeline } from './timeline.js';
import { workSections } from './work-sections.js';

/** What a re-run of the job would do, or why it would be refused. */
export type Rerun = 'starts over' | 'resumes' | { obstacle: string };

const nextSteps: Record<RunStatus, string> = {
  succeeded: 'Nothing is left to do.',
  failed: 'Fix the cause, then re-run the job. The graph will start from the beginning.',
  rejected:
    'Deal with the reason for the rejection, then push a change or re-run the job. It will need new approvals.',
  expired: 'The gate was not approved in time. Re-run the job to start from the beginning and ask again.',
  exhausted:
    'A loop spent its budget before its exit condition held. Fix the cause or raise the budget, then re-run the job to start from the beginning.',
  superseded: 'A newer commit or run has taken the place of this one. Give any approval there.',
  suspended:
    'Answer the request on the pull request or issue. The wake workflow then re-runs this job, or you can press Re-run. The run is saved, and the job gave its runner back.',
  cancelled: 'Check what the cancelled nodes left half done, then re-run the job.',
};

const resumingSteps: Partial<Record<RunStatus, string>> = {
  failed:
    'Fix the cause, then re-run the job. It carries on from its checkpoint, and repeats only setup nodes and what did not succeed.',
  cancelled:
    'Re-run the job to carry on from its checkpoint. It asks before repeating a side effect that was cut off.',
};

function elapsed({ startedAt, endedAt }: Pick<NodeRecord, 'startedAt' | 'endedAt'>): string {
  return startedAt === undefined || endedAt === undefined ? '' : prettyMs(Math.max(0, endedAt - startedAt));
}

function nextStep(status: RunStatus, rerun: Rerun, redactor: Redactor): string {
  if (typeof rerun === 'string') return (rerun === 'resumes' && resumingSteps[status]) || nextSteps[status];
  return `Check what this run has done already, then start a new workflow run. A re-run would be refused, since ${shown(rerun.obstacle, redactor)}.`;
}

function lead(record: RunRecord, redactor: Redactor, rerun: Rerun): string {
  const status = record.status ?? 'failed';
  const failures = describeStandingFailures(record);
  return [
    `## ${marks[status]} ${shown(record.name, redactor)}: ${status}`,
    ...(record.reason ? [`> ${shown(record.reason, redactor)}`] : []),
    nextStep(status, rerun, redactor).replace(/^[^.]*\./, '**$&**'),
    ...(failures ? [`**Already gone wrong:** ${shown(failures, redactor)}`] : []),
    `Nodes: ${nodeTally(record)}. Time: ${elapsed(record)}. Run: ${shown(record.runId, redactor)}.`,
  ].join('\n\n');
}

function diagram(graph: Graph, record: RunRecord, redactor: Redactor): Part {
  const markdown = diagramBlock(graph, {
    statusOf: (id) => record.node(id).status,
    redact: (text) => redactor.text(text),
  });
  return { name: 'the diagram', markdown };
}

function row(graph: Graph, id: NodeId, node: NodeRecord, redactor: Redactor): string {
  const allowed = node.status === 'failed' && nodeOf(graph, id).allowFailure;
  return tableRow([
    shown(id, redactor),
    `${marks[node.status]} ${node.status}${allowed ? ' (allowed)' : ''}${node.visits > 1 ? `, visit ${node.visits}` : ''}`,
    elapsed(node),
    String(node.attempts || ''),
    shown(node.reason ?? '', redactor, 300),
  ]);
}

function utc(time: number | string): string {
  return new Date(time).toISOString().replace(/T(.{8}).*/, ' $1 UTC');
}

function decisionRow({ node, decision }: GateDecided, redactor: Redactor): Part {
  const { status, by, at, reason, fields } = decision;
  const values = Object.entries(fields).map(([name, value]) => `${name}=${asText(redactor.json(value))}`);
  const markdown = tableRow([
    shown(node, redactor),
    `${marks[status === 'approved' ? 'succeeded' : status]} ${status}`,
    shown(by.join(', '), redactor),
    utc(at),
    shown(reason ?? '', redactor),
    shown(values.join('\n'), redactor),
  ]);
  return { name: redactedText(node, redactor), markdown };
}

function waitingRow(id: NodeId, { status, request }: NodeRecord, redactor: Redactor): string | undefined {
  if (status !== 'waiting' || !request) return undefined;
  return tableRow([shown(id, redactor), shown(request.message ?? '', redactor), utc(request.expires_at)]);
}

function doubtRows(record: RunRecord, redactor: Redactor): Part[] {
  return record.unsure().map((task) => {
    const reason = record.doubts.get(task)?.reason ?? 'it was cut off, so a re-run asks what to do';
    return textRow([task, reason, `/retry ${task} or /assume-done ${task}`], redactor);
  });
}

function outputRows(graph: Graph, record: RunRecord, redactor: Redactor): Part[] {
  const byKey = ([id, output]: [NodeId, Json]): [string, Json][] => {
    // What a gate puts out is under Decisions.
    if (nodeOf(graph, id).gate) return [];
    if (isObject(output)) return Object.entries(output).map(([key, value]) => [`${id}.${key}`, value]);
    return output === null ? [] : [[id, output]];
  };
  const values = record.outputs
    ? Object.entries(record.outputs)
    : Object.entries(record.nodeOutputs()).flatMap(byKey);
  return values.map(([name, value]) => {
    const redacted = redactor.json(value);
    return textRow([name, typeof redacted === 'string' ? redacted : JSON.stringify(redacted)], redactor);
  });
}

export function runSummary(
  graph: Graph,
  record: RunRecord,
  redactor: Redactor,
  rerun: Rerun = 'starts over',
  events: readonly RunEvent[] = [],
): string {
  const perNode = (view: (id: NodeId, node: NodeRecord) => string | false | undefined): Part[] =>
    [...record.nodes].flatMap(([id, node]) => {
      const markdown = view(id, node);
      return markdown ? [{ name: redactedText(id, redactor), markdown }] : [];
    });
  const rows = perNode((id, node) => row(graph, id, node, redactor));
  const summaries = perNode(
    (id, { summary }) =>
      summary?.trim() && `#### ${shown(id, redactor)}\n\n${contained(redactedText(summary, redactor))}`,
  );
  const nodeColumns = tableHead(['Node', 'Status', 'Time', 'Attempts', 'Reason']);
  const outputColumns = tableHead(['Name', 'Value']);
  const sections = [
    {
      title: 'Waiting',
      importance: 11,
      tableHead: tableHead(['Gate', 'Message', 'Expires']),
      parts: perNode((id, node) => waitingRow(id, node, redactor)),
    },
    {
      title: 'In doubt',
      importance: 12,
      tableHead: tableHead(['Node', 'Why', 'Once asked, comment']),
      parts: rerun === 'resumes' ? doubtRows(record, redactor) : [],
    },
    {
      title: 'Decisions',
      importance: 10,
      tableHead: tableHead(['Gate', 'Decision', 'By', 'When', 'Reason', 'Fields']),
      parts: record.decisions.map((decided) => decisionRow(decided, redactor)),
    },
    { title: 'Graph', importance: 5, parts: [diagram(graph, record, redactor)] },
    { title: 'Nodes', importance: 4, tableHead: nodeColumns, parts: rows },
    { title: 'Timeline', importance: 3, parts: timeline(events, redactor) },
    ...workSections(graph, record, redactor),
    ...flowSections(graph, record, redactor),
    { title: 'Outputs', importance: 2, tableHead: outputColumns, parts: outputRows(graph, record, redactor) },
    { title: 'From the nodes', importance: 1, parts: summaries },
  ];
  return page(lead(record, redactor, rerun), sections, summaryBytes);
}
