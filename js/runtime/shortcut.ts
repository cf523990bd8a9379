/** Operations on small, plain arrays, without the frame. `src/wasm/shortcut.rs` is the other end. */

import { ITEMSIZES } from '../dtypes.js';
import { descriptorOf, type NDArray, wrap } from '../ndarray.js';
import { Descriptor, PLAIN, WRITABLE } from './descriptor.js';
import { adopt, tick, trim } from './heap.js';
import { core } from './instance.js';
import { type Remote, trapped } from './remote.js';
import { currentScope } from './scope.js';
import { heapBytes, refreshViews } from './views.js';

/** Above this the frame costs nothing beside the work. */
const MOST_ELEMENTS = 2 ** 15;

const isReady = ({ flags, cell }: Descriptor): boolean => (flags & PLAIN) !== 0 && cell.address !== 0;

function isLike(model: Descriptor, other: Descriptor): boolean {
  const { shape } = model;
  if (other.dtype !== model.dtype || other.shape.length !== shape.length || !isReady(other)) return false;
  for (let axis = 0; axis < shape.length; axis++) if (other.shape[axis] !== shape[axis]) return false;
  return true;
}

const addressOf = (array: Descriptor): number => (array.use().address + array.offset * ITEMSIZES[array.dtype]) | 0;

/** The result of `remote`, if `a` is a small, plain array and `b` one like it or a number. Else nothing is done. */
export function shortcut(remote: Remote, a: unknown, b: unknown): NDArray | undefined {
  const first = descriptorOf(a);
  if (!first || first.size > MOST_ELEMENTS || !isReady(first)) return undefined;
  const second = descriptorOf(b);
  if (second ? !isLike(first, second) : typeof b !== 'number') return undefined;

  const { dtype, size } = first;
  const { number } = remote;
  const { exports } = core();
  tick();
  const left = addressOf(first);
  const right = second ? addressOf(second) : 0;
  let handle: number;
  try {
    handle = exports.shortcut(number, dtype, size, left, right, second ? 0 : (b as number));
  } catch (cause) {
    throw trapped(cause);
  }
  const address = handle === 0 ? 0 : exports.buffer_address(handle) >>> 0;
  const bytes = size * ITEMSIZES[dtype];
  if (address + bytes + 4 > heapBytes.length) refreshViews();
  if (handle === 0) return undefined;

  const result = new Descriptor(first.shape, first.strides);
  result.dtype = dtype;
  result.flags = first.flags | WRITABLE;
  result.size = size;
  result.ews = 1;
  result.hold(adopt(handle >>> 0, address, bytes));
  currentScope?.add(result);
  trim();
  return wrap(result);
}

/** The reduction `remote` of the whole of `a`, if that is a small, plain array of floats. Else NaN. */
export function reductionShortcut(remote: Remote, a: unknown): number {
  const array = descriptorOf(a);
  if (!array || array.size > MOST_ELEMENTS || !isReady(array)) return NaN;
  const { number } = remote;
  tick();
  try {
    return core().exports.shortcut_reduction(number, array.dtype, array.size, addressOf(array));
  } catch (cause) {
    throw trapped(cause);
  }
}

/** The product of `a` and `b`, if they are small, plain vectors of floats that are alike. Else NaN. */
export function dotShortcut(a: unknown, b: unknown): number {
  const [first, second] = [descriptorOf(a), descriptorOf(b)];
  if (!first || !second || first.shape.length !== 1 || first.size > MOST_ELEMENTS) return NaN;
  if (!isReady(first) || !isLike(first, second)) return NaN;
  tick();
  try {
    return core().exports.shortcut_dot(first.dtype, first.size, addressOf(first), addressOf(second));
  } catch (cause) {
    throw trapped(cause);
  }
}
