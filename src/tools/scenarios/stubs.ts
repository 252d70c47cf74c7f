// What takes the place of the nodes' bodies in a run that is only played.
import type { Clock } from '../../base/clock.js';
import type { Path } from '../../base/diagnostics.js';
import { type DeclaredType, type Json, isObject } from '../../base/json.js';
import type { Attempt, AttemptResult, Runner } from '../../engine/ports.js';
import { labelOf, taskNamed } from '../../engine/tasks/task.js';
import { findNode } from '../../graph/address.js';
import { kindOf } from '../../graph/kinds/index.js';
import type { Graph, Milliseconds } from '../../graph/model.js';
import { parseDelay } from '../../graph/shape/values.js';
import { NamedEntries } from './names.js';
import { type Stub, listStubParts } from './schema.js';

/** With `takes: Infinity`, the attempt runs until it is stopped. */
type StubbedResult = AttemptResult & { takes: Milliseconds };

/** Returns a runner that starts nothing. Each attempt ends with the given result, once its time has passed. */
export function createStubRunner(clock: Clock, resultOf: (attempt: Attempt) => StubbedResult): Runner {
  return {
    start(attempt) {
      const { takes, ...outcome } = resultOf(attempt);
      let end: (result: AttemptResult) => void;
      const result = new Promise<AttemptResult>((resolve) => (end = resolve));
      const cancel = takes === Infinity ? undefined : clock.at(clock.now() + takes, () => end(outcome));
      return {
        result,
        stop(signal) {
          cancel?.();
          end({ failure: `killed by ${signal}`, cutOff: true });
        },
      };
    },
  };
}

const placeholders: Record<DeclaredType, Json> = {
  string: '',
  number: 0,
  boolean: false,
  object: {},
  array: [],
  any: {},
};

function nth(list: Stub[] | undefined, count: number): Stub | undefined {
  return list?.[Math.min(Math.max(count, 1), list.length) - 1];
}

/** An item goes by the name in its label, then by its text, then by its place. */
function forItem({ items }: Stub, attempt: Attempt): Stub | undefined {
  if (!items) return undefined;
  const { key, item: place } = taskNamed(attempt.label);
  const { index, value } = attempt.item ?? {};
  const isKeyed = key !== undefined || place !== index;
  const names = [isKeyed ? (key ?? place) : undefined, typeof value === 'string' ? value : undefined, index];
  return names.flatMap((name) => (name === undefined ? [] : (items.get(String(name)) ?? [])))[0];
}

function describeFailure({ fail, exit_code: code }: Stub): string | undefined {
  if (typeof fail === 'string') return fail;
  if (code) return `exited with code ${code}`;
  return fail ? 'its stub fails' : undefined;
}

/** Picks the result that a scenario gives each attempt, and tracks which stubs were used. */
export class Stubs {
  private readonly used = new Set<Stub>();
  private readonly entries: NamedEntries<Stub>;

  constructor(
    private readonly graph: Graph,
    private readonly stubs: ReadonlyMap<string, Stub> = new Map(),
  ) {
    this.entries = new NamedEntries(stubs);
  }

  resultFor(attempt: Attempt, visit: number): StubbedResult {
    const stub = this.stubFor(attempt, visit);
    const failure = describeFailure(stub);
    const { isProcess } = kindOf(attempt.body);
    return {
      takes: stub.timeout ? Infinity : (parseDelay(stub.takes ?? '1ms') ?? 0),
      failure,
      output: this.outputFor(attempt, stub, failure !== undefined),
      exitCode: stub.exit_code ?? (isProcess ? Number(failure !== undefined) : undefined),
      log: stub.log,
      env: stub.env && Object.fromEntries(stub.env),
      usage: stub.usage,
    };
  }

  /** Returns the paths of the outermost stubs that no attempt used. */
  unused(): Path[] {
    const isUnused = (part: Stub) => !this.used.has(part);
    return [...this.stubs]
      .flatMap(([id, stub]) => listStubParts(stub, ['stubs', id], isUnused))
      .flatMap(([part, at]) => (isUnused(part) ? [at] : []));
  }

  /** Picks the stub by visit, then item, then attempt. A nested stub's keys replace those of the outer one. */
  private stubFor(attempt: Attempt, visit: number): Stub {
    const name = taskNamed(attempt.label);
    const [, own] = this.entries.find(labelOf({ ...name, role: undefined }));
    let stub: Stub = {};
    const narrow = (part: Stub | undefined) => {
      if (part) this.used.add(part);
      stub = { ...stub, ...part };
    };
    narrow(name.role === 'compensation' ? own?.compensation : own);
    narrow(nth(stub.visits, visit));
    narrow(forItem(stub, attempt));
    narrow(nth(stub.attempts, attempt.number));
    return stub;
  }

  private outputFor({ node, label }: Attempt, { output = {}, writes }: Stub, hasFailed: boolean): Json {
    if (!isObject(output)) return output;
    const { graph } = findNode(this.graph, taskNamed(label).node) ?? { graph: this.graph };
    const fields = hasFailed ? [] : node.writes.flatMap(({ name }) => graph.fields.get(name) ?? []);
    const defaults = fields.map(({ name, type }): [string, Json] => [name, placeholders[type]]);
    return Object.fromEntries([...defaults, ...Object.entries(output), ...(writes ?? [])]);
  }
}
