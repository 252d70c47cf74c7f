// What takes the place of people in a scenario.
import type { Clock } from '../../base/clock.js';
import type {
  Answer,
  Controller,
  Decision,
  Doubt,
  GateRequest,
  Resolution,
  Wait,
} from '../../engine/ports.js';
import { Run } from '../../engine/run.js';
import { findNode } from '../../graph/address.js';
import { resolveFields } from '../../graph/declarations.js';
import { parseDelay } from '../../graph/shape/values.js';
import { NamedEntries } from './names.js';
import { type Scenario, type ScriptedDecision, listWithPaths } from './schema.js';

function expandDecision(decision: ScriptedDecision): Exclude<ScriptedDecision, string> {
  if (decision === 'approve') return { approve: new Map() };
  if (decision === 'reject') return { reject: '' };
  return decision === 'expire' ? {} : decision;
}

/** Answers gates and doubts as the scenario says. When it has no answer left, the run suspends. */
export class ScriptedApprover implements Controller {
  private planned = 0;
  private readonly decisions;
  private readonly doubts;

  constructor(
    scenario: Scenario,
    private readonly run: Run,
    private readonly clock: Clock,
  ) {
    this.decisions = new NamedEntries(scenario.decisions);
    this.doubts = new NamedEntries(scenario.doubts);
  }

  /** Schedules an action. The run does not suspend while one is scheduled. */
  plan(time: number, act: () => void, signal?: AbortSignal): void {
    this.planned++;
    const withdraw = () => {
      this.planned--;
      cancel();
      signal?.removeEventListener('abort', withdraw);
    };
    const cancel = this.clock.at(time, () => {
      withdraw();
      act();
    });
    signal?.addEventListener('abort', withdraw);
  }

  ask(request: GateRequest, signal: AbortSignal, onPosted?: () => void): Promise<Answer> {
    if (onPosted) this.plan(this.clock.now(), onPosted, signal);
    const made = this.run.record.decisions.filter(({ node }) => node === request.node).length;
    const [next] = listWithPaths(this.decisions.find(request.node)[1])[made] ?? [];
    return new Promise((answer) => {
      if (next === undefined) return;
      const { decision, time } = this.decide(request, next);
      this.plan(time, () => answer({ decision, used: [] }), signal);
    });
  }

  resolve({ task }: Doubt, signal: AbortSignal): Promise<Resolution> {
    const [, action] = this.doubts.find(task);
    return new Promise((answer) => {
      if (action) this.plan(this.clock.now(), () => answer({ action, by: ['tester'], used: [] }), signal);
    });
  }

  /** Timers are waited out on the virtual clock. */
  suspension(_signal: AbortSignal, waits: readonly Wait[]): Promise<void> {
    if (waits.some(({ kind }) => kind === 'timer' || kind === 'retry')) return new Promise(() => undefined);
    return new Promise((suspend) => this.clock.at(this.clock.now(), () => this.planned === 0 && suspend()));
  }

  private decide(request: GateRequest, given: ScriptedDecision): { decision: Decision; time: number } {
    const { approve, reject, by = 'tester', after = '1ms' } = expandDecision(given);
    const due = given === 'expire' ? Infinity : request.at + (parseDelay(after) ?? 0);
    const time = Math.min(due, request.expires_at);
    const at = new Date(time).toISOString();
    if (due > time) return { time, decision: { status: 'expired', by: [], reason: null, fields: {}, at } };
    const declared = findNode(this.run.graph, request.node)?.node.gate?.policy.fields ?? [];
    const fields = approve ? resolveFields(declared, Object.fromEntries(approve)).values : {};
    const status = approve ? 'approved' : 'rejected';
    return { time, decision: { status, by: [by].flat(), reason: reject || null, fields, at } };
  }
}
