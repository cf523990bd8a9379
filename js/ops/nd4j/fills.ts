/** Patterns written in place, into any layout. */

import { written } from '../../core/operand.js';
import { method } from '../../core/operation.js';
import { readOptions } from '../../core/options.js';
import { Remote } from '../../runtime/remote.js';
import type { Writes } from '../../signatures.js';
import type { Scalar } from '../../types.js';

const remoteSetIdentity = new Remote<void>('setIdentity');
const remoteFillLinspace = new Remote<void>('fillLinspace');
const remoteFillTriangle = new Remote<void>('fillTriangle');

/**
 * Sets the elements whose indices are all equal to 1, and the others to 0. The array has two axes or more.
 *
 * @example
 * nd.empty([2, 3]).setIdentity().tolist(); // [[1, 0, 0], [0, 1, 0]]
 */
export const setIdentity: Writes<[]> = method('setIdentity', (a) => written(remoteSetIdentity, a));

/**
 * Sets element number `i` in C order to `start + i * step`. The step is 1 by default. Integers going to an integer
 * dtype are exact, and have to fit it.
 *
 * @example
 * nd.empty([2, 2]).fillLinspace(1, 0.5).tolist(); // [[1, 1.5], [2, 2.5]]
 */
export const fillLinspace: Writes<[start: number | bigint, step?: number | bigint]> = method(
  'fillLinspace',
  (a, start, step) => written(remoteFillLinspace, a, start, step),
);

/**
 * Sets what lies above diagonal `k` of the last two axes to `value`, or with `side: 'lower'` what lies below it.
 * Diagonal 0, the default, is the main one, and 1 is above it.
 *
 * @example
 * nd.ones([2, 3]).fillTriangle(0, { side: 'upper' }).tolist(); // [[1, 0, 0], [1, 1, 0]]
 */
export const fillTriangle: Writes<[value: Scalar, options?: { side?: 'upper' | 'lower'; k?: number }]> = method(
  'fillTriangle',
  (a, value, options) => {
    const { side, k } = readOptions(options, ['side', 'k']);
    return written(remoteFillTriangle, a, value, side, k);
  },
);
