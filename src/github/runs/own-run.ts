// What the runner tells us of the workflow run, before any call to the API.
import { type Json, type JsonObject, isObject } from '../../base/json.js';
import type { Origin } from '../threads/marker.js';

export interface EventThread {
  number: number;
  isPull: boolean;
  closed: boolean;
  author?: string;
  /** A comment's event does not have it. */
  head?: { sha: string; fromFork: boolean };
  /** The branch that the pull request would be merged into. A comment's event does not have it either. */
  base?: string;
}

export interface OwnRun {
  origin: Origin;
  repository: string;
  apiUrl: string;
  /** Of this attempt's log. */
  url: string;
  sha: string;
  /** For a run that a comment started, the commit that it checked out. */
  checkout?: string;
  /** A re-run keeps the original one. */
  actor: string;
  thread?: EventThread;
  /** Absent when the event does not say. */
  eventAt?: number;
  /** How many days GitHub keeps this run. Absent when the runner does not say. */
  retentionDays?: number;
}

function valueAt(value: Json | undefined, path: string): Json | undefined {
  return path.split('.').reduce((owner, key) => (isObject(owner) ? owner[key] : undefined), value);
}

function textAt(value: Json | undefined, path: string): string | undefined {
  const found = valueAt(value, path);
  return typeof found === 'string' && found ? found : undefined;
}

function threadOf(event: Json | undefined): EventThread | undefined {
  const pull = valueAt(event, 'pull_request');
  const subject = pull ?? valueAt(event, 'issue');
  const number = valueAt(subject, 'number');
  if (typeof number !== 'number') return undefined;
  const sha = textAt(pull, 'head.sha');
  const fromFork = textAt(pull, 'head.repo.full_name') !== textAt(pull, 'base.repo.full_name');
  return {
    number,
    isPull: Boolean(pull ?? valueAt(subject, 'pull_request')),
    closed: textAt(subject, 'state') === 'closed',
    author: textAt(subject, 'user.login'),
    head: sha ? { sha, fromFork } : undefined,
    base: textAt(pull, 'base.ref'),
  };
}

/** The latest of them, since an edit or a dismissal comes long after the thing was written. */
const eventTimes = [
  'comment.created_at',
  'comment.updated_at',
  'review.submitted_at',
  'pull_request.updated_at',
  'issue.updated_at',
];

function timeOf(event: Json | undefined): number | undefined {
  const times = eventTimes.map((path) => Date.parse(textAt(event, path) ?? '')).filter(Number.isFinite);
  return times.length > 0 ? Math.max(...times) : undefined;
}

/** `github` is the context of that name. */
export function ownRun(github: JsonObject): OwnRun {
  const text = (name: string) => textAt(github, name) ?? '';
  const workflowRun = Number(text('run_id')) || 0;
  const attempt = Number(text('run_attempt')) || 1;
  const retentionDays = Number(github.retention_days);
  const server = text('server_url') || 'https://github.com';
  return {
    origin: { workflowRun, attempt, job: text('job'), ref: text('ref') },
    repository: text('repository'),
    apiUrl: text('api_url') || 'https://api.github.com',
    url: `${server}/${text('repository')}/actions/runs/${workflowRun}/attempts/${attempt}`,
    sha: text('sha'),
    actor: text('actor'),
    thread: threadOf(github.event),
    eventAt: timeOf(github.event),
    retentionDays: retentionDays > 0 ? retentionDays : undefined,
  };
}
