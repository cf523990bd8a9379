/** Takes the steps of a trace on small, plain arrays one by one, which costs them less than a plan does. */

import { ITEMSIZES } from '../dtypes.js';
import { descriptorOf, type NDArray, wrap } from '../ndarray.js';
import type { Descriptor } from '../runtime/descriptor.js';
import { currentScope } from '../runtime/scope.js';
import { shortcut, shortcutInto } from '../runtime/shortcut.js';
import { temporary } from './running.js';
import { type Node, tracing } from './trace.js';

/** Above this a plan repays itself, as it can share the steps between threads. */
const MOST_BYTES = 2 ** 17;

/** The scratch that holds the value of `node`, if only one step reads it. That step may overwrite it. */
const spare = (node?: Node): unknown => (node?.isComputed && node.uses === 1 ? node.input : undefined);

/** The value of a step, in `out` or else in scratch, if the shortcut takes it. Its operands are settled either way. */
function compute(node: Node, out?: unknown): NDArray | undefined {
  const { remote, operands } = node;
  // An enclosing trace may yet read what this one would overwrite.
  if (!operands || node.isTried || tracing > 1) return undefined;
  node.isTried = true;
  operands.forEach(settle);
  const [first, second, third] = operands;
  const array = descriptorOf(first.input);
  if (!array || array.size * ITEMSIZES[array.dtype] > MOST_BYTES) return undefined;
  if (!remote || node.dtype !== undefined || third) return undefined;
  const b = second ? second.input : 0;
  const target = out ?? spare(first) ?? spare(second);
  if (target !== undefined) return shortcutInto(remote, first.input, b, target) ? (target as NDArray) : undefined;
  const made = shortcut(remote, first.input, b);
  return made && temporary(made);
}

/** Turns as many as it can of the steps up to `node` into inputs, which last for the running operation. */
export function settle(node: Node): void {
  node.input ??= compute(node);
  if (node.input === undefined || !node.operands) return;
  node.operands = undefined;
  node.isComputed = true;
}

/** The result of the chain that ends in `node`, in `out` if there is one. Or nothing, where steps are left for a plan. */
export function replay(node: Node, out: unknown): NDArray | undefined {
  const value = compute(node, out);
  if (!value || value === out) return value;
  const result = (descriptorOf(value) as Descriptor).alias();
  currentScope?.add(result);
  return wrap(result);
}
