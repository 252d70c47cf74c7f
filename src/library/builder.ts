import { Draft, type NodeCode, type NodeDraft, type Program, STAND_IN, type Settings } from './draft.js';
import type {
  AgentOptions,
  CompensationOptions,
  Duration,
  FieldOptions,
  GateOptions,
  InputOptions,
  LoopOptions,
  RetryOptions,
} from './options.js';
import type { Guard, NodeFunction, StateFunction } from './types.js';
import type { Workflow } from './workflow.js';

const durationText = (duration: Duration | undefined) =>
  typeof duration === 'number' ? `${duration}ms` : duration;
const retryText = (retry: RetryOptions | undefined) =>
  retry && { ...retry, delay: durationText(retry.delay), max_delay: durationText(retry.max_delay) };
const functionIn = <T>(given: T | string | undefined) =>
  typeof given === 'function' ? (given as T) : undefined;
const isText = (given: unknown) => typeof given === 'string';
const textFor = (given: unknown) => (typeof given === 'function' ? STAND_IN : given);

/** Modifiers apply to the node added last. Every mistake is reported by `build`. */
export class WorkflowBuilder {
  private readonly draft = new Draft();
  private last?: NodeDraft & { id: string };
  private readonly finish: (program: Program) => Workflow;

  /** @internal */
  constructor(finish: (program: Program) => Workflow) {
    this.finish = finish;
  }

  function(id: string, run: NodeFunction): this {
    return this.add(id).call('run', run);
  }

  /** Either a function, as `{ run }`, or a model's settings. */
  agent(id: string, options: AgentOptions): this {
    if (typeof options !== 'object' || !options || !('run' in options))
      return this.add(id, { agent: options ?? null });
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

  approval(id: string, options: GateOptions = {}): this {
    return this.add(id, { approval: { ...options } });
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
    return typeof guard === 'function' ? this.call('when', guard) : this;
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

  onFailure(handler: string): this {
    return this.set('on_failure', handler);
  }

  onRejected(handler: string): this {
    return this.route('on_rejected', handler);
  }

  onExpired(handler: string): this {
    return this.route('on_expired', handler);
  }

  compensate(undo: NodeFunction, options: CompensationOptions = {}): this {
    const times = { timeout: durationText(options.timeout), retry: retryText(options.retry) };
    this.set('compensate', { ...options, ...times, when: textFor(options.when), run: STAND_IN });
    if (typeof options.when === 'function') this.call('compensateWhen', options.when);
    return this.call('compensate', undo);
  }

  /** Takes a list, or a function or an expression that gives one. */
  forEach(
    items: readonly unknown[] | StateFunction<readonly unknown[]> | string,
    options: { max_parallel?: number; fail_fast?: boolean } = {},
  ): this {
    for (const [key, value] of Object.entries(options)) if (value !== undefined) this.set(key, value);
    if (typeof items === 'function') return this.set('for_each', []).call('items', items);
    if (!Array.isArray(items)) return this.set('for_each', items);
    const list = [...(items as unknown[])];
    return this.set('for_each', []).call('items', () => list);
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
    return this.finish(this.draft.program());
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

  private call<Key extends keyof NodeCode>(key: Key, code: NodeCode[Key]): this {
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
