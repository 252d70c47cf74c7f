import type { GateRequest } from '../engine/ports.js';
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
