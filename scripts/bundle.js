// Bundles each program in src/ into the folder of the same name in dist/.
import fs from 'node:fs';
import path from 'node:path';
import { minifySync } from '@swc/core';
import ncc from '@vercel/ncc';
import { writeDeclarations } from './declarations.js';
import { withEagerModules } from './eager-modules.js';
import { root, transpile } from './transpile.js';

const programs = ['cli', 'action', 'library', 'script-host'];
const transpiled = path.join(root, '.build', 'bundle');
transpile(transpiled);
// The model SDK loads late and uses all of zod. With a copy of its own, our code starts with only the parts it uses.
fs.cpSync(path.join(root, 'node_modules', 'zod'), path.join(transpiled, 'node_modules', 'zod'), {
  recursive: true,
});

/** ncc's own minifier keeps the unused exports of libraries, which every start would then parse and run. */
function minified(source) {
  const names = { keep_classnames: true, keep_fnames: true };
  const compress = { defaults: false, unused: true, side_effects: true, ...names };
  // One character outside Latin-1 would double the size of the text that V8 reads.
  const format = { asciiOnly: true };
  return minifySync(source.toString(), { module: true, compress, mangle: names, format }).code;
}

for (const program of programs) {
  const entry = path.join(transpiled, program, 'index.js');
  const { code, assets } = await ncc(entry, {
    cache: false,
    quiet: true,
    license: 'licenses.txt',
  });
  const folder = path.join(root, 'dist', program);
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, 'index.js'), withEagerModules(minified(code)), {
    mode: code.startsWith('#!') ? 0o755 : 0o644,
  });
  for (const [name, { source }] of Object.entries(assets))
    fs.writeFileSync(path.join(folder, name), name.endsWith('.js') ? minified(source) : source);
}

writeDeclarations(path.join(root, 'src', 'library', 'index.ts'), path.join(root, 'dist', 'library'));
