/** `npm run lint [-- js|rust]` checks formatting, lints and types. `npm run format` mends what it can. */

import { existsSync } from 'node:fs';
import { build } from './lib/build.ts';
import { inRoot, installPackages, main, run, runPackage } from './lib/shell.ts';
import { nativeEnv, rustPath, targetFolder, WASM_TARGET } from './lib/toolchain.ts';
import { builtWasm, SIMD } from './lib/wasm.ts';

async function lintJs(): Promise<void> {
  await runPackage('@biomejs/biome/bin/biome', ['check', '--error-on-warnings']);
  // The sources use the types of the wasm's exports, of the package itself, and of the benchmark's peers.
  await build(existsSync(builtWasm('threaded')) ? { js: true } : { quick: true });
  await installPackages('bench');
  for (const project of ['.', 'bench']) await runPackage('typescript/bin/tsc', ['--project', inRoot(project)]);
}

async function lintRust(): Promise<void> {
  const clippy = ['clippy', '--quiet', '--all-targets'];
  const strictly = ['--', '-D', 'warnings'];
  await run('cargo', ['fmt', '--check'], { env: await nativeEnv() });
  await run('cargo', [...clippy, ...strictly], { env: await nativeEnv() });
  const wasm = ['--features=bindings', `--target=${WASM_TARGET}`, `--target-dir=${targetFolder('wasm-dev')}`];
  await run('cargo', [...clippy, ...wasm, ...strictly], {
    env: { RUSTFLAGS: SIMD, PATH: await rustPath() },
  });
}

await main(async () => {
  const [only] = process.argv.slice(2);
  if (only !== 'rust') await lintJs();
  if (only !== 'js') await lintRust();
});
