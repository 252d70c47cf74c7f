// A variable is kept from the other nodes only while some node names it, so dropping its last mention opens it to all.
import { secretsNamedBy } from '../../graph/agent.js';
import type { Graph } from '../../graph/model.js';
import { type Change, named } from './change.js';

const neverInherited = new Set(['GITHUB_TOKEN', 'ID_TOKEN']);

function secretsOf({ nodes }: Graph): Set<string> {
  return new Set(
    [...nodes.values()].flatMap((node) => [...secretsNamedBy(node), ...(node.compensation?.secrets ?? [])]),
  );
}

export function releasedSecrets(old: Graph, now: Graph): Change[] {
  const kept = secretsOf(now);
  return [...secretsOf(old)]
    .filter((name) => !kept.has(name) && !neverInherited.has(name))
    .map((name) => ({
      topic: 'secret',
      direction: 'loosens',
      subject: named('secret', name),
      text: 'no node names it now, so every node inherits it if the workflow still sets it',
    }));
}
