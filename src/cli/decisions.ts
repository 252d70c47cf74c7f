// Decisions as people give them on the command line, and which of those in a run's inbox still count.
// `askedAgain` holds the gates that may be visited again, and so may have a use for more flags.
import { randomUUID } from 'node:crypto';
import type { Posted, PostedDecision } from '../approval/decision-queue.js';
import { UserError } from '../base/errors.js';
import type { JsonObject } from '../base/json.js';
import { didYouMean, quotedList } from '../base/text.js';
import { Inbox, type RunFolder } from '../checkpoint/local/run-folder.js';
import type { RunEvent } from '../engine/events.js';
import type { RunRecord } from '../engine/record.js';
import { resolveFields } from '../graph/declarations.js';
import { type Graph, type NodeId, type Policy, listGates } from '../graph/model.js';

/** The values of a repeatable `NAME=VALUE` option. */
export type Pairs = [key: string, value: string][];

/** The fields that each gate asks for. */
export type Gates = ReadonlyMap<NodeId, Policy['fields']>;

export interface Choice {
  gate: string;
  status: 'approved' | 'rejected';
}

export interface DecisionOptions {
  /** Every `--approve` and `--reject`, in the order given. */
  choices?: Choice[];
  field?: Pairs;
  suspend?: boolean;
}

export function gateFields(graph: Graph): Gates {
  return new Map([...listGates(graph)].map(([id, { policy }]) => [id, policy.fields]));
}

export function localUser(): string {
  return process.env.USER || process.env.USERNAME || 'local';
}

export function findGate(gates: Gates, name: string): [NodeId, Policy['fields']] {
  const fields = gates.get(name);
  if (fields) return [name, fields];
  const found = [...gates].find(([id]) => id.toLowerCase() === name.toLowerCase());
  if (found) return found;
  const known = gates.size > 0 ? `its gates are ${quotedList([...gates.keys()], 20)}` : 'it has no gates';
  throw new UserError(`the graph has no gate "${name}": ${didYouMean(name, gates) ?? known}`);
}

export function localDecision(
  gates: Gates,
  { gate: name, status }: Choice,
  { given = {}, reason }: { given?: JsonObject; reason?: string } = {},
): PostedDecision {
  const [id, fields] = findGate(gates, name);
  const { values, problems } = resolveFields(status === 'approved' ? fields : [], given);
  if (problems.length > 0)
    throw new UserError(`cannot decide "${id}": ${problems.join('; ')}. Use --field NAME=VALUE`);
  const by = [localUser()];
  const decision = { status, by, reason: reason || null, fields: values, at: new Date().toISOString() };
  return { id: randomUUID(), gate: id, decision };
}

/** Each `--field` goes to the approved gates that declare it. */
export function decisionsFromFlags(
  gates: Gates,
  { choices = [], field = [] }: DecisionOptions,
): PostedDecision[] {
  const unused = new Set(field.map(([name]) => name));
  const decisions = choices.map((choice) => {
    const declared = choice.status === 'approved' ? findGate(gates, choice.gate)[1] : [];
    const own = field.filter(([name]) =>
      declared.some((one) => one.name.toLowerCase() === name.toLowerCase()),
    );
    for (const [name] of own) unused.delete(name);
    return localDecision(gates, choice, { given: Object.fromEntries(own) });
  });
  if (unused.size > 0)
    throw new UserError(`no gate given to --approve has the field ${quotedList([...unused])}`);
  return decisions;
}

export function refuseUndecided(gates: Gates, decisions: readonly PostedDecision[]): void {
  const decided = new Set(decisions.map(({ gate }) => gate));
  const open = [...gates.keys()].filter((id) => !decided.has(id));
  if (open.length === 0) return;
  throw new UserError(
    `nobody can decide ${quotedList(open, 20)}, so nothing was run. ` +
      `Use a terminal, or add --approve ${open[0]}, --reject ${open[0]} or --suspend`,
  );
}

/**
 * Returns a filter that drops the postings which the journal has used or a later command has replaced. It also drops
 * leftover flags for a gate that was approved, since those must not renew the approval.
 */
export function createPostingFilter(
  events: readonly RunEvent[],
  askedAgain: ReadonlySet<NodeId>,
): (postings: Posted[]) => Posted[] {
  const spent = new Set(events.flatMap((event) => ('used' in event ? event.used : [])));
  const endedAt = events.findLast(({ type }) => type === 'run_end')?.at ?? 0;
  const approved = new Set(
    events.flatMap((event) =>
      event.type === 'node_end' && event.status === 'succeeded' && event.at <= endedAt ? [event.node] : [],
    ),
  );
  const isSpare = (posted: Posted): boolean =>
    'gate' in posted &&
    posted.round === undefined &&
    !askedAgain.has(posted.gate) &&
    approved.has(posted.gate) &&
    Date.parse(posted.decision.at) <= endedAt;
  return (postings) => {
    for (const id of postings.flatMap(({ replaces = [] }) => replaces)) spent.add(id);
    return postings.filter((posted) => !spent.has(posted.id) && !isSpare(posted));
  };
}

/** Reads the postings in a run's inbox that can still be used. */
export function readUnusedPostings(
  folder: RunFolder,
  events: readonly RunEvent[],
  askedAgain: ReadonlySet<NodeId>,
): Posted[] {
  return createPostingFilter(events, askedAgain)(new Inbox<Posted>(folder.path).collect());
}

/**
 * A command's flags for a gate withdraw the `--approve` flags that earlier commands left unused.
 * Otherwise `resume --approve`, after a run that failed before it asked, would approve two visits.
 */
export function replacingEarlierFlags(flag: PostedDecision, unused: readonly Posted[]): PostedDecision {
  const earlier = unused.filter(
    (other) =>
      'gate' in other &&
      other.gate === flag.gate &&
      other.round === undefined &&
      other.decision.status === 'approved',
  );
  return earlier.length > 0 ? { ...flag, replaces: earlier.map(({ id }) => id) } : flag;
}

export function describeLateRejection(gate: NodeId): string {
  return `"${gate}" was rejected after its approval, too late to stop anything.`;
}

/** Whether a resume would take up what the run left unfinished when it ended. */
export function isReopenable({ status }: RunRecord): boolean {
  return status === 'failed' || status === 'cancelled';
}

/** Returns how the gate was settled if it has no use for this flag, and otherwise undefined. */
export function findSettlement(
  { gate, decision }: PostedDecision,
  record: RunRecord,
  askedAgain: ReadonlySet<NodeId>,
): string | undefined {
  if (askedAgain.has(gate)) return undefined;
  const { status, request } = record.node(gate);
  const hasLapsed = request !== undefined && request.expires_at <= Date.now();
  // An approved gate asks again if its approval has expired or its files have changed. A rejection is accepted only
  // in the first case, where it is certain to be heard.
  const mayRenew = hasLapsed || decision.status === 'approved';
  if (status === 'succeeded') return isReopenable(record) && mayRenew ? undefined : 'approved';
  if (status === 'skipped') return isReopenable(record) ? undefined : status;
  if (status === 'rejected' || status === 'expired') return status;
  return status === 'running'
    ? record.decisions.findLast(({ node }) => node === gate)?.decision.status
    : undefined;
}
