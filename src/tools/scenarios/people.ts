import type { Clock } from '../../base/clock.js';
import type { Answer, Controller, Decision, Doubt, GateRequest, Resolution } from '../../engine/ports.js';
import type { Run } from '../../engine/run.js';
import { parseDelay } from '../../graph/duration.js';
import { resolveFields } from '../../graph/inputs.js';
import { nodeOf } from '../../graph/model.js';
import { type Scenario, type ScriptedDecision, eachOf } from './schema.js';

function spelledOut(decision: ScriptedDecision): Exclude<ScriptedDecision, string> {
  if (decision === 'approve') return { approve: new Map() };
  if (decision === 'reject') return { reject: '' };
  return decision === 'expire' ? {} : decision;
}

/** Says what a scenario has people say. Once they have nothing more to say, the run suspends. */
export class ScriptedApprover implements Controller {
  private planned = 0;

  constructor(
    private readonly scenario: Scenario,
    private readonly run: Run,
    private readonly clock: Clock,
  ) {}

  /** Something that the run must not suspend before. */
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

  ask(request: GateRequest, signal: AbortSignal): Promise<Answer> {
    const made = this.run.record.decisions.filter(({ node }) => node === request.node).length;
    const [next] = eachOf(this.scenario.decisions?.get(request.node))[made] ?? [];
    return new Promise((answer) => {
      if (next === undefined) return;
      const { decision, time } = this.decide(request, next);
      this.plan(time, () => answer({ decision, used: [] }), signal);
    });
  }

  resolve({ task }: Doubt, signal: AbortSignal): Promise<Resolution> {
    const action = this.scenario.doubts?.get(task);
    return new Promise((answer) => {
      if (action) this.plan(this.clock.now(), () => answer({ action, by: ['tester'], used: [] }), signal);
    });
  }

  suspension(): Promise<void> {
    return new Promise((suspend) => this.clock.at(this.clock.now(), () => this.planned === 0 && suspend()));
  }

  private decide(request: GateRequest, given: ScriptedDecision): { decision: Decision; time: number } {
    const { approve, reject, by = 'tester', after = '1ms' } = spelledOut(given);
    const due = given === 'expire' ? Infinity : request.at + (parseDelay(after) ?? 0);
    const time = Math.min(due, request.expires_at);
    const at = new Date(time).toISOString();
    if (due > time) return { time, decision: { status: 'expired', by: [], reason: null, fields: {}, at } };
    const declared = nodeOf(this.run.graph, request.node).gate?.policy.fields ?? [];
    const fields = approve ? resolveFields(declared, Object.fromEntries(approve)).values : {};
    const status = approve ? 'approved' : 'rejected';
    return { time, decision: { status, by: [by].flat(), reason: reject || null, fields, at } };
  }
}
