import { RunFolder } from '../../checkpoint/local/run-folder.js';
import { explanation } from '../../report/history/explain.js';
import { Redactor } from '../../secrets/redactor.js';
import { learnSecrets } from '../../session/resuming.js';
import { printText } from '../output.js';

export interface ExplainOptions {
  stateDir: string;
  run?: string;
}

export async function explain(node: string, { stateDir, run }: ExplainOptions): Promise<void> {
  const { events } = await RunFolder.find(stateDir, run).readJournal();
  const redactor = new Redactor();
  learnSecrets(events, redactor);
  printText(explanation(events, node, redactor));
}
