import type { Command } from 'commander';

export function addDiagram(program: Command): void {
  program
    .command('diagram')
    .description('Print a graph as a Mermaid flowchart.')
    .argument('<file>', 'the graph, in YAML or JSON')
    .addHelpText('after', '\nExample:\n  graphgate diagram release.yml > release.mmd')
    .action(async (file: string) => (await import('./drawing.js')).draw(file));
}
