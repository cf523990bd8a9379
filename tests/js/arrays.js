// The dtypes and arrays that several test files use.

import * as nd from 'ndlane';

const INTEGERS = ['int8', 'int16', 'int32', 'int64', 'uint8', 'uint16', 'uint32', 'uint64'];
export const FLOATS = ['float16', 'bfloat16', 'float32', 'float64'];
export const DTYPES = ['bool', ...INTEGERS, ...FLOATS];

/** 0, 1, 2 and so on, in C order. */
export const counting = (shape) => nd.arange(shape.reduce((size, extent) => size * extent, 1)).reshape(shape);

/** What two arrays of any layout have in common if they are the same. */
export const facts = (a) => [a.dtype, a.shape, a.tolist()];
