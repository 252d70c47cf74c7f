import { stripVTControlCharacters } from 'node:util';
import type { GateRequest } from '../engine/ports.js';

/** Escape sequences could hide or repaint part of what is being approved. */
function plain(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, '\n')
    .replace(/(?![\n\t])\p{Cc}/gu, '')
    .trimEnd();
}

/** A gate's request for a terminal. Not redacted. */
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
    message && plain(message),
    show && `\n${plain(show)}\n`,
    digest && `Pinned: ${count} ${count === 1 ? 'file' : 'files'}, SHA-256 ${digest}`,
    `Expires: ${new Date(expiry).toISOString().replace(/T(.{5}).*/, ' $1 UTC')}`,
  ]
    .filter(Boolean)
    .join('\n');
}
