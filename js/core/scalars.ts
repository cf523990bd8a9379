/** Reads single elements without a call into Rust. */

import { DTYPES, ITEMSIZES, isBigInteger } from '../dtypes.js';
import { descriptorOf, type NDArray } from '../ndarray.js';
import type { Descriptor } from '../runtime/descriptor.js';
import { WeakArray } from '../runtime/frame.js';
import { heapDoubles, heapSingles, typedViews } from '../runtime/views.js';
import type { Scalar } from '../types.js';

const [BOOL, FLOAT16, BFLOAT16, FLOAT32, FLOAT64] = (
  ['bool', 'float16', 'bfloat16', 'float32', 'float64'] as const
).map((dtype) => DTYPES.indexOf(dtype));

/** The element at `offset` in the buffer, unless that is spilled, or of a half type, which only Rust converts. */
export function peek({ cell: { address }, dtype }: Descriptor, offset: number): Scalar | undefined {
  if (address === 0) return undefined;
  if (dtype === FLOAT32) return heapSingles[(address >>> 2) + offset];
  if (dtype === FLOAT64) return heapDoubles[(address >>> 3) + offset];
  if (dtype === FLOAT16 || dtype === BFLOAT16) return undefined;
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
  const value = peek(descriptor, descriptor.offset) ?? result.item();
  result.dispose();
  return typeof value === 'bigint' && !inputs.some(isBig) ? Number(value) : value;
}
