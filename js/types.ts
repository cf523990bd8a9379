/** The types of operands and options, and those that work out the dtype of a result. */

import type { DType, TypedArray, TypedArrays } from './dtypes.js';
import type { NDArray } from './ndarray.js';

/** One element, as JavaScript has it. */
export type Scalar = number | bigint | boolean;
/** Lists of equal length, to any depth. */
export type NestedList = readonly (Scalar | NestedList | TypedArray | NDArray)[];
/** What an operation takes as an array. Scalars and lists of them are weak: they take the dtype of the arrays. */
export type Operand = NDArray | Scalar | NestedList | TypedArray;
/** The extent of each axis. One number is a vector's. */
export type Shape = number | readonly number[];
/** One axis or several. Negative ones count from the end. */
export type Axes = number | readonly number[];
/** Row-major or column-major. */
export type Order = 'C' | 'F';

export type FloatDType = 'float16' | 'bfloat16' | 'float32' | 'float64';
type BigDType = 'int64' | 'uint64';
type ByteDType = 'bool' | 'int8' | 'uint8';
type ShortDType = 'int16' | 'uint16';

/** The JavaScript value of an element of each dtype. */
export type Elements = { [D in DType]: D extends 'bool' ? boolean : D extends BigDType ? bigint : number };

type DTypeOfTypedArray<A> = {
  [D in Exclude<DType, 'bool' | 'float16' | 'bfloat16'>]: A extends TypedArrays[D] ? D : never;
}[Exclude<DType, 'bool' | 'float16' | 'bfloat16'>];

/** The dtype that an operand has on its own. */
export type DTypeOf<A> = A extends { readonly dtype: infer D extends DType }
  ? D
  : A extends Scalar
    ? A extends number
      ? 'float64'
      : A extends bigint
        ? 'int64'
        : 'bool'
    : A extends readonly (infer Item)[]
      ? NestedList extends A
        ? DType
        : [Item] extends [never]
          ? 'float64'
          : DTypeOf<Item>
      : A extends Uint8ClampedArray
        ? 'uint8'
        : A extends TypedArray
          ? DTypeOfTypedArray<A>
          : DType;

/** NumPy's promotion where it is simple, and any dtype where it is not. */
type Promoted<A extends DType, B extends DType> = A extends unknown
  ? B extends A | 'bool'
    ? A
    : A extends 'bool'
      ? B
      : 'float64' extends A | B
        ? 'float64'
        : 'float32' extends A | B
          ? [A | B] extends [FloatDType | ByteDType | ShortDType]
            ? 'float32'
            : 'float64'
          : DType
  : never;

type Weak = Scalar | readonly (Scalar | readonly unknown[])[];

/** A number may be a fraction, which makes integers `float64`. */
type BesideWeak<D extends DType, Own extends DType> = D extends FloatDType
  ? D
  : Own extends 'bool'
    ? D
    : (D extends 'bool' ? 'int64' : D) | (Own extends 'float64' ? Own : never);

/** The dtype that two operands promote to. */
export type CommonDType<A, B> = A extends Weak
  ? B extends Weak
    ? Promoted<DTypeOf<A>, DTypeOf<B>>
    : BesideWeak<DTypeOf<B>, DTypeOf<A>>
  : B extends Weak
    ? BesideWeak<DTypeOf<A>, DTypeOf<B>>
    : Promoted<DTypeOf<A>, DTypeOf<B>>;

/** Arrays of one dtype give that; a mix may promote to another. */
export type Joined<D extends DType, All = D> = D extends unknown ? ([All] extends [D] ? D : DType) : never;

/** The dtype of a result, under each rule, from that of the operands. */
export interface ResultDTypes<D extends DType> {
  same: D;
  /** At least `int8`. */
  number: D extends 'bool' ? 'int8' : D;
  /** The least float that holds it. */
  float: D extends FloatDType ? D : D extends ByteDType ? 'float16' : D extends ShortDType ? 'float32' : 'float64';
  quotient: D extends FloatDType ? D : 'float64';
  sum: D extends FloatDType ? D : D extends `u${string}` ? 'uint64' : 'int64';
  index: 'int32';
  bool: 'bool';
}

export type Rule = keyof ResultDTypes<DType>;

/** A result of dtype `Result` as a scalar: a bigint only if the input, of dtype `Input`, is a 64-bit integer too. */
export type ScalarResult<Result extends DType, Input extends DType> = Result extends BigDType
  ? Input extends BigDType
    ? bigint
    : number
  : Elements[Result];

/** The type and the place of a result. */
export interface OutputOptions<D extends DType = DType, Out extends NDArray = NDArray> {
  /** The dtype to compute in, and to give. */
  dtype?: D;
  /** The array to write to and return. It may have any layout, and may overlap the operands. */
  out?: Out;
}

/** What a reduction works over, and what it gives. */
export interface ReduceOptions<D extends DType = DType, Out extends NDArray = NDArray> extends OutputOptions<D, Out> {
  /** The axes to reduce: by default, all. */
  axis?: Axes | null;
  /** Keeps the reduced axes, with one element each. */
  keepdims?: boolean;
}

/** The dtype and the memory order of a new array. */
export interface CreateOptions<D extends DType = DType> {
  dtype?: D;
  order?: Order;
}
