/** Writes a file by its path. */

import { asyncOperation } from '../core/operation.js';
import { readOptions } from '../core/options.js';
import { describe, fault } from '../core/running.js';
import type { Operand } from '../types.js';
import { replaceFile } from './disk.js';
import type { ByName, NpzOptions, SafetensorsOptions } from './formats.js';
import { npy, npz, safetensors, withParts } from './writer.js';

function encode(path: string, value: unknown, options: unknown): ReturnType<typeof npy> {
  const { compress, metadata } = readOptions(options, ['compress', 'metadata']);
  const extension = /\.(npy|npz|safetensors)$/i.exec(path)?.[1].toLowerCase();
  if (!extension) throw fault('argument', `the path must end in .npy, .npz or .safetensors: ${path}`);
  if (compress && extension !== 'npz') throw fault('argument', 'only an .npz file can take compress');
  if (metadata && extension !== 'safetensors') throw fault('argument', 'only a .safetensors file can take metadata');
  if (extension === 'npy') return npy(value);
  return extension === 'npz' ? npz(value, compress) : safetensors(value, metadata);
}

/**
 * Writes an array to a `.npy` file, or arrays by name to an `.npz` or `.safetensors` file, where there is a file
 * system. The old file survives a failed write. The arrays may change as soon as the call returns its promise.
 *
 * @example
 * const checkpoint = (weights) => nd.save('model.safetensors', weights, { metadata: { epoch: '3' } });
 */
export const save: (
  path: string | URL,
  value: Operand | ByName<Operand>,
  options?: NpzOptions & SafetensorsOptions,
) => Promise<void> = asyncOperation('save', (path, value, options) => {
  if (typeof path !== 'string' && !(path instanceof URL)) {
    throw fault('argument', `path must be a string or a URL, not ${describe(path)}`);
  }
  return withParts(encode(String(path), value, options), (parts) => replaceFile(path, parts));
});
