import { findingsAsText } from '../../report/findings/findings.js';
import { mermaid } from '../../report/diagram/mermaid.js';
import { openGraph } from '../../session/session.js';
import { hasColour } from '../output.js';

export function draw(file: string): void {
  const { graph, findings } = openGraph(file, false, { isDryRun: true });
  if (findings.length > 0) console.error(findingsAsText(findings, hasColour(process.stderr)));
  console.log(mermaid(graph));
}
