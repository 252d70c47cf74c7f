// One attempt at an agent body: its checks before any call, its log, and stopping it.
import path from 'node:path';
import { PassThrough } from 'node:stream';
import { messageOf } from '../../base/errors.js';
import type { Attempt, AttemptResult, RunningAttempt, StopSignal } from '../../engine/ports.js';
import type { AgentBody, ShellBody } from '../../graph/model.js';
import type { NodeLog } from '../../logs/node-log.js';
import type { NodeEnvironment } from '../../secrets/environment.js';
import type { Redactor } from '../../secrets/redactor.js';
import { checkFolder } from '../command.js';
import { TokenMeter } from './token-meter.js';
import { Transcript } from './transcript.js';

/** Starts a tool with its arguments as JSON. `print` gets its redacted lines. */
export type ToolLauncher = (tool: ShellBody, args: string, print: (lines: string) => void) => RunningAttempt;

interface Surroundings {
  cwd: string;
  environment: NodeEnvironment;
  redactor: Redactor;
  launch: ToolLauncher;
}

export class AgentAttempt {
  private readonly stopper = new AbortController();
  private stoppedBy?: StopSignal;
  private tool?: RunningAttempt;
  private meter?: TokenMeter;

  constructor(
    private readonly attempt: Attempt,
    private readonly body: AgentBody,
    private readonly surroundings: Surroundings,
  ) {}

  async run(log: NodeLog): Promise<AttemptResult> {
    const lines = new PassThrough();
    log.follow(lines);
    const transcript = new Transcript(
      lines,
      this.surroundings.redactor,
      this.attempt.sensitiveIn !== undefined,
    );
    const result = await this.converse(transcript).catch((error: unknown): AttemptResult =>
      this.stoppedBy
        ? { cutOff: true, failure: `was stopped with ${this.stoppedBy}` }
        : { failure: messageOf(error) },
    );
    lines.end();
    await log.drain();
    return { ...result, usage: this.meter?.usage };
  }

  stop(signal: StopSignal): void {
    this.stoppedBy ??= signal;
    this.stopper.abort();
    this.tool?.stop(signal);
  }

  private async converse(transcript: Transcript): Promise<AttemptResult> {
    const { body, surroundings } = this;
    const { cwd, environment, redactor } = surroundings;
    const { node, env, assignment } = this.attempt;
    if (!assignment) throw new Error('the agent was given no instruction');
    const key = environment.keyFor(body, env);
    // What would fail every tool fails the node, before any token is spent.
    environment.variablesFor(node, env);
    if (body.tools.size > 0) checkFolder(path.resolve(cwd, node.workingDirectory ?? '.'));

    const meter = (this.meter = new TokenMeter(body.maxTokens ?? Infinity, assignment.loopTokens));
    const launch: ToolLauncher = (...call) => (this.tool = surroundings.launch(...call));
    const { converse } = await import('./conversation.js');
    const { signal } = this.stopper;
    return { output: await converse({ body, assignment, key, meter, transcript, redactor, launch, signal }) };
  }
}
