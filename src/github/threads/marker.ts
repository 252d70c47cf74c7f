// The hidden first line of everything we post: what it is, as data that any run can read back.
import { z } from 'zod';
import type { ApprovalRequest } from '../../approval/evidence.js';

const origin = z.object({ workflowRun: z.number(), attempt: z.number(), job: z.string(), ref: z.string() });

const request = z.object({
  run: z.string(),
  name: z.string(),
  job: z.string().optional(),
  gate: z.string(),
  doubt: z.boolean().optional(),
  round: z.number(),
  gates: z.array(z.string()).optional(),
  policy: z.looseObject({
    approvers: z.array(z.string()),
    minimum: z.number(),
    allowSelf: z.boolean(),
    via: z.array(z.enum(['comment', 'review'])),
    fields: z.array(z.looseObject({ name: z.string(), type: z.string() })),
  }),
  hasShow: z.boolean(),
  onlyReviewGate: z.boolean(),
  commit: z.string(),
  head: z.string().optional(),
  base: z.string().optional(),
  fromFork: z.boolean(),
  headUnnamed: z.boolean().optional(),
  self: z.array(z.string()),
  since: z.number(),
  commentId: z.number().optional(),
  at: z.number(),
  expiresAt: z.number(),
  state: z.string(),
  stoppedAt: z.number().optional(),
  used: z.array(z.string()),
  heard: z.array(z.string()).optional(),
  approvals: z.array(z.object({ id: z.string(), login: z.string(), at: z.number() })).optional(),
  revocable: z.boolean().optional(),
  unwatched: z.boolean().optional(),
});

const marker = z.discriminatedUnion('kind', [
  z.object({
    kind: z.literal('request'),
    origin,
    request,
    onPull: z.boolean(),
    claiming: z.boolean(),
    jobName: z.string().optional(),
    checkpointed: z.boolean().optional(),
  }),
  z.object({ kind: z.literal('reply'), to: z.array(z.string()) }),
  z.object({ kind: z.literal('issue'), origin, run: z.string(), name: z.string() }),
]);

/** The job that posted something. */
export type Origin = z.infer<typeof origin>;

export interface RequestMarker {
  kind: 'request';
  /** Of the latest attempt that has taken the request up. */
  origin: Origin;
  request: ApprovalRequest;
  onPull: boolean;
  /** Its claim is written, but no later reading has borne it out. */
  claiming: boolean;
  /** What the API calls the job, for re-running it. Absent when the job could not find itself. */
  jobName?: string;
  /** Its run had saved a checkpoint. */
  checkpointed?: boolean;
}

export type Marker = RequestMarker | Exclude<z.infer<typeof marker>, { kind: 'request' }>;

const opening = '<!-- graphgate:';

/** Base64 can neither end the HTML comment nor mention anyone. */
export function markerLine(data: Marker): string {
  return `${opening}${Buffer.from(JSON.stringify(data)).toString('base64')} -->`;
}

export function startsWithMarker(body: string): boolean {
  return body.startsWith(opening);
}

/** Anyone with write access can edit our comments, so a marker may be damaged. */
export function readMarker(body: string): Marker | undefined {
  if (!startsWithMarker(body)) return undefined;
  const encoded = body.slice(opening.length, body.indexOf(' -->'));
  try {
    return marker.parse(JSON.parse(Buffer.from(encoded, 'base64').toString())) as Marker;
  } catch {
    return undefined;
  }
}
