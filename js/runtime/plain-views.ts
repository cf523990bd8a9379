/**
 * The commonest views, for which the frame would cost ten times the work. Each function gives nothing unless its
 * arguments are plain and right and the view has elements. Rust does or refuses the rest.
 */

import { descriptorOf, type NDArray, wrap } from '../ndarray.js';
import { Axis, advance, after, END, isInt32, stepOf } from './axes.js';
import { Descriptor, F_ORDER, PLAIN, WRITABLE } from './descriptor.js';
import { currentScope } from './scope.js';

const { imul } = Math;
const MOST_AXES = 8;

/** The view of `base` with a layout that lies within its own. `Layout::new` has the rules for the flags. */
export function viewOf(base: Descriptor, axes: Axis, offset: number): NDArray | undefined {
  // This comes last, as a getter among the arguments may have disposed the array.
  if (base.cell.address === 0) return undefined;
  let rank = 0;
  let size = 1;
  // These stay 0 while the layout is that of a new array in C order, and while it is contiguous in F order.
  let unlikeC = 0;
  let unlikeF = 0;
  for (let axis = axes; axis !== END; axis = axis.next, rank++) {
    const { extent, stride, next } = axis;
    unlikeC |= stride ^ imul(next.extent, next.stride);
    if (extent > 1) unlikeF |= stride ^ size;
    size = imul(size, extent);
  }
  const wasF = (base.flags & F_ORDER) !== 0;
  const inF = unlikeF === 0;
  // Only a layout that is contiguous in just the other order takes that one.
  const isF = inF === wasF || inF === (unlikeC === 0 || stepOf(axes, false) === 1) ? wasF : inF;
  const flags = (base.flags & WRITABLE) | (isF ? F_ORDER : unlikeC === 0 ? PLAIN : 0);
  const view = new Descriptor(base.owner, base.dtype, axes, rank, size, flags, offset);
  currentScope?.add(view);
  return wrap(view);
}

/** Where a bound of a rising range lies, or −1 if it is no integer. */
function place(bound: unknown, otherwise: number, extent: number): number {
  if (!isInt32(bound)) return bound === undefined || bound === null ? otherwise : -1;
  return bound < 0 ? Math.max(bound + extent, 0) : Math.min(bound, extent);
}

/** Takes indices, `':'`, and rising ranges as lists. */
export function plainSlice(a: unknown, specs: readonly unknown[]): NDArray | undefined {
  const base = descriptorOf(a);
  if (base === undefined || base.size === 0 || specs.length > base.rank) return undefined;
  let axes = after(base.axes, specs.length);
  let { offset } = base;
  for (let position = specs.length - 1; position >= 0; position--) {
    const spec = specs[position];
    const axis = after(base.axes, position);
    let { extent, stride } = axis;
    if (typeof spec === 'number') {
      offset = advance(axis, offset, spec);
      if (offset < 0) return undefined;
      continue;
    }
    if (Array.isArray(spec)) {
      const { length } = spec;
      const start = place(spec[0], 0, extent);
      const stop = place(length > 1 ? spec[1] : null, extent, extent);
      const step: unknown = (length > 2 ? spec[2] : null) ?? 1;
      if (length > 3 || start < 0 || stop <= start || !isInt32(step) || step < 1) return undefined;
      offset += imul(start, stride);
      extent = step === 1 ? stop - start : (((stop - start - 1) / step) | 0) + 1;
      if (extent > 1) stride = imul(stride, step);
    } else if (spec !== ':') {
      return undefined;
    }
    axes = new Axis(extent, stride, axes);
  }
  return viewOf(base, axes, offset);
}

/** Takes no `order`, or a list of axes that counts from the start. */
export function plainTranspose(a: unknown, order: unknown): NDArray | undefined {
  const base = descriptorOf(a);
  if (base === undefined || base.size === 0) return undefined;
  const { rank } = base;
  if (order !== undefined && !(Array.isArray(order) && order.length === rank)) return undefined;
  let axes = END;
  for (let position = rank - 1, seen = 0; position >= 0; position--) {
    const from: unknown = order === undefined ? rank - 1 - position : order[position];
    if (!isInt32(from) || from < 0 || from >= rank || seen & (1 << from)) return undefined;
    seen |= 1 << from;
    const { extent, stride } = after(base.axes, from);
    axes = new Axis(extent, stride, axes);
  }
  return viewOf(base, axes, base.offset);
}

/** Takes an array that has the layout of a new one, and a list of extents. */
export function plainReshape(a: unknown, extents: unknown): NDArray | undefined {
  const base = descriptorOf(a);
  if (!base || !(base.flags & PLAIN) || !Array.isArray(extents)) return undefined;
  const rank = extents.length;
  if (!isInt32(rank) || rank < 1 || rank > MOST_AXES) return undefined;
  const shape = new Array<number>(rank);
  let known = 1;
  let open = -1;
  for (let axis = 0; axis < rank; axis++) {
    const extent: unknown = extents[axis];
    if (!isInt32(extent) || (extent < 1 && (extent !== -1 || open >= 0))) return undefined;
    if (extent < 0) open = axis;
    else known *= extent;
    shape[axis] = extent;
  }
  if (open < 0 ? known !== base.size : base.size % known !== 0) return undefined;
  if (open >= 0) shape[open] = (base.size / known) | 0;
  let axes = END;
  for (let axis = rank - 1; axis >= 0; axis--) axes = new Axis(shape[axis], axes.extent * axes.stride, axes);
  return viewOf(base, axes, base.offset);
}
