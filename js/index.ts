import './methods.js';

export type { DType, TypedArray, TypedArrays } from './dtypes.js';
export { type ErrorCode, NdError } from './errors.js';
export * from './io/index.js';
export { NDArray, type Strided } from './ndarray.js';
export * from './ops/index.js';
export { type Info, type InitOptions, info, init, setThreads } from './runtime/init.js';
export type {
  Axes,
  CreateOptions,
  NestedList,
  Operand,
  Order,
  OutputOptions,
  ReduceOptions,
  Scalar,
  Shape,
} from './types.js';
