/** Turns `js/` and the modules in `build/` into the package's files in `dist/`. */

import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import * as esbuild from 'esbuild';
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

const COMMON = {
  absWorkingDir: root,
  bundle: true,
  target: 'es2022',
  logLevel: 'warning',
  plugins: [handBackPoolBuilder],
} satisfies esbuild.BuildOptions;

async function bundleWorker(): Promise<string> {
  const entryPoints = ['js/runtime/worker.ts'];
  await esbuild.build({ ...COMMON, entryPoints, format: 'iife', minify: true, outfile: 'dist/worker.js' });
  return readFileSync(inRoot('dist/worker.js'), 'utf8');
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
  await esbuild.build({ ...COMMON, define, entryPoints: ['js/index.ts'], format: 'esm', outfile: 'dist/index.js' });
}

/** Writes the type declarations. Checking them is left to `npm run lint`. */
export async function declareTypes(): Promise<void> {
  await runPackage('typescript/bin/tsc', ['--project', 'js', '--noCheck']);
}
