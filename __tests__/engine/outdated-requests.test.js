import { simulate, withBodies } from '../support/simulation.js';
import { broken, play } from '../support/spec-scenes.js';

const version = '${{ nodes.tool.outputs.version }}';
const releaseWith = (approval, nodes, rest) => ({
  nodes: withBodies({
    tool: { setup: true },
    review: { after: 'tool', approval },
    deploy: { after: 'review' },
    ...nodes,
  }),
  ...rest,
});
const release = releaseWith({ show: version });
const twoGates = releaseWith(
  { show: version },
  { audit: { after: 'review', approval: {} }, deploy: { after: 'audit' } },
);
const toolAt = (value) => ({ tool: { output: { version: value }, env: { VERSION: value } } });
const requestsOf = (run) => run.eventsOf('gate_request').filter(({ node }) => node === 'review');
const shown = (run) => requestsOf(run).map(({ show, message }) => show ?? message);
const approval = [[15, 'review', 'approved']];

describe.each([true, false])('with carriesFiles %p', (carriesFiles) => {
  const run = (file, value, options) =>
    simulate(file, {
      carriesFiles,
      suspends: true,
      ...options,
      results: { ...toolAt(value), ...options?.results },
    });
  const resume = (file, { journal }, value, options) => run(file, value, { journal, ...options });
  const approved = (file, options) => run(file, '1', { decisions: [[0, 'review', 'approved']], ...options });

  test.each([{ show: version }, { message: '${{ env.VERSION }}' }])(
    'a waiting gate with %j asks once for each change',
    async (texts) => {
      const file = releaseWith(texts);
      let last = await run(file, '1');
      for (const value of ['1', '2', '2', '1']) last = await resume(file, last, value);
      expect(shown(last)).toEqual(['1', '2', '1']);
      expect(requestsOf(last)[1].replaces).toEqual({
        round: 1,
        reason: expect.stringContaining(`"${Object.keys(texts)}" reads differently`),
      });
    },
  );

  test('nothing but the results of setup nodes counts as a change', async () => {
    const show = `${version} \${{ github.run_attempt }} \${{ env.HOST }} \${{ state.note }} \${{ state.pin }}`;
    const nodes = {
      draft: { side_effects: [], writes: ['note', 'pin'] },
      review: { after: ['tool', 'draft'], approval: { show } },
      edit: { side_effects: [], after: 'review', writes: 'note' },
      audit: { after: 'edit', approval: {} },
      deploy: { after: 'audit' },
    };
    const file = releaseWith({}, nodes, { state: { note: { type: 'string' }, pin: { type: 'string' } } });
    const results = { draft: { output: { note: 'a', pin: 'p' } }, edit: { output: { note: 'b' } } };
    const first = await approved(file, { results, env: { HOST: 'x' }, github: { run_attempt: 1 } });
    // This is what a store does with a field that has `persist: false`.
    const journal = first.journal.filter(({ field }) => field !== 'pin');
    const elsewhere = { env: { HOST: 'y' }, github: { run_attempt: 2 } };
    expect(shown(await resume(file, { journal }, '1', elsewhere))).toEqual(['1 1 x a p']);
    expect(shown(await resume(file, { journal }, '2', elsewhere))).toHaveLength(2);
  });

  test('an approved gate is renewed only while it has work behind it', async () => {
    const renewing = await resume(twoGates, await approved(twoGates), '2', {
      decisions: [[0, 'audit', 'approved']],
    });
    expect([renewing.record.waiting(), renewing.started]).toEqual([['review'], ['tool:setup']]);
    const done = await resume(twoGates, renewing, '2', { at: 500, decisions: [[500, 'review', 'approved']] });
    expect([done.record.status, shown(done)]).toEqual(['succeeded', ['1', '2']]);

    const aside = releaseWith({ show: version }, { audit: { approval: {} } });
    expect(shown(await resume(aside, await approved(aside), '2'))).toEqual(['1']);
  });

  test('the re-run of a failed run asks again', async () => {
    const second = await resume(release, await approved(release, { results: { deploy: broken } }), '2');
    expect([second.record.waiting(), second.started]).toEqual([['review'], ['tool:setup']]);
  });

  test('a request whose time is up expires', async () => {
    const { record } = await resume(release, await run(release, '1'), '2', { at: 1e10 });
    expect(record.status).toBe('expired');
  });

  test('wherever the run and then its resume crash, the old approval starts nothing', async () => {
    const { journal } = await approved(release);
    const from = journal.findIndex(({ type }) => type === 'gate_request') + 1;
    const to = journal.findIndex(({ type, node }) => type === 'node_end' && node === 'deploy');
    const options = { resolve: () => 'retry' };
    expect(to - from).toBeGreaterThan(2);
    for (let cut = from; cut <= to; cut++) {
      const second = (await resume(release, { journal: journal.slice(0, cut) }, '2', options)).journal;
      for (let length = cut; length <= second.length; length++) {
        const third = await resume(release, { journal: second.slice(0, length) }, '2', options);
        expect([shown(third), third.record.waiting(), third.started]).toEqual([
          ['1', '2'],
          ['review'],
          ['tool:setup'],
        ]);
      }
    }
  });
});

test('a gate in a branch that has joined is renewed', async () => {
  const parts = {
    nodes: {
      draft: { writes: ['plan'] },
      tool: { setup: true, run: 'true' },
      review: {
        approval: {
          show: version,
          decision_state: 'verdict',
          resume_state: ['plan'],
          on_rejected: 'note',
          on_expired: 'note',
        },
      },
      other: {},
      note: {},
      join: { join: { strategy: 'all' } },
      deploy: {},
    },
    edges: [
      'draft > tool > review',
      'tool > other > join > deploy > done',
      { from: 'review', to: 'join', when: 'verdict.status == "approved"', reads: ['verdict'] },
      { from: 'review', to: 'note', default: true },
      'note > join',
    ],
    parallel_groups: [{ source: 'tool', branches: ['review', 'other'], join: 'join' }],
  };
  const { journal } = await play(parts, {
    decisions: approval,
    results: { ...toolAt('1'), draft: { output: { plan: {} } }, deploy: broken },
  });
  const run = await play(parts, { journal, results: toolAt('2'), decisions: [[500, 'review', 'approved']] });
  expect([run.record.status, shown(run)]).toEqual(['succeeded', ['1', '2']]);
});
