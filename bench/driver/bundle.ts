/** Compiles the contestants' side ahead of time, so that no TypeScript loader runs beside a timed call. */

import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as esbuild from 'esbuild';
import { shippedPackage } from '../../scripts/lib/bundle.ts';
import { inRoot } from '../../scripts/lib/shell.ts';

/** The package as it ships, which is never bundled. */
export const PACKAGE_URL = pathToFileURL(inRoot('dist/index.js')).href;

/** Writes `contestant/<entry>.ts` into `folder`, and returns its path. */
export async function bundleContestant(entry: 'node' | 'page', folder: string): Promise<string> {
  const path = entry === 'node' ? PACKAGE_URL : '/dist/index.js';
  await esbuild.build({
    entryPoints: [inRoot(`bench/contestant/${entry}.ts`)],
    outdir: folder,
    bundle: true,
    splitting: true,
    format: 'esm',
    logLevel: 'error',
    plugins: [shippedPackage(path)],
    ...(entry === 'node'
      ? { platform: 'node', packages: 'external' }
      : { platform: 'browser', external: ['node:*'], alias: { 'onnxruntime-web': 'onnxruntime-web/wasm' } }),
    absWorkingDir: inRoot('bench'),
  });
  return join(folder, `${entry}.js`);
}
