// The action has two entry points to this one program: the composite action at the root, and the JavaScript action
// in js/. Only a JavaScript action gets the runner's own Node and its credentials for caches and artifacts.
import { listActionUses } from '../actions/catalog.js';
import { UserError } from '../base/errors.js';
import { pathInside } from '../base/files.js';
import type { Graph } from '../graph/model.js';

/** A JavaScript action's variables keep the hyphens of its inputs. The root's have underscores, as a shell needs. */
export function normaliseInputs(env: NodeJS.ProcessEnv): void {
  for (const [name, value] of Object.entries(env))
    if (/^INPUT_.*-/.test(name)) env[name.replaceAll('-', '_')] = value;
}

/** Returns the step's `uses`, split where `/js` belongs. A composite's step is told little but its folder. */
function findOwnReference(env: NodeJS.ProcessEnv): [name: string, ref: string] {
  const folder = env.GITHUB_ACTION_PATH ?? '';
  const [, name, ref] = /\/_actions\/([^/]+\/[^/]+)\/(.+?)\/?$/.exec(folder.replaceAll('\\', '/')) ?? [];
  if (name) return [name, `@${ref}`];
  if (env.GITHUB_ACTION_REPOSITORY)
    return [env.GITHUB_ACTION_REPOSITORY, `@${env.GITHUB_ACTION_REF || 'REF'}`];
  const local = pathInside('.', folder);
  return folder && local !== undefined ? [`./${local}`, ''] : ['OWNER/graphgate', '@REF'];
}

/** Under the root, actions/cache would succeed and do nothing, and jobs could hand nothing on, so both are refused. */
export async function refuseActionsAtRoot(graph: Graph, env: NodeJS.ProcessEnv): Promise<void> {
  if (env.INPUT_ENTRY_POINT !== 'root') return;
  const [use] = listActionUses(graph);
  if (!use && !graph.jobs) return;
  const cause = use ? `${use.user} uses an action` : 'This graph has "jobs"';
  const [name, ref] = findOwnReference(env);
  const { listUsesLines } = await import('../actions/workflows.js');
  const workflow = env.INPUT_JOB_WORKFLOW || env.GITHUB_WORKFLOW_REF || '';
  const lines = listUsesLines('.').filter(
    ({ file, uses }) => uses === name + ref && workflow.includes(`/${file}@`),
  );
  const place = lines.map(({ file, line }) => `${file}:${line}`).join(' or ') || 'the workflow';
  throw new UserError(
    `${cause}, which needs graphgate's JavaScript entry point. In ${place}, change\n` +
      `  uses: ${name}${ref}\nto\n  uses: ${name.replace(/\/$/, '')}/js${ref}`,
  );
}
