/** Single elements. The plain cases are done here, and Rust does or refuses the rest. */
// biome-ignore-all lint/complexity/noArguments: named parameters take less of V8's budget for inlining than a list

import { install, method } from '../core/operation.js';
import { during, fault } from '../core/running.js';
import { descriptorOrBlank, type NDArray } from '../ndarray.js';
import { WRITABLE } from '../runtime/descriptor.js';
import { locate, locateAny, locateFurther } from '../runtime/elements.js';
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

/** Rust gives every integer as a bigint. */
const narrowed = (array: unknown, value: Scalar): Scalar =>
  typeof value === 'bigint' && (array as NDArray).itemsize < 8 ? Number(value) : value;

function getAny(this: unknown, ...indices: unknown[]): Scalar {
  const array = descriptorOrBlank(this);
  const place = locateAny(array, indices);
  return array.view.has(place)
    ? array.view.read(place)
    : during('get', () => narrowed(this, remoteGet.call(this, indices)));
}

function setAny(this: unknown, ...args: unknown[]): unknown {
  const array = descriptorOrBlank(this);
  const value = args.pop();
  if (!(array.flags & WRITABLE && array.view.write(locateAny(array, args), value))) {
    during('set', () => remoteSet.call(this, args, value));
  }
  return this;
}

// V8 inlines about 900 bytes of bytecode into a user's loop. One `get` and one `set` just fit, with these apart.
function getMany(this: unknown, i: unknown, j: unknown, k: unknown, l: unknown): Scalar {
  const array = descriptorOrBlank(this);
  const third = array.axes.next.next;
  let place = locateFurther(third, locate(array, arguments.length, l === undefined ? 3 : 4, i, j), k);
  if (l !== undefined) place = locateFurther(third.next, place, l);
  const view = array.view;
  return view.has(place) ? view.read(place) : getAny.apply(this, arguments as never);
}

function setMany(this: unknown, i: unknown, j: unknown, k: unknown, l: unknown, m: unknown): unknown {
  const array = descriptorOrBlank(this);
  const third = array.axes.next.next;
  let place = locateFurther(third, locate(array, arguments.length - 1, m === undefined ? 3 : 4, i, j), k);
  if (m !== undefined) place = locateFurther(third.next, place, l);
  return array.view.write(place | ((array.flags & WRITABLE) - 1), m === undefined ? l : m)
    ? this
    : setAny.apply(this, arguments as never);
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
export const get: Reads<number[]> = bare(function (i, j, k) {
  if (k !== undefined) return getMany.apply(this, arguments as never);
  const array = descriptorOrBlank(this);
  const place = locate(array, arguments.length, 2, i, j);
  const view = array.view;
  return view.has(place) ? view.read(place) : getAny.apply(this, arguments as never);
}, 'get');

/**
 * Sets the element at one index for each axis. An integer has to fit the dtype.
 *
 * @example
 * nd.zeros([2, 2]).set(0, 1, 7).tolist(); // [[0, 7], [0, 0]]
 */
export const set: Writes<[...indices: number[], value: Scalar]> = bare(function (i, j, k, l) {
  if (l !== undefined) return setMany.apply(this, arguments as never);
  const array = descriptorOrBlank(this);
  const place = locate(array, arguments.length - 1, 2, i, k === undefined ? k : j) | ((array.flags & WRITABLE) - 1);
  return array.view.write(place, k === undefined ? j : k) ? this : setAny.apply(this, arguments as never);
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
