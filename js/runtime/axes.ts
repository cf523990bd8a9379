/** A shape with its strides, as a chain of axes. V8 makes and reads one faster than two lists. */

/** A chain never changes, so arrays share all or the end of one. */
export class Axis {
  // A field that is declared this way is set once, so V8 can take it for a constant.
  declare readonly extent: number;
  declare readonly stride: number;
  declare readonly next: Axis;

  constructor(extent: number, stride: number, next: Axis | undefined) {
    this.extent = extent;
    this.stride = stride;
    this.next = next ?? this;
  }
}

/** Ends every chain. It is the axis that would follow the last of a new array. */
export const END: Axis = new Axis(1, 1, undefined);

export const isInt32 = (value: unknown): value is number => typeof value === 'number' && (value | 0) === value;

/** The axis that comes `count` after `axis`. */
export function after(axis: Axis, count: number): Axis {
  for (let left = count; left > 0; left--) axis = axis.next;
  return axis;
}

/** Moves the offset `start` to `index` along an axis, counted from either end. It gives −1 if there is no such place. */
export function advance({ extent, stride }: Axis, start: number, index: unknown): number {
  if (!isInt32(index) || index >= extent || index + extent < 0) return -1;
  return start + Math.imul(index < 0 ? index + extent : index, stride);
}

/** The constant step of a walk over the axes from `first` on, in F order or in C order, or 0 if there is none. */
export function stepOf(first: Axis, isF: boolean): number {
  let step = 1;
  let size = 1;
  for (let axis = first; axis !== END; axis = axis.next) {
    const { extent, stride } = axis;
    if (extent < 2) continue;
    if (size > 1 && (isF ? stride !== step * size : step !== stride * extent)) return 0;
    if (size === 1 || !isF) step = stride;
    size *= extent;
  }
  return step;
}

/** The extents or the strides from `first` on. */
export function listed(first: Axis, part: 'extent' | 'stride'): number[] {
  const list: number[] = [];
  for (let axis = first; axis !== END; axis = axis.next) list.push(axis[part]);
  return list;
}
