// Bundles each program in src/ into the folder of the same name in dist/.
import fs from 'node:fs';
import path from 'node:path';
import ncc from '@vercel/ncc';
import { writeDeclarations } from './declarations.js';
import { root, transpile } from './transpile.js';

const programs = ['cli', 'action', 'library', 'script-host'];
const transpiled = path.join(root, '.build', 'bundle');
transpile(transpiled);

for (const program of programs) {
  const entry = path.join(transpiled, program, 'index.js');
  const { code, assets } = await ncc(entry, {
    cache: false,
    quiet: true,
    minify: true,
    license: 'licenses.txt',
  });
  const folder = path.join(root, 'dist', program);
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, 'index.js'), code, { mode: code.startsWith('#!') ? 0o755 : 0o644 });
  for (const [name, { source }] of Object.entries(assets)) fs.writeFileSync(path.join(folder, name), source);
}

writeDeclarations(path.join(root, 'src', 'library', 'index.ts'), path.join(root, 'dist', 'library'));
