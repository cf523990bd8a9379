/** Reads nested JavaScript lists. */

import type { DType, TypedArray } from '../dtypes.js';
import { WeakKind } from '../runtime/frame.js';
import { allocating } from './bytes.js';
import { describe, fault } from './running.js';

export const MAX_RANK = 32;
/** As many `float64` as a buffer holds. */
const MAX_VALUES = 2 ** 28;

export interface FlatList {
  values: TypedArray;
  shape: number[];
  dtype: DType;
  kind: WeakKind;
}

/** The shape that the first item at each depth suggests. */
function shapeOf(list: readonly unknown[]): number[] {
  const shape: number[] = [];
  let count = 1;
  for (let item: unknown = list; Array.isArray(item); item = item[0]) {
    if (shape.length === MAX_RANK) throw fault('shape', `the list is cyclic, or nested more than ${MAX_RANK} deep`);
    shape.push(item.length);
    count *= item.length || 1;
  }
  if (count >= MAX_VALUES) throw fault('shape', `a list of shape ${describe(shape)} is too large for an array`);
  return shape;
}

/** Collects the values of a list, and notes their types. */
class Walk {
  readonly numbers: Float64Array;
  /** The exact values, once there has been a bigint. */
  integers: BigInt64Array | undefined;
  count = 0;
  hasNumber = false;
  hasFraction = false;
  least = 0n;
  greatest = 0n;
  readonly #shape: readonly number[];

  constructor(shape: readonly number[]) {
    const size = shape.reduce((product, extent) => product * extent, 1);
    this.#shape = shape;
    this.numbers = allocating(8 * size, () => new Float64Array(size));
  }

  /** Returns false on meeting an object, which may be an array of another kind. */
  visit(list: readonly unknown[], depth: number): boolean {
    const extent = this.#shape[depth];
    const isLast = depth + 1 === this.#shape.length;
    if (list.length !== extent) throw this.#ragged(`a list of ${list.length} at depth ${depth}`);
    for (let index = 0; index < extent; index++) {
      if (isLast) index = this.#takePlain(list, index, extent);
      if (index < extent && !this.#visitOther(list[index], depth, isLast)) return false;
    }
    return true;
  }

  /** Takes numbers and booleans, and gives the place after them. Lists of lists stay away, or V8 would box the numbers. */
  #takePlain(list: readonly unknown[], first: number, end: number): number {
    const { numbers } = this;
    let { count, hasNumber, hasFraction } = this;
    let index = first;
    for (; index < end; index++) {
      const item = list[index];
      if (typeof item === 'number') {
        hasNumber = true;
        hasFraction ||= !Number.isSafeInteger(item) || Object.is(item, -0);
        numbers[count++] = item;
      } else if (typeof item === 'boolean') {
        numbers[count++] = +item;
      } else {
        break;
      }
    }
    this.hasNumber = hasNumber;
    this.hasFraction = hasFraction;
    this.count = count;
    return index;
  }

  #visitOther(item: unknown, depth: number, isLast: boolean): boolean {
    if (Array.isArray(item)) {
      if (isLast) throw this.#ragged(`a list at depth ${depth + 1}`);
      return this.visit(item, depth + 1);
    }
    if (typeof item === 'object' && item !== null) return false;
    if (!['number', 'bigint', 'boolean'].includes(typeof item)) {
      throw fault('dtype', `an element must be a number, a bigint or a boolean, not ${describe(item)}`);
    }
    if (!isLast) throw this.#ragged(`${describe(item)} at depth ${depth + 1}`);
    if (typeof item === 'bigint') {
      this.integers ??= allocating(this.numbers.byteLength, () => new BigInt64Array(this.numbers.length));
      this.integers[this.count] = item;
      if (item < this.least) this.least = item;
      if (item > this.greatest) this.greatest = item;
    }
    this.numbers[this.count++] = Number(item);
    return true;
  }

  #ragged(found: string): Error {
    return fault('shape', `the list is ragged: it begins like shape ${describe(this.#shape)}, but has ${found}`);
  }
}

function withBigints({ numbers, least, greatest }: Walk, integers: BigInt64Array, shape: number[]): FlatList {
  const dtype = greatest >> 63n > 0n ? 'uint64' : 'int64';
  if (
    greatest >> 64n > 0n ||
    least >> 63n < -1n ||
    (dtype === 'uint64' && (least < 0n || numbers.some((x) => x < 0)))
  ) {
    throw fault('dtype', `the list's integers, up to ${greatest} and down to ${least}, are out of range for ${dtype}`);
  }
  numbers.forEach((number, index) => {
    if (integers[index] === 0n && number !== 0) integers[index] = BigInt(number);
  });
  return { values: integers, shape, dtype, kind: WeakKind.Integer };
}

/** How many lists that hold arrays are being read, one inside another. */
let nesting = 0;

/** Runs `read` on the items of a list that holds arrays, which may be cyclic too. */
export function inNestedList<T>(read: () => T): T {
  if (nesting === MAX_RANK) throw fault('shape', `the list is cyclic, or nested more than ${MAX_RANK} deep`);
  nesting++;
  try {
    return read();
  } finally {
    nesting--;
  }
}

/** The values of nested lists in C order, or `undefined` if they hold objects, such as arrays. */
export function flattenList(list: readonly unknown[]): FlatList | undefined {
  const shape = shapeOf(list);
  const walk = new Walk(shape);
  if (!walk.visit(list, 0)) return undefined;
  const { numbers, integers, hasNumber, hasFraction } = walk;
  if (integers && !hasFraction) return withBigints(walk, integers, shape);
  if (!hasNumber && numbers.length > 0) {
    return { values: new Uint8Array(numbers), shape, dtype: 'bool', kind: WeakKind.Bool };
  }
  return { values: numbers, shape, dtype: 'float64', kind: hasFraction ? WeakKind.Float : WeakKind.Integer };
}
