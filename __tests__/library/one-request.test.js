// A controller's decision is for one request, and a rejection can take an approval back.
import fs from 'node:fs';
import path from 'node:path';
import { Workflow, WorkflowController } from '../../src/library/index.js';

/** `ok`, then `prepare`, which has no side effects, then `ship`. */
function release({ prepare = () => {}, ship = () => {} } = {}) {
  const shipped = [];
  const builder = Workflow.builder()
    .approval('ok')
    .function('prepare', prepare)
    .after('ok')
    .sideEffects()
    .function('ship', (state) => shipped.push(state.get('name')) && ship())
    .after('prepare');
  return { builder, shipped, controller: new WorkflowController() };
}

const threePasses = () =>
  Workflow.builder()
    .approval('ok')
    .function('ship', () => {})
    .after('ok')
    .idempotent()
    .loop('again', { nodes: ['ok', 'ship'], exit_when: 'loop.iteration == 3', max_iterations: 3 })
    .build();

function nextRequest(controller) {
  return new Promise((resolve) => {
    const stop = controller.onRequest((request) => {
      stop();
      resolve(request);
    });
  });
}

test('a repeat never reaches the next run, whether it lands during, between or early in that run', async () => {
  const { builder, shipped, controller } = release();
  const flow = builder.build();
  const first = flow.runWith({ name: 'first' }, controller);
  await nextRequest(controller);
  expect([controller.approve('ok'), controller.approve('ok')]).toEqual([true, false]);
  await first;
  expect([controller.approve('ok', { by: 'bob' }), controller.reject('ok')]).toEqual([false, false]);
  const second = flow.runWith({ name: 'second' }, controller);
  expect(controller.approve('ok')).toBe(false);
  (await nextRequest(controller)).reject('not this one');
  await expect(second).rejects.toThrow('not this one');
  expect(shipped).toEqual(['first']);
});

test('approvals made early in a live run open only its first request', async () => {
  const controller = new WorkflowController();
  const running = threePasses().runWith({}, controller);
  expect([controller.approve('ok'), controller.approve('ok')]).toEqual([true, false]);
  const rounds = [];
  controller.onRequest(({ round }) => [
    rounds.push(round),
    controller.approve('ok'),
    controller.approve('ok'),
  ]);
  await running;
  expect(rounds).toEqual([2, 3]);
});

test('a repeat of an early approval is not kept once its run has ended', async () => {
  const { builder, shipped, controller } = release();
  const flow = builder.build();
  for (const name of ['first', 'second']) {
    const running = flow.runWith({ name }, controller);
    expect(controller.approve('ok')).toBe(true);
    await running;
    expect(controller.approve('ok')).toBe(false);
  }
  expect(shipped).toEqual(['first', 'second']);
});

test('an early repeat does not pass to another live run', async () => {
  const { builder, shipped, controller } = release();
  const flow = builder.build();
  const runs = Promise.allSettled(['first', 'second'].map((name) => flow.runWith({ name }, controller)));
  controller.approve('ok');
  controller.approve('ok');
  (await nextRequest(controller)).reject();
  await runs;
  expect(shipped).toEqual(['first']);
});

test('decisions made before a run starts script its visits, run after run', async () => {
  const controller = new WorkflowController();
  controller.onRequest((request) => request.reject('nothing was scripted'));
  for (let run = 0; run < 2; run++) {
    for (const status of ['approve', 'reject', 'approve']) expect(controller[status]('ok')).toBe(true);
    expect((await threePasses().runWith({}, controller)).nodes.ok.visits).toBe(3);
  }
});

test.each([
  ['the controller', (controller) => controller.reject('ok', 'wait')],
  ['the request', (_, request) => request.reject('wait')],
])('a rejection through %s takes an approval back before the effect', async (_, reject) => {
  let isInTime;
  const { builder, shipped, controller } = release({
    prepare: () => (isInTime = reject(controller, request)),
  });
  const running = builder.build().runWith({}, controller);
  const request = await nextRequest(controller);
  request.approve();
  await expect(running).rejects.toMatchObject({ code: 'rejected', message: expect.stringContaining('wait') });
  expect([isInTime, shipped]).toEqual([true, []]);
});

test('taking an approval back ends a run that waits at another gate', async () => {
  const { builder, shipped, controller } = release();
  const flow = builder.after('other').approval('other').after('prepare').build();
  controller.approve('ok');
  controller.onRequest(() => controller.reject('ok', 'wait'));
  await expect(flow.runWith({}, controller)).rejects.toMatchObject({ code: 'rejected', nodeId: 'ok' });
  expect([shipped, controller.pending]).toEqual([[], []]);
});

test('a rejection during the last effect is too late, and says so', async () => {
  let isInTime;
  let log = '';
  const { builder, controller } = release({ ship: () => (isInTime = controller.reject('ok')) });
  controller.approve('ok');
  const run = await builder.build().runWith({}, controller, { log: { write: (text) => (log += text) } });
  expect([run.status, isInTime, log]).toEqual(['succeeded', false, expect.stringContaining('too late')]);
});

test('a rejection between two passes is not overruled by the next scripted approval', async () => {
  const controller = new WorkflowController();
  let passes = 0;
  const flow = Workflow.builder()
    .approval('ok')
    .function('ship', () => [passes++, controller.reject('ok')])
    .after('ok')
    .idempotent()
    .loop('again', { nodes: ['ok', 'ship'], exit_when: 'loop.iteration == 2', max_iterations: 2 });
  controller.approve('ok');
  controller.approve('ok');
  await expect(flow.build().runWith({}, controller)).rejects.toMatchObject({ code: 'rejected' });
  expect(passes).toBe(1);
});

describe('with pinned files', () => {
  let file;
  beforeEach(() => {
    file = path.relative('.', path.join(fs.mkdtempSync('.pinned-'), 'app'));
    fs.writeFileSync(file, 'approved');
  });
  afterEach(() => fs.rmSync(path.dirname(file), { recursive: true }));

  test('only a node that declares it may change them', async () => {
    const run = (declare) => {
      const controller = new WorkflowController();
      controller.approve('ok');
      const signing = Workflow.builder()
        .approval('ok', { files: file })
        .function('sign', () => fs.appendFileSync(file, ', signed'))
        .after('ok');
      const flow = declare(signing).function('ship', () => 'shipped');
      return flow.after('sign').build().runWith({}, controller);
    };
    await expect(run((builder) => builder)).rejects.toThrow(/modifies/);
    expect((await run((builder) => builder.modifies(file))).outputs.ship).toBe('shipped');
  });

  test('a rejection is reported as in time exactly when it stops the effect', async () => {
    let hasWaitedEnough = false;
    for (let turns = 0; !hasWaitedEnough; turns = turns * 1.3 + 1) {
      const controller = new WorkflowController();
      let hasShipped = false;
      const flow = Workflow.builder()
        .approval('ok', { files: file })
        .function('ship', () => (hasShipped = true))
        .after('ok');
      const running = flow.build().runWith({}, controller);
      const request = await nextRequest(controller);
      request.approve();
      for (let turn = 0; turn < turns && !hasShipped; turn++) await new Promise(setImmediate);
      hasWaitedEnough = hasShipped;
      const isInTime = request.reject();
      await running.catch(() => {});
      expect(isInTime).toBe(!hasShipped);
    }
  });
});
