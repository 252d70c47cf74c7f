// The run's checkpoint, and whether what an earlier attempt left in it belongs to this use of the action.
import os from 'node:os';
import { UserError, messageOf } from '../base/errors.js';
import type { GitStore, GitStoreOptions } from '../checkpoint/git/git-store.js';
import type { Store } from '../checkpoint/store.js';
import type { RunEvent, RunOrigin } from '../engine/events.js';
import { RunTaken } from '../engine/ports.js';
import { RunRecord } from '../engine/record.js';
import { type Use, defaultName, graphPath, setName } from './identity.js';
import type { JobContext } from './run.js';
import { firstAttemptOf } from './step.js';

/** What the action adds to the `run_start` of a run with checkpoints. Older checkpoints have none of it. */
export interface ActionOrigin extends Partial<RunOrigin> {
  use?: Use;
  /** The commit that a run started by a comment had checked out. */
  checkout?: string;
  /** The base branch that such a run's pull request had. */
  base?: string;
}

export function savedOrigin(events: readonly RunEvent[] = []): ActionOrigin | undefined {
  return events.find((event) => event.type === 'run_start');
}

function storeOptions({ graph, settings, token, printer }: JobContext, name: string): GitStoreOptions {
  const { env } = process;
  const serverUrl = env.GITHUB_SERVER_URL || 'https://github.com';
  return {
    key: settings.checkpoints?.key ?? '',
    remote: settings.checkpoints?.remote ?? `${serverUrl}/${env.GITHUB_REPOSITORY}.git`,
    token,
    serverUrl,
    workspace: process.cwd(),
    temp: env.RUNNER_TEMP || os.tmpdir(),
    graph,
    workflowRun: env.GITHUB_RUN_ID ?? '0',
    attempt: Number(env.GITHUB_RUN_ATTEMPT) || 1,
    job: env.GITHUB_JOB ?? '',
    graphPath: graphPath(settings),
    name,
    note: (text) => printer.note(text),
  };
}

async function openStore(around: JobContext, name: string): Promise<GitStore> {
  const { GitStore } = await import('../checkpoint/git/git-store.js');
  return GitStore.open(storeOptions(around, name));
}

/**
 * Two uses that cannot be told apart show themselves by claiming one checkpoint in one attempt. An empty checkpoint
 * under this name, which no use can have, tells later attempts, in which only one of the two may run.
 */
const collisionName = (name: string): string => `${name} is shared`;

async function recordCollision(around: JobContext): Promise<void> {
  const store = await openStore(around, collisionName(around.name));
  try {
    await store.claim();
  } catch (error) {
    if (!(error instanceof RunTaken)) throw error;
  } finally {
    await store.close();
  }
}

async function hasCollided(around: JobContext): Promise<boolean> {
  const { GitStore } = await import('../checkpoint/git/git-store.js');
  return GitStore.exists(storeOptions(around, collisionName(around.name)));
}

/** Whether this use began the saved run. Undefined if there is no telling. */
async function ownsRun(events: readonly RunEvent[], around: JobContext): Promise<boolean | undefined> {
  const { use, callers, settings } = around;
  const saved = savedOrigin(events)?.use;
  if (saved && saved.step !== use.step) return false;
  if (use.caller !== undefined && saved?.caller !== undefined) return use.caller === saved.caller;
  if (use.caller === '') return true;

  const { runId, startedAt, status } = RunRecord.of(events);
  const began = { runId, attempt: firstAttemptOf(runId), at: startedAt };
  const isOwn = use.caller === undefined ? undefined : await callers?.hasBegun(use.caller, began);
  if (isOwn !== undefined) return isOwn;
  if (await hasCollided(around)) return undefined;
  // A `name` is the user's word for it. Without one, a finished run may be an earlier caller's, which this one needed.
  if (settings.name) return true;
  return use.caller === undefined && status !== 'succeeded' ? true : undefined;
}

function notOwnRun(isOwn: false | undefined, { name, use }: JobContext): UserError {
  const whose = isOwn === false ? 'belongs to' : 'may belong to';
  const permission = use.caller === undefined ? ' With "actions: read", the job can tell callers apart.' : '';
  return new UserError(
    `The checkpoint of "${name}" ${whose} another step, matrix leg or caller of a reusable workflow, ` +
      `so nothing was run. ${setName}${permission}`,
  );
}

/** A caller's run that was saved before its caller was known has the name of a plain job, and keeps it. */
async function openUnderPlainName(around: JobContext) {
  const { graph, settings, github } = around;
  const name = settings.name ?? defaultName(graph.name, settings.matrix);
  if (name === around.name || !(Number(github.run_attempt) > 1)) return undefined;
  const plain = { ...around, name };
  const store = await openStore(around, name);
  let isOwn: boolean | undefined = false;
  try {
    if (store.events && !RunRecord.of(store.events).isOver) isOwn = await ownsRun(store.events, plain);
    if (isOwn === undefined) throw notOwnRun(isOwn, plain);
    return isOwn ? { store, name } : undefined;
  } finally {
    if (!isOwn) await store.close();
  }
}

/** Gives the checkpoint, if there is a key, and the name that the run goes by. Refuses another use's checkpoint. */
export async function openCheckpoint(around: JobContext): Promise<{ store?: GitStore; name: string }> {
  const { settings, name } = around;
  if (!settings.checkpoints) return { name };
  const store = await openStore(around, name);
  try {
    if (store.events) {
      const isOwn = await ownsRun(store.events, around);
      if (!isOwn) throw notOwnRun(isOwn, around);
      return { store, name };
    }
    const older = await openUnderPlainName(around);
    if (older) await store.close();
    return older ?? { store, name };
  } catch (error) {
    await store.close();
    throw error;
  }
}

/** Each attempt can claim a checkpoint once, so a second use of it in the attempt is refused. */
export async function claim(store: GitStore, around: JobContext): Promise<void> {
  try {
    await store.claim();
  } catch (error) {
    const problem = `Cannot claim the run's checkpoint: ${messageOf(error)}`;
    if (!(error instanceof RunTaken)) throw new UserError(problem);
    if (around.use.caller === undefined) await recordCollision(around);
    throw new UserError(`${problem}. This workflow run may use "${around.name}" twice. ${setName}`);
  }
}

/** Calls `onTaken` before the run hears of it, since a run that stops would withdraw its requests. */
export function watched(store: GitStore, onTaken: () => void): Store {
  return {
    append: (events) => store.append(events),
    beforeAttempt: (attempt) => store.beforeAttempt(attempt),
    afterAttempt: (attempt, result) => store.afterAttempt(attempt, result),
    save: (checkpoint) =>
      store.save(checkpoint).catch((error: unknown) => {
        if (error instanceof RunTaken) onTaken();
        throw error;
      }),
  };
}
