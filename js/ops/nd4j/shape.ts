/**
 * The algebra of shapes and strides, on plain numbers. Strides and offsets count elements, and an index numbers the
 * elements in C order.
 */

import { operation } from '../../core/operation.js';
import { temporary } from '../../core/running.js';
import type { NDArray } from '../../ndarray.js';
import { Remote } from '../../runtime/remote.js';
import type { Axes, Order, Shape } from '../../types.js';

type Numbers = readonly number[];

/** Hands its arguments to Rust as they are. */
function direct<Signature>(name: string, arity: number): Signature {
  const remote = new Remote<unknown>(`shape.${name}`);
  return operation(remote.name, (...args) => remote.call(...args), arity);
}

/** The same, where Rust answers with an array. */
function table<Signature>(name: string, arity: number): Signature {
  const remote = new Remote<NDArray>(`shape.${name}`);
  return operation(remote.name, (...args) => temporary(remote.call(...args)).tolist(), arity);
}

const remoteBroadcast = new Remote<number[]>('shape.broadcast');

/**
 * The strides of an array that is contiguous in `order`.
 *
 * @example
 * nd.shape.strides([2, 3, 4], 'F'); // [1, 2, 6]
 */
export const strides: (shape: Shape, order?: Order) => number[] = direct('strides', 2);

/**
 * The shape that all of `shapes` stretch to.
 *
 * @example
 * nd.shape.broadcast([3, 1], [4]); // [3, 4]
 */
export const broadcast: (...shapes: Shape[]) => number[] = operation(
  remoteBroadcast.name,
  (...shapes) => remoteBroadcast.call(shapes),
  Infinity,
);

/**
 * The coordinates of element number `index`.
 *
 * @example
 * nd.shape.indexToCoords(5, [2, 4]); // [1, 1]
 */
export const indexToCoords: (index: number, shape: Shape) => number[] = direct('indexToCoords', 2);

/**
 * The number of the element at `coords`.
 *
 * @example
 * nd.shape.coordsToIndex([1, 1], [2, 4]); // 5
 */
export const coordsToIndex: (coords: Numbers, shape: Shape) => number = direct('coordsToIndex', 2);

/**
 * How far the element at `coords` lies from the first.
 *
 * @example
 * nd.shape.offset([1, 2], [1, 10]); // 21
 */
export const offset: (coords: Numbers, strides: Numbers) => number = direct('offset', 2);

/**
 * How far each element lies from the first.
 *
 * @example
 * nd.shape.offsets([2, 3], [1, 2]); // [0, 2, 4, 1, 3, 5]
 */
export const offsets: (shape: Shape, strides: Numbers) => number[] = table('offsets', 2);

/**
 * How far each tensor along `axes` starts from the first.
 *
 * @example
 * nd.shape.tadOffsets([2, 3], [3, 1], [1]); // [0, 3]
 */
export const tadOffsets: (shape: Shape, strides: Numbers, axes: Axes) => number[] = table('tadOffsets', 3);

/**
 * The element of an operand of `innerShape` that element `index` reads, once the operand is broadcast to `shape`.
 *
 * @example
 * nd.shape.innerIndex(4, [2, 3], [3]); // 1
 */
export const innerIndex: (index: number, shape: Shape, innerShape: Shape) => number = direct('innerIndex', 3);

/**
 * The elements that read element `innerIndex` of a broadcast operand, in rising order.
 *
 * @example
 * nd.shape.outerIndexes(1, [2, 3], [3]); // [1, 4]
 */
export const outerIndexes: (innerIndex: number, shape: Shape, innerShape: Shape) => number[] = table('outerIndexes', 3);

/**
 * Whether the shape is `[]`, `[1]` or `[1, 1]`.
 *
 * @example
 * nd.shape.isScalar([1, 1]); // true
 */
export const isScalar: (shape: Shape) => boolean = direct('isScalar', 1);

/**
 * Whether the shape has one axis, or two of which one is a unit axis.
 *
 * @example
 * nd.shape.isVector([5, 1]); // true
 */
export const isVector: (shape: Shape) => boolean = direct('isVector', 1);

/**
 * Whether the shape is a vector that starts with a unit axis: `[1]` or `[1, n]`.
 *
 * @example
 * nd.shape.isRowVector([1, 5]); // true
 */
export const isRowVector: (shape: Shape) => boolean = direct('isRowVector', 1);

/**
 * Whether the shape is any other vector: `[n]` or `[n, 1]`.
 *
 * @example
 * nd.shape.isColumnVector([5]); // true
 */
export const isColumnVector: (shape: Shape) => boolean = direct('isColumnVector', 1);

/**
 * Whether the shape has two axes, and neither is a unit axis.
 *
 * @example
 * nd.shape.isMatrix([5, 1]); // false
 */
export const isMatrix: (shape: Shape) => boolean = direct('isMatrix', 1);

/**
 * Whether the shape has no elements.
 *
 * @example
 * nd.shape.isEmpty([2, 0]); // true
 */
export const isEmpty: (shape: Shape) => boolean = direct('isEmpty', 1);
