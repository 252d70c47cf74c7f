// The history of a run's files, which a resume replays.
//
// A setup node never runs beside an ordinary node, so the two kinds take turns:
//
//   earlier steps | opening | setup nodes | step | setup nodes | step | handlers and finally
//
// What setup nodes and the job's earlier steps do is not saved, since they run again. Each step is saved as the
// difference from a snapshot taken when it began. A resume puts the steps back between the same setup nodes, and
// goes on adding to the last one.
import type { Attempt, AttemptResult } from '../../engine/ports.js';
import { messageOf } from '../../graph/refusal.js';
import { causeInOneLine } from '../git/git.js';
import { type Vault, bytesOf } from '../git/vault.js';
import { sizeLimit } from './archives.js';
import { Authors } from './authors.js';
import { Obstacle, type RootPaths, type SavedHistory, type SavedStep, listParts } from './format.js';
import { OutsideFiles } from './outside.js';
import { type Roots, createRelocator } from './roots.js';
import { type StepContext, type StepPlace, StepRecorder } from './step.js';

/** A step that could not be saved. */
interface LostStep extends StepPlace {
  obstacle: Obstacle;
}

function asObstacle(error: unknown): Obstacle {
  if (error instanceof Obstacle) return error;
  return new Obstacle(`the nodes' changes could not be read (${causeInOneLine(error)})`);
}

export class History {
  private readonly context: StepContext;
  private readonly closed: (SavedStep | LostStep)[] = [];
  private open?: StepRecorder;
  private setupsStarted = 0;
  private setupsRunning = 0;
  private windsDown = false;
  private earlierRoots: RootPaths[] = [];
  private relocate?: (text: string) => string;
  private replay?: { steps: readonly SavedStep[]; next: number; mustMatch: boolean; problem?: string };
  private queue: Promise<unknown> = Promise.resolve();

  constructor(roots: Roots, vault: Vault, note: (text: string) => void) {
    const authors = new Authors();
    const outside = new OutsideFiles(roots, authors);
    const relocate = (text: string) => this.relocate?.(text) ?? text;
    this.context = { roots, vault, authors, outside, carried: new Map(), relocate, note };
  }

  /** Puts back what came before the first setup node. Rejects with the cause if the run cannot carry on. */
  async beginReplay({ roots, steps }: SavedHistory, mustMatch: boolean): Promise<void> {
    this.earlierRoots = roots;
    this.relocate = createRelocator(roots, this.context.roots.given);
    this.replay = { steps, next: 0, mustMatch };
    await this.replayUpTo(0);
  }

  /** Puts back the rest, once the setup nodes have run again. */
  async endReplay(): Promise<void> {
    await this.inTurn(() => this.replayUpTo(Infinity));
    this.replay = undefined;
  }

  /** Gives the attempt as it is to run. Rejects if the history cannot be replayed as far as it. */
  async beforeAttempt(attempt: Attempt): Promise<Attempt> {
    const { authors, outside } = this.context;
    const { setupNumber, label } = attempt;
    const relocated = this.relocate ? relocateValues(attempt, this.relocate) : attempt;
    await this.inTurn(async () => {
      if (setupNumber !== undefined) return this.beforeSetup(setupNumber, attempt.windsDown === true);
      await this.beginStep(attempt.windsDown === true);
      outside.watchLogins(relocated.env);
      outside.look();
      authors.start(label);
      this.open?.noteWork();
    });
    return relocated;
  }

  afterAttempt({ setupNumber, label, node }: Attempt, result: AttemptResult): void {
    if (setupNumber !== undefined) return void this.setupsRunning--;
    const { authors, outside } = this.context;
    const isFinished = result.failure === undefined || node.allowFailure;
    outside.look();
    authors.end(label, isFinished);
    if (isFinished) outside.noteExports(label, result);
    this.open?.noteWork();
  }

  /** With `willReopen`, it leaves out what a re-run takes back. Gives an Obstacle if no replay could succeed. */
  save(willReopen: boolean): Promise<SavedHistory | Obstacle> {
    return this.inTurn(async () => {
      // Even an empty step records where the setup nodes have left the repositories.
      if (!willReopen && this.setupsRunning === 0) await this.beginStep(this.windsDown);
      const all = [...this.closed];
      const { open } = this;
      if (open && !(willReopen && open.place.windsDown)) all.push(await this.saveStep(open, 'save'));
      while (willReopen && all.at(-1)?.windsDown) all.pop();
      const obstacles = all.flatMap((step) => ('obstacle' in step ? step.obstacle : []));
      const roots = [...this.earlierRoots, this.context.roots.given];
      const steps = all.filter((step) => 'files' in step);
      return obstacles.find(({ needsFix }) => needsFix) ?? obstacles[0] ?? { roots, steps };
    });
  }

  private async beforeSetup(setupNumber: number, windsDown: boolean): Promise<void> {
    if (this.replay) await this.replayUpTo(setupNumber);
    else if (!this.open && this.closed.length === 0) await this.openStep({ after: 0, isOpening: true });
    await this.closeStep();
    this.setupsStarted = Math.max(this.setupsStarted, setupNumber + 1);
    this.setupsRunning++;
    this.windsDown = windsDown;
  }

  private async beginStep(windsDown: boolean): Promise<void> {
    const place = this.open?.place;
    if (place && (place.isOpening || Boolean(place.windsDown) !== windsDown)) await this.closeStep();
    this.windsDown = windsDown;
    if (!this.open) await this.openStep({ after: this.setupsStarted, windsDown: windsDown || undefined });
  }

  private async openStep(place: StepPlace): Promise<void> {
    try {
      this.open = await StepRecorder.begin(this.context, place);
    } catch (error) {
      this.closed.push({ ...place, obstacle: asObstacle(error) });
    }
  }

  private async closeStep(): Promise<void> {
    if (this.open) this.closed.push(await this.saveStep(this.open, 'close'));
    this.open = undefined;
  }

  private saveStep(step: StepRecorder, method: 'save' | 'close'): Promise<SavedStep | LostStep> {
    const room = sizeLimit - bytesOf(listParts(this.closed.filter((one) => 'files' in one)));
    return step[method](room).catch((error: unknown) => ({ ...step.place, obstacle: asObstacle(error) }));
  }

  /** Puts back the steps that came before the setup attempt with this number. */
  private async replayUpTo(setupNumber: number): Promise<void> {
    const { replay } = this;
    while (replay && !replay.problem) {
      const step = replay.steps[replay.next];
      if (!step || step.after > setupNumber) return;
      replay.next++;
      await this.closeStep();
      this.setupsStarted = Math.max(this.setupsStarted, step.after);
      this.windsDown = step.windsDown === true;
      try {
        this.open = await StepRecorder.replay(this.context, step, replay.steps, replay.mustMatch);
      } catch (error) {
        if (replay.mustMatch || step.after === 0)
          replay.problem = `the run cannot be resumed: ${messageOf(error)}`;
        else this.context.note(`Some files may be missing for the "finally" nodes: ${messageOf(error)}.`);
      }
    }
    if (replay?.problem) throw new Error(replay.problem);
  }

  private inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.queue.then(work);
    this.queue = done.catch(() => {});
    return done;
  }
}

/** Rewrites the paths in all that earlier nodes hand to an attempt. */
function relocateValues(attempt: Attempt, relocate: (text: string) => string): Attempt {
  const rewrite = <T>(values: T) =>
    JSON.parse(JSON.stringify(values), (_, value: unknown) =>
      typeof value === 'string' ? relocate(value) : value,
    ) as T;
  const { env, path, state, item } = attempt;
  return {
    ...attempt,
    ...rewrite({ env, path, state, item }),
    scriptScope: () => rewrite(attempt.scriptScope()),
  };
}
