import { randomBytes } from 'node:crypto';
import { type Command, Option } from 'commander';
import { LogPrinter } from '../logs/printer.js';
import { runDocument } from '../report/document.js';
import { findingsAsText } from '../report/findings.js';
import { closingLine } from '../report/narration.js';
import { Redactor } from '../secrets/redactor.js';
import { openGraph, runSession } from '../session/session.js';
import { type Pairs, addPair, positiveInteger } from './arguments.js';
import { gitContext } from './git-context.js';
import { exitCodes, hasColour, printJson } from './output.js';

interface RunOptions {
  input?: Pairs;
  concurrency?: number;
  log: 'live' | 'grouped';
  strict?: boolean;
  json?: boolean;
}

/** Sorts by the time that the run began. */
function newRunId(): string {
  const stamp = new Date()
    .toISOString()
    .replace(/[-:.Z]/g, '')
    .replace('T', '-');
  return `${stamp}-${randomBytes(2).toString('hex')}`;
}

async function run(file: string, options: RunOptions): Promise<void> {
  const { graph, findings } = openGraph(file, options.strict ?? false);
  if (findings.length > 0) console.error(findingsAsText(findings, hasColour(process.stderr)));

  const stream = options.json ? process.stderr : process.stdout;
  const inActions = process.env.GITHUB_ACTIONS === 'true';
  const isLive = stream.isTTY && !inActions && process.env.TERM !== 'dumb';
  const progress = isLive ? new (await import('./progress.js')).Progress(stream) : undefined;
  const redactor = new Redactor();
  const output = progress?.output ?? stream;
  const printer = new LogPrinter({
    output,
    mode: options.log,
    inActions,
    colour: hasColour(stream),
    redactor,
  });

  const { record, signal } = await runSession({
    graph,
    inputs: Object.fromEntries(options.input ?? []),
    runId: newRunId(),
    concurrency: options.concurrency,
    github: gitContext(graph),
    redactor,
    printer,
    onEvent: (event, current) => progress?.follow(event, current),
  }).finally(() => progress?.close());

  printer.note(closingLine(record));
  if (options.json) printJson(runDocument(record, redactor));
  process.exitCode = exitCodes[signal ?? (record.status === 'succeeded' ? 'succeeded' : 'unsuccessful')];
}

export function addRun(program: Command): void {
  program
    .command('run')
    .description('Check a graph, then run it.')
    .argument('<file>', 'the graph, in YAML or JSON')
    .option('--input <name=value>', 'set an input (repeatable)', addPair)
    .option('--concurrency <n>', 'how many nodes may run at once', positiveInteger)
    .addOption(new Option('--log <mode>', 'how logs are shown').choices(['live', 'grouped']).default('live'))
    .option('--strict', 'refuse a graph that has warnings')
    .option('--json', 'print the result as JSON, and logs on stderr')
    .addHelpText('after', '\nExample:\n  graphgate run release.yml --input target=staging')
    .action(run);
}
