import { ACTION_PLACEHOLDER, reviewWorkflow, type Starter, type StarterFile } from './starter.js';

export function nextSteps({ folder, files, durable, hasOwnWake }: Starter, written: StarterFile[]): string {
  const holding = (text: string) =>
    written.filter((file) => file.text.includes(text)).map(({ path }) => path);
  const graph = files.find(({ path }) => path === `${folder}/graph.yml`)?.text ?? '';
  const commands = graph.match(/(?<=^# +)graphgate .*/gm) ?? [];
  const unnamed = holding(ACTION_PLACEHOLDER);
  const steps = [
    ['Try it here:', `graphgate test ${folder}`, ...commands],
    holding('.build/').length > 0 && ['Add .build/ to .gitignore. The stand-in commands write there.'],
    [`Put your own commands in ${folder}/graph.yml.`],
    unnamed.length > 0 && [
      `Replace ${ACTION_PLACEHOLDER} with graphgate's repository and commit, in:`,
      ...unnamed,
    ],
    durable && [
      'Set the key that encrypts checkpoints, unless the repository has one:',
      'openssl rand -base64 32 | gh secret set GRAPHGATE_CHECKPOINT_KEY',
    ],
    hasOwnWake && [
      'Your wake workflows were kept, and serve this graph too. If they sweep hourly, the current ones cost less:',
      "replace them with those in graphgate's examples/wake/workflows/.",
    ],
    durable &&
      !hasOwnWake && [
        'Merge the wake workflows into the default branch. They work only there.',
        `A gate with "via: review" needs ${reviewWorkflow} too, from graphgate's examples/wake/workflows/.`,
      ],
    ['Open a pull request, which runs the graph.'],
  ].filter((step) => step !== false);
  return ['Next:', ...steps.map((lines, index) => `${index + 1}. ${lines.join('\n     ')}`)].join('\n');
}
