// Why a node ran or did not, a hop at a time.
import { addTo } from '../../base/collections.js';
import { UserError } from '../../base/errors.js';
import { counted, didYouMean, quotedList } from '../../base/text.js';
import type { RunEvent } from '../../engine/events.js';
import { RunRecord } from '../../engine/record.js';
import { taskNamed } from '../../engine/task-name.js';
import type { NodeId } from '../../graph/model.js';
import type { Redactor } from '../../secrets/redactor.js';
import { redactedText } from '../markdown.js';
import { type Cause, namesOf, together, whyItBegan, whyItWasPassedOver } from './causes.js';
import { RunHistory } from './history.js';
import { headline, outcomeLines } from './outcomes.js';
import { whereControlTurned } from './unvisited.js';
import type { Visit } from './visit.js';
import { Wording } from './wording.js';

/** A visit, or a node that has yet to come up. */
type Hop = Visit | NodeId;

/** Of a long chain: the nearest hops, the farthest, and of those between, some at which something was decided. */
const kept = { nearest: 4, farthest: 2, decisive: 6 };

const hasGoneWrong = ({ end }: Visit): boolean => end !== undefined && end.status !== 'succeeded';
const isOpen = (hop: Hop): boolean => typeof hop === 'string' || !(hop.end ?? hop.skip);

function isDecisive(hop: Hop): boolean {
  if (typeof hop === 'string') return false;
  const isChosen = hop.arrival?.type === 'edge_selected' && hop.arrival.guard !== undefined;
  return isChosen || hasGoneWrong(hop) || Boolean(hop.guard ?? hop.skip?.guard ?? hop.request ?? hop.doubt);
}

function shortened(hops: readonly Hop[]): Set<Hop> {
  const between = hops.slice(kept.nearest, -kept.farthest);
  if (between.length <= kept.decisive) return new Set(hops);
  const decisive = between.filter(isDecisive).slice(0, kept.decisive);
  return new Set([...hops.slice(0, kept.nearest), ...decisive, ...hops.slice(-kept.farthest)]);
}

class Explanation {
  private readonly items = new Map<Visit, Visit[]>();
  private readonly open: Visit[];

  constructor(
    private readonly history: RunHistory,
    private readonly words: Wording,
  ) {
    for (const visit of history.visits) if (visit.whole) addTo(this.items, visit.whole, visit);
    this.open = history.visits.filter((visit) => isOpen(visit) && !visit.whole);
  }

  hopOf(node: NodeId): Hop {
    return (this.history.reopened.has(node) ? undefined : this.history.latest.get(node)) ?? node;
  }

  lines(subject: Hop): string[] {
    const hops = new Map<Hop, string[]>([[subject, []]]);
    for (const [hop, lines] of hops) {
      const cause = typeof hop === 'string' ? this.whyPending(hop) : this.why(hop, hop === subject);
      lines.push(...cause.lines);
      for (const next of cause.next) if (!hops.has(next)) hops.set(next, []);
    }
    const shown = shortened([...hops.keys()]);
    let leftOut = 0;
    return [...hops].flatMap(([hop, causes]) => {
      if (!shown.has(hop)) return (leftOut++, []);
      const gap = leftOut > 0 ? [`… ${counted(leftOut, 'step')} left out`] : [];
      leftOut = 0;
      const title = typeof hop === 'string' ? `${hop} is pending` : headline(hop, this.words);
      const details = [...(typeof hop === 'string' ? [] : outcomeLines(hop, this.words)), ...causes];
      return [...gap, hop === subject ? title : `← ${title}`, ...details.map((line) => `    ${line}`)];
    });
  }

  private whyPending(node: NodeId): { lines: string[]; next: Hop[] } {
    const { shape } = this.history;
    const awaited = (shape.after.get(node) ?? []).filter((id) => isOpen(this.hopOf(id)));
    if (awaited.length > 0)
      return { lines: [`it waits for ${quotedList(awaited)}`], next: awaited.map((id) => this.hopOf(id)) };
    const { open } = this;
    return {
      lines: [`the run has not come to it${open.length > 0 ? `, and stands at ${namesOf(open)}` : ''}`],
      next: open,
    };
  }

  /** The trail ends at a failure or an open question, unless that is what was asked about. */
  private why(visit: Visit, isSubject: boolean): Cause {
    const { history, words } = this;
    if (visit.skip) {
      const isUnrouted = !visit.ready && visit.sources.length === 0 && visit.skip.status === 'skipped';
      return isUnrouted && visit.skip.guard === undefined
        ? whereControlTurned(visit.node, history, words)
        : whyItWasPassedOver(visit, history, words);
    }
    const troubled = (this.items.get(visit) ?? []).filter((item) => !item.end || hasGoneWrong(item));
    const stopper = hasGoneWrong(visit) && visit.stoppedBy;
    const culprits = { lines: [], next: stopper ? [stopper, ...troubled] : troubled };
    const isRoot = !isSubject && (hasGoneWrong(visit) || !visit.end);
    return isRoot ? culprits : together([culprits, whyItBegan(visit, history, words)]);
  }

  /** An item has a visit only once it has started. */
  itemLines(node: NodeId, item: number): string[] {
    const whole = this.hopOf(node);
    const label = `${node}[${item}]`;
    const ready = typeof whole === 'string' ? undefined : whole.ready;
    const value = ready?.items?.[item];
    if (ready && value === undefined)
      throw new UserError(
        `there is no ${label}: "${node}" has ${counted(ready.items?.length ?? 0, 'item')}, counted from 0`,
      );
    const visit = this.history.latest.get(label);
    if (visit && ready && visit.whole?.ready === ready) return this.lines(visit);
    const guard = this.history.shape.guards.get(node);
    const opening = ready?.left_out?.includes(item)
      ? [`${label} was skipped`, `    its condition was false${guard ? `: ${this.words.line(guard)}` : ''}`]
      : [`${label} has not run`];
    const [first = '', ...rest] = this.lines(whole);
    return [
      ...opening,
      ...(value === undefined ? [] : [`    ${this.words.value('item', value)}`]),
      `← ${first}`,
      ...rest,
    ];
  }
}

function trailOf(name: string, record: RunRecord, history: RunHistory, words: Wording): string[] {
  const explanation = new Explanation(history, words);
  if (record.nodes.has(name)) return explanation.lines(explanation.hopOf(name));
  const { node, item, role } = taskNamed(name);
  if (!record.nodes.has(node)) {
    const hint = didYouMean(node, record.nodes) ?? `it has ${quotedList([...record.nodes.keys()], 10)}`;
    throw new UserError(words.line(`run ${record.runId} has no node "${node}"; ${hint}`, 1000));
  }
  if (!role) return explanation.itemLines(node, Number(item));
  const visit = history.latest.get(name);
  return visit ? explanation.lines(visit) : [`${name} has not run`];
}

/** `name` is a node, or a task such as `deploy[2]` or `deploy:compensation`. */
export function explanation(events: readonly RunEvent[], name: string, redactor: Redactor): string {
  const record = RunRecord.of(events);
  const history = new RunHistory(events);
  const lines = [
    `${record.name}, run ${record.runId}: ${record.status ?? 'not ended'}`,
    '',
    ...trailOf(name, record, history, new Wording(redactor)),
    ...(history.shape.isKnown
      ? []
      : ['', 'This journal has no outline of its graph, so the trail may stop short.']),
  ];
  return redactedText(lines.join('\n'), redactor);
}
