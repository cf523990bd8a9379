/** Sorting, and what rests on it. NaN comes after every number, and no input is changed. */

import { operand, optionalOperand } from '../core/operand.js';
import { method } from '../core/operation.js';
import { readAxisOptions, readOptions } from '../core/options.js';
import type { DType } from '../dtypes.js';
import type { NDArray } from '../ndarray.js';
import { Remote } from '../runtime/remote.js';
import type { Derives } from '../signatures.js';
import type { DTypeOf, Operand } from '../types.js';

const remoteTopk = new Remote<NDArray[]>('topk');
const remoteSearchsorted = new Remote('searchsorted');
const remoteUnique = new Remote('unique');
const remoteUniqueCounts = new Remote<NDArray[]>('uniqueCounts');

/** The axis is by default the last, and `{ axis: null }` flattens. */
type SortArguments = [axisOrOptions?: number | { axis?: number | null }];

function sorting<Signature>(name: string): Signature {
  const remote = new Remote(name);
  return method(name, (a, options) => {
    const { axis = -1 } = readAxisOptions(options, ['axis']);
    return remote.call(operand(a), axis);
  });
}

/**
 * A copy that rises along `axis`, by default the last. `{ axis: null }` sorts the flattened array.
 *
 * @example
 * nd.sort([3, NaN, 1]).tolist(); // [1, 3, NaN]
 */
export const sort: Derives<SortArguments> = sorting('sort');

/**
 * The indices that {@link sort} the array. Equal elements keep their order.
 *
 * @example
 * nd.argsort([3, 1, 3, 1]).tolist(); // [1, 3, 0, 2]
 */
export const argsort: Derives<SortArguments, 'index'> = sorting('argsort');

interface TopkOptions {
  /** By default, the last. */
  axis?: number;
  /** False takes the smallest. */
  largest?: boolean;
}

/** What {@link topk} gives. */
export interface Topk<D extends DType = DType> {
  values: NDArray<D>;
  indices: NDArray<'int32'>;
}

/**
 * The `k` largest or smallest values along an axis, best first. Ties go to the lowest index, and NaN comes last.
 *
 * @example
 * nd.topk([5, 9, 1, 9], 3).indices.tolist(); // [1, 3, 0]
 */
export const topk: {
  <A extends Operand>(a: A, k: number, axisOrOptions?: number | TopkOptions): Topk<DTypeOf<A>>;
  '~method'<A>(this: A, k: number, axisOrOptions?: number | TopkOptions): Topk<DTypeOf<A>>;
} = method('topk', (a, k, options) => {
  const { axis, largest } = readAxisOptions(options, ['axis', 'largest']);
  const [values, indices] = remoteTopk.call(operand(a), k, axis, largest);
  return { values, indices };
});

interface SearchOptions {
  /** Whether a value goes before its equals, which is the default, or after them. */
  side?: 'left' | 'right';
  /** The indices that sort the vector, if it is not sorted. */
  sorter?: Operand;
}

/**
 * The places in a sorted vector at which inserting each of `values` keeps it sorted.
 *
 * @example
 * nd.searchsorted([1, 2, 2, 5], [2, 9], { side: 'right' }).tolist(); // [3, 4]
 */
export const searchsorted: Derives<[values: Operand, options?: SearchOptions], 'index'> = method(
  'searchsorted',
  (a, values, options) => {
    const { side, sorter } = readOptions(options, ['side', 'sorter']);
    return remoteSearchsorted.call(operand(a), operand(values), side, optionalOperand(sorter));
  },
);

/**
 * The distinct values, rising, with one NaN for all.
 *
 * @example
 * nd.unique([[3, 1], [3, 2]]).tolist(); // [1, 2, 3]
 */
export const unique: Derives<[]> = method('unique', (a) => remoteUnique.call(operand(a)));

/** What {@link uniqueCounts} gives. */
export interface UniqueCounts<D extends DType = DType> {
  values: NDArray<D>;
  counts: NDArray<'int32'>;
}

/**
 * The distinct values, rising, and how often each occurs. As in NumPy, each NaN stands alone.
 *
 * @example
 * nd.uniqueCounts([7, 5, 7]).counts.tolist(); // [1, 2]
 */
export const uniqueCounts: {
  <A extends Operand>(a: A): UniqueCounts<DTypeOf<A>>;
  '~method'<A>(this: A): UniqueCounts<DTypeOf<A>>;
} = method('uniqueCounts', (a) => {
  const [values, counts] = remoteUniqueCounts.call(operand(a));
  return { values, counts };
});
