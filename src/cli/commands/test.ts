import { disarm } from '../../logs/commands.js';
import { testAll } from '../../scenarios/suite.js';
import { suiteAsJson, suiteAsText } from '../../scenarios/views.js';
import { exitCodes, hasColour, printJson } from '../output.js';

export async function test(paths: string[], { json }: { json?: boolean }): Promise<void> {
  const suite = await testAll(paths);
  if (json) {
    printJson(suiteAsJson(suite));
  } else {
    const text = suiteAsText(suite, hasColour(process.stdout));
    console.log(process.env.GITHUB_ACTIONS ? disarm(text) : text);
  }
  process.exitCode = suite.failed ? exitCodes.unsuccessful : exitCodes.succeeded;
}
