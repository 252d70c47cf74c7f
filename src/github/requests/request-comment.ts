import { commandToType } from '../../approval/addressing.js';
import type { ApprovalRequest } from '../../approval/evidence.js';
import { isOpen, isSameRequest } from '../../approval/timeline.js';
import type { GateRequest } from '../../engine/ports.js';
import { failedAs } from '../api/error.js';
import { describeProgress } from '../threads/progress.js';
import type { RequestMarker } from '../threads/marker.js';
import { requestAsText, requestBody, type RequestView } from '../threads/request-text.js';
import type { RunContext } from '../runs/context.js';
import type { Place } from '../runs/scene.js';
import type { PostedRequest, Reading } from '../threads/reader.js';

/** After each refusal to post. A token that is refused once more is taken to be read-only. */
const pollsBeforeRetry = [12, 60, 360];

/** One of this run's requests, and the comment that shows it. What is in memory is the truth. */
export class RequestComment {
  /** Where the request stands, and once its run has ended, how it did. Both are plain text. */
  headline = '';
  ending?: string;
  /** The other requests on the thread, which decide what has to be typed. */
  others: readonly ApprovalRequest[] = [];
  /** A post failed, and may have arrived all the same. */
  unsure = false;
  /** The command that the log gave, once it has said that the gate waits. */
  announced?: string;
  /** Not the request's `commentId` once a deleted comment has been replaced. */
  private id?: number;
  private refusals = 0;
  private pollsUntilPost = 0;
  private editRefused = false;
  private written?: string;

  constructor(
    private readonly context: RunContext,
    private readonly asked: GateRequest,
    public marker: RequestMarker,
  ) {}

  get request(): ApprovalRequest {
    return this.marker.request;
  }

  get missing(): boolean {
    return this.id === undefined && this.pollsUntilPost <= 0;
  }

  get outdated(): boolean {
    return this.id !== undefined && this.written !== this.content();
  }

  /** Whether `wake` and other runs can read it as it now stands. */
  get published(): boolean {
    return this.id !== undefined && !this.outdated && !this.editRefused;
  }

  /** Whether other runs can see its claim. A request that is only in the log has nowhere to show one. */
  showsClaim(reading: Reading): boolean {
    const { state, used } = this.request;
    if (this.id === undefined || used.length === 0) return true;
    const shown = this.postedIn(reading)?.marker.request;
    return shown?.state === state && shown.used.join() === used.join();
  }

  postedIn({ posted }: Reading): PostedRequest | undefined {
    return posted.find(({ marker }) => isSameRequest(marker.request, this.request));
  }

  writeAgain(): void {
    this.written = undefined;
  }

  change(request: Partial<ApprovalRequest>, claiming = false): void {
    this.marker = { ...this.marker, request: { ...this.request, ...request }, claiming };
  }

  /** Finds the comment by its marker, since a post that seemed to fail, or an earlier attempt, may have made it. */
  async locate(reading: Reading, signal: AbortSignal): Promise<PostedRequest | undefined> {
    const found = this.postedIn(reading);
    this.pollsUntilPost--;
    this.unsure = false;
    if (found) {
      if (this.request.commentId === undefined) this.adopt(found.marker.request);
      this.id = found.comment.id;
    } else if (this.id !== undefined) {
      await this.checkNotDeleted(this.id, signal);
    }
    return found;
  }

  /** A replacement keeps the first comment's id and time, so decisions made since then still count. */
  async post(place: Place, signal: AbortSignal): Promise<void> {
    const content = this.content();
    try {
      const { id, createdAt } = await this.context.api.createComment(place.number, this.body(), signal);
      this.id = id;
      if (this.request.commentId === undefined) this.change({ commentId: id, at: createdAt });
      this.change({ unposted: undefined }, this.marker.claiming);
      this.written = content;
    } catch (error) {
      if (!failedAs(error, 'permission', 'not-found')) {
        this.unsure = true;
        throw error;
      }
      this.change({ unposted: true }, this.marker.claiming);
      this.pollsUntilPost = pollsBeforeRetry[this.refusals++] ?? Infinity;
      this.context.warn('comment', `The request is only in this log, and the gate waits. ${error.message}`);
    }
  }

  announce({ number, isPull }: Place): void {
    const { note, run } = this.context;
    const url = run.url.replace(
      /actions\/runs\/\d+\/attempts\/\d+$/,
      `${isPull ? 'pull' : 'issues'}/${number}`,
    );
    const view = this.view();
    // Without a comment to edit, only the log can say that the command has changed.
    const isNews = this.request.unposted && this.announced !== view.commands.go;
    if (this.announced !== undefined && !isNews) return;
    note(requestAsText(view, url));
    this.announced = view.commands.go;
  }

  async save(signal: AbortSignal): Promise<void> {
    if (this.id === undefined || !this.outdated) return;
    const content = this.content();
    // An edit that fails may still have had its effect.
    this.written = undefined;
    this.editRefused = false;
    try {
      await this.context.api.editComment(this.id, this.body(), signal);
    } catch (error) {
      if (!failedAs(error, 'permission', 'not-found')) throw error;
      this.editRefused = error.kind === 'permission';
      if (this.editRefused) this.context.warn('edit', error.message);
      else this.id = undefined;
    }
    this.written = content;
  }

  /** An earlier attempt may have died between its claim and its checkpoint. The claim keeps its place in line. */
  private adopt(posted: ApprovalRequest): void {
    const {
      commentId,
      at,
      since,
      base = this.request.base,
      state,
      stoppedAt,
      used,
      heard,
      approvals,
    } = posted;
    const claim = used.length > 0 && isOpen(this.request) ? { state, stoppedAt, used } : undefined;
    this.change(
      { commentId, at, since, base, unposted: undefined, heard, approvals, ...claim },
      claim !== undefined,
    );
  }

  /** A list can lag behind a post. A comment that is there but lost its marker is written again. */
  private async checkNotDeleted(id: number, signal: AbortSignal): Promise<void> {
    try {
      await this.context.api.comment(id, signal);
      this.written = undefined;
    } catch (error) {
      if (!failedAs(error, 'not-found')) throw error;
      this.id = undefined;
    }
  }

  private view(): RequestView {
    const { request, asked, others } = this;
    const { durable, isTiedToRunner, standingFailures, run } = this.context;
    const outlastsJob = durable && !isTiedToRunner?.();
    const commands = {
      go: commandToType(request, others, request.doubt ? 'retry' : 'approve'),
      stay: commandToType(request, others, request.doubt ? 'assume-done' : 'reject'),
    };
    const { onPull, jobName } = this.marker;
    return {
      request,
      asked,
      commands,
      logUrl: run.url,
      outlastsJob,
      onPull,
      wakes: jobName !== undefined,
      failures: standingFailures?.(),
    };
  }

  /** `revocable` is left out while the job is reading the thread itself, which saves an edit for each gate. */
  private content(): string {
    const { state, stoppedAt, used, heard, approvals, unwatched, revocable } = this.request;
    const { commands, outlastsJob, failures } = this.view();
    const decided = [state, stoppedAt, used, heard, approvals, this.marker.claiming];
    const instructions = isOpen(this.request) && [commands, outlastsJob, failures];
    return JSON.stringify([decided, unwatched && [revocable], this.headline, this.ending, instructions]);
  }

  private body(): string {
    const progress = describeProgress(this.request, this.headline, this.ending);
    return requestBody(this.marker, progress, this.view(), this.context.redactor);
  }
}
