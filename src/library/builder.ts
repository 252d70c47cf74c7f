// The builder of workflows. It collects its calls in a `Draft`, in the shape of a DAG file, and has the file
// loader read that, so that both have the same defaults and rules. A function leaves a placeholder in the draft,
// and is kept beside the graph.
import { type Diagnostic, type Path, errorAt } from '../base/diagnostics.js';
import type { Json } from '../base/json.js';
import { buildDag } from '../graph/dag/graph.js';
import { type DagText, type NodeText, dagSchema } from '../graph/dag/schema.js';
import { MAX_NODES } from '../graph/limits.js';
import { createLinker } from '../graph/load.js';
import type { Expression, Graph, GraphNode, NodeId } from '../graph/model.js';
import { NOWHERE, ParseError, tooManyNodes, valueTree } from '../graph/parse/tree.js';
import { readShape } from '../graph/shape/read.js';
import { identifierPattern } from '../graph/shape/values.js';
import { refuseDesign } from '../session/core.js';
import { requireValidGraph, toFilePath, withErrorCode } from './checks.js';
import { jsonView } from './live-values.js';
import type {
  ActionOptions,
  AgentOptions,
  CompensationOptions,
  Duration,
  FieldOptions,
  ForEachOptions,
  GateOptions,
  InputOptions,
  ItemFunction,
  LockOptions,
  LoopOptions,
  RetryOptions,
  ValueOrFunction,
} from './options.js';
import { type ToolFunctions, installTools, takeToolFunctions } from './tools.js';
import type { GateOutput, Guard, NodeFunction, StateFunction, WorkflowValue } from './types.js';
import type { Workflow } from './workflow.js';

type Settings = Record<string, unknown>;

/** @internal */
export interface NodeCode {
  run?: NodeFunction;
  compensate?: NodeFunction;
  when?: Guard;
  compensateWhen?: Guard;
  items?: StateFunction;
  key?: ItemFunction<unknown>;
  itemAfter?: ItemFunction<unknown>;
  /** The workflow that it calls, and the inputs that functions give. */
  called?: Program;
  inputs?: ValueFunctions;
}

/** @internal */
export type ValueFunctions = ReadonlyMap<string, Guard>;

/** Most nodes have only a function and dependencies. The builder checks those itself, which is faster. */
interface NodeDraft extends NodeCode {
  after?: string[];
  tools?: ToolFunctions;
  /** The other keys, whose shape is yet to be checked. */
  settings?: Settings;
}

/** @internal */
export interface LoopCode {
  exitWhen?: StateFunction;
  progress?: StateFunction;
}

/** @internal A graph, and the functions that belong in it. */
export interface Program {
  graph: Graph;
  /** What the graph and those that it calls were written as. A durable run compares its hash. */
  source: unknown;
  /** Absent for a graph file, which has no functions and takes only its inputs. */
  code?: {
    nodes: ReadonlyMap<NodeId, NodeCode>;
    loops: ReadonlyMap<string, LoopCode>;
    outputs: ValueFunctions;
  };
}

const PLACEHOLDER = 'false';
const TEMPLATE_PLACEHOLDER = '${{ item }}';

function installFunction(node: GraphNode | undefined, call: NodeFunction | undefined): void {
  if (node?.body && call) node.body = { kind: 'function', at: node.body.at, call };
}

/** Takes the placeholders of functions out of a call's inputs, so that the checks do not judge their types. */
function installCall({ call }: GraphNode, { called, inputs }: NodeCode): void {
  if (!call) return;
  if (called) Object.assign(call, { file: undefined, graph: called.graph });
  const evaluate = () => {
    throw new Error('a function has a value only in a run');
  };
  const install = (name: string, given: Expression): Expression =>
    inputs?.has(name) ? { text: '', at: given.at, reads: [], evaluate } : given;
  call.with = new Map(Array.from(call.with, ([name, given]) => [name, install(name, given)]));
}

class Draft {
  readonly settings: Settings = {};
  readonly loopCode = new Map<string, LoopCode>();
  readonly outputCode = new Map<string, Guard>();
  /** The lists that `forEach` was given as they are, by node. Only a durable run has them copied as JSON. */
  readonly lists = new Map<string, { toJSON(): Json }>();
  private readonly diagnostics: Diagnostic[] = [];
  private readonly sections = {
    nodes: new Map<string, NodeDraft>(),
    loops: new Map<string, Settings>(),
    inputs: new Map<string, Settings>(),
    state: new Map<string, Settings>(),
    outputs: new Map<string, unknown>(),
  };

  add(section: keyof Draft['sections'], id: unknown, entry: unknown): void {
    const entries: Map<string, unknown> = this.sections[section];
    if (typeof id !== 'string')
      this.refuse([section], `a name in "${section}" is of type ${typeof id}, not text`);
    else if (!entries.has(id)) entries.set(id, entry);
    else if (section === 'nodes') this.refuse([section, id], `two nodes have the id "${id}"`, 'duplicate-id');
    else this.refuse([section, id], `"${id}" is given twice in "${section}"`, 'duplicate-key');
  }

  refuse(path: Path, message: string, rule = 'bad-value'): void {
    this.diagnostics.push(errorAt({ path }, rule, message));
  }

  /** Checks the draft and returns its graph. Later changes to the draft do not affect the result. */
  toProgram(): Program {
    const diagnostics = [...this.diagnostics];
    const dag = this.toDag(diagnostics);
    const graph = dag && buildDag(dag, diagnostics, 'workflow');
    const nodes = new Map<NodeId, NodeCode>();
    this.sections.nodes.forEach((draft, id) => {
      const { run, compensate, when, compensateWhen, items, key, itemAfter, called, inputs } = draft;
      const node = graph?.nodes.get(id);
      installFunction(node, run);
      if (draft.tools) installTools(node, draft.tools);
      if (compensate) installFunction(node?.compensation, compensate);
      if (node?.call) installCall(node, draft);
      if (when || compensateWhen || items || key || itemAfter || called || inputs)
        nodes.set(id, { when, compensateWhen, items, key, itemAfter, called, inputs });
    });
    const linker = createLinker();
    if (graph) linker.link(graph, diagnostics);
    const valid = requireValidGraph({ graph, diagnostics, called: linker.called });
    if (linker.called.length > 0) withErrorCode('invalid-graph', () => refuseDesign(valid, valid.name));
    return {
      graph: valid,
      source: [
        dag,
        linker.called.map(({ source }) => source.text),
        [...nodes.values()].flatMap(({ called }) => (called ? [called.source] : [])),
        [...this.lists],
      ],
      code: { nodes, loops: new Map(this.loopCode), outputs: new Map(this.outputCode) },
    };
  }

  private toDag(diagnostics: Diagnostic[]): DagText | undefined {
    const drafts = this.sections.nodes;
    const unchecked = new Map<string, Settings>();
    drafts.forEach(({ settings }, id) => {
      if (settings ?? !identifierPattern.test(id)) unchecked.set(id, settings ?? {});
    });
    try {
      if (drafts.size > MAX_NODES) throw tooManyNodes(NOWHERE);
      const outputs = this.sections.outputs.size > 0 ? this.sections.outputs : undefined;
      const tree = valueTree({ ...this.settings, ...this.sections, nodes: unchecked, outputs }, diagnostics);
      const dag = readShape(dagSchema, tree, { text: '', diagnostics });
      const nodes = new Map<string, NodeText>();
      drafts.forEach(({ run, after, settings }, id) => {
        const text = (settings && dag?.nodes?.get(id)) ?? {};
        if (run) text.run = PLACEHOLDER;
        if (after) text.after = after.slice();
        nodes.set(id, text);
      });
      return dag && { ...dag, nodes };
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      return void diagnostics.push(error.diagnostic);
    }
  }
}

const durationText = (duration: Duration | undefined) =>
  typeof duration === 'number' ? `${duration}ms` : duration;
const retryText = (retry: RetryOptions | undefined) =>
  retry && { ...retry, delay: durationText(retry.delay), max_delay: durationText(retry.max_delay) };
const functionIn = <T>(given: T | string | undefined) =>
  typeof given === 'function' ? (given as T) : undefined;
const isText = (given: unknown) => typeof given === 'string';
const textFor = (given: unknown) => (typeof given === 'function' ? PLACEHOLDER : given);

/** @internal How the builder gets a program into a Workflow and out of one, which is private to that class. */
export interface Workflows {
  wrap(program: Program): Workflow;
  /** Returns undefined for anything but a Workflow. */
  unwrap(given: unknown): Program | undefined;
}

/** The builder once it has one more node. With an id that is not a literal, any name may be a node's. */
export type Next<Earlier, Id extends string, Output> = WorkflowBuilder<
  Earlier,
  Record<Id, string extends Id ? WorkflowValue : Output>
>;

/**
 * Modifiers apply to the node added last. Every mistake is reported by `build`. The type parameters hold the outputs of
 * the earlier nodes and of the last one, by id.
 */
export class WorkflowBuilder<Earlier = WorkflowValue, Last = WorkflowValue> {
  private readonly draft = new Draft();
  private last?: NodeDraft & { id: string };
  private readonly workflows: Workflows;

  /** @internal */
  constructor(workflows: Workflows) {
    this.workflows = workflows;
  }

  function<Id extends string, Result>(
    id: Id,
    run: NodeFunction<Earlier & Last, Result>,
  ): Next<Earlier & Last, Id, Awaited<Result>> {
    return this.add(id).attach('run', run).retype();
  }

  /** Either a function, as `{ run }`, or a model's settings. */
  agent<Id extends string, Result = WorkflowValue>(
    id: Id,
    options: AgentOptions<Earlier & Last, Result>,
  ): Next<Earlier & Last, Id, Awaited<Result>> {
    if (typeof options !== 'object' || !options || !('run' in options)) {
      const [settings, tools] = takeToolFunctions(options);
      this.add(id, { agent: settings ?? null });
      if (this.last) this.last.tools = tools;
      return this.retype();
    }
    const { run, ...others } = options;
    if (Object.keys(others).length > 0) {
      this.draft.refuse(
        ['nodes', id],
        `the agent "${id}" has "run", so it takes no other setting`,
        'two-bodies',
      );
    }
    return this.function(id, run);
  }

  /** A JavaScript or composite action: `owner/repo@ref`, `owner/repo/folder@ref` or `./folder`. */
  uses<Id extends string>(
    id: Id,
    action: string,
    options: ActionOptions = {},
  ): Next<Earlier & Last, Id, WorkflowValue> {
    return this.add(id, { ...options, uses: action ?? null }).retype();
  }

  approval<Id extends string>(id: Id, options: GateOptions = {}): Next<Earlier & Last, Id, GateOutput> {
    return this.add(id, { approval: { ...options } }).retype();
  }

  /** Runs another workflow, or a graph file, with these inputs. Its nodes have the address `id.node`. */
  call<Id extends string>(
    id: Id,
    workflow: Workflow | string | URL,
    inputs: Record<string, ValueOrFunction> = {},
  ): Next<Earlier & Last, Id, WorkflowValue> {
    const called = this.workflows.unwrap(workflow);
    const isFileUrl = workflow instanceof URL && workflow.protocol === 'file:';
    const graph = called ? PLACEHOLDER : isFileUrl ? toFilePath(workflow) : workflow;
    if (typeof graph !== 'string')
      return this.add(id)
        .refuse(`"${id}" must call a built workflow, a path or a file: URL`, 'wrong-type')
        .retype();
    const entries = Object.entries(inputs ?? {});
    this.add(id, { graph, with: new Map(entries.map(([name, value]) => [name, textFor(value)])) });
    const functions = entries.filter((entry): entry is [string, Guard] => typeof entry[1] === 'function');
    if (this.last)
      Object.assign(this.last, { called, inputs: functions.length > 0 ? new Map(functions) : undefined });
    return this.retype();
  }

  /** A timer. The duration may also be an expression in `${{ }}`. */
  wait(id: string, duration: Duration): this {
    return this.add(id, { wait: durationText(duration) ?? null });
  }

  /** A node that runs nothing, and only waits for others. */
  join(id: string): this {
    return this.add(id);
  }

  after(...ids: string[]): this {
    const { last } = this;
    const names = ids.every(isText) ? ids : (ids as unknown[]).flat();
    if (!last) return this.set('after', names);
    if (!names.every(isText)) return this.refuse(`the "after" of "${last.id}" must be names`, 'wrong-type');
    if (last.after) for (const name of names) last.after.push(name);
    else last.after = names;
    return this;
  }

  /** The node is skipped unless this function or expression holds. */
  when(guard: Guard | string): this {
    this.set('when', textFor(guard));
    return typeof guard === 'function' ? this.attach('when', guard) : this;
  }

  joinAny(): this {
    return this.set('join', 'any');
  }

  joinQuorum(quorum: number): this {
    return this.set('join', { quorum });
  }

  retry(options: RetryOptions): this {
    return this.set('retry', retryText(options));
  }

  /** For each attempt. On a gate, its expiry. */
  timeout(duration: Duration): this {
    return this.set('timeout', durationText(duration));
  }

  allowFailure(allowed = true): this {
    return this.set('allow_failure', allowed);
  }

  /** Names what the node changes outside the run. With no names, it says that the node changes nothing. */
  sideEffects(...names: string[]): this {
    return this.extend('side_effects', names);
  }

  idempotent(isIdempotent = true): this {
    return this.set('idempotent', isIdempotent);
  }

  maySkip(...gates: string[]): this {
    return this.extend('may_skip', gates);
  }

  /** Declared fields that the node supplies as the keys of its output. */
  writes(...fields: string[]): this {
    return this.extend('writes', fields);
  }

  /** Patterns of the pinned files that the node is meant to change. They are pinned anew once it has run. */
  modifies(...patterns: string[]): this {
    return this.extend('modifies', patterns);
  }

  /** Locks that the node, or each of its items, holds while it is under way. */
  lock(...locks: LockOptions[]): this {
    return this.extend('lock', locks);
  }

  onFailure(handler: string): this {
    return this.set('on_failure', handler);
  }

  onRejected(handler: string): this {
    return this.route('on_rejected', handler);
  }

  onExpired(handler: string): this {
    return this.route('on_expired', handler);
  }

  /** Names a node that runs once for each of the gate's requests. Its failure does not end the run. */
  onRequest(notice: string): this {
    return this.route('on_request', notice);
  }

  /** Takes a function, or an action as `{ uses, with }`. */
  compensate(
    undo: NodeFunction<Earlier & Last> | ({ uses: string } & ActionOptions),
    options: CompensationOptions = {},
  ): this {
    const times = { timeout: durationText(options.timeout), retry: retryText(options.retry) };
    const isAction = typeof undo === 'object' && undo !== null && 'uses' in undo;
    const body = isAction ? undo : { run: PLACEHOLDER };
    this.set('compensate', { ...options, ...times, when: textFor(options.when), ...body });
    if (typeof options.when === 'function') this.attach('compensateWhen', options.when);
    return isAction ? this : this.attach('compensate', undo);
  }

  /** Takes a list, or a function or an expression that gives one. */
  forEach(
    items: readonly unknown[] | StateFunction<readonly unknown[]> | string,
    options: ForEachOptions = {},
  ): WorkflowBuilder<Earlier, { [Id in keyof Last]: Last[Id][] }> {
    for (const [key, value] of Object.entries(options))
      if (value !== undefined) this.set(key, typeof value === 'function' ? TEMPLATE_PLACEHOLDER : value);
    if (typeof options.key === 'function') this.attach('key', options.key);
    if (typeof options.item_after === 'function') this.attach('itemAfter', options.item_after);
    if (typeof items === 'function') return this.set('for_each', []).attach('items', items).retype();
    if (!Array.isArray(items)) return this.set('for_each', items).retype();
    const list = [...(items as unknown[])];
    let view: Json | undefined;
    if (this.last) this.draft.lists.set(this.last.id, { toJSON: () => (view ??= jsonView(list)) });
    return this.set('for_each', [])
      .attach('items', () => list)
      .retype();
  }

  /** Has a key of the given state checked, and lets expressions read it as `inputs.<name>`. */
  input(name: string, options: InputOptions = {}): this {
    this.draft.add('inputs', name, { ...options });
    return this;
  }

  field(name: string, options: FieldOptions = {}): this {
    this.draft.add('state', name, { ...options });
    return this;
  }

  /** A result of the run, and so of a call of this workflow. */
  output(name: string, value: ValueOrFunction): this {
    this.draft.add('outputs', name, textFor(value) ?? null);
    if (typeof value === 'function') this.draft.outputCode.set(name, value as Guard);
    return this;
  }

  /** Locks that the whole workflow holds. */
  lockAll(...locks: LockOptions[]): this {
    this.draft.settings.lock = [this.draft.settings.lock ?? [], ...locks].flat();
    return this;
  }

  concurrency(limit: number): this {
    this.draft.settings.concurrency = limit;
    return this;
  }

  /** With `false`, a failure or a rejection blocks only the nodes that come after it. */
  failFast(stopsAll: boolean): this {
    this.draft.settings.fail_fast = stopsAll ?? null;
    return this;
  }

  loop(id: string, options: LoopOptions): this {
    const { exit_when: exitWhen, progress, timeout } = { ...options };
    const texts = {
      exit_when: textFor(exitWhen),
      progress: textFor(progress),
      timeout: durationText(timeout),
    };
    this.draft.add('loops', id, { ...options, ...texts });
    this.draft.loopCode.set(id, { exitWhen: functionIn(exitWhen), progress: functionIn(progress) });
    return this;
  }

  /** Nodes that run, in this order, however the run ends. */
  finally(...ids: string[]): this {
    this.draft.settings.finally = [this.draft.settings.finally ?? [], ...ids].flat();
    return this;
  }

  /** Throws a WorkflowError unless the graph passes every check. */
  build(): Workflow {
    return this.workflows.wrap(this.draft.toProgram());
  }

  /** The outputs exist only as types, so this changes nothing. */
  private retype<Before, Added>(): WorkflowBuilder<Before, Added> {
    return this as unknown as WorkflowBuilder<Before, Added>;
  }

  private add(id: string, settings?: Settings): this {
    this.last = { id, settings, run: undefined, after: undefined };
    this.draft.add('nodes', id, this.last);
    return this;
  }

  /** Neither a second value nor a missing one may quietly take a guard or a limit away. */
  private set(key: string, value: unknown, settings = this.last && (this.last.settings ??= {})): this {
    if (!settings) return this.refuse(`"${key}" comes before any node that it could apply to`);
    if (Object.hasOwn(settings, key)) return this.refuse(`"${this.last?.id}" is given "${key}" twice`);
    if (value === undefined) return this.refuse(`the "${key}" of "${this.last?.id}" is undefined`);
    settings[key] = value;
    return this;
  }

  private extend(key: string, names: unknown[]): this {
    const list = this.last?.settings?.[key] as unknown[] | undefined;
    if (!list) return this.set(key, names.flat());
    for (const name of names.flat()) list.push(name);
    return this;
  }

  private route(key: string, handler: string): this {
    const approval = this.last?.settings?.approval as Settings | undefined;
    return approval ? this.set(key, handler, approval) : this.refuse(`only a gate can have "${key}"`);
  }

  private attach<Key extends keyof NodeCode>(key: Key, code: NodeCode[Key]): this {
    if (typeof code !== 'function')
      return this.refuse(`the "${key}" of "${this.last?.id}" must be a function`);
    const last: NodeCode | undefined = this.last;
    if (last) last[key] = code;
    return this;
  }

  private refuse(message: string, rule?: string): this {
    this.draft.refuse(this.last ? ['nodes', this.last.id] : [], message, rule);
    return this;
  }
}
