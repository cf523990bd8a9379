/** Reads and writes single elements in the heap, in as few instructions as a user's loop can inline. */

import type { TypedArray } from '../dtypes.js';
import type { Scalar } from '../types.js';

/** Places in `DTYPES`. The bundle has the members of an enum as literals, and constants as variables. */
export enum Place {
  Bool = 0,
  Int64 = 4,
  Uint8,
  Uint64 = 8,
  Float16,
  BFloat16,
  Float32,
  Float64,
}

const MOST_AXES = 4;
/** No count of indices equals it. */
const NO_RANK = -2;
/** Bounds the list of open grids, which outlive their arrays. */
const MOST_OPEN = 4096;

const NO_ELEMENTS = new Uint8Array(0);
const opened: Grid[] = [];

const along = (values: readonly number[], axis: number): number => (axis < values.length ? values[axis] : 0);

/** A layout as plain fields, which V8 reads several times as fast as lists, and while it is open, its place in the heap. */
export class Grid {
  /** `NO_RANK` unless the grid is open and has every axis. */
  #rank = NO_RANK;
  #isOpen = false;
  #elements: TypedArray = NO_ELEMENTS;
  /** Where the buffer starts in `#elements`. */
  #base = 0;
  readonly #axes: number = 0;
  readonly #dtype: Place = 0;
  readonly #isWritable: boolean = false;
  readonly #first: number = 0;
  readonly #extent0: number = 0;
  readonly #extent1: number = 0;
  readonly #extent2: number = 0;
  readonly #extent3: number = 0;
  readonly #stride0: number = 0;
  readonly #stride1: number = 0;
  readonly #stride2: number = 0;
  readonly #stride3: number = 0;

  constructor(shape: readonly number[], strides: readonly number[], first: number, dtype: Place, isWritable: boolean) {
    this.#axes = shape.length;
    this.#dtype = dtype;
    this.#isWritable = isWritable;
    this.#first = first;
    this.#extent0 = along(shape, 0);
    this.#extent1 = along(shape, 1);
    this.#extent2 = along(shape, 2);
    this.#extent3 = along(shape, 3);
    this.#stride0 = along(strides, 0);
    this.#stride1 = along(strides, 1);
    this.#stride2 = along(strides, 2);
    this.#stride3 = along(strides, 3);
  }

  get isOpen(): boolean {
    return this.#isOpen;
  }

  /** Points the grid at the buffer at `address` in `heap`, until {@link closeGrids}. */
  open(heap: TypedArray, address: number): void {
    if (opened.length >= MOST_OPEN) closeGrids();
    opened.push(this);
    this.#elements = heap;
    this.#base = (address / heap.BYTES_PER_ELEMENT) >>> 0;
    this.#rank = this.#axes > MOST_AXES ? NO_RANK : this.#axes;
    this.#isOpen = true;
  }

  close(): void {
    this.#rank = NO_RANK;
    this.#isOpen = false;
  }

  /** Where in the buffer the element at `count` indices lies. It is −1 if that takes more thought. */
  locate(count: number, i: unknown, j: unknown, k: unknown, l: unknown): number {
    if (count !== this.#rank) return -1;
    let offset = this.#first;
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

  /** The element at `offset` in the buffer of an open grid. */
  read(offset: number): Scalar {
    // The commonest dtypes have a load each, so that V8 sees one kind of typed array there.
    if (this.#dtype === Place.Float32) return this.#elements[(this.#base + offset) | 0];
    if (this.#dtype === Place.Float64) return this.#elements[(this.#base + offset) | 0];
    if (this.#dtype === Place.Uint8) return this.#elements[this.#base + offset];
    const value = this.#elements[this.#base + offset];
    return this.#dtype === Place.Bool ? value !== 0 : value;
  }

  /** Sets that element, if it is writable and can hold `value` with no more than a float's rounding. */
  write(offset: number, value: unknown): boolean {
    if (this.#isWritable !== true || typeof value !== 'number') return false;
    if (this.#dtype === Place.Float32) this.#elements[(this.#base + offset) | 0] = value;
    else if (this.#dtype === Place.Float64) this.#elements[(this.#base + offset) | 0] = value;
    else return this.#writeInteger(this.#base + offset, value);
    return true;
  }

  #writeInteger(index: number, value: number): boolean {
    if (this.#dtype === Place.Bool || this.#dtype === Place.Int64 || this.#dtype === Place.Uint64) return false;
    const before = this.#elements[index];
    this.#elements[index] = value;
    if (this.#elements[index] === value) return true;
    this.#elements[index] = before;
    return false;
  }
}

/** It is never open. */
export const NO_GRID: Grid = new Grid([], [], 0, Place.Bool, false);

/** For when a buffer leaves the heap while its arrays live, or the views of the heap are outdated. */
export function closeGrids(): void {
  while (opened.length > 0) opened.pop()?.close();
}
