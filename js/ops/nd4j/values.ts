/** Questions about an array's values: equality, searches and statistics. */

import { operand } from '../../core/operand.js';
import { method } from '../../core/operation.js';
import { isAbsent, isPlainObject, readOptions } from '../../core/options.js';
import { toScalar } from '../../core/scalars.js';
import type { NDArray } from '../../ndarray.js';
import { Remote } from '../../runtime/remote.js';
import type { Method } from '../../signatures.js';
import type { Axes, Operand, Scalar } from '../../types.js';

type Ordering = '<' | '<=' | '>' | '>=';
type Comparison = '==' | '!=' | Ordering | `abs${Ordering}` | 'near' | 'far';
type NumberClass = 'nan' | 'inf' | 'finite' | 'nonfinite';

/** What {@link firstIndex} looks for. `'near'` and `'far'` compare the distance from the value with `eps`. */
export type Condition = Comparison | NumberClass;

type Query<Options extends unknown[]> =
  | [condition: Comparison, value: Scalar, ...Options]
  | [condition: NumberClass, ...Options]
  | [condition: Condition, value: Scalar | undefined, ...Options];
type OfAll = Query<[options?: { axis?: null; eps?: number }]>;
type AlongAxes = Query<[options: { axis: Axes; eps?: number }]>;

/** Finds one place in the whole array, or one for each run along `axis`. */
interface Searches {
  (a: Operand, ...query: OfAll): number;
  (a: Operand, ...query: AlongAxes): NDArray<'int32'>;
  '~method'(...query: OfAll): number;
  '~method'(...query: AlongAxes): NDArray<'int32'>;
}

/** What {@link stats} finds. The first four are over the finite values, and NaN if there are none. */
export interface Stats {
  min: number;
  max: number;
  mean: number;
  /** With `ddof` 0. */
  std: number;
  zeros: number;
  /** −Infinity included. */
  negatives: number;
  /** Infinity included. */
  positives: number;
  infs: number;
  nans: number;
}

const remoteEquals = new Remote<boolean>('equals');
const remoteStats = new Remote<number[]>('stats');

/**
 * Whether `b` has the same shape, and every value is within `eps` (1e-5) of its match. NaN equals nothing.
 *
 * @example
 * nd.array([1, 2]).equals([1, 2.001], { eps: 0.01 }); // true
 */
export const equals: Method<[b: Operand, options?: { eps?: number }], boolean> = method('equals', (a, b, options) =>
  remoteEquals.call(operand(a), operand(b), readOptions(options, ['eps']).eps),
);

function search(name: string): Searches {
  const remote = new Remote(name);
  return method(name, (a, condition, third, fourth) => {
    const [value, options] = isPlainObject(third) && fourth === undefined ? [undefined, third] : [third, fourth];
    const { axis, eps } = readOptions(options, ['axis', 'eps']);
    const places = remote.call(operand(a), condition, value, axis, eps);
    return isAbsent(axis) ? toScalar(places) : places;
  });
}

/**
 * The place of the first element that meets `condition`, counted in C order over `axis`, or −1.
 *
 * @example
 * nd.array([1, -5, 7]).firstIndex('abs>=', 5); // 1
 * nd.array([[1, NaN], [2, 3]]).firstIndex('nan', { axis: 1 }).tolist(); // [1, -1]
 */
export const firstIndex: Searches = search('firstIndex');

/**
 * As {@link firstIndex}, for the last such element.
 *
 * @example
 * nd.array([1, -5, 7]).lastIndex('<', 5); // 1
 */
export const lastIndex: Searches = search('lastIndex');

/**
 * Summarises the values in one pass, as `float64`.
 *
 * @example
 * const { mean, std, nans } = nd.array([1, 3, NaN]).stats();
 * [mean, std, nans]; // [2, 1, 1]
 */
export const stats: Method<[], Stats> = method('stats', (a) => {
  const [min, max, mean, std, zeros, negatives, positives, infs, nans] = remoteStats.call(operand(a));
  return { min, max, mean, std, zeros, negatives, positives, infs, nans };
});
