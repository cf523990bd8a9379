/** The element types, and the typed arrays that show them. */

/** The typed array that shows each dtype in place. `bool` is bytes, and the half types are their bits. */
export interface TypedArrays {
  bool: Uint8Array;
  int8: Int8Array;
  int16: Int16Array;
  int32: Int32Array;
  int64: BigInt64Array;
  uint8: Uint8Array;
  uint16: Uint16Array;
  uint32: Uint32Array;
  uint64: BigUint64Array;
  float16: Uint16Array;
  bfloat16: Uint16Array;
  float32: Float32Array;
  float64: Float64Array;
}

/** The type of an array's elements. */
export type DType = keyof TypedArrays;

/** Any typed array that ndlane reads. */
export type TypedArray = TypedArrays[DType] | Uint8ClampedArray;

interface TypedArrayClass {
  readonly BYTES_PER_ELEMENT: number;
  readonly name: string;
  new (length: number): TypedArray;
  new (buffer: ArrayBufferLike, byteOffset?: number, length?: number): TypedArray;
}

/** In the order of `DType::ALL`, as a dtype crosses to Rust by its place here. */
const CLASS_OF: Record<DType, TypedArrayClass> = {
  bool: Uint8Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  float16: Uint16Array,
  bfloat16: Uint16Array,
  float32: Float32Array,
  float64: Float64Array,
};

export const DTYPES = Object.keys(CLASS_OF) as readonly DType[];
export const CLASSES: readonly TypedArrayClass[] = Object.values(CLASS_OF);
export const ITEMSIZES: readonly number[] = CLASSES.map((typed) => typed.BYTES_PER_ELEMENT);

export const isHalf = (dtype: DType): boolean => dtype === 'float16' || dtype === 'bfloat16';
export const isBigInteger = (dtype: DType): boolean => dtype === 'int64' || dtype === 'uint64';

const DTYPE_OF_CLASS = new Map<string | undefined, DType>([
  ...DTYPES.filter((dtype) => !isHalf(dtype)).map((dtype) => [CLASS_OF[dtype].name, dtype] as const),
  ['Uint8ClampedArray', 'uint8'],
  ['Float16Array', 'float16'],
]);

/** Answers for typed arrays of any realm, and for nothing that only poses as one. */
const className = Object.getOwnPropertyDescriptor(Object.getPrototypeOf(Int8Array.prototype), Symbol.toStringTag)
  ?.get as (this: unknown) => string | undefined;

/** The dtype of `value`, if it is a typed array. */
export const dtypeOfTypedArray = (value: unknown): DType | undefined => DTYPE_OF_CLASS.get(className.call(value));
