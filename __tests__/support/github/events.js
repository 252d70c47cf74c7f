// The runner's variables and event payload for a job of one of the fake's runs.
import * as view from './views.js';

const MERGE = 'fe'.repeat(20);

function job(hub, { run = hub.run, job: name = 'graph', env = {} }, eventName, variables, payload) {
  const { actor } = run.attempts.at(-1);
  return {
    event: { ...payload, repository: { id: 1, full_name: hub.repository, default_branch: 'main' } },
    env: {
      GITHUB_ACTOR: run.actor,
      GITHUB_API_URL: hub.url,
      GITHUB_EVENT_NAME: eventName,
      GITHUB_JOB: name,
      GITHUB_REF: 'refs/heads/main',
      GITHUB_REPOSITORY: hub.repository,
      GITHUB_RUN_ATTEMPT: String(run.attempts.length),
      GITHUB_RUN_ID: String(run.id),
      GITHUB_SERVER_URL: hub.url,
      GITHUB_SHA: run.head,
      GITHUB_TRIGGERING_ACTOR: actor,
      RUNNER_NAME: `runner ${name}`,
      ...variables,
      ...env,
    },
  };
}

export function pullRequestJob(hub, { number = 7, ...options }) {
  const pull = hub.threads.get(number);
  const variables = {
    GITHUB_REF: `refs/pull/${number}/merge`,
    GITHUB_SHA: MERGE,
    GITHUB_HEAD_REF: pull.branch,
    GITHUB_BASE_REF: 'main',
  };
  return job(hub, options, 'pull_request', variables, {
    action: 'synchronize',
    number,
    pull_request: view.pull(hub, pull),
  });
}

export function pushJob(hub, { run = hub.run, ...options }) {
  Object.assign(run, { event: 'push', branch: 'main', pulls: [] });
  return job(hub, { run, ...options }, 'push', {}, { ref: 'refs/heads/main', after: run.head });
}

export function commentJob(hub, comment, options) {
  const issue = view.issue(hub, hub.threads.get(comment.thread));
  return job(
    hub,
    options,
    'issue_comment',
    {},
    { action: 'created', issue, comment: view.comment(hub, comment) },
  );
}
