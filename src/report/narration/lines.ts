// Our own lines in a run's log.
import prettyMilliseconds from 'pretty-ms';
import { quotedList } from '../../base/text.js';
import type { RunEvent } from '../../engine/events.js';
import type { RunRecord } from '../../engine/record.js';
import { labelOf } from '../../engine/task-name.js';
import { nodeTally } from '../tally.js';
import { narrateFlow } from './flow-lines.js';

const marks = { succeeded: '✓', failed: '✗', rejected: '✗', expired: '✗', cancelled: '■' };

/** The line for an event, if people need one. Blocked nodes are only counted, in the closing line. */
export function narrate(event: RunEvent): string | undefined {
  switch (event.type) {
    case 'node_start':
      return `▶ ${labelOf(event)}${event.attempt > 1 ? `, attempt ${event.attempt}` : ''}`;
    case 'node_end': {
      const line = `${marks[event.status]} ${labelOf(event)} ${event.status} in ${prettyMilliseconds(event.latency_ms)}`;
      if (event.status === 'rejected' || event.status === 'expired') return `✗ ${event.node} ${event.reason}`;
      return event.reason ? `${line}: ${event.reason}` : line;
    }
    case 'gate_request':
      return `? ${event.node} is waiting for a ${event.replaces ? `new decision, as ${event.replaces.reason}` : 'decision'}`;
    case 'gate_decision':
      if (event.revokes) return `  The approval of ${event.node} was taken back`;
      return event.decision.status === 'approved'
        ? `  ${event.node} approved by ${event.decision.by.join(', ')}`
        : undefined;
    case 'files_pinned':
      return `  ${event.node}: the files that ${event.by} modifies are pinned anew`;
    case 'node_doubt':
      return `? ${event.task} is in doubt: ${event.reason}`;
    case 'doubt_resolved':
      return `  ${labelOf(event)}: ${event.by.join(', ')} said to ${event.action === 'retry' ? 'retry it' : 'assume it done'}`;
    case 'run_resume':
      return event.in_place ? undefined : 'Resuming';
    case 'run_reopen':
      return event.renew.length > 0 ? `The approval of ${quotedList(event.renew)} has lapsed` : undefined;
    case 'node_skip':
      return event.status === 'skipped' ? `- ${labelOf(event)} skipped: ${event.reason}` : undefined;
    case 'retry': {
      const delay = prettyMilliseconds(event.due - event.at);
      return `↻ ${labelOf(event)} attempt ${event.attempt} failed: ${event.reason}. Next attempt in ${delay}`;
    }
    case 'error':
      if (event.cause === 'node') return undefined;
      return event.contained ? `✗ ${event.reason}` : `Stopping: ${event.reason}`;
    default:
      return narrateFlow(event);
  }
}

export function closingLine(record: RunRecord): string {
  const time = prettyMilliseconds((record.endedAt ?? record.startedAt) - record.startedAt);
  return `${record.name} ${record.status} in ${time} (${nodeTally(record)})${record.reason ? `:\n  ${record.reason}` : ''}`;
}
