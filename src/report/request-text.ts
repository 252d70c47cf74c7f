import { counted } from '../base/text.js';
import type { GateRequest } from '../engine/ports.js';
import type { RunRecord } from '../engine/record.js';
import type { Redactor } from '../secrets/redactor.js';
import { redactedText } from './markdown.js';
import { describeStandingFailures } from './tally.js';

/** A gate's request for a terminal, without the escape sequences that could hide part of it. */
export function requestAsText(request: GateRequest, redactor: Redactor, failures?: string): string {
  const { node, message, show, files, digest, expires_at: expiry } = request;
  const shown = (text: string) => redactedText(text, redactor).trimEnd();
  return [
    `\n── ${redactor.text(node)} ──`,
    message && shown(message),
    show && `\n${shown(show)}\n`,
    digest && `Pinned: ${counted(Object.keys(files).length, 'file')}, SHA-256 ${digest}`,
    failures && `Already gone wrong: ${shown(failures)}`,
    `Expires: ${new Date(expiry).toISOString().replace(/T(.{5}).*/, ' $1 UTC')}`,
  ]
    .filter(Boolean)
    .join('\n');
}

export function waitingRequests(record: RunRecord, redactor: Redactor): string[] {
  return record.waiting().flatMap((gate) => {
    const { request } = record.node(gate);
    return request ? requestAsText(request, redactor, describeStandingFailures(record)) : [];
  });
}
