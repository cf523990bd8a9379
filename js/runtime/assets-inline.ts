/** Takes the place of `assets.ts` in `ndlane/inline`, which needs no other file. */

import { NdError } from '../errors.js';

declare const WASM_BASE64: string;

export function defaultWasm(shared: boolean): URL | Uint8Array {
  if (!shared) {
    throw new NdError('init', 'init: this host has no shared memory; pass ndlane-unshared.wasm as `wasm`');
  }
  const text = atob(WASM_BASE64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = text.charCodeAt(index);
  return bytes;
}

export const workerFromFile: (() => Worker) | undefined = undefined;
