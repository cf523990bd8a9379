/** Products of vectors, matrices and tensors. Half types add up in `float32`, and integers wrap. */

import { asArray, operand, optionalOperand } from '../core/operand.js';
import { method, operation } from '../core/operation.js';
import { readAxisOptions, readOptions } from '../core/options.js';
import { toScalar } from '../core/scalars.js';
import type { DType, TypedArray } from '../dtypes.js';
import { NDArray } from '../ndarray.js';
import { Remote } from '../runtime/remote.js';
import { dotShortcut } from '../runtime/shortcut.js';
import type {
  Axes,
  CommonDType,
  DTypeOf,
  Elements,
  Operand,
  OutputOptions,
  ResultDTypes,
  Scalar,
  ScalarResult,
} from '../types.js';

const remoteMatmul = new Remote('matmul');
const remoteDot = new Remote('dot');
const remoteOuter = new Remote('outer');
const remoteTensordot = new Remote('tensordot');
const remoteEinsum = new Remote('einsum');
const remoteTrace = new Remote('trace');

const MATMUL = ['out', 'bias'] as const;

/** Takes two operands and `Rest`, and gives an array of the dtype that they promote to. */
interface Product<Rest extends unknown[] = []> {
  <A extends Operand, B extends Operand>(a: A, b: B, ...rest: Rest): NDArray<CommonDType<A, B>>;
  '~method'<A, B extends Operand>(this: A, b: B, ...rest: Rest): NDArray<CommonDType<A, B>>;
}

interface MatmulOptions<Bias, Out> {
  /** Is added to the product in the same pass. It broadcasts to the result, and promotes with the operands. */
  bias?: Bias;
  /** The array to write to and return. It may have any layout, and may overlap the operands. */
  out?: Out;
}

type Biased<A, B, Bias> = NDArray<CommonDType<NDArray<CommonDType<A, B>>, Bias>>;

/**
 * The matrix product. The last two axes are the matrices, and the others broadcast. A vector is a row on the left
 * and a column on the right. Views such as `w.T` need no copy.
 *
 * @example
 * nd.matmul([[1, 2], [3, 4]], [10, 1], { bias: 100 }).tolist(); // [112, 134]
 */
export const matmul: {
  <A extends Operand, B extends Operand, Bias extends Operand = false, Out extends NDArray = Biased<A, B, Bias>>(
    a: A,
    b: B,
    options?: MatmulOptions<Bias, Out>,
  ): NoInfer<Out>;
  '~method'<A, B extends Operand, Bias extends Operand = false, Out extends NDArray = Biased<A, B, Bias>>(
    this: A,
    b: B,
    options?: MatmulOptions<Bias, Out>,
  ): NoInfer<Out>;
} = method('matmul', (a, b, options) => {
  const { out, bias } = readOptions(options, MATMUL);
  return remoteMatmul.into(out, operand(a), operand(b), optionalOperand(bias));
});

type Vector = TypedArray | readonly Scalar[];

/**
 * Sums products over the last axis of `a` and the last but one of `b`, or its only one. Two vectors give a
 * JavaScript value. {@link matmul} gives an array whatever the shapes.
 *
 * @example
 * nd.dot([1, 2, 3], [4, 5, 6]); // 32
 */
export const dot: {
  <A extends Vector, B extends Vector>(a: A, b: B): Elements[CommonDType<A, B>];
  <A extends Operand, B extends Operand>(a: A, b: B): NDArray<CommonDType<A, B>> | Elements[CommonDType<A, B>];
  '~method'<A, B extends Operand>(this: A, b: B): NDArray<CommonDType<A, B>> | Elements[CommonDType<A, B>];
} = method('dot', (a, b) => {
  const quick = dotShortcut(a, b);
  if (!Number.isNaN(quick)) return quick;
  const left = operand(a);
  const result = remoteDot.call(left, operand(b));
  const isOfVectors = result.ndim === 0 && typeof left === 'object' && !(left instanceof NDArray && left.ndim === 0);
  return isOfVectors ? toScalar(result, result) : result;
});

/**
 * The product of each element of `a` with each of `b`, as a matrix. Both are walked in C order.
 *
 * @example
 * nd.outer([1, 2], [10, 20]).tolist(); // [[10, 20], [20, 40]]
 */
export const outer: Product = method('outer', (a, b) => remoteOuter.call(operand(a), operand(b)));

/** So many axes from the end of one array and the start of the other, or the axes of each. */
type PairedAxes = number | readonly [Axes, Axes];

/**
 * Sums products over pairs of axes, by default the last two of `a` and the first two of `b`.
 *
 * @example
 * nd.tensordot(nd.ones([2, 3, 4]), nd.ones([3, 5]), { axes: [1, 0] }).shape; // [2, 4, 5]
 */
export const tensordot: Product<[axesOrOptions?: PairedAxes | { axes?: PairedAxes }]> = method(
  'tensordot',
  (a, b, options) => {
    const { axis, axes = axis } = readAxisOptions<'axis' | 'axes'>(options, ['axes']);
    return remoteTensordot.call(operand(a), operand(b), axes);
  },
);

/** The dtype that a list of operands promotes to. */
type CommonOfAll<Operands> = Operands extends readonly [infer Only]
  ? DTypeOf<Only>
  : Operands extends readonly [infer A, infer B, ...infer Rest]
    ? CommonOfAll<[NDArray<CommonDType<A, B>>, ...Rest]>
    : DType;

/**
 * Sums products as `spec` says, in NumPy's notation. The operands are multiplied two at a time, in a greedy order,
 * by matrix products. The result is always a new array.
 *
 * @example
 * nd.einsum('ij,ij->i', [[1, 2], [3, 4]], [[1, 1], [2, 2]]).tolist(); // [3, 14]
 */
export const einsum: <Operands extends Operand[]>(
  spec: string,
  ...operands: Operands
) => NDArray<CommonOfAll<Operands>> = operation(
  'einsum',
  (spec, ...operands) => remoteEinsum.call(spec, operands.map(operand)),
  Infinity,
);

interface TraceOptions<D extends DType, Out extends NDArray> extends OutputOptions<D, Out> {
  /** How far the diagonal lies above the main one. */
  offset?: number;
  /** The axes of the matrices: 0 and 1 by default. */
  axis1?: number;
  axis2?: number;
}

/**
 * The sum along a diagonal. A matrix gives a JavaScript value, and more axes give an array.
 *
 * @example
 * nd.trace([[1, 2], [3, 4]]); // 5
 */
export const trace: {
  <A extends Operand, D extends DType = ResultDTypes<DTypeOf<A>>['sum'], Out extends NDArray = NDArray<D>>(
    a: A,
    options?: TraceOptions<D, Out>,
  ): NoInfer<Out | ScalarResult<D, DTypeOf<A>>>;
  '~method'<A, D extends DType = ResultDTypes<DTypeOf<A>>['sum'], Out extends NDArray = NDArray<D>>(
    this: A,
    options?: TraceOptions<D, Out>,
  ): NoInfer<Out | ScalarResult<D, DTypeOf<A>>>;
} = method('trace', (a, options) => {
  const { offset, axis1, axis2, dtype, out } = readOptions(options, ['offset', 'axis1', 'axis2', 'dtype', 'out']);
  const input = asArray(a);
  const result = remoteTrace.into(out, input, offset, axis1, axis2, dtype);
  return result.ndim === 0 && result !== out ? toScalar(result, input) : result;
});
