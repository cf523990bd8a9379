/** Element-wise arithmetic, rounding and tests on one operand. */

import { unary } from '../core/engine.js';
import type { Unary } from '../signatures.js';

/**
 * The negation.
 *
 * @example
 * nd.negative([1, -2]).tolist(); // [-1, 2]
 */
export const negative: Unary<'same'> = unary('negative');

/**
 * The magnitude.
 *
 * @example
 * nd.abs([1, -2]).tolist(); // [1, 2]
 */
export const abs: Unary<'same'> = unary('abs');

/**
 * −1, 0 or 1, and NaN for NaN.
 *
 * @example
 * nd.sign([-5, 0, 5]).tolist(); // [-1, 0, 1]
 */
export const sign: Unary<'same'> = unary('sign');

/**
 * The square.
 *
 * @example
 * nd.square([2, -3]).tolist(); // [4, 9]
 */
export const square: Unary<'number'> = unary('square');

/**
 * The square root.
 *
 * @example
 * nd.sqrt([4, 9]).tolist(); // [2, 3]
 */
export const sqrt: Unary<'float'> = unary('sqrt');

/**
 * The cube root.
 *
 * @example
 * nd.cbrt([8, -27]).tolist(); // [2, -3]
 */
export const cbrt: Unary<'float'> = unary('cbrt');

/**
 * `1 / a`, in the dtype of `a`.
 *
 * @example
 * nd.reciprocal([2, 4]).tolist(); // [0.5, 0.25]
 */
export const reciprocal: Unary<'number'> = unary('reciprocal');

/**
 * Rounds down.
 *
 * @example
 * nd.floor([1.5, -1.5]).tolist(); // [1, -2]
 */
export const floor: Unary<'same'> = unary('floor');

/**
 * Rounds up.
 *
 * @example
 * nd.ceil([1.5, -1.5]).tolist(); // [2, -1]
 */
export const ceil: Unary<'same'> = unary('ceil');

/**
 * Rounds towards 0.
 *
 * @example
 * nd.trunc([1.5, -1.5]).tolist(); // [1, -1]
 */
export const trunc: Unary<'same'> = unary('trunc');

/**
 * Rounds to `decimals` places, 0 by default. Halves go to the even neighbour.
 *
 * @example
 * nd.round([0.5, 1.5, 2.5]).tolist(); // [0, 2, 2]
 */
export const round: Unary<'same', { decimals?: number }> = unary('round', ['decimals']);

/**
 * Where it is NaN.
 *
 * @example
 * nd.isnan([1, NaN]).tolist(); // [false, true]
 */
export const isnan: Unary<'bool'> = unary('isnan');

/**
 * Where it is an infinity.
 *
 * @example
 * nd.isinf([1, -Infinity]).tolist(); // [false, true]
 */
export const isinf: Unary<'bool'> = unary('isinf');

/**
 * Where it is neither NaN nor an infinity.
 *
 * @example
 * nd.isfinite([1, NaN]).tolist(); // [true, false]
 */
export const isfinite: Unary<'bool'> = unary('isfinite');

/**
 * Where the sign bit is set, as it is in −0.
 *
 * @example
 * nd.signbit([0, -0]).tolist(); // [false, true]
 */
export const signbit: Unary<'bool'> = unary('signbit');

/**
 * Where it is zero.
 *
 * @example
 * nd.logicalNot([0, 2]).tolist(); // [true, false]
 */
export const logicalNot: Unary<'bool'> = unary('logicalNot');

/**
 * Flips every bit of an integer.
 *
 * @example
 * nd.invert(Uint8Array.of(1)).tolist(); // [254]
 */
export const invert: Unary<'same'> = unary('invert');

/**
 * Replaces NaN and the infinities: by default with 0 and the extreme finite values.
 *
 * @example
 * nd.nanToNum([NaN, Infinity], { posinf: 9 }).tolist(); // [0, 9]
 */
export const nanToNum: Unary<'same', { nan?: number; posinf?: number; neginf?: number }> = unary('nanToNum', [
  'nan',
  'posinf',
  'neginf',
]);

/**
 * `maximum(a, 0)`.
 *
 * @example
 * nd.relu([-1, 2]).tolist(); // [0, 2]
 */
export const relu: Unary<'same'> = unary('relu');
