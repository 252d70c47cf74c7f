import { Workflow, WorkflowController } from '../../src/library/index.js';

const gated = (options, expiry = '1m') =>
  Workflow.builder()
    .approval('ok', options)
    .timeout(expiry)
    .function('ship', () => 'shipped')
    .after('ok')
    .build();
const nextRequest = (controller) => new Promise((resolve) => controller.onRequest(resolve));

test('without a controller nothing starts', async () => {
  let calls = 0;
  const flow = Workflow.builder()
    .function('a', () => calls++)
    .approval('ok')
    .after('a')
    .build();
  await expect(flow.run()).rejects.toMatchObject({ code: 'approval-without-controller', nodeId: 'ok' });
  expect(calls).toBe(0);
});

test('early decisions are used in order, each once', async () => {
  const [flow, controller] = [gated({}, 200), new WorkflowController()];
  controller.approve('ok', { by: 'alice' });
  controller.reject('ok', 'not today');
  expect((await flow.runWith({}, controller)).outputs).toMatchObject({
    ok: { by: ['alice'] },
    ship: 'shipped',
  });
  await expect(flow.runWith({}, controller)).rejects.toMatchObject({
    code: 'rejected',
    nodeId: 'ok',
    message: expect.stringContaining('not today'),
  });
  await expect(flow.runWith({}, controller)).rejects.toMatchObject({ code: 'expired' });
  expect(controller.pending).toEqual([]);
});

test('two runs at one gate are decided apart, and a second answer to a request is dropped', async () => {
  const [flow, controller] = [gated(), new WorkflowController()];
  const runs = Promise.allSettled([flow.runWith({}, controller), flow.runWith({}, controller)]);
  await new Promise((resolve) => controller.onRequest(() => controller.pending.length === 2 && resolve()));
  const [, second] = controller.pending;
  second.approve();
  second.approve();
  controller.reject('ok');
  expect((await runs).map(({ status }) => status)).toEqual(['rejected', 'fulfilled']);
});

test('fields are checked, and a bad approval opens nothing', async () => {
  const [flow, controller] = [
    gated({ message: 'Ship?', fields: { count: { type: 'number' } } }),
    new WorkflowController(),
  ];
  const running = flow.runWith({}, controller);
  expect(await nextRequest(controller)).toMatchObject({ id: 'ok', message: 'Ship?', round: 1 });
  expect(() => controller.approve('ok')).toThrow('"count" is required');
  controller.approve('ok', { fields: { count: 2 } });
  expect((await running).outputs.ok.fields).toEqual({ count: 2 });
  const scripted = new WorkflowController();
  scripted.approve('ok');
  await expect(flow.runWith({}, scripted)).rejects.toMatchObject({ code: 'node-failed', nodeId: 'ok' });
});

test('a cancelled run withdraws its request', async () => {
  const [controller, stopper] = [new WorkflowController(), new AbortController()];
  controller.onRequest(() => stopper.abort());
  await expect(gated().runWith({}, controller, { signal: stopper.signal })).rejects.toMatchObject({
    code: 'cancelled',
  });
  expect(controller.pending).toEqual([]);
});

test("a rejection's reason reaches the next pass of a loop", async () => {
  const controller = new WorkflowController();
  controller.onRequest((request) => (request.round === 1 ? request.reject('shorter') : request.approve()));
  const flow = Workflow.builder()
    .agent('draft', { run: (state) => state.get('workflow:ok')?.reason ?? 'long' })
    .approval('ok')
    .after('draft')
    .loop('edit', { nodes: ['draft', 'ok'], exit_when: "nodes.ok.status == 'succeeded'", max_iterations: 3 });
  expect((await flow.build().runWith({}, controller)).outputs.draft).toBe('shorter');
});
