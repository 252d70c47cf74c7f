// Who writes each field, and whether the result depends on timing.
import { addTo } from '../../base/collections.js';
import { type Diagnostic, type Place, errorAt, warningAt } from '../../base/diagnostics.js';
import { didYouMean } from '../../base/text.js';
import type { Read } from '../../graph/formula.js';
import { type Field, type GraphNode, nodesWhere } from '../../graph/model.js';
import type { Site } from '../../graph/sites.js';
import { type Analysis, ignoringCase, placeOfRead } from '../analysis.js';
import { Exclusion } from '../exclusion.js';

/** Guards are compared pair by pair, so those of more writers than this count as independent. */
const MOST_COMPARED = 32;

/** The nodes that write one field, in the order of declaration, and where each says so. */
type Writers = Map<GraphNode, Place>;

export function* checkState(analysis: Analysis): Iterable<Diagnostic> {
  const { graph, damage } = analysis;
  const writers = new Map<Field, Writers>();
  for (const field of graph.fields.values()) writers.set(field, new Map());
  for (const node of nodesWhere(graph, ({ writes }) => writes.length > 0)) {
    for (const { name, at } of node.writes) {
      const field = graph.fields.get(name);
      if (field) {
        writers.get(field)?.set(node, { path: at });
      } else if (!damage.touches(['state', name])) {
        const fix = didYouMean(name, graph.fields) ?? 'declare it under "state"';
        yield errorAt(
          { path: at },
          'unknown-field',
          `"${node.id}" writes "${name}", which is not a state field`,
          fix,
        );
      }
    }
  }
  if (writers.size === 0) return;
  const exclusion = new Exclusion(analysis);
  for (const [field, ofField] of writers) {
    if (damage.touches([...field.at, 'merge'])) continue;
    yield* writesOfOneNode(analysis, field, ofField);
    if (ofField.size < 2) continue;
    if (field.merge === 'replace') yield* concurrentWrites(analysis, exclusion, field, ofField);
    if (field.merge === 'reject-conflict') yield* repeatedWrites(analysis, field, ofField);
  }
  yield* racingReads(analysis, writers);
}

function* writesOfOneNode(
  { nesting }: Analysis,
  { name, merge }: Field,
  writers: Writers,
): Iterable<Diagnostic> {
  if (merge !== 'replace' && merge !== 'reject-conflict') return;
  for (const [{ id, forEach }, place] of writers) {
    const loop = nesting.around(id).at(-1);
    if (forEach) {
      const message = `each item of "${id}" writes "${name}", which is ${merge} and keeps only one value`;
      yield errorAt(place, 'repeated-write', message, 'give the field "merge: append" or "merge: reduce"');
    } else if (loop && merge === 'reject-conflict') {
      const message = `"${id}" writes "${name}" in each pass of "${loop.id}", but it is reject-conflict and can be written once`;
      yield errorAt(
        place,
        'repeated-write',
        message,
        'give the field another merge, or write it after the loop',
      );
    }
  }
}

/** The pairs of `nodes` that neither their order nor their guards keep apart. */
function rivalsAmong(nodes: GraphNode[], { precedence }: Analysis, exclusion: Exclusion): GraphNode[][] {
  const areOrdered = (a: GraphNode, b: GraphNode) =>
    precedence.settlesBefore(a, b) || precedence.settlesBefore(b, a);
  return nodes
    .flatMap((one, index) => nodes.slice(0, index).map((other) => [other, one] as [GraphNode, GraphNode]))
    .filter((pair) => !areOrdered(...pair) && !exclusion.between(...pair));
}

function* concurrentWrites(
  analysis: Analysis,
  exclusion: Exclusion,
  field: Field,
  writers: Writers,
): Iterable<Diagnostic> {
  const nodes = new Set(writers.keys());
  const overlaps = analysis.precedence.overlaps(nodes, nodes);
  const pairs =
    overlaps.size > MOST_COMPARED ? [...overlaps] : rivalsAmong([...overlaps.keys()], analysis, exclusion);
  const [pair] = pairs;
  if (!pair) return;
  const { size } = new Set(pairs.flat());
  const others = size > 2 ? `; ${size} of its writers overlap in all` : '';
  const problem = `could run at once, and both replace "${field.name}"${others}`;
  const fix = 'put one after the other, or give the field "merge: append" or "merge: reduce"';
  yield* conflict(writers, pair, problem, fix);
}

function* repeatedWrites({ precedence }: Analysis, field: Field, writers: Writers): Iterable<Diagnostic> {
  const certain = [...writers.keys()].filter(
    (node) => precedence.knows(node) && !precedence.canBeSkipped(node) && !node.allowFailure,
  );
  const problem = `both always write "${field.name}", which is reject-conflict and can be written once`;
  yield* conflict(writers, certain.slice(0, 2), problem, 'give them guards, or give the field another merge');
}

function* conflict(writers: Writers, pair: GraphNode[], problem: string, fix: string): Iterable<Diagnostic> {
  const [first, second] = [...writers].filter(([node]) => pair.includes(node));
  if (!first || !second) return;
  yield {
    ...errorAt(second[1], 'conflicting-writers', `"${first[0].id}" and "${second[0].id}" ${problem}`, fix),
    related: [{ place: first[1], message: `"${first[0].id}" writes it here` }],
  };
}

const racingRoles = new Set<Site['role']>(['graph-env', 'guard', 'items', 'node-env', 'body', 'request']);

interface StateRead {
  site: Site;
  read: Read;
}

function* racingReads(analysis: Analysis, writers: Map<Field, Writers>): Iterable<Diagnostic> {
  const { graph, sites } = analysis;
  const fieldNamed = ignoringCase(graph.fields);
  const readsOf = new Map<Field | 'all', StateRead[]>();
  for (const site of sites.filter(({ role }) => racingRoles.has(role))) {
    for (const read of site.formula.reads.filter(({ context }) => context === 'state')) {
      const field = read.keys[0] === undefined ? 'all' : fieldNamed(read.keys[0]);
      if (field) addTo(readsOf, field, { site, read });
    }
  }
  const working = new Set([...graph.nodes.values()].filter(({ body }) => body));
  for (const [field, reads] of readsOf) {
    const ofField = field === 'all' ? [...writers.values()] : [writers.get(field) ?? []];
    const nodes = new Set(ofField.flatMap((some) => Array.from(some, ([node]) => node)));
    if (nodes.size > 0)
      yield* races(analysis, reads, nodes, working, field === 'all' ? 'the state' : `"${field.name}"`);
  }
}

function* races(
  { precedence }: Analysis,
  reads: StateRead[],
  writers: Set<GraphNode>,
  working: Set<GraphNode>,
  what: string,
): Iterable<Diagnostic> {
  const overlaps = precedence.overlaps(new Set(reads.flatMap(({ site }) => site.node ?? [])), writers);
  // The graph's env is evaluated anew for each node that has a body.
  const [shared] = reads.some(({ site }) => !site.node) ? precedence.overlaps(working, writers) : [];
  for (const { site, read } of reads) {
    const [reader, writer] = site.node ? [site.node, overlaps.get(site.node)] : (shared ?? []);
    if (!reader || !writer) continue;
    const message = `"${reader.id}" reads ${what} while "${writer.id}" may be writing it, so the value depends on timing`;
    const fix = site.node
      ? 'put one after the other'
      : 'move this variable to the env of the nodes that need it';
    yield warningAt(placeOfRead(site.formula, read), 'racing-read', message, fix);
  }
}
