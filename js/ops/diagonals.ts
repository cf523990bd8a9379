/** Diagonals and triangles. Diagonal `k` lies above the main one when `k` is positive. */

import { operand } from '../core/operand.js';
import { method, operation } from '../core/operation.js';
import { readOptions } from '../core/options.js';
import type { DType } from '../dtypes.js';
import type { NDArray } from '../ndarray.js';
import { Remote } from '../runtime/remote.js';
import type { Derives } from '../signatures.js';
import type { CreateOptions } from '../types.js';

const remoteEye = new Remote('eye');
const remoteDiagonal = new Remote('diagonal');

type AtDiagonal = Derives<[options?: { k?: number }]>;

function atDiagonal(name: string): AtDiagonal {
  const remote = new Remote(name);
  return method(name, (a, options) => remote.call(operand(a), readOptions(options, ['k']).k));
}

/**
 * A matrix of `n` rows and `m` columns, square by default, with ones on diagonal `k` and zeros elsewhere.
 *
 * @example
 * nd.eye(2, { m: 3, k: 1 }).tolist(); // [[0, 1, 0], [0, 0, 1]]
 */
export const eye: <D extends DType = 'float64'>(
  n: number,
  options?: CreateOptions<D> & { m?: number; k?: number },
) => NDArray<NoInfer<D>> = operation('eye', (n, options) => {
  const { m, k, dtype, order } = readOptions(options, ['m', 'k', 'dtype', 'order']);
  return remoteEye.call(n, m, k, dtype, order);
});

/**
 * The view of diagonal `offset` of the matrices that `axis1` and `axis2` span, by default the first two. It becomes the
 * last axis, and can be written to.
 *
 * @example
 * nd.arange(6).reshape([2, 3]).diagonal({ offset: 1 }).tolist(); // [1, 5]
 */
export const diagonal: Derives<[options?: { offset?: number; axis1?: number; axis2?: number }]> = method(
  'diagonal',
  (a, options) => {
    const { offset, axis1, axis2 } = readOptions(options, ['offset', 'axis1', 'axis2']);
    return remoteDiagonal.call(operand(a), offset, axis1, axis2);
  },
);

/**
 * The square matrix that has a vector on diagonal `k`, or a copy of that diagonal of a matrix.
 *
 * @example
 * nd.diag([1, 2]).tolist(); // [[1, 0], [0, 2]]
 */
export const diag: AtDiagonal = atDiagonal('diag');

/**
 * A copy with zeros below diagonal `k` of the last two axes.
 *
 * @example
 * nd.triu([[1, 2], [3, 4]]).tolist(); // [[1, 2], [0, 4]]
 */
export const triu: AtDiagonal = atDiagonal('triu');

/**
 * A copy with zeros above diagonal `k` of the last two axes.
 *
 * @example
 * nd.tril([[1, 2], [3, 4]], { k: -1 }).tolist(); // [[0, 0], [3, 0]]
 */
export const tril: AtDiagonal = atDiagonal('tril');
