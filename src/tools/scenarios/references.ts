// What is wrong with a scenario, given its graph, before it is played.
import { type Diagnostic, type Path, type Place, errorAt } from '../../base/diagnostics.js';
import { messageOf } from '../../base/errors.js';
import { asType, describeType } from '../../base/json.js';
import { didYouMean } from '../../base/text.js';
import { taskNamed } from '../../engine/task-name.js';
import { resolveFields, resolveInputs } from '../../graph/inputs.js';
import { type Gate, type Graph, type GraphNode, gatesOf } from '../../graph/model.js';
import { type Moment, type Scenario, type ScriptedDecision, type Stub, eachOf } from './schema.js';
import { partsOf } from './stubs.js';

const keyAt = (...path: Path): Place => ({ path, key: true });

class References {
  readonly faults: Diagnostic[] = [];

  constructor(private readonly graph: Graph) {}

  check(scenario: Scenario): void {
    this.inputs(scenario);
    for (const [id, stub] of scenario.stubs ?? []) this.stub(id, stub);
    const gates = gatesOf(this.graph);
    for (const [id, decisions] of scenario.decisions ?? []) {
      const gate = this.find('gate', id, gates, keyAt('decisions', id));
      if (!gate) continue;
      for (const [one, steps] of eachOf(decisions)) this.decision(gate, one, ['decisions', id, ...steps]);
    }
    for (const key of ['cancel', 'crash'] as const) if (scenario[key]) this.moment(key, scenario[key]);
    for (const label of scenario.doubts?.keys() ?? []) this.task(label, keyAt('doubts', label));
    this.expectations(scenario.expect);
    if (!scenario.crash && !scenario.resume) this.rerunsWithoutResume(scenario.expect);
  }

  private add(place: Place, rule: string, message: string, fix?: string): void {
    this.faults.push(errorAt(place, rule, message, fix));
  }

  private find<T>(kind: string, name: string, known: ReadonlyMap<string, T>, place: Place): T | undefined {
    if (known.has(name)) return known.get(name);
    this.add(place, `unknown-${kind}`, `the graph has no ${kind} "${name}"`, didYouMean(name, known));
  }

  private task(label: string, place: Place): void {
    const { node: id, item, role } = taskNamed(label);
    const node = this.find('node', id, this.graph.nodes, place);
    if (node && item !== undefined && !node.forEach) this.add(place, 'bad-value', `"${id}" has no for_each`);
    if (node && role === 'setup' && !node.setup) this.add(place, 'bad-value', `"${id}" is no setup node`);
    if (node && role === 'compensation' && !node.compensation)
      this.add(place, 'bad-value', `"${id}" has no compensation`);
  }

  private inputs({ inputs = new Map() }: Scenario): void {
    const known = [...inputs.keys()].map((name) =>
      this.find('input', name, this.graph.inputs, keyAt('inputs', name)),
    );
    if (known.includes(undefined)) return;
    for (const input of this.graph.inputs) {
      const [name] = input;
      const given = [...inputs].filter(([key]) => key === name);
      try {
        resolveInputs({ ...this.graph, inputs: new Map([input]) }, Object.fromEntries(given));
      } catch (error) {
        this.add({ path: ['inputs', name] }, 'bad-input', messageOf(error));
      }
    }
  }

  private stub(id: string, stub: Stub): void {
    const place = keyAt('stubs', id);
    const node = this.find('node', id, this.graph.nodes, place);
    if (!node) return;
    if (node.gate) return this.add(place, 'bad-stub', `"${id}" is a gate`, 'put it under "decisions"');
    if (!node.body && !this.graph.control?.unbuilt.length)
      return this.add(place, 'bad-stub', `"${id}" has no body to stub`);
    for (const [part, at] of partsOf(stub, place.path)) this.result(node, part, at);
  }

  private result(node: GraphNode, { writes, timeout, takes, fail, exit_code }: Stub, at: Path): void {
    if (timeout && (takes ?? fail ?? exit_code) !== undefined) {
      this.add(
        keyAt(...at, 'timeout'),
        'bad-stub',
        '"timeout" cannot go with "takes", "fail" or "exit_code"',
      );
    }
    const written = node.writes.map(({ name }) => name);
    for (const [name, value] of writes ?? []) {
      const field = written.includes(name) ? this.graph.fields.get(name) : undefined;
      const place = keyAt(...at, 'writes', name);
      if (!field)
        this.add(place, 'unknown-field', `"${node.id}" does not write "${name}"`, didYouMean(name, written));
      else if (asType(value, field.type) === undefined)
        this.add(place, 'wrong-type', `"${name}" must be ${describeType(field.type)}`);
    }
  }

  private decision({ policy }: Gate, decision: ScriptedDecision, path: Path): void {
    if (decision === 'reject' || decision === 'expire') return;
    const { approve, reject } = decision === 'approve' ? { approve: [], reject: undefined } : decision;
    if ((approve === undefined) === (reject === undefined))
      return this.add({ path }, 'bad-decision', 'a decision needs one of "approve" and "reject"');
    if (!approve) return;
    for (const problem of resolveFields(policy.fields, Object.fromEntries(approve)).problems)
      this.add({ path }, 'bad-decision', problem);
  }

  private moment(key: 'cancel' | 'crash', moment: Moment): void {
    const { during, after, at, visit } = moment;
    const choices = key === 'crash' ? '"during", "after" and "at"' : '"during" and "at"';
    if ([during, after, at].filter((one) => one !== undefined).length !== 1)
      this.add(keyAt(key), 'bad-value', `"${key}" needs one of ${choices}`);
    else if (at && visit) this.add(keyAt(key, 'visit'), 'bad-value', '"visit" cannot go with "at"');
    if (during) this.task(during, { path: [key, 'during'] });
    if (after) this.task(after, { path: [key, 'after'] });
  }

  private rerunsWithoutResume({ not_ran }: Scenario['expect']): void {
    for (const [label, steps] of eachOf(not_ran)) {
      if (taskNamed(label).role !== 'setup') continue;
      const message = `"${label}" could not have run: only a resume runs a setup node again`;
      this.add(
        { path: ['expect', 'not_ran', ...steps] },
        'expects-nothing',
        message,
        'add a "crash" or "resume"',
      );
    }
  }

  private expectations(expect: Scenario['expect']): void {
    const { nodes, fields, outputs = new Map() } = this.graph;
    let count = Number(expect.status !== undefined || expect.route !== undefined);
    for (const key of ['route', 'ran', 'not_ran'] as const) {
      for (const [label, steps] of eachOf(expect[key])) {
        this.task(label, { path: ['expect', key, ...steps] });
        count++;
      }
    }
    const named = [
      ['nodes', 'node', nodes],
      ['outputs', 'node', nodes],
      ['graph_outputs', 'output', outputs],
      ['state', 'field', fields],
    ] as const;
    for (const [key, kind, known] of named) {
      for (const name of expect[key]?.keys() ?? []) {
        this.find<unknown>(kind, name, known, keyAt('expect', key, name));
        count++;
      }
    }
    for (const [id, facts] of expect.nodes ?? []) {
      if (Object.keys(facts).length === 0)
        this.add(keyAt('expect', 'nodes', id), 'expects-nothing', `nothing is expected of "${id}"`);
    }
    if (count === 0)
      this.add(keyAt('expect'), 'expects-nothing', 'it expects nothing', 'give at least a "status"');
  }
}

/** Their paths start at the scenario. */
export function referenceFaults(graph: Graph, scenario: Scenario): Diagnostic[] {
  const references = new References(graph);
  references.check(scenario);
  return references.faults;
}
