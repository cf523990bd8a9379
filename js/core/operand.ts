/** Turns what users pass as an array into something that can cross to Rust. */

import { dtypeOfTypedArray, type TypedArray } from '../dtypes.js';
import { copyForeign } from '../io/foreign.js';
import { descriptorOf, type NDArray } from '../ndarray.js';
import type { Descriptor } from '../runtime/descriptor.js';
import { WeakArray } from '../runtime/frame.js';
import { Remote } from '../runtime/remote.js';
import type { Scalar } from '../types.js';
import { arrayOfBytes, bytesOf, matrixOfRows } from './bytes.js';
import { flattenList, inNestedList } from './lists.js';
import { isAbsent } from './options.js';
import { describe, fault, temporary } from './running.js';

export type Converted = NDArray | WeakArray | Scalar;

const asarray = new Remote('asarray');
const stack = new Remote('stack');

export const isScalar = (value: unknown): value is Scalar =>
  typeof value === 'number' || typeof value === 'boolean' || typeof value === 'bigint';

/** `value` as an operand. A list or a typed array is copied to an array, which lasts for the running operation. */
export function operand(value: unknown): Converted {
  return descriptorOf(value) || isScalar(value) ? (value as Converted) : copyIn(value, temporary);
}

/** As {@link operand}, but passes `undefined` and `null` on. */
export const optionalOperand = (value: unknown): Converted | undefined =>
  isAbsent(value) ? undefined : operand(value);

/** A list of operands. An array stands for the list of its rows. */
export function operands(value: unknown): Converted[] {
  if (descriptorOf(value)) return Array.from(value as NDArray, temporary);
  if (!Array.isArray(value)) throw fault('argument', `expected a list of arrays, not ${describe(value)}`);
  return Array.from(value, operand);
}

/** `value` as an array, in the dtype that it has on its own: itself, or one that lasts for the running operation. */
export function asArray(value: unknown): NDArray {
  const converted = operand(value);
  if (converted instanceof WeakArray) return converted.array;
  return isScalar(converted) ? temporary(asarray.call(converted)) : converted;
}

/** The descriptor of an argument that is written to, and so has to be an `NDArray`. */
export function target(value: unknown): Descriptor {
  const descriptor = descriptorOf(value);
  if (!descriptor) throw fault('argument', `expected an NDArray, not ${describe(value)}`);
  return descriptor;
}

/** Has `remote` write to `a`, which it returns. */
export function written(remote: Remote<void>, a: unknown, ...rest: unknown[]): unknown {
  target(a);
  remote.call(a, ...rest);
  return a;
}

/** Copies what is neither an `NDArray` nor a scalar to a new array, which goes through `claim`. */
export function copyIn(value: unknown, claim: (array: NDArray) => NDArray): NDArray | WeakArray {
  const dtype = dtypeOfTypedArray(value);
  if (dtype) return claim(arrayOfBytes(bytesOf(value), [(value as TypedArray).length], dtype));
  if (!Array.isArray(value)) {
    const foreign = copyForeign(value, asArray);
    if (foreign) return claim(foreign);
    throw fault('argument', `expected an NDArray, a number, a list or a typed array, not ${describe(value)}`);
  }
  const flat = flattenList(value);
  if (!flat) return claim(matrixOfRows(value) ?? stack.call(inNestedList(() => operands(value))));
  return new WeakArray(claim(arrayOfBytes(bytesOf(flat.values), flat.shape, flat.dtype)), flat.kind);
}
