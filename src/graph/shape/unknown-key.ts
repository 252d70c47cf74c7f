import { nearestName } from '../../base/text.js';

/** What other tools call our keys. */
const synonyms = new Map(
  Object.entries({
    after: ['needs', 'depends_on', 'depends', 'deps', 'dependencies', 'requires'],
    when: ['if', 'condition'],
    nodes: ['jobs', 'steps', 'tasks'],
    run: ['command', 'cmd'],
    working_directory: ['cwd', 'dir', 'workdir'],
    allow_failure: ['continue_on_error'],
    timeout: ['timeout_minutes'],
    retry: ['retries'],
    max_attempts: ['attempts'],
    env: ['environment'],
    enum: ['options', 'choices'],
    approval: ['gate', 'approve'],
    approvers: ['reviewers'],
    minimum: ['min', 'minimum_approvals'],
    description: ['name'],
  }).flatMap(([ours, theirs]) => theirs.map((key) => [key, ours])),
);

export function isFreeKey(key: string): boolean {
  return key.startsWith('x-') || key === '$schema';
}

export function intendedKey(key: string, known: string[]): string | undefined {
  const snakeCase = key.replace(/(?<=[a-z])(?=[A-Z])|-/g, '_').toLowerCase();
  const synonym = synonyms.get(snakeCase);
  return synonym && known.includes(synonym) ? synonym : nearestName(snakeCase, known);
}
