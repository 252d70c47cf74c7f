// Whether a node whose dependencies have spoken runs, is skipped or is blocked.
import { messageOf } from '../graph/refusal.js';
import { ask } from './guards.js';
import { quotedList } from './phrases.js';
import type { Flow } from './flow.js';
import type { Run } from './run.js';
import { environmentOf } from './scope.js';
import type { Step } from './step.js';
import { type Token, readinessOf } from './tokens.js';

function dependenciesWith(run: Run, flow: Flow, token: Token): string[] {
  return flow.node.incoming.map((edge) => edge.from).filter((id) => run.flow(id).token === token);
}

function skipForDependencies(step: Step, flow: Flow): void {
  const { id, incoming, trigger } = flow.node;
  const causes = dependenciesWith(step.run, flow, 'skipped');
  const skips = `${quotedList(causes)} ${causes.length === 1 ? 'was' : 'were'} skipped`;
  const reason = causes.length === incoming.length ? skips : `${skips}, so ${trigger.need} cannot succeed`;
  step.emit({ type: 'node_skip', node: id, status: 'skipped', reason, causes });
}

function admitIfSelected(step: Step, flow: Flow): void {
  const { run } = step;
  const { id, when } = flow.node;
  if (when) {
    let answer;
    try {
      answer = ask(when, environmentOf(run, flow, run.inheritedBy(flow)).scope, `"${id}"`);
    } catch (error) {
      return step.emit({
        type: 'error',
        status: 'failed',
        cause: 'guard',
        node: id,
        reason: messageOf(error),
      });
    }
    if (!answer.holds) {
      const reason = `its condition was false: ${when.text.trim()}`;
      return step.emit({
        type: 'node_skip',
        node: id,
        status: 'skipped',
        reason,
        causes: [],
        ...answer.trace,
      });
    }
    step.emit({ type: 'edge_selected', from: dependenciesWith(run, flow, 'taken'), to: id, ...answer.trace });
  }
  step.emit({ type: 'node_ready', node: id });
}

export function admit(step: Step, flow: Flow): void {
  if (readinessOf(flow.node, flow.tally) === 'skip') skipForDependencies(step, flow);
  else admitIfSelected(step, flow);
}
