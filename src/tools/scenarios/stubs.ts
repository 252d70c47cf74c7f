// Which result a scenario gives each attempt.
import type { Path } from '../../base/diagnostics.js';
import { type DeclaredType, type Json, isObject } from '../../base/json.js';
import type { Attempt } from '../../engine/ports.js';
import { taskNamed } from '../../engine/task-name.js';
import { parseDelay } from '../../graph/duration.js';
import { kindOf } from '../../graph/kinds/index.js';
import type { Graph, GraphNode } from '../../graph/model.js';
import type { Stub } from './schema.js';
import type { StubbedResult } from './stub-runner.js';

const placeholders: Record<DeclaredType, Json> = {
  string: '',
  number: 0,
  boolean: false,
  object: {},
  array: [],
  any: {},
};

function innerPartsOf(stub: Stub, at: Path): [Stub, Path][] {
  const inner = (['visits', 'items', 'attempts'] as const).flatMap((key) =>
    [...(stub[key]?.entries() ?? [])].map(([step, part]): [Stub, Path] => [part, [...at, key, step]]),
  );
  return stub.compensation ? [...inner, [stub.compensation, [...at, 'compensation']]] : inner;
}

/** The stub and all within it. What `stopsAt` accepts is not looked into. */
export function partsOf(stub: Stub, at: Path, stopsAt?: (part: Stub) => boolean): [Stub, Path][] {
  const inner = stopsAt?.(stub) ? [] : innerPartsOf(stub, at);
  return [[stub, at], ...inner.flatMap(([part, path]) => partsOf(part, path, stopsAt))];
}

function nth(list: Stub[] | undefined, count: number): Stub | undefined {
  return list?.[Math.min(Math.max(count, 1), list.length) - 1];
}

function forItem({ items }: Stub, attempt: Attempt, place: number | undefined): Stub | undefined {
  if (!items || place === undefined) return undefined;
  const { item } = attempt.scriptScope();
  return (typeof item === 'string' ? items.get(item) : undefined) ?? items.get(String(place));
}

function failureOf({ fail, exit_code: code }: Stub): string | undefined {
  if (typeof fail === 'string') return fail;
  if (code) return `exited with code ${code}`;
  return fail ? 'its stub fails' : undefined;
}

export class Stubs {
  private readonly used = new Set<Stub>();

  constructor(
    private readonly graph: Graph,
    private readonly stubs: ReadonlyMap<string, Stub> = new Map(),
  ) {}

  resultOf(attempt: Attempt, visit: number): StubbedResult {
    const stub = this.stubFor(attempt, visit);
    const failure = failureOf(stub);
    const { isProcess } = kindOf(attempt.body);
    return {
      takes: stub.timeout ? Infinity : (parseDelay(stub.takes ?? '1ms') ?? 0),
      failure,
      output: this.outputOf(attempt.node, stub, failure !== undefined),
      exitCode: stub.exit_code ?? (isProcess ? Number(failure !== undefined) : undefined),
      log: stub.log,
      env: stub.env && Object.fromEntries(stub.env),
      usage: stub.usage,
    };
  }

  /** The outermost parts that no attempt came to. */
  unused(): Path[] {
    const isUnused = (part: Stub) => !this.used.has(part);
    return [...this.stubs]
      .flatMap(([id, stub]) => partsOf(stub, ['stubs', id], isUnused))
      .flatMap(([part, at]) => (isUnused(part) ? [at] : []));
  }

  /** Narrows by visit, item and attempt. An inner part's keys replace those around it. */
  private stubFor(attempt: Attempt, visit: number): Stub {
    const { node, role, item } = taskNamed(attempt.label);
    const own = this.stubs.get(node);
    let stub: Stub = {};
    const narrow = (part: Stub | undefined) => {
      if (part) this.used.add(part);
      stub = { ...stub, ...part };
    };
    narrow(role === 'compensation' ? own?.compensation : own);
    narrow(nth(stub.visits, visit));
    narrow(forItem(stub, attempt, item));
    narrow(nth(stub.attempts, attempt.number));
    return stub;
  }

  private outputOf(node: GraphNode, { output = {}, writes }: Stub, hasFailed: boolean): Json {
    if (!isObject(output)) return output;
    const fields = hasFailed ? [] : node.writes.flatMap(({ name }) => this.graph.fields.get(name) ?? []);
    const standIns = fields.map(({ name, type }): [string, Json] => [name, placeholders[type]]);
    return Object.fromEntries([...standIns, ...Object.entries(output), ...(writes ?? [])]);
  }
}
