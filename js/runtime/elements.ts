/**
 * Finds the places of single elements in their {@link Descriptor.view}.
 *
 * V8 hoists checks out of a user's loop only if what it inlines has no branch that has never run. So a check that fails
 * makes the place negative, by arithmetic, and only the view's own bounds check acts on that.
 */

import { type Axis, advance } from './axes.js';
import type { Descriptor } from './descriptor.js';

const { imul } = Math;

/** An `index` that counts from the start, or else `extent`, which is out of range. */
const plain = (index: unknown, extent: number): number =>
  typeof index === 'number' && index === (index | 0) && index >= 0 ? index | 0 : extent;

/**
 * The place at the first two of `count` indices, of which the caller has no more than `most`. It is negative if that
 * takes more thought.
 */
export function locate(array: Descriptor, count: number, most: number, i: unknown, j: unknown): number {
  const axis = array.axes;
  const next = axis.next;
  const rows = axis.extent;
  const columns = next.extent;
  const down = plain(i, rows);
  const across = plain(count === 1 ? 0 : j, columns);
  const last = ((-(array.rank ^ count) | (most - count) | (rows - 1 - down)) >> 31) | (columns - 1);
  // What an inner loop changes comes last. The sum overflows just where `last - across` is negative, and is quicker.
  return (
    ((array.cell.block << array.view.shift) + array.offset + imul(down, axis.stride) + imul(across, next.stride)) |
    (((last ^ 0x7fffffff) + across) >> 31)
  );
}

/** Goes on from that place to `index` along a later axis. */
export function locateFurther(axis: Axis, start: number, index: unknown): number {
  const extent = axis.extent;
  const steps = plain(index, extent);
  return (start + steps * axis.stride) | ((((start >> 31) | (extent - 1)) - steps) >> 31);
}

/** The place at any number of `indices`, negative ones too, anywhere in the heap. */
export function locateAny(array: Descriptor, indices: readonly unknown[]): number {
  if (indices.length !== array.rank) return -1;
  let { axes: axis, offset } = array;
  for (let place = 0; place < indices.length && offset >= 0; place++, axis = axis.next) {
    offset = advance(axis, offset, indices[place]);
  }
  return offset < 0 ? -1 : array.cell.block * (1 << array.view.shift) + offset;
}
