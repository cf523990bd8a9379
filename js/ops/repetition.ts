/** Copies that repeat, rotate or extend an array. */

import { operand, operands, optionalOperand } from '../core/operand.js';
import { method, operation } from '../core/operation.js';
import { readAxisOptions, readOptions } from '../core/options.js';
import type { NDArray } from '../ndarray.js';
import { Remote } from '../runtime/remote.js';
import type { Derives } from '../signatures.js';
import type { Axes, DTypeOf, Operand, Shape } from '../types.js';

const remoteTile = new Remote('tile');
const remoteRepeat = new Remote('repeat');
const remoteRoll = new Remote('roll');
const remotePad = new Remote('pad');
const remoteMeshgrid = new Remote<NDArray[]>('meshgrid');

const AXIS = ['axis'] as const;

/**
 * A copy that has the whole array `reps[i]` times along axis `i`. The shorter of `reps` and the shape gets leading ones.
 *
 * @example
 * nd.tile([1, 2], [2, 2]).tolist(); // [[1, 2, 1, 2], [1, 2, 1, 2]]
 */
export const tile: Derives<[reps: Shape]> = method('tile', (a, reps) => remoteTile.call(operand(a), reps));

/**
 * A copy that has each element `repeats` times in a row along `axis`, or along the flattened array. `repeats` is one
 * count, or one for each element of the axis.
 *
 * @example
 * nd.repeat([1, 2], [1, 3]).tolist(); // [1, 2, 2, 2]
 */
export const repeat: Derives<[repeats: Operand, axisOrOptions?: number | { axis?: number | null }]> = method(
  'repeat',
  (a, repeats, options) => remoteRepeat.call(operand(a), operand(repeats), readAxisOptions(options, AXIS).axis),
);

/**
 * A copy with the elements moved `shift` places along `axis`, or along the flattened array, and round the end.
 *
 * @example
 * nd.roll([1, 2, 3], 1).tolist(); // [3, 1, 2]
 */
export const roll: Derives<[shift: number | readonly number[], axisOrOptions?: Axes | { axis?: Axes | null }]> = method(
  'roll',
  (a, shift, options) => remoteRoll.call(operand(a), shift, readAxisOptions(options, AXIS).axis),
);

/** What the borders of `pad` hold. */
export interface PadOptions {
  /** Before `1 2 3` come `0 0` (constant, the default), `1 1` (edge), `3 2` (reflect), `2 1` (symmetric) or `2 3` (wrap). */
  mode?: 'constant' | 'edge' | 'reflect' | 'symmetric' | 'wrap';
  /** For `constant`: one value, `[before, after]`, or such a pair for each axis. */
  constantValues?: Operand;
}

/**
 * A copy with borders. `widths` is one number, `[before, after]`, or such a pair for each axis.
 *
 * @example
 * nd.pad([1, 2, 3], [2, 1], { mode: 'reflect' }).tolist(); // [3, 2, 1, 2, 3, 2]
 */
export const pad: Derives<[widths: Operand, options?: PadOptions]> = method('pad', (a, widths, options) => {
  const { mode, constantValues } = readOptions(options, ['mode', 'constantValues']);
  return remotePad.call(operand(a), operand(widths), mode, optionalOperand(constantValues));
});

/**
 * For each of `vectors`, a grid of its values, with an axis for every vector. The first vector runs along a row and the
 * second down a column, unless `indexing` is `'ij'`. `sparse` leaves each grid's other axes at 1.
 *
 * @example
 * const [x, y] = nd.meshgrid([[1, 2], [3, 4]]);
 * x.tolist(); // [[1, 2], [1, 2]]
 * y.tolist(); // [[3, 3], [4, 4]]
 */
export const meshgrid: <Vectors extends readonly Operand[] | []>(
  vectors: Vectors,
  options?: { indexing?: 'xy' | 'ij'; sparse?: boolean },
) => { -readonly [Place in keyof Vectors]: NDArray<DTypeOf<Vectors[Place]>> } = operation(
  'meshgrid',
  (vectors, options) => {
    const { indexing, sparse } = readOptions(options, ['indexing', 'sparse']);
    return remoteMeshgrid.call(operands(vectors), indexing, sparse);
  },
);
