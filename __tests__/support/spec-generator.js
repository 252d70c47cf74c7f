// Makes valid, runnable Graph Specs out of nested blocks. Each block has one way in and one way on.
import { diceOf } from './dice.js';
import { spec } from './spec.js';

const sharedFields = {
  trail: { type: 'array', merge: 'append' },
  total: { type: 'number', merge: 'reduce', reducer: 'sum' },
  peak: { type: 'number', merge: 'reduce', reducer: 'max' },
};

const plus = (fields, ...more) => [...new Set([...fields, ...more])];
const commonTo = (lists, count = lists.length) =>
  plus(lists.flat()).filter((name) => lists.filter((list) => list.includes(name)).length >= count);

/**
 * A block is built at a place: `has` lists the fields that are sure to be set there, and `escape` is where failures
 * go. It returns its `head`, its `tail`, and what it `has` after the tail.
 */
class Sketch {
  nodes = {};
  edges = [];
  groups = [];
  loops = [];

  constructor(dice, races) {
    this.dice = dice;
    this.races = races;
    // A spec whose gates let a rejection through has no side effects, which the validator would refuse.
    this.lenientGates = dice.chance(0.4);
  }

  add(kind, place, given = {}) {
    const id = `${kind}${Object.keys(this.nodes).length}`;
    const reads = place.has.filter(() => this.dice.chance(0.4));
    this.nodes[id] = { reads, writes: [], on_failure: place.escape, ...given };
    return { head: id, tail: id, has: plus(place.has, ...this.nodes[id].writes) };
  }

  task(place) {
    const own = `out${Object.keys(this.nodes).length}`;
    const writes = [own, ...Object.keys(sharedFields).filter(() => this.dice.chance(0.4))];
    const retry = { max_attempts: this.dice.pick([1, 1, 2]), delay: '5ms' };
    return { ...this.add('task', place, { run: 'true', writes, retry }), own };
  }

  effect(place) {
    if (this.lenientGates) return this.task(place);
    const idempotent = Boolean(place.inLoop) || this.dice.chance(0.3);
    return this.add('effect', place, { kind: 'side_effect', run: 'true', side_effects: ['x'], idempotent });
  }

  link(from, to, choice) {
    this.edges.push({ from: from.tail, to: to.head, ...choice });
  }

  then(first, second) {
    this.link(first, second);
    return { ...second, head: first.head };
  }

  meet(place, head, arms) {
    const end = this.task({ ...place, has: commonTo(arms.map(({ has }) => has)) });
    for (const arm of arms) this.link(arm, end);
    return { ...end, head };
  }

  block(place) {
    if (place.depth === 0) return this[this.dice.pick(['task', 'task', 'effect'])](place);
    const kinds = ['task', 'sequence', 'router', 'group', 'group', 'fallback'];
    if (!place.inLoop) kinds.push('loop', 'repair');
    if (this.lenientGates || !place.inBranch) kinds.push('gate');
    return this[this.dice.pick(kinds)]({ ...place, depth: place.depth - 1 });
  }

  sequence(place) {
    const first = this.block(place);
    return this.then(first, this.block({ ...place, has: first.has }));
  }

  router(place) {
    const { own, ...source } = this.task(place);
    const after = { ...place, has: source.has };
    const router = this.add('router', after, { kind: 'router', reads: [own] });
    this.link(source, router);
    const arms = Array.from({ length: this.dice.between(2, 3) }, () => this.block(after));
    for (const [index, arm] of arms.entries()) {
      const guarded = { when: `${own}.pick == ${index}`, reads: [own], priority: arms.length - index };
      this.link(router, arm, index === 0 ? { default: true } : guarded);
    }
    return this.meet(place, source.head, arms);
  }

  fallback(place) {
    const spare = this.task(place);
    const first = this.task({ ...place, escape: spare.head });
    return this.meet(place, first.head, [first, spare]);
  }

  group(place) {
    const source = this.task(place);
    const spare = this.races && !place.inLoop && this.dice.chance(0.3) && this.task(place);
    const inside = { ...place, has: source.has, escape: spare ? spare.head : place.escape, inBranch: true };
    const branches = Array.from({ length: this.dice.between(2, 3) }, () => this.block(inside));
    const strategy = this.races ? this.dice.pick(['all', 'any', 'quorum']) : 'all';
    const need = { all: branches.length, any: 1, quorum: 2 }[strategy];
    const provided = branches.map(({ has }) => has);
    const has = commonTo(provided, branches.length - need + 1);
    const join = this.add(
      'join',
      { ...place, has },
      { join: { strategy, ...(strategy === 'quorum' && { quorum: need }) } },
    );
    for (const branch of branches) this.then(this.then(source, branch), join);
    this.groups.push({
      source: source.head,
      branches: branches.map(({ head }) => head),
      join: join.head,
      on_partial_failure: inside.escape,
      ...(this.races && this.dice.chance(0.2) && { timeout: '60ms' }),
    });
    return spare ? this.meet(place, source.head, [join, spare]) : { ...join, head: source.head };
  }

  gate(place) {
    const decision = `decision${Object.keys(this.nodes).length}`;
    const approval = { decision_state: decision, resume_state: ['request'] };
    const gate = this.add('gate', place, { approval, writes: [decision] });
    const after = { ...place, has: gate.has };
    const granted = this.effect(after);
    const refused = this.lenientGates ? this.task(after) : { head: 'refused' };
    Object.assign(approval, { on_rejected: refused.head, on_expired: refused.head });
    this.link(gate, granted, { when: `${decision}.status == "approved"`, reads: [decision] });
    this.link(gate, refused, { default: true });
    if (this.lenientGates) return this.meet(place, gate.head, [granted, refused]);
    this.nodes.refused = { kind: 'terminal' };
    return { ...granted, head: gate.head };
  }

  /** Declares as a loop all that `build` adds, and leaves it by the check that `build` returns. */
  cycle(place, build) {
    const before = new Set([...Object.keys(this.nodes), 'refused']);
    const check = build({ ...place, inLoop: true });
    this.loops.push({
      nodes: Object.keys(this.nodes).filter((id) => !before.has(id)),
      evaluate_after: check.tail,
      exit_when: `${check.own}.pick == 0`,
      reads: [check.own],
      max_iterations: this.dice.between(1, 4),
      on_exhausted: place.escape,
      ...(this.races && this.dice.chance(0.2) && { timeout: '100ms' }),
    });
    return check;
  }

  loop(place) {
    const check = this.cycle(place, (inside) => {
      const body = this.block(inside);
      return this.then(body, this.task({ ...inside, has: body.has }));
    });
    const exit = this.task({ ...place, has: check.has });
    this.link(check, check, { when: `${check.own}.pick == 1`, reads: [check.own] });
    this.link(check, exit, { default: true });
    return { ...exit, head: check.head };
  }

  /** A loop that only a failure route closes. */
  repair(place) {
    return this.cycle(place, (inside) => {
      const mend = this.task(inside);
      const attempt = this.task({ ...inside, escape: mend.head });
      this.link(mend, attempt);
      return attempt;
    });
  }

  recovery(place) {
    if (this.dice.chance(0.5)) return 'failed';
    const first = this.task(place);
    return this.then(this.then(first, this.task({ ...place, has: first.has })), { head: 'failed' }).head;
  }
}

/** Without `races`, nothing in the spec makes the way that a successful run goes depend on timing. */
export function generateSpec(seed, { depth = 3, races = true } = {}) {
  const dice = diceOf('spec', seed);
  const sketch = new Sketch(dice, races);
  const start = { has: ['request'], escape: 'failed' };
  const main = sketch.sequence({ ...start, escape: sketch.recovery(start), depth: dice.between(1, depth) });
  sketch.link(main, { head: 'done' });
  const recovery = {
    checkpoint_state: [],
    on_unhandled_error: sketch.recovery(start),
    on_cancel: sketch.recovery(start),
  };
  const tight = () => races && dice.chance(0.25);
  const controls = {
    max_steps: Object.keys(sketch.nodes).length * (tight() ? 1 : 5),
    timeout: tight() ? '200ms' : '1h',
  };
  return spec({
    nodes: sketch.nodes,
    edges: sketch.edges,
    parallel_groups: sketch.groups,
    loops: sketch.loops,
    state: { request: { initial: true }, ...sharedFields },
    graph: { entry: main.head, controls },
    recovery,
  });
}
