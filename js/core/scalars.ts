/** Reads single elements without a call into Rust. */

import { ITEMSIZES, isBigInteger } from '../dtypes.js';
import { descriptorOf, type NDArray } from '../ndarray.js';
import { type Descriptor, WRITABLE } from '../runtime/descriptor.js';
import { WeakArray } from '../runtime/frame.js';
import { heapDoubles, heapSingles, typedViews } from '../runtime/views.js';
import type { Scalar } from '../types.js';

/** Places in `DTYPES`. The bundle has the members of an enum as literals, and constants as variables. */
enum Place {
  Bool = 0,
  Float16 = 9,
  BFloat16,
  Float32,
  Float64,
}

/** False if the buffer is spilled, or of a half type, which only Rust converts. */
export const canPeek = ({ cell, dtype }: Descriptor): boolean =>
  cell.address !== 0 && dtype !== Place.Float16 && dtype !== Place.BFloat16;

/** The element at `offset` in the buffer. */
export function peek({ cell: { address }, dtype }: Descriptor, offset: number): Scalar {
  if (dtype === Place.Float32) return heapSingles[((address >>> 2) + offset) | 0];
  if (dtype === Place.Float64) return heapDoubles[((address >>> 3) + offset) | 0];
  const value = typedViews[dtype][address / ITEMSIZES[dtype] + offset];
  return dtype === Place.Bool ? value !== 0 : value;
}

/** Sets the element at `offset` in the buffer, if it is writable and can hold `value` with no more than a float's rounding. */
export function poke({ cell: { address }, dtype, flags }: Descriptor, offset: number, value: unknown): boolean {
  if (address === 0 || (flags & WRITABLE) === 0 || typeof value !== 'number') return false;
  if (dtype === Place.Float32) heapSingles[(address >>> 2) + offset] = value;
  else if (dtype === Place.Float64) heapDoubles[(address >>> 3) + offset] = value;
  else return pokeInteger(dtype, address / ITEMSIZES[dtype] + offset, value);
  return true;
}

function pokeInteger(dtype: number, index: number, value: number): boolean {
  if (dtype === Place.Bool || dtype === Place.Float16 || dtype === Place.BFloat16 || ITEMSIZES[dtype] === 8)
    return false;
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
