/** Operations on small, plain arrays, without the frame. `src/wasm/shortcut.rs` is the other end. */

import { DTYPES, type DType, ITEMSIZES } from '../dtypes.js';
import { descriptorOf, type NDArray, wrap } from '../ndarray.js';
import { BOOL, Descriptor, PLAIN, WRITABLE } from './descriptor.js';
import { adopt, tick, trim } from './heap.js';
import { core } from './instance.js';
import { type Remote, trapped } from './remote.js';
import { currentScope } from './scope.js';
import { heapBytes, refreshViews } from './views.js';

/** Above this the frame costs nothing beside the work. */
const MOST_ELEMENTS = 2 ** 15;
/** No reduction takes more as one tile. */
const MOST_REDUCED = 2 ** 17;

const isReady = ({ flags, cell }: Descriptor): boolean => (flags & PLAIN) !== 0 && cell.address !== 0;

function isLike(model: Descriptor, other: Descriptor): boolean {
  if (other.dtype !== model.dtype || other.rank !== model.rank || !isReady(other)) return false;
  for (let own = model.axes, theirs = other.axes; own !== theirs; own = own.next, theirs = theirs.next) {
    if (own.extent !== theirs.extent) return false;
  }
  return true;
}

const addressOf = (array: Descriptor): number => (array.use().address + array.offset * ITEMSIZES[array.dtype]) | 0;

/** Rust's answer, or 0 unless `first` is small and plain, `b` like it or a number, and `out` like it if given. */
function attempt(remote: Remote, first: Descriptor, b: unknown, out: Descriptor | undefined): number {
  if (first.size > MOST_ELEMENTS || !isReady(first)) return 0;
  const second = descriptorOf(b);
  if (second ? !isLike(first, second) : typeof b !== 'number') return 0;
  if (out && !(out.flags & WRITABLE && isLike(first, out))) return 0;

  const { number } = remote;
  const { exports } = core();
  tick();
  const left = addressOf(first);
  const right = second ? addressOf(second) : 0;
  const target = out ? addressOf(out) : 0;
  try {
    return exports.shortcut(number, first.dtype, first.size, left, right, second ? 0 : (b as number), target);
  } catch (cause) {
    throw trapped(cause);
  }
}

/** Has `remote` write to `out`, if all are small, plain arrays that are alike, or `b` a number. Tells whether it did. */
export function shortcutInto(remote: Remote, a: unknown, b: unknown, out: unknown): boolean {
  const first = descriptorOf(a);
  const target = descriptorOf(out);
  return first !== undefined && target !== undefined && attempt(remote, first, b, target) !== 0;
}

/** The result of `remote`, if `a` is a small, plain array and `b` one like it or a number. Else nothing is done. */
export function shortcut(remote: Remote, a: unknown, b: unknown): NDArray | undefined {
  const first = descriptorOf(a);
  if (!first) return undefined;
  const answer = attempt(remote, first, b, undefined);
  return resultLike(first, answer & 1 ? BOOL : first.dtype, answer & ~1);
}

/** A copy of `a`, as `dtype` if there is one, if that is a small, plain array. Else nothing is done. */
export function castShortcut(a: unknown, dtype?: unknown): NDArray | undefined {
  const array = descriptorOf(a);
  if (!array || array.size > MOST_ELEMENTS || !isReady(array)) return undefined;
  const to = dtype === undefined ? array.dtype : DTYPES.indexOf(dtype as DType);
  if (to < 0) return undefined;
  tick();
  let handle: number;
  try {
    handle = core().exports.shortcut_cast(array.dtype, to, array.size, addressOf(array));
  } catch (cause) {
    throw trapped(cause);
  }
  return resultLike(array, to, handle);
}

/** The array over the new buffer of `handle`, in the layout of `first`. A handle of 0 gives none. */
function resultLike(first: Descriptor, dtype: number, handle: number): NDArray | undefined {
  if (handle === 0) {
    // An allocation that failed may have grown the heap too.
    if (heapBytes.length === 0) refreshViews();
    return undefined;
  }
  const { size } = first;
  const address = core().exports.buffer_address(handle) >>> 0;
  const bytes = size * ITEMSIZES[dtype];
  if (address + bytes + 4 > heapBytes.length) refreshViews();

  const owner = adopt(handle >>> 0, address, bytes);
  const result = new Descriptor(owner, dtype, first.axes, first.rank, size, first.flags | WRITABLE, 0);
  currentScope?.add(result);
  trim();
  return wrap(result);
}

/** The reduction `remote` of the whole of `a`, if that is a small, plain array of floats. Else NaN. */
export function reductionShortcut(remote: Remote, a: unknown): number {
  const array = descriptorOf(a);
  if (!array || array.size > MOST_REDUCED || !isReady(array)) return NaN;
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
  if (!first || !second || first.rank !== 1 || first.size > MOST_ELEMENTS) return NaN;
  if (!isReady(first) || !isLike(first, second)) return NaN;
  tick();
  try {
    return core().exports.shortcut_dot(first.dtype, first.size, addressOf(first), addressOf(second));
  } catch (cause) {
    throw trapped(cause);
  }
}
