import { Document, isSeq, visit } from 'yaml';
import { UserError } from '../../base/errors.js';
import type { JsonObject } from '../../base/json.js';
import { findingsOf } from '../../check/check.js';
import { loadGraph } from '../../graph/load.js';
import { JobImport } from './job.js';
import type { Wiring } from './wiring.js';
import { readJob } from './workflow.js';

/** The graph as YAML, and the notes that head it: what was not carried over, and what the workflow must pass. */
export function importJob(file: string, id: string): { text: string; notes: string[] } {
  const { workflow, job, notes: respellings } = readJob(file, id);
  if (job.steps.every(({ run }) => run === undefined || run === null)) {
    throw new UserError(`job "${id}" of ${file} has no "run" step, and a graph cannot run "uses" steps`);
  }
  const imported = new JobImport(workflow, job);
  const graph = imported.graph(id);
  const notes = [...respellings, ...imported.notes, ...wiringNotes(imported.wiring)].map(oneLine);
  const comments = [oneLine(`Imported from job "${id}" of ${file}.`), ...notes].map((line) => `# ${line}\n`);
  const text = comments.join('') + yamlOf(graph);
  const errors = findingsOf(loadGraph('imported.yml', text)).filter(({ severity }) => severity === 'error');
  if (errors.length > 0) throw new UserError(`job "${id}" of ${file} does not make a valid graph`, errors);
  return { text, notes };
}

const oneLine = (text: string) => text.replace(/[\p{Cc}\s]+/gu, ' ');

/** A job reads these as empty when they are unset, where the action would refuse their null as not given. */
const MAY_BE_UNSET = /^((steps|needs)\.[\w-]+\.outputs\.[\w-]+|runner\.debug)$/i;

function wiringNotes({ inputs, secrets }: Wiring): string[] {
  return [
    ...Array.from(
      inputs.values(),
      ({ name, source }) =>
        `pass in the action's inputs: ${name}: \${{ toJSON(${source}${MAY_BE_UNSET.test(source) ? " || ''" : ''}) }}`,
    ),
    ...Array.from(secrets, ([name, value]) => `set in the action's env, and not empty: ${name}: ${value}`),
  ];
}

function yamlOf(graph: JsonObject): string {
  const document = new Document(graph, { aliasDuplicateObjects: false });
  visit(document, (_, node) => {
    if (isSeq(node)) node.flow = true;
  });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}
