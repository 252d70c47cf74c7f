import { randomBytes } from 'node:crypto';
import { type Command, Option } from 'commander';
import { runDocument } from '../report/document.js';
import { findingsAsText } from '../report/findings.js';
import { closingLine } from '../report/narration.js';
import { Redactor } from '../secrets/redactor.js';
import { openGraph, runSession } from '../session/session.js';
import { type Pairs, addPair, positiveInteger } from './arguments.js';
import {
  type DecisionOptions,
  decisionsFromFlags,
  refuseUndecided,
  withDecisionOptions,
} from './decisions.js';
import { openDisplay } from './display.js';
import { gitContext } from './git-context.js';
import { LocalController } from './local-controller.js';
import { exitCodes, hasColour, printJson } from './output.js';
import { Prompt } from './prompt.js';

interface RunOptions extends DecisionOptions {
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

  const decisions = decisionsFromFlags(graph, options);
  const canPrompt = process.stdin.isTTY && process.stderr.isTTY && !options.suspend;
  if (!canPrompt && !options.suspend) refuseUndecided(graph, decisions);

  const redactor = new Redactor();
  const display = await openDisplay(options, redactor);
  const prompt = canPrompt ? new Prompt(graph, display) : undefined;
  const controller = new LocalController(prompt);
  for (const decision of decisions) controller.queue.post(decision);

  const { record, signal } = await runSession({
    graph,
    inputs: Object.fromEntries(options.input ?? []),
    runId: newRunId(),
    concurrency: options.concurrency,
    github: gitContext(graph),
    controller,
    redactor,
    printer: display.printer,
    onEvent: (event, current) => display.follow(event, current),
  }).finally(() => {
    controller.queue.close();
    prompt?.close();
    display.close();
  });

  display.printer.note(closingLine(record));
  if (options.json) printJson(runDocument(record, redactor));
  const { status } = record;
  process.exitCode =
    exitCodes[signal ?? (status === 'succeeded' || status === 'suspended' ? status : 'unsuccessful')];
}

export function addRun(program: Command): void {
  withDecisionOptions(program.command('run'))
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
