// Decides whether a stored run can carry on with an edited graph.
//
// A resume replays the whole journal against the edited graph. So an edit may change what a node will do, but nothing
// that the replay reads. Each list below names what may change, so a key that is new to the model is refused.
import { UserError } from '../base/errors.js';
import { quotedList } from '../base/text.js';
import type { RunEvent } from '../engine/events.js';
import { type Address, withoutItems } from '../graph/address.js';
import type { Graph, GraphNode } from '../graph/model.js';

/** What only the next attempt reads. */
const workKeys = new Set([
  'body',
  'env',
  'workingDirectory',
  'secrets',
  'allowEmptySecrets',
  'timeout',
  'computed',
  'retry',
  'readsNodes',
  'readsFields',
  'compensation',
]);
/** What the journal relies on once the node has started. */
const startKeys = new Set([
  'when',
  'forEach',
  'call',
  'timer',
  'locks',
  'deployment',
  'modifies',
  'sideEffects',
  'declaresEffects',
  'idempotent',
  'allowFailure',
]);
const graphKeys = new Set(['description', 'concurrency', 'nodes', 'isBehindGate']);

/** What the file calls the model's keys, where that is not the same word in snake case. */
const keyNames: Record<string, string> = {
  body: 'what it runs',
  call: 'its graph or "with"',
  checkpointExclude: '"checkpoint.exclude"',
  checkpointFiles: '"checkpoint.files"',
  compensation: '"compensate"',
  computed: '"timeout" or "working_directory"',
  control: 'its routing',
  declaresEffects: '"side_effects"',
  fields: '"state"',
  gate: '"approval"',
  incoming: 'what it comes after',
  outgoing: 'what comes after it',
  readsFields: '"reads"',
  readsNodes: '"reads"',
  routes: 'its handlers',
  timer: '"wait"',
  trigger: 'what starts it',
};

function nameKeys(keys: readonly string[]): string {
  const name = (key: string) => keyNames[key] ?? `"${key.replace(/[A-Z]/g, '_$&').toLowerCase()}"`;
  return [...new Set(keys.map(name))].join(', ');
}

/** The model as text. An expression's functions drop out, and its source stays. */
function spell(value: unknown): string | undefined {
  return JSON.stringify(value, (_, part: unknown) =>
    part instanceof Map || part instanceof Set ? [...part] : part,
  );
}

function listChangedKeys(before: object, after: object): string[] {
  const [old, now] = [new Map(Object.entries(before)), new Map(Object.entries(after))];
  return [...new Set([...old.keys(), ...now.keys()])].filter(
    (key) => spell(old.get(key)) !== spell(now.get(key)),
  );
}

/** A called graph is compared by itself, and a description changes nothing. */
function describeBehaviour(node: GraphNode): object {
  const { call, compensation } = node;
  return {
    ...node,
    description: undefined,
    call: call && { ...call, graph: undefined },
    compensation: compensation && describeBehaviour(compensation),
  };
}

const withoutTexts = ({ gate }: GraphNode) => spell({ ...gate, message: undefined, show: undefined });

/** How far the nodes have come, in any visit and in any item of their calls. */
class Progress {
  readonly started = new Set<Address>();
  readonly succeeded = new Set<Address>();
  readonly tolerated = new Set<Address>();
  readonly skipped = new Set<Address>();
  /** The calls whose graphs have begun. */
  readonly entered = new Set<Address>();

  constructor(events: readonly RunEvent[]) {
    for (const event of events) {
      if (event.type === 'call_start') this.entered.add(withoutItems(event.node));
      // A list that could not be computed has started nothing, and is computed again.
      else if (event.type === 'node_ready' && !event.reason) this.started.add(withoutItems(event.node));
      else if (event.type === 'node_skip' && !event.role && event.status === 'skipped')
        this.skipped.add(withoutItems(event.node));
      else if (event.type === 'node_end' && !event.role && event.item === undefined) {
        if (event.status === 'succeeded') this.succeeded.add(withoutItems(event.node));
        else if (event.tolerated) this.tolerated.add(withoutItems(event.node));
      }
    }
  }
}

class Comparison {
  readonly edited: Address[] = [];
  readonly refusals: string[] = [];

  constructor(private readonly progress: Progress) {}

  compareGraphs(before: Graph, after: Graph, call?: Address): void {
    const prefix = call === undefined ? '' : `${call}.`;
    const name = call === undefined ? 'the graph' : `the graph that "${call}" calls`;
    const settings = listChangedKeys({ ...before, nodes: null }, { ...after, nodes: null }).filter(
      // The run's own outputs are evaluated last, and nothing in it reads them.
      (key) => !graphKeys.has(key) && !(key === 'outputs' && call === undefined),
    );
    if (settings.length > 0)
      this.refusals.push(`${name} has a change to ${nameKeys(settings)}, which all of its nodes share`);
    const missingFrom = (one: Graph, other: Graph) =>
      [...other.nodes.keys()].filter((id) => !one.nodes.has(id)).map((id) => prefix + id);
    const [added, removed] = [missingFrom(before, after), missingFrom(after, before)];
    if (added.length > 0) this.refusals.push(`${name} has gained ${quotedList(added)}`);
    if (removed.length > 0) this.refusals.push(`${name} has lost ${quotedList(removed)}`);
    if (added.length + removed.length > 0) return;
    if (spell([...before.nodes.keys()]) !== spell([...after.nodes.keys()]))
      return void this.refusals.push(`${name} has its nodes in another order`);
    for (const [id, old] of before.nodes) {
      const now = after.nodes.get(id) as GraphNode;
      const keys = listChangedKeys(describeBehaviour(old), describeBehaviour(now));
      const refusal = keys.length > 0 ? this.explainRefusal(prefix + id, old, now, keys) : undefined;
      if (refusal) this.refusals.push(`"${prefix}${id}" ${refusal}`);
      else if (keys.length > 0) this.edited.push(prefix + id);
      if (old.call && now.call && old.call.file === now.call.file)
        this.compareGraphs(old.call.graph, now.call.graph, prefix + id);
    }
  }

  private explainRefusal(
    address: Address,
    old: GraphNode,
    now: GraphNode,
    keys: string[],
  ): string | undefined {
    const { started, succeeded, tolerated, skipped, entered } = this.progress;
    const change = (some: string[]) => `a change to ${nameKeys(some)}`;
    if (old.gate && (keys.some((key) => key !== 'gate') || withoutTexts(old) !== withoutTexts(now)))
      return `is a gate, whose policy must stay as it was, and has ${change(keys)}`;
    if (succeeded.has(address)) return `has succeeded, and has ${change(keys)}`;
    if (old.gate) return undefined;
    const parts = ['body', 'call', 'timer', 'forEach', 'compensation'] as const;
    const shape = [
      ...keys.filter((key) => !workKeys.has(key) && !startKeys.has(key)),
      ...parts.filter((key) => !old[key] !== !now[key]),
      ...(old.call?.file === now.call?.file ? [] : ['call']),
    ];
    if (shape.length > 0) return `has ${change(shape)}, which alters the graph's shape`;
    if (tolerated.has(address))
      return `has ${change(keys)}, but its failure was allowed, so a resume would not run it again`;
    if (skipped.has(address) && keys.includes('when') && old.trigger.kind === 'dependencies')
      return 'has a change to "when", but it was skipped, and a resume does not take that back';
    // A call that failed before its graph began has used nothing of its "with".
    const isFixed = (key: string) =>
      (key === 'call' ? entered.has(address) : startKeys.has(key)) ||
      (key === 'compensation' && hasOtherEffects(old.compensation, now.compensation));
    const fixed = started.has(address) ? keys.filter(isFixed) : [];
    return fixed.length > 0 ? `has started, so it is too late for ${change(fixed)}` : undefined;
  }
}

function hasOtherEffects(old: GraphNode | undefined, now: GraphNode | undefined): boolean {
  return spell([old?.sideEffects, old?.idempotent]) !== spell([now?.sideEffects, now?.idempotent]);
}

/** Returns the edited nodes, without items. Throws a UserError that names each change with which the run cannot go on. */
export function compareForResume(before: Graph, after: Graph, events: readonly RunEvent[]): Address[] {
  const comparison = new Comparison(new Progress(events));
  comparison.compareGraphs(before, after);
  const { edited, refusals } = comparison;
  if (refusals.length > 0)
    throw new UserError(
      [
        'the run cannot carry on with these changes:',
        ...refusals.map((refusal) => `  ${refusal}`),
        'Undo them, or start a new run',
      ].join('\n'),
    );
  return edited;
}
