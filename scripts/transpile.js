import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { transformFileSync } from '@swc/core';

export const root = fileURLToPath(new URL('..', import.meta.url));
export const swcOptions = { jsc: { parser: { syntax: 'typescript' }, target: 'es2023' } };

/** Writes src/ as JavaScript into `folder`. Types are checked separately, by `npm run typecheck`. */
export function transpile(folder) {
  const src = path.join(root, 'src');
  fs.rmSync(folder, { recursive: true, force: true });
  for (const file of fs.readdirSync(src, { recursive: true }).filter((name) => name.endsWith('.ts'))) {
    const target = path.join(folder, file.replace(/\.ts$/, '.js'));
    fs.mkdirSync(path.dirname(target), { recursive: true });
    fs.writeFileSync(target, transformFileSync(path.join(src, file), swcOptions).code);
  }
  for (const file of fs.readdirSync(src, { recursive: true }).filter((name) => name.endsWith('.cjs'))) {
    fs.copyFileSync(path.join(src, file), path.join(folder, file));
  }
  fs.writeFileSync(path.join(folder, 'package.json'), '{ "type": "module" }\n');
}
