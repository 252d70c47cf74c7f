import { NodeEnvironment } from '../../src/secrets/environment.js';
import { Redactor } from '../../src/secrets/redactor.js';

const node = (...secrets) => ({ secrets, env: new Map() });
const graph = { nodes: new Map([['deploy', node('DEPLOY', 'GITHUB_TOKEN', 'ID_TOKEN')]]) };
const inherited = {
  GITHUB_ACTIONS: 'true',
  NPM_TOKEN: 'guessed-secret',
  SORT_KEY: 'short',
  DEPLOY: 'listed-secret',
  INPUT_GRAPH: 'graph.yml',
  GITHUB_STATE: '/state',
  ACTIONS_RUNTIME_TOKEN: 'runtime-secret',
  ACTIONS_ID_TOKEN_REQUEST_URL: 'oidc-url',
  ACTIONS_ID_TOKEN_REQUEST_TOKEN: 'oidc-secret',
};
const redactor = new Redactor();
const environment = new NodeEnvironment(graph, inherited, redactor, { token: 'action-token' });

test("secrets and the action's own variables are withheld and redacted", () => {
  expect(Object.keys(environment.shared)).toEqual(['GITHUB_ACTIONS', 'NPM_TOKEN', 'SORT_KEY']);
  expect(redactor.text('guessed-secret short listed-secret action-token')).toBe('*** short *** ***');
});

test('a node gets the secrets that it lists', () => {
  expect(Object.fromEntries(environment.variablesFor(graph.nodes.get('deploy'), {}))).toEqual({
    ...environment.shared,
    DEPLOY: 'listed-secret',
    GITHUB_TOKEN: 'action-token',
    ACTIONS_ID_TOKEN_REQUEST_URL: 'oidc-url',
    ACTIONS_ID_TOKEN_REQUEST_TOKEN: 'oidc-secret',
  });
  expect(() => environment.variablesFor(node('MISSING'), {})).toThrow('MISSING is not set');
});

test('an exported secret reaches only the nodes that list it', () => {
  const exported = { DEPLOY: 'minted-later' };
  expect(environment.variablesFor(node(), exported).has('DEPLOY')).toBe(false);
  expect(environment.variablesFor(node('DEPLOY'), exported).get('DEPLOY')).toBe('minted-later');
  expect(redactor.text('minted-later')).toBe('***');
});
