// The commands that start a run or act on one. Only `run` is loaded up front.
import { type Command, Option } from 'commander';
import { addName, addPair, positiveInteger } from './arguments.js';
import type { DecideOptions } from './commands/decide.js';
import { withDecisionOptions } from './decisions.js';
import { defaultStateDir } from './next-steps.js';
import type { ResumeOptions } from './commands/resume.js';
import { type RunOptions, run } from './commands/run.js';
import type { ExplainOptions } from './commands/explain.js';
import type { StatsOptions } from './commands/stats.js';
import type { StatusOptions } from './commands/status.js';

function withStateDir(command: Command): Command {
  return command.option('--state-dir <folder>', 'where runs are kept', defaultStateDir);
}

function aboutRun(command: Command): Command {
  return withStateDir(command).option('--run <id>', 'which run (default: the newest)');
}

function withSessionOptions(command: Command): Command {
  return withDecisionOptions(command)
    .option('--concurrency <n>', 'how many nodes may run at once', positiveInteger)
    .addOption(new Option('--log <mode>', 'log layout').choices(['live', 'grouped']).default('live'))
    .option('--json', 'print the result as JSON, and logs on stderr');
}

function addDecide(program: Command, verb: string, status: 'approved' | 'rejected'): void {
  aboutRun(program.command(verb))
    .description(`Record that a run's gate is ${status}.`)
    .argument('<gate>', "the gate's id")
    .option('--reason <text>', 'say why')
    .option('--field <name=value>', 'give a field that an approval needs (repeatable)', addPair)
    .addHelpText('after', `\nExample:\n  graphgate ${verb} review --reason "read the plan"`)
    .action(async (gate: string, options: DecideOptions) =>
      (await import('./commands/decide.js')).decide({ gate, status }, options),
    );
}

function addHistory(program: Command): void {
  aboutRun(program.command('explain'))
    .description('Trace why a node ran, or why it did not.')
    .argument('<node>', "a node's id, or an item such as deploy[2]")
    .addHelpText('after', '\nExample:\n  graphgate explain deploy')
    .action(async (node: string, options: ExplainOptions) =>
      (await import('./commands/explain.js')).explain(node, options),
    );
  withStateDir(program.command('stats'))
    .description('Show what past runs took, and where they failed.')
    .argument('[journal...]', 'journal files (default: the local runs)')
    .option('--json', 'print it as JSON')
    .addHelpText('after', '\nExample:\n  graphgate stats journals/*.jsonl')
    .action(async (files: string[], options: StatsOptions) =>
      (await import('./commands/stats.js')).stats(files, options),
    );
}

export function addRunCommands(program: Command): void {
  withStateDir(withSessionOptions(program.command('run')))
    .description('Check a graph, then run it.')
    .argument('<file>', 'the graph, in YAML or JSON')
    .option('--input <name=value>', 'set an input (repeatable)', addPair)
    .option('--strict', 'refuse a graph that has warnings')
    .option('--dry-run', 'show what would run, and run nothing')
    .addHelpText('after', '\nExample:\n  graphgate run release.yml --input target=staging')
    .action(async (file: string, options: RunOptions) =>
      options.dryRun ? (await import('./commands/dry-run.js')).dryRun(file, options) : run(file, options),
    );
  addDecide(program, 'approve', 'approved');
  addDecide(program, 'reject', 'rejected');
  aboutRun(withSessionOptions(program.command('resume')))
    .description('Carry on a suspended, failed or crashed run.')
    .option('--retry <node>', 'run a node in doubt again (repeatable)', addName)
    .option('--assume-done <node>', 'count a node in doubt as succeeded (repeatable)', addName)
    .addHelpText('after', '\nExample:\n  graphgate resume --approve review')
    .action(async (options: ResumeOptions) => (await import('./commands/resume.js')).resume(options));
  aboutRun(program.command('status'))
    .description('Show what a run has done, and what it needs.')
    .option('--json', 'print it as JSON')
    .addHelpText('after', '\nExample:\n  graphgate status --json')
    .action(async (options: StatusOptions) => (await import('./commands/status.js')).status(options));
  addHistory(program);
}
