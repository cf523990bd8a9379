/** What an `NDArray` knows of itself: its layout, and its hold on a buffer. */

import { fault } from '../core/running.js';
import { CLASSES, ITEMSIZES, type TypedArray } from '../dtypes.js';
import { Grid, NO_GRID, Place } from './grid.js';
import { Cell, now, type Owner, pageIn, pin, release, tick, unpin } from './heap.js';
import type { Scope } from './scope.js';
import { heapBytes, typedViews } from './views.js';

/** The bits of {@link Descriptor.flags}, as in `src/wasm/argument.rs`. */
export const WRITABLE = 1;
export const F_ORDER = 2;
export const C_CONTIGUOUS = 4;
export const F_CONTIGUOUS = 8;
export const PLAIN = 16;

/** The cell of an array that has no elements to reach. */
const NOWHERE = new Cell(0);

/** A value inside `fuse`, which stands for an array. */
export interface Trace {
  /** Fills in the shape and the dtype. */
  describe(descriptor: Descriptor): void;
}

/** What has been handed to the user, which few arrays have. */
interface Shown {
  shape?: readonly number[];
  strides?: readonly number[];
  data?: TypedArray;
  isPinned?: boolean;
}

export class Descriptor {
  owner: Owner | undefined = undefined;
  cell: Cell = NOWHERE;
  /** The place in `DTYPES`. */
  dtype = 0;
  flags = 0;
  offset = 0;
  size = 0;
  ews = 0;
  shape: number[];
  strides: number[];
  /** Made when an element is first asked for. */
  grid: Grid = NO_GRID;
  scope: Scope | undefined = undefined;
  trace: Trace | undefined = undefined;
  shown: Shown | undefined = undefined;

  constructor(shape: number[], strides: number[]) {
    this.shape = shape;
    this.strides = strides;
  }

  hold(owner: Owner): void {
    this.owner = owner;
    this.cell = owner.cell;
    owner.cell.holders++;
  }

  /** The same layout with a hold of its own, in no scope. */
  alias(): Descriptor {
    const alias = new Descriptor(this.shape, this.strides);
    alias.dtype = this.dtype;
    alias.flags = this.flags;
    alias.offset = this.offset;
    alias.size = this.size;
    alias.ews = this.ews;
    alias.hold(this.liveOwner());
    return alias;
  }

  dispose(): void {
    const { cell } = this;
    if (!this.owner) return;
    this.owner = this.scope = undefined;
    this.cell = NOWHERE;
    this.grid = NO_GRID;
    if (this.shown?.isPinned) unpin(cell);
    this.shown = undefined;
    release(cell);
    // A call that is reading its arguments, as when a getter among them does this, finds out by the clock.
    tick();
  }

  get isDisposed(): boolean {
    // A scope that made very many arrays does not remember them all.
    if (this.scope?.isClosed) this.dispose();
    return !this.owner && !this.trace;
  }

  liveOwner(): Owner {
    if (!this.isDisposed && this.owner) return this.owner;
    if (!this.trace) throw fault('disposed', `the array of shape [${this.shape.join(', ')}] has been disposed`);
    throw fault('argument', 'cannot take a traced value: fuse runs element-wise operations, and one reduction last');
  }

  /** The cell, which is in the heap and stays there until the clock's next tick. */
  use(): Cell {
    if (this.cell.address === 0) {
      pageIn(this.liveOwner());
      this.scope?.add(this);
    }
    this.cell.lastUsed = now();
    return this.cell;
  }

  /** Whether a typed array shows the values now: not if they are spilled, or of a half type, which only Rust converts. */
  get isLegible(): boolean {
    return this.cell.address !== 0 && this.dtype !== Place.Float16 && this.dtype !== Place.BFloat16;
  }

  /** Tells whether the grid could be opened. */
  openGrid(): boolean {
    if (this.grid.isOpen) return true;
    if (!this.isLegible) return false;
    if (this.grid === NO_GRID) {
      this.grid = new Grid(this.shape, this.strides, this.offset, this.dtype, (this.flags & WRITABLE) !== 0);
    }
    this.grid.open(typedViews[this.dtype], this.cell.address);
    return true;
  }

  /** A typed array over `length` elements from `first` on in the buffer. The next call may outdate it. */
  borrow(first: number = this.offset, length: number = this.size): TypedArray {
    tick();
    const start = this.use().address + first * ITEMSIZES[this.dtype];
    return new CLASSES[this.dtype](heapBytes.buffer, start, length);
  }

  /** Keeps the buffer at its address until this array is disposed. */
  pin(): Shown {
    tick();
    const cell = this.use();
    this.shown ??= {};
    if (!this.shown.isPinned) pin(cell);
    this.shown.isPinned = true;
    return this.shown;
  }
}
