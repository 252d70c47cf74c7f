import type { GateRequest } from '../engine/ports.js';
import type { RunRecord } from '../engine/record.js';
import type { Redactor } from '../secrets/redactor.js';
import { plain } from './markdown.js';

/** A gate's request for a terminal. Escape sequences could hide part of it, so they go: redact the result. */
export function requestAsText({
  node,
  message,
  show,
  files,
  digest,
  expires_at: expiry,
}: GateRequest): string {
  const count = Object.keys(files).length;
  return [
    `\n── ${node} ──`,
    message && plain(message).trimEnd(),
    show && `\n${plain(show).trimEnd()}\n`,
    digest && `Pinned: ${count} ${count === 1 ? 'file' : 'files'}, SHA-256 ${digest}`,
    `Expires: ${new Date(expiry).toISOString().replace(/T(.{5}).*/, ' $1 UTC')}`,
  ]
    .filter(Boolean)
    .join('\n');
}

export function waitingRequests(record: RunRecord, redactor: Redactor): string[] {
  return record.waiting().flatMap((gate) => {
    const { request } = record.node(gate);
    // Twice, since tidying the text can both split a secret and join one.
    return request ? redactor.text(requestAsText({ ...request, ...redactedTexts(request, redactor) })) : [];
  });
}

function redactedTexts({ message, show }: { message?: string; show?: string }, redactor: Redactor) {
  return { message: message && redactor.text(message), show: show && redactor.text(show) };
}
