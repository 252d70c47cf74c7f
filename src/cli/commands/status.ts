import { type Posted, RequestHistory } from '../../approval/decision-queue.js';
import type { Holder } from '../../checkpoint/local/hold.js';
import { Inbox } from '../../checkpoint/local/inbox.js';
import { revisited } from '../../checkpoint/local/revisits.js';
import { RunFolder } from '../../checkpoint/local/run-folder.js';
import type { WorkRecord } from '../../engine/node-record.js';
import { RunRecord } from '../../engine/record.js';
import { runDocument } from '../../report/document.js';
import { waitingRequests } from '../../report/request-text.js';
import { compensationsOf, itemTally } from '../../report/tally.js';
import { Redactor } from '../../secrets/redactor.js';
import { learnSecrets } from '../../session/resuming.js';
import { gateSteps, nextSteps } from '../next-steps.js';
import { printRunDocument, printText } from '../output.js';
import { describeLateRejection, usablePostings } from '../postings.js';

export interface StatusOptions {
  stateDir: string;
  run?: string;
  json?: boolean;
}

function headline(record: RunRecord, holder: Holder | undefined, redactor: Redactor): string {
  const name = `${record.name}, run ${record.runId}`;
  if (record.status)
    return `${name}: ${record.status}${record.reason ? `:\n  ${redactor.text(record.reason)}\n` : ''}`;
  return `${name}: ${holder ? `running, as process ${holder.pid}` : 'crashed: its process went before it ended'}`;
}

function nodeLines(record: RunRecord, isLive: boolean, redactor: Redactor): string[] {
  const width = [...record.nodes.keys()].reduce((most, id) => Math.max(most, id.length), 0);
  const standing = ({ status, reason }: WorkRecord): string =>
    `${status === 'running' && !isLive ? 'cut off' : status}${reason ? `: ${redactor.text(reason)}` : ''}`;
  return [...record.nodes].flatMap(([id, node]) => [
    `  ${id.padEnd(width)}  ${standing(node)}${node.items ? ` (${itemTally(node.items)})` : ''}`,
    ...compensationsOf(id, node).map(([task, work]) => `    ${task}  ${standing(work)}`),
  ]);
}

export async function status(options: StatusOptions): Promise<void> {
  const folder = RunFolder.find(options.stateDir, options.run);
  // Looked for on both sides of the reading, so that a run which ends or resumes meanwhile is not called crashed.
  const before = folder.hold.holder();
  const { events } = await folder.readJournal();
  const holder = before ?? folder.hold.holder();
  const facts = folder.facts();
  const record = RunRecord.of(events);
  const redactor = new Redactor();
  learnSecrets(events, redactor);
  if (options.json)
    return printRunDocument({
      ...runDocument(record, redactor),
      status: record.status ?? (holder ? 'running' : 'crashed'),
    });

  const history = new RequestHistory(events);
  const postings = usablePostings(
    events,
    revisited(facts.revisits, record),
  )(new Inbox<Posted>(folder.path).collect()).filter((one) => 'gate' in one);
  const unused = postings.filter((one) => history.canAnswer(one));
  const revoked = new Set(postings.filter((one) => history.revokes(one)).map(({ gate }) => gate));
  const isOpen = (gate: string): boolean =>
    !unused.some((one) => one.gate === gate) && (record.node(gate).request?.expires_at ?? 0) > Date.now();
  const open = record.waiting().filter(isOpen);
  const place = { stateDir: options.stateDir, run: folder.id, gates: new Map(facts.gates) };
  const lines = [
    headline(record, holder, redactor),
    ...nodeLines(record, holder !== undefined, redactor),
    ...[...record.loops].map(
      ([id, { passes, exited }]) => `  loop ${id}: ${exited ? 'exited after' : 'at'} pass ${passes}`,
    ),
    ...waitingRequests(record, redactor),
    '',
    ...unused.map(({ gate, decision }) => `Recorded and not used yet: "${gate}" is ${decision.status}.`),
    ...[...revoked].map((gate) =>
      record.status === 'succeeded'
        ? describeLateRejection(gate)
        : `The approval of "${gate}" was taken back, so no further side effect behind it will start.`,
    ),
    ...(holder ? open.flatMap((gate) => gateSteps(gate, place)) : nextSteps(record, place, open)),
  ];
  printText(lines.join('\n').trimEnd());
}
