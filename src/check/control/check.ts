// The order of the rules about routed control. A family keeps quiet when one that it builds on has found an error.
import type { Diagnostic } from '../../base/diagnostics.js';
import type { Control } from '../../graph/model.js';
import type { Analysis } from '../analysis.js';
import { analyseControl } from './analysis.js';
import { checkBranches } from './branches.js';
import { checkSteps, checkTimeouts } from './budgets.js';
import { checkData } from './data.js';
import { tooDeep } from './depth.js';
import { checkGroups } from './groups.js';
import { Dominators } from './history.js';
import { checkJoinEntries, checkJoins } from './joins.js';
import { checkLoops, checkPasses } from './loops.js';
import { checkReachability } from './reachability.js';
import { checkRefusals } from './refusals.js';
import { checkRoutes } from './routes.js';
import { firstFound } from './stages.js';
import { checkVisibleResults } from './visibility.js';

const layoutFamilies = [checkGroups, checkJoinEntries, checkBranches, checkJoins, checkReachability];

export function* checkControl(shared: Analysis, control: Control): Iterable<Diagnostic> {
  const excess = tooDeep(shared.graph, control);
  if (excess) {
    yield excess;
    return;
  }
  const analysis = analyseControl(shared.graph, control);
  const routes = [...checkRoutes(analysis, shared.damage)];
  const layout = firstFound(...layoutFamilies.map((check) => () => check(analysis)));
  const shape = layout.length > 0 ? layout : [...checkLoops(analysis)];
  const isRouted = routes.every(({ severity }) => severity !== 'error');
  yield* routes;
  yield* checkTimeouts(analysis);
  if (isRouted) yield* shape;
  if (shape.length > 0) return;
  yield* checkPasses(analysis, shared.damage);
  yield* checkData(analysis, shared.damage);
  if (!isRouted) return;
  const history = new Dominators(analysis);
  yield* checkSteps(analysis);
  yield* checkRefusals(analysis, history);
  yield* checkVisibleResults(shared, analysis, history);
}
