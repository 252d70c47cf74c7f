// Decisions as people give them on the command line.
import { randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import type { PostedDecision } from '../approval/decision-queue.js';
import { quotedList } from '../engine/phrases.js';
import { resolveFields } from '../graph/inputs.js';
import type { JsonObject } from '../graph/json.js';
import { type Gate, type Graph, type NodeId, gatesOf } from '../graph/model.js';
import { Refusal } from '../graph/refusal.js';
import { didYouMean } from '../graph/suggestion.js';
import { type Pairs, addPair } from './arguments.js';

export interface Choice {
  gate: string;
  status: 'approved' | 'rejected';
}

export interface DecisionOptions {
  /** Every `--approve` and `--reject`, in the order given. */
  choices?: Choice[];
  field?: Pairs;
  suspend?: boolean;
}

export function withDecisionOptions(command: Command): Command {
  const choices: Choice[] = [];
  const choose = (status: Choice['status']) => (gate: string) => {
    choices.push({ gate, status });
    command.setOptionValue('choices', choices);
  };
  return command
    .option('--approve <gate>', 'approve a gate, once (repeatable)', choose('approved'))
    .option('--reject <gate>', 'reject a gate, once (repeatable)', choose('rejected'))
    .option('--field <name=value>', 'give a field that --approve needs (repeatable)', addPair)
    .option('--suspend', 'stop with exit code 3 when only gates are left');
}

export function gateNamed(graph: Graph, name: string): [NodeId, Gate] {
  const gates = gatesOf(graph);
  const found = [...gates].find(([id]) => id.toLowerCase() === name.toLowerCase());
  if (found) return found;
  const known = gates.size > 0 ? `its gates are ${quotedList([...gates.keys()], 20)}` : 'it has no gates';
  throw new Refusal(`the graph has no gate "${name}": ${didYouMean(name, gates) ?? known}`);
}

export function localDecision(
  graph: Graph,
  { gate: name, status }: Choice,
  { given = {}, reason }: { given?: JsonObject; reason?: string } = {},
): PostedDecision {
  const [id, gate] = gateNamed(graph, name);
  const { values, problems } = resolveFields(status === 'approved' ? gate.policy.fields : [], given);
  if (problems.length > 0)
    throw new Refusal(`cannot decide "${id}": ${problems.join('; ')}. Use --field NAME=VALUE`);
  const by = [process.env.USER || process.env.USERNAME || 'local'];
  const decision = { status, by, reason: reason || null, fields: values, at: new Date().toISOString() };
  return { id: randomUUID(), gate: id, decision };
}

/** Each `--field` goes to the approved gates that declare it. */
export function decisionsFromFlags(
  graph: Graph,
  { choices = [], field = [] }: DecisionOptions,
): PostedDecision[] {
  const unused = new Set(field.map(([name]) => name));
  const decisions = choices.map((choice) => {
    const declared = choice.status === 'approved' ? gateNamed(graph, choice.gate)[1].policy.fields : [];
    const own = field.filter(([name]) =>
      declared.some((one) => one.name.toLowerCase() === name.toLowerCase()),
    );
    for (const [name] of own) unused.delete(name);
    return localDecision(graph, choice, { given: Object.fromEntries(own) });
  });
  if (unused.size > 0)
    throw new Refusal(`no gate given to --approve has the field ${quotedList([...unused])}`);
  return decisions;
}

export function refuseUndecided(graph: Graph, decisions: readonly PostedDecision[]): void {
  const decided = new Set(decisions.map(({ gate }) => gate));
  const open = [...gatesOf(graph).keys()].filter((id) => !decided.has(id));
  if (open.length === 0) return;
  throw new Refusal(
    `nobody can decide ${quotedList(open, 20)}, so nothing was run. ` +
      `Use a terminal, or add --approve ${open[0]}, --reject ${open[0]} or --suspend`,
  );
}
