import type { Command } from 'commander';

export function addReview(program: Command): void {
  program
    .command('review')
    .description('Describe a graph for a reviewer, in Markdown.')
    .argument('<file>', 'a graph or a design')
    .addHelpText('after', '\nExample:\n  graphgate review deploy.yml > review.md')
    .action(async (file: string) => (await import('./reviewing.js')).printReview(file));
}
