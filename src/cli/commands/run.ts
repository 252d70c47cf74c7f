import { revisitsOf } from '../../checkpoint/local/revisits.js';
import { RunFolder } from '../../checkpoint/local/run-folder.js';
import { openGraph } from '../../session/session.js';
import type { Pairs } from '../arguments.js';
import { decisionsFromFlags, gateFields, refuseUndecided } from '../decisions.js';
import { type SessionFlags, canPrompt, runLocally } from '../local-session.js';
import { printFindings } from '../output.js';

export interface RunOptions extends SessionFlags {
  dryRun?: boolean;
  input?: Pairs;
  strict?: boolean;
}

export async function run(file: string, options: RunOptions): Promise<void> {
  const { graph, findings, hash } = openGraph(file, options.strict ?? false);
  printFindings(findings);

  const gates = gateFields(graph);
  const postings = decisionsFromFlags(gates, options);
  if (!canPrompt(options) && !options.suspend) refuseUndecided(gates, postings);

  const folder = RunFolder.fresh(options.stateDir);
  const revisits = revisitsOf(graph).filter(({ node }) => gates.has(node));
  const from = { folder: process.cwd(), gates: [...gates], revisits };
  const inputs = Object.fromEntries(options.input ?? []);
  try {
    await runLocally({ graph, file, hash, inputs, folder, from, postings }, options);
  } finally {
    folder.hold.release();
  }
}
