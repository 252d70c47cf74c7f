// The run's checkpoint, and what an earlier attempt left in it.
import os from 'node:os';
import path from 'node:path';
import { RunTaken } from '../engine/ports.js';
import type { Graph } from '../graph/model.js';
import { messageOf, Refusal } from '../graph/refusal.js';
import type { GitStore } from '../store/git/git-store.js';
import type { Store } from '../store/store.js';
import type { Surroundings } from './controller.js';

/** Undefined without a key. */
export async function openCheckpoint(
  graph: Graph,
  { settings, name, token, printer }: Surroundings,
): Promise<GitStore | undefined> {
  if (!settings.checkpoints) return undefined;
  if (!graph.checkpointFiles) {
    throw new Refusal(
      `With a "checkpoint-key", ${settings.graph} must declare checkpoint.files: the build products that a new runner ` +
        'needs in order to carry on. If there are none, write "checkpoint: { files: [] }".',
    );
  }
  const { env } = process;
  const serverUrl = env.GITHUB_SERVER_URL || 'https://github.com';
  const { GitStore } = await import('../store/git/git-store.js');
  return GitStore.open({
    key: settings.checkpoints.key,
    remote: settings.checkpoints.remote ?? `${serverUrl}/${env.GITHUB_REPOSITORY}.git`,
    token,
    serverUrl,
    workspace: process.cwd(),
    scratch: env.RUNNER_TEMP || os.tmpdir(),
    workflowRun: env.GITHUB_RUN_ID ?? '0',
    attempt: Number(env.GITHUB_RUN_ATTEMPT) || 1,
    job: env.GITHUB_JOB ?? '',
    graphPath: path.relative(process.cwd(), settings.graph).replaceAll(path.sep, '/'),
    name,
    note: (text) => printer.note(text),
  });
}

export async function claim(store: GitStore): Promise<void> {
  try {
    await store.claim();
  } catch (error) {
    throw new Refusal(`Cannot claim the run's checkpoint: ${messageOf(error)}`);
  }
}

/** Calls `onTaken` before the run hears of it, since a run that stops would withdraw its requests. */
export function watched(store: GitStore, onTaken: () => void): Store {
  return {
    append: (events) => store.append(events),
    watchSetup: (node) => store.watchSetup(node),
    noteCleanup: () => store.noteCleanup(),
    save: (checkpoint) =>
      store.save(checkpoint).catch((error: unknown) => {
        if (error instanceof RunTaken) onTaken();
        throw error;
      }),
  };
}
