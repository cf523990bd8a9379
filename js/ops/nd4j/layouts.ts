/** Tensors along dimensions (TADs), sub-arrays, descriptors and flattening. */

import { bytesOf } from '../../core/bytes.js';
import { asArray, operand, operands } from '../../core/operand.js';
import { method, operation } from '../../core/operation.js';
import { readOptions } from '../../core/options.js';
import { fault } from '../../core/running.js';
import { dtypeOfTypedArray } from '../../dtypes.js';
import type { NDArray } from '../../ndarray.js';
import { Remote } from '../../runtime/remote.js';
import type { Derives, Method } from '../../signatures.js';
import type { Axes, DTypeOf, Joined, Operand, Order } from '../../types.js';

const remoteTad = new Remote('tad');
const remoteTadCount = new Remote<number>('tadCount');
const remoteSubArray = new Remote('subArray');
const remoteShapeInfo = new Remote<number[]>('shapeInfo');
const remoteFromShapeInfo = new Remote('fromShapeInfo');
const remoteSameLayout = new Remote<boolean>('sameLayout');
const remoteFlattenAll = new Remote('flattenAll');

/** More views than this could exhaust the JavaScript heap, which cannot be caught. */
const MOST_TADS = 2 ** 21;

/**
 * The view that spans `axes`, listed in any order, and is number `index` in C order over the other axes.
 *
 * @example
 * nd.arange(12).reshape([2, 2, 3]).tad(1, [0, 2]).tolist(); // [[3, 4, 5], [9, 10, 11]]
 */
export const tad: Derives<[index: number, axes: Axes]> = method('tad', (a, index, axes) =>
  remoteTad.call(operand(a), index, axes),
);

/**
 * How many views span `axes`.
 *
 * @example
 * nd.zeros([2, 3, 4]).tadCount([1]); // 8
 */
export const tadCount: Method<[axes: Axes], number> = method('tadCount', (a, axes) =>
  remoteTadCount.call(operand(a), axes),
);

/**
 * Every view that spans `axes`, in the order of {@link tad}.
 *
 * @example
 * nd.array([[1, 2], [3, 4]]).tads([0]).map((column) => column.sum()); // [4, 6]
 */
export const tads: {
  <A extends Operand>(a: A, axes: Axes): NDArray<DTypeOf<A>>[];
  '~method'<A>(this: A, axes: Axes): NDArray<DTypeOf<A>>[];
} = method('tads', (a, axes) => {
  const array = asArray(a);
  const length = remoteTadCount.call(array, axes);
  if (length > MOST_TADS) throw fault('memory', `${length} views are too many for one list: take each with tad()`);
  return Array.from({ length }, (_, index) => remoteTad.call(array, index, axes));
});

/**
 * The view that fixes `axes` at their position number `index` in C order. `keepdims` leaves them as unit axes.
 *
 * @example
 * nd.arange(6).reshape([2, 3]).subArray(2, [1], { keepdims: true }).tolist(); // [[2], [5]]
 */
export const subArray: Derives<[index: number, axes: Axes, options?: { keepdims?: boolean }]> = method(
  'subArray',
  (a, index, axes, options) =>
    remoteSubArray.call(operand(a), index, axes, readOptions(options, ['keepdims']).keepdims),
);

/**
 * ND4J's descriptor: `[rank, ...shape, ...strides, typeBits, ews, 99 or 102]`, the last for C or F order.
 *
 * @example
 * nd.zeros([2, 3], { dtype: 'float32', order: 'F' }).shapeInfo(); // [2, 2, 3, 1, 2, 8192, 1, 102]
 */
export const shapeInfo: Method<[], number[]> = method('shapeInfo', (a) => remoteShapeInfo.call(operand(a)));

const isRawBuffer = (value: unknown): boolean =>
  /^\[object ((Shared)?ArrayBuffer|DataView)]$/.test(Object.prototype.toString.call(value));

/**
 * The array that a {@link shapeInfo} lays out over a copy of `data`. The strides count from the first element of
 * `data`, and may reach none outside it.
 *
 * An `ArrayBuffer`, a `DataView` or a `Uint8Array` is the elements' bytes, and a `Uint16Array` the bits of a half
 * type. Any other `data` is values, which are cast to the descriptor's dtype.
 *
 * @example
 * nd.fromShapeInfo([2, 2, 2, 1, 2, 8192, 1, 102], [1, 2, 3, 4]).tolist(); // [[1, 3], [2, 4]]
 */
export const fromShapeInfo: (info: ArrayLike<number | bigint>, data: Operand | ArrayBufferLike | DataView) => NDArray =
  operation('fromShapeInfo', (info, data) => {
    const source = isRawBuffer(data) ? bytesOf(data) : data;
    return remoteFromShapeInfo.call(info, operand(source), dtypeOfTypedArray(source) !== undefined);
  });

/**
 * Whether `b` has the same shape, strides and dtype.
 *
 * @example
 * nd.zeros([2, 2]).sameLayout(nd.ones([2, 2]).T); // false
 */
export const sameLayout: Method<[b: Operand], boolean> = method('sameLayout', (a, b) =>
  remoteSameLayout.call(operand(a), operand(b)),
);

/**
 * All of `arrays` in one new vector, each walked in `order`.
 *
 * @example
 * nd.flattenAll([[[1, 2], [3, 4]], [5]], { order: 'F' }).tolist(); // [1, 3, 2, 4, 5]
 */
export const flattenAll: <A extends Operand>(
  arrays: readonly A[],
  options?: { order?: Order },
) => NDArray<Joined<DTypeOf<A>>> = operation('flattenAll', (arrays, options) =>
  remoteFlattenAll.call(operands(arrays), readOptions(options, ['order']).order),
);
