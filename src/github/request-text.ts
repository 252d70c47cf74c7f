// A request's comment: its marker, one line that says where it stands, then what is asked.
import type { ApprovalRequest } from '../approval/evidence.js';
import type { GateRequest } from '../engine/ports.js';
import { clipped, codeBlock, escaped, someOf } from '../report/markdown.js';
import type { Redactor } from '../secrets/redactor.js';
import { markerLine, type RequestMarker } from './marker.js';

const commentLimit = 65_536;
/** Leaves room for a longer marker and headline, which another run may write. */
const spare = 2000;
const messageLimit = 10_000;

export interface RequestView {
  request: ApprovalRequest;
  asked: GateRequest;
  commands: { approve: string; reject: string };
  logUrl: string;
}

const moment = (time: number) => new Date(time).toISOString().replace(/T(.{8}).*/, ' $1 UTC');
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

function facts({ request, asked, logUrl }: RequestView, redactor: Redactor): string {
  const files = Object.keys(asked.files).map((file) => redactor.text(file));
  const fields = request.policy.fields.map(({ name, type, enum: choices, default: fallback }) => {
    const values = choices?.map((choice) => JSON.stringify(choice)).join(' or ') ?? type;
    return `${name} (${values}${fallback === undefined ? '' : `, by default ${JSON.stringify(fallback)}`})`;
  });
  return [
    `- **Commit:** ${request.commit}`,
    asked.digest && `- **Pinned files:** ${escaped(someOf(files, 10))}, with digest \`${asked.digest}\``,
    `- **Who may approve:** ${whoMayApprove(request, mention)}`,
    fields.length > 0 && `- **Fields:** ${escaped(clipped(redactor.text(fields.join(', ')), 2000))}`,
    `- **Expires:** ${moment(request.expiresAt)}. The wait ends with [the job](${logUrl}), if that is sooner.`,
  ]
    .filter(Boolean)
    .join('\n');
}

function instructions({ request, commands }: RequestView): string {
  const { via } = request.policy;
  const how = via.includes('comment') ? 'comment' : 'submit a review that says';
  return [
    `To approve, ${how}:`,
    codeBlock(commands.approve),
    'To reject, with a reason after it if you like:',
    codeBlock(commands.reject),
    ...(via.includes('review') ? ['A review that approves or requests changes counts too.'] : []),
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
  const top = [heading(marker, redactor.text(standing))];
  const bottom = [facts(view, redactor), instructions(view)];
  const room = () => commentLimit - spare - [...top, ...bottom].join('\n\n').length;
  if (message) top.push(fitted(redactor.text(message), Math.min(room(), messageLimit), escaped, view.logUrl));
  if (show) top.push(fitted(redactor.text(show), room(), codeBlock, view.logUrl));
  return [...top, ...bottom].join('\n\n');
}

/** Changes where a request stands, for someone who has only its comment. */
export function restated(body: string, marker: RequestMarker, standing: string): string {
  return [heading(marker, standing), ...body.split('\n').slice(2)].join('\n');
}

/** For the log, uncut. */
export function requestAsText({ request, asked, commands }: RequestView, threadUrl: string): string {
  return [
    `Approval needed at "${request.gate}"${asked.message ? `: ${asked.message}` : '.'}`,
    asked.show,
    ...Object.entries(asked.files).map(([file, hash]) => `Pinned: ${hash}  ${file}`),
    asked.digest && `Digest of the pinned files: ${asked.digest}`,
    `Commit: ${request.commit}`,
    `Who may approve: ${whoMayApprove(request, String)}`,
    `Expires: ${moment(request.expiresAt)}, or when this job ends`,
    `To decide, write one of these on ${threadUrl}`,
    `  ${commands.approve}`,
    `  ${commands.reject}`,
  ]
    .filter(Boolean)
    .join('\n');
}
