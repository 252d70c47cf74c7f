// Runs attempts: chooses the runner for the body's kind, opens its log, and redacts its result.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import type { ActionCatalog } from '../actions/catalog.js';
import { elapsed } from '../base/clock.js';
import { messageOf } from '../base/errors.js';
import type { JsonObject } from '../base/json.js';
import type { Attempt, AttemptResult, Runner, RunningAttempt } from '../engine/ports.js';
import type { AgentBody, UsesBody } from '../graph/model.js';
import type { LineFilter, NodeLog } from '../logs/node-log.js';
import type { LogPrinter } from '../logs/printer.js';
import type { NodeEnvironment } from '../secrets/environment.js';
import type { Redactor } from '../secrets/redactor.js';
import type { ActionRunner } from './actions/index.js';
import type { JobStatus } from './actions/job.js';
import type { PostReport } from './actions/posts.js';
import { AgentAttempt, type ToolLauncher } from './agent/attempt.js';
import type { AttemptFiles } from './attempt-files.js';
import { scriptCommand, shellCommand } from './commands.js';
import { BodyProcess, type Exit, type ProcessCommand, ProcessGroups } from './processes.js';
import { Scratch } from './scratch.js';
import { type SpareHost, SpareHosts } from './spare-hosts.js';

export interface RunnerOptions {
  cwd: string;
  environment: NodeEnvironment;
  printer: LogPrinter;
  redactor: Redactor;
  /** Absent if the graph uses no action. */
  actions?: ActionCatalog;
  /** The `github` context, and the job's `matrix` and `strategy`, for the expressions in an action's manifest. */
  github?: JsonObject;
  job?: JsonObject;
  /** Says how many scripts the run is expected to start, so that no more are started ahead. */
  countScripts(): number;
  /** Called with the id of each process that is started for a task. */
  onProcess?(task: string, leader: number): void;
}

type CommandBuilder = (files: AttemptFiles, searchPath: string) => ProcessCommand;

/** Is told what is wrong with the file that gives this part of a result. */
type OnProblem = (key: keyof AttemptResult, problem: string) => void;

/** One process of an attempt. */
export interface ProcessLaunch {
  cwd: string;
  /** The paths of the process's files are added to these. */
  variables: Map<string, string>;
  buildCommand: CommandBuilder;
  /** The process, if it has been started ahead. */
  spare?: SpareHost;
  filter?: LineFilter;
  /** Adds what the process wrote in its files to its result. */
  collect: (files: AttemptFiles, result: AttemptResult) => AttemptResult;
}

/** What the code that runs actions needs from the runner. */
export type ProcessHost = Pick<
  ProcessRunner,
  'createProcess' | 'launch' | 'redact' | 'runLogged' | 'variablesFor'
>;

/** A larger $GITHUB_ENV is read only when its node ends, since each change means reading all of it. */
const LARGEST_PREVIEW = 64 * 1024;

/** Runs `run` and `script` bodies, actions and agents' tools, each in a process of its own. */
export class ProcessRunner implements Runner {
  private readonly groups = new ProcessGroups();
  /** The logs to which a process may still write. */
  private readonly logs = new Set<NodeLog>();
  private scratch?: Scratch;
  private spares?: SpareHosts;
  private loadingActions?: Promise<ActionRunner>;
  private actions?: ActionRunner;
  private signalledAt?: number;

  constructor(private readonly options: RunnerOptions) {}

  /** Chooses the runner. There is no `default`, so that a new kind of body is a type error here. */
  start(attempt: Attempt): RunningAttempt {
    const { body } = attempt;
    switch (body.kind) {
      case 'run':
        return this.startProcess(attempt, (files, searchPath) => shellCommand(body, files, searchPath));
      case 'script':
        return this.startProcess(attempt, (files) =>
          scriptCommand(body, attempt, files, path.resolve(this.options.cwd)),
        );
      case 'agent':
        return this.startAgent(attempt, body);
      case 'uses':
        return this.startAction(attempt, body);
      case 'function':
        throw new Error('only the library can run a function body');
    }
  }

  /** The process has been told to stop, so actions' clean-up and `post` steps have little time. */
  hurry(): void {
    this.signalledAt ??= elapsed();
    this.actions?.hurry(this.signalledAt);
  }

  /** Runs the `post` steps, ends every process that is left, prints what they wrote, and removes our files. */
  async close(status: JobStatus = 'failure'): Promise<PostReport | undefined> {
    if (this.signalledAt !== undefined) this.hurry();
    const posts = await this.actions?.posts.runAll(status);
    await this.spares?.discardAll();
    if (this.scratch) await this.groups.endAll(this.scratch.mark);
    await Promise.all([...this.logs].map((log) => log.close()));
    process.off('exit', this.abandon);
    this.scratch?.remove();
    await this.options.printer.flushed();
    return posts;
  }

  createProcess(): BodyProcess {
    return new BodyProcess(this.groups);
  }

  redact(text: string): string {
    return this.options.redactor.text(text);
  }

  /** Kills every process and removes our files, if graphgate exits before `close` has finished. */
  private readonly abandon = () => {
    if (!this.scratch) return;
    this.groups.killAll(this.scratch.mark);
    this.scratch.remove();
  };

  private startProcess(
    attempt: Attempt,
    buildCommand: CommandBuilder,
    log?: NodeLog,
    onProblem?: OnProblem,
  ): RunningAttempt {
    const child = this.createProcess();
    const result = this.runLogged(
      attempt,
      async (opened) => {
        const cwd = path.resolve(this.options.cwd, attempt.node.workingDirectory ?? '.');
        const variables = this.variablesFor(attempt);
        return this.launch(attempt, child, opened, {
          cwd,
          variables,
          buildCommand,
          spare: attempt.body.kind === 'script' ? this.openSpares().take(attempt, cwd, variables) : undefined,
          collect: (files, exited) => this.collect(files, exited, onProblem),
        });
      },
      log,
    );
    return { result, stop: (signal) => child.stop(signal) };
  }

  private startAction(attempt: Attempt, body: UsesBody): RunningAttempt {
    const stopping = new AbortController();
    const result = this.runLogged(attempt, async (log) => {
      this.loadingActions ??= import('./actions/index.js').then(
        ({ ActionRunner }) => new ActionRunner(this.options, this, this.openScratch().folder),
      );
      this.actions = await this.loadingActions;
      return this.actions.run(attempt, body, log, stopping.signal);
    });
    return { result, stop: (signal, isCancelled) => stopping.abort({ signal, isCancelled }) };
  }

  private startAgent(attempt: Attempt, body: AgentBody): RunningAttempt {
    const launch: ToolLauncher = (tool, input, print) => {
      const env = typeof input === 'string' ? { ...attempt.env, GRAPHGATE_ARGS: input } : attempt.env;
      const connect = typeof input === 'string' ? undefined : input;
      return this.startProcess(
        { ...attempt, body: tool, env, sensitiveIn: undefined },
        (files, searchPath) => ({ ...shellCommand(tool, files, searchPath), connect }),
        this.options.printer.capture(print),
        // Of a tool's files only its report of tokens is used.
        (key, problem) => key === 'usage' && agent.fail(problem),
      );
    };
    const agent = new AgentAttempt(attempt, body, { ...this.options, launch });
    return { result: this.runLogged(attempt, (log) => agent.run(log)), stop: (signal) => agent.stop(signal) };
  }

  /** Runs an attempt with a log. An error becomes its failure, and its sensitive outputs are redacted. */
  async runLogged(
    attempt: Attempt,
    execute: (log: NodeLog) => Promise<AttemptResult>,
    log = this.options.printer.open(attempt.label, attempt.sensitiveIn !== undefined, attempt.number),
  ): Promise<AttemptResult> {
    this.logs.add(log);
    const startedAt = elapsed();
    const result = await execute(log).catch((error: unknown): AttemptResult => ({
      failure: messageOf(error),
    }));
    this.actions?.noteExports(attempt, result, startedAt);
    this.options.redactor.add(attempt.sensitiveIn?.(result.output) ?? []);
    if (result.failure) result.failure = this.options.redactor.text(result.failure);
    result.log = await log.finish();
    void log.ended().then(() => this.logs.delete(log));
    return result;
  }

  async launch(
    attempt: Attempt,
    child: BodyProcess,
    log: NodeLog,
    { cwd, variables, buildCommand, spare, filter, collect }: ProcessLaunch,
  ): Promise<AttemptResult> {
    const scratch = this.openScratch();
    const files = spare?.files ?? scratch.takeFiles();
    try {
      files.create(attempt.state);
      for (const [name, file] of files.variables()) variables.set(name, file);
      const command = buildCommand(files, variables.get('PATH') ?? '');
      const previewExports = this.exportPreview(files, variables.get('GITHUB_ENV') ?? '');
      const exit = await child.run(command, {
        cwd,
        variables,
        scratch,
        spare,
        onStart: (leader) => this.options.onProcess?.(attempt.label, leader),
        onOutput: (stream) => log.follow(stream.on('data', previewExports), filter),
      });
      // An action may print its results as commands, so all of its output is read first.
      if (filter) await log.drain();
      const result = collect(files, interpretExit(exit, command));
      if (!filter) await log.drain();
      if (!attempt.sensitiveIn || result.output !== undefined) return result;
      // With its output unreadable, we cannot know what to redact.
      log.withhold();
      const failure = `${result.failure} (its log is withheld, since it may show a sensitive field)`;
      return { ...result, failure, summary: undefined };
    } finally {
      void spare?.discard();
      files.remove();
    }
  }

  /** Returns a function that reads what the body has exported so far, so that its own log redacts it too. */
  private exportPreview(files: AttemptFiles, file: string): () => void {
    let seen = 0;
    return () => {
      try {
        const size = fs.statSync(file, { throwIfNoEntry: false })?.size ?? seen;
        if (size === seen || size > LARGEST_PREVIEW) return;
        seen = size;
        this.options.environment.preview(files.exportedEnv());
      } catch {
        // The body may be in the middle of a value. A file that stays unreadable fails it when it ends.
      }
    };
  }

  variablesFor(attempt: Attempt): Map<string, string> {
    const variables = this.options.environment.variablesFor(attempt.node, attempt.env);
    if (attempt.path.length > 0) {
      variables.set('PATH', [...attempt.path, variables.get('PATH')].filter(Boolean).join(path.delimiter));
    }
    return variables
      .set('GRAPHGATE_NODE', attempt.node.id)
      .set('GRAPHGATE_ATTEMPT', String(attempt.number))
      .set('GRAPHGATE_IDEMPOTENCY_KEY', attempt.idempotencyKey());
  }

  /** Adds the body's files to its result. By default an invalid file fails an attempt that has not failed yet. */
  private collect(
    files: AttemptFiles,
    result: AttemptResult,
    onProblem: OnProblem = (_key, problem) => (result.failure ??= problem),
  ): AttemptResult {
    const read = <Key extends keyof AttemptResult>(key: Key, reader: () => AttemptResult[Key]) => {
      try {
        result[key] = reader();
      } catch (error) {
        onProblem(key, messageOf(error));
      }
    };
    read('output', () => files.output());
    read('usage', () => {
      const { usage, problem } = files.usage();
      if (problem) onProblem('usage', problem);
      return usage;
    });
    read('env', () => files.exportedEnv());
    read('path', () => files.exportedPath());
    read('summary', () => files.summary() || undefined);
    this.options.environment.learn(result.env ?? {});
    return result;
  }

  private openScratch(): Scratch {
    if (!this.scratch) {
      this.scratch = new Scratch();
      process.on('exit', this.abandon);
    }
    return this.scratch;
  }

  private openSpares(): SpareHosts {
    const { options, groups } = this;
    return (this.spares ??= new SpareHosts(
      this.openScratch(),
      groups,
      options.redactor,
      options.countScripts(),
    ));
  }
}

function interpretExit({ code, signal, stoppedBy }: Exit, command: ProcessCommand): AttemptResult {
  const exitCode = code ?? 128 + (signal ? os.constants.signals[signal] : 0);
  if (stoppedBy) return { exitCode, cutOff: true, failure: `was stopped with ${stoppedBy}` };
  if (signal) return { exitCode, cutOff: true, failure: `was killed by ${signal}` };
  const failure = command.failureAt(exitCode);
  return failure === undefined ? { exitCode } : { exitCode, failure };
}
