// What the change from one version of a graph to another means.
import path from 'node:path';
import { counted } from '../../base/text.js';
import { protectionsIn } from '../../check/protection.js';
import type { LoadedGraph } from '../../graph/load.js';
import type { Graph } from '../../graph/model.js';
import { type Change, mostDangerousFirst } from './change.js';
import { type Context, changedSettings } from './judgement.js';
import { NodeComparison, type Side, renamesBetween } from './nodes.js';
import { releasedSecrets } from './secrets.js';
import { type Rename, otherSettings } from './settings.js';
import { writtenChanges } from './written.js';

export type Version = LoadedGraph & { graph: Graph };
type Redact = Context['redact'];

export function isComparable(loaded: LoadedGraph): loaded is Version {
  return Boolean(loaded.graph?.nodes.size);
}

const sideOf = ({ graph, faults }: Version): Side => ({
  graph,
  faults,
  protections: protectionsIn(graph, faults),
});
const hasErrors = ({ faults }: Version) => faults.some(({ severity }) => severity === 'error');
const isNamedByFile = ({ graph, source }: Version) => graph.name === path.parse(source.file).name;

function otherChanges(old: Version, now: Version, rename: Rename, redact: Redact): Change[] {
  // Two copies under different file names are the usual way to compare.
  const name = isNamedByFile(old) && isNamedByFile(now) ? now.graph.name : old.graph.name;
  const before = otherSettings({ ...old.graph, name }, rename);
  const after = otherSettings(now.graph, (id) => id);
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((subject): Change[] => {
    const [was, is] = [before.get(subject), after.get(subject)];
    if (was && is) return changedSettings(was, is, { subject, redact });
    const text = is ? 'added' : 'removed';
    if (was?.get('sensitive'))
      return [{ topic: 'secret', direction: 'loosens', subject, text: 'removed, and it was sensitive' }];
    // Without its declaration, a loop of routes goes on with no bound.
    const repeatsMore =
      subject.startsWith('loop') && (is !== undefined) !== (now.graph.control !== undefined);
    return [
      repeatsMore
        ? { topic: 'budget', direction: 'loosens', subject, text }
        : { topic: 'other', direction: 'changes', subject, text },
    ];
  });
}

function caveats(old: Version, now: Version): Change[] {
  return Object.entries({ old, new: now }).flatMap(([age, version]): Change[] => {
    const text = `the ${age} version has errors, so parts of it could not be compared`;
    return hasErrors(version) ? [{ topic: 'gate', direction: 'changes', subject: 'graph', text }] : [];
  });
}

export function changesBetween(old: Version, now: Version, redact: Redact = (text) => text): Change[] {
  const renames = renamesBetween(old.graph, now.graph);
  const rename: Rename = (id) => renames.get(id) ?? id;
  const changes = [
    ...new NodeComparison(sideOf(old), sideOf(now), rename, redact).changes(),
    ...otherChanges(old, now, rename, redact),
    ...releasedSecrets(old.graph, now.graph),
  ];
  const isBeyondModel = (old.graph.control && now.graph.control) || hasErrors(old) || hasErrors(now);
  const all = [...changes, ...(isBeyondModel ? writtenChanges(old.source, now.source, changes) : [])];
  return all.length > 0 ? mostDangerousFirst([...caveats(old, now), ...all]) : [];
}

/** A new graph is compared with an empty one, and only what loosens is kept. */
export function changesInNew(now: Version, redact: Redact): Change[] {
  const empty: Side = {
    graph: { ...now.graph, nodes: new Map() },
    faults: [],
    protections: { ids: [], of: () => undefined },
  };
  const changes = new NodeComparison(empty, sideOf(now), (id) => id, redact).changes();
  return mostDangerousFirst(changes.filter(({ direction }) => direction === 'loosens'));
}

export function tallyOfChanges(changes: readonly Change[]): string {
  if (changes.length === 0) return 'No change.';
  const loosening = changes.filter(({ direction }) => direction === 'loosens').length;
  return `${counted(changes.length, 'change')}, ${loosening || 'none'} marked as loosening.`;
}
