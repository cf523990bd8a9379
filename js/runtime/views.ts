/** Typed arrays over the whole heap. Growth outdates them, so read them anew after anything that allocates. */

import { coverWithElementViews } from './element-views.js';
import { core } from './instance.js';
import { PAGE_BYTES } from './load.js';

export let heapBytes: Uint8Array = new Uint8Array(0);
export let heapWords: Int32Array = new Int32Array(0);
export let heapDoubles: Float64Array = new Float64Array(0);
export let heapPages = 0;

/** Has the views cover the heap as it is now. */
export function refreshViews(): void {
  const { buffer } = core().memory;
  if (buffer === heapBytes.buffer && buffer.byteLength === heapBytes.length) return;
  coverWithElementViews(buffer);
  heapBytes = new Uint8Array(buffer);
  heapWords = new Int32Array(buffer);
  heapDoubles = new Float64Array(buffer);
  heapPages = buffer.byteLength / PAGE_BYTES;
}
