// Without a pull request, the newest run of a name and ref to pass by a gate supersedes the others there.
import { isOpen } from '../../approval/timeline.js';
import type { NodeId } from '../../graph/model.js';
import { failedAs } from '../api/error.js';
import type { RequestMarker } from '../threads/marker.js';
import type { Connection } from './context.js';
import { newerSkipper } from './skip-records.js';
import { markStale, startedOver, type Staleness } from '../threads/stale-requests.js';

const overtaken = (run: number, did: string, gate: NodeId): Staleness => ({
  state: 'superseded',
  reason: `the newer run ${run} ${did} "${gate}"`,
});

export class OtherRuns {
  private readonly passed = new Map<NodeId, 'reached' | 'skipped'>();

  constructor(private readonly context: Connection) {}

  get pending(): boolean {
    return this.passed.size > 0;
  }

  async newerAt(gate: NodeId, signal: AbortSignal): Promise<Staleness | undefined> {
    const { api, reader, run, requestTarget } = this.context;
    const newer = reader
      .requestsIn(await api.commentsSince(requestTarget.searchSince, signal))
      .map(({ marker }) => marker)
      .find((marker) => this.competes(marker, gate) && marker.origin.workflowRun > run.origin.workflowRun);
    return newer && overtaken(newer.origin.workflowRun, 'reached', gate);
  }

  /** Dearer than `newerAt`, so it is for the moments when a gate is asked for and when it opens. */
  async newerAtOrPast(gate: NodeId, signal: AbortSignal): Promise<Staleness | undefined> {
    const skipper = await newerSkipper(this.context, gate, signal);
    return skipper ? overtaken(skipper, 'skipped', gate) : this.newerAt(gate, signal);
  }

  pass(gate: NodeId, how: 'reached' | 'skipped'): void {
    this.passed.set(gate, how);
  }

  /** Marks the requests that older runs have open at the gates that this one has passed. */
  async markOlder(signal: AbortSignal): Promise<void> {
    const passed = [...this.passed];
    try {
      if (passed.length > 0) await this.markAt(passed, signal);
    } catch (error) {
      if (!failedAs(error, 'permission', 'not-found')) throw error;
      this.context.warn('older runs', `Older runs were not told of this one. ${error.message}`);
    }
    for (const [gate] of passed) this.passed.delete(gate);
  }

  private async markAt(passed: [NodeId, string][], signal: AbortSignal): Promise<void> {
    const { api, reader, run, name, runId, requestTarget } = this.context;
    const threads = (await api.openIssues(signal)).filter((issue) => {
      const marker = reader.markerOf(issue);
      const opened = marker?.kind === 'issue' && marker.name === name && marker.run !== runId;
      return opened || issue.number === requestTarget.place?.number;
    });
    for (const { number } of threads) {
      const requests = reader.requestsIn(await api.comments(number, signal));
      let abandoned = false;
      for (const posted of requests) {
        const { marker } = posted;
        const [gate, how] = passed.find(([id]) => this.competes(marker, id)) ?? [];
        if (!gate || !how || marker.request.run === runId) continue;
        const older = marker.origin.workflowRun < run.origin.workflowRun;
        const stale = older
          ? overtaken(run.origin.workflowRun, how, gate)
          : startedOver(marker, name, run.origin);
        if (stale && isOpen(marker.request)) await markStale(api, posted, stale, Date.now(), signal);
        abandoned ||= Boolean(stale) && marker.request.state === 'suspended';
      }
      // A suspended run is not re-run for this, so it cannot close its own issue.
      const inDoubt = requests.some(({ marker }) => marker.request.doubt && isOpen(marker.request));
      if (abandoned && !inDoubt && number !== requestTarget.place?.number)
        await api.closeIssue(number, signal);
    }
  }

  private competes({ onPull, origin, request }: RequestMarker, gate: NodeId): boolean {
    const { name, run } = this.context;
    return (
      !onPull &&
      !request.doubt &&
      request.name === name &&
      request.gate === gate &&
      origin.ref === run.origin.ref
    );
  }
}
