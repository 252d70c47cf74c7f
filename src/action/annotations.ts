import path from 'node:path';
import { type AnnotationProperties, error, notice, warning } from '@actions/core';
import type { Finding, Severity } from '../base/diagnostics.js';
import type { RunEvent } from '../engine/events.js';
import type { RunRecord } from '../engine/record.js';
import type { Graph } from '../graph/model.js';
import { disarmBrackets } from '../logs/commands.js';
import { clipped, someOf } from '../report/markdown.js';
import { describeStandingFailures } from '../report/tally.js';
import type { Redactor } from '../secrets/redactor.js';
import { failureNotes } from './failure-notes.js';

const commands = { error, warning, note: notice };

function suspensionMessage(record: RunRecord): string {
  const awaited = [
    ...record.waiting().map((gate) => `approval at "${gate}"`),
    ...record.unsure().map((id) => `/retry or /assume-done for "${id}", which is in doubt`),
  ];
  const failures = describeStandingFailures(record);
  const state = failures
    ? `Already gone wrong: ${failures}`
    : 'The step fails only to hold back what follows it.';
  return (
    `The run is suspended, waiting for ${someOf(awaited, 10) || 'a decision'}. ${state} ` +
    'After the decision, the wake workflow or the Re-run button resumes it.'
  );
}

/** @actions/core keeps each annotation on one line, so only the syntax that works mid-line needs disarming. */
export class Annotations {
  constructor(private readonly redactor: Redactor) {}

  add(severity: Severity, message: string, properties: AnnotationProperties = {}): void {
    const safe = (text?: string) => text && disarmBrackets(clipped(this.redactor.text(text), 4000));
    const { title, file } = properties;
    commands[severity](safe(message) ?? '', { ...properties, title: safe(title), file: safe(file) });
  }

  findings(findings: readonly Finding[]): void {
    for (const { severity, rule, message, fix, file, line, column, length } of findings) {
      this.add(severity, fix ? `${message}\n${fix}` : message, {
        title: rule,
        file: path.relative(process.cwd(), file).replaceAll(path.sep, '/'),
        startLine: line,
        endLine: line,
        startColumn: column,
        endColumn: column + Math.max(length - 1, 0),
      });
    }
  }

  /** Each failure, and why the run ended if no node was the cause. */
  ending(graph: Graph, record: RunRecord, events: readonly RunEvent[]): void {
    const title = record.name;
    if (record.status === 'suspended') {
      this.add('error', suspensionMessage(record), { title });
    } else if (record.status !== 'succeeded' && record.error?.cause !== 'node') {
      this.add('error', record.reason ?? `The run ended ${record.status}.`, { title });
    }
    for (const { severity, message } of failureNotes(graph, record, events))
      this.add(severity, message, { title });
  }
}
