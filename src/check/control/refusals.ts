// What an approval allows does not also happen when the gate is rejected, expires or fails.
import type { Diagnostic } from '../../base/diagnostics.js';
import { describePath } from '../../graph/control/moves.js';
import type { NodeId } from '../../graph/model.js';
import type { ControlAnalysis } from './analysis.js';
import { GateRoutes } from './gate-routes.js';
import type { Dominators } from './history.js';

/** Finding one can take a walk over the whole graph. */
const MOST_OF_A_SEVERITY = 50;

const refusals = [
  { route: 'rejected', rule: 'rejection-reaches-effect', severity: 'error', event: 'is rejected' },
  { route: 'failed', rule: 'approval-failure-reaches-effect', severity: 'error', event: 'fails' },
  { route: 'expired', rule: 'expiry-reaches-effect', severity: 'warning', event: 'expires' },
] as const;

export function* checkRefusals(analysis: ControlAnalysis, history: Dominators): Iterable<Diagnostic> {
  const gates = [...analysis.graph.nodes.values()].filter(({ gate }) => gate);
  if (gates.length === 0) return;
  const routes = new GateRoutes(analysis, history, gates);
  const counts = { error: 0, warning: 0 };
  for (const gate of gates) {
    const reported = new Set<NodeId>();
    const { rejected, expired } = gate.routes;
    for (const { route, rule, severity, event } of refusals) {
      const start = gate.routes[route];
      if (!start || reported.has(start.name) || counts[severity] >= MOST_OF_A_SEVERITY) continue;
      if (route === 'expired' && expired?.name === rejected?.name) continue;
      const path = routes.pathToEffect(gate, route);
      if (!path) continue;
      reported.add(start.name);
      counts[severity]++;
      const effect = path.at(-1)?.to ?? start.name;
      const way = `${gate.id} (${event}) → ${path.length > 0 ? describePath(path) : effect}`;
      const message = `"${effect}" has side effects and follows the approval of "${gate.id}", but also runs without it: ${way}`;
      const fix = `lead this route to a terminal, or back through "${gate.id}"`;
      yield { rule, severity, message, place: { path: start.at }, fix };
    }
  }
}
