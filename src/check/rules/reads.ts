// The language turns a typo into null, so every name that can be checked before the run is.
import { type Diagnostic, type Place, errorAt } from '../../base/diagnostics.js';
import { didYouMean } from '../../base/text.js';
import type { Read } from '../../graph/formula.js';
import { type GraphNode, type Loop, nodesWhere } from '../../graph/model.js';
import type { Site } from '../../graph/sites.js';
import { type Analysis, ignoringCase, placeOfRead } from '../analysis.js';
import { has } from '../node-set.js';
import { contextFault } from './contexts.js';

const nodeProperties = ['outputs', 'status', 'exit_code', 'log'];
const workflowProperties = new Set(['result', 'outcome', 'conclusion']);

export function* checkReads(analysis: Analysis): Iterable<Diagnostic> {
  const rules = new ReadRules(analysis);
  for (const site of analysis.sites) {
    for (const read of site.formula.reads) yield* rules.ofExpression(site, read);
  }
  for (const node of nodesWhere(analysis.graph, ({ readsNodes }) => readsNodes.length > 0))
    yield* rules.ofReadsList(node);
}

class ReadRules {
  private readonly inputNamed;
  private readonly fieldNamed;
  private readonly nodeNamed;

  constructor(private readonly analysis: Analysis) {
    this.inputNamed = ignoringCase(analysis.graph.inputs);
    this.fieldNamed = ignoringCase(analysis.graph.fields);
    this.nodeNamed = ignoringCase(analysis.graph.nodes);
  }

  *ofExpression(site: Site, read: Read): Iterable<Diagnostic> {
    const { graph, damage } = this.analysis;
    const { context } = read;
    const [name] = read.keys;
    const fault = contextFault(site, read, this.analysis);
    if (fault) {
      yield fault;
      return;
    }
    if (name === undefined) return;
    const place = placeOfRead(site.formula, read);
    if (context === 'nodes') {
      yield* this.ofNode(site, read, name, place);
    } else if (context === 'inputs' && !this.inputNamed(name) && !damage.touches(['inputs', name])) {
      const fix = didYouMean(name, graph.inputs) ?? 'declare it under "inputs"';
      yield errorAt(place, 'unknown-input', `the graph has no input "${name}"`, fix);
    } else if (context === 'state' && !this.fieldNamed(name) && !damage.touches(site.formula.at)) {
      yield* this.ofUndeclaredField(name, place);
    }
  }

  *ofReadsList(reader: GraphNode): Iterable<Diagnostic> {
    const { graph, damage } = this.analysis;
    for (const { name, at } of reader.readsNodes) {
      const node = graph.nodes.get(name);
      if (node) {
        yield* this.unsettled(reader, node, { path: at });
      } else if (!damage.touches(['state', name]) && !damage.touches(['nodes', name])) {
        const message = `"${reader.id}" reads "${name}", which is neither a node nor a state field`;
        const fix = didYouMean(name, graph.nodes) ?? didYouMean(name, graph.fields);
        yield errorAt({ path: at }, 'unknown-node', message, fix);
      }
    }
  }

  private *ofUndeclaredField(name: string, place: Place): Iterable<Diagnostic> {
    const { graph, damage } = this.analysis;
    if (damage.touches(['state', name])) return;
    const node = this.nodeNamed(name);
    const otherwise = node
      ? `for the node's output, read nodes.${node.id}.outputs`
      : 'declare it under "state"';
    yield errorAt(
      place,
      'unknown-field',
      `the graph has no state field "${name}"`,
      didYouMean(name, graph.fields) ?? otherwise,
    );
  }

  private *ofNode(site: Site, read: Read, name: string, place: Place): Iterable<Diagnostic> {
    const { graph, damage } = this.analysis;
    const node = this.nodeNamed(name);
    if (!node) {
      if (damage.touches(['nodes', name])) return;
      yield errorAt(place, 'unknown-node', `the graph has no node "${name}"`, didYouMean(name, graph.nodes));
      return;
    }
    if (!graph.control) yield* this.unsettledAt(site, node, place);
    const property = read.keys[1];
    if (property === undefined || nodeProperties.includes(property.toLowerCase())) return;
    const meant = workflowProperties.has(property) ? 'status' : property;
    const fix =
      didYouMean(meant, [...nodeProperties]) ?? `for an output, read nodes.${name}.outputs.${property}`;
    const message = `a node has no "${property}", only outputs, status, exit_code and log`;
    yield errorAt(placeOfRead(site.formula, read, 2), 'unknown-property', message, fix);
  }

  private *unsettledAt(site: Site, node: GraphNode, place: Place): Iterable<Diagnostic> {
    if ('loop' in site) {
      yield* this.unsettledAfterPass(site.loop, node, place);
    } else if (site.role !== 'compensation-env') {
      if (site.node) yield* this.unsettled(site.node, node, place);
    } else if (node.id !== site.node.id && !this.analysis.phases.isOrdinary(node.id)) {
      const message = `the compensation of "${site.node.id}" reads "${node.id}", which runs after compensations`;
      yield errorAt(place, 'unsettled-read', message);
    }
  }

  private *unsettledAfterPass(loop: Loop, node: GraphNode, place: Place): Iterable<Diagnostic> {
    const { graph, precedence, nesting, loopsAreDamaged } = this.analysis;
    if (loopsAreDamaged || precedence.order.length < graph.nodes.size) return;
    if (nesting.shareLoop(node.id, loop.members[0]?.name ?? '')) return;
    if (has(precedence.settledAfter(loop), precedence.rankOf(node.id))) return;
    const message = `the loop "${loop.id}" reads "${node.id}", which is not sure to have settled by the end of a pass`;
    yield errorAt(
      place,
      'unsettled-read',
      message,
      `put "${node.id}" in the loop, or in the "after" of a member`,
    );
  }

  private *unsettled(reader: GraphNode, node: GraphNode, place: Place): Iterable<Diagnostic> {
    const { precedence, nesting, loopsAreDamaged } = this.analysis;
    if (loopsAreDamaged || nesting.shareLoop(reader.id, node.id)) return;
    if (node === reader) {
      yield errorAt(place, 'unsettled-read', `"${reader.id}" reads itself, but has no result until it ends`);
    } else if (precedence.knows(reader) && !precedence.settlesBefore(node, reader)) {
      const message = `"${reader.id}" reads "${node.id}", which is not sure to have settled by then`;
      yield errorAt(place, 'unsettled-read', message, this.orderingFix(reader, node));
    }
  }

  private orderingFix(reader: GraphNode, node: GraphNode): string {
    const { precedence } = this.analysis;
    if (precedence.knows(node) && precedence.settlesBefore(reader, node)) {
      return `"${node.id}" comes after "${reader.id}": read an earlier node, or turn the order round`;
    }
    if (reader.trigger.kind !== 'dependencies') return `read it in a node that comes after "${node.id}"`;
    if (reader.trigger.need === 'all') return `add "${node.id}" to the "after" of "${reader.id}"`;
    return `its join does not wait for every dependency: read "${node.id}" in a node that waits for it`;
  }
}
