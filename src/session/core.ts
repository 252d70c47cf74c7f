// What the CLI, the action and the library all need for a run on this machine.
// It does not listen for signals or print progress: session.ts adds those.
import { type ActionCatalog, listActionUses } from '../actions/catalog.js';
import type { ResolveOptions } from '../actions/resolve.js';
import { systemClock } from '../base/clock.js';
import { UserError } from '../base/errors.js';
import { headCommit, queryGit } from '../base/git.js';
import type { JsonObject } from '../base/json.js';
import { quotedList } from '../base/text.js';
import type { SavedRun } from '../checkpoint/store.js';
import type { RunRecord } from '../engine/record.js';
import { Run, type RunContext } from '../engine/run.js';
import { listAllNodes, listGraphs } from '../graph/address.js';
import type { Graph } from '../graph/model.js';
import { listSites } from '../graph/sites.js';
import type { LogPrinter } from '../logs/printer.js';
import type { JobStatus } from '../runners/actions/job.js';
import { hashWorkspaceFiles } from '../runners/hash-files.js';
import { ProcessRunner, type RunnerOptions } from '../runners/process-runner.js';
import { describeRunner } from '../runners/runner-context.js';
import { countScripts } from '../runners/spare-hosts.js';
import { NodeEnvironment, learnSensitive } from '../secrets/environment.js';
import type { Redactor } from '../secrets/redactor.js';
import { checkUnchanged } from './resuming.js';

export interface CoreOptions {
  graph: Graph;
  /** The inputs as they were given. They are later converted to their types, and defaults are filled in. */
  inputs: JsonObject;
  /** A run to resume, instead of beginning one. */
  saved?: SavedRun;
  concurrency?: number;
  /** The `github` context of expressions. */
  github: JsonObject;
  /** The job's `matrix` and `strategy`, which an action's manifest may read. */
  job?: JsonObject;
  /** For nodes with `secrets: [GITHUB_TOKEN]`. */
  token?: string;
  /** What `openActions` gave. */
  actions?: ActionCatalog;
  redactor: Redactor;
  printer: LogPrinter;
}

/** Builds the run, its process runner and its ports. The caller must close `processes` afterwards. */
export function prepareRun(options: CoreOptions, onProcess?: RunnerOptions['onProcess']) {
  const { redactor, printer, saved } = options;
  const cwd = process.cwd();
  const graph = { ...options.graph, concurrency: options.concurrency ?? options.graph.concurrency };
  const environment = new NodeEnvironment(graph, process.env, redactor, { token: options.token });
  learnSensitive(graph, options.inputs, redactor);
  for (const called of listGraphs(graph).slice(1)) learnSensitive(called, {}, redactor);
  const run = new Run(graph, {
    env: environment.shared,
    github: options.github,
    ...describeMachine(),
    secret: (name) => environment.secretNamed(name),
  });
  run.onCall = (called, inputs) => learnSensitive(called, inputs, redactor);
  run.onSensitive = (values) => redactor.add(values);
  run.holdsSecret = (text) => redactor.holdsSecret(text);
  return {
    run,
    processes: new ProcessRunner({
      github: options.github,
      job: options.job,
      actions: options.actions,
      cwd,
      environment,
      printer,
      redactor,
      countScripts: () => countScripts(graph),
      onProcess,
    }),
    ports: {
      clock: systemClock,
      files: {
        hash: async (patterns: readonly string[]) =>
          (await import('../checkpoint/files.js')).hashFiles(cwd, patterns),
        unmatched: async (patterns: readonly string[]) =>
          (await import('../checkpoint/files.js')).unmatched(cwd, patterns),
        async afterSetup() {
          await saved?.afterSetup?.();
          await checkUnchanged(saved?.files ?? {}, 'while the run was being set up again');
        },
      },
      warn: (message: string) => printer.note(message),
    },
  };
}

/** What a `post-if` is told. A run that suspends has succeeded so far, unless work has failed or is in doubt. */
export function jobStatusAtEnd({ status, error, contained, mayHaveHappened }: RunRecord): JobStatus {
  if (status === 'cancelled' || status === 'superseded') return 'cancelled';
  if (status === 'suspended')
    return error || contained.length + mayHaveHappened.size > 0 ? 'failure' : 'success';
  return status === 'succeeded' ? 'success' : 'failure';
}

/** What expressions see of this machine: the `runner` context, and the files of the workspace. */
export function describeMachine(): Pick<RunContext, 'runner' | 'hashFiles'> {
  const root = process.cwd();
  return { runner: describeRunner(process.env), hashFiles: (args) => hashWorkspaceFiles(root, args) };
}

/** Finds the graph's actions, or throws a UserError. For a graph without any, it loads nothing and does not wait. */
export function openActions(
  graph: Graph,
  options: Pick<ResolveOptions, 'note' | 'began'>,
): Promise<ActionCatalog> | undefined {
  const uses = listActionUses(graph);
  if (uses.length === 0) return undefined;
  const context = { ...options, env: process.env, workspace: process.cwd() };
  return import('../actions/resolve.js').then(({ resolveActions }) => resolveActions(uses, context));
}

/** A design can be checked, drawn and tested with stubs, but not run, and so can a graph that calls one. */
export function refuseDesign(graph: Graph, file: string): void {
  refuseOwnDesign(graph, file);
  for (const {
    node: { call },
  } of listAllNodes(graph))
    if (call?.file) refuseOwnDesign(call.graph, call.file);
}

function refuseOwnDesign({ control, nodes }: Graph, file: string): void {
  if (!control) return;
  const { unbuilt, cycles } = control;
  if (unbuilt.length > 0) {
    const verb = unbuilt.length === 1 ? 'has' : 'have';
    throw new UserError(`${file} is a design and cannot run: ${quotedList(unbuilt, 200)} ${verb} no body`);
  }
  const choices = [...nodes.values()].flatMap(({ outgoing }) => outgoing.map(({ choice }) => choice));
  if (
    choices.some((choice) => typeof choice === 'object' && !choice.guard) ||
    cycles.some(({ exitWhen }) => !exitWhen)
  ) {
    throw new UserError(`${file} is a design and cannot run: a guard is not in our expression language`);
  }
}

/** The `github` context of a local run. Asking git takes time, so a graph that has no action and never reads it gets none. */
export function buildLocalContext(graph: Graph, commit?: string | null): JsonObject {
  const reads = listGraphs(graph)
    .flatMap((one) => [...listSites(one)])
    .flatMap(({ expression }) => expression.reads);
  const hasActions = listActionUses(graph).length > 0;
  if (!hasActions && !reads.some(({ context }) => context === 'github')) return {};
  const git = (...args: string[]) => queryGit(args)?.trim() ?? null;
  const branch = git('symbolic-ref', '--quiet', '--short', 'HEAD');
  const tag = branch ? null : git('describe', '--tags', '--exact-match');
  const [, owner, name] =
    /([^/:]+)\/([^/]+?)(?:\.git)?\/?$/.exec(git('remote', 'get-url', 'origin') ?? '') ?? [];
  return {
    event_name: 'local',
    event: {},
    workspace: process.cwd(),
    sha: commit ?? headCommit(),
    ref: branch ? `refs/heads/${branch}` : tag && `refs/tags/${tag}`,
    ref_name: branch ?? tag,
    ref_type: branch ? 'branch' : tag && 'tag',
    repository: owner ? `${owner}/${name}` : null,
    repository_owner: owner ?? null,
    actor: git('config', 'user.name'),
  };
}
