/** Makes the public functions of element-wise operations and reductions, which run at once or join a trace. */

import type { NDArray } from '../ndarray.js';
import { Remote } from '../runtime/remote.js';
import { reductionShortcut, shortcut, shortcutInto } from '../runtime/shortcut.js';
import { operand, optionalOperand } from './operand.js';
import { method } from './operation.js';
import { isAbsent, readAxisOptions, readOptions } from './options.js';
import { toScalar } from './scalars.js';
import { isTraced, recordReduction, recordStep, tracing } from './trace.js';

export const OUTPUT = ['dtype', 'out'] as const;
export const REDUCE = ['axis', 'keepdims', 'dtype', 'out'] as const;

/** Runs or records an element-wise operation. `args` are `out`, `dtype` and the converted operands. */
export function applyElementwise(remote: Remote, args: readonly unknown[]): NDArray {
  if (tracing === 0 || !isTraced(args)) return remote.apply(args, true);
  return recordStep(remote, args[0], args[1], args.slice(2));
}

/** An operation on one operand. Its `extras` are options that follow as operands. */
export function unary<Signature>(name: string, extras: readonly string[] = []): Signature {
  const remote = new Remote(name);
  const keys = [...extras, ...OUTPUT];
  return method(name, (a, options) => {
    const quick = options === undefined && extras.length === 0 && shortcut(remote, a, 0);
    if (quick) return quick;
    const given = readOptions(options, keys);
    if (extras.length === 0 && given.dtype === undefined && shortcutInto(remote, a, 0, given.out)) return given.out;
    const args = [given.out, given.dtype, operand(a)];
    for (const key of extras) args.push(optionalOperand(given[key]));
    return applyElementwise(remote, args);
  });
}

/** An operation on two operands, known to Rust as `remoteName`. */
export function binary<Signature>(name: string, remoteName: string = name): Signature {
  const remote = new Remote(remoteName);
  return method(name, (a, b, options) => {
    const quick = options === undefined && shortcut(remote, a, b);
    if (quick) return quick;
    const { out, dtype } = readOptions(options, OUTPUT);
    if (dtype === undefined && shortcutInto(remote, a, b, out)) return out;
    return applyElementwise(remote, [out, dtype, operand(a), operand(b)]);
  });
}

/** Whether a reduction with these options gives a JavaScript value, and not an array. */
export const givesScalar = (axis: unknown, keepdims: unknown, out: unknown): boolean =>
  isAbsent(axis) && !keepdims && isAbsent(out);

/** A reduction, which may have one option of its own. An axis may stand for the options unless that is `ord`. */
export function reduction<Signature>(name: string, extra?: 'ddof' | 'ord', remoteName: string = name): Signature {
  const remote = new Remote(remoteName);
  const keys = extra ? [...REDUCE, extra] : REDUCE;
  const read = extra === 'ord' ? readOptions : readAxisOptions;
  return method(name, (a, options) => {
    const quick = options === undefined ? reductionShortcut(remote, a) : NaN;
    if (!Number.isNaN(quick)) return quick;
    const { axis, keepdims, dtype, out, ddof, ord } = read<(typeof REDUCE)[number] | 'ddof' | 'ord'>(options, keys);
    const input = operand(a);
    const isScalar = givesScalar(axis, keepdims, out);
    if (tracing > 0 && isTraced([input])) {
      const closing = { remote, options: [axis, keepdims, dtype, ddof, ord], givesScalar: isScalar };
      return recordReduction(input, out, closing);
    }
    const result = remote.into(out, input, axis, keepdims, dtype, ddof, ord);
    return isScalar ? toScalar(result, input) : result;
  });
}
