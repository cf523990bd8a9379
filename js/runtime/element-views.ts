/**
 * Reads and writes single elements, by their places in the heap.
 *
 * Each class repeats the loads and stores, as V8 inlines one for at most four kinds of typed array.
 */

import { CLASSES, DTYPES, type DType, ITEMSIZES, isBigInteger, isHalf, type TypedArray } from '../dtypes.js';
import type { Scalar } from '../types.js';

/** Every buffer starts at a multiple of this. */
export const BLOCK_BYTES = 16;

/** This one reads `bool` and the 64-bit integers. It stays empty for the half types, which only Rust converts. */
export class ElementView {
  /** Turns a count of blocks into one of elements. */
  declare readonly shift: number;
  declare elements: TypedArray;

  constructor(dtype: number) {
    this.shift = Math.log2(BLOCK_BYTES / ITEMSIZES[dtype]) | 0;
    this.elements = new CLASSES[dtype](0);
  }

  has(place: number): boolean {
    return place in this.elements;
  }

  read(place: number): Scalar {
    const value = this.elements[place];
    return typeof value === 'number' ? value !== 0 : value;
  }

  /** Sets an element, if there is one and it can hold `value` with no more than a float's rounding. */
  write(_place: number, _value: unknown): boolean {
    return false;
  }
}

class FloatView extends ElementView {
  override has(place: number): boolean {
    return place in this.elements;
  }

  override read(place: number): Scalar {
    return this.elements[place];
  }

  override write(place: number, value: unknown): boolean {
    const { elements } = this;
    if (!(place in elements && typeof value === 'number')) return false;
    elements[place] = value;
    return true;
  }
}

class IntegerView extends ElementView {
  declare readonly least: number;
  declare readonly most: number;

  constructor(dtype: number) {
    super(dtype);
    const count = 256 ** ITEMSIZES[dtype];
    this.least = DTYPES[dtype][0] === 'u' ? 0 : -count / 2;
    this.most = this.least + count - 1;
  }

  override has(place: number): boolean {
    return place in this.elements;
  }

  override read(place: number): Scalar {
    return this.elements[place];
  }

  override write(place: number, value: unknown): boolean {
    const { elements, least, most } = this;
    const fits = typeof value === 'number' && value >= least && value <= most && Math.trunc(value) === value;
    if (!((fits ? place : -1) in elements)) return false;
    elements[place] = value as number;
    return true;
  }
}

function classFor(name: DType): typeof ElementView {
  if (name === 'bool' || isHalf(name) || isBigInteger(name)) return ElementView;
  return name.startsWith('float') ? FloatView : IntegerView;
}

/** One for each dtype, by its number. */
export const ELEMENT_VIEWS: readonly ElementView[] = DTYPES.map((name, dtype) => new (classFor(name))(dtype));

export function coverWithElementViews(buffer: ArrayBufferLike): void {
  DTYPES.forEach((name, dtype) => {
    if (!isHalf(name)) ELEMENT_VIEWS[dtype].elements = new CLASSES[dtype](buffer);
  });
}
