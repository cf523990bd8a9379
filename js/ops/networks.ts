/** The normalisations of neural networks. None overflows, and none makes a temporary of the input's size. */

import { type AlongAxis, alongAxis } from '../core/along.js';
import { reduction } from '../core/engine.js';
import { operand, optionalOperand } from '../core/operand.js';
import { method } from '../core/operation.js';
import { readOptions } from '../core/options.js';
import type { DType } from '../dtypes.js';
import type { NDArray } from '../ndarray.js';
import { Remote } from '../runtime/remote.js';
import type { Reduction } from '../signatures.js';
import type { CommonDType, Operand, OutputOptions, ResultDTypes } from '../types.js';

const remoteLayerNorm = new Remote('layerNorm');
const LAYER_NORM = ['scale', 'bias', 'eps', 'dtype', 'out'] as const;

/**
 * `exp(x) / sum(exp(x))` along `axis`, by default the last. A line with NaN or +∞, or only −∞, gives NaN.
 *
 * @example
 * nd.softmax([900, 900, -Infinity]).tolist(); // [0.5, 0.5, 0]
 */
export const softmax: AlongAxis<'quotient'> = alongAxis('softmax');

/**
 * The logarithm of {@link softmax}, which stays finite where that underflows.
 *
 * @example
 * nd.logSoftmax([0, -2000]).tolist(); // [0, -2000]
 */
export const logSoftmax: AlongAxis<'quotient'> = alongAxis('logSoftmax');

/**
 * `log(sum(exp(x)))` over the axes, which is −∞ of nothing.
 *
 * @example
 * nd.logsumexp([1000, -Infinity]); // 1000
 */
export const logsumexp: Reduction<'quotient'> = reduction('logsumexp');

interface LayerNormOptions<Scale, Bias, D extends DType, Out extends NDArray> extends OutputOptions<D, Out> {
  /** A factor, or one for each column. */
  scale?: Scale;
  /** An offset, or one for each column. */
  bias?: Bias;
  /** What is added to the variance: by default 1e-5. */
  eps?: number;
}

type LayerNormDType<A, Scale, Bias> = ResultDTypes<CommonDType<NDArray<CommonDType<A, Scale>>, Bias>>['quotient'];

/**
 * `(x - mean) / sqrt(variance + eps) * scale + bias` along the last axis, with the population variance.
 *
 * @example
 * nd.layerNorm([1, 5], { scale: 3, bias: [0, 10], eps: 0 }).tolist(); // [-3, 13]
 */
export const layerNorm: {
  <
    A extends Operand,
    Scale extends Operand = boolean,
    Bias extends Operand = boolean,
    D extends DType = LayerNormDType<A, Scale, Bias>,
    Out extends NDArray = NDArray<D>,
  >(
    x: A,
    options?: LayerNormOptions<Scale, Bias, D, Out>,
  ): NoInfer<Out>;
  '~method'<
    A,
    Scale extends Operand = boolean,
    Bias extends Operand = boolean,
    D extends DType = LayerNormDType<A, Scale, Bias>,
    Out extends NDArray = NDArray<D>,
  >(this: A, options?: LayerNormOptions<Scale, Bias, D, Out>): NoInfer<Out>;
} = method('layerNorm', (x, options) => {
  const { scale, bias, eps, dtype, out } = readOptions(options, LAYER_NORM);
  return remoteLayerNorm.into(out, operand(x), optionalOperand(scale), optionalOperand(bias), eps, dtype);
});
