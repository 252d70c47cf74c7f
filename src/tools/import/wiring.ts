// What the workflow has to hand to the graph: inputs and secrets.
import { type Json, type JsonObject, asType, isObject, typeOf } from '../../base/json.js';
import { Names, slugOf } from './names.js';
import { type Job, type Workflow, valueAt } from './workflow.js';

/** What an expression makes of a value that is not set, by the type that it is read as. */
const UNSET: JsonObject = { string: '', boolean: false, number: 0 };

export class Wiring {
  /** By the workflow's expression, in lower case. */
  readonly inputs = new Map<string, { name: string; source: string; declaration: JsonObject }>();
  /** Each variable's value in the workflow. */
  readonly secrets = new Map<string, string>();
  private readonly names = new Names();

  constructor(
    private readonly workflow: Workflow,
    private readonly job: Job,
  ) {}

  /** The graph's way to read the workflow's expression `source`. */
  input(source: string, declaration: JsonObject, wanted = slugOf(source)): string {
    const key = /'/.test(source) ? source : source.toLowerCase();
    const input = this.inputs.get(key) ?? { name: this.names.claim(wanted), source, declaration };
    this.inputs.set(key, input);
    return `inputs.${input.name}`;
  }

  /** The same for a path into a context that only workflows have. */
  context(root: string, keys: string[]): string {
    const source = [root, ...keys].join('.');
    const [first] = keys;
    if (first === undefined) return this.input(source, { type: 'object' });
    if (root === 'inputs') return this.input(source, this.declaredInput(first), first);
    if (root === 'vars') return this.input(source, { type: 'string', default: '' });
    if (root === 'matrix') return this.input(source, this.matrixInput(keys));
    const isWhole = root === 'needs' && (keys.length === 1 || keys.slice(1).join() === 'outputs');
    return this.input(source, { type: isWhole ? 'object' : 'string' });
  }

  private declaredInput(name: string): JsonObject {
    const declared = ['workflow_dispatch', 'workflow_call']
      .map((event) => valueAt(this.workflow, 'on', event, 'inputs', name))
      .find(isObject);
    const type = declared?.type === 'boolean' || declared?.type === 'number' ? declared.type : 'string';
    const given = declared?.default;
    if (typeof given !== 'object' && given !== undefined && !String(given).includes('${{')) {
      const value = asType(String(given), type);
      if (value !== undefined) return { type, default: value };
    }
    if (declared?.required === true || given) return { type };
    return { type, default: UNSET[type] ?? '' };
  }

  private matrixInput([axis = '', ...keys]: string[]): JsonObject {
    const listAt = (key: string): Json[] => [valueAt(this.job, 'strategy', 'matrix', key) ?? []].flat();
    const values = [...listAt(axis), ...listAt('include').map((entry) => valueAt(entry, axis))];
    const types = new Set(
      values.flatMap((value) => {
        const member = valueAt(value, ...keys);
        return member === undefined || member === null ? [] : typeOf(member);
      }),
    );
    const [only = 'string'] = types.size === 1 ? types : [];
    // A leg that lacks the value passes null, which a required input would refuse.
    const lacks = (value: Json | undefined) => (valueAt(value, ...keys) ?? null) === null;
    const hasOwnLegs = Object.keys(valueAt(this.job, 'strategy', 'matrix') ?? {}).some(
      (key) => key !== 'include',
    );
    const isOptional =
      types.size > 0 &&
      (listAt(axis).length > 0 ? listAt(axis).some(lacks) : hasOwnLegs || values.some(lacks));
    const unset = isOptional ? UNSET[only] : undefined;
    return unset === undefined ? { type: only } : { type: only, default: unset };
  }
}
