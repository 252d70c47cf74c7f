// The keys that say what a node does and in what surroundings, whatever form the graph is written in.
import * as z from 'zod/mini';
import { type Diagnostic, type Path, errorAt } from '../base/diagnostics.js';
import type { Json } from '../base/json.js';
import { type AgentText, readAgent } from './agent.js';
import { parseDelay, parseDuration } from './duration.js';
import { parseTemplate } from './expression.js';
import type { BareFields } from './expression/compile.js';
import type { Expression } from './formula.js';
import type { Body, Milliseconds, NodeId, Reference, Retry } from './model.js';
import type { PartiallyParsed } from './shape/read.js';
import * as is from './shape/values.js';

export const shell = is.matching(/^(bash|sh|python|pwsh|powershell|cmd)$|\{0\}/, {
  expected:
    'bash, sh, python, pwsh, powershell, cmd, or a command with {0} for the script, such as "perl {0}"',
});

export const env = z.record(is.variableName, is.worded(is.anyValue.clone(), { asWritten: true }));

const script = is.worded(
  z.union([
    is.text,
    z.strictObject({ file: is.required(is.text, 'A module whose default export is called.') }),
  ]),
  { expected: 'JavaScript or { file: path }' },
);

export const workKeys = {
  run: is.optional(is.looseText, 'A shell script, run as a workflow step would be.'),
  script: is.optional(script, 'JavaScript: the body of an async function, or { file: path }.'),
  shell: is.optional(shell, 'The shell for `run`. The default is bash with -eo pipefail.'),
  working_directory: is.optional(is.text, 'The folder to run in, relative to where graphgate was started.'),
  env: is.optional(env, 'Environment variables. Values may hold ${{ }}.'),
  secrets: is.optional(is.oneOrMany(is.variableName), 'Variables that only the nodes naming them receive.'),
};

export const setup = is.optional(
  is.flag,
  'It only prepares the machine, as an install or a login does, and has no side effects.',
);

export const retry = z.strictObject({
  max_attempts: is.required(is.count, 'How many times to try, the first included.'),
  delay: is.optional(is.delay, 'The wait before the second attempt. The default is 1s.'),
  backoff: is.optional(
    is.worded(z.number().check(z.minimum(1)), { expected: 'a number, 1 or more' }),
    'Each wait is this many times the one before. The default is 2.',
  ),
  max_delay: is.optional(is.delay, 'The longest wait between two attempts. The default is no limit.'),
  exit_codes: is.optional(
    is.worded(z.array(is.count).check(z.minLength(1)), { fewest: 1 }),
    'Try again only after these exit codes. A timeout counts as 124. The default is after any failure.',
  ),
});

type Work = PartiallyParsed<z.output<z.ZodMiniObject<typeof workKeys>>> & { agent?: AgentText };

export const bodyKeys = ['run', 'script', 'agent'] as const;

export function readBody(
  id: NodeId,
  work: Work,
  at: Path,
  defaultShell: string | undefined,
  faults: Diagnostic[],
  bare?: BareFields,
): Body | undefined {
  if (work.script !== undefined || work.agent !== undefined) faults.push(...secondBodies(id, work, at));
  if (work.run !== undefined) {
    return { kind: 'run', at: at.concat('run'), command: work.run, shell: work.shell ?? defaultShell };
  }
  if (work.agent)
    return readAgent(work.agent, [...at, 'agent'], faults, { shell: work.shell ?? defaultShell, bare });
  if (work.script === undefined) return undefined;
  const source = typeof work.script === 'string' ? { code: work.script } : { file: work.script.file ?? '' };
  return { kind: 'script', at: [...at, 'script'], source };
}

function secondBodies(id: NodeId, work: Work, at: Path): Diagnostic[] {
  const [first, second] = bodyKeys.filter((key) => work[key] !== undefined);
  if (!second) return [];
  const message = `"${id}" has both "${first}" and "${second}", but a node has one body at most`;
  return [errorAt({ path: [...at, second], key: true }, 'two-bodies', message, 'split it into two nodes')];
}

export function readSetup(
  id: NodeId,
  given: Work & { setup?: boolean; side_effects?: { length: number } },
  at: Path,
  faults: Diagnostic[],
): boolean {
  if (!given.setup) return false;
  const place = { path: [...at, 'setup'], key: true };
  if (given.side_effects?.length) {
    const message = `"${id}" has side effects, so it cannot be "setup": a resumed run would repeat them`;
    faults.push(
      errorAt(place, 'unsafe-setup', message, 'remove "setup", or move the effect to another node'),
    );
  } else if ('agent' in given) {
    const message = `"${id}" is an agent, so it cannot be "setup": a resumed run would call the model again`;
    faults.push(errorAt(place, 'unsafe-setup', message, 'remove "setup"'));
  } else if (!('run' in given || 'script' in given)) {
    const message = `"${id}" is "setup", but has nothing to run`;
    faults.push(errorAt(place, 'setup-without-body', message, 'add "run" or "script", or remove "setup"'));
  }
  return true;
}

const NO_RETRY: Retry = { maxAttempts: 1, delay: 1000, backoff: 2 };

export function readRetry(given: PartiallyParsed<z.output<typeof retry>> | undefined): Retry {
  if (!given) return NO_RETRY;
  return {
    maxAttempts: given.max_attempts ?? NO_RETRY.maxAttempts,
    delay: parseDelay(given.delay ?? '') ?? NO_RETRY.delay,
    backoff: given.backoff ?? NO_RETRY.backoff,
    maxDelay: parseDelay(given.max_delay ?? ''),
    exitCodes: given.exit_codes?.filter((code) => code !== undefined),
  };
}

export function readTimeout(text: string | undefined): Milliseconds | undefined {
  return text === undefined ? undefined : parseDuration(text);
}

export function readTemplates(
  values: ReadonlyMap<string, unknown> | undefined,
  at: Path,
  faults: Diagnostic[],
  bare?: BareFields,
): Map<string, Expression> {
  const formulas = new Map<string, Expression>();
  for (const [name, value] of values ?? []) {
    const path = [...at, name];
    // The name stays even when its value is broken, or each read of it would be reported too.
    const formula = parseTemplate(value as Json, path, faults, bare) ?? parseTemplate('', path, faults);
    if (formula) formulas.set(name, formula);
  }
  return formulas;
}

/** One name or a list of them, each kept once. */
export function readNames(given: string | (string | undefined)[] | undefined, at: Path): Reference[] {
  if (typeof given === 'string') return [{ name: given, at }];
  if (given?.length === 1 && given[0] !== undefined) return [{ name: given[0], at: at.concat(0) }];
  const references = new Map<string, Reference>();
  given?.forEach((name, index) => {
    if (name !== undefined && !references.has(name)) references.set(name, { name, at: at.concat(index) });
  });
  return [...references.values()];
}
