// The log's lines on where control goes.
import { counted, quotedList } from '../../base/text.js';
import type { BranchEnd, EdgeSelected, Evaluation, RunEvent } from '../../engine/events.js';

/** What went wrong, to follow the name of a route or a status. */
export function troubleOf({ reason, classification }: EdgeSelected | BranchEnd): string {
  return `${classification ? ` (${classification})` : ''}${reason ? `: ${reason}` : ''}`;
}

/** An edge that involved no choice shows in the next node's start. */
function routeLine(edge: EdgeSelected): string | undefined {
  const { route, from, to } = edge;
  if (!route || ['entry', 'plain', 'join', 'finally'].includes(route)) return undefined;
  const step = `→ ${from.length > 0 ? `${from.join(', ')} to ` : ''}${to}`;
  if (route === 'guard') return `${step}, as ${edge.guard}`;
  return route === 'default' ? `${step}, as no guard held` : `${step} by ${route}${troubleOf(edge)}`;
}

function checkLine({ scope, target, metric, holds, guard, reason }: Evaluation): string | undefined {
  if (holds === null) return undefined;
  const check = `check of ${scope} ${target} (${metric})`;
  return holds ? `✓ ${check} holds` : `✗ ${check} does not hold: ${reason ?? guard}`;
}

export function narrateFlow(event: RunEvent): string | undefined {
  switch (event.type) {
    case 'edge_selected':
      return routeLine(event);
    case 'node_ready':
      return (
        event.items &&
        `▶ ${event.node}, for ${counted(event.items.length - (event.left_out?.length ?? 0), 'item')}`
      );
    case 'loop_pass':
      return `↻ loop ${event.loop}, pass ${event.pass}`;
    case 'loop_check':
      return `  loop ${event.loop}: exit_when ${event.holds ? 'holds' : 'is false'} after pass ${event.pass}`;
    case 'group_open':
      return `⇉ group ${event.group} starts ${quotedList(event.heads)}`;
    case 'group_stop':
      return `${event.outcome === 'joined' ? '✓' : '✗'} group ${event.group} ${event.outcome}: ${event.reason}`;
    case 'branch_end':
      return (
        event.group &&
        `  branch ${(event.branch ?? 0) + 1} of ${event.group} ${event.status}${troubleOf(event)}`
      );
    case 'recovery_begin':
      return `Stopping all work, to recover by ${event.route}: ${event.reason}`;
    case 'evaluation':
      return checkLine(event);
    default:
      return undefined;
  }
}
