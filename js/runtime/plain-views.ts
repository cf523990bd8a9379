/**
 * The commonest views, for which the frame would cost ten times the work. Each function gives nothing unless its
 * arguments are plain and right and the view has elements. Rust does or refuses the rest.
 */

import { descriptorOf, type NDArray, wrap } from '../ndarray.js';
import { C_CONTIGUOUS, Descriptor, F_CONTIGUOUS, F_ORDER, PLAIN, WRITABLE } from './descriptor.js';
import { currentScope } from './scope.js';

const MOST_AXES = 8;

const isInt32 = (value: unknown): value is number => typeof value === 'number' && (value | 0) === value;

/** The constant step of a walk from the axis `first` in steps of `next`, or 0 if there is none. */
function stepOf(shape: number[], strides: number[], first: number, next: number): number {
  let step = 1;
  for (let axis = first, walked = 1; axis >= 0 && axis < shape.length; axis += next) {
    if (shape[axis] === 1) continue;
    if (walked === 1) step = strides[axis];
    else if (strides[axis] !== step * walked) return 0;
    walked *= shape[axis];
  }
  return step;
}

/** The view of `base` with a layout that lies within its own. `Layout::new` has the rules for the flags. */
function viewOf(base: Descriptor, shape: number[], strides: number[], offset: number): NDArray | undefined {
  // This comes last, as a getter among the arguments may have disposed the array.
  if (base.cell.address === 0 || !base.owner) return undefined;
  let size = 1;
  let isPlain = true;
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    isPlain &&= strides[axis] === size;
    size *= shape[axis];
  }
  const inC = stepOf(shape, strides, shape.length - 1, -1);
  const inF = stepOf(shape, strides, 0, 1);
  const isF = (inC === 1) === (inF === 1) ? (base.flags & F_ORDER) !== 0 : inF === 1;
  const contiguity = (inC === 1 ? C_CONTIGUOUS : 0) | (inF === 1 ? F_CONTIGUOUS : 0);

  const view = new Descriptor(shape, strides);
  view.dtype = base.dtype;
  view.flags = (base.flags & WRITABLE) | contiguity | (isF ? F_ORDER : isPlain ? PLAIN : 0);
  view.offset = offset;
  view.size = size;
  view.ews = isF ? inF : inC;
  view.hold(base.owner);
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
  if (!base || base.size === 0 || specs.length > base.shape.length) return undefined;
  let rank = base.shape.length;
  for (let axis = 0; axis < specs.length; axis++) if (typeof specs[axis] === 'number') rank--;
  const shape = new Array<number>(rank);
  const strides = new Array<number>(rank);
  let { offset } = base;
  for (let axis = 0, kept = 0; axis < base.shape.length; axis++) {
    const spec = axis < specs.length ? specs[axis] : ':';
    let extent = base.shape[axis];
    let stride = base.strides[axis];
    if (typeof spec === 'number') {
      if (!isInt32(spec) || spec >= extent || spec < -extent) return undefined;
      offset += Math.imul(spec < 0 ? spec + extent : spec, stride);
      continue;
    }
    if (Array.isArray(spec)) {
      const { length } = spec;
      const start = place(spec[0], 0, extent);
      const stop = place(length > 1 ? spec[1] : null, extent, extent);
      const step: unknown = (length > 2 ? spec[2] : null) ?? 1;
      if (length > 3 || start < 0 || stop <= start || !isInt32(step) || step < 1) return undefined;
      offset += Math.imul(start, stride);
      extent = step === 1 ? stop - start : (((stop - start - 1) / step) | 0) + 1;
      if (extent > 1) stride = Math.imul(stride, step);
    } else if (spec !== ':') {
      return undefined;
    }
    shape[kept] = extent;
    strides[kept++] = stride;
  }
  return viewOf(base, shape, strides, offset);
}

/** Takes no `axes`, or a list of them that counts from the start. */
export function plainTranspose(a: unknown, axes: unknown): NDArray | undefined {
  const base = descriptorOf(a);
  if (!base || base.size === 0) return undefined;
  const rank = base.shape.length;
  if (axes !== undefined && !(Array.isArray(axes) && axes.length === rank)) return undefined;
  const shape = new Array<number>(rank);
  const strides = new Array<number>(rank);
  for (let axis = 0, seen = 0; axis < rank; axis++) {
    const from: unknown = axes ? axes[axis] : rank - 1 - axis;
    if (!isInt32(from) || from < 0 || from >= rank || seen & (1 << from)) return undefined;
    seen |= 1 << from;
    shape[axis] = base.shape[from];
    strides[axis] = base.strides[from];
  }
  return viewOf(base, shape, strides, base.offset);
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
  const strides = new Array<number>(rank);
  for (let axis = rank - 1, stride = 1; axis >= 0; stride *= shape[axis--]) strides[axis] = stride;
  return viewOf(base, shape, strides, base.offset);
}
