/** Views: other layouts over the same elements. */

import { operand } from '../core/operand.js';
import { install, method, operation } from '../core/operation.js';
import { readAxisOptions, readOptions } from '../core/options.js';
import type { DType } from '../dtypes.js';
import type { NDArray } from '../ndarray.js';
import { sliceByText } from '../runtime/known-slices.js';
import { plainReshape, plainSlice, plainTranspose } from '../runtime/plain-views.js';
import { Remote } from '../runtime/remote.js';
import type { Derives, Method } from '../signatures.js';
import type { Axes, DTypeOf, Operand, Order, Shape } from '../types.js';

/** An index, `null` for a new axis, `[start, stop, step]` with `null` for a default, or a string in NumPy's syntax. */
export type SliceSpec = number | null | string | readonly [(number | null)?, (number | null)?, (number | null)?];

/** A method whose arguments after the array go to Rust as they are. */
function direct<Signature>(name: string, arity: number): Signature {
  const remote = new Remote(name);
  return method(name, (a, ...rest) => remote.call(operand(a), ...rest), arity);
}

/** A method whose only option is `axis`. */
function overAxes<Signature>(name: string): Signature {
  const remote = new Remote(name);
  return method(name, (a, options) => remote.call(operand(a), readAxisOptions(options, ['axis']).axis));
}

const remoteSlice = new Remote('slice');

const anySlice: (a: unknown, specs: unknown[]) => unknown = operation('slice', (a, given) => {
  const specs = given as unknown[];
  if (specs.length === 1 && typeof specs[0] === 'string') return sliceByText(operand(a), specs[0], remoteSlice);
  // An `undefined` is more likely a slip than a wish for a new axis.
  return remoteSlice.call(
    operand(a),
    specs.includes(undefined) ? specs.map((spec) => (spec === undefined ? Number.NaN : spec)) : specs,
  );
});

/**
 * The view that `specs` select. Axes past the last of them are kept whole.
 *
 * @example
 * const a = nd.arange(12).reshape([3, 4]);
 * a.slice('1:, ::2').tolist(); // [[4, 6], [8, 10]]
 * a.slice(-1, [null, 2]).tolist(); // [8, 9]
 */
export const slice: {
  <A extends Operand>(a: A, ...specs: SliceSpec[]): NDArray<DTypeOf<A>>;
  '~method'<A>(this: A, ...specs: SliceSpec[]): NDArray<DTypeOf<A>>;
} = operation('slice', (a, ...specs) => plainSlice(a, specs) ?? anySlice(a, specs), Infinity);

// V8 can inline a method whose calls are its own, but not the one that all others share.
install(
  'slice',
  {
    slice(...specs: unknown[]) {
      return plainSlice(this, specs) ?? anySlice(this, specs);
    },
  }.slice,
);

const remoteReshape = new Remote('reshape');

/**
 * The same elements, walked in `order`, under `shape`, where one extent may be −1. It is a view if the strides allow,
 * and a copy otherwise; `copy` insists on one or the other.
 *
 * @example
 * nd.arange(4).reshape([2, -1]).tolist(); // [[0, 1], [2, 3]]
 */
export const reshape: Derives<[shape: Shape, options?: { order?: Order; copy?: boolean }]> = method(
  'reshape',
  (a, shape, options) => {
    const quick = options === undefined && plainReshape(a, shape);
    if (quick) return quick;
    const { order, copy } = readOptions(options, ['order', 'copy']);
    return remoteReshape.call(operand(a), shape, order, copy);
  },
);

const remoteRavel = new Remote('ravel');

/**
 * The elements in `order` along one contiguous axis: a view if they lie so, and a copy otherwise.
 *
 * @example
 * nd.array([[1, 2], [3, 4]]).ravel({ order: 'F' }).tolist(); // [1, 3, 2, 4]
 */
export const ravel: Derives<[options?: { order?: Order }]> = method('ravel', (a, options) =>
  remoteRavel.call(operand(a), readOptions(options, ['order']).order),
);

const remoteTranspose = new Remote('transpose');

/**
 * The view whose axis `i` is `axes[i]` of the array. By default the axes are reversed.
 *
 * @example
 * nd.zeros([2, 3, 4]).transpose([0, 2, 1]).shape; // [2, 4, 3]
 */
export const transpose: Derives<[axes?: readonly number[]]> = method(
  'transpose',
  (a, axes) => plainTranspose(a, axes) ?? remoteTranspose.call(operand(a), axes),
);

/**
 * The view with two axes exchanged.
 *
 * @example
 * nd.zeros([2, 3, 4]).swapaxes(0, -1).shape; // [4, 3, 2]
 */
export const swapaxes: Derives<[axis1: number, axis2: number]> = direct('swapaxes', 3);

/**
 * The view with the `source` axes moved to `destination`, and the others in their order.
 *
 * @example
 * nd.zeros([2, 3, 4]).moveaxis(-1, 0).shape; // [4, 2, 3]
 */
export const moveaxis: Derives<[source: Axes, destination: Axes]> = direct('moveaxis', 3);

/**
 * The view without the given unit axes, or without all of them.
 *
 * @example
 * nd.zeros([1, 3, 1]).squeeze().shape; // [3]
 */
export const squeeze: Derives<[axis?: Axes | { axis?: Axes }]> = overAxes('squeeze');

/**
 * The view with unit axes at `axis`, which counts the axes of the result.
 *
 * @example
 * nd.zeros([3]).expandDims([0, -1]).shape; // [1, 3, 1]
 */
export const expandDims: Derives<[axis: Axes | { axis: Axes }]> = overAxes('expandDims');

/**
 * The view that runs backwards along the given axes, or along all.
 *
 * @example
 * nd.array([[1, 2], [3, 4]]).flip(0).tolist(); // [[3, 4], [1, 2]]
 */
export const flip: Derives<[axis?: Axes | { axis?: Axes }]> = overAxes('flip');

/**
 * The read-only view that repeats the array up to `shape`.
 *
 * @example
 * nd.broadcastTo([1, 2], [2, 2]).tolist(); // [[1, 2], [1, 2]]
 */
export const broadcastTo: Derives<[shape: Shape]> = direct('broadcastTo', 2);

const remoteAsStrided = new Remote('asStrided');

/**
 * The view with any `shape` and `strides`, whose first element is `offset` past the array's, all in elements. It has
 * to stay within the buffer, and is read-only if its elements overlap.
 *
 * @example
 * nd.arange(4).asStrided({ shape: [3, 2], strides: [1, 1] }).tolist(); // [[0, 1], [1, 2], [2, 3]]
 */
export const asStrided: Derives<[layout: { shape?: Shape; strides?: readonly number[]; offset?: number }]> = method(
  'asStrided',
  (a, layout) => {
    const { shape, strides, offset } = readOptions(layout, ['shape', 'strides', 'offset']);
    return remoteAsStrided.call(operand(a), shape, strides, offset);
  },
);

/**
 * The view of the same bytes as `dtype`. Another width changes the last axis, which has to be contiguous.
 *
 * @example
 * nd.array([1], { dtype: 'uint16' }).view('uint8').tolist(); // [1, 0]
 */
export const view: {
  <A extends Operand, D extends DType = DTypeOf<A>>(a: A, dtype?: D): NDArray<NoInfer<D>>;
  '~method'<A, D extends DType = DTypeOf<A>>(this: A, dtype?: D): NDArray<NoInfer<D>>;
} = direct('view', 2);

const remoteSharesMemory = new Remote<boolean>('sharesMemory');

/**
 * Whether two arrays have an element's bytes in common.
 *
 * @example
 * const a = nd.arange(4);
 * nd.sharesMemory(a.slice('::2'), a.slice('1::2')); // false
 */
export const sharesMemory: Method<[b: Operand], boolean> = method('sharesMemory', (a, b) =>
  remoteSharesMemory.call(operand(a), operand(b)),
);
