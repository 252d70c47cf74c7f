// Reads an action's action.yml. It is as lenient as GitHub's runner: unknown keys are passed over, `name` and
// `description` are optional, and any scalar serves as text. Expressions stay as they were written.
import fs from 'node:fs';
import path from 'node:path';
import { type Document, LineCounter, isAlias, isMap, isNode, isScalar, isSeq, parseDocument } from 'yaml';
import { UserError, messageOf } from '../base/errors.js';
import { pathInside } from '../base/files.js';

export interface ActionManifest {
  /** The path of the file that was read. */
  file: string;
  name?: string;
  /** By their names as written. The runner ignores letter case in them. */
  inputs: ReadonlyMap<string, ActionInput>;
  /** Only a composite action's outputs have a `value`. */
  outputs: ReadonlyMap<string, { value?: string }>;
  runs: NodeRuns | CompositeRuns | { using: 'docker' };
}

export interface ActionInput {
  default?: string;
  deprecationMessage?: string;
}

/** The scripts' paths are from the action's folder, and may leave it. */
export interface NodeRuns {
  using: 'node';
  main: string;
  pre?: string;
  post?: string;
  postIf?: string;
}

export interface CompositeRuns {
  using: 'composite';
  steps: readonly CompositeStep[];
}

interface StepSettings {
  /** Its line in the manifest. */
  line: number;
  id?: string;
  name?: string;
  if?: string;
  continueOnError?: string;
  /** A string is one expression that gives the whole map. */
  env: ReadonlyMap<string, string> | string;
}

export interface RunStep extends StepSettings {
  run: string;
  shell: string;
  workingDirectory?: string;
}

export interface UsesStep extends StepSettings {
  uses: string;
  /** A string is one expression that gives the whole map. */
  with: ReadonlyMap<string, string> | string;
}

export type CompositeStep = RunStep | UsesStep;

/** Returns undefined if the folder holds no action. To the runner, a Dockerfile alone is a Docker action. */
export function findManifest(folder: string): string | undefined {
  return ['action.yml', 'action.yaml', 'Dockerfile', 'dockerfile']
    .map((name) => path.join(folder, name))
    .find(fs.existsSync);
}

/** Throws a UserError with the file, the line and the cause if the manifest is missing or cannot be used. */
export function readManifest(folder: string): ActionManifest {
  const file = findManifest(folder);
  if (!file) throw new UserError(`${displayPath(folder)} has no action.yml or action.yaml`);
  if (/\.ya?ml$/.test(file)) return new ManifestReader(file).read();
  return { file, inputs: new Map(), outputs: new Map(), runs: { using: 'docker' } };
}

/** A path inside the workspace is shown from there. */
export function displayPath(file: string): string {
  const inside = pathInside('.', file);
  return inside === undefined ? file : inside || '.';
}

function parseYaml(text: string) {
  const lines = new LineCounter();
  return {
    lines,
    document: parseDocument(text, { lineCounter: lines, prettyErrors: false, uniqueKeys: false }),
  };
}

const MAX_REINDENTED_LINES = 200;

/**
 * The runner lets a value in quotes or brackets go on in a line that is indented too little, which YAML forbids.
 * Indentation means nothing inside such a value, so each such line gets more. If that does not mend the file, the
 * errors are those of the text as written.
 */
function parseLeniently(text: string): ReturnType<typeof parseYaml> {
  const asWritten = parseYaml(text);
  const rows = text.split('\n');
  let parsed = asWritten;
  for (let count = 0; count < MAX_REINDENTED_LINES; count++) {
    const [error] = parsed.document.errors;
    if (!error) return parsed;
    const isQuote = /^Missing closing .quote/.test(error.message);
    if (!isQuote && !/^Flow (map|sequence) in block collection/.test(error.message)) break;
    // An open quote is reported at the end of the line before, and an open bracket in the line itself.
    const from = parsed.lines.linePos(error.pos[0]).line - (isQuote ? 0 : 1);
    const index = rows.findIndex((row, at) => at >= from && row.trim() !== '');
    if (index < 0) break;
    rows[index] = ' '.repeat(40) + rows[index];
    parsed = parseYaml(rows.join('\n'));
  }
  return asWritten;
}

type Entries = ReadonlyMap<string, unknown>;

class ManifestReader {
  private readonly lines: LineCounter;
  private readonly document: Document;

  constructor(private readonly file: string) {
    let text;
    try {
      text = fs.readFileSync(file, 'utf8');
    } catch (error) {
      throw new UserError(`cannot read ${displayPath(file)}: ${messageOf(error)}`);
    }
    ({ document: this.document, lines: this.lines } = parseLeniently(text));
  }

  read(): ActionManifest {
    const { contents, errors } = this.document;
    const [error] = errors;
    if (error) throw this.errorAt(error.pos[0], `this is not valid YAML: ${error.message}`);
    const top = this.entries(contents, 'the file');
    if (!top.has('runs')) throw this.errorAt(contents, 'the action has no "runs"');
    const section = <T>(key: string, read: (entries: Entries) => T) =>
      new Map(
        Array.from(this.entries(top.get(key), `"${key}"`), ([name, node]) => [
          name,
          read(this.entries(node, `"${name}"`)),
        ]),
      );
    return {
      file: this.file,
      name: this.optional(top, 'name'),
      inputs: section('inputs', (input) => ({
        default: this.optional(input, 'default'),
        deprecationMessage: this.optional(input, 'deprecationMessage'),
      })),
      outputs: section('outputs', (output) => ({ value: this.optional(output, 'value') })),
      runs: this.readRuns(top.get('runs')),
    };
  }

  private readRuns(node: unknown): ActionManifest['runs'] {
    const runs = this.entries(node, '"runs"');
    const using = this.required(runs, 'using', node, '"runs"').toLowerCase();
    if (using === 'docker') return { using };
    if (using === 'composite') {
      const steps = this.resolve(runs.get('steps'));
      if (!isSeq(steps)) throw this.errorAt(steps ?? node, 'a composite action needs a list of "steps"');
      return { using, steps: steps.items.map((step) => this.readStep(step)) };
    }
    if (!/^node\d+$/.test(using)) {
      const message = `"using" must be composite, docker or a version of Node such as node24, not "${using}"`;
      throw this.errorAt(runs.get('using'), message);
    }
    return {
      using: 'node',
      main: this.required(runs, 'main', node, 'a JavaScript action'),
      pre: this.optional(runs, 'pre') || undefined,
      post: this.optional(runs, 'post') || undefined,
      postIf: this.optional(runs, 'post-if') || undefined,
    };
  }

  private readStep(node: unknown): CompositeStep {
    const step = this.entries(node, 'a step');
    const settings = {
      line: this.lineOf(node),
      id: this.optional(step, 'id'),
      name: this.optional(step, 'name'),
      if: this.optional(step, 'if'),
      continueOnError: this.optional(step, 'continue-on-error'),
      env: this.textMap(step, 'env'),
    };
    if (step.has('uses') === step.has('run'))
      throw this.errorAt(node, 'a step needs either "run" or "uses", and not both');
    if (step.has('uses'))
      return {
        ...settings,
        uses: this.required(step, 'uses', node, 'a step'),
        with: this.textMap(step, 'with'),
      };
    return {
      ...settings,
      run: this.text(step.get('run'), 'run'),
      shell: this.required(step, 'shell', node, 'a step with "run"'),
      workingDirectory: this.optional(step, 'working-directory'),
    };
  }

  private resolve(node: unknown): unknown {
    return isAlias(node) ? node.resolve(this.document) : node;
  }

  /** A key with no value counts as an empty map. */
  private entries(given: unknown, subject: string): Entries {
    const node = this.resolve(given);
    if (!node || (isScalar(node) && node.value === null)) return new Map();
    if (!isMap(node)) throw this.errorAt(node, `${subject} must be a map`);
    return new Map(node.items.map(({ key, value }) => [this.text(key, 'a key'), value]));
  }

  private text(given: unknown, key: string): string {
    const node = this.resolve(given);
    if (!node) return '';
    if (!isScalar(node)) throw this.errorAt(node, `"${key}" must be text, not a list or a map`);
    const { value } = node;
    return typeof value === 'string' ? value : value === null ? '' : node.toString();
  }

  private optional(entries: Entries, key: string): string | undefined {
    const found = [...entries].find(([name]) => name.toLowerCase() === key.toLowerCase());
    return found && this.text(found[1], key);
  }

  private required(entries: Entries, key: string, parent: unknown, subject: string): string {
    const text = this.optional(entries, key);
    if (!text) throw this.errorAt(parent, `${subject} needs "${key}"`);
    return text;
  }

  private textMap(entries: Entries, key: string): ReadonlyMap<string, string> | string {
    const node = this.resolve(entries.get(key));
    if (isScalar(node) && typeof node.value === 'string' && node.value.trim().startsWith('${{'))
      return node.value;
    return new Map(Array.from(this.entries(node, `"${key}"`), ([name, one]) => [name, this.text(one, name)]));
  }

  /** `place` is a YAML node or an offset. */
  private lineOf(place: unknown): number {
    const offset = typeof place === 'number' ? place : isNode(place) ? place.range?.[0] : 0;
    return Math.max(1, this.lines.linePos(offset ?? 0).line);
  }

  private errorAt(place: unknown, message: string): UserError {
    return new UserError(`${displayPath(this.file)}:${this.lineOf(place)}: ${message}`);
  }
}
