// An example, as it should stand in a user's repository.
import fs from 'node:fs';
import path from 'node:path';
import { UserError } from '../../base/errors.js';
import { loadGraphFile } from '../../graph/load.js';
import { gatesOf } from '../../graph/model.js';
import { patterns } from './patterns.js';
import { isOtherWakeWorkflow } from './writing.js';

export const ACTION_PLACEHOLDER = 'OWNER/graphgate@REF';
export const reviewWorkflow = 'graphgate-wake-review.yml';

export interface StarterFile {
  path: string;
  text: string;
  /** One copy serves every graph in the repository. */
  shared?: boolean;
}

export interface Starter {
  folder: string;
  files: StarterFile[];
  /** Whether its runs can suspend, and so need a key and waking. */
  durable: boolean;
  /** The repository has wake workflows that differ from ours, such as an earlier release wrote. */
  hasOwnWake: boolean;
}

export function starterOf(examples: string, pattern: string, action: string | undefined): Starter {
  const name = patterns.get(pattern.toLowerCase());
  if (!name) {
    throw new UserError(
      `there is no pattern "${pattern}"; the patterns are ${[...patterns.keys()].join(', ')}`,
    );
  }
  if (action !== undefined && !/^\w[\w-]*\/[\w./-]+@[\w./+-]+$/.test(action)) {
    throw new UserError(`--action takes OWNER/REPO@REF, not "${action}"`);
  }
  const folder = `graphs/${name}`;
  const read = (from: string, to: string) =>
    filesIn(path.join(examples, from)).map((file) => ({
      path: to + file.path,
      text: withAction(relocated(file.text, name, folder), action),
    }));
  const workflows = read(`${name}/workflows`, '.github/workflows/graphgate-');
  const durable = workflows.some(({ text }) => text.includes('checkpoint-key:'));
  const wake = (durable ? read('wake/workflows', '.github/workflows/') : [])
    .filter(
      (file) => !file.path.endsWith(reviewWorkflow) || takesReviews(path.join(examples, name, 'graph.yml')),
    )
    .map((file) => ({ ...file, shared: true }));
  // The wake workflows work as a set, so one that the repository has in another version gets no additions.
  const hasOwnWake = wake.some(isOtherWakeWorkflow);
  const shared = hasOwnWake ? [] : wake;
  return { folder, durable, hasOwnWake, files: [...read(name, `${folder}/`), ...workflows, ...shared] };
}

function takesReviews(file: string): boolean {
  const { graph } = loadGraphFile(file);
  return [...(graph ? gatesOf(graph).values() : [])].some(({ policy }) => policy.via.includes('review'));
}

function filesIn(folder: string): StarterFile[] {
  return fs
    .readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ name }) => ({ path: name, text: fs.readFileSync(path.join(folder, name), 'utf8') }));
}

function relocated(text: string, name: string, folder: string): string {
  return text
    .replace('# Copy this file to .github/workflows/ on', '# Keep this file on')
    .replace(/^# Copy this file .*\n/, '')
    .replaceAll(`examples/${name}`, folder)
    .replaceAll('node dist/cli/index.js', 'graphgate');
}

function withAction(text: string, action: string | undefined): string {
  if (action === undefined) return text;
  const filled = text.replace(/^ *# Name the repository .*\n/gm, '').replaceAll(ACTION_PLACEHOLDER, action);
  return /@[\da-f]{40}$/.test(action) ? filled.replaceAll(' # zizmor: ignore[unpinned-uses]', '') : filled;
}
