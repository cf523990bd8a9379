/** `.npy`, `.npz` and safetensors, from and to bytes. */

import { bytesOf, steady } from '../core/bytes.js';
import { method, operation } from '../core/operation.js';
import { readOptions } from '../core/options.js';
import type { NDArray } from '../ndarray.js';
import type { Method } from '../signatures.js';
import type { Operand } from '../types.js';
import { parseBytes, type Wanted } from './parser.js';
import { joined, npy, npz, safetensors } from './writer.js';

/** An `ArrayBuffer`, or any view of one. */
export type Bytes = ArrayBufferLike | ArrayBufferView;
/** Values by name, as the writers take them. */
export type ByName<T> = Readonly<Record<string, T>> | ReadonlyMap<string, T>;

/** The options of reading a file of several arrays. */
export interface ReadOptions {
  /** The arrays to read: by default, all. The others may have any dtype or size. */
  names?: readonly string[];
}

/** The options of writing an `.npz` archive. */
export interface NpzOptions {
  /** Deflates the arrays, as `numpy.savez_compressed` does. */
  compress?: boolean;
}

/** The options of writing a safetensors file. */
export interface SafetensorsOptions {
  /** Strings to store beside the arrays. */
  metadata?: ByName<string>;
}

type ReadsByName = (bytes: Bytes, options?: ReadOptions) => Record<string, NDArray>;
type WritesByName<Options> = (arrays: ByName<Operand>, options?: Options) => Uint8Array<ArrayBuffer>;

const parse = (bytes: unknown, wanted: Wanted): unknown => parseBytes(steady(bytesOf(bytes)), wanted);

/**
 * The array in a `.npy` file. One in Fortran order is F-contiguous.
 *
 * @example
 * nd.readNpy(nd.writeNpy([[1, 2], [3, 4]])).shape; // [2, 2]
 */
export const readNpy: (bytes: Bytes) => NDArray = operation('readNpy', (bytes) => parse(bytes, { format: 'npy' }));

/**
 * The `.npy` file of an array, byte for byte as `numpy.save` writes it. `bfloat16` has none.
 *
 * @example
 * nd.writeNpy(nd.zeros([2], { dtype: 'int8' })).length; // 130
 */
export const writeNpy: Method<[], Uint8Array<ArrayBuffer>> = method('writeNpy', (a) => joined(npy(a)));

/**
 * The arrays in an `.npz` archive, by name: all, or those in `names`.
 *
 * @example
 * nd.readNpz(nd.writeNpz({ x: [1, 2], y: [3] })).y.tolist(); // [3]
 */
export const readNpz: ReadsByName = operation('readNpz', (bytes, options) =>
  parse(bytes, { format: 'npz', names: readOptions(options, ['names']).names }),
);

/**
 * The `.npz` archive of arrays by name.
 *
 * @example
 * nd.writeNpz({ x: nd.zeros([1000]) }, { compress: true }).length < 500; // true
 */
export const writeNpz: WritesByName<NpzOptions> = operation('writeNpz', (arrays, options) =>
  joined(npz(arrays, readOptions(options, ['compress']).compress)),
);

/**
 * The tensors in a safetensors file, by name: all, or those in `names`.
 *
 * @example
 * Object.keys(nd.readSafetensors(nd.writeSafetensors({ w: [1, 2], b: [3] }), { names: ['w'] })); // ['w']
 */
export const readSafetensors: ReadsByName = operation('readSafetensors', (bytes, options) =>
  parse(bytes, { format: 'safetensors', names: readOptions(options, ['names']).names }),
);

/**
 * The metadata of a safetensors file, of which the header is enough.
 *
 * @example
 * nd.readSafetensorsMetadata(nd.writeSafetensors({}, { metadata: { epoch: '3' } })).epoch; // '3'
 */
export const readSafetensorsMetadata: (bytes: Bytes) => Record<string, string> = operation(
  'readSafetensorsMetadata',
  (bytes) => parse(bytes, { metadata: true }),
);

/**
 * The safetensors file of arrays by name, of any dtype.
 *
 * @example
 * nd.readSafetensors(nd.writeSafetensors({ w: nd.ones([2], { dtype: 'bfloat16' }) })).w.dtype; // 'bfloat16'
 */
export const writeSafetensors: WritesByName<SafetensorsOptions> = operation('writeSafetensors', (arrays, options) =>
  joined(safetensors(arrays, readOptions(options, ['metadata']).metadata)),
);
