import fs from 'node:fs';
import path from 'node:path';
import ts from 'typescript';
import { root } from './transpile.js';

function compilerOptions() {
  const { config } = ts.readConfigFile(path.join(root, 'tsconfig.json'), ts.sys.readFile);
  const { options } = ts.convertCompilerOptionsFromJson(config.compilerOptions, root);
  return { ...options, declaration: true, emitDeclarationOnly: true, stripInternal: true };
}

/** Writes the declarations of `entry`, and of what those import, which must all be files beside it. */
export function writeDeclarations(entry, folder) {
  const program = ts.createProgram([entry], compilerOptions());
  const files = new Set([entry]);
  for (const file of files) {
    const { emitSkipped } = program.emit(program.getSourceFile(file), (target, text) => {
      fs.writeFileSync(path.join(folder, path.basename(target)), text);
      for (const { fileName } of ts.preProcessFile(text).importedFiles) {
        if (path.dirname(fileName) !== '.') throw new Error(`The public types of ${file} need ${fileName}`);
        files.add(path.join(path.dirname(entry), fileName.replace(/\.js$/, '.ts')));
      }
    });
    if (emitSkipped) throw new Error(`${file} has no declarations. Run 'npm run typecheck'.`);
  }
}
