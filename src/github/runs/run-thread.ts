import { clipped, escaped } from '../../report/markdown.js';
import { markerLine } from '../threads/marker.js';
import type { Connection } from './context.js';
import type { Place } from './scene.js';

/** Where a run's requests go: the thread of its event, or else an issue that it opens and closes itself. */
export class RunThread {
  place?: Place;
  /** Issues of the run that were closed after it had asked there. A rejection can still be written on them. */
  readonly former: Place[] = [];
  private mayHaveOpened = false;

  constructor(private readonly context: Connection) {
    this.place = context.requestTarget.place;
  }

  get needsClosing(): boolean {
    return this.mayHaveOpened;
  }

  async open(signal: AbortSignal): Promise<Place> {
    this.place ??= (await this.find(signal)) ?? (await this.create(signal));
    return this.place;
  }

  /** The thread of a resumed run, if it has one. An issue closed while no gate waited gives way to a new one. */
  async recover(isWaiting: boolean, signal: AbortSignal): Promise<Place | undefined> {
    if (this.place) return this.place;
    const { api, reader, runId, requestTarget } = this.context;
    const requests = reader.requestsIn(await api.commentsSince(requestTarget.searchSince, signal));
    const own = requests.filter(({ marker }) => marker.request.run === runId);
    const threads = [...new Set(own.map(({ comment }) => comment.thread))];
    const last = threads.at(-1);
    if (last === undefined) return (this.place = await this.find(signal));
    const issue = await api.issue(last, signal);
    const isLeft = issue.state === 'closed' && !isWaiting;
    const former = isLeft ? threads : threads.slice(0, -1);
    this.former.splice(0, Infinity, ...former.map((number) => ({ number, isPull: false })));
    if (isLeft) return undefined;
    this.mayHaveOpened = issue.state === 'open';
    return (this.place = { number: issue.number, isPull: false });
  }

  /** Lets go of the run's own issue, so that `open` makes another. False for the thread of its event. */
  leave(): boolean {
    if (this.context.requestTarget.place) return false;
    if (this.place) this.former.push(this.place);
    this.place = undefined;
    return true;
  }

  async close(signal: AbortSignal): Promise<void> {
    if (!this.mayHaveOpened) return;
    const place = this.place ?? (await this.find(signal));
    if (place) await this.context.api.closeIssue(place.number, signal);
    this.mayHaveOpened = false;
  }

  private async find(signal: AbortSignal): Promise<Place | undefined> {
    const { api, reader, runId } = this.context;
    const issue = (await api.openIssues(signal)).find((candidate) => {
      const marker = reader.markerOf(candidate);
      return marker?.kind === 'issue' && marker.run === runId;
    });
    if (issue) this.mayHaveOpened = true;
    return issue && { number: issue.number, isPull: false };
  }

  private async create(signal: AbortSignal): Promise<Place> {
    const { api, run, runId, name, requestTarget } = this.context;
    const title = `Approval needed: ${clipped(name, 150)} at ${requestTarget.commit.slice(0, 7)}`;
    const body =
      `${markerLine({ kind: 'issue', origin: run.origin, run: runId, name })}\n` +
      `[A run](${run.url}) of ${escaped(name)} on ${escaped(run.origin.ref)} asks for decisions below. ` +
      'It closes this issue when it is over. Closing it while a gate waits cancels the run.';
    this.mayHaveOpened = true;
    return { number: (await api.createIssue(title, body, signal)).number, isPull: false };
  }
}
