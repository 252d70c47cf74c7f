// The graph, as far as a journal tells it.
import * as z from 'zod/mini';
import { addTo } from '../../base/collections.js';
import type { Outline, OutlineLoop, OutlineRoute } from '../../engine/outline.js';
import type { NodeId } from '../../graph/model.js';

const name = z.string();
const budget = z.nullable(z.number());
const outlineSchema = z.object({
  after: z.array(z.tuple([name, z.array(name)])),
  quorums: z.array(z.tuple([name, z.number()])),
  guards: z.array(z.tuple([name, name])),
  routes: z.array(z.tuple([z.nullable(name), name, name, z.nullable(name)])),
  loops: z.array(z.tuple([name, z.array(name), budget, budget, budget])),
});

export class Shape {
  /** False for a journal whose outline is missing, or spoilt by redaction. */
  readonly isKnown: boolean;
  readonly after: Map<NodeId, NodeId[]>;
  readonly quorums: Map<NodeId, number>;
  readonly guards: Map<NodeId, string>;
  readonly routes: OutlineRoute[];
  readonly loops: OutlineLoop[];
  readonly routesTo = new Map<NodeId, OutlineRoute[]>();
  /** Outermost first. */
  readonly loopsAround = new Map<NodeId, OutlineLoop[]>();

  constructor(recorded?: Outline) {
    const outline = outlineSchema.safeParse(recorded).data;
    this.isKnown = outline !== undefined;
    this.after = new Map(outline?.after);
    this.quorums = new Map(outline?.quorums);
    this.guards = new Map(outline?.guards);
    this.routes = outline?.routes ?? [];
    this.loops = outline?.loops ?? [];
    for (const route of this.routes) addTo(this.routesTo, route[1], route);
    for (const loop of this.loops) for (const member of loop[1]) addTo(this.loopsAround, member, loop);
  }
}
