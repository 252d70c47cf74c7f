// What brought a visit about, in words, and which visits to look at next.
import { quotedList } from '../../base/text.js';
import type { EdgeSelected } from '../../engine/events.js';
import type { RunHistory } from './history.js';
import type { Visit } from './visit.js';
import type { Wording } from './wording.js';

export interface Cause {
  lines: string[];
  next: Visit[];
}

const mostDeclined = 3;

export const namesOf = (visits: readonly Visit[]): string => quotedList(visits.map(({ label }) => label));

export function together(causes: readonly Cause[]): Cause {
  return { lines: causes.flatMap(({ lines }) => lines), next: causes.flatMap(({ next }) => next) };
}

/** `lead` says where control went. */
export function choiceLines(lead: string, edge: EdgeSelected, words: Wording): string[] {
  const { route, reason } = edge;
  if (route === 'guard') return words.guard(`${lead}, as this held`, edge);
  if (route === 'default') return [`${lead}, as no guard held`];
  return [route?.startsWith('on_') ? `${lead} by ${route}${reason ? `: ${words.line(reason)}` : ''}` : lead];
}

function arrivalLines({ arrival, sources, node }: Visit, { shape }: RunHistory, words: Wording): string[] {
  if (!arrival) return [];
  if (arrival.type === 'group_open')
    return [`"${arrival.from}" started it as a branch of "${arrival.group}"`];
  if (arrival.route === 'entry') return ['it is the entry of the graph'];
  if (arrival.route === 'finally') return ['it is listed in finally, so it runs however the run ends'];
  if (arrival.route === 'join')
    return [`it needs ${shape.quorums.get(node) ?? 'all'} of its branches, and had ${namesOf(sources)}`];
  const origin = arrival.from.length > 0 ? quotedList(arrival.from) : 'the run';
  const lead = `${arrival.route === 'on_partial_failure' ? 'the parallel group after ' : ''}${origin} routed to it`;
  const declined = (arrival.declined ?? []).slice(0, mostDeclined);
  return [
    ...choiceLines(lead, arrival, words),
    ...declined.flatMap((guard) => words.guard(`the guard to "${guard.to}" was false`, guard)),
  ];
}

function dependenciesOf({ node, sources, arrival }: Visit, { shape }: RunHistory): Cause {
  if (arrival) return { lines: [], next: sources };
  const count = shape.after.get(node)?.length;
  if (!count) return { lines: shape.isKnown ? ['it depends on no other node'] : [], next: [] };
  const skipped = sources.filter(({ skip }) => skip);
  const need = shape.quorums.get(node);
  const taken = sources.filter(({ end }) => end?.status === 'succeeded' || (end?.tolerated && !need));
  const had = taken.length > 0 ? namesOf(taken) : 'none';
  const lines = [
    need
      ? `it needs ${need} of its ${count} dependencies, and had ${had}`
      : `it comes after ${namesOf(taken)}`,
  ];
  if (!need && skipped.length > 0) lines.push(`the skip of ${namesOf(skipped)} does not hold it back`);
  return { lines, next: taken };
}

function passLines({ passes, sources, node }: Visit, words: Wording): string[] {
  const { loop, after } = passes.at(-1) ?? {};
  const isLedInto = sources.some(
    (one) => one.node !== node && one.passes.some((pass) => pass.after === after),
  );
  if (!after || after.holds || isLedInto) return [];
  return words.guard(`exit_when of "${loop}" was false after pass ${after.pass}`, after);
}

function errorOf({ error }: Visit, history: RunHistory, words: Wording): Cause {
  if (!error) return { lines: [], next: [] };
  const culprit = error.cause === 'node' ? history.latest.get(error.node ?? '') : undefined;
  const check = history.checks.get(error.loop ?? '');
  const checkLines = check && !check.holds ? words.guard('exit_when was false', check) : [];
  return {
    lines: [`the run had gone wrong: ${words.line(error.reason)}`, ...checkLines],
    next: culprit ? [culprit] : [],
  };
}

/** Why a visit that was not passed over began. */
export function whyItBegan(visit: Visit, history: RunHistory, words: Wording): Cause {
  const { role, whole, guard, earlier, isRedone, arrival } = visit;
  if (whole) return { lines: [], next: [whole] };
  if (role === 'setup') return { lines: ['it is a setup node, so a resume ran it again'], next: [] };
  if (role === 'renewal') {
    const why = visit.request?.replaces?.reason ?? 'its approval had lapsed';
    return { lines: [`${why}, so a resume asked again`], next: [] };
  }
  if (role === 'compensation') return errorOf(visit, history, words);
  const dependencies = dependenciesOf(visit, history);
  const lines = [
    ...(guard ? words.guard('its condition held', guard) : []),
    ...arrivalLines(visit, history, words),
    ...dependencies.lines,
    ...passLines(visit, words),
    ...(isRedone ? ['the run was resumed, and took it up again'] : []),
  ];
  const own = { lines, next: [...(isRedone && earlier ? [earlier] : []), ...dependencies.next] };
  const isForLoop = arrival?.type === 'edge_selected' && arrival.route === 'on_exhausted';
  return isForLoop ? together([own, errorOf(visit, history, words)]) : own;
}

/** A skip that names no cause, and has no guard, comes of the run's own trouble. */
export function whyItWasPassedOver(visit: Visit, history: RunHistory, words: Wording): Cause {
  const { skip, sources } = visit;
  if (skip?.guard !== undefined || sources.length > 0) return { lines: [], next: sources };
  return errorOf(visit, history, words);
}
