// One attempt at an agent body: the checks before any call, its token budget, its log, and stopping it.
// The model SDK is heavy, so this file loads conversation.ts only when an agent runs.
import path from 'node:path';
import { PassThrough, type Writable } from 'node:stream';
import { messageOf } from '../../base/errors.js';
import type { Attempt, AttemptResult, RunningAttempt, StopSignal, Usage } from '../../engine/ports.js';
import type { AgentBody, ShellBody } from '../../graph/model.js';
import type { NodeLog } from '../../logs/node-log.js';
import type { NodeEnvironment } from '../../secrets/environment.js';
import type { Redactor } from '../../secrets/redactor.js';
import { type Connect, checkFolder } from '../processes.js';
import type { McpServers } from './mcp.js';

/** Starts a tool with its arguments as JSON, or a server with what connects to it. `print` gets its redacted lines. */
export type ToolLauncher = (
  tool: ShellBody,
  input: string | Connect,
  print: (lines: string) => void,
) => RunningAttempt;

interface AgentContext {
  cwd: string;
  environment: NodeEnvironment;
  redactor: Redactor;
  launch: ToolLauncher;
}

export class AgentAttempt {
  private readonly abortController = new AbortController();
  private stoppedBy?: StopSignal;
  private readonly processes = new Set<RunningAttempt>();
  private servers?: McpServers;
  /** Why a tool or an MCP server ended the conversation. */
  private toolFailure?: string;
  private meter?: TokenMeter;
  private hasUsedTool = false;

  constructor(
    private readonly attempt: Attempt,
    private readonly body: AgentBody,
    private readonly context: AgentContext,
  ) {}

  async run(log: NodeLog): Promise<AttemptResult> {
    const lines = new PassThrough();
    log.follow(lines);
    const transcript = new Transcript(
      lines,
      this.context.redactor,
      this.attempt.sensitiveIn !== undefined,
      (text) => log.keep(text),
    );
    const result = await this.converse(transcript).catch((error: unknown): AttemptResult =>
      this.stoppedBy
        ? { cutOff: true, failure: `was stopped with ${this.stoppedBy}` }
        : this.failWith(this.toolFailure ?? messageOf(error)),
    );
    await this.servers?.close();
    lines.end();
    await log.drain();
    return { ...result, usage: this.meter?.usage };
  }

  stop(signal: StopSignal): void {
    this.stoppedBy ??= signal;
    this.abortController.abort();
    for (const running of this.processes) running.stop(signal);
  }

  /** Ends the conversation, and fails the attempt with this reason. */
  readonly fail = (reason: string): void => {
    this.toolFailure ??= reason;
    this.abortController.abort();
  };

  /** Once a tool has run, the node may have had its effect, like a process that exits with 0 and leaves bad output. */
  private failWith(failure: string): AttemptResult {
    const { sideEffects, idempotent } = this.attempt.node;
    return this.hasUsedTool && sideEffects.length > 0 && !idempotent ? { failure, exitCode: 0 } : { failure };
  }

  private readonly launch: ToolLauncher = (...call) => {
    const running = this.context.launch(...call);
    this.processes.add(running);
    void running.result.then(() => this.processes.delete(running));
    return running;
  };

  /** Starts the MCP servers, if there are any, and returns the body with their tools among its own. */
  private async startServers(transcript: Transcript): Promise<AgentBody> {
    const { body, launch, fail, abortController } = this;
    if (!body.mcp) return body;
    const { McpServers } = await import('./mcp.js');
    this.servers = new McpServers(body, { launch, transcript, signal: abortController.signal, fail });
    return { ...body, tools: await this.servers.start() };
  }

  private async converse(transcript: Transcript): Promise<AttemptResult> {
    const { context, launch } = this;
    const { cwd, environment, redactor } = context;
    const { node, env, assignment } = this.attempt;
    if (!assignment) throw new Error('the agent was given no instruction');
    const deadline = node.timeout === undefined ? undefined : Date.now() + node.timeout;
    const key = environment.keyFor(this.body, env);
    // A missing secret or folder would fail every tool, so it fails the node before any token is spent.
    environment.variablesFor(node, env);
    if (this.body.tools.size > 0) checkFolder(path.resolve(cwd, node.workingDirectory ?? '.'));
    const body = await this.startServers(transcript);

    const meter = (this.meter = new TokenMeter(body.maxTokens ?? Infinity, assignment.loopTokens));
    const { converse } = await import('./conversation.js');
    const { signal } = this.abortController;
    return {
      output: await converse({
        body,
        assignment,
        key,
        meter,
        deadline,
        transcript,
        redactor,
        launch,
        signal,
        onToolStart: () => (this.hasUsedTool = true),
      }),
    };
  }
}

/** Servers refuse a limit above what their model can write, so a large remainder is not sent as one. */
const LARGEST_REPLY_LIMIT = 16_384;

/** Counts an attempt's tokens against the node's budget, and against what its loops had left when it started. */
export class TokenMeter {
  /** Absent until a reply has come. */
  usage?: Usage;

  constructor(
    private readonly ownBudget: number,
    private readonly loopBudget: number,
  ) {}

  add({ input_tokens, output_tokens }: Usage): void {
    this.usage = {
      input_tokens: (this.usage?.input_tokens ?? 0) + input_tokens,
      output_tokens: (this.usage?.output_tokens ?? 0) + output_tokens,
    };
  }

  get replyLimit(): number | undefined {
    return this.left <= LARGEST_REPLY_LIMIT ? this.left : undefined;
  }

  /** Throws if no tokens are left for another call. */
  checkSomeLeft(): void {
    if (this.left <= 0) throw this.outOfTokens();
  }

  /** Throws if the node's own budget is overspent. A loop checks its budget itself, after the pass. */
  checkWithinOwn(): void {
    if (this.spent > this.ownBudget) throw this.outOfTokens();
  }

  private get spent(): number {
    return this.usage ? this.usage.input_tokens + this.usage.output_tokens : 0;
  }

  private get left(): number {
    return Math.min(this.ownBudget, this.loopBudget) - this.spent;
  }

  private outOfTokens(): Error {
    const budget =
      this.spent >= this.ownBudget
        ? `max_tokens is ${this.ownBudget}`
        : `its loop had ${Math.max(0, this.loopBudget)} of its max_tokens left`;
    return new Error(`ran out of tokens: it spent ${this.spent}, and ${budget}`);
  }
}

const LONGEST_EXCERPT = 200;
const WITHHELD = '(withheld, since it may show a sensitive field)';

/** Writes an agent's log, and makes text from the model or its server safe to show there and in failures. */
export class Transcript {
  /** If the node writes a sensitive field, the model is never quoted: the value is unknown until the node ends. */
  constructor(
    private readonly lines: Writable,
    private readonly redactor: Redactor,
    readonly writesSensitive: boolean,
    private readonly keep: (lines: string) => void,
  ) {}

  say(line: string): void {
    // A server's last words can come after the attempt has ended.
    if (this.lines.writable) this.lines.write(`${line}\n`);
  }

  showAnswer(answer: string): void {
    this.say(this.formatMessage('answer', answer));
  }

  /** Adds a message to the stored log, which `graphgate logs` prints. The live log leaves it out. */
  record(speaker: string, text: string | undefined): void {
    if (text?.trim()) this.keep(this.formatMessage(this.excerpt(speaker), text));
  }

  /** Every line starts with the label, so that none is a workflow command or passes for a line of ours. */
  private formatMessage(label: string, text: string): string {
    return (this.writesSensitive ? WITHHELD : this.redactor.text(text))
      .trimEnd()
      .split(/\r\n?|\n/)
      .map((line) => `${label}: ${line.replace(/[^\P{Cc}\t]/gu, ' ').replaceAll('##[', '## [')}`)
      .join('\n');
  }

  /** Joins the lines, so that none is a workflow command. It redacts before it cuts, or half a secret could show. */
  excerpt(text: string): string {
    const line = this.redactor
      .text(text)
      .replace(/[\s\p{Cc}]+/gu, ' ')
      .replaceAll('##[', '## [')
      .trim();
    return line.length > LONGEST_EXCERPT ? `${line.slice(0, LONGEST_EXCERPT)}…` : line;
  }

  /** Returns an excerpt of what the model wrote, unless that could show a sensitive field. */
  quote(text: string): string {
    return this.writesSensitive ? WITHHELD : this.excerpt(text);
  }
}
