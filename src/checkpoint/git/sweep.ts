// Deletes the checkpoints of runs that GitHub can no longer re-run.
import { text } from 'node:stream/consumers';
import { refsIn } from './remote-ref.js';
import { type Repository, remoteName } from './repository.js';

/** A run can be re-run for 30 days from its start, which is before any of its commits. One more allows for clocks. */
const keptSeconds = 31 * 24 * 3600;
const refsPerSweep = 200;
const seconds = 20;

const runOf = (ref: string) => /^refs\/graphgate\/(\d+)\/[\w-]+$/.exec(ref)?.[1];

/** The oldest runs' refs. None if the remote would send their content along with their dates. */
async function candidates(repository: Repository, ownRun: string, via: string[]): Promise<string[]> {
  const list = ['ls-remote', ...via, remoteName, 'refs/graphgate/*'];
  const { output, stderr } = await repository.stream(list, { seconds, env: { GIT_TRACE_PACKET: '2' } }, text);
  if (!/< fetch=.*\bfilter\b/.test(stderr)) return [];
  const others = [...refsIn(output).keys()].filter((ref) => (runOf(ref) ?? ownRun) !== ownRun);
  return others.sort((a, b) => Number(runOf(a)) - Number(runOf(b))).slice(0, refsPerSweep);
}

/** `repository` is left partial, and is of no further use. */
export async function sweep(repository: Repository, ownRun: string): Promise<void> {
  const via = repository.address.local
    ? ['--upload-pack=git -c uploadpack.allowFilter=true upload-pack']
    : [];
  const refs = await candidates(repository, ownRun, via);
  if (refs.length === 0) return;
  const fetch = ['fetch', '--quiet', '--no-tags', '--filter=tree:0', ...via, remoteName];
  await repository.git([...fetch, ...refs.map((ref) => `+${ref}:${ref}`)], { seconds });
  const format = '--format=%(refname) %(objectname) %(committerdate:unix) %(parent)';
  const orphans = (await repository.git(['for-each-ref', format])).matchAll(/^(\S+) (\w+) (\d+) $/gm);
  const old = [...orphans].filter(([, , , date]) => Number(date) < Date.now() / 1000 - keptSeconds);
  if (old.length === 0) return;
  const leases = old.map(([, ref, id]) => `--force-with-lease=${ref}:${id}`);
  await repository.git(['push', '--quiet', ...leases, remoteName, ...old.map(([, ref]) => `:${ref}`)], {
    seconds,
  });
}
