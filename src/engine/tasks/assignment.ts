// What an agent is asked in one attempt.
import { asText } from '../../base/json.js';
import type { Expression, Scope } from '../../graph/formula.js';
import type { AgentBody } from '../../graph/model.js';
import type { NodeState } from '../flows/flow.js';
import { loopsAround } from '../flows/loop-run.js';
import type { Assignment, Usage } from '../ports.js';
import type { Run } from '../run.js';
import { valueOf } from '../values/scope.js';
import type { Task } from './task-board.js';

function tokensLeft(run: Run, nodeState: NodeState): number {
  const left = loopsAround(nodeState).map(
    ({ loop, spending }) => (loop.maxTokens ?? Infinity) - spending.tokens,
  );
  const routed = run.control?.cycleOf(nodeState.node.id);
  if (routed) left.push((routed.cycle.maxTokens ?? Infinity) - routed.spending.tokens);
  return Math.min(...left);
}

/** Whether another attempt could only fail, once this one's `usage` is counted. */
export function isOutOfTokens(run: Run, { nodeState, body }: Task, usage: Usage | undefined): boolean {
  return (
    body?.kind === 'agent' &&
    tokensLeft(run, nodeState) <= (usage?.input_tokens ?? 0) + (usage?.output_tokens ?? 0)
  );
}

/** Throws if a template has no value. */
export function assignmentOf(run: Run, nodeState: NodeState, body: AgentBody, scope: Scope): Assignment {
  const text = (formula: Expression, key: string) => asText(valueOf(formula, scope, `the agent's ${key}`));
  return {
    instruction: text(body.instruction, 'instruction'),
    model: text(body.model, 'model'),
    baseUrl: body.baseUrl && text(body.baseUrl, 'base_url'),
    loopTokens: tokensLeft(run, nodeState),
  };
}
