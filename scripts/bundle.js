// Bundles each program in src/ into the folder of the same name in dist/, or in the folder that is given.
// Every start parses all that it loads, so a program is cut into what it needs at once and chunks for the rest.
import fs from 'node:fs';
import path from 'node:path';
import { minify, transform } from '@swc/core';
import { build, transformSync } from 'esbuild';
import { writeDeclarations } from './declarations.js';
import { describeLicenses } from './licenses.js';
import { root } from './transpile.js';

/** Node starts CommonJS sooner. Only the library has to be a module, since users import it. */
const programs = { cli: 'commonjs', action: 'commonjs', library: 'module', 'script-host': 'commonjs' };
const dist = path.resolve(process.argv[2] ?? path.join(root, 'dist'));

const isOurs = (file) => file.startsWith(path.join(root, 'src'));

const common = {
  absWorkingDir: root,
  bundle: true,
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  // Paths end up in the output, which must be the same wherever node_modules really is.
  preserveSymlinks: true,
  legalComments: 'none',
  metafile: true,
  write: false,
  logLevel: 'error',
};

/**
 * esbuild makes a chunk for each set of entry points that share code, which would cut a start into dozens of files.
 * If every lazy module is said to need the whole start, which has run by then anyway, the start stays in one.
 */
function startInOneChunk(entry) {
  return {
    name: 'start-in-one-chunk',
    setup({ onResolve, onLoad }) {
      onResolve({ filter: /^\./ }, ({ path: name, kind, importer, resolveDir }) => {
        if (kind !== 'dynamic-import' || !isOurs(importer)) return undefined;
        const file = path.relative(root, path.join(resolveDir, name)).replaceAll(path.sep, '/');
        return { path: file, namespace: 'lazy' };
      });
      onLoad({ filter: /^/, namespace: 'lazy' }, ({ path: file }) => ({
        contents: `import '${entry}'; export * from './${file}';`,
        resolveDir: root,
      }));
    },
  };
}

const ownPackages = path.join(root, '.build', 'bundle');
fs.rmSync(ownPackages, { recursive: true, force: true });
fs.cpSync(path.join(root, 'node_modules', 'zod'), path.join(ownPackages, 'node_modules', 'zod'), {
  recursive: true,
  dereference: true,
});

/** The SDKs load late and use all of zod. With a copy of its own, our code starts with only the parts it uses. */
const ownZod = {
  name: 'own-zod',
  setup({ onResolve, resolve }) {
    onResolve({ filter: /^zod(\/|$)/ }, ({ path: name, importer, kind }) =>
      isOurs(importer) ? resolve(name, { kind, resolveDir: ownPackages }) : undefined,
    );
  },
};

/** `@actions/core` does not say that its parts can be dropped if unused, and this one brings all of undici. */
const withoutUnusedToolkit = {
  name: 'without-unused-toolkit',
  setup({ onResolve }) {
    onResolve({ filter: /^\.\/oidc-utils\.js$/ }, ({ path: name, resolveDir }) => ({
      path: path.join(resolveDir, name),
      sideEffects: false,
    }));
  },
};

/** Most graphs have no schema. esbuild splits only at `import()`, and checks cannot wait, so ajv is built apart. */
const ajvApart = {
  name: 'ajv-apart',
  setup({ onResolve }) {
    onResolve({ filter: /^\.\/ajv\.cjs$/ }, () => ({ external: true }));
  },
};

const defineRequire =
  "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);";

async function bundle(program, type) {
  const entry = `./src/${program}/index.ts`;
  const isModule = type === 'module';
  const outdir = path.join(dist, program);
  const main = await build({
    ...common,
    entryPoints: [entry],
    outdir,
    format: 'esm',
    splitting: true,
    // The same code as in its build for Node, but as modules, from which what we do not use can be dropped.
    alias: { yaml: './node_modules/yaml/browser/index.js' },
    banner: { js: isModule ? defineRequire : '' },
    // Whoever bundles the library again must get ajv with it.
    plugins: [startInOneChunk(entry), ownZod, withoutUnusedToolkit, ...(isModule ? [] : [ajvApart])],
  });
  const needsAjv = Object.hasOwn(main.metafile.inputs, 'src/graph/lazy-ajv.cjs');
  if (isModule || !needsAjv) return [main];
  const beside = (source, name, more) =>
    build({ ...common, entryPoints: [source], outfile: path.join(outdir, name), ...more });
  const ajv = await beside('./src/graph/ajv.cjs', 'ajv.cjs', { format: 'cjs' });
  if (program !== 'cli') return [main, ajv];
  // The launcher comes last, and so takes the place of the index.js that only requires the start.
  const [start] = Object.entries(main.metafile.outputs).find(([, { inputs }]) => entry.slice(2) in inputs);
  const define = { START_CHUNK: JSON.stringify(path.basename(start)) };
  return [main, ajv, await beside('./src/cli/launch.ts', 'index.js', { format: 'esm', define })];
}

/** esbuild's own conversion would copy all the exports of a built-in module for each file that imports it. */
async function toCommonJs(code) {
  const module = { type: 'commonjs', importInterop: 'node' };
  return (await transform(code, { swcrc: false, jsc: { target: 'es2023' }, module })).code;
}

/** esbuild's own minifier can keep names in stack traces only by setting each as the program runs. */
async function minified(code) {
  const names = { keep_classnames: true, keep_fnames: true };
  // esbuild turns a class into a variable, from which it then takes its name.
  const reserved = Array.from(code.matchAll(/^var (\w+) = class\b/gm), ([, name]) => name);
  // One character outside Latin-1 would double the size of the text that V8 reads.
  const format = { asciiOnly: true };
  return (
    await minify(code, {
      module: true,
      compress: { defaults: false, unused: true, side_effects: true, ...names },
      mangle: { ...names, reserved },
      format,
    })
  ).code;
}

/** Node prints the line that made an uncaught error, which in a user's program may be one of ours. */
const withShortLines = (code) =>
  transformSync(code, { minifyWhitespace: true, lineLimit: 200, target: 'node20' }).code;

async function writeProgram(program, type) {
  const results = await bundle(program, type);
  const folder = path.join(dist, program);
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder, { recursive: true });
  for (const { path: file, text } of results.flatMap(({ outputFiles }) => outputFiles)) {
    const code =
      type === 'commonjs' ? await minified(await toCommonJs(text)) : withShortLines(await minified(text));
    fs.writeFileSync(file, code);
    if (code.startsWith('#!')) fs.chmodSync(file, 0o755);
  }
  const inputs = results
    .flatMap(({ metafile }) => Object.values(metafile.outputs))
    .flatMap((output) => Object.keys(output.inputs));
  fs.writeFileSync(path.join(folder, 'licenses.txt'), describeLicenses(inputs));
  fs.writeFileSync(path.join(folder, 'package.json'), `${JSON.stringify({ type }, null, 2)}\n`);
}

await Promise.all(Object.entries(programs).map(([program, type]) => writeProgram(program, type)));
writeDeclarations(path.join(root, 'src', 'library', 'index.ts'), path.join(dist, 'library'));
