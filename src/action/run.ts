import { LogPrinter } from '../logs/printer.js';
import { findingsAsText } from '../report/findings.js';
import { closingLine } from '../report/narration.js';
import { openGraph, runSession, type SessionResult } from '../session/session.js';
import { controllerFor } from './controller.js';
import { githubContext } from './github-context.js';
import { graphInputs } from './graph-inputs.js';
import { runSettings } from './settings.js';
import type { Step } from './step.js';

/** The runner kills a cancelled step 10 s after its signal, and the nodes may have used most of that. */
const closingTime = { usual: 30_000, cancelled: 2500 };

export async function run(step: Step, token: string | undefined): Promise<void> {
  const { redactor } = step;
  const settings = runSettings();
  const { graph, findings } = openGraph(settings.graph, settings.strict);
  const output = process.stdout;
  const printer = new LogPrinter({ output, mode: settings.log, inActions: true, colour: false, redactor });
  if (findings.length > 0) printer.note(findingsAsText(findings, false));
  step.annotations.findings(findings);

  const github = githubContext(process.env);
  const controller = await controllerFor(graph, { step, settings, github, token, printer });
  let result: SessionResult | undefined;
  try {
    const session = await runSession({
      graph,
      inputs: graphInputs(settings.inputs, graph.inputs),
      runId: step.runId,
      concurrency: settings.concurrency,
      github,
      token,
      controller,
      redactor,
      printer,
      onEvent(event, record) {
        step.events.push(event);
        controller?.observe(event, record);
      },
    });
    printer.note(closingLine(session.record));
    await printer.flushed();
    step.ended(graph, session.record);
    result = session;
  } finally {
    const timeLimit = result?.signal ? closingTime.cancelled : closingTime.usual;
    await controller?.close(result?.record.status ?? 'failed', result?.record.reason, timeLimit);
  }
}
