/** Transcendental functions, each within 4 ULP. */

import { applyElementwise, OUTPUT, unary } from '../core/engine.js';
import { operand } from '../core/operand.js';
import { method } from '../core/operation.js';
import { readOptions } from '../core/options.js';
import { describe, fault } from '../core/running.js';
import { Remote } from '../runtime/remote.js';
import type { Unary } from '../signatures.js';

/**
 * The exponential.
 *
 * @example
 * nd.exp([0]).tolist(); // [1]
 */
export const exp: Unary<'float'> = unary('exp');

/**
 * 2 to this power.
 *
 * @example
 * nd.exp2([3]).tolist(); // [8]
 */
export const exp2: Unary<'float'> = unary('exp2');

/**
 * `exp(a) - 1`, accurate near 0.
 *
 * @example
 * nd.expm1([1e-20]).tolist(); // [1e-20]
 */
export const expm1: Unary<'float'> = unary('expm1');

/**
 * The natural logarithm.
 *
 * @example
 * nd.log([1]).tolist(); // [0]
 */
export const log: Unary<'float'> = unary('log');

/**
 * The logarithm to base 2.
 *
 * @example
 * nd.log2([8]).tolist(); // [3]
 */
export const log2: Unary<'float'> = unary('log2');

/**
 * The logarithm to base 10.
 *
 * @example
 * nd.log10([100]).tolist(); // [2]
 */
export const log10: Unary<'float'> = unary('log10');

/**
 * `log(1 + a)`, accurate near 0.
 *
 * @example
 * nd.log1p([1e-20]).tolist(); // [1e-20]
 */
export const log1p: Unary<'float'> = unary('log1p');

/**
 * The sine.
 *
 * @example
 * nd.sin([Math.PI / 2]).tolist(); // [1]
 */
export const sin: Unary<'float'> = unary('sin');

/**
 * The cosine.
 *
 * @example
 * nd.cos([Math.PI]).tolist(); // [-1]
 */
export const cos: Unary<'float'> = unary('cos');

/**
 * The tangent.
 *
 * @example
 * nd.tan([0]).tolist(); // [0]
 */
export const tan: Unary<'float'> = unary('tan');

/**
 * The inverse sine.
 *
 * @example
 * nd.arcsin([1]).tolist(); // [Math.PI / 2]
 */
export const arcsin: Unary<'float'> = unary('arcsin');

/**
 * The inverse cosine.
 *
 * @example
 * nd.arccos([-1]).tolist(); // [Math.PI]
 */
export const arccos: Unary<'float'> = unary('arccos');

/**
 * The inverse tangent.
 *
 * @example
 * nd.arctan([1]).tolist(); // [Math.PI / 4]
 */
export const arctan: Unary<'float'> = unary('arctan');

/**
 * The hyperbolic sine.
 *
 * @example
 * nd.sinh([0]).tolist(); // [0]
 */
export const sinh: Unary<'float'> = unary('sinh');

/**
 * The hyperbolic cosine.
 *
 * @example
 * nd.cosh([0]).tolist(); // [1]
 */
export const cosh: Unary<'float'> = unary('cosh');

/**
 * The hyperbolic tangent.
 *
 * @example
 * nd.tanh([0, 800]).tolist(); // [0, 1]
 */
export const tanh: Unary<'float'> = unary('tanh');

/**
 * The inverse hyperbolic sine.
 *
 * @example
 * nd.arcsinh([0]).tolist(); // [0]
 */
export const arcsinh: Unary<'float'> = unary('arcsinh');

/**
 * The inverse hyperbolic cosine.
 *
 * @example
 * nd.arccosh([1]).tolist(); // [0]
 */
export const arccosh: Unary<'float'> = unary('arccosh');

/**
 * The inverse hyperbolic tangent.
 *
 * @example
 * nd.arctanh([1]).tolist(); // [Infinity]
 */
export const arctanh: Unary<'float'> = unary('arctanh');

/**
 * The error function.
 *
 * @example
 * nd.erf([0, 9]).tolist(); // [0, 1]
 */
export const erf: Unary<'float'> = unary('erf');

/**
 * `1 / (1 + exp(-a))`.
 *
 * @example
 * nd.sigmoid([0]).tolist(); // [0.5]
 */
export const sigmoid: Unary<'float'> = unary('sigmoid');

const GELUS = new Map<unknown, Remote>([
  ['none', new Remote('gelu')],
  ['tanh', new Remote('geluTanh')],
]);
const GELU_OPTIONS = ['approximate', ...OUTPUT] as const;

/**
 * `a` times the standard normal distribution function of `a`, or with `approximate: 'tanh'` its usual approximation.
 *
 * @example
 * nd.gelu([0, 10]).tolist(); // [0, 10]
 */
export const gelu: Unary<'float', { approximate?: 'none' | 'tanh' }> = method('gelu', (a, options) => {
  const { approximate, out, dtype } = readOptions(options, GELU_OPTIONS);
  const remote = GELUS.get(approximate ?? 'none');
  if (!remote) throw fault('argument', `approximate must be 'none' or 'tanh', not ${describe(approximate)}`);
  return applyElementwise(remote, [out, dtype, operand(a)]);
});
