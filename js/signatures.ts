/**
 * The signatures of operations whose first argument is an array.
 *
 * Each has the function's signature, and under `'~method'`, which exists only as a type, the method's.
 */

import type { DType } from './dtypes.js';
import type { NDArray } from './ndarray.js';
import type {
  Axes,
  CommonDType,
  DTypeOf,
  Operand,
  OutputOptions,
  ReduceOptions,
  ResultDTypes,
  Rule,
  ScalarResult,
} from './types.js';

/** The methods that the operations of a module give `NDArray`. */
export type MethodsOf<Module> = {
  readonly [Name in keyof Module as Module[Name] extends { '~method': unknown } ? Name : never]: Module[Name] extends {
    '~method': infer Signature;
  }
    ? Signature
    : never;
};

/** Takes an array and `Rest`, and gives `Result`. */
export interface Method<Rest extends unknown[], Result> {
  (a: Operand, ...rest: Rest): Result;
  '~method'(...rest: Rest): Result;
}

/** Takes an array and `Rest`, and gives an array whose dtype follows from the first's by rule `R`. */
export interface Derives<Rest extends unknown[], R extends Rule = 'same'> {
  <A extends Operand>(a: A, ...rest: Rest): NDArray<ResultDTypes<DTypeOf<A>>[R]>;
  '~method'<A>(this: A, ...rest: Rest): NDArray<ResultDTypes<DTypeOf<A>>[R]>;
}

/** Takes an array and `Rest`, writes to the array, and returns it. */
export interface Writes<Rest extends unknown[]> {
  <A extends NDArray>(a: A, ...rest: Rest): A;
  '~method'<A>(this: A, ...rest: Rest): A;
}

/** Takes an array, and options with `dtype`, `out` and `Extra`. */
export interface Unary<R extends Rule, Extra = unknown> {
  <A extends Operand, D extends DType = ResultDTypes<DTypeOf<A>>[R], Out extends NDArray = NDArray<D>>(
    a: A,
    options?: OutputOptions<D, Out> & Extra,
  ): NoInfer<Out>;
  '~method'<A, D extends DType = ResultDTypes<DTypeOf<A>>[R], Out extends NDArray = NDArray<D>>(
    this: A,
    options?: OutputOptions<D, Out> & Extra,
  ): NoInfer<Out>;
}

/** Takes two operands, and options with `dtype`, `out` and `Extra`. */
export interface Binary<R extends Rule, Extra = unknown> {
  <
    A extends Operand,
    B extends Operand,
    D extends DType = ResultDTypes<CommonDType<A, B>>[R],
    Out extends NDArray = NDArray<D>,
  >(
    a: A,
    b: B,
    options?: OutputOptions<D, Out> & Extra,
  ): NoInfer<Out>;
  '~method'<
    A,
    B extends Operand,
    D extends DType = ResultDTypes<CommonDType<A, B>>[R],
    Out extends NDArray = NDArray<D>,
  >(this: A, b: B, options?: OutputOptions<D, Out> & Extra): NoInfer<Out>;
}

/** The options of a reduction that gives a scalar. */
type OfAll<D extends DType> = { axis?: null; keepdims?: false; dtype?: D; out?: undefined };

/** Reduces an array: to a scalar if there is no `axis`, `keepdims` or `out`, and to an array otherwise. */
export interface Reduction<R extends Rule, Extra = unknown, Given = Axes> {
  <A extends Operand, D extends DType = ResultDTypes<DTypeOf<A>>[R]>(
    a: A,
    options?: OfAll<D> & Extra,
  ): ScalarResult<NoInfer<D>, DTypeOf<A>>;
  <A extends Operand, D extends DType = ResultDTypes<DTypeOf<A>>[R], Out extends NDArray = NDArray<D>>(
    a: A,
    axisOrOptions: Given | (ReduceOptions<D, Out> & Extra),
  ): NoInfer<Out>;
  '~method'<A, D extends DType = ResultDTypes<DTypeOf<A>>[R]>(
    this: A,
    options?: OfAll<D> & Extra,
  ): ScalarResult<NoInfer<D>, DTypeOf<A>>;
  '~method'<A, D extends DType = ResultDTypes<DTypeOf<A>>[R], Out extends NDArray = NDArray<D>>(
    this: A,
    axisOrOptions: Given | (ReduceOptions<D, Out> & Extra),
  ): NoInfer<Out>;
}
