// Fields that branches of one group use at the same time.
import { type Diagnostic, errorAt, warningAt } from '../../base/diagnostics.js';
import type { Branch } from '../../graph/control/branches.js';
import type { Group, NodeId } from '../../graph/model.js';
import type { ControlAnalysis } from './analysis.js';

interface Use {
  node: NodeId;
  branch: Branch;
}

/** For each field and group, writers from up to two branches: enough to find a rival for any branch. */
class Writers {
  private readonly byField = new Map<string, Map<Group, Use[]>>();

  add(field: string, node: NodeId, innermost: Branch | undefined): void {
    const byGroup = this.byField.get(field) ?? new Map<Group, Use[]>();
    this.byField.set(field, byGroup);
    for (let branch = innermost; branch; branch = branch.parent) {
      const uses = byGroup.get(branch.group) ?? [];
      if (uses.length === 2 || uses[0]?.branch === branch) return;
      byGroup.set(branch.group, [...uses, { node, branch }]);
    }
  }

  rivalOf(field: string, innermost: Branch | undefined): Use | undefined {
    const byGroup = this.byField.get(field);
    for (let branch = innermost; byGroup && branch; branch = branch.parent) {
      const rival = byGroup.get(branch.group)?.find((use) => use.branch !== branch);
      if (rival) return rival;
    }
    return undefined;
  }
}

/** One finding for each field that is not yet in `reported`, which it is then added to. */
export function* sharedFields(
  { graph, branches }: ControlAnalysis,
  reported: Set<string>,
): Iterable<Diagnostic> {
  const writers = new Writers();
  for (const { id, writes } of graph.nodes.values()) {
    for (const { name, at } of writes) {
      const merge = graph.fields.get(name)?.merge;
      const rival = writers.rivalOf(name, branches.holding(id));
      writers.add(name, id, branches.holding(id));
      if (!rival || reported.has(name) || (merge !== 'replace' && merge !== 'reject-conflict')) continue;
      reported.add(name);
      const message = `"${id}" and "${rival.node}" both write "${name}", in different branches of "${rival.branch.group.id}"`;
      yield errorAt(
        { path: at },
        'conflicting-writers',
        message,
        'give each a field of its own, or merge by append or reduce',
      );
    }
  }
  for (const { id, readsFields = [] } of graph.nodes.values()) {
    for (const { name, at } of readsFields) {
      const rival = reported.has(name) ? undefined : writers.rivalOf(name, branches.holding(id));
      if (!rival) continue;
      reported.add(name);
      const message = `"${id}" reads "${name}" while "${rival.node}", in another branch of "${rival.branch.group.id}", writes it`;
      const fix = 'a branch never sees the writes of its siblings: read it after the join';
      yield warningAt({ path: at }, 'racing-read', message, fix);
    }
  }
}
