// What the program's code sees of a durable run's state and outputs. Each call of `approve` reads them from the journal.
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Workflow } from '../../src/library/index.js';
import { modelServer } from '../support/model-server.js';

const open = (builder) =>
  builder.build().durable({ stateDir: fs.mkdtempSync(path.join(process.env.TEST_SCRATCH, 'durable-')) });

function latch() {
  let release;
  return Object.assign(new Promise((resolve) => (release = resolve)), { release });
}

test('functions that run side by side each keep a copy of an output', async () => {
  const send = async (state, { outputs, item }) => {
    outputs.draft.to = item;
    await sleep(item === 'ann' ? 1 : 20);
    return state.get('workflow:draft').to;
  };
  const builder = Workflow.builder()
    .concurrency(3)
    .function('draft', () => ({ text: 'hi' }))
    .function('send', send)
    .after('draft')
    .forEach(['ann', 'bob', 'cy']);
  const { outputs } = await open(builder).start('a');
  expect(outputs).toEqual({ draft: { text: 'hi' }, send: ['ann', 'bob', 'cy'] });
});

test("a guard's change to an output reaches no function", async () => {
  const builder = Workflow.builder()
    .function('versions', () => [1, 2])
    .function('ship', (state, { outputs }) => outputs.versions[0])
    .after('versions')
    .when((state) => state.get('workflow:versions').reverse()[0] === 2);
  expect((await open(builder).start('a')).outputs.ship).toBe(1);
});

test('the state is a Map in every ordinary use', async () => {
  const use = (state) => {
    const visited = [];
    state.set('b', [2]).forEach((value, key) => visited.push([key, value]));
    const seen = [state instanceof Map, state.size, state.has('a'), [...state.values()], visited];
    state.clear();
    return seen;
  };
  const runs = open(Workflow.builder().function('use', use));
  const { outputs } = await runs.start('a', { a: 1 });
  expect(outputs.use).toEqual([true, 2, true, [1, [2]], Object.entries({ a: 1, b: [2] })]);
  expect([...(await runs.get('a')).state.keys()]).toEqual(['workflow:use']);
});

test('what a function did before its timeout is stored', async () => {
  const mail = (state) => (state.get('sent').push('ann'), new Promise(() => {}));
  const runs = open(Workflow.builder().function('mail', mail).timeout(100));
  expect((await runs.start('a', { sent: [] })).status).toBe('failed');
  expect((await runs.get('a')).state.get('sent')).toEqual(['ann']);
});

test.each([
  ['a guard', (builder) => builder.when((state) => state.delete('queue'))],
  ['a list', (builder) => builder.forEach((state) => state.get('queue').splice(0))],
  [
    'an input',
    (builder) =>
      builder.call('b', Workflow.builder().input('who').join('c').build(), {
        who: (state) => state.get('queue').shift(),
      }),
  ],
])('%s may not change the state', async (_, add) => {
  const runs = open(add(Workflow.builder().function('a', () => 1)));
  const { status, reason, state } = await runs.start('a', { queue: ['ann'] });
  expect([status, state.get('queue')]).toEqual(['failed', ['ann']]);
  expect(reason).toContain('it changed the state\'s "queue"');
});

test('a guard sees what a function that is still running has set', async () => {
  const done = latch();
  const builder = Workflow.builder()
    .concurrency(2)
    .function('hold', (state) => (state.set('held', true), done))
    .wait('pause', 100)
    .function('free', () => done.release())
    .after('pause')
    .when((state) => state.get('held') ?? done.release());
  expect((await open(builder).start('a')).nodes.free.status).toBe('succeeded');
});

test('a resume retries a failed function whose own change has made its guard false', async () => {
  let calls = 0;
  const send = (state) => {
    state.set('status', 'sending');
    if (++calls === 1) throw new Error('down');
  };
  const builder = Workflow.builder()
    .function('send', send)
    .when((state) => state.get('status') === 'new')
    .function('log', () => 1)
    .loop('again', {
      nodes: ['send', 'log'],
      exit_when: (state) => !state.has('workflow:send'),
      max_iterations: 3,
    });
  const once = open(
    Workflow.builder()
      .function('send', send)
      .when((state) => state.get('status') === 'new'),
  );
  await once.start('a', { status: 'new' });
  expect((await once.resume('a')).nodes.send.status).toBe('succeeded');
  expect(calls).toBe(2);
  // Each pass of a loop asks anew.
  const { status, nodes } = await open(builder).start('a', { status: 'new' });
  expect([status, nodes.send.status, calls]).toEqual(['succeeded', 'skipped', 3]);
});

test('a function whose change is put back fails, even if a reader ends first', async () => {
  const [written, read] = [latch(), latch()];
  const builder = Workflow.builder()
    .concurrency(2)
    .failFast(false)
    .function('stamp', async (state) => {
      state.get('order').at = new Date();
      written.release();
      await read.then(() => sleep(1));
    })
    .function('pay', (state) => written.then(() => (read.release(), state.get('order').id)));
  const { nodes } = await open(builder).start('a', { order: { id: 1 } });
  expect(nodes.stamp.reason).toContain('an instance of Date');
});

test("a compensation's guard gets the item that was recorded", async () => {
  const seen = [];
  const builder = Workflow.builder()
    .function('charge', (state) => void (state.get('orders')[0].paid = true))
    .forEach((state) => state.get('orders'))
    .compensate((state, { item }) => void seen.push(item), { when: (state, { item }) => seen.push(item) })
    .function('ship', () => Promise.reject(new Error('no stock')))
    .after('charge');
  await open(builder).start('a', { orders: [{ id: 1 }] });
  expect(seen).toEqual([{ id: 1 }, { id: 1 }]);
});

test('a value that JSON cannot hold fails the function that put it there, and not one that ends sooner', async () => {
  const [written, done] = [latch(), latch()];
  const builder = Workflow.builder()
    .concurrency(3)
    .function('audit', (state) => (state.get('log').push(new Date()), written.release(), done))
    .function('charge', () => written)
    .function('next', () => done.release())
    .after('charge')
    .when((state) => state.get('log'));
  const { nodes } = await open(builder).start('a', { log: [] });
  expect([nodes.charge.status, nodes.next.status]).toEqual(['succeeded', 'succeeded']);
  expect(nodes.audit.reason).toContain('an instance of Date');
});

test('such a value fails the agent whose tool put it there', async () => {
  const server = await modelServer({ m: [{ calls: [['note', {}]] }, { text: 'done' }] });
  const tools = { note: { run: (args, { state }) => void state.set('at', new Date()) } };
  const { nodes } = await open(Workflow.builder().agent('a', server.agent('m', { tools }))).start('a');
  expect(nodes.a).toMatchObject({ status: 'failed', reason: expect.stringContaining('an instance of Date') });
});

test('a sensitive field that a function sets is redacted, in memory too', async () => {
  const builder = Workflow.builder()
    .field('token', { sensitive: true })
    .function('login', (state) => void state.set('token', 'hunter2-hunter2'))
    .function('use', (state) => Promise.reject(new Error(`401 for ${state.get('token')}`)))
    .after('login');
  const runs = open(builder);
  await runs.start('a');
  expect((await runs.get('a')).reason).toContain('401 for ***');
  await expect(builder.build().run()).rejects.toThrow('401 for ***');
});

test.each([
  ['deletes', (state) => state.delete('token')],
  ['replaces', (state) => state.set('token', 'another-token')],
])('a sensitive value is redacted although its function %s it', async (_, tidy) => {
  const use = (state) => {
    tidy(state.set('token', 'hunter2-hunter2'));
    throw new Error('401 for hunter2-hunter2');
  };
  const called = Workflow.builder().field('token', { sensitive: true }).function('use', use);
  for (const builder of [called, Workflow.builder().call('in', called.build())]) {
    expect((await open(builder).start('a')).reason).toContain('401 for ***');
    await expect(builder.build().run()).rejects.toThrow('401 for ***');
  }
});

test.each([
  ['deleted', (state) => state.delete('auth')],
  ['replaced', (state) => state.set('auth', {})],
  ['cleared', (state) => state.clear()],
])('a change inside a sensitive value is redacted although the value is then %s', async (_, tidy) => {
  const use = (state) => {
    state.set('auth', {}).get('auth').token = 'hunter2-hunter2';
    tidy(state);
    throw new Error('401 for hunter2-hunter2');
  };
  const builder = Workflow.builder().field('auth', { sensitive: true }).function('use', use);
  expect((await open(builder).start('a')).reason).toContain('401 for ***');
  await expect(builder.build().run()).rejects.toThrow('401 for ***');
});

test.each([
  ['a Map', (token) => new Map([['key', { token }]])],
  ['a Map that holds itself', (token, map = new Map()) => map.set('self', map).set('key', token)],
  ['Headers', (token) => ({ headers: new Headers({ authorization: token }) })],
  ['a Buffer', (token) => [Buffer.from(token)]],
])('a secret in %s in a sensitive field is redacted', async (_, wrap) => {
  const use = (state) => {
    state.set('auth', wrap('hunter2-hunter2'));
    throw new Error('401 for hunter2-hunter2');
  };
  const workflow = Workflow.builder().field('auth', { sensitive: true }).function('use', use).build();
  await expect(workflow.run()).rejects.toThrow('401 for ***');
});

test('a guard may not clear a state that has a sensitive field', async () => {
  const builder = Workflow.builder()
    .field('token', { sensitive: true })
    .join('a')
    .when((state) => state.clear());
  expect((await open(builder).start('a', { a: 1 })).reason).toContain("it changed the state's");
});

test("an input's change to an output reaches no other input", async () => {
  const called = Workflow.builder()
    .input('newest')
    .input('oldest')
    .function('see', (state) => void seen.push(state.get('newest'), state.get('oldest')));
  const seen = [];
  const builder = Workflow.builder()
    .function('tags', () => ['v1', 'v2'])
    .call('in', called.build(), {
      newest: (state) => state.get('workflow:tags').reverse()[0],
      oldest: (state) => state.get('workflow:tags')[0],
    })
    .after('tags');
  await open(builder).start('a');
  expect(seen).toEqual(['v2', 'v1']);
});

test('a retry sees what the failed attempt went on to do', async () => {
  const mails = [];
  const mail = (state, { attempt }) => {
    const sent = state.get('sent');
    const send = async (to) => {
      if (to.name === 'bob' && attempt === 1) throw new Error('busy');
      await sleep(1);
      mails.push(to.name);
      sent.push(to);
    };
    return Promise.all(
      state
        .get('users')
        .filter((to) => !sent.includes(to))
        .map(send),
    );
  };
  const builder = Workflow.builder().function('mail', mail).retry({ max_attempts: 2, delay: 200 });
  await open(builder).start('a', { sent: [], users: [{ name: 'ann' }, { name: 'bob' }] });
  expect(mails).toEqual(['ann', 'bob']);
});

test('sensitive text that is built in pieces is redacted only as a whole', async () => {
  const use = (state) => {
    for (const piece of ['e', 'yJ-hunter2']) state.set('token', (state.get('token') ?? '') + piece);
    throw new Error('the server refused eyJ-hunter2');
  };
  const workflow = Workflow.builder().field('token', { sensitive: true }).function('use', use).build();
  await expect(workflow.run()).rejects.toThrow('the server refused ***');
});

test("a called graph's key with the name of its caller's sensitive field is redacted", async () => {
  const use = (state) => Promise.reject(new Error(`401 for ${state.set('token', 'hunter2').get('token')}`));
  const workflow = Workflow.builder()
    .field('token', { sensitive: true })
    .call('in', Workflow.builder().function('use', use).build())
    .build();
  await expect(workflow.run()).rejects.toThrow('401 for ***');
});

test("a resume runs a queued function although a sibling's unfinished work has made its guard false", async () => {
  let calls = 0;
  const reprice = async (state) => {
    state.set('lines', []);
    if (++calls === 1) throw new Error('down');
    state.set('lines', [2]);
  };
  const builder = Workflow.builder()
    .concurrency(1)
    .function('reprice', reprice)
    .function('ship', () => 1)
    .when((state) => state.get('lines').length > 0);
  const runs = open(builder);
  expect((await runs.start('a', { lines: [1] })).nodes.ship.attempts).toBe(0);
  expect((await runs.resume('a')).nodes.ship.status).toBe('succeeded');
});

test('a sensitive value that a guard sets in memory is redacted', async () => {
  const builder = Workflow.builder()
    .field('token', { sensitive: true })
    .join('use')
    .when((state) => {
      state.set('token', 'hunter2-hunter2');
      throw new Error('401 for hunter2-hunter2');
    });
  await expect(builder.build().run()).rejects.toThrow('401 for ***');
});

test('a function keeps its object while others that share the key end', async () => {
  const done = latch();
  const builder = Workflow.builder()
    .concurrency(3)
    .function('slow', async (state) => {
      const sent = state.get('sent');
      await done;
      sent.push('slow');
    })
    .function('quick', (state) => void state.get('sent').push('quick'))
    .function('next', () => done.release())
    .after('quick');
  const runs = open(builder);
  await runs.start('a', { sent: [] });
  expect((await runs.get('a')).state.get('sent')).toEqual(['quick', 'slow']);
});

test('a function that goes on after its timeout keeps its object', async () => {
  const [retried, pushed] = [latch(), latch()];
  const mail = async (state, { attempt }) => {
    if (attempt > 1) return (retried.release(), pushed);
    const sent = state.get('sent');
    await retried;
    pushed.release(sent.push('ann'));
  };
  const runs = open(Workflow.builder().function('mail', mail).timeout(200).retry({ max_attempts: 2 }));
  await runs.start('a', { sent: [] });
  expect((await runs.get('a')).state.get('sent')).toEqual(['ann']);
});

test('a sensitive field that a tool sets does not reach the model', async () => {
  const server = await modelServer({ m: [{ calls: [['login', {}]] }, { text: 'done' }] });
  const tools = { login: { run: (args, { state }) => state.set('token', 'hunter2-hunter2').get('token') } };
  await Workflow.builder()
    .field('token', { sensitive: true })
    .agent('a', server.agent('m', { tools }))
    .build()
    .run();
  expect(server.requests[1].results).toEqual(['***']);
});

test('starting an id again needs no inputs', async () => {
  const runs = open(Workflow.builder().input('cents', { type: 'number' }).join('a'));
  await expect(runs.start('a')).rejects.toMatchObject({ code: 'invalid-input' });
  expect(await runs.list()).toEqual([]);
  await runs.start('a', { cents: 700 });
  expect((await runs.start('a')).state.get('cents')).toBe(700);
});
