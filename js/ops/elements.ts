/** Single elements. The plain cases are done here, and Rust does or refuses the rest. */

import { install, method } from '../core/operation.js';
import { during, fault } from '../core/running.js';
import { descriptorOf, gridOf, type NDArray } from '../ndarray.js';
import { Remote } from '../runtime/remote.js';
import type { Writes } from '../signatures.js';
import type { DTypeOf, Elements, Scalar } from '../types.js';

/** A method that gives an element. */
export interface Reads<Rest extends unknown[]> {
  '~method'<A>(this: A, ...rest: Rest): Elements[DTypeOf<A>];
}

const remoteGet = new Remote<Scalar>('get');
const remoteSet = new Remote<void>('set');
const remoteItem = new Remote<Scalar>('item');
const remoteSetItem = new Remote<void>('setItem');

/** Opens the array's grid, and finds the element at all but the last `spare` of `indices`. It is −1 if either fails. */
function locate(array: unknown, spare: number, ...indices: unknown[]): number {
  const descriptor = descriptorOf(array);
  const count = indices.length - spare;
  if (descriptor?.shape.length !== count || !descriptor.openGrid()) return -1;
  const { shape, strides } = descriptor;
  let { offset } = descriptor;
  for (let axis = 0; axis < count; axis++) {
    const index = indices[axis];
    if (typeof index !== 'number' || (index | 0) !== index || index >= shape[axis] || index < -shape[axis]) return -1;
    offset += (index < 0 ? index + shape[axis] : index) * strides[axis];
  }
  return offset;
}

/** Rust gives every integer as a bigint. */
const narrowed = (array: unknown, value: Scalar): Scalar =>
  typeof value === 'bigint' && (array as NDArray).itemsize < 8 ? Number(value) : value;

const getInRust = (array: unknown, ...indices: unknown[]): Scalar =>
  during('get', () => narrowed(array, remoteGet.call(array, indices)));

const setInRust = (array: unknown, ...args: unknown[]): void =>
  during('set', () => remoteSet.call(array, args.slice(0, -1), args.at(-1)));

/** Installs a method that is too quick to afford `method`. */
function bare<Signature>(fn: (this: unknown, ...args: unknown[]) => unknown, name: string): Signature {
  install(name, fn);
  return fn as Signature;
}

/**
 * The element at one index for each axis. Negative ones count from the end.
 *
 * @example
 * nd.array([[1, 2], [3, 4]]).get(1, -1); // 4
 */
export const get: Reads<number[]> = bare(function (...indices) {
  let grid = gridOf(this);
  // Constant places let the compiler do without the list.
  let offset = grid.locate(indices.length, indices[0], indices[1], indices[2], indices[3]);
  if (offset < 0) {
    offset = locate(this, 0, ...indices) | 0;
    if (offset < 0) return getInRust(this, ...indices);
    grid = gridOf(this);
  }
  return grid.read(offset);
}, 'get');

/**
 * Sets the element at one index for each axis. An integer has to fit the dtype.
 *
 * @example
 * nd.zeros([2, 2]).set(0, 1, 7).tolist(); // [[0, 7], [0, 0]]
 */
export const set: Writes<[...indices: number[], value: Scalar]> = bare(function (...args) {
  const last = args.length - 1;
  let grid = gridOf(this);
  let offset = grid.locate(last, args[0], args[1], args[2], args[3]);
  if (offset < 0) {
    offset = locate(this, 1, ...args) | 0;
    grid = gridOf(this);
  }
  if (offset < 0 || !grid.write(offset, args[last])) setInRust(this, ...args);
  return this;
}, 'set');

/**
 * The element that is number `flatIndex` in C order, whatever the layout; or with no index, the only one.
 *
 * @example
 * nd.array([[1, 2], [3, 4]]).T.item(1); // 3
 */
export const item: Reads<[flatIndex?: number]> = method('item', (a, index) => narrowed(a, remoteItem.call(a, index)));

/**
 * Sets the element that is number `flatIndex` in C order, whatever the layout.
 *
 * @example
 * nd.zeros([2, 2]).setItem(-1, 7).tolist(); // [[0, 0], [0, 7]]
 */
export const setItem: Writes<[flatIndex: number, value: Scalar]> = method('setItem', (a, index, value) => {
  remoteSetItem.call(a, index, value);
  return a;
});

install(Symbol.toPrimitive, function (this: NDArray, hint: string): Scalar | string {
  if (hint === 'string') return this.toString();
  return during('valueOf', () => {
    if (this.size === 1) return this.item();
    throw fault(
      'shape',
      `an array of shape [${this.shape.join(', ')}] is not one number: use its methods, such as add()`,
    );
  });
});
