/** Choosing between operands, and comparing whole arrays. */

import { applyElementwise, OUTPUT } from '../core/engine.js';
import { operand, optionalOperand } from '../core/operand.js';
import { method } from '../core/operation.js';
import { type Options, readOptions } from '../core/options.js';
import { describe, fault } from '../core/running.js';
import type { DType } from '../dtypes.js';
import type { NDArray } from '../ndarray.js';
import { Remote } from '../runtime/remote.js';
import type { Binary, Method } from '../signatures.js';
import type { CommonDType, Operand, OutputOptions } from '../types.js';

const remoteWhere = new Remote('where');
const remoteClip = new Remote('clip');
const remoteIsclose = new Remote('isclose');
const remoteAllclose = new Remote<boolean>('allclose');
const remoteArrayEqual = new Remote<boolean>('arrayEqual');

/**
 * `x` where `condition` is true, and `y` elsewhere.
 *
 * @example
 * nd.where([true, false], [1, 2], 0).tolist(); // [1, 0]
 */
export const where: {
  <X extends Operand, Y extends Operand, D extends DType = CommonDType<X, Y>, Out extends NDArray = NDArray<D>>(
    condition: Operand,
    x: X,
    y: Y,
    options?: OutputOptions<D, Out>,
  ): NoInfer<Out>;
  '~method'<
    X extends Operand,
    Y extends Operand,
    D extends DType = CommonDType<X, Y>,
    Out extends NDArray = NDArray<D>,
  >(x: X, y: Y, options?: OutputOptions<D, Out>): NoInfer<Out>;
} = method('where', (condition, x, y, options) => {
  const { out, dtype } = readOptions(options, OUTPUT);
  return applyElementwise(remoteWhere, [out, dtype, operand(condition), operand(x), operand(y)]);
});

type Clipped<A, Low, High> = CommonDType<A, NonNullable<Low | High> | boolean>;
type Limit = Operand | null;

/**
 * Limits the values to a range. Either bound may be `null`.
 *
 * @example
 * nd.clip([-5, 0.5, 5], 0, 1).tolist(); // [0, 0.5, 1]
 */
export const clip: {
  <
    A extends Operand,
    Low extends Limit,
    High extends Limit = null,
    D extends DType = Clipped<A, Low, High>,
    Out extends NDArray = NDArray<D>,
  >(
    a: A,
    min: Low,
    max?: High,
    options?: OutputOptions<D, Out>,
  ): NoInfer<Out>;
  '~method'<
    A,
    Low extends Limit,
    High extends Limit = null,
    D extends DType = Clipped<A, Low, High>,
    Out extends NDArray = NDArray<D>,
  >(this: A, min: Low, max?: High, options?: OutputOptions<D, Out>): NoInfer<Out>;
} = method('clip', (a, min, max, options) => {
  const { out, dtype } = readOptions(options, OUTPUT);
  return applyElementwise(remoteClip, [out, dtype, operand(a), optionalOperand(min), optionalOperand(max)]);
});

/** How close is close: `abs(a - b) <= atol + rtol * abs(b)`. */
export interface Tolerance {
  /** 1e-5 by default. */
  rtol?: number;
  /** 1e-8 by default. */
  atol?: number;
  /** Whether NaN is close to NaN. */
  equalNan?: boolean;
}

const TOLERANCE = ['rtol', 'atol', 'equalNan'] as const;
const ISCLOSE = [...TOLERANCE, ...OUTPUT] as const;

function tolerances({ rtol, atol, equalNan }: Options<keyof Tolerance>): unknown[] {
  if (typeof (equalNan ?? false) !== 'boolean') {
    throw fault('argument', `equalNan must be true or false, not ${describe(equalNan)}`);
  }
  return [optionalOperand(rtol), optionalOperand(atol), equalNan];
}

/**
 * Where `a` is close to `b`.
 *
 * @example
 * nd.isclose([1, 1.1], 1.000001).tolist(); // [true, false]
 */
export const isclose: Binary<'bool', Tolerance> = method('isclose', (a, b, options) => {
  const given = readOptions(options, ISCLOSE);
  return applyElementwise(remoteIsclose, [given.out, given.dtype, operand(a), operand(b), ...tolerances(given)]);
});

/**
 * Whether every element of `a` is close to its match in `b`.
 *
 * @example
 * nd.allclose([1, 2], [1, 2.000001]); // true
 */
export const allclose: Method<[b: Operand, options?: Tolerance], boolean> = method('allclose', (a, b, options) =>
  remoteAllclose.call(operand(a), operand(b), ...tolerances(readOptions(options, TOLERANCE))),
);

/**
 * Whether two arrays have the same shape and equal elements. NaN equals nothing, unless `equalNan` is set.
 *
 * @example
 * nd.arrayEqual([1, 2], [[1, 2]]); // false
 */
export const arrayEqual: Method<[b: Operand, options?: { equalNan?: boolean }], boolean> = method(
  'arrayEqual',
  (a, b, options) => remoteArrayEqual.call(operand(a), operand(b), readOptions(options, ['equalNan']).equalNan),
);
