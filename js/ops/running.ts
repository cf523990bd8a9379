/** Running sums and products, and differences, along an axis. */

import { type AlongAxis, alongAxis } from '../core/along.js';
import { operand, optionalOperand } from '../core/operand.js';
import { method } from '../core/operation.js';
import { readOptions } from '../core/options.js';
import type { NDArray } from '../ndarray.js';
import { Remote } from '../runtime/remote.js';
import type { CommonDType, Operand } from '../types.js';

const remoteDiff = new Remote('diff');

/**
 * The running sum along `axis`, or over the flattened array. That of integers is 64 bits wide.
 *
 * @example
 * nd.cumsum([[1, 2], [3, 4]], 0).tolist(); // [[1, 2], [4, 6]]
 */
export const cumsum: AlongAxis<'sum', number | null> = alongAxis('cumsum');

/**
 * The running product along `axis`, or over the flattened array. That of integers is 64 bits wide.
 *
 * @example
 * nd.cumprod([2, 3, 4]).tolist(); // [2, 6, 24]
 */
export const cumprod: AlongAxis<'sum', number | null> = alongAxis('cumprod');

interface DiffOptions<Before, After> {
  /** How many times to take the differences: by default once. */
  n?: number;
  /** By default, the last. */
  axis?: number;
  /** An array, or one value, to put before the axis first. */
  prepend?: Before;
  /** An array, or one value, to put after the axis first. */
  append?: After;
}

type Differences<A, Before, After> = NDArray<CommonDType<NDArray<CommonDType<A, Before>>, After>>;

/**
 * The differences between neighbours along an axis; for `bool`, whether they differ.
 *
 * @example
 * nd.diff([1, 4, 9], { prepend: 0 }).tolist(); // [1, 3, 5]
 */
export const diff: {
  <A extends Operand, Before extends Operand = boolean, After extends Operand = boolean>(
    a: A,
    options?: DiffOptions<Before, After>,
  ): Differences<A, Before, After>;
  '~method'<A, Before extends Operand = boolean, After extends Operand = boolean>(
    this: A,
    options?: DiffOptions<Before, After>,
  ): Differences<A, Before, After>;
} = method('diff', (a, options) => {
  const { n, axis, prepend, append } = readOptions(options, ['n', 'axis', 'prepend', 'append']);
  return remoteDiff.call(operand(a), n, axis, optionalOperand(prepend), optionalOperand(append));
});
