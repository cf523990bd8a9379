/** Turns `www/` into static files. */

import { cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import * as esbuild from 'esbuild';
import { inRoot } from './shell.ts';

/** The page and its workers load the package as it ships, from one place. */
const shippedPackage: esbuild.Plugin = {
  name: 'shipped-package',
  setup(build) {
    build.onResolve({ filter: /^ndlane$/ }, () => ({ path: './ndlane/index.js', external: true }));
  },
};

/** Bundles `www/main.ts` and each `www/*worker.ts` to a `.js` file, beside a copy of what is not TypeScript. */
export async function buildSite(folder = inRoot('build/www')): Promise<string> {
  rmSync(folder, { recursive: true, force: true });
  cpSync(inRoot('www'), folder, { recursive: true, filter: (path) => !path.endsWith('.ts') });
  for (const name of readdirSync(inRoot('dist')).filter((name) => /^(index\.js$|ndlane)/.test(name))) {
    cpSync(inRoot('dist', name), join(folder, 'ndlane', name));
  }
  const entries = readdirSync(inRoot('www')).filter((name) => /^main\.ts$|worker\.ts$/.test(name));
  await esbuild.build({
    entryPoints: entries.map((name) => inRoot('www', name)),
    outdir: folder,
    bundle: true,
    format: 'esm',
    target: 'es2022',
    plugins: [shippedPackage],
  });
  return folder;
}
