import fs from 'node:fs';
import { getMultilineInput, setOutput } from '@actions/core';
import { Refusal } from '../graph/refusal.js';
import { disarm } from '../logs/commands.js';
import { testAll } from '../scenarios/suite.js';
import { findingsIn, suiteAsText, suiteSummary } from '../scenarios/views.js';
import type { Step } from './step.js';

export async function test({ annotations, redactor, runId }: Step): Promise<void> {
  const targets = getMultilineInput('graph').filter(Boolean);
  if (targets.length === 0) {
    throw new Refusal('To test, the action needs "graph" under "with:": paths or globs, one a line.');
  }
  const suite = await testAll(targets);

  console.log(disarm(redactor.text(suiteAsText(suite, false))));
  annotations.findings(findingsIn(suite));
  const summaryFile = process.env.GITHUB_STEP_SUMMARY;
  if (summaryFile) fs.writeFileSync(summaryFile, suiteSummary(suite, redactor));

  const total = suite.coverage.reduce((sum, graph) => sum + graph.total, 0);
  const missed = suite.coverage.reduce((sum, graph) => sum + graph.missed.length, 0);
  const counts = JSON.stringify({ ...suite.counts, covered: total - missed, total });
  const outputs = { outputs: counts, approvals: '{}', waiting: '[]', 'run-id': runId, journal: '' };
  for (const [name, value] of Object.entries(outputs)) setOutput(name, value);
  setOutput('status', suite.failed ? 'failed' : 'succeeded');
  process.exitCode = suite.failed ? 1 : 0;
}
