/** Reads single elements without a call into Rust. */

import { ITEMSIZES, isBigInteger } from '../dtypes.js';
import { descriptorOf, type NDArray } from '../ndarray.js';
import type { Descriptor } from '../runtime/descriptor.js';
import { WeakArray } from '../runtime/frame.js';
import { heapDoubles, heapSingles, typedViews } from '../runtime/views.js';
import type { Scalar } from '../types.js';

// Places in `DTYPES`, as literals so that the bundle has them as constants.
const BOOL = 0;
const FLOAT16 = 9;
const BFLOAT16 = 10;
const FLOAT32 = 11;
const FLOAT64 = 12;

/** False if the buffer is spilled, or of a half type, which only Rust converts. */
export const canPeek = ({ cell, dtype }: Descriptor): boolean =>
  cell.address !== 0 && dtype !== FLOAT16 && dtype !== BFLOAT16;

/** The element at `offset` in the buffer. */
export function peek({ cell: { address }, dtype }: Descriptor, offset: number): Scalar {
  if (dtype === FLOAT32) return heapSingles[(address >>> 2) + offset];
  if (dtype === FLOAT64) return heapDoubles[(address >>> 3) + offset];
  const value = typedViews[dtype][address / ITEMSIZES[dtype] + offset];
  return dtype === BOOL ? value !== 0 : value;
}

/** Sets the element at `offset` in the buffer, if it can hold `value` with no more than a float's rounding. */
export function poke({ cell: { address }, dtype }: Descriptor, offset: number, value: unknown): boolean {
  if (address === 0 || typeof value !== 'number') return false;
  if (dtype === FLOAT32) heapSingles[(address >>> 2) + offset] = value;
  else if (dtype === FLOAT64) heapDoubles[(address >>> 3) + offset] = value;
  else return pokeInteger(dtype, address / ITEMSIZES[dtype] + offset, value);
  return true;
}

function pokeInteger(dtype: number, index: number, value: number): boolean {
  if (dtype === BOOL || dtype === FLOAT16 || dtype === BFLOAT16 || ITEMSIZES[dtype] === 8) return false;
  const view = typedViews[dtype];
  const before = view[index];
  view[index] = value;
  if (view[index] === value) return true;
  view[index] = before;
  return false;
}

function isBig(operand: unknown): boolean {
  const array = operand instanceof WeakArray ? operand.array : operand;
  return descriptorOf(array) ? isBigInteger((array as NDArray).dtype) : typeof array === 'bigint';
}

/** The value of a new 0-d `result`, which is disposed. It is a bigint only if one of the `inputs` has such too. */
export function toScalar(result: NDArray, ...inputs: unknown[]): Scalar {
  const descriptor = descriptorOf(result) as Descriptor;
  const value = canPeek(descriptor) ? peek(descriptor, descriptor.offset) : result.item();
  result.dispose();
  return typeof value === 'bigint' && !inputs.some(isBig) ? Number(value) : value;
}
