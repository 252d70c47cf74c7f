import fs from 'node:fs';
import path from 'node:path';
import type { ShellBody } from '../graph/model.js';
import type { AttemptFiles } from './attempt-files.js';
import type { Command } from './command.js';

/** The shells that a workflow's `run` step knows by name, started as it starts them. */
const TEMPLATES = new Map([
  ['bash', 'bash --noprofile --norc -eo pipefail {0}'],
  ['sh', 'sh -e {0}'],
  ['python', 'python {0}'],
  ['pwsh', `pwsh -command ". '{0}'"`],
]);

/** Some programs will run only a file with their own extension. */
const EXTENSIONS = new Map([
  ['bash', '.sh'],
  ['sh', '.sh'],
  ['python', '.py'],
  ['pwsh', '.ps1'],
  ['powershell', '.ps1'],
  ['cmd', '.cmd'],
]);

export function shellCommand(body: ShellBody, files: AttemptFiles, searchPath: string): Command {
  const shell = body.shell ?? 'bash';
  const template = TEMPLATES.get(shell) ?? shell;
  if (!template.includes('{0}')) {
    throw new Error(
      `the shell "${shell}" is not bash, sh, python or pwsh, nor a template such as "${shell} {0}"`,
    );
  }
  const [program = '', ...args] = wordsOf(template);
  const extension = EXTENSIONS.get(path.basename(program, '.exe')) ?? '';
  const script = files.place(`script${extension}`);
  fs.writeFileSync(script, extension === '.ps1' ? strictPowerShell(body.command) : body.command);
  return {
    program: shell === 'python' ? pythonOn(searchPath) : program,
    args: args.map((arg) => arg.replaceAll('{0}', () => script)),
    failureAt: (exitCode) => (exitCode === 0 ? undefined : `exited with code ${exitCode}`),
  };
}

function wordsOf(template: string): string[] {
  const words = template.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}

/** Left alone, PowerShell runs on after an error and forgets a program's exit code. */
function strictPowerShell(command: string): string {
  return `$ErrorActionPreference = 'Stop'\n${command}\nif (Test-Path variable:LASTEXITCODE) { exit $LASTEXITCODE }\n`;
}

/** Hosted runners have `python`, but macOS and Debian have only `python3`. */
function pythonOn(searchPath: string): string {
  const has = (name: string) =>
    searchPath.split(path.delimiter).some((dir) => fs.existsSync(path.join(dir, name)));
  return !has('python') && has('python3') ? 'python3' : 'python';
}
