// Decisions as people give them on the command line.
import { randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import type { PostedDecision } from '../approval/decision-queue.js';
import { UserError } from '../base/errors.js';
import type { JsonObject } from '../base/json.js';
import { didYouMean, quotedList } from '../base/text.js';
import { resolveFields } from '../graph/inputs.js';
import { type Graph, type NodeId, type Policy, gatesOf } from '../graph/model.js';
import { type Pairs, addPair } from './arguments.js';

/** The fields that each gate asks for. */
export type Gates = ReadonlyMap<NodeId, Policy['fields']>;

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

export function gateFields(graph: Graph): Gates {
  return new Map([...gatesOf(graph)].map(([id, { policy }]) => [id, policy.fields]));
}

export function localUser(): string {
  return process.env.USER || process.env.USERNAME || 'local';
}

export function gateNamed(gates: Gates, name: string): [NodeId, Policy['fields']] {
  const fields = gates.get(name);
  if (fields) return [name, fields];
  const found = [...gates].find(([id]) => id.toLowerCase() === name.toLowerCase());
  if (found) return found;
  const known = gates.size > 0 ? `its gates are ${quotedList([...gates.keys()], 20)}` : 'it has no gates';
  throw new UserError(`the graph has no gate "${name}": ${didYouMean(name, gates) ?? known}`);
}

export function localDecision(
  gates: Gates,
  { gate: name, status }: Choice,
  { given = {}, reason }: { given?: JsonObject; reason?: string } = {},
): PostedDecision {
  const [id, fields] = gateNamed(gates, name);
  const { values, problems } = resolveFields(status === 'approved' ? fields : [], given);
  if (problems.length > 0)
    throw new UserError(`cannot decide "${id}": ${problems.join('; ')}. Use --field NAME=VALUE`);
  const by = [localUser()];
  const decision = { status, by, reason: reason || null, fields: values, at: new Date().toISOString() };
  return { id: randomUUID(), gate: id, decision };
}

/** Each `--field` goes to the approved gates that declare it. */
export function decisionsFromFlags(
  gates: Gates,
  { choices = [], field = [] }: DecisionOptions,
): PostedDecision[] {
  const unused = new Set(field.map(([name]) => name));
  const decisions = choices.map((choice) => {
    const declared = choice.status === 'approved' ? gateNamed(gates, choice.gate)[1] : [];
    const own = field.filter(([name]) =>
      declared.some((one) => one.name.toLowerCase() === name.toLowerCase()),
    );
    for (const [name] of own) unused.delete(name);
    return localDecision(gates, choice, { given: Object.fromEntries(own) });
  });
  if (unused.size > 0)
    throw new UserError(`no gate given to --approve has the field ${quotedList([...unused])}`);
  return decisions;
}

export function refuseUndecided(gates: Gates, decisions: readonly PostedDecision[]): void {
  const decided = new Set(decisions.map(({ gate }) => gate));
  const open = [...gates.keys()].filter((id) => !decided.has(id));
  if (open.length === 0) return;
  throw new UserError(
    `nobody can decide ${quotedList(open, 20)}, so nothing was run. ` +
      `Use a terminal, or add --approve ${open[0]}, --reject ${open[0]} or --suspend`,
  );
}
