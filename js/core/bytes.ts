/** Moves raw bytes in and out of arrays. */

import { DTYPES, type DType, dtypeOfTypedArray, ITEMSIZES } from '../dtypes.js';
import { descriptorOf, type NDArray } from '../ndarray.js';
import { copyBytes } from '../runtime/copy.js';
import type { Descriptor } from '../runtime/descriptor.js';
import { Remote } from '../runtime/remote.js';
import { heapBytes } from '../runtime/views.js';
import { describe, fault } from './running.js';

const empty = new Remote('empty');

/** Whether `value` is an `ArrayBuffer` or a view of one, from any realm. */
export const isBytes = (value: unknown): boolean =>
  ArrayBuffer.isView(value) || /^\[object (Shared)?ArrayBuffer]$/.test(Object.prototype.toString.call(value));

/** `bytes`, or a copy if an allocation could detach them, as it does the views of a heap that is not shared. */
export const steady = (bytes: Uint8Array): Uint8Array =>
  bytes.buffer === heapBytes.buffer && bytes.buffer instanceof ArrayBuffer ? bytes.slice() : bytes;

/** The bytes of an `ArrayBuffer` or any view of one, from any realm. Nothing is copied. */
export function bytesOf(source: unknown): Uint8Array {
  if (!isBytes(source)) {
    throw fault('argument', `expected bytes, as an ArrayBuffer or a typed array, not ${describe(source)}`);
  }
  try {
    return ArrayBuffer.isView(source)
      ? new Uint8Array(source.buffer, source.byteOffset, source.byteLength)
      : new Uint8Array(source as ArrayBuffer);
  } catch (cause) {
    throw fault('argument', 'the buffer is detached: it has been transferred', { cause });
  }
}

/** The bytes of a contiguous array, in the heap. The next call into Rust may outdate the view. */
export function borrowBytes(array: NDArray): Uint8Array {
  const { buffer, byteOffset, byteLength } = (descriptorOf(array) as Descriptor).borrow();
  return new Uint8Array(buffer, byteOffset, byteLength);
}

/** A copy of the bytes of a contiguous array, in a buffer of its own. */
export function copyOfBytes(array: NDArray): Uint8Array<ArrayBuffer> {
  const bytes = borrowBytes(array);
  const copy = allocating(bytes.length, () => new Uint8Array(bytes.length));
  copyBytes(copy, bytes);
  return copy;
}

/** A new array with a copy of `bytes`, which have to fill it. Rust checks the other arguments. */
export function arrayOfBytes(bytes: Uint8Array, shape: unknown, dtype: unknown, order?: unknown): NDArray {
  const source = steady(bytes);
  const array = empty.call(shape, dtype, order);
  const descriptor = descriptorOf(array) as Descriptor;
  const needed = descriptor.size * ITEMSIZES[descriptor.dtype];
  if (needed !== source.length) {
    array.dispose();
    throw fault(
      'shape',
      `shape ${describe(array.shape)} of ${array.dtype} takes ${needed} bytes, not ${source.length}`,
    );
  }
  if (needed > 0) copyBytes(heapBytes, source, descriptor.cell.address);
  return array;
}

/** A new matrix with a copy of `rows`, if they are typed arrays of one dtype and length. */
export function matrixOfRows(rows: readonly unknown[]): NDArray | undefined {
  const [dtype, sources]: [DType | undefined, Uint8Array[]] = [dtypeOfTypedArray(rows[0]), []];
  if (!dtype) return undefined;
  for (let index = 0; index < rows.length; index++) {
    const row = rows[index];
    if (dtypeOfTypedArray(row) !== dtype) return undefined;
    sources.push(steady(bytesOf(row)));
  }
  const { length } = sources[0];
  if (length === 0 || sources.some((source) => source.length !== length)) return undefined;
  const matrix = empty.call([sources.length, length / ITEMSIZES[DTYPES.indexOf(dtype)]], dtype);
  const { address } = (descriptorOf(matrix) as Descriptor).cell;
  for (let row = 0; row < sources.length; row++) copyBytes(heapBytes, sources[row], address + row * length);
  return matrix;
}

/** Runs a JavaScript allocation whose size the user has chosen. */
export function allocating<T>(bytes: number, allocate: () => T): T {
  try {
    return allocate();
  } catch (cause) {
    throw fault('memory', `cannot allocate ${bytes} bytes outside the heap`, { cause });
  }
}
