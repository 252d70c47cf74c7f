import { testAll } from '../../tools/scenarios/suite.js';
import { suiteAsJson, suiteAsText } from '../../tools/scenarios/views.js';
import { exitCodes, hasColour, printJson, printText } from '../output.js';

export async function test(paths: string[], { json }: { json?: boolean }): Promise<void> {
  const suite = await testAll(paths);
  if (json) printJson(suiteAsJson(suite));
  else printText(suiteAsText(suite, hasColour(process.stdout)));
  process.exitCode = suite.failed ? exitCodes.unsuccessful : exitCodes.succeeded;
}
