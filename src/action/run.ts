import { LogPrinter } from '../logs/printer.js';
import { findingsAsText } from '../report/findings.js';
import { closingLine } from '../report/narration.js';
import { openGraph, runSession } from '../session/session.js';
import { githubContext } from './github-context.js';
import { graphInputs } from './graph-inputs.js';
import { runSettings } from './settings.js';
import type { Step } from './step.js';

export async function run(step: Step, token: string | undefined): Promise<void> {
  const { redactor } = step;
  const settings = runSettings();
  const { graph, findings } = openGraph(settings.graph, settings.strict);
  const output = process.stdout;
  const printer = new LogPrinter({ output, mode: settings.log, inActions: true, colour: false, redactor });
  if (findings.length > 0) printer.note(findingsAsText(findings, false));
  step.annotations.findings(findings);

  const { record } = await runSession({
    graph,
    inputs: graphInputs(settings.inputs, graph.inputs),
    runId: step.runId,
    concurrency: settings.concurrency,
    github: githubContext(process.env),
    token,
    redactor,
    printer,
    onEvent: (event) => step.events.push(event),
  });
  printer.note(closingLine(record));
  await printer.flushed();
  step.ended(graph, record);
}
