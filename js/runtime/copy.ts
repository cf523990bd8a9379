/** Copies bytes into the heap and out of it. */

import { heapBytes } from './views.js';

const WORD = 8;
const PIECE = 32 * 1024;
/** Fewer bytes do not repay a second copy. */
const LEAST_RELAYED = 4096;

let relay: Uint8Array | undefined;

/**
 * As `target.set(source, at)`. V8 copies shared memory byte by byte unless both sides are aligned alike, so the others
 * go by way of a small buffer that is aligned as the heap's side is.
 */
export function copyBytes(target: Uint8Array, source: Uint8Array, at = 0): void {
  if (source.length < LEAST_RELAYED || (target.byteOffset + at - source.byteOffset) % WORD === 0) {
    target.set(source, at);
    return;
  }
  const start = (source.buffer === heapBytes.buffer ? source.byteOffset : target.byteOffset + at) % WORD;
  relay ??= new Uint8Array(PIECE + WORD);
  for (let done = 0; done < source.length; done += PIECE) {
    const piece = source.subarray(done, done + PIECE);
    relay.set(piece, start);
    target.set(relay.subarray(start, start + piece.length), at + done);
  }
}
