// `graphgate import`: turns the steps of a workflow's job into the nodes of a graph, and notes whatever it cannot
// carry over.
import { Document, isSeq, visit } from 'yaml';
import { UserError } from '../../base/errors.js';
import type { JsonObject } from '../../base/json.js';
import { listFindings } from '../../check/check.js';
import { splitTemplate } from '../../graph/expression/compile.js';
import { loadGraph } from '../../graph/load.js';
import { variableName } from '../../graph/shape/values.js';
import {
  type EarlierStep,
  Names,
  type Position,
  Wiring,
  anyFailed,
  asExpression,
  holdsSecret,
  rewrite,
  rewriteTemplate,
  slugOf,
  statusFunctionsIn,
  wasCancelled,
} from './expressions.js';
import { DEFAULT_SHELL, buildBody } from './scripts.js';
import {
  type Job,
  type Workflow,
  type WorkflowStep,
  jobShape,
  readJob,
  stepShape,
  workflowShape,
} from './workflow.js';

/** Returns the graph as YAML, and its notes: what was not carried over, and what the workflow must pass. */
export function importJob(file: string, id: string): { text: string; notes: string[] } {
  const { workflow, job, notes: respellings } = readJob(file, id);
  if (job.steps.every(({ run }) => run === undefined || run === null)) {
    throw new UserError(`job "${id}" of ${file} has no "run" step, and a graph cannot run "uses" steps`);
  }
  const imported = new JobImport(workflow, job);
  const graph = imported.graph(id);
  const notes = [...respellings, ...imported.notes, ...wiringNotes(imported.wiring)].map(oneLine);
  const comments = [oneLine(`Imported from job "${id}" of ${file}.`), ...notes].map((line) => `# ${line}\n`);
  const text = comments.join('') + toYaml(graph);
  const errors = listFindings(loadGraph('imported.yml', text)).filter(({ severity }) => severity === 'error');
  if (errors.length > 0) throw new UserError(`job "${id}" of ${file} does not make a valid graph`, errors);
  return { text, notes };
}

const oneLine = (text: string) => text.replace(/[\p{Cc}\s]+/gu, ' ');

/** A job reads these as empty when they are unset, but the action would treat their null as a missing input. */
const MAY_BE_UNSET = /^((steps|needs)\.[\w-]+\.outputs\.[\w-]+|runner\.debug)$/i;

function wiringNotes({ inputs, secrets }: Wiring): string[] {
  return [
    ...Array.from(
      inputs.values(),
      ({ name, source }) =>
        `pass in the action's inputs: ${name}: \${{ toJSON(${source}${MAY_BE_UNSET.test(source) ? " || ''" : ''}) }}`,
    ),
    ...Array.from(secrets, ([name, value]) => `set in the action's env, and not empty: ${name}: ${value}`),
  ];
}

function toYaml(graph: JsonObject): string {
  const document = new Document(graph, { aliasDuplicateObjects: false });
  visit(document, (_, node) => {
    if (isSeq(node)) node.flow = true;
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

class JobImport {
  readonly notes = new Set<string>();
  readonly wiring: Wiring;
  private readonly plan: JobPlan;
  private readonly variables: Map<string, string>;
  private readonly nodes = new Map<string, JsonObject>();
  private readonly stepsById = new Map<string, EarlierStep | undefined>();
  private readonly earlier: PlannedStep[] = [];
  /**
   * The next node's dependencies: the last node that cannot be skipped, and all nodes since. The first is needed
   * because a node is skipped when all of its dependencies are.
   */
  private frontier: string[] = [];

  constructor(
    private readonly workflow: Workflow,
    private readonly job: Job,
  ) {
    this.wiring = new Wiring(workflow, job);
    this.plan = planSteps(job.steps);
    const note = this.noteOn('the job');
    this.variables = new Map([...readVariables(workflow.env, note), ...readVariables(job.env, note)]);
  }

  graph(name: string): JsonObject {
    this.noteWhatStays('the workflow', otherKeys(this.workflow, workflowShape));
    this.noteWhatStays('the job', otherKeys(this.job, jobShape));
    const position = this.positionAt('the job');
    const env = [...this.variables]
      .filter(([variable]) => !position.secretVariables.has(variable.toLowerCase()))
      .map(([variable, value]) => [variable, rewriteTemplate(value, position)] as const);
    const lastMain = this.plan.steps.findLast(({ runs, isFinal }) => runs && !isFinal);
    for (const planned of this.plan.steps) {
      this.addStep(planned);
      if (planned === lastMain && this.plan.outlivesFailure) this.addResultNode();
    }
    const outputs = this.outputs();
    const inputs = Array.from(
      this.wiring.inputs.values(),
      (input) => [input.name, input.declaration] as const,
    );
    const final = this.earlier.filter(({ isFinal }) => isFinal).map(({ node }) => node);
    return {
      name,
      ...(this.job.name ? { description: String(this.job.name) } : {}),
      ...readTimeout(this.job['timeout-minutes'], position.note),
      ...(inputs.length > 0 && { inputs: Object.fromEntries(inputs) }),
      ...(env.length > 0 && { env: Object.fromEntries(env) }),
      defaults: { shell: DEFAULT_SHELL },
      nodes: Object.fromEntries(this.nodes),
      ...(final.length > 0 && { finally: final }),
      ...(outputs.length > 0 && { outputs: Object.fromEntries(outputs) }),
    };
  }

  private noteOn(label: string): (text: string) => void {
    return (text) => void this.notes.add(`${label}: ${text}`);
  }

  private noteWhatStays(label: string, keys: string[]): void {
    if (keys.length > 0) this.noteOn(label)(`not carried over, so keep in the workflow: ${keys.join(', ')}`);
  }

  private positionAt(label: string, own: [string, string][] = [], isFinal = false): Position {
    const secretVariables = new Set<string>();
    for (const [name, value] of [...this.variables, ...own]) {
      if (holdsSecret(value, secretVariables)) secretVariables.add(name.toLowerCase());
      else secretVariables.delete(name.toLowerCase());
    }
    const main = this.earlier.filter((step) => !step.isFinal);
    return {
      wiring: this.wiring,
      note: this.noteOn(label),
      steps: this.stepsById,
      failed: isFinal || this.plan.outlivesFailure ? anyFailed(this.earlier) : 'false',
      cancelled: isFinal ? wasCancelled(main, this.frontier.at(-1)) : 'false',
      secretVariables,
    };
  }

  private addStep(planned: PlannedStep): void {
    const { step, label, runs } = planned;
    if (runs) {
      this.addNode(planned);
      this.earlier.push(planned);
    } else {
      this.noteOn(label)(
        step.uses
          ? `uses: ${step.uses} is not carried over, since a graph cannot run an action`
          : 'it has no "run"',
      );
    }
    if (step.id) this.stepsById.set(String(step.id).toLowerCase(), runs ? planned : undefined);
  }

  private addNode(planned: PlannedStep): void {
    const { step, label, node, forgiven, isFinal } = planned;
    const note = this.noteOn(label);
    const own = readVariables(step.env, note);
    const position = this.positionAt(label, own, isFinal);
    const when = buildGuard(planned, position);
    const inherited = [...this.variables].filter(([, value]) => holdsSecret(value, new Set()));
    const work = {
      script: String(step.run),
      shell: this.setting(planned, 'shell') || this.defaultShell(),
      folder: this.setting(planned, 'working-directory'),
      variables: new Map([...inherited, ...own]),
      jobVariables: this.variables,
    };
    noteDifferences(planned, note);
    this.nodes.set(node, {
      ...(step.name ? { description: String(step.name) } : {}),
      ...(!isFinal && this.follow(node, when !== '')),
      ...(when && { when }),
      ...((forgiven || (this.plan.outlivesFailure && !isFinal)) && { allow_failure: true }),
      ...readTimeout(step['timeout-minutes'], note),
      ...buildBody(work, position),
    });
  }

  private follow(node: string, isGuarded: boolean): JsonObject {
    if (isGuarded && this.frontier.length === 0) {
      const start = this.plan.names.claim('start');
      this.nodes.set(start, { description: 'Keeps a skipped step from skipping the rest.' });
      this.frontier = [start];
    }
    const after = this.frontier;
    this.frontier = isGuarded ? [...after, node] : [node];
    return after.length > 0 ? { after } : {};
  }

  private addResultNode(): void {
    const node = this.plan.names.claim('job_result');
    this.nodes.set(node, {
      description: 'Fails the run if a step failed.',
      ...this.follow(node, false),
      env: { FAILED: `\${{ ${anyFailed(this.earlier)} }}` },
      run: 'test "$FAILED" = false',
    });
  }

  private setting({ step }: PlannedStep, key: 'shell' | 'working-directory'): string {
    return String(step[key] ?? this.job.defaults?.run?.[key] ?? this.workflow.defaults?.run?.[key] ?? '');
  }

  private defaultShell(): string {
    if (this.job.container) return 'sh';
    return /windows/i.test(JSON.stringify(this.job['runs-on'] ?? '')) ? 'pwsh' : DEFAULT_SHELL;
  }

  private outputs(): [string, string][] {
    const position = this.positionAt('the outputs');
    return Object.entries(this.job.outputs ?? {}).flatMap(([name, value]): [string, string][] => {
      const template = String(value ?? '');
      if (!holdsSecret(template, position.secretVariables))
        return [[name, rewriteTemplate(template, position)]];
      position.note(`${name} is not carried over, since it holds a secret`);
      return [];
    });
  }
}

/** Returns the node's `when`, which is empty if the step needs no guard. */
function buildGuard({ condition, statusFunctions }: PlannedStep, position: Position): string {
  const rewritten = condition ? rewrite(condition, position, 'boolean') : 'true';
  const isImplied = statusFunctions.length === 0 && position.failed !== 'false';
  if (rewritten === 'true' || rewritten === '!false') return isImplied ? `!${position.failed}` : '';
  return isImplied ? `!${position.failed} && (${rewritten})` : rewritten;
}

function noteDifferences(
  { step, forgiven, isFinal, condition, statusFunctions }: PlannedStep,
  note: Note,
): void {
  const tolerance = step['continue-on-error'];
  if (!forgiven && tolerance)
    note(`continue-on-error: ${tolerance} is not carried over, so a failure counts`);
  if (!isFinal && /always\(|(?<!!\s*)cancelled\(/i.test(condition) && statusFunctions.length > 0) {
    note('it will not run after a cancellation, since it is not in "finally"');
  }
  if (isFinal)
    note('it is in "finally", so it does not see what other steps add to $GITHUB_ENV or $GITHUB_PATH');
  for (const key of otherKeys(step, stepShape)) note(`"${key}" is not carried over`);
}

interface PlannedStep extends EarlierStep {
  step: WorkflowStep;
  label: string;
  runs: boolean;
  condition: string;
  statusFunctions: string[];
  /** This is true of the steps at the end that all test the job's status. They become `finally`. */
  isFinal: boolean;
}

interface JobPlan {
  steps: PlannedStep[];
  /**
   * This is true if a step before `finally` may run after a failure. Failures are then allowed, and a last node
   * fails the run.
   */
  outlivesFailure: boolean;
  names: Names;
}

function planSteps(steps: WorkflowStep[]): JobPlan {
  const names = new Names();
  const ids = steps.map(({ id }) => id && names.claim(String(id).replace(/[^\w-]/g, '_')));
  const planned = steps.map((step, index) => ({
    step,
    node: ids[index] || names.claim(slugOf(String(step.name ?? '')).toLowerCase() || `step_${index + 1}`),
    label: `step ${index + 1}${(step.name ?? step.id) ? ` (${step.name ?? step.id})` : ''}`,
    runs: step.run !== undefined && step.run !== null,
    forgiven: /^(\$\{\{\s*true\s*\}\}|true)$/.test(String(step['continue-on-error'])),
    condition: readCondition(step),
    statusFunctions: statusFunctionsIn(readCondition(step)),
    isFinal: false,
  }));
  const running = planned.filter(({ runs }) => runs);
  // "finally" runs after a cancellation too, but does not inherit what earlier nodes exported.
  const exports = running.slice(0, -1).some(({ step }) => /GITHUB_(ENV|PATH)/.test(String(step.run)));
  const staysInOrder = (step: PlannedStep) =>
    needsSuccess(step) || (exports && !/^cancelled\(\)[^|]*$/i.test(step.condition));
  const mainCount = Math.max(running.findLastIndex(staysInOrder), 0) + 1;
  for (const step of running.slice(mainCount)) step.isFinal = true;
  return { steps: planned, outlivesFailure: !running.slice(1, mainCount).every(needsSuccess), names };
}

function needsSuccess({ statusFunctions, condition }: PlannedStep): boolean {
  return statusFunctions.length === 0 || /^success\(\)\s*(&&[^|]*)?$/i.test(condition);
}

type Note = (text: string) => void;

function readVariables(env: WorkflowStep['env'], note: Note): [string, string][] {
  if (typeof env === 'string') {
    note(`env: ${env} is not carried over, since a graph names each variable`);
    return [];
  }
  return Object.entries(env ?? {}).flatMap(([name, value]): [string, string][] => {
    if (variableName.safeParse(name).success) return [[name, String(value ?? '')]];
    note(`the variable "${name}" is not carried over, since a graph does not allow its name`);
    return [];
  });
}

function readTimeout(minutes: WorkflowStep['timeout-minutes'], note: Note): { timeout?: string } {
  if (minutes === undefined || minutes === null) return {};
  const milliseconds = Math.round(Number(minutes) * 60_000);
  if (Number.isSafeInteger(milliseconds) && milliseconds > 0) {
    return { timeout: milliseconds % 60_000 === 0 ? `${milliseconds / 60_000}m` : `${milliseconds}ms` };
  }
  note(`timeout-minutes: ${minutes} is not carried over, since a timeout is a fixed duration`);
  return {};
}

/** Returns a step's `if` without its braces. Text around the braces makes it a string, as on GitHub. */
function readCondition(step: WorkflowStep): string {
  const text = String(step.if ?? '').trim();
  const [first, second] = splitTemplate(text);
  if (second !== undefined) return asExpression(text);
  return typeof first === 'object' ? first.source.trim() : text;
}

function otherKeys(given: object, { shape }: { shape: object }): string[] {
  return Object.keys(given).filter((key) => !Object.hasOwn(shape, key));
}
