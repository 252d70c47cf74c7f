// Findings as the lines that GitHub's runner turns into annotations.
import path from 'node:path';
import type { Finding } from '../../base/diagnostics.js';
import { disarmBrackets } from '../../logs/commands.js';
import { printable } from './findings.js';
import { gravestFirst } from './validation.js';

const commands = { error: 'error', warning: 'warning', note: 'notice' };

function escapedData(text: string): string {
  return disarmBrackets(text).replaceAll('%', '%25').split('\n').map(printable).join('%0A');
}

function escapedProperty(value: string | number): string {
  return escapedData(String(value)).replace(/[:,]/g, encodeURIComponent);
}

/** Files are named from `root`, the top of the repository. */
export function findingsAsCommands(findings: readonly Finding[], root: string): string[] {
  return gravestFirst(findings).map(({ file, line, column, length, severity, rule, message, fix }) => {
    const properties = Object.entries({
      file: path.relative(root, file).replaceAll(path.sep, '/'),
      line,
      endLine: line,
      col: column,
      endColumn: column + length - 1,
      title: rule,
    }).map(([name, value]) => `${name}=${escapedProperty(value)}`);
    const text = escapedData(fix ? `${message}\n${fix}` : message);
    return `::${commands[severity]} ${properties.join(',')}::${text}`;
  });
}
