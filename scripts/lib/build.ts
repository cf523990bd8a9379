/** The whole build, from the sources to `dist/`. */

import { rmSync } from 'node:fs';
import { bundle, declareTypes } from './bundle.ts';
import { inRoot } from './shell.ts';
import { buildWasm, type WasmOptions } from './wasm.ts';

export interface BuildOptions extends WasmOptions {
  /** Leaves out the module for hosts without shared memory. */
  threadedOnly?: boolean;
  /** Keeps the wasm of the last build. */
  js?: boolean;
}

export async function build(options: BuildOptions = {}): Promise<void> {
  if (!options.js) {
    const both = !options.quick && !options.threadedOnly;
    if (!both) rmSync(inRoot('build/unshared'), { recursive: true, force: true });
    // Linking and wasm-opt each use one core.
    await Promise.all([buildWasm('threaded', options), both && buildWasm('unshared', options)]);
  }
  await bundle();
  await declareTypes();
}
