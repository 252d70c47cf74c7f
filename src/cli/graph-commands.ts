// The options of the commands that work on a graph file. Each command's own code loads only when it is used.
import { type Command, Option } from 'commander';
import { patterns } from '../tools/init/patterns.js';

const formats = ['text', 'json', 'sarif', 'github'] as const;

export interface ValidateOptions {
  strict?: boolean;
  format: (typeof formats)[number];
}

function addValidate(program: Command): void {
  program
    .command('validate')
    .description('Check graphs without running anything.')
    .argument('<path...>', 'graph or scenario files, folders or globs; !pattern leaves files out')
    .option('--strict', 'fail on warnings too')
    .addOption(new Option('--format <format>', 'how to print findings').choices(formats).default('text'))
    .addHelpText('after', '\nExample:\n  graphgate validate --strict .github/graphs')
    .action(async (paths: string[], options: ValidateOptions) =>
      (await import('./commands/validate.js')).validate(paths, options),
    );
}

function addTest(program: Command): void {
  program
    .command('test')
    .description('Run scenario files against stubbed nodes.')
    .argument(
      '<path...>',
      'scenario files (NAME.test.yml), their graphs, folders or globs; !pattern leaves files out',
    )
    .option('--json', 'print the results as JSON')
    .addHelpText('after', '\nExample:\n  graphgate test release.test.yml')
    .action(async (paths: string[], options: { json?: boolean }) =>
      (await import('./commands/test.js')).test(paths, options),
    );
}

function addStarters(program: Command): void {
  program
    .command('init')
    .description('Write a starter graph, its scenarios and its workflows.')
    .argument('[pattern]', [...patterns.keys()].join(', '), 'approval')
    .option('--action <owner/repo@ref>', 'where the workflows take graphgate from')
    .addHelpText('after', '\nExample:\n  graphgate init review-loop')
    .action(async (pattern: string, { action }: { action?: string }) =>
      (await import('./commands/init.js')).init(pattern, action),
    );
  program
    .command('import')
    .description("Print a workflow job's run steps as a graph.")
    .argument('<workflow>', 'a GitHub workflow file')
    .requiredOption('--job <id>', 'the job to import')
    .addHelpText('after', '\nExample:\n  graphgate import .github/workflows/ci.yml --job test > test.yml')
    .action(async (file: string, { job }: { job: string }) =>
      (await import('./commands/import.js')).printImport(file, job),
    );
}

function addDiagram(program: Command): void {
  program
    .command('diagram')
    .description('Print a graph as a Mermaid flowchart.')
    .argument('<file>', 'the graph, in YAML or JSON')
    .addHelpText('after', '\nExample:\n  graphgate diagram release.yml > release.mmd')
    .action(async (file: string) => (await import('./commands/diagram.js')).printDiagram(file));
}

function addReview(program: Command): void {
  program
    .command('review')
    .description('Describe a graph for a reviewer, in Markdown.')
    .argument('<file>', 'a graph or a design')
    .addHelpText('after', '\nExample:\n  graphgate review deploy.yml > review.md')
    .action(async (file: string) => (await import('./commands/review.js')).printReview(file));
}

function addDiff(program: Command): void {
  program
    .command('diff')
    .description('Say what a change to a graph means, most dangerous first.')
    .argument('<old>', 'the graph before')
    .argument('<new>', 'the graph after')
    .addHelpText('after', '\nExample:\n  graphgate diff <(git show main:deploy.yml) deploy.yml')
    .action(async (old: string, now: string) => (await import('./commands/diff.js')).printDiff(old, now));
}

export function addGraphCommands(program: Command): void {
  for (const add of [addValidate, addTest, addStarters, addDiagram, addReview, addDiff]) add(program);
}
