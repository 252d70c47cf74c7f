import type { Command } from 'commander';
import type { ExplainOptions } from './explain.js';
import { defaultStateDir } from './next-steps.js';
import type { StatsOptions } from './stats.js';

export function addHistory(program: Command): void {
  program
    .command('explain')
    .description('Trace why a node ran, or why it did not.')
    .argument('<node>', "a node's id, or an item such as deploy[2]")
    .option('--state-dir <folder>', 'where runs are kept', defaultStateDir)
    .option('--run <id>', 'which run (default: the newest)')
    .addHelpText('after', '\nExample:\n  graphgate explain deploy')
    .action(async (node: string, options: ExplainOptions) =>
      (await import('./explain.js')).explain(node, options),
    );
  program
    .command('stats')
    .description('Show what past runs took, and where they failed.')
    .argument('[journal...]', 'journal files (default: the local runs)')
    .option('--state-dir <folder>', 'where runs are kept', defaultStateDir)
    .option('--json', 'print it as JSON')
    .addHelpText('after', '\nExample:\n  graphgate stats journals/*.jsonl')
    .action(async (files: string[], options: StatsOptions) =>
      (await import('./stats.js')).stats(files, options),
    );
}
