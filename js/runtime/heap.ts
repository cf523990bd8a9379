/**
 * The life of buffers: freed when disposed, finalized when forgotten, and spilled when a loop forgets them faster
 * than finalizers run. `docs/memory.md` has the model.
 */

import { fault } from '../core/running.js';
import { BLOCK_BYTES } from './element-views.js';
import { core } from './instance.js';
import { PAGE_BYTES } from './load.js';
import { closeSlab, copyOut, type Slab, spilledBytes, takeBack } from './spill.js';
import { heapPages, refreshViews } from './views.js';

const USUAL_BUDGET = 2 ** 27;
/** A long loop that forgets its arrays shrinks the budget to this, so that they are spilled while still in cache. */
const LEAST_BUDGET = 2 ** 24;
/** What a buffer counts for beside its bytes, so that the budget bounds the number of small ones too. */
const OVERHEAD = 4096;
/** The budget has room for this many of any new buffer, so that a few large arrays are never spilled. */
const ROOM_FOR = 4;
/** The budget grows by each byte that comes back, and shrinks by one for so many that are spilled. */
const DECAY = 16;
const NO_BLOCK = (-(2 ** 31) / BLOCK_BYTES) | 0;

/** What all arrays over one buffer hold, and nothing else for long. The finalizer watches it. */
export interface Owner {
  readonly cell: Cell;
}

/** Where a buffer's bytes are. */
export class Cell {
  handle = 0;
  /** 0 unless the bytes are in the heap. */
  address = 0;
  /** The address in blocks, or else so far below 0 that no element's place comes out positive. */
  block = NO_BLOCK;
  readonly bytes: number;
  slab: Slab | undefined = undefined;
  slabOffset = 0;
  /** How many arrays have not disposed it. */
  holders = 0;
  /** How many arrays have lent it out as a typed array. A pinned cell is not in the queue. */
  pins = 0;
  lastUsed = 0;
  queuedAt = 0;
  older: Cell = this;
  newer: Cell = this;
  /** The owner, until it is registered. Most are disposed before that, which saves the cost. */
  unwatched: Owner | undefined = undefined;

  constructor(bytes: number) {
    this.bytes = bytes;
  }
}

/** Both ends of the queue of cells that may be spilled: `newer` is the oldest, and `older` the newest. */
const queue = new Cell(0);
const finalizer = new FinalizationRegistry<Cell>(free);
/** Counts calls. The buffers that the current one has used stay put. */
let clock = 1;
/** When the oldest unwatched cell was queued, or 0. */
let unwatchedSince = 0;
let budget = USUAL_BUDGET;
let buffers = 0;
let liveBytes = 0;
let pinnedBytes = 0;
/** What the cells in the queue count for. */
let charged = 0;

/** Starts a call, or anything else after which earlier operands may move. */
export const tick = (): number => ++clock;
export const now = (): number => clock;

function enqueue(cell: Cell): void {
  cell.queuedAt = clock;
  cell.older = queue.older;
  cell.newer = queue;
  queue.older.newer = cell;
  queue.older = cell;
  charged += cell.bytes + OVERHEAD;
}

function dequeue(cell: Cell): void {
  cell.older.newer = cell.newer;
  cell.newer.older = cell.older;
  cell.older = cell.newer = cell;
  charged -= cell.bytes + OVERHEAD;
}

function watch(cell: Cell): void {
  if (cell.unwatched) finalizer.register(cell.unwatched, cell, cell);
  cell.unwatched = undefined;
}

/** Runs once the current synchronous stretch is over: no finalizer could have run before. */
function watchNewcomers(): void {
  for (let cell = queue.older; cell.queuedAt >= unwatchedSince; cell = cell.older) watch(cell);
  unwatchedSince = 0;
  budget = Math.max(budget, USUAL_BUDGET);
  closeSlab();
}

function moveIn(owner: Owner, handle: number, address: number): void {
  const { cell } = owner;
  cell.handle = handle;
  cell.address = address;
  cell.block = (address / BLOCK_BYTES) | 0;
  cell.lastUsed = clock;
  cell.unwatched = owner;
  enqueue(cell);
  buffers++;
  liveBytes += cell.bytes;
  if (unwatchedSince === 0) {
    unwatchedSince = clock;
    Promise.resolve().then(watchNewcomers);
  }
}

/** Gives a resident cell's room in the heap back. */
function free(cell: Cell): void {
  if (cell.unwatched) cell.unwatched = undefined;
  else finalizer.unregister(cell);
  if (cell.pins > 0) pinnedBytes -= cell.bytes;
  else dequeue(cell);
  core().exports.buffer_release(cell.handle);
  cell.handle = cell.address = cell.pins = 0;
  cell.block = NO_BLOCK;
  buffers--;
  liveBytes -= cell.bytes;
}

/** Takes over a hold that Rust has handed out, on a buffer that is new here. */
export function adopt(handle: number, address: number, bytes: number): Owner {
  const owner = { cell: new Cell(bytes) };
  moveIn(owner, handle, address);
  if (ROOM_FOR * bytes > budget) budget = ROOM_FOR * bytes;
  return owner;
}

/** Lets go of one array's hold. */
export function release(cell: Cell): void {
  if (--cell.holders > 0) return;
  if (cell.address !== 0) {
    free(cell);
  } else {
    takeBack(cell);
    learnItWasWanted(cell);
  }
}

function learnItWasWanted(cell: Cell): void {
  budget = Math.min(budget + cell.bytes + OVERHEAD, 2 * core().maxMemory);
}

/** Keeps a resident cell at its address. */
export function pin(cell: Cell): void {
  if (cell.pins++ > 0) return;
  dequeue(cell);
  watch(cell);
  pinnedBytes += cell.bytes;
}

export function unpin(cell: Cell): void {
  if (--cell.pins > 0) return;
  enqueue(cell);
  pinnedBytes -= cell.bytes;
}

/** Spills the cells that have gone unused for longest, until those left count for at most `target`. */
function spillDownTo(target: number): void {
  // A cell that was used while it waited goes round once more.
  for (let turns = 2 * buffers; turns > 0 && charged > Math.max(target, 0); turns--) {
    const cell = queue.newer;
    if (cell.lastUsed > cell.queuedAt || cell.lastUsed === clock) {
      dequeue(cell);
      enqueue(cell);
    } else if (copyOut(cell)) {
      free(cell);
      budget = Math.max(LEAST_BUDGET, budget - (cell.bytes + OVERHEAD) / DECAY);
    } else {
      return;
    }
  }
}

/** Keeps within the budget, after a call. */
export function trim(): void {
  if (charged <= budget) return;
  // The heap never shrinks, so spilling saves no memory while it is half empty. That allowance fades with the budget.
  const fading = Math.min(1, (budget - LEAST_BUDGET) / (USUAL_BUDGET - LEAST_BUDGET));
  spillDownTo(Math.max(budget, (fading * (heapPages * PAGE_BYTES - pinnedBytes)) / 2));
}

/** Raises the budget for new arrays that will all be wanted, such as those of a file, as for one buffer of `bytes`. */
export function expect(bytes: number): void {
  budget = Math.max(budget, Math.min(ROOM_FOR * bytes, 2 * core().maxMemory));
}

/** Spills after the heap has refused `bytes`, and tells whether another try may succeed. */
export function makeRoom(bytes: number): boolean {
  let immovable = pinnedBytes;
  for (let cell = queue.newer; cell !== queue; cell = cell.newer) immovable += cell.lastUsed === clock ? cell.bytes : 0;
  if (immovable + bytes >= core().maxMemory) return false;
  const before = buffers;
  spillDownTo(charged - Math.max(bytes, charged / 8));
  return buffers < before;
}

/** What an out-of-memory error says about the heap. */
export function heapState(): string {
  const pinned =
    pinnedBytes > liveBytes / 2
      ? `; ${pinnedBytes} of them are pinned by \`data\` or \`strided()\`: dispose those arrays`
      : '';
  return `${liveBytes} bytes are live, in a heap of at most ${core().maxMemory}${pinned}`;
}

/** Brings a spilled buffer back. */
export function pageIn(owner: Owner): void {
  const { cell } = owner;
  const { exports } = core();
  let handle: number;
  do handle = exports.buffer_allocate(cell.bytes) >>> 0;
  while (handle === 0 && makeRoom(cell.bytes));
  if (handle === 0) throw fault('memory', `cannot bring back an array of ${cell.bytes} bytes; ${heapState()}`);
  refreshViews();
  moveIn(owner, handle, exports.buffer_address(handle) >>> 0);
  takeBack(cell);
  learnItWasWanted(cell);
}

/** What {@link memory} reports. */
export interface MemoryUse {
  /** How many buffers are in the heap. Views share their array's. */
  buffers: number;
  /** The bytes of those buffers. */
  liveBytes: number;
  /** The size of the heap, which never shrinks. */
  heapBytes: number;
  /** The bytes that have been moved out of the heap. It falls only after a loop that forgets arrays has ended. */
  spilledBytes: number;
}

export function memoryUse(): MemoryUse {
  return { buffers, liveBytes, heapBytes: core().memory.buffer.byteLength, spilledBytes };
}
