import fs from 'node:fs';
import Module from 'node:module';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import type { ScriptRequest } from '../runners/script-command.js';

export type Script = (names: Record<string, unknown>) => unknown;

const NAMES = 'state, nodes, inputs, item, require, core, exec, github, context';
/** Shares the code's first line, to keep its line numbers. Two functions, so that it can declare the names anew. */
const OPENING = `module.exports = ({ ${NAMES} }) => (async () => { `;

/** The name of an inline script in stacks. Its folder is where `require` and `import()` start from. */
export function inlineFileName({ workspace, node }: ScriptRequest): string {
  return path.join(workspace, `[script ${node}]`);
}

export async function loadScript(request: ScriptRequest): Promise<Script> {
  const { source, workspace } = request;
  if ('code' in source) return compile(source.code, inlineFileName(request));

  const file = path.resolve(workspace, source.file);
  if (!fs.existsSync(file)) throw new Error(`the script file ${source.file} does not exist`);
  const loaded = (await import(/* webpackIgnore: true */ pathToFileURL(file).href)) as { default?: unknown };
  // An ES module that was compiled to CommonJS has its default export one level down.
  const exported = [loaded.default, (loaded.default as typeof loaded | undefined)?.default];
  const script = exported.find((value) => typeof value === 'function');
  if (!script) throw new Error(`the default export of ${source.file} is not a function`);
  return script as Script;
}

/** As a CommonJS module, since on Node 20 `import()` in code from `vm` needs an experimental option. */
function compile(code: string, fileName: string): Script {
  const holder = new Module(fileName) as Module & { _compile(code: string, fileName: string): void };
  try {
    holder._compile(`${OPENING}${code}\n})();`, fileName);
  } catch (error) {
    // A syntax error quotes its line, with a caret beneath.
    if (error instanceof Error && error.stack?.includes(OPENING)) {
      error.stack = error.stack.replace(OPENING, '').replace(' '.repeat(OPENING.length), '');
    }
    throw error;
  }
  return holder.exports as Script;
}
