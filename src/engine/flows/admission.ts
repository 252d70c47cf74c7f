// Whether a node whose dependencies have spoken runs, is skipped or is blocked.
import { messageOf } from '../../graph/refusal.js';
import { quotedList } from '../phrases.js';
import type { Run } from '../run.js';
import type { Step } from '../step.js';
import { haltOf } from '../tasks/halt.js';
import { block } from '../tasks/stopping.js';
import { ask } from '../values/guards.js';
import { environmentOf } from '../values/scope.js';
import type { Flow } from './flow.js';
import { planItems, readsItem } from './items.js';
import { tokenOn } from './propagation.js';
import { type Token, readinessOf } from './tokens.js';

function dependenciesWith(run: Run, flow: Flow, token: Token): string[] {
  return flow.node.incoming.filter((edge) => tokenOn(run, edge) === token).map((edge) => edge.from);
}

function skipForDependencies(step: Step, flow: Flow): void {
  const { id, incoming, trigger } = flow.node;
  const causes = dependenciesWith(step.run, flow, 'skipped');
  const skips = `${quotedList(causes)} ${causes.length === 1 ? 'was' : 'were'} skipped`;
  const reason = causes.length === incoming.length ? skips : `${skips}, so ${trigger.need} cannot succeed`;
  step.emit({ type: 'node_skip', node: id, status: 'skipped', reason, causes });
}

function blockForDependencies(step: Step, flow: Flow): void {
  const causes = dependenciesWith(step.run, flow, 'failed');
  const reason = `${quotedList(causes)} did not succeed`;
  step.emit({ type: 'node_skip', node: flow.node.id, status: 'blocked', reason, causes });
}

/** Throws if a guard has no answer. */
function admitIfSelected(step: Step, flow: Flow): void {
  const { run } = step;
  const { id, when, forEach } = flow.node;
  if (!when && !forEach) return step.emit({ type: 'node_ready', node: id });
  const viewpoint = { flow, exports: run.inheritedBy(flow) };
  const itemGuard = when && forEach && readsItem(when, viewpoint) ? when : undefined;
  if (when && !itemGuard) {
    const { holds, trace } = ask(when, environmentOf(run, viewpoint).scope, `"${id}"`);
    const reason = `its condition was false: ${when.text.trim()}`;
    if (!holds)
      return step.emit({ type: 'node_skip', node: id, status: 'skipped', reason, causes: [], ...trace });
    step.emit({ type: 'edge_selected', from: dependenciesWith(run, flow, 'taken'), to: id, ...trace });
  }
  step.emit({
    ...(forEach && planItems(run, forEach.items, viewpoint, itemGuard)),
    type: 'node_ready',
    node: id,
  });
}

export function admit(step: Step, flow: Flow): void {
  const readiness = readinessOf(flow);
  const halt = haltOf(step.run, flow);
  if (readiness === 'skip') return skipForDependencies(step, flow);
  if (halt) return block(step, flow, halt);
  if (readiness === 'block') return blockForDependencies(step, flow);
  try {
    admitIfSelected(step, flow);
  } catch (error) {
    const reason = messageOf(error);
    step.emit({ type: 'error', status: 'failed', cause: 'guard', node: flow.node.id, reason });
    block(step, flow, { reason });
  }
}
