// A request's comment: its marker, one line that says where it stands, then what is asked.
import type { ApprovalRequest } from '../../approval/evidence.js';
import type { GateRequest } from '../../engine/ports.js';
import { clipped, codeBlock, escaped, redactedText, someOf } from '../../report/markdown.js';
import type { Redactor } from '../../secrets/redactor.js';
import { markerLine, type RequestMarker } from './marker.js';

const commentLimit = 65_536;
/** Leaves room for a longer marker and headline, which another run may write. */
const spare = 2000;
const messageLimit = 10_000;

export interface RequestView {
  request: ApprovalRequest;
  asked: GateRequest;
  /** To approve and to reject, or for a doubt to retry and to assume it done. */
  commands: { go: string; stay: string };
  logUrl: string;
  outlastsJob: boolean;
  onPull: boolean;
  /** `wake` can tell which job to re-run. */
  wakes: boolean;
}

export const moment = (time: number) => new Date(time).toISOString().replace(/T(.{8}).*/, ' $1 UTC');
const mention = (name: string) => (/^\w[\w.-]*(\/[\w.-]+)?$/.test(name) ? `@${name}` : escaped(name));

function whoMayApprove({ policy, self }: ApprovalRequest, shown: (name: string) => string): string {
  const people = policy.approvers.map(shown).join(', ') || 'anyone with write access';
  const needed = policy.minimum > 1 ? ` (${policy.minimum} different people)` : '';
  const barred = policy.allowSelf || self.length === 0 ? '' : `, but not ${escaped(self.join(' or '))}`;
  return people + needed + barred;
}

/** The longest start of `text` that fits in `room` once rendered. */
function fitted(text: string, room: number, render: (text: string) => string, logUrl: string): string {
  const note = `\n\n_Cut to fit. [The log](${logUrl}) has all of it._`;
  let length = Math.min(text.length, room);
  for (;;) {
    const shown = render(clipped(text, length)) + (length < text.length ? note : '');
    if (shown.length <= room || length <= 0) return shown;
    length = Math.max(0, Math.floor((length * room) / shown.length) - 1);
  }
}

function afterwards({ outlastsJob, wakes }: RequestView, job: string): string {
  if (!outlastsJob) return `The wait ends with ${job}, if that is sooner.`;
  const resume = wakes
    ? 'A decision re-runs it if the repository has a wake workflow, and so does the Re-run button.'
    : 'After deciding, press its Re-run button.';
  return `The wait outlasts ${job}, which shows as failed while it is suspended. ${resume}`;
}

function facts(view: RequestView, redactor: Redactor): string {
  const { request, asked, logUrl } = view;
  const expiry = request.doubt ? 'never' : moment(request.expiresAt);
  const files = Object.keys(asked.files).map((file) => redactedText(file, redactor));
  const fields = request.policy.fields.map(({ name, type, enum: choices, default: fallback }) => {
    const values = choices?.map((choice) => JSON.stringify(choice)).join(' or ') ?? type;
    return `${name} (${values}${fallback === undefined ? '' : `, by default ${JSON.stringify(fallback)}`})`;
  });
  return [
    `- **Commit:** ${request.commit}`,
    asked.digest && `- **Pinned files:** ${escaped(someOf(files, 10))}, with digest \`${asked.digest}\``,
    `- **Who may ${request.doubt ? 'decide' : 'approve'}:** ${whoMayApprove(request, mention)}`,
    fields.length > 0 && `- **Fields:** ${escaped(clipped(redactedText(fields.join(', '), redactor), 2000))}`,
    `- **Expires:** ${expiry}`,
    `- **Meanwhile:** ${afterwards(view, `[the job](${logUrl})`)}`,
  ]
    .filter(Boolean)
    .join('\n');
}

function instructions({ request, commands, onPull }: RequestView): string {
  if (request.doubt) {
    return [
      'Find out whether it had its effect. If it did not, and should run again, comment:',
      codeBlock(commands.go),
      'If it did, and the run should go on without it:',
      codeBlock(commands.stay),
    ].join('\n\n');
  }
  const { via } = request.policy;
  const how = via.includes('comment') ? 'comment' : 'submit a review that says';
  return [
    `To approve, ${how}:`,
    codeBlock(commands.go),
    'To reject, with a reason after it if you like:',
    codeBlock(commands.stay),
    ...(onPull && via.includes('review') ? ['A review that approves or requests changes counts too.'] : []),
  ].join('\n\n');
}

/** `standing` is plain text, already redacted. */
function heading(marker: RequestMarker, standing: string): string {
  const { name, gate } = marker.request;
  const line = `${escaped(name)} / ${escaped(gate)}: ${escaped(clipped(standing, 300))}`;
  return `${markerLine(marker)}\n**${line}**`;
}

export function requestBody(
  marker: RequestMarker,
  standing: string,
  view: RequestView,
  redactor: Redactor,
): string {
  const { message, show } = view.asked;
  const top = [heading(marker, redactedText(standing, redactor))];
  const bottom = [facts(view, redactor), instructions(view)];
  const room = () => commentLimit - spare - [...top, ...bottom].join('\n\n').length;
  if (message)
    top.push(fitted(redactedText(message, redactor), Math.min(room(), messageLimit), escaped, view.logUrl));
  if (show) top.push(fitted(redactedText(show, redactor), room(), codeBlock, view.logUrl));
  return [...top, ...bottom].join('\n\n');
}

/** Changes where a request stands, for someone who has only its comment. */
export function restated(body: string, marker: RequestMarker, standing: string): string {
  return [heading(marker, standing), ...body.split('\n').slice(2)].join('\n');
}

/** For the log, uncut. */
export function requestAsText(view: RequestView, threadUrl: string): string {
  const { request, asked, commands } = view;
  return [
    `${request.doubt ? 'Decision' : 'Approval'} needed at "${request.gate}"${asked.message ? `: ${asked.message}` : '.'}`,
    asked.show,
    ...Object.entries(asked.files).map(([file, hash]) => `Pinned: ${hash}  ${file}`),
    asked.digest && `Digest of the pinned files: ${asked.digest}`,
    `Commit: ${request.commit}`,
    `Who may ${request.doubt ? 'decide' : 'approve'}: ${whoMayApprove(request, String)}`,
    `Expires: ${request.doubt ? 'never' : moment(request.expiresAt)}. ${afterwards(view, 'this job')}`,
    `To decide, write one of these on ${threadUrl}`,
    `  ${commands.go}`,
    `  ${commands.stay}`,
  ]
    .filter(Boolean)
    .join('\n');
}
