/** Arrays as JSON. Users store this format, so every later release reads it: `docs/files.md` defines it. */

import { allocating, arrayOfBytes, bytesOf } from '../core/bytes.js';
import { MAX_RANK } from '../core/lists.js';
import { target } from '../core/operand.js';
import { method, operation } from '../core/operation.js';
import { describe, fault, temporary } from '../core/running.js';
import { CLASSES, DTYPES, type DType, isBigInteger } from '../dtypes.js';
import type { NDArray } from '../ndarray.js';
import { messageOf } from '../runtime/host.js';
import type { DTypeOf, Scalar } from '../types.js';

/** An array as JSON can hold it. */
export interface ArrayJSON<D extends DType = DType> {
  /** Of the format. */
  version?: number;
  dtype: D;
  shape: readonly number[];
  /** In C order. 64-bit integers are strings, as are `'NaN'`, `'Infinity'`, `'-Infinity'` and `'-0'`. */
  data: readonly (number | string | boolean)[];
}

const VERSION = 1;
const SPELLED = ['NaN', 'Infinity', '-Infinity', '-0'];
const MAX_SIZE = 2 ** 31 - 1;

function encode(value: Scalar): number | string | boolean {
  if (Object.is(value, -0)) return '-0';
  return typeof value === 'boolean' || (typeof value === 'number' && Number.isFinite(value)) ? value : String(value);
}

/**
 * The dtype, the shape and the exact values, for `JSON.stringify`, which calls this. `fromJSON` reads them.
 *
 * @example
 * nd.array([1.5, NaN]).toJSON(); // { version: 1, dtype: 'float64', shape: [2], data: [1.5, 'NaN'] }
 */
export const toJSON: { '~method'<A>(this: A): ArrayJSON<DTypeOf<A>> } = method('toJSON', (a, _keyInParent) => {
  target(a);
  const array = a as NDArray;
  const values = temporary(array.ravel()).tolist() as Scalar[];
  return { version: VERSION, dtype: array.dtype, shape: [...array.shape], data: values.map(encode) };
});

/** What a value in `data` stands for, or `undefined` if it is not of the kind that `dtype` has. */
function decoderOf(dtype: DType): (value: unknown) => number | bigint | undefined {
  if (dtype === 'bool') return (value) => (typeof value === 'boolean' ? Number(value) : undefined);
  if (isBigInteger(dtype)) {
    return (value) =>
      Number.isSafeInteger(value) || (typeof value === 'string' && /^-?\d{1,20}$/.test(value))
        ? BigInt(value as string)
        : undefined;
  }
  return (value) => (typeof value === 'number' || SPELLED.includes(value as string) ? Number(value) : undefined);
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (cause) {
    throw fault('format', `the text is not JSON: ${messageOf(cause)}`, { cause });
  }
}

function checked(json: unknown): ArrayJSON {
  const { version = VERSION, dtype, shape, data } = Object(json) as ArrayJSON;
  if (version !== VERSION) {
    throw fault('format', `version ${describe(version)} is not ${VERSION}: it may take a newer ndlane`);
  }
  if (!Array.isArray(shape) || !Array.isArray(data)) {
    throw fault('format', `expected an object with dtype, shape and data, not ${describe(json)}`);
  }
  if (!DTYPES.includes(dtype)) throw fault('format', `the dtype is ${describe(dtype)}, which ndlane does not support`);
  const extents: number[] = shape.length > MAX_RANK ? [NaN] : Array.from(shape);
  const isWhole = extents.every((extent) => Number.isInteger(extent) && extent >= 0);
  if (!isWhole || extents.reduce((product, extent) => product * (extent || 1), 1) > MAX_SIZE) {
    throw fault('format', `no array can have shape ${describe(shape)}`);
  }
  if (extents.reduce((product, extent) => product * extent, 1) !== data.length) {
    throw fault('format', `shape ${describe(shape)} does not have the ${data.length} values of data`);
  }
  return { dtype, shape: extents, data };
}

/**
 * The array that `toJSON` or `JSON.stringify` has stored, from the object or its text.
 *
 * @example
 * nd.fromJSON(JSON.stringify(nd.array([2n ** 62n]))).item(); // 2n ** 62n
 */
export const fromJSON: <D extends DType = DType>(json: ArrayJSON<D> | string) => NDArray<D> = operation(
  'fromJSON',
  (json) => {
    const { dtype, shape, data } = checked(typeof json === 'string' ? parse(json) : json);
    const isFloat = dtype.includes('float');
    const held = isFloat ? 'float64' : dtype;
    const values = allocating(8 * data.length, () => new CLASSES[DTYPES.indexOf(held)](data.length));
    const decode = decoderOf(dtype);
    for (let index = 0; index < values.length; index++) {
      const value = decode(data[index]);
      if (value !== undefined) values[index] = value;
      // An integer that reads back as another was out of range.
      if (value === undefined || (!isFloat && values[index] !== value)) {
        throw fault('format', `data[${index}] is ${describe(data[index])}, which is no value of ${dtype}`);
      }
    }
    const array = arrayOfBytes(bytesOf(values), shape, held);
    return held === dtype ? array : temporary(array).astype(dtype);
  },
);
