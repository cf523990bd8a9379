/** Turns `js/` and the modules in `build/` into the package's files in `dist/`. */

import { copyFileSync, cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import * as esbuild from 'esbuild';
import { minify } from 'terser';
import { inRoot, root, runPackage, ScriptError } from './shell.ts';
import { builtWasm } from './wasm.ts';

/** wasm-bindgen-rayon's helper starts workers in browsers only. This one leaves that to `js/runtime/pool.ts`. */
const handBackPoolBuilder: esbuild.Plugin = {
  name: 'hand-back-pool-builder',
  setup(build) {
    build.onLoad({ filter: /workerHelpers\.js$/ }, () => ({
      contents: 'export const startWorkers = (module, memory, builder) => builder;',
    }));
  },
};

/** Leaves `ndlane` out of a bundle, which then loads the package as it ships, from `path`. */
export const shippedPackage = (path: string): esbuild.Plugin => ({
  name: 'shipped-package',
  setup: (build) => build.onResolve({ filter: /^ndlane$/ }, () => ({ path, external: true })),
});

const inlineAssets: esbuild.Plugin = {
  name: 'inline-assets',
  setup(build) {
    build.onResolve({ filter: /^\.\/assets\.js$/ }, () => ({ path: inRoot('js/runtime/assets-inline.ts') }));
  },
};

const COMMON = {
  absWorkingDir: root,
  bundle: true,
  target: 'es2022',
  minify: true,
  // Node prints the line that an uncaught error came from.
  lineLimit: 200,
  logLevel: 'warning',
  // The package as a whole has no side effects, but its modules install methods.
  ignoreAnnotations: true,
  plugins: [handBackPoolBuilder],
} satisfies esbuild.BuildOptions;

async function bundleWorker(): Promise<string> {
  const entryPoints = ['js/runtime/worker.ts'];
  await esbuild.build({ ...COMMON, entryPoints, format: 'iife', outfile: 'dist/ndlane-worker.js' });
  return readFileSync(inRoot('dist/ndlane-worker.js'), 'utf8');
}

/**
 * The bundled `module` with its body inside a function. V8 takes the variables of a function that are set once for
 * constants, and loads and checks those of a module at each use.
 */
function enclosed(module: string): string {
  const end = module.lastIndexOf('export{');
  const exported = new Set(module.slice(end).match(/(?<=[{,]\s*)[\w$]+/g));
  const list = `[${[...exported].join()}]`;
  return `const ndlane=(function(){${module.slice(0, end)}return${list}})(),\n${list}=ndlane;\n${module.slice(end)}`;
}

/** Names variables so that gzip finds more repeats. Nothing is rewritten, as V8 sets the form of the hot functions. */
async function renamed(module: string): Promise<string> {
  const format = { comments: 'all', max_line_len: COMMON.lineLimit } as const;
  const { code } = await minify(module, { module: true, ecma: 2022, compress: false, format });
  if (code === undefined) throw new ScriptError('terser gave no code');
  return code;
}

/** Writes the JavaScript and the wasm. */
export async function bundle(): Promise<void> {
  if (!existsSync(builtWasm('threaded'))) throw new ScriptError('There is no wasm to bundle: run `npm run build`.');
  rmSync(inRoot('dist'), { recursive: true, force: true });
  mkdirSync(inRoot('dist'));
  copyFileSync(builtWasm('threaded'), inRoot('dist/ndlane.wasm'));
  if (existsSync(builtWasm('unshared'))) copyFileSync(builtWasm('unshared'), inRoot('dist/ndlane-unshared.wasm'));

  const { version } = JSON.parse(readFileSync(inRoot('package.json'), 'utf8'));
  const define = { VERSION: JSON.stringify(version), WORKER_SOURCE: JSON.stringify(await bundleWorker()) };
  const WASM_BASE64 = JSON.stringify(readFileSync(builtWasm('threaded'), 'base64'));
  for (const [name, plugins] of Object.entries({ index: COMMON.plugins, inline: [...COMMON.plugins, inlineAssets] })) {
    const library = { ...COMMON, plugins, entryPoints: ['js/index.ts'], define: { ...define, WASM_BASE64 } };
    const { outputFiles } = await esbuild.build({ ...library, format: 'esm', write: false });
    writeFileSync(inRoot(`dist/${name}.js`), await renamed(enclosed(outputFiles[0].text)));
    // For a `require` that cannot load an ES module: Node before 20.19, and Jest.
    await esbuild.build({
      ...library,
      format: 'cjs',
      outfile: `dist/cjs/${name}.js`,
      platform: 'node',
      define: { ...library.define, 'import.meta.url': 'distUrl' },
      banner: { js: `'use strict';\nconst distUrl = require('node:url').pathToFileURL(__dirname).href;` },
    });
  }
  writeFileSync(inRoot('dist/cjs/package.json'), '{ "type": "commonjs" }\n');
}

/** Writes the type declarations, once for each module format. Checking them is left to `npm run lint`. */
export async function declareTypes(): Promise<void> {
  await runPackage('typescript/bin/tsc', ['--project', 'js', '--noCheck']);
  cpSync(inRoot('dist/types'), inRoot('dist/cjs'), { recursive: true });
}
