/** Single elements. The plain cases are done here, and Rust does or refuses the rest. */

import { install, method } from '../core/operation.js';
import { during, fault } from '../core/running.js';
import { canPeek, peek, poke } from '../core/scalars.js';
import { descriptorOf, type NDArray } from '../ndarray.js';
import { type Descriptor, WRITABLE } from '../runtime/descriptor.js';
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

const isWithin = (index: unknown, extent: number): index is number =>
  typeof index === 'number' && index >>> 0 === index && index < extent;

/** Where the element at the first `count` of `indices` lies, or −1 if that takes more thought. */
function locate({ shape, strides, offset }: Descriptor, indices: readonly unknown[], count: number): number {
  if (count !== shape.length) return -1;
  // Constant places let the compiler do without the list.
  const row = indices[0];
  if (count === 1) return isWithin(row, shape[0]) ? offset + row * strides[0] : -1;
  if (count !== 2) return locateAny(shape, strides, offset, ...indices);
  const col = indices[1];
  return isWithin(row, shape[0]) && isWithin(col, shape[1]) ? offset + row * strides[0] + col * strides[1] : -1;
}

function locateAny(shape: number[], strides: number[], first: number, ...indices: unknown[]): number {
  let offset = first;
  for (let axis = 0; axis < shape.length; axis++) {
    const index = indices[axis];
    if (!isWithin(index, shape[axis])) return -1;
    offset += index * strides[axis];
  }
  return offset;
}

/** Rust gives every integer as a bigint. */
const narrowed = (array: unknown, value: Scalar): Scalar =>
  typeof value === 'bigint' && (array as NDArray).itemsize < 8 ? Number(value) : value;

function getSlowly(array: unknown, ...indices: unknown[]): Scalar {
  return during('get', () => narrowed(array, remoteGet.call(array, indices)));
}

function setSlowly(array: unknown, ...args: unknown[]): void {
  during('set', () => remoteSet.call(array, args.slice(0, -1), args.at(-1)));
}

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
  const descriptor = descriptorOf(this);
  const offset = descriptor ? locate(descriptor, indices, indices.length) : -1;
  return offset >= 0 && canPeek(descriptor as Descriptor)
    ? peek(descriptor as Descriptor, offset)
    : getSlowly(this, ...indices);
}, 'get');

/**
 * Sets the element at one index for each axis. An integer has to fit the dtype.
 *
 * @example
 * nd.zeros([2, 2]).set(0, 1, 7).tolist(); // [[0, 7], [0, 0]]
 */
export const set: Writes<[...indices: number[], value: Scalar]> = bare(function (...args) {
  const descriptor = descriptorOf(this);
  const last = args.length - 1;
  const offset = descriptor && descriptor.flags & WRITABLE ? locate(descriptor, args, last) : -1;
  if (offset < 0 || !poke(descriptor as Descriptor, offset, args[last])) setSlowly(this, ...args);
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
