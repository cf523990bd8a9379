/** A bias along the channel axis, and its gradient. */

import { operand } from '../core/operand.js';
import { method } from '../core/operation.js';
import { readOptions } from '../core/options.js';
import type { NDArray } from '../ndarray.js';
import { Remote } from '../runtime/remote.js';
import type { Derives } from '../signatures.js';
import type { DTypeOf, Operand } from '../types.js';

/** Where the channels are: along the last axis, or along axis 1 at every rank. */
export type ChannelFormat = 'NHWC' | 'NCHW';

interface BiasOptions<Out> {
  format?: ChannelFormat;
  out?: Out;
}

const remoteBiasAdd = new Remote('biasAdd');
const remoteBiasAddGrad = new Remote('biasAddGrad');

/**
 * Adds a vector along the channel axis of `x`, which has two axes or more. The bias is cast to the dtype of `x`.
 *
 * @example
 * nd.biasAdd(nd.zeros([1, 2, 2]), [10, 20], { format: 'NCHW' }).tolist(); // [[[10, 10], [20, 20]]]
 */
export const biasAdd: {
  <A extends Operand, Out extends NDArray = NDArray<DTypeOf<A>>>(
    x: A,
    bias: Operand,
    options?: BiasOptions<Out>,
  ): NoInfer<Out>;
  '~method'<A, Out extends NDArray = NDArray<DTypeOf<A>>>(
    this: A,
    bias: Operand,
    options?: BiasOptions<Out>,
  ): NoInfer<Out>;
} = method('biasAdd', (x, bias, options) => {
  const { format, out } = readOptions(options, ['format', 'out']);
  return remoteBiasAdd.into(out, operand(x), operand(bias), format);
});

/**
 * The gradient of {@link biasAdd}'s bias: `grad` summed over every axis but the channel's.
 *
 * @example
 * nd.biasAddGrad([[1, 2], [3, 4]]).tolist(); // [4, 6]
 */
export const biasAddGrad: Derives<[options?: { format?: ChannelFormat }], 'sum'> = method(
  'biasAddGrad',
  (grad, options) => remoteBiasAddGrad.call(operand(grad), readOptions(options, ['format']).format),
);
