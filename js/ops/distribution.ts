/** How values are spread: medians, quantiles and counts. */

import { givesScalar, REDUCE } from '../core/engine.js';
import { isScalar, operand, optionalOperand } from '../core/operand.js';
import { method } from '../core/operation.js';
import { readAxisOptions, readOptions } from '../core/options.js';
import { toScalar } from '../core/scalars.js';
import type { DType } from '../dtypes.js';
import type { NDArray } from '../ndarray.js';
import { Remote } from '../runtime/remote.js';
import type { Reduction } from '../signatures.js';
import type { Axes, CommonDType, DTypeOf, Operand, ReduceOptions, ResultDTypes } from '../types.js';

const remoteMedian = new Remote('median');
const remoteQuantile = new Remote('quantile');
const remoteBincount = new Remote('bincount');
const remoteHistogram = new Remote<NDArray[]>('histogram');

/**
 * The middle value, or the mean of the middle two. It is NaN if there is a NaN, or nothing.
 *
 * @example
 * nd.median([9, 1, 2, 4]); // 3
 */
export const median: Reduction<'quotient'> = method('median', (a, options) => {
  const { axis, keepdims, dtype, out } = readAxisOptions(options, REDUCE);
  const result = remoteMedian.into(out, operand(a), axis, keepdims, dtype);
  return givesScalar(axis, keepdims, out) ? toScalar(result) : result;
});

type OfAll = { axis?: null; keepdims?: false; dtype?: DType; out?: undefined };
type QuantileDType<A, Q> = ResultDTypes<CommonDType<A, Q>>['quotient'];

/**
 * The value below which the fraction `q` of the elements lie, interpolated linearly, or NaN if there is a NaN.
 * Where `q` is a list or an array, its axes come first in the result.
 *
 * @example
 * nd.quantile([0, 10, 20], [0.25, 1]).tolist(); // [5, 20]
 */
export const quantile: {
  (a: Operand, q: number, options?: OfAll): number;
  <A extends Operand, Q extends Operand, D extends DType = QuantileDType<A, Q>, Out extends NDArray = NDArray<D>>(
    a: A,
    q: Q,
    axisOrOptions?: Axes | ReduceOptions<D, Out>,
  ): NoInfer<Out>;
  '~method'(q: number, options?: OfAll): number;
  '~method'<A, Q extends Operand, D extends DType = QuantileDType<A, Q>, Out extends NDArray = NDArray<D>>(
    this: A,
    q: Q,
    axisOrOptions?: Axes | ReduceOptions<D, Out>,
  ): NoInfer<Out>;
} = method('quantile', (a, q, options) => {
  const { axis, keepdims, dtype, out } = readAxisOptions(options, REDUCE);
  const result = remoteQuantile.into(out, operand(a), operand(q), axis, keepdims, dtype);
  return isScalar(q) && givesScalar(axis, keepdims, out) ? toScalar(result) : result;
});

interface BincountOptions<Weights> {
  /** What each element adds to its bin, in place of 1. */
  weights?: Weights;
  /** The fewest bins. */
  minlength?: number;
}

type Bincount<Weights> = NDArray<Weights extends undefined ? 'int32' : 'float64'>;

/**
 * How often each of 0, 1, 2, … occurs in a vector of whole numbers.
 *
 * @example
 * nd.bincount([2, 0, 2]).tolist(); // [1, 0, 2]
 */
export const bincount: {
  <Weights extends Operand | undefined = undefined>(a: Operand, options?: BincountOptions<Weights>): Bincount<Weights>;
  '~method'<Weights extends Operand | undefined = undefined>(options?: BincountOptions<Weights>): Bincount<Weights>;
} = method('bincount', (a, options) => {
  const { weights, minlength } = readOptions(options, ['weights', 'minlength']);
  return remoteBincount.call(operand(a), optionalOperand(weights), minlength);
});

interface HistogramOptions<Bins, Weights, Density> {
  /** The number of equal bins, by default 10, or the edges of the bins. */
  bins?: Bins;
  /** What equal bins span: by default, from the least value to the greatest. */
  range?: readonly [low: number, high: number];
  /** What each element adds to its bin, in place of 1. */
  weights?: Weights;
  /** Scales the counts so that their integral is 1. */
  density?: Density;
}

/** What {@link histogram} gives. There is one more edge than there are counts. */
export interface Histogram<Counts extends DType = DType, Edges extends DType = DType> {
  counts: NDArray<Counts>;
  edges: NDArray<Edges>;
}

type HistogramOf<A, Bins, Weights, Density> = Histogram<
  Density extends true ? 'float64' : Weights extends undefined ? 'int32' : DTypeOf<Weights>,
  Bins extends number | bigint ? ResultDTypes<DTypeOf<A>>['quotient'] : DTypeOf<Bins>
>;

/**
 * Counts the values in bins. Each bin holds its lower edge, and the last its upper edge too.
 *
 * @example
 * nd.histogram([0, 1, 3, 4], { bins: 2 }).edges.tolist(); // [0, 2, 4]
 */
export const histogram: {
  <A extends Operand, B extends Operand = number, W extends Operand | undefined = undefined, D extends boolean = false>(
    a: A,
    options?: HistogramOptions<B, W, D>,
  ): HistogramOf<A, B, W, D>;
  '~method'<A, B extends Operand = number, W extends Operand | undefined = undefined, D extends boolean = false>(
    this: A,
    options?: HistogramOptions<B, W, D>,
  ): HistogramOf<A, B, W, D>;
} = method('histogram', (a, options) => {
  const { bins, range, weights, density } = readOptions(options, ['bins', 'range', 'weights', 'density']);
  const binning = typeof bins === 'object' ? [undefined, optionalOperand(bins)] : [bins, undefined];
  const [counts, edges] = remoteHistogram.call(operand(a), ...binning, range, optionalOperand(weights), density);
  return { counts, edges };
});
