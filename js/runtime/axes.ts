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

/** Where `index` lies on an axis, if it counts from the start or the end. It is negative if that is nowhere. */
export function placeOn({ extent }: Axis, index: unknown): number {
  if (!isInt32(index) || index >= extent) return -1;
  return index < 0 ? index + extent : index;
}

/** The extents or the strides from `first` on. */
export function listed(first: Axis, part: 'extent' | 'stride'): number[] {
  const list: number[] = [];
  for (let axis = first; axis !== END; axis = axis.next) list.push(axis[part]);
  return list;
}
