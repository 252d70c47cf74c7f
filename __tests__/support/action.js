// Starts the action's program in a workspace, with the environment that a runner gives a step.
import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'yaml';
import { root } from '../../scripts/transpile.js';
import { programPath } from './workspace.js';

export const manifest = parse(fs.readFileSync(path.join(root, 'action.yml'), 'utf8'));
export const jobToken = 'ghs_job-token-for-tests';

/** The `strategy` context of a job without a matrix. */
const soleJob = { 'fail-fast': true, 'job-index': 0, 'job-total': 1, 'max-parallel': 1 };

/** The step's `env`, worked out from action.yml, so that tests cover its wiring and defaults. */
function inputVariables(inputs, workflow) {
  const valueOf = (_, name) =>
    String(inputs[name] ?? manifest.inputs[name].default?.replace('${{ github.token }}', jobToken) ?? '');
  const variables = Object.entries(manifest.runs.steps[0].env);
  return Object.fromEntries(
    variables.map(([key, text]) => [
      key,
      text
        .replace(/\${{ inputs\.(\S+) }}/, valueOf)
        .replace('${{ toJSON(matrix) }}', 'null')
        .replace('${{ toJSON(strategy) }}', JSON.stringify(soleJob))
        .replace('${{ job.workflow_ref }}', workflow),
    ]),
  );
}

function outputsIn(text) {
  const entries = text.matchAll(/^([\w-]+)(?:=(.*)|<<(.+)\n([^]*?)\n\3)$/gm);
  return Object.fromEntries([...entries].map(([, name, line, , block]) => [name, line ?? block]));
}

/** The lines that the runner would obey. */
function commandsIn(stdout) {
  return [...stdout.matchAll(/^[ \t]*::([\w-]+)(?: (.*?))?::(.*)$/gm)].map(
    ([, name, properties, message]) => ({
      name,
      properties: Object.fromEntries(properties?.split(',').map((pair) => pair.split('=')) ?? []),
      message: message.replace(/%(0A|0D|25)/g, decodeURIComponent),
    }),
  );
}

/** Like `Workspace.spawn`. The result also has `outputs`, `summary`, `commands` and `messages(command)`. */
export function runAction(workspace, inputs = {}, { env, event = {}, argv } = {}) {
  const files = fs.mkdtempSync(path.join(process.env.TEST_SCRATCH, 'step-'));
  const file = (name, content = '') => {
    fs.writeFileSync(path.join(files, name), content);
    return path.join(files, name);
  };
  const runner = {
    CI: 'true',
    GITHUB_ACTIONS: 'true',
    GITHUB_ACTOR: 'author',
    GITHUB_EVENT_NAME: 'push',
    GITHUB_EVENT_PATH: file('event.json', JSON.stringify(event)),
    GITHUB_OUTPUT: file('output'),
    GITHUB_REF: 'refs/heads/main',
    GITHUB_REPOSITORY: 'acme/app',
    GITHUB_RUN_ATTEMPT: '1',
    GITHUB_RUN_ID: '55',
    GITHUB_SHA: 'c0ffee12'.repeat(5),
    GITHUB_STEP_SUMMARY: file('summary'),
    GITHUB_WORKFLOW_REF: 'acme/app/.github/workflows/ci.yml@refs/heads/main',
    GITHUB_WORKSPACE: workspace.dir,
    RUNNER_TEMP: `${workspace.dir}-temp`,
  };
  fs.mkdirSync(runner.RUNNER_TEMP, { recursive: true });
  // Without this flag, V8 spends a sixth of a short run optimising the WebAssembly of undici's HTTP parser.
  const [program, ...args] = argv ?? [process.execPath, '--liftoff-only', programPath('action')];
  const workflow = env?.GITHUB_WORKFLOW_REF ?? runner.GITHUB_WORKFLOW_REF;
  const variables = { ...runner, ...inputVariables({ graph: 'graph.yml', ...inputs }, workflow), ...env };
  const started = workspace.spawn(program, args, variables);
  const ended = started.then((result) => {
    const commands = commandsIn(result.stdout);
    return {
      ...result,
      commands,
      messages: (command) => commands.filter(({ name }) => name === command).map(({ message }) => message),
      outputs: outputsIn(fs.readFileSync(runner.GITHUB_OUTPUT, 'utf8')),
      summary: fs.readFileSync(runner.GITHUB_STEP_SUMMARY, 'utf8'),
    };
  });
  return Object.assign(ended, { child: started.child, printed: started.printed });
}

export function journalOf({ outputs }) {
  const lines = fs.readFileSync(outputs.journal, 'utf8').split('\n');
  return lines.filter(Boolean).map((line) => JSON.parse(line));
}
