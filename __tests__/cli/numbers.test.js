import { Workspace } from '../support/workspace.js';

test('numbers reach a node as they were written, from wherever they came', async () => {
  const here = new Workspace(undefined, {
    'graph.yml': `
inputs: { python: { default: 3.9 } }
state: { total: { merge: reduce, reducer: sum, default: 0.0 } }
nodes:
  list:
    run: echo 'ids=[1.0, 3.10, 1234567890123456789]' >> "$GITHUB_OUTPUT"
  result:
    writes: total
    run: |
      echo '{"id": 1234567890123456789, "score": 1.0, "total": 2.50}' > "$GRAPHGATE_RESULT"
  typed: { after: list, for_each: [3.9, 3.10, 007], script: return item }
  read: { after: list, for_each: nodes.list.outputs.ids, script: return item }
outputs:
  fixed: 1.10
  python: \${{ inputs.python }}
  total: \${{ state.total }}
  result: \${{ nodes.result.outputs }}
  typed: \${{ nodes.typed.outputs }}
  read: \${{ nodes.read.outputs }}
  parsed: \${{ fromJSON(nodes.list.outputs.ids) }}
`,
  });
  const { json } = await here.run(['--input', 'python=3.10']);
  const listed = ['1.0', '3.10', '1234567890123456789'];
  expect(json.graph_outputs).toEqual({
    fixed: '1.10',
    python: '3.10',
    total: 2.5,
    result: { id: '1234567890123456789', score: 1, total: '2.50' },
    typed: [3.9, '3.10', '007'],
    read: listed,
    parsed: listed,
  });
});
