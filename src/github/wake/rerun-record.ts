// A request's last line says that its job was re-run. The job drops the line when it takes the request up.
import { createHash } from 'node:crypto';
import { restated } from '../threads/request-text.js';
import type { WakeContext } from './context.js';
import type { DueRequest } from './due-requests.js';

const recordLine = /\n\n<!-- graphgate-rerun ([0-9a-f]{16}) tries=(\d{1,2}) at=(\d{1,15}) -->\s*$/;
const firstPause = 600_000;

const digest = (grounds: string) => createHash('sha256').update(grounds).digest('hex').slice(0, 16);

function recordOf({ comment, grounds }: DueRequest): { tries: number; at: number } | undefined {
  const [, recorded, tries, at] = recordLine.exec(comment.body) ?? [];
  return recorded === digest(grounds) ? { tries: Number(tries), at: Number(at) } : undefined;
}

/**
 * The time before which the job is not re-run again for the same decisions, if that is still ahead.
 * A re-run that never reached its request is tried again ever less often, so that attempts do not run out.
 */
export function nextTry(due: DueRequest): number | undefined {
  const record = recordOf(due);
  const at = record && record.at + firstPause * 2 ** (record.tries - 1);
  return at !== undefined && Date.now() < at ? at : undefined;
}

/** An attempt that began after the decisions, and suspended all the same, has found that they settle nothing. */
export async function wasOverruled(
  { api, signal }: WakeContext,
  { marker, decidedAt }: DueRequest,
): Promise<boolean> {
  const { workflowRun, attempt } = marker.origin;
  if (decidedAt === undefined || attempt === 1) return false;
  return (await api.attempt(workflowRun, attempt, signal)).startedAt > decidedAt;
}

export async function isUnchanged({ api, signal }: WakeContext, { comment }: DueRequest): Promise<boolean> {
  return (await api.comment(comment.id, signal)).body === comment.body;
}

export async function recordRerun(context: WakeContext, due: DueRequest): Promise<void> {
  const { comment, marker, grounds } = due;
  const tries = (recordOf(due)?.tries ?? 0) + 1;
  const body = restated(comment.body.replace(recordLine, ''), marker, 'the job has been re-run, to resume');
  const line = `<!-- graphgate-rerun ${digest(grounds)} tries=${tries} at=${Date.now()} -->`;
  if (await isUnchanged(context, due))
    await context.api.editComment(comment.id, `${body}\n\n${line}`, context.signal);
}
