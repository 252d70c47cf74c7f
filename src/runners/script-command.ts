import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Attempt } from '../engine/ports.js';
import type { ScriptBody } from '../graph/model.js';
import type { AttemptFiles } from './attempt-files.js';
import type { ProcessCommand } from './command.js';

/** What the script host is asked to do. */
export interface ScriptRequest {
  node: string;
  source: ScriptBody['source'];
  /** The folder that modules are resolved from. */
  workspace: string;
  scope: ReturnType<Attempt['scriptScope']>;
  /** Where the host writes why the script failed, or nothing if it returned. No file means that it did neither. */
  verdictFile: string;
}

export function scriptCommand(
  body: ScriptBody,
  attempt: Attempt,
  files: AttemptFiles,
  workspace: string,
): ProcessCommand {
  const requestFile = files.place('request.json');
  const verdictFile = files.place('verdict');
  const request: ScriptRequest = {
    node: attempt.node.id,
    source: body.source,
    workspace,
    scope: attempt.scriptScope(),
    verdictFile,
  };
  fs.writeFileSync(requestFile, JSON.stringify(request));
  return {
    program: process.execPath,
    args: [programBeside(import.meta.url, 'script-host'), requestFile],
    failureAt(exitCode) {
      if (!fs.existsSync(verdictFile)) return `exited with code ${exitCode} before the script returned`;
      return (
        fs.readFileSync(verdictFile, 'utf8') || (exitCode === 0 ? undefined : `exited with code ${exitCode}`)
      );
    },
  };
}

/** A function of its arguments, so that the bundler cannot work the path out and copy the file as an asset. */
function programBeside(moduleUrl: string, name: string): string {
  return path.join(fileURLToPath(moduleUrl), '..', '..', name, 'index.js');
}
