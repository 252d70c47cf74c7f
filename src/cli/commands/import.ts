import { importJob } from '../../tools/import/graph-text.js';
import { printAside } from '../output.js';

export function printImport(file: string, job: string): void {
  const { text, notes } = importJob(file, job);
  process.stdout.write(text);
  for (const note of notes) printAside(`graphgate: ${note}`);
}
