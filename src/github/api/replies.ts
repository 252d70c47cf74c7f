// GitHub's replies, cut down to what we use. Times are milliseconds, in whole seconds.
// Only what a decision rests on is required; the rest may be absent.
import { z } from 'zod';

const time = z.string().transform(Date.parse).pipe(z.number());
const orElse = <T, F>(schema: z.ZodType<T>, fallback: F) =>
  schema.nullish().transform((value) => value ?? fallback);
const text = orElse(z.string(), '');

export const account = z
  .object({ login: z.string(), type: text })
  .transform(({ login, type }) => ({ login, bot: type === 'Bot' }));
export type User = z.output<typeof account>;

/** GitHub gives a deleted user as null, or as the shared account `ghost`. */
const author = account.nullish().transform((user) => (user && user.login !== 'ghost' ? user : null));
const state = z.enum(['open', 'closed']);
const branch = z.object({ sha: z.string(), ref: text, repo: z.object({ full_name: z.string() }).nullish() });

export const pullRequest = z
  .object({
    number: z.number(),
    state,
    merged: orElse(z.boolean(), false),
    user: author,
    head: branch,
    base: branch,
    created_at: time,
    updated_at: time.nullish(),
    closed_at: orElse(time, null),
    html_url: text,
  })
  .transform((pull) => ({
    number: pull.number,
    state: pull.state,
    merged: pull.merged,
    user: pull.user,
    headSha: pull.head.sha,
    headRef: pull.head.ref,
    // The head repository is null once its fork is deleted.
    fork: !pull.head.repo || pull.head.repo.full_name !== pull.base.repo?.full_name,
    createdAt: pull.created_at,
    updatedAt: pull.updated_at ?? pull.created_at,
    closedAt: pull.closed_at,
    url: pull.html_url,
  }));
export type PullRequest = z.output<typeof pullRequest>;

export const issue = z
  .object({
    number: z.number(),
    state,
    title: text,
    body: text,
    user: author,
    pull_request: z.object({}).nullish(),
    created_at: time,
    updated_at: orElse(time, null),
    closed_at: orElse(time, null),
    html_url: text,
  })
  .transform(({ pull_request, created_at, updated_at, closed_at, html_url, ...same }) => ({
    ...same,
    isPullRequest: Boolean(pull_request),
    createdAt: created_at,
    updatedAt: updated_at ?? created_at,
    closedAt: closed_at,
    url: html_url,
  }));
export type Issue = z.output<typeof issue>;

export const comment = z
  .object({
    id: z.number(),
    body: text,
    user: author,
    issue_url: z.string(),
    created_at: time,
    updated_at: time,
    html_url: text,
  })
  .transform(({ issue_url, created_at, updated_at, html_url, ...same }) => ({
    ...same,
    /** The number of its issue or pull request. */
    thread: Number(issue_url.split('/').at(-1)),
    createdAt: created_at,
    updatedAt: updated_at,
    url: html_url,
  }));
export type Comment = z.output<typeof comment>;

export const review = z
  .object({
    id: z.number(),
    node_id: text,
    /** APPROVED, CHANGES_REQUESTED, COMMENTED or DISMISSED. */
    state: z.string(),
    body: text,
    user: author,
    commit_id: orElse(z.string(), null),
    submitted_at: orElse(time, null),
    html_url: text,
  })
  .transform(({ node_id, commit_id, submitted_at, html_url, ...same }) => ({
    ...same,
    nodeId: node_id,
    commit: commit_id,
    submittedAt: submitted_at,
    url: html_url,
  }));
export type Review = z.output<typeof review> & { submittedAt: number };

/** GraphQL reports a failure as a success without the node. */
export const reviewEdited = z
  .object({ data: z.object({ node: z.object({ lastEditedAt: z.string().nullable() }) }) })
  .transform(({ data }) => data.node.lastEditedAt !== null);

const commitStatus = z
  .object({
    state: z.enum(['pending', 'success', 'failure', 'error']),
    context: z.string(),
    description: text,
    target_url: text,
  })
  .transform(({ target_url, ...same }) => ({ ...same, url: target_url }));
export type CommitStatus = z.output<typeof commitStatus>;

export const permission = z
  .object({ permission: z.enum(['admin', 'write', 'read', 'none']) })
  .transform((reply) => reply.permission);
export type Permission = z.output<typeof permission>;

export const team = z.object({ slug: z.string(), name: text });
export type Team = z.output<typeof team>;

export const activeMembership = z
  .object({ state: z.string() })
  .transform((reply) => reply.state === 'active');

const progress = { status: text, conclusion: orElse(z.string(), null), head_sha: text, html_url: text };

export const workflowRun = z
  .object({
    id: z.number(),
    ...progress,
    run_attempt: orElse(z.number(), 1),
    event: text,
    head_branch: text,
    actor: author,
    triggering_actor: author,
    pull_requests: z.array(z.object({ number: z.number() })).nullish(),
    created_at: time,
    run_started_at: time.nullish(),
  })
  .transform((run) => ({
    id: run.id,
    attempt: run.run_attempt,
    status: run.status,
    conclusion: run.conclusion,
    event: run.event,
    headSha: run.head_sha,
    headBranch: run.head_branch,
    actor: run.actor,
    triggeringActor: run.triggering_actor,
    /** Empty for a pull request from a fork. */
    pullRequests: run.pull_requests?.map(({ number }) => number) ?? [],
    createdAt: run.created_at,
    /** When this attempt began. */
    startedAt: run.run_started_at ?? run.created_at,
    url: run.html_url,
  }));
export type WorkflowRun = z.output<typeof workflowRun>;

export const job = z
  .object({
    id: z.number(),
    name: z.string(),
    ...progress,
    run_id: z.number(),
    run_attempt: orElse(z.number(), 1),
    runner_name: orElse(z.string(), null),
  })
  .transform(({ run_id, run_attempt, runner_name, head_sha, html_url, ...same }) => ({
    ...same,
    runId: run_id,
    attempt: run_attempt,
    runnerName: runner_name,
    headSha: head_sha,
    url: html_url,
  }));
export type Job = z.output<typeof job>;

export const pages = {
  accounts: z.array(account),
  issues: z.array(issue),
  comments: z.array(comment),
  reviews: z.array(review),
  commits: z.array(z.object({ sha: z.string() }).transform(({ sha }) => sha)),
  statuses: z.array(commitStatus),
  jobs: z.object({ jobs: z.array(job) }).transform((reply) => reply.jobs),
};

export const ignored = z.unknown();
