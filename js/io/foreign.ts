/** The arrays of other libraries. */

import { arrayOfBytes, bytesOf } from '../core/bytes.js';
import { describe, fault, temporary } from '../core/running.js';
import { CLASSES, DTYPES, type DType, dtypeOfTypedArray, type TypedArray } from '../dtypes.js';
import type { NDArray } from '../ndarray.js';
import { messageOf } from '../runtime/host.js';
import type { DTypeOf } from '../types.js';

interface Scijs {
  readonly data: TypedArray | readonly number[];
  readonly shape: readonly number[];
  readonly stride: readonly number[];
  readonly offset?: number;
}

interface Tensor {
  readonly data: unknown;
  readonly dims: readonly number[];
  readonly type: string;
}

/** A scijs `ndarray`, or a tensor of ONNX Runtime or Transformers.js. */
export type Foreign = Scijs | Tensor;

export type DTypeOfForeign<A> = A extends Scijs
  ? DTypeOf<A['data']>
  : A extends { type: infer D extends DType }
    ? D
    : DType;

function copyTensor(tensor: Tensor): NDArray {
  const dtype = tensor.type as DType;
  if (!DTYPES.includes(dtype))
    throw fault('dtype', `the tensor's type is ${describe(dtype)}, which ndlane does not support`);
  let data: unknown;
  try {
    data = tensor.data;
  } catch (cause) {
    // It is disposed, or on the GPU.
    throw fault('argument', `cannot read the tensor: ${messageOf(cause)}`, { cause });
  }
  // `bool` and the half types come as their bits.
  const bits = dtypeOfTypedArray(new CLASSES[DTYPES.indexOf(dtype)](0));
  const given = dtypeOfTypedArray(data);
  if (given !== dtype && given !== bits) throw fault('dtype', `a tensor of ${dtype} cannot hold ${describe(data)}`);
  return arrayOfBytes(bytesOf(data), tensor.dims, dtype);
}

function copyScijs({ data, shape, stride, offset = 0 }: Scijs, asArray: (store: unknown) => NDArray): NDArray {
  if (!dtypeOfTypedArray(data) && !Array.isArray(data)) {
    throw fault('argument', `the data of a scijs array must be a typed array or a list, not ${describe(data)}`);
  }
  // Only the stretch that the view spans is copied, as the store may be far larger.
  let [low, high] = [offset, offset];
  for (let axis = 0; axis < shape.length; axis++) {
    if (![offset, shape[axis], stride[axis]].every(Number.isInteger)) low = high = NaN;
    if (Number.isNaN(low)) break;
    const reach = (shape[axis] - 1) * stride[axis];
    if (reach < 0) low += reach;
    else high += reach;
  }
  const isEmpty = !Number.isNaN(low) && shape.includes(0);
  if (!Number.isInteger(offset) || !(isEmpty || (low >= 0 && high < data.length))) {
    const layout = `shape ${describe(shape)} with stride ${describe(stride)} at offset ${describe(offset)}`;
    throw fault('index', `${layout} does not lie within the ${data.length} elements of data`);
  }
  const [start, end] = isEmpty ? [0, 0] : [low, high + 1];
  const store = asArray('subarray' in data ? data.subarray(start, end) : data.slice(start, end));
  return temporary(store.asStrided({ shape, strides: stride, offset: offset - start })).copy();
}

/** A new C-contiguous array with the elements of `value`, if that is foreign. `asArray` copies a list in. */
export function copyForeign(value: unknown, asArray: (store: unknown) => NDArray): NDArray | undefined {
  if (typeof value !== 'object' || value === null || !('data' in value)) return undefined;
  const { dims, shape, stride } = value as Scijs & Tensor;
  if (Array.isArray(dims)) return copyTensor(value as Tensor);
  return Array.isArray(shape) && Array.isArray(stride) ? copyScijs(value as Scijs, asArray) : undefined;
}
