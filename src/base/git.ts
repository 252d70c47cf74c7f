// The one place that starts git. `git` and `streamGit` run it so that it cannot prompt, hang, or be pointed at
// another repository by the environment. `queryGit` asks a quick question about the user's own repository.
import { spawn, spawnSync } from 'node:child_process';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { messageOf } from './errors.js';
import { signalFamily } from './processes.js';

export type GitConfig = readonly (readonly [key: string, value: string])[];

export interface GitOptions {
  cwd: string;
  /** Passed in the environment, so it may hold secrets. */
  config?: GitConfig;
  env?: Record<string, string>;
  input?: string | Buffer;
  seconds?: number;
}

export class GitFailure extends Error {}

/** Git's error messages can span several lines, and ours quote them within a sentence. */
export const causeInOneLine = (error: unknown) => messageOf(error).replace(/\s+/g, ' ');

/** Splits the output of a command that was given `-z`. */
export const splitAtNul = (listing: string) => listing.split('\0').filter(Boolean);

/** Of git's own variables, only those that say how to reach a remote are inherited. */
const inheritable = /^(?!GIT_)|^GIT_(CONFIG_|SSH|SSL_|PROXY_|EXEC_PATH$|ALLOW_PROTOCOL$|CEILING_)/;

function environment({ config = [], env }: GitOptions): NodeJS.ProcessEnv {
  const inherited = Object.entries(process.env).filter(
    ([name]) => inheritable.test(name) && !name.startsWith('INPUT_'),
  );
  const first = Number(process.env.GIT_CONFIG_COUNT) || 0;
  const settings = config.flatMap(([key, value], index): [string, string][] => [
    [`GIT_CONFIG_KEY_${first + index}`, key],
    [`GIT_CONFIG_VALUE_${first + index}`, value],
  ]);
  return {
    ...Object.fromEntries([...inherited, ...settings]),
    GIT_CONFIG_COUNT: String(first + config.length),
    GIT_TERMINAL_PROMPT: '0',
    GIT_ASKPASS: '',
    GIT_OPTIONAL_LOCKS: '0',
    GCM_INTERACTIVE: 'never',
    SSH_ASKPASS_REQUIRE: 'never',
    LC_ALL: 'C',
    ...env,
  };
}

/** Hands git's output to `consume`. Rejects with git's own words if it fails. */
export async function streamGit<T>(
  args: readonly string[],
  options: GitOptions,
  consume: (stdout: Readable) => Promise<T>,
): Promise<{ output: T; stderr: string }> {
  const { cwd, input, seconds = 300 } = options;
  // A session of its own has no terminal for ssh to ask on, and outlives the signal that cancels the run.
  const child = spawn('git', args, {
    cwd,
    env: environment(options),
    detached: process.platform !== 'win32',
    windowsHide: true,
  });
  let timer: NodeJS.Timeout | undefined;
  const exit = new Promise<number | null>((resolve, reject) => {
    child.on('error', (error) => reject(new GitFailure(`git could not be started: ${error.message}`)));
    child.on('close', resolve);
    timer = setTimeout(() => {
      reject(new GitFailure(`git did not finish within ${seconds} s`));
      if (child.pid && child.exitCode === null && !child.signalCode) signalFamily(child.pid, 'SIGKILL');
    }, seconds * 1000);
  });
  // If git stops reading, its exit code says why.
  child.stdin.on('error', () => {}).end(input);
  try {
    const [output, stderr, code] = await Promise.all([consume(child.stdout), text(child.stderr), exit]);
    if (code !== 0) throw new GitFailure(stderr.trim() || `git ${args[0]} was cut off`);
    return { output, stderr };
  } finally {
    clearTimeout(timer);
    child.stdout.destroy();
  }
}

export async function git(args: readonly string[], options: GitOptions): Promise<string> {
  const { output } = await streamGit(args, options, (stdout) => stdout.toArray());
  return Buffer.concat(output as Buffer[]).toString();
}

/** An older git ignores configuration in the environment, and would not know the remote. */
export async function checkGitVersion(cwd: string): Promise<void> {
  const [found, major, minor] = /(\d+)\.(\d+)/.exec(await git(['version'], { cwd })) ?? [];
  if (Number(major) * 1000 + Number(minor) < 2031)
    throw new GitFailure(`it needs git 2.31 or later on PATH, and found ${found}`);
}

export interface QueryOptions extends Partial<Pick<GitOptions, 'cwd' | 'env' | 'input'>> {
  /** Accepts a repository that belongs to another user, as the checkout does in a container job. */
  anyOwner?: boolean;
  /** Longer output counts as a failure. */
  maxBytes?: number;
}

/**
 * Runs a local, read-only command and returns its output, or undefined if it fails. It inherits the whole
 * environment, so it sees the same repository as the user's own commands do.
 */
export function queryGit(args: readonly string[], options: QueryOptions = {}): string | undefined {
  const { cwd, env, input, anyOwner, maxBytes = Infinity } = options;
  const { status, stdout } = spawnSync('git', anyOwner ? ['-c', 'safe.directory=*', ...args] : args, {
    cwd,
    env: { ...process.env, ...env },
    encoding: 'utf8',
    maxBuffer: maxBytes,
    input,
    stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'ignore'],
  });
  return status === 0 ? stdout : undefined;
}

export function headCommit(options?: QueryOptions): string | null {
  return queryGit(['rev-parse', '--verify', '--quiet', 'HEAD'], options)?.trim() ?? null;
}
