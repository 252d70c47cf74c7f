// Turns a job's steps into a graph's nodes, in order.
import type { JsonObject } from '../../base/json.js';
import { DEFAULT_SHELL, bodyOf } from './body.js';
import { type Position, holdsSecret, rewrite, rewriteTemplate } from './expressions.js';
import { type Plan, type PlannedStep, planOf } from './plan.js';
import { otherKeys, timeoutOf, variablesOf } from './settings.js';
import { type EarlierStep, anyFailed, wasCancelled } from './status.js';
import { Wiring } from './wiring.js';
import { type Job, type Workflow, jobShape, stepShape, workflowShape } from './workflow.js';

export class JobImport {
  readonly notes = new Set<string>();
  readonly wiring: Wiring;
  private readonly plan: Plan;
  private readonly variables: Map<string, string>;
  private readonly nodes = new Map<string, JsonObject>();
  private readonly stepsById = new Map<string, EarlierStep | undefined>();
  private readonly earlier: PlannedStep[] = [];
  /** The last node that cannot be skipped, and all since. A node whose dependencies were all skipped would be too. */
  private frontier: string[] = [];

  constructor(
    private readonly workflow: Workflow,
    private readonly job: Job,
  ) {
    this.wiring = new Wiring(workflow, job);
    this.plan = planOf(job.steps);
    const note = this.noteOn('the job');
    this.variables = new Map([...variablesOf(workflow.env, note), ...variablesOf(job.env, note)]);
  }

  graph(name: string): JsonObject {
    this.noteWhatStays();
    const position = this.positionAt('the job');
    const env = [...this.variables]
      .filter(([variable]) => !position.secretVariables.has(variable.toLowerCase()))
      .map(([variable, value]) => [variable, rewriteTemplate(value, position)] as const);
    const lastMain = this.plan.steps.findLast(({ runs, isFinal }) => runs && !isFinal);
    for (const planned of this.plan.steps) {
      this.addStep(planned);
      if (planned === lastMain && this.plan.outlivesFailure) this.addVerdict();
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
      ...timeoutOf(this.job['timeout-minutes'], position.note),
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

  private noteWhatStays(): void {
    const note = (label: string, keys: string[]) => {
      if (keys.length > 0)
        this.noteOn(label)(`not carried over, so keep in the workflow: ${keys.join(', ')}`);
    };
    note('the workflow', otherKeys(this.workflow, workflowShape));
    note('the job', otherKeys(this.job, jobShape));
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
    const own = variablesOf(step.env, note);
    const position = this.positionAt(label, own, isFinal);
    const when = guardOf(planned, position);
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
      ...timeoutOf(step['timeout-minutes'], note),
      ...bodyOf(work, position),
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

  private addVerdict(): void {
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

/** Empty for a step that always gets its turn. */
function guardOf({ condition, statusFunctions }: PlannedStep, position: Position): string {
  const rewritten = condition ? rewrite(condition, position, 'boolean') : 'true';
  const isImplied = statusFunctions.length === 0 && position.failed !== 'false';
  if (rewritten === 'true' || rewritten === '!false') return isImplied ? `!${position.failed}` : '';
  return isImplied ? `!${position.failed} && (${rewritten})` : rewritten;
}

function noteDifferences(
  { step, forgiven, isFinal, condition, statusFunctions }: PlannedStep,
  note: Position['note'],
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
