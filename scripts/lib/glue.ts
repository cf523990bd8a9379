/** Adapts the JavaScript that wasm-bindgen writes for a module. */

import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ScriptError } from './shell.ts';

/** The name of an import, and apart from it the hash that ends it, which gzip cannot shorten. */
const HASHED_NAME = /\b__wbg_(\w+)_[0-9a-f]{16}\b/g;

/** The same for the text of the module and for its glue. */
export const withoutHashes = (text: string): string => text.replace(HASHED_NAME, '$1');

const DECLARATIONS = `
export const glue: {
  /** The least size of the module's memory, which no JS API reveals. */
  readonly initialPages: number;
  imports(memory: WebAssembly.Memory): WebAssembly.Imports;
  /** Has the glue use \`instance\`, and starts that. */
  start(instance: WebAssembly.Instance, module: WebAssembly.Module, stackBytes?: number): InitOutput;
};
`;

/**
 * Exports the steps of loading as `glue`. The loaders around them can then be left out of the download, as
 * `js/runtime/load.ts` fetches and compiles the module itself.
 */
export function exportSteps(folder: string): void {
  const file = join(folder, 'ndlane.js');
  const pages = /new WebAssembly\.Memory\(\{\s*initial:\s*(\d+)/.exec(readFileSync(file, 'utf8'));
  if (!pages) throw new ScriptError("wasm-bindgen's glue does not give the size of the memory");
  const steps = `initialPages: ${pages[1]}, imports: __wbg_get_imports, start: __wbg_finalize_init`;
  appendFileSync(file, `\nexport const glue = { ${steps} };\n`);
  appendFileSync(join(folder, 'ndlane.d.ts'), DECLARATIONS);
}

/** Has the glue offer its imports under the names that {@link withoutHashes} gives. */
export function renameImports(folder: string): void {
  const file = join(folder, 'ndlane.js');
  const text = readFileSync(file, 'utf8');
  const names = [...new Set(text.match(HASHED_NAME))].map(withoutHashes);
  if (new Set(names).size < names.length) throw new ScriptError('two imports differ only in their hashes');
  writeFileSync(file, withoutHashes(text));
}
