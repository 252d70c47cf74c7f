import { messageOf } from '../base/errors.js';

/**
 * `core`, `exec`, `github` and `context`, as in actions/github-script.
 * They take longer to load than Node does to start, so only those that `mayUse` names are loaded.
 */
export async function loadToolkit(
  mayUse: (name: string) => boolean,
  onFailed: (message: string) => void,
): Promise<Record<string, unknown>> {
  return {
    core: mayUse('core') ? await loadCore(onFailed) : undefined,
    exec: mayUse('exec') ? await import('@actions/exec') : undefined,
    ...(mayUse('github') || mayUse('context') ? await loadGitHub() : {}),
  };
}

async function loadCore(onFailed: (message: string) => void): Promise<object> {
  const core = await import('@actions/core');
  return {
    ...core,
    setFailed(message: string | Error) {
      onFailed(messageOf(message) || 'called core.setFailed');
      core.setFailed(message);
    },
  };
}

async function loadGitHub(): Promise<object> {
  const { context, GitHub, getOctokitOptions } = await import('@actions/github/lib/utils');
  const token = process.env.GITHUB_TOKEN;
  return { context, github: new GitHub(token ? getOctokitOptions(token) : {}) };
}
