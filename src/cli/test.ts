import type { Command } from 'commander';

export function addTest(program: Command): void {
  program
    .command('test')
    .description('Run scenario files against stubbed nodes.')
    .argument('<path...>', 'scenario files (NAME.test.yml), their graphs, folders or globs')
    .option('--json', 'print the results as JSON')
    .addHelpText('after', '\nExample:\n  graphgate test release.test.yml')
    .action(async (paths: string[], options: { json?: boolean }) =>
      (await import('./testing.js')).test(paths, options),
    );
}
