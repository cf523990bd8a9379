/**
 * Reading and writing at indices and under masks. Indices have any integer dtype or are whole floats, and negative
 * ones count from the end. All are checked before anything is written.
 */

import { operand, written } from '../core/operand.js';
import { method, operation } from '../core/operation.js';
import { readAxisOptions, readOptions } from '../core/options.js';
import type { NDArray } from '../ndarray.js';
import { Remote } from '../runtime/remote.js';
import type { Derives, Method, Writes } from '../signatures.js';
import type { DTypeOf, Operand } from '../types.js';

/** What becomes of an index that is out of range: an error, its remainder, or the nearer end. */
export type IndexMode = 'raise' | 'wrap' | 'clip';

/** An axis, alone or as an option. With `null`, the array counts as flattened. */
type AxisOrOptions<Extra = unknown> = number | ({ axis?: number | null } & Extra);

const remoteTake = new Remote('take');
const remoteTakeAlongAxis = new Remote('takeAlongAxis');
const remotePut = new Remote<void>('put');
const remotePutAlongAxis = new Remote<void>('putAlongAxis');
const remoteAddAt = new Remote<void>('addAt');
const remotePutmask = new Remote<void>('putmask');
const remoteExtract = new Remote('extract');
const remoteCompress = new Remote('compress');

const AXIS = ['axis'] as const;

function lastAxisUnless(given: unknown): unknown {
  const { axis = given === null ? null : -1 } = readAxisOptions(given, AXIS);
  return axis;
}

function ofArray<Signature>(name: string): Signature {
  const remote = new Remote<unknown>(name);
  return method(name, (a) => remote.call(operand(a)));
}

/**
 * The sub-arrays at `indices` along `axis`. With no axis, the elements at `indices` of the flattened array. An index
 * out of range is an error, unless `mode` is `'wrap'` or `'clip'`.
 *
 * @example
 * const a = nd.array([[1, 2], [3, 4], [5, 6]]);
 * a.take([2, 0], { axis: 0 }).tolist(); // [[5, 6], [1, 2]]
 * a.take([-1, 1]).tolist(); // [6, 2]
 */
export const take: Derives<[indices: Operand, axisOrOptions?: AxisOrOptions<{ mode?: IndexMode }>]> = method(
  'take',
  (a, indices, options) => {
    const { axis, mode } = readAxisOptions(options, ['axis', 'mode']);
    return remoteTake.call(operand(a), operand(indices), axis, mode);
  },
);

/**
 * From each lane along `axis`, which is the last by default, the elements at that lane's `indices`. They have as many
 * axes as the array, as those from `argsort` do.
 *
 * @example
 * nd.takeAlongAxis([[1, 2], [3, 4]], [[1], [0]], 1).tolist(); // [[2], [3]]
 */
export const takeAlongAxis: Derives<[indices: Operand, axisOrOptions?: AxisOrOptions | null]> = method(
  'takeAlongAxis',
  (a, indices, options) => remoteTakeAlongAxis.call(operand(a), operand(indices), lastAxisUnless(options)),
);

/**
 * Writes `values`, repeated if they are too few, at `indices` of the flattened array, in order. `mode` is as in
 * {@link take}.
 *
 * @example
 * nd.zeros([2, 2]).put([0, 3], [7, 8]).tolist(); // [[7, 0], [0, 8]]
 */
export const put: Writes<[indices: Operand, values: Operand, options?: { mode?: IndexMode }]> = method(
  'put',
  (a, indices, values, options) =>
    written(remotePut, a, operand(indices), operand(values), readOptions(options, ['mode']).mode),
);

/**
 * Writes `values`, which are broadcast, where `takeAlongAxis` reads, in order.
 *
 * @example
 * nd.zeros([2, 2]).putAlongAxis([[1], [0]], 1, 1).tolist(); // [[0, 1], [1, 0]]
 */
export const putAlongAxis: Writes<[indices: Operand, values: Operand, axisOrOptions?: AxisOrOptions | null]> = method(
  'putAlongAxis',
  (a, indices, values, options) =>
    written(remotePutAlongAxis, a, operand(indices), operand(values), lastAxisUnless(options)),
);

/**
 * Adds `values`, which are broadcast, to the sub-arrays at `indices` along `axis`, which is 0 by default: once for each
 * time that an index occurs. This is NumPy's `add.at`.
 *
 * @example
 * nd.zeros([3]).addAt([0, 2, 0], [1, 2, 4]).tolist(); // [5, 0, 2]
 */
export const addAt: Writes<[indices: Operand, values: Operand, axisOrOptions?: number | { axis?: number }]> = method(
  'addAt',
  (a, indices, values, options) =>
    written(remoteAddAt, a, operand(indices), operand(values), readAxisOptions(options, AXIS).axis),
);

/**
 * Where `mask` is true, sets element `n`, in C order, to element `n` of `values`, which repeat if they are too few.
 *
 * @example
 * const a = nd.array([1, -2, 3]);
 * a.putmask(a.less(0), 0).tolist(); // [1, 0, 3]
 */
export const putmask: Writes<[mask: Operand, values: Operand]> = method('putmask', (a, mask, values) =>
  written(remotePutmask, a, operand(mask), operand(values)),
);

/**
 * The elements of `a` where `mask` is true, both flattened: NumPy's `a[mask]`. As a method it is `mask.extract(a)`.
 *
 * @example
 * const a = nd.array([[1, -2], [-3, 4]]);
 * nd.extract(a.greater(0), a).tolist(); // [1, 4]
 */
export const extract: {
  <A extends Operand>(mask: Operand, a: A): NDArray<DTypeOf<A>>;
  '~method'<A extends Operand>(a: A): NDArray<DTypeOf<A>>;
} = method('extract', (mask, a) => remoteExtract.call(operand(mask), operand(a)));

const compressed = (a: unknown, condition: unknown, options: unknown): NDArray =>
  remoteCompress.call(operand(condition), operand(a), readAxisOptions(options, AXIS).axis);

/**
 * The sub-arrays along `axis`, or the elements of the flattened array, where the vector `condition` is true. As a
 * method it is `a.compress(condition)`.
 *
 * @example
 * nd.compress([false, true], [[1, 2], [3, 4]], { axis: 0 }).tolist(); // [[3, 4]]
 */
export const compress: {
  <A extends Operand>(condition: Operand, a: A, axisOrOptions?: AxisOrOptions): NDArray<DTypeOf<A>>;
  '~method'<A>(this: A, condition: Operand, axisOrOptions?: AxisOrOptions): NDArray<DTypeOf<A>>;
} = operation('compress', (condition, a, options) => compressed(a, condition, options));

method('compress', compressed);

/**
 * The indices of the elements that are not zero, in C order: a vector for each axis.
 *
 * @example
 * nd.nonzero([[0, 5], [6, 0]]).map((indices) => indices.tolist()); // [[0, 1], [1, 0]]
 */
export const nonzero: Method<[], NDArray<'int32'>[]> = ofArray('nonzero');

/**
 * The indices, in the flattened array, of the elements that are not zero.
 *
 * @example
 * nd.flatnonzero([[0, 5], [6, 0]]).tolist(); // [1, 2]
 */
export const flatnonzero: Derives<[], 'index'> = ofArray('flatnonzero');

/**
 * The indices of the elements that are not zero, in C order: a row for each element.
 *
 * @example
 * nd.argwhere([[0, 5], [0, 6]]).tolist(); // [[0, 1], [1, 1]]
 */
export const argwhere: Derives<[], 'index'> = ofArray('argwhere');
