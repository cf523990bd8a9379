/** Where the package's other files are. Bundlers recognise these exact expressions, and copy the files. */

export function defaultWasm(shared: boolean): URL | Uint8Array {
  return shared ? new URL('./ndlane.wasm', import.meta.url) : new URL('./ndlane-unshared.wasm', import.meta.url);
}

export const workerFromFile: (() => Worker) | undefined = () =>
  new Worker(new URL('./ndlane-worker.js', import.meta.url), { type: 'module' });
