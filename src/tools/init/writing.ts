import fs from 'node:fs';
import path from 'node:path';
import { UserError, messageOf } from '../../base/errors.js';
import type { StarterFile } from './starter.js';

/** Writes all of the files or none, and replaces nothing. Returns those that were not there already. */
export function writeNewFiles(files: StarterFile[]): StarterFile[] {
  const wanted = files.filter((file) => !isInPlace(file));
  const clashes = new Set(wanted.flatMap((file) => obstacleTo(file.path) ?? []));
  if (clashes.size > 0) {
    throw new UserError(`nothing was written, because these exist already:\n  ${[...clashes].join('\n  ')}`);
  }
  const written: StarterFile[] = [];
  try {
    for (const file of wanted) {
      fs.mkdirSync(path.dirname(file.path), { recursive: true });
      fs.writeFileSync(file.path, file.text, { flag: 'wx' });
      written.push(file);
    }
  } catch (error) {
    for (const file of written) fs.rmSync(file.path);
    throw new UserError(`nothing was written: ${messageOf(error)}`);
  }
  return written;
}

function readIfFile(file: string): string {
  return fs.existsSync(file) && fs.statSync(file).isFile() ? fs.readFileSync(file, 'utf8') : '';
}

function isInPlace({ path: file, text, shared }: StarterFile): boolean {
  return Boolean(shared) && essenceOf(readIfFile(file)) === essenceOf(text);
}

/** Whether the file's place is taken by a different workflow that also runs `wake`. */
export function isOtherWakeWorkflow(file: StarterFile): boolean {
  return !isInPlace(file) && /\bcommand: ['"]?wake\b/.test(readIfFile(file.path));
}

/** A workflow, less its comments and the place that it takes the action from, which users fill in. */
function essenceOf(workflow: string): string {
  return workflow
    .replace(/(?<=uses:).*|#.*/g, '')
    .replace(/\s+/g, ' ')
    .trim();
}

/** The file itself, even as a broken link, or something that stands where one of its folders should. */
function obstacleTo(file: string): string | undefined {
  let reached = '';
  for (const part of file.split('/')) {
    reached = path.posix.join(reached, part);
    if (!fs.lstatSync(reached, { throwIfNoEntry: false })) return undefined;
    if (!fs.statSync(reached, { throwIfNoEntry: false })?.isDirectory()) break;
  }
  return reached;
}
