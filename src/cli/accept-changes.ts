// What `resume` does when the graph or the commit is not the one that the run last had.
import { type Posted, type PostedDecision, RequestHistory } from '../approval/decision-queue.js';
import { UserError } from '../base/errors.js';
import { quotedList } from '../base/text.js';
import { loadKeptGraph } from '../checkpoint/local/graph-record.js';
import type { RunFolder } from '../checkpoint/local/run-folder.js';
import type { RunEvent } from '../engine/events.js';
import type { RunRecord } from '../engine/record.js';
import { type Address, findAllNodes, withoutItems } from '../graph/address.js';
import type { Graph } from '../graph/model.js';
import { compareForResume } from '../session/graph-changes.js';
import { localUser } from '../session/decisions.js';

export type GraphChange = Extract<RunEvent, { type: 'graph_change' }>;

interface StoredRun {
  folder: RunFolder;
  events: readonly RunEvent[];
  record: RunRecord;
  /** The postings that the run has yet to use. */
  unused: readonly Posted[];
}

interface Present {
  graph: Graph;
  hash: string;
  commit: string | null;
}

const short = (commit: string | null) => commit?.slice(0, 7) ?? 'none';

/** Refuses a run whose graph or commit has changed, and names the flag. The session refuses one that has ended. */
export function refuseChanges({ runId, origin, isFinished }: RunRecord, { hash, commit }: Present): void {
  if (isFinished || (hash === origin.graph_hash && commit === origin.commit)) return;
  const cause =
    hash === origin.graph_hash
      ? `it began at commit ${short(origin.commit)}, and this is ${short(commit)}`
      : `the graph ${origin.file} has changed since it began`;
  throw new UserError(`run ${runId} cannot be resumed: ${cause}. To carry on even so, add --accept-changes`);
}

function compareWithRecorded({ folder, events, record }: StoredRun, { graph, hash }: Present): Address[] {
  if (hash === record.origin.graph_hash) return [];
  const before = loadKeptGraph(folder, record.origin.graph_hash);
  if (before) return compareForResume(before, graph, events);
  throw new UserError(
    `run ${record.runId} cannot accept changes: it has no copy of its graph to compare with, as an earlier ` +
      `version of graphgate kept none. Put ${record.origin.file} back as it was, or start a new run`,
  );
}

/**
 * Returns the event that accepts what has changed, or undefined if nothing has. Throws a UserError if the run cannot
 * carry on with it. Nodes share their files, so an edit to any of them, like another commit, may change what is shipped.
 * Every gate then asks again.
 */
export function acceptChanges(run: StoredRun, present: Present): GraphChange | undefined {
  const { origin, isFinished } = run.record;
  const { hash, commit } = present;
  const hasMoved = commit !== origin.commit;
  if (isFinished || (hash === origin.graph_hash && !hasMoved)) return undefined;
  const nodes = compareWithRecorded(run, present);
  const outdated = hasMoved || nodes.length > 0 ? findAllNodes(present.graph, ({ gate }) => gate) : [];
  const gates = outdated.map(({ address }) => address);
  const causes = [
    ...(nodes.length > 0 ? [`${quotedList(nodes)} ${nodes.length === 1 ? 'has' : 'have'} changed`] : []),
    ...(hasMoved ? [`HEAD has moved from ${short(origin.commit)} to ${short(commit)}`] : []),
  ];
  // An approval of a request that has been made ends with that request. Any other would answer the next one.
  const isEarly = (posted: PostedDecision) =>
    isApprovalOf(gates, posted) &&
    (posted.round === undefined || posted.round > latestRound(run.record, posted.gate));
  return {
    type: 'graph_change',
    graph_hash: hash,
    commit,
    nodes,
    gates,
    reason: causes.join(', and ') || 'no node has changed',
    by: [localUser()],
    used: run.unused.filter((posted) => 'gate' in posted && isEarly(posted)).map(({ id }) => id),
    at: Date.now(),
  };
}

/** Says what was accepted, and which of the approvals that were `unused` before it no longer count. */
export function describeAcceptance({ reason, gates }: GraphChange, unused: readonly Posted[]): string {
  const dropped = unused.flatMap((posted) =>
    'gate' in posted && isApprovalOf(gates, posted) ? posted.gate : [],
  );
  const lines = [...new Set(dropped)].map(
    (gate) => `The unused approval of "${gate}" was given before this change, so it does not count.`,
  );
  return [`Changes accepted: ${reason}`, ...lines].join('\n');
}

function isApprovalOf(gates: readonly string[], { gate, decision }: PostedDecision): boolean {
  return decision.status === 'approved' && gates.includes(withoutItems(gate));
}

function latestRound({ nodes }: RunRecord, gate: string): number {
  return nodes.get(gate)?.request?.round ?? 0;
}

/** Whether the gate's latest request was made before a change that makes it ask again. */
export function isAskingAgain(events: readonly RunEvent[], gate: string): boolean {
  const asked = events.findLastIndex((event) => event.type === 'gate_request' && event.node === gate);
  const outdates = (event: RunEvent) =>
    event.type === 'graph_change' && event.gates.includes(withoutItems(gate));
  return asked >= 0 && events.slice(asked).some(outdates);
}

/**
 * A request that replaces another takes no flag that is older than itself. An `--approve` that is given after the
 * change is meant for that request, so it names it.
 */
export function aimAtNextRequest(flag: PostedDecision, events: readonly RunEvent[]): PostedDecision {
  if (flag.decision.status !== 'approved' || !isAskingAgain(events, flag.gate)) return flag;
  return { ...flag, round: new RequestHistory(events).currentRound(flag.gate) + 1 };
}
