/** What an `NDArray` knows of itself: its layout, and its hold on a buffer. */

import { fault } from '../core/running.js';
import { CLASSES, ITEMSIZES, type TypedArray } from '../dtypes.js';
import { type Axis, END, listed } from './axes.js';
import { ELEMENT_VIEWS, type ElementView } from './element-views.js';
import { Cell, now, type Owner, pageIn, pin, release, tick, unpin } from './heap.js';
import type { Scope } from './scope.js';
import { heapBytes } from './views.js';

/** The bits of {@link Descriptor.flags}, as in `src/wasm/frame.rs`. */
export const WRITABLE = 1;
export const F_ORDER = 2;
export const PLAIN = 4;

/** The place of `bool` in `DTYPES`. */
export const BOOL = 0;

/** The cell of an array that has no elements to reach. */
const NOWHERE = new Cell(0);

/** A value inside `fuse`, which stands for an array. */
export interface Trace {
  /** A descriptor that has its shape and dtype. */
  describe(): Descriptor;
}

/** What has been handed to the user, which few arrays have. */
interface Shown {
  shape?: readonly number[];
  strides?: readonly number[];
  data?: TypedArray;
  isPinned?: boolean;
}

/** Its fields are declared as those of an `Axis` are, and for the same reason. */
export class Descriptor {
  declare readonly axes: Axis;
  declare readonly rank: number;
  declare readonly view: ElementView;
  /** Its place in `DTYPES`. */
  declare readonly dtype: number;
  declare readonly flags: number;
  declare readonly offset: number;
  declare readonly size: number;
  declare owner: Owner | undefined;
  declare cell: Cell;
  declare scope: Scope | undefined;
  declare trace: Trace | undefined;
  declare shown: Shown | undefined;

  /** Takes a hold on the buffer of `owner`. */
  constructor(
    owner: Owner | undefined,
    dtype: number,
    axes: Axis,
    rank: number,
    size: number,
    flags: number,
    offset: number,
  ) {
    this.axes = axes;
    this.rank = rank;
    this.view = ELEMENT_VIEWS[dtype];
    this.dtype = dtype;
    this.flags = flags;
    this.offset = offset;
    this.size = size;
    this.owner = owner;
    this.cell = owner === undefined ? NOWHERE : owner.cell;
    this.scope = this.trace = this.shown = undefined;
    if (owner !== undefined) owner.cell.holders++;
  }

  /** The same layout with a hold of its own, in no scope. */
  alias(): Descriptor {
    const { dtype, axes, rank, size, flags, offset } = this;
    return new Descriptor(this.liveOwner(), dtype, axes, rank, size, flags, offset);
  }

  dispose(): void {
    const { cell } = this;
    if (this.owner === undefined) return;
    this.owner = this.scope = undefined;
    this.cell = NOWHERE;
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
    if (!this.trace)
      throw fault('disposed', `the array of shape [${listed(this.axes, 'extent').join(', ')}] has been disposed`);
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

/** The descriptor of no array. */
export const blank = (): Descriptor => new Descriptor(undefined, BOOL, END, 0, 0, 0, 0);
