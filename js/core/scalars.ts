/** Turns 0-d results into JavaScript values. */

import { isBigInteger } from '../dtypes.js';
import { descriptorOf, type NDArray } from '../ndarray.js';
import { BOOL, type Descriptor } from '../runtime/descriptor.js';
import { locateAny } from '../runtime/elements.js';
import { WeakArray } from '../runtime/frame.js';
import type { Scalar } from '../types.js';

/** It is apart from `read`, so that V8 compiles a user's `get` for the dtypes that the user reads. */
function onlyElement(array: Descriptor): Scalar | undefined {
  const value = array.view.elements[locateAny(array, [])];
  return array.dtype === BOOL && value !== undefined ? value !== 0 : value;
}

function isBig(operand: unknown): boolean {
  const array = operand instanceof WeakArray ? operand.array : operand;
  return descriptorOf(array) ? isBigInteger((array as NDArray).dtype) : typeof array === 'bigint';
}

/** The value of a new 0-d `result`, which is disposed. It is a bigint only if one of the `inputs` has such too. */
export function toScalar(result: NDArray, ...inputs: unknown[]): Scalar {
  const descriptor = descriptorOf(result) as Descriptor;
  const value = onlyElement(descriptor) ?? result.item();
  result.dispose();
  return typeof value === 'bigint' && !inputs.some(isBig) ? Number(value) : value;
}
