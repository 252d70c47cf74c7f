// The workflow's own `github` context holds the token, and its event can pass the limit on one
// environment variable, so it is rebuilt from what the runner sets for every step.
import fs from 'node:fs';
import { UserError, messageOf } from '../base/errors.js';
import type { Json, JsonObject } from '../base/json.js';

const properties =
  `actor actor_id api_url base_ref event_name event_path graphql_url head_ref job ref ref_name
  ref_type repository repository_id repository_owner repository_owner_id retention_days run_attempt run_id
  run_number server_url sha triggering_actor workflow workflow_ref workflow_sha workspace`.split(/\s+/);

function eventAt(file: string | undefined): Json {
  if (!file) return {};
  try {
    return JSON.parse(fs.readFileSync(file, 'utf8')) as Json;
  } catch (error) {
    throw new UserError(`Cannot read the workflow's event from GITHUB_EVENT_PATH: ${messageOf(error)}`);
  }
}

export function githubContext(env: NodeJS.ProcessEnv): JsonObject {
  return {
    ...Object.fromEntries(properties.map((name) => [name, env[`GITHUB_${name.toUpperCase()}`] ?? ''])),
    ref_protected: env.GITHUB_REF_PROTECTED === 'true',
    event: eventAt(env.GITHUB_EVENT_PATH),
  };
}
