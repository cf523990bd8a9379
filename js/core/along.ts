/** Makes the operations that map each line along an axis to a line of the same length. */

import type { DType } from '../dtypes.js';
import type { NDArray } from '../ndarray.js';
import { Remote } from '../runtime/remote.js';
import type { DTypeOf, Operand, OutputOptions, ResultDTypes, Rule } from '../types.js';
import { operand } from './operand.js';
import { method } from './operation.js';
import { readAxisOptions } from './options.js';

/** Takes an array, and an axis or options with `axis`, `dtype` and `out`. */
export interface AlongAxis<R extends Rule, Axis = number> {
  <A extends Operand, D extends DType = ResultDTypes<DTypeOf<A>>[R], Out extends NDArray = NDArray<D>>(
    a: A,
    axisOrOptions?: number | (OutputOptions<D, Out> & { axis?: Axis }),
  ): NoInfer<Out>;
  '~method'<A, D extends DType = ResultDTypes<DTypeOf<A>>[R], Out extends NDArray = NDArray<D>>(
    this: A,
    axisOrOptions?: number | (OutputOptions<D, Out> & { axis?: Axis }),
  ): NoInfer<Out>;
}

const KEYS = ['axis', 'dtype', 'out'] as const;

export function alongAxis<Signature>(name: string): Signature {
  const remote = new Remote(name);
  return method(name, (a, options) => {
    const { axis, dtype, out } = readAxisOptions(options, KEYS);
    return remote.into(out, operand(a), axis, dtype);
  });
}
