// Variables that look readable from an expression, and are not.
import { type Diagnostic, warningAt } from '../../base/diagnostics.js';
import { secretFault } from '../../graph/expression/names.js';
import { secretsIn } from '../../graph/secrets.js';
import { type Analysis, ignoringCase, placeOfRead } from '../analysis.js';

export function* checkEnvironment({ graph, sites }: Analysis): Iterable<Diagnostic> {
  if (sites.length === 0) return;
  const secretNamed = ignoringCase(new Map(secretsIn(graph).map((name) => [name, name])));
  const sharedNamed = ignoringCase(graph.env);
  for (const { role, node, formula } of sites) {
    const isGuard = formula === node?.when;
    for (const read of formula.reads) {
      const [name] = read.keys;
      if (name === undefined) continue;
      if (read.context === 'github' && name.toLowerCase() === 'token') {
        yield secretFault(placeOfRead(formula, read), 'github.token', 'GITHUB_TOKEN');
      }
      if (read.context !== 'env') continue;
      const own = (node ?? graph).env.get(name);
      if ((role !== 'graph-env' && sharedNamed(name)) || (isGuard && own)) continue;
      const secret = secretNamed(name);
      if (secret) {
        yield secretFault(placeOfRead(formula, read), `env.${name}`, secret);
      } else if (role !== 'body' && own && own !== formula) {
        const message = `env.${name} is not the ${name} set beside it: variables of one env do not see each other`;
        const fix = `repeat its value here${node ? `, or move ${name} to the graph's env` : ''}`;
        yield warningAt(placeOfRead(formula, read), 'sibling-variable', message, fix);
      }
    }
  }
}
