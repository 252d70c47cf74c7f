import { testAll } from '../tools/scenarios/suite.js';
import { findingsIn, suiteAsText, suiteSummary } from '../tools/scenarios/views.js';
import { targetsInput } from './settings.js';
import type { ActionStep } from './step.js';

export async function test(step: ActionStep): Promise<void> {
  const suite = await testAll(targetsInput('test'));
  step.print(suiteAsText(suite, false));
  step.annotations.findings(findingsIn(suite));

  const total = suite.coverage.reduce((sum, graph) => sum + graph.total, 0);
  const missed = suite.coverage.reduce((sum, graph) => sum + graph.missed.length, 0);
  const outputs = { ...suite.counts, covered: total - missed, total };
  step.reported({ failed: suite.failed, summary: suiteSummary(suite, step.redactor), outputs });
}
