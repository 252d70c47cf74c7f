import type { Command } from 'commander';
import { patterns } from '../starters/patterns.js';

export function addStarters(program: Command): void {
  program
    .command('init')
    .description('Write a starter graph, its scenarios and its workflows.')
    .argument('[pattern]', [...patterns.keys()].join(', '), 'approval')
    .option('--action <owner/repo@ref>', 'where the workflows take graphgate from')
    .addHelpText('after', '\nExample:\n  graphgate init review-loop')
    .action(async (pattern: string, { action }: { action?: string }) =>
      (await import('./init.js')).init(pattern, action),
    );
  program
    .command('import')
    .description("Print a workflow job's run steps as a graph.")
    .argument('<workflow>', 'a GitHub workflow file')
    .requiredOption('--job <id>', 'the job to import')
    .addHelpText('after', '\nExample:\n  graphgate import .github/workflows/ci.yml --job test > test.yml')
    .action(async (file: string, { job }: { job: string }) =>
      (await import('./import.js')).printImport(file, job),
    );
}
