import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { messageOf } from '../base/errors.js';
import type { Attempt, AttemptResult, Runner, RunningAttempt } from '../engine/ports.js';
import type { AgentBody, ShellBody } from '../graph/model.js';
import type { NodeLog } from '../logs/node-log.js';
import type { LogPrinter } from '../logs/printer.js';
import type { NodeEnvironment } from '../secrets/environment.js';
import type { Redactor } from '../secrets/redactor.js';
import { AgentAttempt, type ToolLauncher } from './agent/agent-attempt.js';
import { AttemptFiles } from './attempt-files.js';
import { BodyProcess, type Exit } from './body-process.js';
import type { ProcessCommand } from './command.js';
import { Pipes } from './pipes.js';
import { ProcessGroups } from './process-groups.js';
import { scriptCommand } from './script-command.js';
import { shellCommand } from './shell-command.js';

export interface RunnerOptions {
  cwd: string;
  environment: NodeEnvironment;
  printer: LogPrinter;
  redactor: Redactor;
  /** Hears of each process that starts for a task, and leads a family. */
  onProcess?(task: string, leader: number): void;
}

/** A larger $GITHUB_ENV is read only when its node ends, since each change means reading all of it. */
const LARGEST_PREVIEW = 64 * 1024;

/** Runs `run` and `script` bodies and agents' tools, each in a process of its own. */
export class ProcessRunner implements Runner {
  private readonly groups = new ProcessGroups();
  /** Those to which a process may still write. */
  private readonly logs = new Set<NodeLog>();
  private scratch?: { folder: string; pipes: Pipes };
  private started = 0;

  constructor(private readonly options: RunnerOptions) {}

  start(attempt: Attempt): RunningAttempt {
    if (attempt.body.kind === 'agent') return this.startAgent(attempt, attempt.body);
    const body = new BodyProcess(this.groups);
    const result = this.attempt(attempt, (log) => this.execute(attempt, body, log));
    return { result, stop: (signal) => body.stop(signal) };
  }

  /** Ends every process that is left, prints what they wrote, and removes our files. */
  async close(): Promise<void> {
    if (this.scratch) await this.groups.endAll(markOf(this.scratch.folder));
    await Promise.all([...this.logs].map((log) => log.close()));
    process.off('exit', this.abandon);
    if (this.scratch) remove(this.scratch.folder);
    await this.options.printer.flushed();
  }

  /** For an exit that comes before `close` is done. */
  private readonly abandon = () => {
    if (!this.scratch) return;
    this.groups.killAll(markOf(this.scratch.folder));
    remove(this.scratch.folder);
  };

  private startAgent(attempt: Attempt, body: AgentBody): RunningAttempt {
    const launch: ToolLauncher = (tool, args, print) => this.startTool(attempt, tool, args, print);
    const agent = new AgentAttempt(attempt, body, { ...this.options, launch });
    return { result: this.attempt(attempt, (log) => agent.run(log)), stop: (signal) => agent.stop(signal) };
  }

  private startTool(
    owner: Attempt,
    tool: ShellBody,
    args: string,
    print: (lines: string) => void,
  ): RunningAttempt {
    const attempt = {
      ...owner,
      body: tool,
      env: { ...owner.env, GRAPHGATE_ARGS: args },
      sensitiveIn: undefined,
    };
    const body = new BodyProcess(this.groups);
    const result = this.attempt(
      attempt,
      (log) => this.execute(attempt, body, log),
      this.options.printer.capture(print),
    );
    return { result, stop: (signal) => body.stop(signal) };
  }

  private async attempt(
    attempt: Attempt,
    execute: (log: NodeLog) => Promise<AttemptResult>,
    log = this.options.printer.open(attempt.label, attempt.sensitiveIn !== undefined),
  ): Promise<AttemptResult> {
    this.logs.add(log);
    const result = await execute(log).catch((error: unknown): AttemptResult => ({
      failure: messageOf(error),
    }));
    this.options.redactor.add(attempt.sensitiveIn?.(result.output) ?? []);
    if (result.failure) result.failure = this.options.redactor.text(result.failure);
    result.log = await log.finish();
    void log.ended().then(() => this.logs.delete(log));
    return result;
  }

  private async execute(attempt: Attempt, body: BodyProcess, log: NodeLog): Promise<AttemptResult> {
    const { folder, pipes } = this.openScratch();
    const files = new AttemptFiles(path.join(folder, String(this.started++)));
    try {
      files.create(attempt.state);
      const variables = this.variablesFor(attempt, files);
      const command = this.commandFor(attempt, files, variables.get('PATH') ?? '');
      const cwd = path.resolve(this.options.cwd, attempt.node.workingDirectory ?? '.');
      const previewExports = this.exportPreview(files, variables.get('GITHUB_ENV') ?? '');
      const exit = await body.run(command, {
        cwd,
        variables,
        pipes,
        onStart: (leader) => this.options.onProcess?.(attempt.label, leader),
        onOutput: (stream) => log.follow(stream.on('data', previewExports)),
      });
      const result = this.collect(files, endingOf(exit, command));
      await log.drain();
      if (!attempt.sensitiveIn || result.output !== undefined) return result;
      // With its output unreadable, we cannot know what to redact.
      log.withhold();
      const failure = `${result.failure} (its log is withheld, since it may show a sensitive field)`;
      return { ...result, failure, summary: undefined };
    } finally {
      files.remove();
    }
  }

  /** Gives a function that learns what the body has exported so far, so that its own log hides it too. */
  private exportPreview(files: AttemptFiles, file: string): () => void {
    let seen = 0;
    return () => {
      try {
        const size = fs.statSync(file, { throwIfNoEntry: false })?.size ?? seen;
        if (size === seen || size > LARGEST_PREVIEW) return;
        seen = size;
        this.options.environment.preview(files.exportedEnv() ?? {});
      } catch {
        // The body may be in the middle of a value. A file that stays unreadable fails it when it ends.
      }
    };
  }

  private commandFor(attempt: Attempt, files: AttemptFiles, searchPath: string): ProcessCommand {
    const { body } = attempt;
    if (body.kind === 'run') return shellCommand(body, files, searchPath);
    if (body.kind === 'script') return scriptCommand(body, attempt, files, path.resolve(this.options.cwd));
    throw new Error(`a body of kind ${body.kind} does not run as a process`);
  }

  private variablesFor(attempt: Attempt, files: AttemptFiles): Map<string, string> {
    const variables = this.options.environment.variablesFor(attempt.node, attempt.env);
    if (attempt.path.length > 0) {
      variables.set('PATH', [...attempt.path, variables.get('PATH')].filter(Boolean).join(path.delimiter));
    }
    for (const [name, file] of files.variables()) variables.set(name, file);
    return variables
      .set('GRAPHGATE_NODE', attempt.node.id)
      .set('GRAPHGATE_ATTEMPT', String(attempt.number))
      .set('GRAPHGATE_IDEMPOTENCY_KEY', attempt.idempotencyKey());
  }

  /** Adds what the body wrote. A file that cannot be read fails it, unless it has failed already. */
  private collect(files: AttemptFiles, result: AttemptResult): AttemptResult {
    const read = <Key extends keyof AttemptResult>(key: Key, reader: () => AttemptResult[Key]) => {
      try {
        result[key] = reader();
      } catch (error) {
        result.failure ??= messageOf(error);
      }
    };
    read('output', () => files.output());
    read('env', () => files.exportedEnv());
    read('path', () => files.exportedPath());
    read('summary', () => files.summary() || undefined);
    this.options.environment.learn(result.env ?? {});
    return result;
  }

  private openScratch(): { folder: string; pipes: Pipes } {
    if (!this.scratch) {
      const folder = fs.mkdtempSync(path.resolve(os.tmpdir(), 'graphgate-'));
      this.scratch = { folder, pipes: new Pipes(folder) };
      process.on('exit', this.abandon);
    }
    return this.scratch;
  }
}

/** The run's folder is its own, and every body is told of a file in it. */
const markOf = (folder: string) => `GRAPHGATE_STATE=${folder}${path.sep}`;

function endingOf({ code, signal, stoppedBy }: Exit, command: ProcessCommand): AttemptResult {
  const exitCode = code ?? 128 + (signal ? os.constants.signals[signal] : 0);
  if (stoppedBy) return { exitCode, cutOff: true, failure: `was stopped with ${stoppedBy}` };
  if (signal) return { exitCode, cutOff: true, failure: `was killed by ${signal}` };
  const failure = command.failureAt(exitCode);
  return failure === undefined ? { exitCode } : { exitCode, failure };
}

function remove(folder: string): void {
  try {
    fs.rmSync(folder, { recursive: true, force: true });
  } catch {
    // A background child may be writing there. A leftover temporary file must not change a result.
  }
}
