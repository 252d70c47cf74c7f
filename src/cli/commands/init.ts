import { realpathSync } from 'node:fs';
import path from 'node:path';
import { nextSteps } from '../../tools/init/next-steps.js';
import { starterOf } from '../../tools/init/starter.js';
import { writeNewFiles } from '../../tools/init/writing.js';

export function init(pattern: string, action: string | undefined): void {
  // The bundler would follow a path from import.meta.url, and copy the folder.
  const program = realpathSync(process.argv[1] ?? '');
  const starter = starterOf(path.resolve(path.dirname(program), '../../examples'), pattern, action);
  const written = writeNewFiles(starter.files);
  for (const file of starter.files) console.log(`${written.includes(file) ? 'Wrote' : 'Kept '} ${file.path}`);
  console.log(`\n${nextSteps(starter, written)}`);
}
