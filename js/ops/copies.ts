/** Copies and casts. */

import { operand, operands } from '../core/operand.js';
import { method, operation } from '../core/operation.js';
import { isAbsent, readAxisOptions, readOptions } from '../core/options.js';
import { fault } from '../core/running.js';
import { isTraced, recordStep } from '../core/trace.js';
import type { DType } from '../dtypes.js';
import type { NDArray } from '../ndarray.js';
import { Remote } from '../runtime/remote.js';
import { castShortcut } from '../runtime/shortcut.js';
import type { Derives } from '../signatures.js';
import type { DTypeOf, Joined, Operand, Order } from '../types.js';

const remoteAstype = new Remote('astype');
const remoteAsarray = new Remote('asarray');
const remoteFlatten = new Remote('flatten');
const remoteConcatenate = new Remote('concatenate');
const remoteStack = new Remote('stack');

const ORDER = ['order'] as const;
const JOIN = ['axis', 'dtype'] as const;

/**
 * An independent copy, contiguous in `order`.
 *
 * @example
 * nd.zeros([2, 3]).T.copy().isCContiguous; // true
 */
export const copy: Derives<[options?: { order?: Order }]> = method(
  'copy',
  (a, options) =>
    (options === undefined && castShortcut(a)) ||
    remoteAstype.call(operand(a), undefined, readOptions(options, ORDER).order),
);

/**
 * A copy as `dtype`. Integers wrap. A float that goes to an integer type truncates and saturates, and NaN gives 0.
 *
 * @example
 * nd.array([1.9, -1, 300]).astype('uint8').tolist(); // [1, 0, 255]
 */
export const astype: {
  <D extends DType>(a: Operand, dtype: D, options?: { order?: Order }): NDArray<D>;
  '~method'<D extends DType>(dtype: D, options?: { order?: Order }): NDArray<D>;
} = method('astype', (a, dtype, options) => {
  const { order } = readOptions(options, ORDER);
  if (isAbsent(dtype)) throw fault('dtype', 'needs a dtype');
  if (order === undefined && isTraced([a])) return recordStep(undefined, undefined, dtype, [a]);
  return (order === undefined && castShortcut(a, dtype)) || remoteAstype.call(operand(a), dtype, order);
});

/** Takes an array, and optionally the dtype that it is to have. */
interface Converts {
  <A extends Operand, D extends DType = DTypeOf<A>>(a: A, options?: { dtype?: D }): NDArray<NoInfer<D>>;
  '~method'<A, D extends DType = DTypeOf<A>>(this: A, options?: { dtype?: D }): NDArray<NoInfer<D>>;
}

const contiguousIn = (name: string, order: Order): Converts =>
  method(name, (a, options) => remoteAsarray.call(operand(a), readOptions(options, ['dtype']).dtype, order));

/**
 * A view of the array if it is C-contiguous, and such a copy otherwise.
 *
 * @example
 * nd.arange(4).slice('::2').ascontiguousarray().data; // Float64Array.of(0, 2)
 */
export const ascontiguousarray: Converts = contiguousIn('ascontiguousarray', 'C');

/**
 * A view of the array if it is F-contiguous, and such a copy otherwise.
 *
 * @example
 * nd.zeros([2, 3]).asfortranarray().strides; // [1, 2]
 */
export const asfortranarray: Converts = contiguousIn('asfortranarray', 'F');

/**
 * A copy with one axis, of the elements walked in `order`.
 *
 * @example
 * nd.array([[1, 2], [3, 4]]).flatten().tolist(); // [1, 2, 3, 4]
 */
export const flatten: Derives<[options?: { order?: Order }]> = method('flatten', (a, options) =>
  remoteFlatten.call(operand(a), readOptions(options, ORDER).order),
);

type Joins = <A extends Operand, D extends DType = Joined<DTypeOf<A>>>(
  arrays: readonly A[],
  axisOrOptions?: number | { axis?: number | null; dtype?: D },
) => NDArray<NoInfer<D>>;

/**
 * `arrays` end to end along `axis`, which is 0 by default. With `axis: null` they are flattened first.
 *
 * @example
 * nd.concatenate([[1, 2], [3]]).tolist(); // [1, 2, 3]
 */
export const concatenate: Joins = operation('concatenate', (arrays, options) => {
  const { axis = 0, dtype } = readAxisOptions(options, JOIN);
  return remoteConcatenate.call(operands(arrays), axis, dtype);
});

/**
 * `arrays`, which have one shape, along a new `axis`, which is 0 by default.
 *
 * @example
 * nd.stack([[1, 2], [3, 4]], 1).tolist(); // [[1, 3], [2, 4]]
 */
export const stack: Joins = operation('stack', (arrays, options) => {
  const { axis, dtype } = readAxisOptions(options, JOIN);
  return remoteStack.call(operands(arrays), axis, dtype);
});
