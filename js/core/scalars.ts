/** Turns 0-d results into JavaScript values. */

import { ITEMSIZES, isBigInteger } from '../dtypes.js';
import { descriptorOf, type NDArray } from '../ndarray.js';
import { type Descriptor, Place } from '../runtime/descriptor.js';
import { locateAny } from '../runtime/elements.js';
import { WeakArray } from '../runtime/frame.js';
import { typedViews } from '../runtime/views.js';
import type { Scalar } from '../types.js';

/** It is apart from `read`, so that V8 compiles a user's `get` for the dtypes that the user reads. */
function firstElement({ cell, dtype, offset }: Descriptor): Scalar {
  const value = typedViews[dtype][cell.address / ITEMSIZES[dtype] + offset];
  return dtype === Place.Bool ? value !== 0 : value;
}

function isBig(operand: unknown): boolean {
  const array = operand instanceof WeakArray ? operand.array : operand;
  return descriptorOf(array) ? isBigInteger((array as NDArray).dtype) : typeof array === 'bigint';
}

/** The value of a new 0-d `result`, which is disposed. It is a bigint only if one of the `inputs` has such too. */
export function toScalar(result: NDArray, ...inputs: unknown[]): Scalar {
  const descriptor = descriptorOf(result) as Descriptor;
  const value = locateAny(descriptor, []) < 0 ? result.item() : firstElement(descriptor);
  result.dispose();
  return typeof value === 'bigint' && !inputs.some(isBig) ? Number(value) : value;
}
