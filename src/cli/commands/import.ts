import { importJob } from '../../starters/import/graph-text.js';

export function printImport(file: string, job: string): void {
  const { text, notes } = importJob(file, job);
  process.stdout.write(text);
  for (const note of notes) console.error(`graphgate: ${note}`);
}
