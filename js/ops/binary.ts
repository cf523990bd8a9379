/** Element-wise operations on two operands, which broadcast together. */

import { binary } from '../core/engine.js';
import type { Binary } from '../signatures.js';

/**
 * The sum.
 *
 * @example
 * nd.add([1, 2], 10).tolist(); // [11, 12]
 */
export const add: Binary<'same'> = binary('add');

/**
 * The difference.
 *
 * @example
 * nd.subtract([1, 2], 10).tolist(); // [-9, -8]
 */
export const subtract: Binary<'same'> = binary('subtract');

/**
 * The product.
 *
 * @example
 * nd.multiply([1, 2], 10).tolist(); // [10, 20]
 */
export const multiply: Binary<'same'> = binary('multiply');

/**
 * The true quotient, which is `float64` for integers.
 *
 * @example
 * nd.divide([1, 2], 4).tolist(); // [0.25, 0.5]
 */
export const divide: Binary<'quotient'> = binary('divide');

/**
 * Short for {@link subtract}.
 *
 * @example
 * nd.sub([1, 2], 10).tolist(); // [-9, -8]
 */
export const sub: Binary<'same'> = binary('sub', 'subtract');

/**
 * Short for {@link multiply}.
 *
 * @example
 * nd.mul([1, 2], 10).tolist(); // [10, 20]
 */
export const mul: Binary<'same'> = binary('mul', 'multiply');

/**
 * Short for {@link divide}.
 *
 * @example
 * nd.div([1, 2], 4).tolist(); // [0.25, 0.5]
 */
export const div: Binary<'quotient'> = binary('div', 'divide');

/**
 * The quotient, rounded down. An integer over 0 gives 0.
 *
 * @example
 * nd.floorDivide([7, -7], 2).tolist(); // [3, -4]
 */
export const floorDivide: Binary<'number'> = binary('floorDivide');

/**
 * The remainder, with the sign of the divisor.
 *
 * @example
 * nd.remainder([7, -7], 3).tolist(); // [1, 2]
 */
export const remainder: Binary<'number'> = binary('remainder');

/**
 * The remainder, with the sign of the dividend, as JavaScript's `%`.
 *
 * @example
 * nd.fmod([7, -7], 3).tolist(); // [1, -1]
 */
export const fmod: Binary<'number'> = binary('fmod');

/**
 * `a` to the power `b`. An integer to a negative power is an error.
 *
 * @example
 * nd.power([2, 3], 2).tolist(); // [4, 9]
 */
export const power: Binary<'number'> = binary('power');

/**
 * The greater of each pair, and NaN if either is.
 *
 * @example
 * nd.maximum([1, 5], 3).tolist(); // [3, 5]
 */
export const maximum: Binary<'same'> = binary('maximum');

/**
 * The lesser of each pair, and NaN if either is.
 *
 * @example
 * nd.minimum([1, 5], 3).tolist(); // [1, 3]
 */
export const minimum: Binary<'same'> = binary('minimum');

/**
 * The angle of the point whose y is `a` and whose x is `b`.
 *
 * @example
 * nd.arctan2([0], -1).tolist(); // [Math.PI]
 */
export const arctan2: Binary<'float'> = binary('arctan2');

/**
 * The hypotenuse, without overflow in between.
 *
 * @example
 * nd.hypot([3], 4).tolist(); // [5]
 */
export const hypot: Binary<'float'> = binary('hypot');

/**
 * The magnitude of `a` with the sign of `b`.
 *
 * @example
 * nd.copysign([1, -2], -1).tolist(); // [-1, -2]
 */
export const copysign: Binary<'float'> = binary('copysign');

/**
 * `log(exp(a) + exp(b))`, without overflow in between.
 *
 * @example
 * nd.logaddexp([0], 0).tolist(); // [Math.LN2]
 */
export const logaddexp: Binary<'float'> = binary('logaddexp');

/**
 * Where `a` equals `b`.
 *
 * @example
 * nd.equal([1, 2], 2).tolist(); // [false, true]
 */
export const equal: Binary<'bool'> = binary('equal');

/**
 * Where `a` differs from `b`.
 *
 * @example
 * nd.notEqual([1, 2], 2).tolist(); // [true, false]
 */
export const notEqual: Binary<'bool'> = binary('notEqual');

/**
 * Where `a` is below `b`.
 *
 * @example
 * nd.less([1, 2], 2).tolist(); // [true, false]
 */
export const less: Binary<'bool'> = binary('less');

/**
 * Where `a` is at most `b`.
 *
 * @example
 * nd.lessEqual([2, 3], 2).tolist(); // [true, false]
 */
export const lessEqual: Binary<'bool'> = binary('lessEqual');

/**
 * Where `a` is above `b`.
 *
 * @example
 * nd.greater([2, 3], 2).tolist(); // [false, true]
 */
export const greater: Binary<'bool'> = binary('greater');

/**
 * Where `a` is at least `b`.
 *
 * @example
 * nd.greaterEqual([1, 2], 2).tolist(); // [false, true]
 */
export const greaterEqual: Binary<'bool'> = binary('greaterEqual');

/**
 * Where both are non-zero.
 *
 * @example
 * nd.logicalAnd([0, 2], 1).tolist(); // [false, true]
 */
export const logicalAnd: Binary<'bool'> = binary('logicalAnd');

/**
 * Where either is non-zero.
 *
 * @example
 * nd.logicalOr([0, 2], 0).tolist(); // [false, true]
 */
export const logicalOr: Binary<'bool'> = binary('logicalOr');

/**
 * Where just one is non-zero.
 *
 * @example
 * nd.logicalXor([0, 2], 1).tolist(); // [true, false]
 */
export const logicalXor: Binary<'bool'> = binary('logicalXor');

/**
 * The bits that both integers have.
 *
 * @example
 * nd.bitwiseAnd(Int32Array.of(6), 3).tolist(); // [2]
 */
export const bitwiseAnd: Binary<'same'> = binary('bitwiseAnd');

/**
 * The bits that either integer has.
 *
 * @example
 * nd.bitwiseOr(Int32Array.of(6), 3).tolist(); // [7]
 */
export const bitwiseOr: Binary<'same'> = binary('bitwiseOr');

/**
 * The bits that just one integer has.
 *
 * @example
 * nd.bitwiseXor(Int32Array.of(6), 3).tolist(); // [5]
 */
export const bitwiseXor: Binary<'same'> = binary('bitwiseXor');

/**
 * Shifts left. A count outside the width moves every bit out.
 *
 * @example
 * nd.leftShift(Int32Array.of(3), 2).tolist(); // [12]
 */
export const leftShift: Binary<'number'> = binary('leftShift');

/**
 * Shifts right, keeping the sign of a signed type.
 *
 * @example
 * nd.rightShift(Int32Array.of(-12), 2).tolist(); // [-3]
 */
export const rightShift: Binary<'number'> = binary('rightShift');
