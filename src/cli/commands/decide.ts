// `approve` and `reject`.
import type { Posted, PostedDecision } from '../../approval/decision-queue.js';
import { RunRecord } from '../../engine/record.js';
import type { NodeId } from '../../graph/model.js';
import { Refusal } from '../../graph/refusal.js';
import { Inbox } from '../../store/folder/inbox.js';
import { revisited } from '../../store/folder/revisits.js';
import { RunFolder } from '../../store/folder/run-folder.js';
import type { Pairs } from '../arguments.js';
import { type Choice, localDecision } from '../decisions.js';
import { commandFor } from '../next-steps.js';
import { overruling, settlementOf, usablePostings } from '../postings.js';

export interface DecideOptions {
  stateDir: string;
  run?: string;
  reason?: string;
  field?: Pairs;
}

function refuseIfClosed(posted: PostedDecision, record: RunRecord, askedAgain: ReadonlySet<NodeId>): void {
  const { gate } = posted;
  if (record.status === 'succeeded') throw new Refusal(`run ${record.runId} has already succeeded`);
  if (record.isOver) throw new Refusal(`run ${record.runId} is over: it ended as ${record.status}`);
  const settlement = settlementOf(posted, record, askedAgain);
  if (settlement) throw new Refusal(`"${gate}" is already ${settlement}`);
  const { status, request } = record.node(gate);
  if (status === 'waiting' && request && request.expires_at <= Date.now())
    throw new Refusal(`"${gate}" expired at ${new Date(request.expires_at).toISOString()}`);
}

export async function decide(choice: Choice, options: DecideOptions): Promise<void> {
  const folder = RunFolder.find(options.stateDir, options.run);
  const { events } = await folder.readJournal();
  const facts = folder.facts();
  const record = RunRecord.of(events);
  const askedAgain = revisited(facts.revisits, record);
  const gates = new Map(facts.gates);
  const given = Object.fromEntries(options.field ?? []);
  const decision = localDecision(gates, choice, { given, reason: options.reason });
  const { gate } = decision;
  refuseIfClosed(decision, record, askedAgain);

  const inbox = new Inbox<Posted>(folder.path);
  const unused = usablePostings(events, askedAgain)(inbox.collect());
  const posted = overruling(decision, unused, askedAgain);
  inbox.post([posted]);

  console.log(`Recorded for run ${folder.id}: "${gate}" is ${choice.status}.`);
  if (posted.replaces) console.log('This withdraws the approval that had not been used yet.');
  else if (unused.some((other) => 'gate' in other && other.gate === gate))
    console.log('An earlier decision for this gate has not been used yet, and comes first.');
  const resume = commandFor('resume', { stateDir: options.stateDir, run: folder.id });
  console.log(
    folder.hold.holder()
      ? `The run is live and will pick it up. If it has just suspended: ${resume}`
      : `To carry on: ${resume}`,
  );
}
