import { type Command, Option } from 'commander';
import { findingsOf } from '../check/check.js';
import type { Finding } from '../graph/finding.js';
import { loadGraphFile } from '../graph/load.js';
import { findingsAsJson, findingsAsText } from '../report/findings.js';
import { exitCodes, hasColour, printJson } from './output.js';

interface Options {
  strict?: boolean;
  format: 'text' | 'json';
}

export function addValidate(program: Command): void {
  program
    .command('validate')
    .description('Check graphs without running anything.')
    .argument('<path...>', 'graph files')
    .option('--strict', 'fail on warnings too')
    .addOption(
      new Option('--format <format>', 'how to print findings').choices(['text', 'json']).default('text'),
    )
    .action(validate);
}

function validate(paths: string[], { strict, format }: Options): void {
  const files = [...new Set(paths)];
  const findings = files.flatMap((file) => findingsOf(loadGraphFile(file)));
  if (format === 'json') {
    printJson(findingsAsJson(findings));
  } else {
    if (findings.length > 0) console.log(`${findingsAsText(findings, hasColour(process.stdout))}\n`);
    console.log(`Checked ${counted(files.length, 'file')}: ${tallyOf(findings)}.`);
  }
  const failed = findings.some(({ severity }) => severity === 'error' || (strict && severity === 'warning'));
  process.exitCode = failed ? exitCodes.unsuccessful : exitCodes.succeeded;
}

function tallyOf(findings: readonly Finding[]): string {
  const counts = ['error', 'warning', 'note'].flatMap((kind) => {
    const { length } = findings.filter(({ severity }) => severity === kind);
    return length > 0 ? counted(length, kind) : [];
  });
  return counts.join(', ') || 'no findings';
}

function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}
