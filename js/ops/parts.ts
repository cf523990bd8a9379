/** Views of parts of an array. */

import { operand } from '../core/operand.js';
import { method } from '../core/operation.js';
import { readAxisOptions } from '../core/options.js';
import type { NDArray } from '../ndarray.js';
import { Remote } from '../runtime/remote.js';
import type { Derives } from '../signatures.js';
import type { Axes, DTypeOf, Operand, Shape } from '../types.js';

const remoteSplit = new Remote<NDArray[]>('split');
const remoteUnstack = new Remote<NDArray[]>('unstack');
const remoteWindows = new Remote('slidingWindowView');

const AXIS = ['axis'] as const;

/** Takes an array, `Rest` and an axis, and gives a list of views. */
interface Divides<Rest extends unknown[]> {
  <A extends Operand>(a: A, ...rest: [...Rest, axisOrOptions?: number | { axis?: number }]): NDArray<DTypeOf<A>>[];
  '~method'<A>(this: A, ...rest: [...Rest, axisOrOptions?: number | { axis?: number }]): NDArray<DTypeOf<A>>[];
}

/**
 * Views along `axis`, which is 0 by default: a number of equal ones, or those before, between and after a list of indices.
 *
 * @example
 * nd.arange(4).split(2).map((part) => part.tolist()); // [[0, 1], [2, 3]]
 * nd.arange(4).split([1]).map((part) => part.tolist()); // [[0], [1, 2, 3]]
 */
export const split: Divides<[countOrIndices: Operand]> = method('split', (a, sections, options) =>
  remoteSplit.call(operand(a), operand(sections), readAxisOptions(options, AXIS).axis),
);

/**
 * The view at each index of `axis`, which is 0 by default.
 *
 * @example
 * nd.unstack([[1, 2], [3, 4]], 1).map((column) => column.tolist()); // [[1, 3], [2, 4]]
 */
export const unstack: Divides<[]> = method('unstack', (a, options) =>
  remoteUnstack.call(operand(a), readAxisOptions(options, AXIS).axis),
);

/**
 * The read-only view of every window of shape `window` along `axis`, or along every axis. A window's axes come last.
 *
 * @example
 * nd.arange(4).slidingWindowView(3).tolist(); // [[0, 1, 2], [1, 2, 3]]
 */
export const slidingWindowView: Derives<[window: Shape, axisOrOptions?: Axes | { axis?: Axes | null }]> = method(
  'slidingWindowView',
  (a, window, options) => remoteWindows.call(operand(a), window, readAxisOptions(options, AXIS).axis),
);
