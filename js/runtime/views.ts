/** Typed arrays over the whole heap. Growth outdates them, so read them anew after anything that allocates. */

import { CLASSES, DTYPES, type TypedArray } from '../dtypes.js';
import { core } from './instance.js';
import { PAGE_BYTES } from './load.js';

/** One for each dtype, by its number. */
export let typedViews: readonly TypedArray[] = [];
export let heapBytes: Uint8Array = new Uint8Array(0);
export let heapWords: Int32Array = new Int32Array(0);
export let heapFloats: Float32Array = new Float32Array(0);
export let heapDoubles: Float64Array = new Float64Array(0);
export let heapPages = 0;

/** Has the views cover the heap as it is now. */
export function refreshViews(): void {
  const { buffer } = core().memory;
  if (buffer === heapBytes.buffer && buffer.byteLength === heapBytes.length) return;
  typedViews = CLASSES.map((Typed) => new Typed(buffer));
  heapBytes = typedViews[DTYPES.indexOf('uint8')] as Uint8Array;
  heapWords = typedViews[DTYPES.indexOf('int32')] as Int32Array;
  heapFloats = typedViews[DTYPES.indexOf('float32')] as Float32Array;
  heapDoubles = typedViews[DTYPES.indexOf('float64')] as Float64Array;
  heapPages = buffer.byteLength / PAGE_BYTES;
}
