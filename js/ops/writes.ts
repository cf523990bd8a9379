/** Writes in place. */

import { operand, target, written } from '../core/operand.js';
import { method } from '../core/operation.js';
import { Remote } from '../runtime/remote.js';
import { shortcutInto } from '../runtime/shortcut.js';
import type { Writes } from '../signatures.js';
import type { Operand, Scalar } from '../types.js';

const remoteAssign = new Remote<void>('assign');
const remoteFill = new Remote<void>('fill');

/**
 * Overwrites the elements with `source`, which is broadcast, and cast as by `astype`.
 *
 * @example
 * nd.zeros([2, 2]).assign([1, 2]).tolist(); // [[1, 2], [1, 2]]
 */
export const assign: Writes<[source: Operand]> = method('assign', (a, source) =>
  written(remoteAssign, a, operand(source)),
);

/**
 * Sets every element to `value`.
 *
 * @example
 * nd.empty([2]).fill(7).tolist(); // [7, 7]
 */
export const fill: Writes<[value: Scalar]> = method('fill', (a, value) => written(remoteFill, a, value));

function inPlace(name: string, operation: string): Writes<[other: Operand]> {
  const remote = new Remote(operation);
  return method(name, (a, other) => {
    target(a);
    return shortcutInto(remote, a, other, a) ? a : remote.into(a, undefined, a, operand(other));
  });
}

/**
 * Adds `other` in place.
 *
 * @example
 * nd.ones([2]).addi([1, 2]).tolist(); // [2, 3]
 */
export const addi: Writes<[other: Operand]> = inPlace('addi', 'add');

/**
 * Subtracts `other` in place.
 *
 * @example
 * nd.ones([2]).subi([1, 2]).tolist(); // [0, -1]
 */
export const subi: Writes<[other: Operand]> = inPlace('subi', 'subtract');

/**
 * Multiplies by `other` in place.
 *
 * @example
 * nd.ones([2]).muli([2, 3]).tolist(); // [2, 3]
 */
export const muli: Writes<[other: Operand]> = inPlace('muli', 'multiply');

/**
 * Divides by `other` in place.
 *
 * @example
 * nd.ones([2]).divi([2, 4]).tolist(); // [0.5, 0.25]
 */
export const divi: Writes<[other: Operand]> = inPlace('divi', 'divide');
