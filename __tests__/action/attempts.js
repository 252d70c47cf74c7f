// A job with checkpoints. Each attempt gets a new workspace; only GitHub, the remote and the trace outlive it.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { readMarker } from '../../src/github/requests/thread.js';
import { runAction } from '../support/action.js';
import { Workspace } from '../support/workspace.js';

export const key = 'q8Zr1n5Tb0Lw7Xc3Vm9Ke2Hs6Pd4Ja1Uf0Gy7Oi5Nt8=';
export const noted = 'echo "$GRAPHGATE_NODE" >> "$OUTSIDE/trace"';
export const effect = (run = noted) => ({ side_effects: ['cloud'], run });
export const graphOf = (nodes, rest) => ({ name: 'release', checkpoint: { files: [] }, nodes, ...rest });

/** A script that checks out the same commit each time that it is given the same `message`. */
export const checkoutOf = (message) =>
  `git init -q; export GIT_AUTHOR_DATE='1700000000 +0000' GIT_COMMITTER_DATE='1700000000 +0000'
  git -c user.name=t -c user.email=t@example.com commit -q --allow-empty -m ${message}`;

export class DurableJob {
  outside = new Workspace();
  remote = this.outside.path('remote.git');
  /** The job's earlier steps. */
  checkout = 'git init -q';

  static onPush(hub, graph) {
    return new DurableJob(hub, graph, hub.onPush());
  }

  static onPullRequest(hub, graph) {
    return new DurableJob(hub, graph);
  }

  static onComment(hub, graph) {
    const start = hub.onComment(hub.say('author', 'release, please', { ago: 5000 }));
    return Object.assign(new DurableJob(hub, graph, start), { checkout: checkoutOf('main') });
  }

  /** A re-run has the event and variables of the first attempt, `start`. */
  constructor(hub, graph, start = hub.onPullRequest()) {
    Object.assign(this, { hub, graph, start });
    execFileSync('git', ['init', '-q', '--bare', this.remote]);
  }

  attempt(inputs = {}, { graph = this.graph, env } = {}) {
    const workspace = new Workspace(graph);
    execFileSync('sh', ['-ec', this.checkout], { cwd: workspace.dir });
    const defaults = {
      'checkpoint-key': key,
      'checkpoint-remote': this.remote,
      'suspend-after': '0s',
      'poll-interval': '20ms',
    };
    const variables = { GITHUB_RUN_ATTEMPT: String(this.hub.run.attempts.length), OUTSIDE: this.outside.dir };
    return runAction(
      workspace,
      { ...defaults, ...inputs },
      { event: this.start.event, env: { ...this.start.env, ...variables, ...env } },
    );
  }

  rerun(inputs, options) {
    this.hub.finish();
    this.hub.rerun();
    return this.attempt(inputs, options);
  }

  trace() {
    return this.outside.trace();
  }

  requests() {
    const markers = this.hub.ours().map(({ body }) => readMarker(body));
    return markers.filter(({ kind }) => kind === 'request');
  }

  states() {
    return this.requests().map(({ request }) => request.state);
  }

  /** Returns what brings it back. */
  loseRemote() {
    fs.renameSync(this.remote, `${this.remote}.away`);
    return () => fs.renameSync(`${this.remote}.away`, this.remote);
  }

  emptyRemote() {
    fs.rmSync(this.remote, { recursive: true });
    execFileSync('git', ['init', '-q', '--bare', this.remote]);
  }
}

/** Shows the log when the status is another. */
export async function ends(attempt, status) {
  const result = await attempt;
  if (result.outputs.status !== status)
    throw new Error(`${result.outputs.status}, not ${status}:\n${result.printed}`);
  expect(result.code).toBe(status === 'succeeded' ? 0 : 1);
  return result;
}
