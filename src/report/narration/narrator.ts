// Keeps the log of a long loop readable: after its first passes, routine lines appear only for ever rarer ones.
import type { RunEvent } from '../../engine/events.js';
import type { Graph, NodeId } from '../../graph/model.js';
import { narrate } from './lines.js';

const passesInFull = 20;

/** 1 to 20, then 30, 40 ... 100, 200 ... */
const isShown = (pass: number): boolean => pass <= passesInFull || /^\d0+$/.test(String(pass));

export class Narrator {
  private readonly loopsOf = new Map<NodeId, string[]>();
  /** Over all of the times that a loop is entered, so that nested loops do not multiply. */
  private readonly passesDone = new Map<string, number>();

  constructor(graph: Graph) {
    for (const { id, members } of [...graph.loops, ...(graph.control?.cycles ?? [])]) {
      for (const { name } of members) this.loopsOf.set(name, [...(this.loopsOf.get(name) ?? []), id]);
    }
  }

  /** The text for the run's next event, if people need any. */
  tell(event: RunEvent): string | undefined {
    const isHushed = this.routineOf(event).some((loop) => !isShown(this.passOf(loop)));
    const line = isHushed ? undefined : narrate(event);
    if (event.type !== 'loop_check') return line;
    const pass = this.passOf(event.loop);
    this.passesDone.set(event.loop, pass);
    if (pass !== passesInFull || event.holds) return line;
    const notice = `  From here, most passes of ${event.loop} show only what goes wrong. The journal has them all`;
    return line ? `${line}\n${notice}` : notice;
  }

  private passOf(loop: string): number {
    return (this.passesDone.get(loop) ?? 0) + 1;
  }

  /** The loops for which the event is only part of another pass. */
  private routineOf(event: RunEvent): readonly string[] {
    const around = (node: NodeId) => this.loopsOf.get(node) ?? [];
    switch (event.type) {
      case 'loop_pass':
        return [event.loop];
      case 'loop_check':
        return event.holds ? [] : [event.loop];
      case 'node_ready':
      case 'node_start':
      case 'node_skip':
        return around(event.node);
      case 'node_end':
        return event.status === 'succeeded' ? around(event.node) : [];
      case 'edge_selected':
        return event.reason ? [] : around(event.to);
      case 'group_open':
        return around(event.from);
      default:
        return [];
    }
  }
}
