/** A function of the user's, applied to each element. */

import { allocating, arrayOfBytes, bytesOf } from '../../core/bytes.js';
import { asArray, isScalar, operand, operands, target } from '../../core/operand.js';
import { method } from '../../core/operation.js';
import { readOptions } from '../../core/options.js';
import { describe, fault, outside, temporary } from '../../core/running.js';
import { CLASSES, DTYPES, type DType, isBigInteger, type TypedArray } from '../../dtypes.js';
import type { NDArray } from '../../ndarray.js';
import { WeakArray } from '../../runtime/frame.js';
import { Remote } from '../../runtime/remote.js';
import type { DTypeOf, Elements, Joined, Operand, OutputOptions, Scalar } from '../../types.js';

type ValuesOf<Arrays extends readonly unknown[]> = { [Place in keyof Arrays]: Elements[DTypeOf<Arrays[Place]>] };
type OfOne<A> = (value: Elements[DTypeOf<A>], flatIndex: number) => Scalar;

/** Maps one array, or a list of them. */
interface Maps {
  <A extends NDArray | TypedArray, D extends DType = DTypeOf<A>, Out extends NDArray = NDArray<D>>(
    a: A,
    fn: OfOne<A>,
    options?: OutputOptions<D, Out>,
  ): NoInfer<Out>;
  <Arrays extends Operand[], D extends DType = Joined<DTypeOf<Arrays[number]>>, Out extends NDArray = NDArray<D>>(
    arrays: readonly [...Arrays],
    fn: NoInfer<(...valuesAndFlatIndex: [...ValuesOf<Arrays>, number]) => Scalar>,
    options?: OutputOptions<D, Out>,
  ): NoInfer<Out>;
  '~method'<A, D extends DType = DTypeOf<A>, Out extends NDArray = NDArray<D>>(
    this: A,
    fn: OfOne<A>,
    options?: OutputOptions<D, Out>,
  ): NoInfer<Out>;
}

type Reader = (index: number) => Scalar;

const planMap = new Remote<[shape: number[], dtype: DType]>('planMap');
const MOST_ARRAYS = 64;

/** Reads a copy of the values, which nothing that the callback does can change or free. */
function snapshot(array: NDArray, shape: number[]): Reader {
  const values = temporary(array.broadcastTo(shape)).toTypedArray();
  return array.dtype === 'bool' ? (index) => values[index] !== 0 : (index) => values[index];
}

/** The usual counts of arrays need no list of arguments. */
function caller(fn: (...args: Scalar[]) => unknown, readers: Reader[]): (index: number) => unknown {
  const [a, b, c] = readers;
  if (readers.length === 1) return (index) => fn(a(index), index);
  if (readers.length === 2) return (index) => fn(a(index), b(index), index);
  if (readers.length === 3) return (index) => fn(a(index), b(index), c(index), index);
  return (index) => fn(...readers.map((read) => read(index)), index);
}

/** A number as a cast to a 64-bit integer gives it: truncated and saturated, and 0 for NaN. */
function toBigInt(value: Scalar, dtype: DType): bigint {
  if (typeof value === 'bigint') return value;
  const [least, limit] = dtype === 'int64' ? [-(2 ** 63), 2 ** 63] : [0, 2 ** 64];
  return +value >= limit ? BigInt(limit) - 1n : BigInt(Math.max(least, Math.trunc(+value) || 0));
}

/** Fills `results`, or stops at a result that is no scalar and describes it. */
function collect(results: TypedArray, dtype: DType, resultAt: (index: number) => unknown): string | undefined {
  const isBig = isBigInteger(dtype);
  for (let index = 0; index < results.length; index++) {
    const value = resultAt(index);
    if (!isScalar(value)) return describe(value);
    results[index] = isBig ? toBigInt(value, dtype) : Number(value);
  }
  return undefined;
}

/**
 * Calls `fn(...values, flatIndex)` at each place of one array, or of a list of arrays that broadcast together, in C
 * order. Its results are cast as by `astype`: to `dtype`, or else that of `out`, or else that of the arrays.
 *
 * The arrays are copied before the first call, and `out` is written after the last, so `fn` may use, change or
 * dispose them. If it throws, nothing is written. `fuse` is far faster, where it can say the same.
 *
 * @example
 * nd.map([nd.arange(3), nd.array(10)], (x, y, index) => x * y + index).tolist(); // [0, 11, 22]
 */
export const map: Maps = method('map', (arrays, fn, options) => {
  const { dtype: asked, out } = readOptions(options, ['dtype', 'out']);
  if (typeof fn !== 'function') throw fault('argument', `expected a function, not ${describe(fn)}`);
  if (Array.isArray(arrays) && arrays.length > MOST_ARRAYS) {
    throw fault('argument', `takes a list of at most ${MOST_ARRAYS} arrays, not ${arrays.length}`);
  }
  const destination = (out ?? undefined) as NDArray | undefined;
  if (destination !== undefined) target(destination);
  const inputs = Array.isArray(arrays) ? operands(arrays) : [operand(arrays)];
  const [shape, dtype] = planMap.call(destination, inputs, asked);
  const readers = inputs.map((input) => snapshot(asArray(input instanceof WeakArray ? input.array : input), shape));

  const staged = isBigInteger(dtype) || dtype === 'float32' ? dtype : 'float64';
  const [Results, size] = [CLASSES[DTYPES.indexOf(staged)], shape.reduce((product, extent) => product * extent, 1)];
  const results = allocating(size * Results.BYTES_PER_ELEMENT, () => new Results(size));
  const call = caller(fn as (...args: Scalar[]) => unknown, readers);
  const refused = outside(() => collect(results, dtype, call));
  if (refused) throw fault('dtype', `the function must give a number, a bigint or a boolean, not ${refused}`);

  const collected = arrayOfBytes(bytesOf(results), shape, staged);
  const result = staged === dtype ? collected : temporary(collected).astype(dtype);
  return destination ? destination.assign(temporary(result)) : result;
});
