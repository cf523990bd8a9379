/**
 * Reads and writes single elements in the heap. V8 inlines about 900 bytes of bytecode into a user's loop, and counts
 * only the functions that have run. So the higher ranks and the other dtypes have functions of their own.
 */

import { ITEMSIZES } from '../dtypes.js';
import type { Scalar } from '../types.js';
import { type Axis, advance } from './axes.js';
import { type Descriptor, Place, WRITABLE } from './descriptor.js';
import { heapBytes, heapDoubles, heapFloats, typedViews } from './views.js';

const { imul } = Math;

/** Where in the buffer the element at `count` indices lies. It is −1 if that takes more thought. */
export function locate(array: Descriptor, count: number, i: unknown, j: unknown, k: unknown, l: unknown): number {
  if (count !== array.quickRank || array.cell.address === 0) return -1;
  const { axes } = array;
  if (typeof i !== 'number' || i >>> 0 !== i || i >= axes.extent) return -1;
  const offset = (array.offset + imul(i, axes.stride)) | 0;
  return count === 1 ? offset : locateSecond(axes.next, offset, count, j, k, l);
}

function locateSecond(axis: Axis, start: number, count: number, j: unknown, k: unknown, l: unknown): number {
  if (typeof j !== 'number' || j >>> 0 !== j || j >= axis.extent) return -1;
  const offset = (start + imul(j, axis.stride)) | 0;
  return count === 2 ? offset : locateThird(axis.next, offset, count, k, l);
}

function locateThird(axis: Axis, start: number, count: number, k: unknown, l: unknown): number {
  if (typeof k !== 'number' || k >>> 0 !== k || k >= axis.extent) return -1;
  const offset = (start + imul(k, axis.stride)) | 0;
  return count === 3 ? offset : count === 4 ? advance(axis.next, offset, l) : -1;
}

/** The same for any number of `indices`, and for negative ones. */
export function locateAny(array: Descriptor, indices: readonly unknown[]): number {
  if (indices.length !== array.quickRank || array.cell.address === 0) return -1;
  let { axes: axis, offset } = array;
  for (let place = 0; place < indices.length && offset >= 0; place++, axis = axis.next) {
    offset = advance(axis, offset, indices[place]);
  }
  return offset;
}

/** The element at `offset` in the buffer at `address`. */
export function read(dtype: Place, address: number, offset: number): Scalar {
  // The commonest dtypes have a load each, so that V8 sees one kind of typed array there.
  return dtype === Place.Float32 ? heapFloats[((address >>> 2) + offset) | 0] : readOther(dtype, address, offset);
}

function readOther(dtype: Place, address: number, offset: number): Scalar {
  if (dtype === Place.Float64) return heapDoubles[((address >>> 3) + offset) | 0];
  if (dtype === Place.Uint8) return heapBytes[address + offset];
  const value = typedViews[dtype][address / ITEMSIZES[dtype] + offset];
  return dtype === Place.Bool ? value !== 0 : value;
}

/** Sets that element, if it is writable and can hold `value` with no more than a float's rounding. */
export function write(array: Descriptor, offset: number, value: unknown): boolean {
  if ((array.flags & WRITABLE) === 0 || typeof value !== 'number') return false;
  if (array.dtype !== Place.Float32) return writeOther(array, offset, value);
  heapFloats[((array.cell.address >>> 2) + offset) | 0] = value;
  return true;
}

function writeOther(array: Descriptor, offset: number, value: number): boolean {
  const { dtype } = array;
  const { address } = array.cell;
  if (dtype === Place.Float64) heapDoubles[((address >>> 3) + offset) | 0] = value;
  else if (dtype === Place.Uint8 && (value & 255) === value) heapBytes[address + offset] = value;
  else return writeInteger(dtype, address, offset, value);
  return true;
}

function writeInteger(dtype: Place, address: number, offset: number, value: number): boolean {
  if (dtype === Place.Bool || dtype === Place.Int64 || dtype === Place.Uint64) return false;
  const elements = typedViews[dtype];
  const index = address / ITEMSIZES[dtype] + offset;
  const before = elements[index];
  elements[index] = value;
  if (elements[index] === value) return true;
  elements[index] = before;
  return false;
}
