import type { Command } from 'commander';

export function addDiff(program: Command): void {
  program
    .command('diff')
    .description('Say what a change to a graph means, most dangerous first.')
    .argument('<old>', 'the graph before')
    .argument('<new>', 'the graph after')
    .addHelpText('after', '\nExample:\n  graphgate diff <(git show main:deploy.yml) deploy.yml')
    .action(async (old: string, now: string) => (await import('./diffing.js')).printDiff(old, now));
}
