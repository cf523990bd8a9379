/** Keeps the bytes of buffers outside the heap, in ordinary `ArrayBuffer`s, which the collector frees even in a loop. */

import { isServer } from './host.js';
import { heapBytes, heapWords } from './views.js';

/** Buffers up to this size share slabs: an `ArrayBuffer` each would cost more than they do. */
const SMALL_BYTES = 1024;
const SLAB_BYTES = 32 * 1024;
/** Chromium maps fresh pages for every `ArrayBuffer` over 960 KiB, and reuses some of those of smaller ones. */
const PIECE_WORDS = (896 * 1024) / 4;
const BYTES_PER_LITTER = 2 ** 22;
const LITTER_LISTS = 4;
const LITTER_BUFFER_BYTES = 4 * BYTES_PER_LITTER;

/** The bytes of a slab that are still wanted. It outlives the slab, to tell how many were forgotten. */
interface Tally {
  bytes: number;
}

export interface Slab {
  /** All but the last have `PIECE_WORDS`. */
  readonly pieces: readonly Int32Array[];
  readonly tally: Tally;
  /** Dies with the slab. Only a full collection frees what a finalizer watches, so it must not watch the bytes. */
  readonly token: object;
}

/** What spilling needs of a buffer. */
export interface Spillable {
  readonly bytes: number;
  address: number;
  slab: Slab | undefined;
  /** Where the bytes start in the slab, in words. */
  slabOffset: number;
}

/** The bytes outside the heap that are neither disposed nor known to be collected. */
export let spilledBytes = 0;
/** The bytes that have ever been spilled. */
export let everSpilled = 0;

const collected = new FinalizationRegistry<Tally>((tally) => {
  spilledBytes -= tally.bytes;
});
let open: Slab | undefined;
let openWords = 0;
const litter = { paidUpTo: 0, latest: undefined as object | undefined };

function slabOf(pieces: Int32Array[]): Slab {
  const slab = { pieces, tally: { bytes: 0 }, token: {} };
  collected.register(slab.token, slab.tally);
  return slab;
}

/**
 * Has a browser collect the spilled bytes in small batches, whose pages it reuses instead of mapping fresh ones.
 * A buffer that is never touched takes no memory, but counts towards the next collection. Lists make one finish sooner.
 */
function nudgeCollector(): void {
  try {
    for (; litter.paidUpTo + BYTES_PER_LITTER <= everSpilled; litter.paidUpTo += BYTES_PER_LITTER) {
      for (let list = 0; list < LITTER_LISTS; list++) litter.latest = new Array(8192);
      litter.latest = new ArrayBuffer(LITTER_BUFFER_BYTES);
    }
  } catch {
    // A host that is short of memory collects of its own accord.
  }
}

/** Lets the slab that is being filled, and the litter, be collected. */
export function closeSlab(): void {
  open = litter.latest = undefined;
}

/** Copies a buffer out of the heap. Returns false if the host has no memory for that either. */
export function copyOut(buffer: Spillable): boolean {
  // A buffer is aligned and padded, so whole words cover it.
  const first = buffer.address / 4;
  const count = Math.ceil(buffer.bytes / 4);
  try {
    if (buffer.bytes > SMALL_BYTES) {
      const words = heapWords.subarray(first, first + count);
      const pieces: Int32Array[] = [];
      for (let at = 0; at < count; at += PIECE_WORDS) pieces.push(new Int32Array(words.subarray(at, at + PIECE_WORDS)));
      buffer.slab = slabOf(pieces);
      buffer.slabOffset = 0;
    } else {
      if (!open || openWords + count > SLAB_BYTES / 4) {
        open = slabOf([new Int32Array(SLAB_BYTES / 4)]);
        openWords = 0;
      }
      const [words] = open.pieces;
      for (let word = 0; word < count; word++) words[openWords + word] = heapWords[first + word];
      buffer.slab = open;
      buffer.slabOffset = openWords;
      openWords += count;
    }
  } catch {
    return false;
  }
  buffer.slab.tally.bytes += buffer.bytes;
  spilledBytes += buffer.bytes;
  everSpilled += buffer.bytes;
  if (!isServer) nudgeCollector();
  return true;
}

/** Lets go of a buffer's spilled bytes, after copying them to its address if it has one. */
export function takeBack(buffer: Spillable): void {
  const { slab, bytes, address } = buffer;
  if (!slab) return;
  for (let at = 0; at < bytes && address !== 0; at += 4 * PIECE_WORDS) {
    const piece = slab.pieces[at / (4 * PIECE_WORDS)].buffer;
    heapBytes.set(new Uint8Array(piece, 4 * buffer.slabOffset, Math.min(bytes - at, 4 * PIECE_WORDS)), address + at);
  }
  slab.tally.bytes -= bytes;
  spilledBytes -= bytes;
  buffer.slab = undefined;
}
