/** Finds single elements of a layout of up to four axes, quickly. */

const MOST_AXES = 4;
/** No count of indices equals it. */
const NO_RANK = -2;

const along = (values: readonly number[], axis: number): number => (axis < values.length ? values[axis] : 0);

/** The extents and strides as plain fields, which V8 reads several times as fast as lists. */
export class Grid {
  readonly #rank: number = 0;
  readonly #extent0: number = 0;
  readonly #extent1: number = 0;
  readonly #extent2: number = 0;
  readonly #extent3: number = 0;
  readonly #stride0: number = 0;
  readonly #stride1: number = 0;
  readonly #stride2: number = 0;
  readonly #stride3: number = 0;

  constructor(shape: readonly number[], strides: readonly number[], rank: number = shape.length) {
    this.#rank = rank > MOST_AXES ? NO_RANK : rank;
    this.#extent0 = along(shape, 0);
    this.#extent1 = along(shape, 1);
    this.#extent2 = along(shape, 2);
    this.#extent3 = along(shape, 3);
    this.#stride0 = along(strides, 0);
    this.#stride1 = along(strides, 1);
    this.#stride2 = along(strides, 2);
    this.#stride3 = along(strides, 3);
  }

  /** Where the element at `count` indices lies, if the first lies at `first`. It is −1 if that takes more thought. */
  locate(first: number, count: number, i: unknown, j: unknown, k: unknown, l: unknown): number {
    if (count !== this.#rank) return -1;
    let offset = first;
    if (count < 1) return offset;
    if (typeof i !== 'number' || i >>> 0 !== i || i >= this.#extent0) return -1;
    offset = (offset + Math.imul(i, this.#stride0)) | 0;
    if (count < 2) return offset;
    if (typeof j !== 'number' || j >>> 0 !== j || j >= this.#extent1) return -1;
    offset = (offset + Math.imul(j, this.#stride1)) | 0;
    if (count < 3) return offset;
    if (typeof k !== 'number' || k >>> 0 !== k || k >= this.#extent2) return -1;
    offset = (offset + Math.imul(k, this.#stride2)) | 0;
    if (count < 4) return offset;
    if (typeof l !== 'number' || l >>> 0 !== l || l >= this.#extent3) return -1;
    return (offset + Math.imul(l, this.#stride3)) | 0;
  }
}

/** It finds nothing. */
export const NO_GRID: Grid = new Grid([], [], NO_RANK);
