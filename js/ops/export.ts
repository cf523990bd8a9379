/** Copies out of the heap, and iteration. */

import { copyOfBytes } from '../core/bytes.js';
import { target } from '../core/operand.js';
import { install, method } from '../core/operation.js';
import { readOptions } from '../core/options.js';
import { during, fault, temporary } from '../core/running.js';
import { CLASSES, type DType, isHalf, type TypedArray, type TypedArrays } from '../dtypes.js';
import type { NDArray } from '../ndarray.js';
import { listed } from '../runtime/axes.js';
import { Remote } from '../runtime/remote.js';
import type { Method } from '../signatures.js';
import type { DTypeOf, Elements, Order, Scalar } from '../types.js';

/** One value, or lists of them to any depth. */
export type Nested<T> = T | Nested<T>[];

const asarray = new Remote('asarray');
/** More values than this would exhaust the JavaScript heap, which cannot be caught. */
const MOST_LISTED = 2 ** 26;
/** V8 makes a slow dictionary of a list that starts out any longer. */
const MOST_RESERVED = 2 ** 25;

/** `a` as a contiguous array that lasts for the running operation, with half types as `float32` if `widens`. */
function contiguous(a: unknown, order: unknown, widens: boolean): NDArray {
  target(a);
  return temporary(asarray.call(a, widens && isHalf((a as NDArray).dtype) ? 'float32' : undefined, order));
}

/**
 * A copy of the elements in C order, in a buffer of its own. The half types come as a `Float32Array`.
 *
 * @example
 * nd.array([[1, 2], [3, 4]], { dtype: 'int32' }).T.toTypedArray(); // Int32Array.of(1, 3, 2, 4)
 */
export const toTypedArray: {
  '~method'<A>(this: A): DTypeOf<A> extends infer D extends DType ? CopiedOut<D> : never;
} = method('toTypedArray', (a) => {
  const array = contiguous(a, 'C', true);
  return new CLASSES[target(array).dtype](copyOfBytes(array).buffer);
});

type CopiedOut<D extends DType> = ReturnType<TypedArrays[D extends 'float16' | 'bfloat16' ? 'float32' : D]['slice']>;

/**
 * A copy of the elements' little-endian bytes, walked in `order`, which `fromBytes` reads.
 *
 * @example
 * nd.array([1, 256], { dtype: 'uint16' }).tobytes(); // Uint8Array.of(1, 0, 0, 1)
 */
export const tobytes: Method<[options?: { order?: Order }], Uint8Array<ArrayBuffer>> = method('tobytes', (a, options) =>
  copyOfBytes(contiguous(a, readOptions(options, ['order']).order ?? 'C', false)),
);

/** Numbers have a loop of their own, so that V8 keeps their lists unboxed. */
function listOfNumbers(values: TypedArray, start: number, length: number): number[] {
  const list = new Array<number>(Math.min(length, MOST_RESERVED));
  for (let index = 0; index < length; index++) list[index] = values[start + index] as number;
  return list;
}

function nest(values: TypedArray, shape: readonly number[], isBool: boolean): Nested<Scalar> {
  let next = 0;
  const numbersAxis = !isBool && typeof values[0] === 'number' ? shape.length - 1 : -1;
  const level = (axis: number): Nested<Scalar> => {
    if (axis === numbersAxis) {
      next += shape[axis];
      return listOfNumbers(values, next - shape[axis], shape[axis]);
    }
    if (axis === shape.length) return isBool ? values[next++] !== 0 : values[next++];
    const list: Nested<Scalar>[] = [];
    for (let index = 0; index < shape[axis]; index++) list.push(level(axis + 1));
    return list;
  };
  return level(0);
}

/**
 * The elements as nested lists; of a 0-d array, its value.
 *
 * @example
 * nd.arange(4).reshape([2, 2]).tolist(); // [[0, 1], [2, 3]]
 */
export const tolist: { '~method'<A>(this: A): Nested<Elements[DTypeOf<A>]> } = method('tolist', (a) => {
  const shape = listed(target(a).axes, 'extent');
  let [count, cost] = [1, 0];
  for (const extent of shape) {
    // A list takes as much room as about eight values.
    cost += 8 * count;
    count *= extent;
  }
  if (count + cost > MOST_LISTED)
    throw fault('memory', `shape [${shape.join(', ')}] is too large for lists: use toTypedArray()`);
  const array = contiguous(a, 'C', true);
  return nest(target(array).borrow(), shape, array.dtype === 'bool');
});

function* rows(array: NDArray): Generator<NDArray> {
  for (let index = 0; index < array.shape[0]; index++) yield array.slice(index);
}

install(Symbol.iterator, function (this: NDArray) {
  return during('iterate', () => {
    target(this).liveOwner();
    if (this.ndim === 0) throw fault('shape', 'a 0-d array has no first axis');
    return rows(this);
  });
});
