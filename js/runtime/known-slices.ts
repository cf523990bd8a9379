/** Remembers what Rust has made of a slice in NumPy's syntax, as a loop gives it the same text again and again. */

import { descriptorOf, type NDArray } from '../ndarray.js';
import { type Axis, END } from './axes.js';
import { viewOf } from './plain-views.js';
import type { Remote } from './remote.js';

/** A power of two. A slice takes the slot that its hash names: a `Map` would slow down texts that are always new. */
const SLOTS = 256;

/** What `text` selects from any array that has the axes `from`. */
interface Known {
  text: string;
  from: Axis;
  axes: Axis;
  shift: number;
}

const known = new Array<Known | undefined>(SLOTS);

function areEqual(own: Axis, theirs: Axis): boolean {
  for (; own !== END && own.extent === theirs.extent && own.stride === theirs.stride; own = own.next) {
    if (theirs === END) return false;
    theirs = theirs.next;
  }
  return own === theirs;
}

/** The view that `text` selects from `a`. Unless that is known, `slice` makes it. */
export function sliceByText(a: unknown, text: string, slice: Remote): NDArray {
  const base = descriptorOf(a);
  if (!base) return slice.call(a, [text]);
  // The remainder by an odd number tells round sizes apart.
  let slot = base.size % (SLOTS - 1);
  for (let place = 0; place < text.length; place++) slot = (31 * slot + text.charCodeAt(place)) & (SLOTS - 1);
  const last = known[slot];
  const recalled =
    last?.text === text && areEqual(base.axes, last.from) && viewOf(base, last.axes, base.offset + last.shift);
  if (recalled) return recalled;
  const view = slice.call(a, [text]);
  const selected = descriptorOf(view);
  if (selected?.size) {
    known[slot] = { text, from: base.axes, axes: selected.axes, shift: selected.offset - base.offset };
  }
  return view;
}
