// One command never settles two gates, though comments offer no compare-and-swap. A request writes its claim and
// reads the thread again, so of two rivals at least one sees the other. The later gives way, and the earlier
// waits until it has: a rival that read too soon to see the earlier claim goes ahead, and must be left to.
import type { ApprovalRequest } from '../../approval/evidence.js';
import { byClaim } from '../../approval/timeline.js';
import type { RequestMarker } from '../threads/marker.js';

export function unclaimed(request: ApprovalRequest): ApprovalRequest {
  return { ...request, state: 'waiting', stoppedAt: undefined, used: [] };
}

/** Stands for whichever requests used these commands, since a comment can be deleted while its run is suspended. */
export function earlierClaim(like: ApprovalRequest, used: readonly string[]): ApprovalRequest {
  return { ...like, gate: '', state: 'withdrawn', commentId: undefined, at: 0, stoppedAt: 0, used };
}

/** Whether `rival` has claimed one of the same commands, and is expected to give way. */
export function shouldGiveWay(rival: RequestMarker, own: RequestMarker): boolean {
  const overlaps = rival.request.used.some((id) => own.request.used.includes(id));
  return own.claiming && rival.claiming && overlaps && byClaim(own.request, rival.request) < 0;
}
