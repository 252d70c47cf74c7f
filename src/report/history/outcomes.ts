// What became of a visit, in words.
import { counted } from '../../base/text.js';
import { duration, timesOf } from './stretches.js';
import type { Visit } from './visit.js';
import type { Wording } from './wording.js';

function verbOf(visit: Visit): string {
  const { skip, end, doubt, resolution, request, decision, startedAt, attempts } = visit;
  if (skip) return `was ${skip.status}`;
  if (end?.status === 'succeeded' && resolution?.action === 'assume-done') return 'was assumed done';
  if (end?.status === 'succeeded')
    return decision ? 'was approved' : `ran, and succeeded in ${duration(timesOf(visit.stretches).working)}`;
  if (end?.status === 'failed') return attempts > 1 ? `failed after ${attempts} attempts` : 'failed';
  if (end) return end.status === 'expired' ? 'expired' : `was ${end.status}`;
  if (doubt && !resolution) return 'is in doubt';
  if (request && !decision) return 'is waiting for a decision';
  return startedAt === undefined ? 'is ready, and has not started' : 'has started, and has not ended';
}

export function headline(visit: Visit, words: Wording): string {
  const { label, passes, skip, end, doubt, resolution, decision } = visit;
  const where = passes.map(({ loop, pass }) => `pass ${pass} of ${loop}`).join(', ');
  const isDecided = decision && decision.status !== 'approved';
  const reason = skip
    ? skip.guard === undefined && skip.reason
    : end
      ? !isDecided && end.reason
      : !resolution && doubt?.reason;
  const name = words.line(where ? `${label} (${where})` : label);
  return `${name} ${verbOf(visit)}${reason ? `: ${words.line(reason)}` : ''}`;
}

function gateLines({ request, decision, end }: Visit, words: Wording): string[] {
  if (!request) return [];
  const question = request.message ? [`it asked: ${words.line(request.message)}`] : [];
  const expiry = new Date(request.expires_at).toJSON();
  if (!decision) return end ? question : [...question, `the request expires at ${expiry}`];
  if (decision.status === 'expired') return [...question, `nobody had decided by ${expiry}`];
  const { status, by, at, reason, fields } = decision;
  return [
    ...question,
    words.line(`${status}${by.length > 0 ? ` by ${by.join(', ')}` : ''} at ${at}`),
    ...(reason ? [`reason: ${words.line(reason)}`] : []),
    ...Object.entries(fields).map(([name, value]) => words.value(name, value)),
  ];
}

function doubtLines({ label, doubt, resolution, end }: Visit, words: Wording): string[] {
  if (resolution)
    return [
      words.line(`it was in doubt, and ${resolution.by.join(', ') || 'a person'} chose ${resolution.action}`),
    ];
  if (end?.doubtful)
    return [
      `it is a side effect that ${end.cut_off ? 'was cut off' : 'may have happened'}, so a resume asks what to do`,
    ];
  return doubt && !end
    ? [words.line(`check whether it had its effect, then resume with --retry or --assume-done ${label}`)]
    : [];
}

function itemLines({ ready, whole, item }: Visit, words: Wording): string[] {
  const value = whole?.ready?.items?.[item ?? -1];
  if (value !== undefined) return [words.value('item', value)];
  if (!ready?.items) return [];
  const leftOut = ready.left_out?.length;
  return [
    `it has ${counted(ready.items.length, 'item')}${leftOut ? `, of which its condition left out ${leftOut}` : ''}`,
  ];
}

export function outcomeLines(visit: Visit, words: Wording): string[] {
  const { skip, end, retry } = visit;
  const wentWrong = end?.status === 'failed' || end?.status === 'cancelled';
  return [
    ...(skip?.guard === undefined ? [] : words.guard('its condition was false', skip)),
    ...itemLines(visit, words),
    ...gateLines(visit, words),
    ...doubtLines(visit, words),
    ...(retry && !wentWrong ? [`attempt ${retry.attempt} failed: ${words.line(retry.reason ?? '')}`] : []),
    ...(wentWrong ? words.lastLines(end.log) : []),
    ...(end?.tolerated ? ['allow_failure let the run go on'] : []),
  ];
}
