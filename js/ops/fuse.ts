/** Fusion. */

import { isScalar, operand } from '../core/operand.js';
import { operation } from '../core/operation.js';
import { isAbsent, isPlainObject, readOptions } from '../core/options.js';
import { replay, settle } from '../core/replay.js';
import { describe, fault, outside } from '../core/running.js';
import { toScalar } from '../core/scalars.js';
import { isTraced, type Node, nodeOf, recordStep, standIn, toNode, withTracing } from '../core/trace.js';
import { dtypeOfTypedArray } from '../dtypes.js';
import { descriptorOf, type NDArray } from '../ndarray.js';
import { Remote } from '../runtime/remote.js';
import { reductionShortcut } from '../runtime/shortcut.js';
import type { Operand, Scalar } from '../types.js';

const runChain = new Remote('fuse', true);
const runReduction = new Remote('fuseAndReduce', true);
const OPTIONS = ['out'] as const;

/** The arguments of a fused function: any operand where the traced one takes an array. */
type FusedArguments<Args> = { [Index in keyof Args]: Args[Index] extends NDArray ? Operand : Args[Index] };

/** What {@link fuse} returns. */
export interface Fused<Args extends unknown[], Result> {
  (...args: FusedArguments<Args>): Result;
  <Out extends NDArray>(...args: [...FusedArguments<Args>, options: { out: Out }]): Out;
}

const isArrayLike = (value: unknown): boolean =>
  descriptorOf(value) !== undefined || Array.isArray(value) || dtypeOfTypedArray(value) !== undefined;

function run(result: unknown, out: unknown): NDArray | Scalar {
  if (!descriptorOf(result) && !isScalar(result)) {
    throw fault('argument', `the function must return one array, not ${describe(result)}`);
  }
  const node = nodeOf(result) ?? toNode(result);
  if (!node.closing) return replay(node, out) ?? runChain.into(out, node.steps());
  const { remote, options, givesScalar } = node.closing;
  const [input] = node.operands as Node[];
  settle(input);
  const quick = isAbsent(out) && options.every(isAbsent) ? reductionShortcut(remote, input.input) : NaN;
  if (!Number.isNaN(quick)) return quick;
  const reduced = runReduction.into(out, input.steps(), remote.number, ...options);
  if (!givesScalar || !isAbsent(out)) return reduced;
  return toScalar(reduced, standIn(input));
}

/**
 * Makes a function of element-wise operations, optionally ending in one reduction, run block by block in cache, with
 * no intermediate arrays. Where no reduction ends it, the result has the bits of the separate calls. `fn` runs on every
 * call, on stand-ins whose elements cannot be read; numbers reach it as they are. The fused function also takes
 * `{ out }`.
 *
 * @example
 * const step = nd.fuse((x, w, b) => x.multiply(w).add(b).relu());
 * step(nd.array([1, -2]), 3, 1).tolist(); // [4, 0]
 */
export const fuse: {
  <Result>(
    fn: (...arrays: NDArray[]) => Result,
  ): {
    (...operands: Operand[]): Result;
    <Out extends NDArray>(...args: [...Operand[], options: { out: Out }]): Out;
  };
  <Args extends unknown[], Result>(fn: (...args: Args) => Result): Fused<Args, Result>;
} = operation('fuse', (fn) => {
  if (typeof fn !== 'function') throw fault('argument', `expected a function, not ${describe(fn)}`);
  const fused = (...args: unknown[]): unknown => {
    const hasOptions = args.length > fn.length && isPlainObject(args.at(-1));
    const { out } = readOptions(hasOptions ? args.pop() : undefined, OPTIONS);
    // Inside another fused function, this one's steps join that one's.
    const isNested = isTraced(args);
    return withTracing(() => {
      const standIns = args.map((arg) => (isArrayLike(arg) ? standIn(toNode(operand(arg))) : arg));
      const result = outside(() => fn(...standIns));
      if (!isNested) return run(result, out);
      return out === undefined ? result : recordStep(undefined, out, undefined, [result]);
    });
  };
  return operation('fuse', fused, Infinity);
});
