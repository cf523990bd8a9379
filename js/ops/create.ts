/** New arrays. */

import { arrayOfBytes, bytesOf } from '../core/bytes.js';
import { asArray, copyIn, isScalar, operand } from '../core/operand.js';
import { method, operation } from '../core/operation.js';
import { isAbsent, isPlainObject, readOptions } from '../core/options.js';
import { fault, temporary } from '../core/running.js';
import { DTYPES, type DType, ITEMSIZES } from '../dtypes.js';
import type { DTypeOfForeign, Foreign } from '../io/foreign.js';
import { descriptorOf, type NDArray } from '../ndarray.js';
import { Remote } from '../runtime/remote.js';
import type { CreateOptions, DTypeOf, Operand, Shape } from '../types.js';

const remoteAsarray = new Remote('asarray');
const remoteAstype = new Remote('astype');
const remoteReshape = new Remote('reshape');
const remoteZeros = new Remote('zeros');
const remoteEmpty = new Remote('empty');
const remoteFull = new Remote('full');
const remoteArange = new Remote('arange');
const remoteLinspace = new Remote('linspace');
const checkDType = new Remote<DType>('checkDType');

const CREATE = ['dtype', 'order'] as const;
const SHAPED = ['dtype', 'shape', 'order'] as const;

/** The options of a new array whose shape may be given too. */
export interface ShapedOptions<D extends DType = DType> extends CreateOptions<D> {
  shape?: Shape;
}

type DTypeOfData<A> = A extends Operand ? DTypeOf<A> : DTypeOfForeign<A>;
type FromShape = <D extends DType = 'float64'>(shape: Shape, options?: CreateOptions<D>) => NDArray<NoInfer<D>>;
type FromData<Options extends keyof ShapedOptions> = <A extends Operand | Foreign, D extends DType = DTypeOfData<A>>(
  data: A,
  options?: Pick<ShapedOptions<D>, Options>,
) => NDArray<NoInfer<D>>;

/** Takes an array whose shape and dtype the new one has, unless the options say otherwise. */
interface Like<Rest extends unknown[] = []> {
  <A extends Operand, D extends DType = DTypeOf<A>>(
    a: A,
    ...rest: [...Rest, options?: ShapedOptions<D>]
  ): NDArray<NoInfer<D>>;
  '~method'<A, D extends DType = DTypeOf<A>>(
    this: A,
    ...rest: [...Rest, options?: ShapedOptions<D>]
  ): NDArray<NoInfer<D>>;
}

/**
 * A new array with a copy of `data`: a scalar, nested lists, a typed array, another array, or an array of scijs,
 * ONNX Runtime or Transformers.js. With `shape`, the elements are read in `order`.
 *
 * @example
 * nd.array([1, 2, 3, 4], { shape: [2, 2], dtype: 'int32' }).tolist(); // [[1, 2], [3, 4]]
 */
export const array: FromData<'dtype' | 'shape' | 'order'> = operation('array', (data, options) => {
  const { dtype, shape, order } = readOptions(options, SHAPED);
  const isShared = descriptorOf(data) !== undefined;
  const source = isShared || isScalar(data) ? data : copyIn(data, temporary);
  const copy = (isShared ? remoteAstype : remoteAsarray).call(source, dtype, order ?? 'C');
  return isAbsent(shape) ? copy : remoteReshape.call(temporary(copy), shape, order);
});

/**
 * `data` as an array: a view of it if it is one of that `dtype` and `order` already, and otherwise a copy.
 *
 * @example
 * nd.asarray(Float32Array.of(1, 2)).dtype; // 'float32'
 */
export const asarray: FromData<'dtype' | 'order'> = operation('asarray', (data, options) => {
  const { dtype, order } = readOptions(options, CREATE);
  return remoteAsarray.call(operand(data), dtype, order);
});

/**
 * An array of zeros.
 *
 * @example
 * nd.zeros([2], { dtype: 'int32' }).tolist(); // [0, 0]
 */
export const zeros: FromShape = operation('zeros', (shape, options) => {
  const { dtype, order } = readOptions(options, CREATE);
  return remoteZeros.call(shape, dtype, order);
});

/**
 * An array of ones.
 *
 * @example
 * nd.ones([2]).tolist(); // [1, 1]
 */
export const ones: FromShape = operation('ones', (shape, options) => {
  const { dtype, order } = readOptions(options, CREATE);
  return remoteFull.call(shape, 1, dtype, order);
});

/**
 * An array whose elements are whatever was in memory.
 *
 * @example
 * nd.empty([2, 3]).shape; // [2, 3]
 */
export const empty: FromShape = operation('empty', (shape, options) => {
  const { dtype, order } = readOptions(options, CREATE);
  return remoteEmpty.call(shape, dtype, order);
});

/**
 * An array of `value`, which is a scalar or broadcasts to `shape`.
 *
 * @example
 * nd.full([2], 7).tolist(); // [7, 7]
 */
export const full: <A extends Operand, D extends DType = DTypeOf<A>>(
  shape: Shape,
  value: A,
  options?: CreateOptions<D>,
) => NDArray<NoInfer<D>> = operation('full', (shape, value, options) => {
  const { dtype, order } = readOptions(options, CREATE);
  return remoteFull.call(shape, operand(value), dtype, order);
});

/** The shape, dtype and order of an array like `a`. */
function likeness(a: unknown, options: unknown): [unknown, unknown, unknown] {
  const { dtype, shape, order } = readOptions(options, SHAPED);
  const model = asArray(a);
  descriptorOf(model)?.liveOwner();
  return [shape ?? model.shape, dtype ?? model.dtype, order];
}

function fullLikeness(a: unknown, value: unknown, options: unknown): NDArray {
  const [shape, dtype, order] = likeness(a, options);
  return remoteFull.call(shape, operand(value), dtype, order);
}

/**
 * An array of zeros with the shape and dtype of `a`.
 *
 * @example
 * nd.zerosLike([1, 2]).tolist(); // [0, 0]
 */
export const zerosLike: Like = method('zerosLike', (a, options) => remoteZeros.call(...likeness(a, options)));

/**
 * An array of ones with the shape and dtype of `a`.
 *
 * @example
 * nd.onesLike([5, 6]).tolist(); // [1, 1]
 */
export const onesLike: Like = method('onesLike', (a, options) => fullLikeness(a, 1, options));

/**
 * An array with the shape and dtype of `a`, whose elements are whatever was in memory.
 *
 * @example
 * nd.emptyLike([5, 6]).shape; // [2]
 */
export const emptyLike: Like = method('emptyLike', (a, options) => remoteEmpty.call(...likeness(a, options)));

/**
 * An array of `value` with the shape and dtype of `a`.
 *
 * @example
 * nd.fullLike([5, 6], 7).tolist(); // [7, 7]
 */
export const fullLike: Like<[value: Operand]> = method('fullLike', fullLikeness);

type Bound = number | bigint;

/**
 * The values from `start` (0 by default) up to, but without, `stop`, in steps of `step` (1 by default). They are
 * `float64`, or `int64` from bigints.
 *
 * @example
 * nd.arange(1, 7, 2).tolist(); // [1, 3, 5]
 */
export const arange: <B extends Bound, D extends DType = DTypeOf<B>>(
  ...args:
    | [stop: B, options?: { dtype?: D }]
    | [start: B, stop: Bound, options?: { dtype?: D }]
    | [start: B, stop: Bound, step: Bound | undefined, options?: { dtype?: D }]
) => NDArray<NoInfer<D>> = operation(
  'arange',
  (...args) => {
    while (args.length > 1 && args.at(-1) === undefined) args.pop();
    const { dtype } = readOptions(args.length === 4 || isPlainObject(args.at(-1)) ? args.pop() : undefined, ['dtype']);
    const [start, stop, step = 1] = args.length > 1 ? args : [0, args[0]];
    const isBig = args.some((bound) => typeof bound === 'bigint');
    const isWhole = [start, stop, step].every((bound) => typeof bound === 'bigint' || Number.isInteger(bound));
    return remoteArange.call(start, stop, step, dtype ?? (isBig && isWhole ? 'int64' : 'float64'));
  },
  4,
);

/**
 * `num` evenly spaced values from `start` to `stop`, which is the last of them unless `endpoint` is false.
 *
 * @example
 * nd.linspace(0, 1, 3).tolist(); // [0, 0.5, 1]
 */
export const linspace: <D extends DType = 'float64'>(
  start: number,
  stop: number,
  num?: number,
  options?: { endpoint?: boolean; dtype?: D },
) => NDArray<NoInfer<D>> = operation('linspace', (start, stop, num, options) => {
  const { endpoint, dtype } = readOptions(options, ['endpoint', 'dtype']);
  return remoteLinspace.call(start, stop, num ?? 50, endpoint, dtype);
});

/**
 * A new array with a copy of little-endian `bytes`, read in `order`. With no `shape` it is a vector.
 *
 * @example
 * nd.fromBytes(Uint8Array.of(1, 0, 0, 1), { dtype: 'uint16' }).tolist(); // [1, 256]
 */
export const fromBytes: <D extends DType = 'float64'>(
  bytes: ArrayBufferLike | ArrayBufferView,
  options?: ShapedOptions<D>,
) => NDArray<NoInfer<D>> = operation('fromBytes', (source, options) => {
  const { dtype: asked, shape, order } = readOptions(options, SHAPED);
  const dtype = checkDType.call(asked ?? 'float64');
  const bytes = bytesOf(source);
  const count = bytes.length / ITEMSIZES[DTYPES.indexOf(dtype)];
  if (!Number.isInteger(count)) throw fault('shape', `${bytes.length} bytes are not a whole number of ${dtype}`);
  return arrayOfBytes(bytes, shape ?? count, dtype, order);
});
