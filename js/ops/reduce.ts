/** Reductions over any axes. With no `axis`, `keepdims` or `out`, each gives a JavaScript value. */

import { reduction } from '../core/engine.js';
import type { Reduction } from '../signatures.js';

/**
 * The sum, taken pairwise along every axis. That of integers is 64 bits wide.
 *
 * @example
 * nd.sum([[1, 2], [3, 4]], 0).tolist(); // [4, 6]
 */
export const sum: Reduction<'sum'> = reduction('sum');

/**
 * The product. That of integers is 64 bits wide.
 *
 * @example
 * nd.prod([2, 3, 4]); // 24
 */
export const prod: Reduction<'sum'> = reduction('prod');

/**
 * The mean, which is NaN of nothing.
 *
 * @example
 * nd.mean([1, 2, 6]); // 3
 */
export const mean: Reduction<'quotient'> = reduction('mean');

/**
 * The least value, or NaN if there is one.
 *
 * @example
 * nd.min([3, 1, 2]); // 1
 */
export const min: Reduction<'same'> = reduction('min');

/**
 * The greatest value, or NaN if there is one.
 *
 * @example
 * nd.max([1, 3, 2]); // 3
 */
export const max: Reduction<'same'> = reduction('max');

/**
 * The variance, with the count less `ddof` as the divisor. It is also exported as `var`.
 *
 * @example
 * nd.variance([1, 3], { ddof: 1 }); // 2
 */
export const variance: Reduction<'quotient', { ddof?: number }> = reduction('variance', 'ddof', 'var');

/**
 * {@link variance} under NumPy's name.
 *
 * @example
 * nd.var([1, 3]); // 1
 */
const numpyVariance: typeof variance = reduction('var', 'ddof');

export { numpyVariance as var };

/**
 * The standard deviation, with the count less `ddof` as the divisor.
 *
 * @example
 * nd.std([1, 3]); // 1
 */
export const std: Reduction<'quotient', { ddof?: number }> = reduction('std', 'ddof');

/**
 * Whether any value is non-zero.
 *
 * @example
 * nd.any([0, 2]); // true
 */
export const any: Reduction<'bool'> = reduction('any');

/**
 * Whether every value is non-zero.
 *
 * @example
 * nd.all([0, 2]); // false
 */
export const all: Reduction<'bool'> = reduction('all');

/**
 * How many values are non-zero.
 *
 * @example
 * nd.countNonzero([0, 2, 3]); // 2
 */
export const countNonzero: Reduction<'index'> = reduction('countNonzero');

/**
 * The place of the first least value or NaN, counted in C order.
 *
 * @example
 * nd.argmin([3, 1, 1]); // 1
 */
export const argmin: Reduction<'index'> = reduction('argmin');

/**
 * The place of the first greatest value or NaN, counted in C order.
 *
 * @example
 * nd.argmax([1, 3, 3]); // 1
 */
export const argmax: Reduction<'index'> = reduction('argmax');

/**
 * The vector norm of order `ord`, which is 2 by default, over the axes.
 *
 * @example
 * nd.norm([3, 4]); // 5
 */
export const norm: Reduction<'quotient', { ord?: number }, never> = reduction('norm', 'ord');

/**
 * The sum of the values that are not NaN.
 *
 * @example
 * nd.nansum([1, NaN, 3]); // 4
 */
export const nansum: Reduction<'sum'> = reduction('nansum');

/**
 * The mean of the values that are not NaN.
 *
 * @example
 * nd.nanmean([1, NaN, 3]); // 2
 */
export const nanmean: Reduction<'quotient'> = reduction('nanmean');

/**
 * The least value that is not NaN.
 *
 * @example
 * nd.nanmin([1, NaN, 3]); // 1
 */
export const nanmin: Reduction<'same'> = reduction('nanmin');

/**
 * The greatest value that is not NaN.
 *
 * @example
 * nd.nanmax([1, NaN, 3]); // 3
 */
export const nanmax: Reduction<'same'> = reduction('nanmax');

/**
 * The standard deviation of the values that are not NaN.
 *
 * @example
 * nd.nanstd([1, NaN, 3]); // 1
 */
export const nanstd: Reduction<'quotient', { ddof?: number }> = reduction('nanstd', 'ddof');
