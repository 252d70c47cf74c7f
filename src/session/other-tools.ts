// Recognises the files that lie among graphs and are plainly something else. In doubt, a file is a graph.
import path from 'node:path';
import type { LoadedGraph } from '../graph/load.js';
import { parse } from '../graph/syntax/parse.js';

const kindsByName: [RegExp, string][] = [
  [/^(package|package-lock|npm-shrinkwrap|composer)\.json$/, "a package manager's file"],
  [/^(pnpm-(lock|workspace)\.yaml|\.yarnrc\.yml)$/, "a package manager's file"],
  [/^[tj]sconfig(\..+)?\.json$/, 'a TypeScript configuration'],
  [/^\.(prettierrc|eslintrc|markdownlint|pre-commit-config)\./, "a linter's configuration"],
];

const kindsByKeys: [string[], string][] = [
  [['on', 'jobs'], 'a GitHub workflow'],
  [['name', 'runs'], 'a GitHub action'],
  [['version', 'updates'], 'a Dependabot configuration'],
  [['apiVersion', 'kind'], 'a Kubernetes manifest'],
  [['openapi', 'info'], 'an OpenAPI description'],
  [['$schema', 'properties'], 'a JSON Schema'],
  [['services'], 'a Compose file'],
];

const graphKeys = ['nodes', 'graph', 'schema_version'];

export function otherKindByName(file: string): string | undefined {
  return kindsByName.find(([name]) => name.test(path.basename(file)))?.[1];
}

export function otherKindByContent({ source, faults }: LoadedGraph): string | undefined {
  // Only a file that parsed can have an unknown key.
  if (!faults.some(({ rule, place }) => rule === 'unknown-key' && place.path.length === 1)) return undefined;
  const { tree } = parse(source.file, source.text);
  const has = (key: string) => tree.kind === 'map' && tree.entries.has(key);
  return graphKeys.some(has) ? undefined : kindsByKeys.find(([keys]) => keys.every(has))?.[1];
}
