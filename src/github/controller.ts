// The controller of a run in Actions: one loop that serves all of its gates and its commit status.
import { setTimeout as sleep } from 'node:timers/promises';
import type { RunEvent, RunStatus } from '../engine/events.js';
import type { Answer, Controller, GateRequest } from '../engine/ports.js';
import type { RunRecord } from '../engine/record.js';
import type { JsonObject } from '../graph/json.js';
import type { Gate, Milliseconds, NodeId } from '../graph/model.js';
import { messageOf } from '../graph/refusal.js';
import type { Redactor } from '../secrets/redactor.js';
import { failedAs, GitHubError } from './api-error.js';
import { GitHubApi } from './api.js';
import { RunStatusQueue } from './commit-status.js';
import { GatePoll } from './gate-poll.js';
import { termsOf, type Asking } from './gate-wait.js';
import { PollLoop } from './poll-loop.js';
import type { RunContext } from './run-context.js';
import { readScene, type Scene } from './scene.js';
import { ThreadReader } from './thread-reader.js';
import { oncePerTopic } from './warnings.js';
import { workflowRun } from './workflow-run.js';

export interface ControllerOptions {
  gates: ReadonlyMap<NodeId, Gate>;
  /** The context of that name. */
  github: JsonObject;
  token: string;
  runId: string;
  name: string;
  pollInterval: Milliseconds;
  redactor: Redactor;
  note: (text: string) => void;
  warn: (text: string) => void;
}

/** How long a token that used to work may be refused before the gates fail. */
const refusalPatience = 600_000;
const closingRetry = 250;

export class GitHubController implements Controller {
  private readonly context: RunContext;
  private readonly status: RunStatusQueue;
  private readonly loop: PollLoop;
  private readonly began = Date.now();
  private readonly asking: Asking[] = [];
  private readonly skipped: NodeId[] = [];
  private scene?: Scene;
  private gates?: GatePoll;
  private started = false;
  private refusedSince?: number;

  constructor(private readonly options: ControllerOptions) {
    const { token, runId, name, redactor, note } = options;
    const run = workflowRun(options.github);
    const api = new GitHubApi({ token, apiUrl: run.apiUrl, repository: run.repository });
    this.context = { api, token, run, runId, name, redactor, note, warn: oncePerTopic(options.warn) };
    this.status = new RunStatusQueue(this.context);
    this.loop = new PollLoop(options.pollInterval, (signal) => this.turn(signal));
  }

  ask(asked: GateRequest, signal: AbortSignal): Promise<Answer> {
    const { gates } = this.options;
    const gate = gates.get(asked.node);
    if (!gate) throw new Error(`"${asked.node}" is not a gate`);
    return new Promise((resolve, reject) => {
      this.asking.push({ asked, terms: termsOf(gate, gates), signal, resolve, reject });
      signal.addEventListener('abort', () => {
        reject(new Error('the request was withdrawn'));
        this.loop.wake();
      });
      this.loop.wake();
    });
  }

  observe(event: RunEvent, record: RunRecord): void {
    if (event.type === 'node_skip' && event.status === 'skipped' && this.options.gates.has(event.node)) {
      this.skipped.push(event.node);
    } else if (event.type === 'node_end' && event.status === 'failed' && this.options.gates.has(event.node)) {
      this.gates?.stayedShut(event.node, event.reason ?? 'the gate failed');
    } else if (['run_start', 'gate_request', 'gate_decision'].includes(event.type)) {
      this.status.running(record.waiting());
    } else {
      return;
    }
    this.started = true;
    this.loop.wake();
  }

  /** Brings the comments, the issue and the commit status up to date, as far as `timeLimit` allows. */
  async close(status: RunStatus, reason: string | undefined, timeLimit: Milliseconds): Promise<void> {
    const signal = AbortSignal.timeout(timeLimit);
    await this.loop.stop(timeLimit / 3);
    if (!this.started) return;
    const finish = async (work: () => Promise<unknown>, pending: () => boolean): Promise<void> => {
      try {
        while (pending()) {
          await work().catch((error) => {
            if (!failedAs(error, 'transient')) throw error;
          });
          if (pending()) await sleep(closingRetry, undefined, { signal });
        }
      } catch (error) {
        const why = signal.aborted ? 'It did not answer in time.' : messageOf(error);
        this.context.warn('closing', `GitHub may not show that this run has ended. ${why}`);
      }
    };
    await finish(
      () => this.connect(signal),
      () => !this.gates || this.skipped.length > 0,
    );
    const { gates, scene } = this;
    this.status.ended(status, reason);
    await Promise.all([
      scene &&
        finish(
          () => this.status.send(scene.commit, signal),
          () => this.status.pending,
        ),
      gates &&
        finish(
          () => gates.poll(signal),
          () => gates.pending,
        ),
      gates &&
        finish(
          async () => gates.otherRuns?.markOlder(signal),
          () => gates.otherRuns?.pending ?? false,
        ),
      gates &&
        finish(
          () => gates.thread.close(signal),
          () => gates.thread.needsClosing,
        ),
    ]);
  }

  private async connect(signal: AbortSignal): Promise<GatePoll> {
    const { api, run } = this.context;
    const scene = (this.scene ??= await readScene(api, run, this.began, signal));
    this.gates ??= new GatePoll({ ...this.context, scene, reader: await ThreadReader.open(api, signal) });
    for (const asking of this.asking.splice(0)) this.gates.add(asking);
    for (const gate of this.skipped.splice(0)) {
      this.gates.otherRuns?.pass(gate, 'skipped');
      if (this.gates.otherRuns) this.status.skipped(gate);
    }
    return this.gates;
  }

  /** Each part goes on when another fails. Resolves to whether there is more to do. */
  private async turn(signal: AbortSignal): Promise<boolean> {
    const chore = (work?: Promise<void>) => work?.catch((error) => this.reportTrouble(error, signal));
    let givenUp = false;
    try {
      const gates = await this.connect(signal);
      if (this.scene) await chore(this.status.send(this.scene.commit, signal));
      for (let pass = 0; pass < 4 && (await gates.poll(signal)); pass++);
      this.refusedSince = undefined;
    } catch (error) {
      givenUp = this.isHopeless(error, signal);
      if (givenUp) this.failGates(error);
      else this.reportTrouble(error, signal);
    }
    const { gates } = this;
    await chore(gates?.otherRuns?.markOlder(signal));
    return !givenUp && (!gates || gates.pending || this.status.pending || Boolean(gates.otherRuns?.pending));
  }

  private isHopeless(error: unknown, signal: AbortSignal): boolean {
    if (signal.aborted || failedAs(error, 'transient')) return false;
    if (!(error instanceof GitHubError) || !this.gates?.hasRead) return true;
    this.refusedSince ??= Date.now();
    return Date.now() - this.refusedSince > refusalPatience;
  }

  private failGates(error: unknown): void {
    for (const { reject } of this.asking.splice(0)) reject(error);
    this.gates?.failAll(error);
  }

  private reportTrouble(error: unknown, signal: AbortSignal): void {
    if (signal.aborted) return;
    const kind = error instanceof GitHubError ? error.kind : 'unexpected';
    this.context.warn(`${kind} failure`, `Will keep trying. ${messageOf(error)}`);
  }
}
