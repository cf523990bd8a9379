/** Distances between arrays. Those of integers are `float64`. */

import { givesScalar } from '../core/engine.js';
import { operand } from '../core/operand.js';
import { method } from '../core/operation.js';
import { readOptions } from '../core/options.js';
import { toScalar } from '../core/scalars.js';
import type { NDArray } from '../ndarray.js';
import { Remote } from '../runtime/remote.js';
import type { Axes, CommonDType, FloatDType, Operand, ReduceOptions, ResultDTypes } from '../types.js';

/**
 * How far apart two vectors are.
 *
 * - `euclidean`, `sqeuclidean`, `manhattan` and `chebyshev` measure `a − b`.
 * - `cosineSimilarity` is from −1 to 1, and 0 with a zero vector. `cosine` is 1 less that.
 * - `dot` is Σab.
 * - `jaccard` is 1 − Σmin / Σmax, and 0 between zero vectors.
 * - `hamming` is the fraction of elements that differ.
 */
export type Metric =
  | 'euclidean'
  | 'sqeuclidean'
  | 'manhattan'
  | 'chebyshev'
  | 'cosine'
  | 'cosineSimilarity'
  | 'dot'
  | 'jaccard'
  | 'hamming';

interface MetricOption {
  /** `'euclidean'` by default. */
  metric?: Metric;
}

type Measured<A, B> = ResultDTypes<CommonDType<A, B>>['quotient'];
type OfAll = MetricOption & { axis?: null; keepdims?: false; dtype?: FloatDType; out?: undefined };

const remoteDistance = new Remote('distance');
const remoteCdist = new Remote('cdist');

/**
 * The distance between two arrays that broadcast, along `axis`. With no `axis` it is over all, and a number.
 *
 * @example
 * nd.distance([0, 0], [3, 4]); // 5
 * nd.distance([[1, 2], [3, 4]], [1, 1], { metric: 'manhattan', axis: 1 }).tolist(); // [1, 5]
 */
export const distance: {
  (a: Operand, b: Operand, options?: OfAll): number;
  <A extends Operand, B extends Operand, D extends FloatDType = Measured<A, B>, Out extends NDArray = NDArray<D>>(
    a: A,
    b: B,
    options: MetricOption & ReduceOptions<D, Out>,
  ): NoInfer<Out>;
  '~method'(b: Operand, options?: OfAll): number;
  '~method'<A, B extends Operand, D extends FloatDType = Measured<A, B>, Out extends NDArray = NDArray<D>>(
    this: A,
    b: B,
    options: MetricOption & ReduceOptions<D, Out>,
  ): NoInfer<Out>;
} = method('distance', (a, b, options) => {
  const { metric, axis, keepdims, dtype, out } = readOptions(options, ['metric', 'axis', 'keepdims', 'dtype', 'out']);
  const result = remoteDistance.into(out, operand(a), operand(b), metric, axis, keepdims, dtype);
  return givesScalar(axis, keepdims, out) ? toScalar(result, result) : result;
});

interface CdistOptions<Out> extends MetricOption {
  /** The axes that each vector spans: the last by default. */
  axis?: Axes;
  /** The array to write to and return. It may have any layout, and may overlap the operands. */
  out?: Out;
}

/**
 * The distance from each vector of `a` along `axis` to each of `b`, as a matrix. None is lost to cancellation: in
 * `float32` each is within 1e-4, relative, and equal rows are exactly 0 apart.
 *
 * @example
 * nd.cdist([[0, 0], [3, 4]], [[0, 0]]).tolist(); // [[0], [5]]
 */
export const cdist: {
  <A extends Operand, B extends Operand, Out extends NDArray = NDArray<Measured<A, B>>>(
    a: A,
    b: B,
    options?: CdistOptions<Out>,
  ): NoInfer<Out>;
  '~method'<A, B extends Operand, Out extends NDArray = NDArray<Measured<A, B>>>(
    this: A,
    b: B,
    options?: CdistOptions<Out>,
  ): NoInfer<Out>;
} = method('cdist', (a, b, options) => {
  const { metric, axis = -1, out } = readOptions(options, ['metric', 'axis', 'out']);
  return remoteCdist.into(out, operand(a), operand(b), metric, axis);
});
