// What a gate pins in a graph with `jobs`, and what the jobs behind it verify. It reads no clock and no network.
//
// A job with an approved gate hands on a receipt, which lists its approvals and the digest of each hand-over that the
// job had received. A later job receives those same hand-overs, so it can tell whether they are still what was approved.
// A job's checkpoint records one digest of all that it received, so a re-run can tell whether its saved work still holds.
import { createHash } from 'node:crypto';
import { formatTime } from '../base/clock.js';
import { type Json, isObject } from '../base/json.js';
import { quotedList } from '../base/text.js';
import type { GivenApproval } from '../engine/ports.js';
import { type Address, parseAddress } from '../graph/address.js';
import type { Graph } from '../graph/model.js';
import { findAncestors } from '../graph/topology.js';
import type { Listed } from './handover/files.js';

/** What one job, or one leg of a job, has handed on. */
export interface Handed {
  job: string;
  leg?: number;
  ancestors: readonly string[];
  filesDigest: string;
  files: readonly Listed[];
  /** All that later work can read of its nodes. */
  values: Json;
}

/** Digests, by the name of the job or leg that handed the files and values on. */
export type Pinned = Record<string, { files: string; values: string }>;

/** `Issuer` is what it takes to find the requests again. */
export interface Receipt<Issuer = unknown> {
  version: 1;
  job: string;
  pinned: Pinned;
  approvals: GivenApproval[];
  issuer: Issuer;
}

const sortKeys = (_key: string, value: unknown): unknown =>
  isObject(value)
    ? Object.fromEntries(Object.entries(value as object).sort(([a], [b]) => (a < b ? -1 : 1)))
    : value;

const digest = (value: unknown): string =>
  createHash('sha256').update(JSON.stringify(value, sortKeys)).digest('hex');

const nameSource = ({ job, leg }: Handed): string => (leg === undefined ? job : `${job}[${leg}]`);

export function pinHanded(handed: readonly Handed[]): Pinned {
  return Object.fromEntries(
    handed.map((one) => [nameSource(one), { files: one.filesDigest, values: digest(one.values) }]),
  );
}

export const digestPinned = (pinned: Pinned): string => digest(pinned);

/** The request's texts and file hashes are left out, since the job's result has them. */
export function issueReceipt<Issuer>(
  job: string,
  pinned: Pinned,
  given: readonly GivenApproval[],
  issuer: Issuer,
): Receipt<Issuer> {
  const approvals = given.map(({ request: { node, round, at, expires_at }, decision, used }) => ({
    request: { node, round, at, expires_at, files: {} },
    decision,
    used,
  }));
  return { version: 1, job, pinned, approvals, issuer };
}

/** Returns undefined unless it is a receipt of that job, in the form that this release gives out. */
export function parseReceipt<Issuer>(json: Json | undefined, job: string): Receipt<Issuer> | undefined {
  if (!isObject(json) || json.version !== 1 || json.job !== job) return undefined;
  const isWhole = isObject(json.pinned) && isObject(json.issuer) && Array.isArray(json.approvals);
  return isWhole ? (json as unknown as Receipt<Issuer>) : undefined;
}

const nameGates = ({ approvals }: Receipt): string =>
  quotedList(approvals.map(({ request }) => request.node));

/** Says how what this job has received differs from what was approved. `ancestors` are those of the receipt's job. */
export function describeMismatch(
  receipt: Receipt,
  ancestors: readonly string[],
  handed: readonly Handed[],
): string | undefined {
  const now = pinHanded(handed.filter(({ job }) => ancestors.includes(job)));
  for (const source of new Set([...Object.keys(receipt.pinned), ...Object.keys(now)])) {
    const [approved, received] = [receipt.pinned[source], now[source]];
    if (approved?.files === received?.files && approved?.values === received?.values) continue;
    const what = approved?.files === received?.files ? 'outputs' : 'files';
    return `the job "${source}" has handed on other ${what} than those approved at ${nameGates(receipt)}`;
  }
  return undefined;
}

/**
 * Finds an approved path that a job beside the gate would replace. Only the gate's own job and those behind it may.
 * `handed` must be in dependency order.
 */
export function describeOverwrite(receipt: Receipt, handed: readonly Handed[]): string | undefined {
  const isPinned = (one: Handed) => Object.hasOwn(receipt.pinned, nameSource(one));
  const beside = handed.filter((one) => !isPinned(one) && ![one.job, ...one.ancestors].includes(receipt.job));
  if (beside.length === 0) return undefined;
  const approved = new Map(handed.filter(isPinned).flatMap(({ files }) => files.map((one) => [one[0], one])));
  for (const one of beside) {
    const replaced = one.files.find((listed) => {
      const original = approved.get(listed[0]);
      return (
        original && !(original[1] === 'folder' && listed[1] === 'folder') && original.join() !== listed.join()
      );
    });
    if (replaced)
      return `the job "${nameSource(one)}" would replace ${JSON.stringify(replaced[0])}, which was approved at ${nameGates(receipt)}`;
  }
  return undefined;
}

/** Whether the node at `later` comes after that at `earlier`. The items of one call run side by side. */
function comesAfter(root: Graph, later: Address, earlier: Address): boolean {
  const steps = parseAddress(earlier) ?? [];
  let graph: Graph | undefined = root;
  for (const [depth, { node, item }] of (parseAddress(later) ?? []).entries()) {
    const other = steps[depth];
    if (!graph || !other) return false;
    if (other.node !== node) return findAncestors(graph, node).has(other.node);
    if (other.item !== item) return false;
    graph = graph.nodes.get(node)?.call?.graph;
  }
  return false;
}

/**
 * `approvals` are those of one job. As between jobs, one does not expire once a gate after it has been approved, if all
 * the `waiting` nodes that are behind it are behind that gate too.
 */
export function describeExpiry(
  graph: Graph,
  approvals: readonly GivenApproval[],
  now: number,
  waiting: readonly Address[],
): string | undefined {
  const requests = approvals.map(({ request }) => request);
  const expired = requests.find(({ node, at, expires_at }) => {
    if (expires_at > now) return false;
    const guarded = waiting.filter((one) => comesAfter(graph, one, node));
    const later = requests.filter((other) => other.at > at && comesAfter(graph, other.node, node));
    return !later.some((gate) => guarded.every((one) => comesAfter(graph, one, gate.node)));
  });
  return expired && `the approval of "${expired.node}" expired at ${formatTime(expired.expires_at)}`;
}

/**
 * Returns the receipts whose expiry counts for a job. One is left out if a later gate job that has pinned it has a
 * receipt too, so that a long wait at the second gate does not undo the first.
 */
export function selectLatest<One extends Receipt>(receipts: readonly One[]): One[] {
  return receipts.filter(({ job }) => !receipts.some(({ pinned }) => Object.hasOwn(pinned, job)));
}

/** What a job's saved run has done to the world. */
export interface PastEffects {
  /** The side effects that have started, and when the last of them did. */
  tasks: readonly string[];
  lastStartedAt: number;
  inDoubt: readonly string[];
}

/**
 * Says why a job must not discard its saved run, if it must not. A side effect may run again only on a request that was
 * made after it, and approved. `guarding` are the receipts of the gates that all of the job's work is behind.
 */
export function describeRepeat(past: PastEffects, guarding: readonly Receipt[]): string | undefined {
  if (past.inDoubt.length > 0) return `it is in doubt about ${quotedList(past.inDoubt)}`;
  const isAskedAgain = ({ approvals }: Receipt) =>
    approvals.length > 0 && approvals.every(({ request }) => request.at > past.lastStartedAt);
  if (past.tasks.length === 0 || guarding.some(isAskedAgain)) return undefined;
  return `it has already run ${quotedList(past.tasks)}, and nobody has approved a repeat`;
}
