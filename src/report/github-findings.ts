// Findings in the two formats that GitHub reads: workflow commands for annotations, and SARIF 2.1.0 for code scanning.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Finding, Location } from '../base/diagnostics.js';
import { pathInside } from '../base/files.js';
import type { JsonObject } from '../base/json.js';
import { ruleCatalogue } from '../check/catalogue.js';
import { disarmBrackets } from '../logs/commands.js';
import { printable, sortBySeverity } from './findings.js';

const commands = { error: 'error', warning: 'warning', note: 'notice' };

function escapedData(text: string): string {
  return disarmBrackets(text).replaceAll('%', '%25').split('\n').map(printable).join('%0A');
}

function escapedProperty(value: string | number): string {
  return escapedData(String(value)).replace(/[:,]/g, encodeURIComponent);
}

/** Files are named from `root`, the top of the repository. */
export function findingsAsCommands(findings: readonly Finding[], root: string): string[] {
  return sortBySeverity(findings).map(({ file, line, column, length, severity, rule, message, fix }) => {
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

const relatedKept = 100;

/** In a SARIF message, braces mark placeholders and `[text](target)` is a link. */
function sarifMessage(text: string): JsonObject {
  const unlinked = text.includes('](') ? text.replace(/[\\[\]]/g, '\\$&') : text;
  return { text: unlinked.replace(/[{}]/g, '$&$&') };
}

function sarifUri(file: string, root: string): string {
  return pathInside(root, file)?.split('/').map(encodeURIComponent).join('/') ?? pathToFileURL(file).href;
}

function sarifLocation(uri: string, { line, column, length }: Location): JsonObject {
  const region = { startLine: line, startColumn: column, endLine: line, endColumn: column + length };
  return { physicalLocation: { artifactLocation: { uri }, region } };
}

function sarifRule({ rule, severity }: Finding): JsonObject {
  const known = ruleCatalogue[rule];
  const description = sarifMessage(known?.sentence ?? rule);
  return {
    id: rule,
    shortDescription: description,
    fullDescription: description,
    help: sarifMessage(`graphgate's docs/reference/rules.md has an example of ${rule}.`),
    defaultConfiguration: { level: known?.severity ?? severity },
  };
}

/** Files are named from `root`, which code scanning takes to be the top of the repository. */
export function findingsAsSarif(findings: readonly Finding[], root: string): JsonObject {
  const samples = [...new Map(findings.map((finding) => [finding.rule, finding])).values()];
  const results = findings.map((finding) => {
    const { rule, severity, message, fix, related } = finding;
    const uri = sarifUri(finding.file, root);
    const relatedLocations = related?.slice(0, relatedKept).map((other, index) => ({
      id: index + 1,
      ...sarifLocation(uri, other),
      message: sarifMessage(other.message),
    }));
    return {
      ruleId: rule,
      ruleIndex: samples.findIndex((sample) => sample.rule === rule),
      level: severity,
      message: sarifMessage(fix ? `${message}\n${fix}` : message),
      locations: [sarifLocation(uri, finding)],
      ...(relatedLocations && { relatedLocations }),
    };
  });
  const tool = { driver: { name: 'graphgate', rules: samples.map(sarifRule) } };
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [{ tool, columnKind: 'utf16CodeUnits', results }],
  };
}
