import fs from 'node:fs';
import path from 'node:path';
import type { ShellBody } from '../graph/model.js';
import type { AttemptFiles } from './attempt-files.js';
import type { ProcessCommand } from './command.js';
import { windowsShell } from './windows-shell.js';

/** The shells that a workflow's `run` step knows by name, started as it starts them. */
const TEMPLATES = new Map([
  ['bash', 'bash --noprofile --norc -eo pipefail {0}'],
  ['sh', 'sh -e {0}'],
  ['python', 'python {0}'],
  ['pwsh', `pwsh -command ". '{0}'"`],
  ['powershell', `powershell -command ". '{0}'"`],
  ['cmd', 'cmd /D /E:ON /V:OFF /S /C CALL {0}'],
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

export function shellCommand(body: ShellBody, files: AttemptFiles, searchPath: string): ProcessCommand {
  const shell = body.shell ?? 'bash';
  const template = TEMPLATES.get(shell) ?? shell;
  const [program = '', ...args] = wordsOf(template);
  const extension = EXTENSIONS.get(path.basename(program, '.exe')) ?? '';
  const script = files.place(`script${extension}`);
  fs.writeFileSync(script, scriptText(body.command, extension));
  return {
    program: shell === 'python' ? pythonOn(searchPath) : locate(program, searchPath),
    args: args.map((arg) => withScript(arg, script, extension)),
    failureAt: (exitCode) => (exitCode === 0 ? undefined : `exited with code ${exitCode}`),
  };
}

function wordsOf(template: string): string[] {
  const words = template.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'/g, '$1$2'));
}

/** Between PowerShell's single quotes, one in the path is written twice. */
function withScript(arg: string, script: string, extension: string): string {
  const isQuoted = extension === '.ps1' && arg.includes("'{0}'");
  return arg.replaceAll('{0}', () => (isQuoted ? script.replaceAll("'", "''") : script));
}

function scriptText(command: string, extension: string): string {
  // Without a BOM, Windows PowerShell reads a script in the system's code page.
  if (extension === '.ps1') return `\ufeff${strictPowerShell(command)}`;
  return extension === '.cmd' ? `@echo off\n${command}`.replace(/\r?\n/g, '\r\n') : command;
}

function locate(program: string, searchPath: string): string {
  const isPosixShell = program === 'bash' || program === 'sh';
  return process.platform === 'win32' && isPosixShell
    ? windowsShell(program, searchPath.split(path.delimiter))
    : program;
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
