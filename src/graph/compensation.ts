// What undoes a node, whatever form the graph is written in.
import * as z from 'zod/mini';
import { type Diagnostic, errorAt } from '../base/diagnostics.js';
import { parseGuard } from './expression.js';
import type { BareFields } from './expression/compile.js';
import { bodyKeys } from './kinds/index.js';
import type { Graph, GraphNode } from './model.js';
import type { PartiallyParsed } from './shape/read.js';
import * as is from './shape/values.js';
import { readNames } from './shape/values.js';
import { readBody, readRetry, readTemplates, readTimeout, retry, workKeys } from './work.js';

const COMPENSATING_EFFECT = 'compensation';

const compensation = z.strictObject({
  when: is.optional(is.looseText, 'An expression. The node is left as it is when this is false.'),
  ...workKeys,
  timeout: is.optional(is.duration, "The longest that each attempt may take. The default is the node's."),
  retry: is.optional(retry, 'Try again after a failure.'),
  idempotent: is.optional(is.flag, "Running it twice is safe. The default is the node's."),
});

export const compensate = is.optional(compensation, 'Undoes the node when the run ends unsuccessfully.');

interface Undoable {
  shell?: string;
  compensate?: PartiallyParsed<z.output<typeof compensation>>;
}

export function readCompensation(
  node: GraphNode,
  owner: Undoable,
  faults: Diagnostic[],
  inherited: { shell?: string; bare?: BareFields } = {},
): GraphNode | undefined {
  const given = owner.compensate;
  if (!given) return undefined;
  const at = [...node.at, 'compensate'];
  const place = { path: at, key: true };
  if (!bodyKeys.some((key) => key in owner)) {
    const message = `"${node.id}" runs nothing, so there is nothing to compensate`;
    faults.push(errorAt(place, 'nothing-to-compensate', message, 'move it to the node that does the work'));
    return undefined;
  }
  if (!bodyKeys.some((key) => key in given)) {
    const message = `the compensation of "${node.id}" has nothing to run`;
    faults.push(errorAt(place, 'missing-key', message, 'add "run" or "script"'));
  }
  return {
    ...node,
    at,
    when:
      given.when === undefined ? undefined : parseGuard(given.when, [...at, 'when'], faults, inherited.bare),
    body: readBody(node.id, given, at, owner.shell ?? inherited.shell, faults),
    env: new Map([...node.env, ...readTemplates(given.env, [...at, 'env'], faults, inherited.bare)]),
    workingDirectory: given.working_directory ?? node.workingDirectory,
    secrets: given.secrets ? readNames(given.secrets, at).map(({ name }) => name) : node.secrets,
    timeout: readTimeout(given.timeout) ?? node.timeout,
    retry: readRetry(given.retry),
    idempotent: given.idempotent ?? node.idempotent,
    sideEffects: [COMPENSATING_EFFECT],
    writes: [],
    modifies: undefined,
    setup: false,
    allowFailure: false,
  };
}

/** Each compensation comes after its node. */
export function workWhere({ nodes }: Graph, test: (node: GraphNode) => unknown): GraphNode[] {
  const found: GraphNode[] = [];
  const consider = (node: GraphNode): void => {
    if (test(node)) found.push(node);
    if (node.compensation) consider(node.compensation);
  };
  nodes.forEach(consider);
  return found;
}
