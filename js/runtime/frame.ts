/** Writes a call's arguments to the frame, and reads its reply. `src/wasm/frame.rs` has the format. */

import { fault } from '../core/running.js';
import { dtypeOfTypedArray } from '../dtypes.js';
import { descriptorOf, type NDArray, wrap } from '../ndarray.js';
import { Axis, END } from './axes.js';
import { Descriptor } from './descriptor.js';
import { adopt, heapState, makeRoom, now, type Owner, tick } from './heap.js';
import { core } from './instance.js';
import { currentScope } from './scope.js';
import { heapDoubles, heapPages, refreshViews } from './views.js';

enum Tag {
  None,
  Bool,
  Number,
  BigInt,
  Array,
  WeakArray,
  Text,
  List,
  Error,
  Other,
}

const HEADER_SLOTS = 2;
const USUAL_SLOTS = 4096;
const MOST_SLOTS = 2 ** 25;
/** Room for any value but a text or a list. */
const VALUE_SLOTS = 80;
const MOST_DEPTH = 4;
const BIGINT_LIMIT = 1n << 126n;

/** The kinds of weak list, as `src/wasm/argument.rs` numbers them. */
export enum WeakKind {
  Bool,
  Integer,
  Float,
}

/** A JavaScript list as an array, which takes the dtype of the operands beside it. */
export class WeakArray {
  readonly array: NDArray;
  readonly kind: WeakKind;

  constructor(array: NDArray, kind: WeakKind) {
    this.array = array;
    this.kind = kind;
  }
}

/** Where the frame starts and ends in `heapDoubles`, and the next slot to write or read. */
let start = 0;
let end = 0;
let at = 0;
/** When the call that is being written began. */
let began = 0;
/** The buffers that the reply may name again. */
const known: (Owner | undefined)[] = [];
let knownCount = 0;

/** Finds the frame at the `address` that Rust has returned. */
function locate(address: number): void {
  start = address >>> 3;
  if (heapDoubles[start] !== heapPages) refreshViews();
  end = start + (heapDoubles[start + 1] | 0);
}

function resize(slots: number): void {
  if (slots > MOST_SLOTS) throw fault('argument', 'an argument is too long');
  let address: number;
  do address = core().exports.frame_resize(slots);
  while (address === 0 && makeRoom(8 * slots));
  if (address === 0) throw fault('memory', `cannot allocate ${8 * slots} bytes for the arguments; ${heapState()}`);
  const written = at - start;
  locate(address);
  at = start + written;
}

function reserve(slots: number): void {
  if (at + slots > end) resize(2 * (at - start + slots));
}

function writeDescriptor(descriptor: Descriptor): void {
  const { handle } = descriptor.use();
  const { rank } = descriptor;
  const slots = heapDoubles;
  const first = at;
  slots[first] = handle;
  slots[first + 1] = descriptor.dtype;
  slots[first + 2] = descriptor.flags;
  slots[first + 3] = descriptor.offset;
  slots[first + 4] = rank;
  for (let axis = descriptor.axes, slot = first + 5; axis !== END; axis = axis.next, slot++) {
    slots[slot] = axis.extent;
    slots[slot + rank] = axis.stride;
  }
  at = first + 5 + 2 * rank;
  known[knownCount++] = descriptor.owner;
}

function writeTagged(tag: Tag, value: number): void {
  heapDoubles[at] = tag;
  heapDoubles[at + 1] = value;
  at += 2;
}

function write(value: unknown, depth: number): void {
  reserve(VALUE_SLOTS);
  const descriptor = descriptorOf(value);
  if (descriptor) {
    heapDoubles[at++] = Tag.Array;
    writeDescriptor(descriptor);
  } else if (value === undefined || value === null) {
    heapDoubles[at++] = Tag.None;
  } else if (typeof value === 'number') {
    writeTagged(Tag.Number, value);
  } else {
    writeRarer(value, depth);
  }
}

/** Reading a user's list may run the user's code, which may have called ndlane and so overwritten the frame. */
function undisturbed<T>(value: T): T {
  if (now() !== began) throw fault('argument', 'an argument used ndlane while it was being read');
  return value;
}

function writeRarer(value: unknown, depth: number): void {
  if (typeof value === 'boolean') {
    writeTagged(Tag.Bool, +value);
  } else if (typeof value === 'string') {
    reserve(2 + value.length);
    writeTagged(Tag.Text, value.length);
    for (let index = 0; index < value.length; index++) heapDoubles[at++] = value.charCodeAt(index);
  } else if (typeof value === 'bigint') {
    if (value >= BIGINT_LIMIT || value <= -BIGINT_LIMIT)
      throw fault('dtype', 'a bigint is out of range for every dtype');
    writeTagged(Tag.BigInt, Number(value >> 32n));
    heapDoubles[at++] = Number(value & 0xffff_ffffn);
  } else if (depth < MOST_DEPTH && (Array.isArray(value) || dtypeOfTypedArray(value))) {
    const list = value as ArrayLike<unknown>;
    const length = undisturbed(list.length >>> 0);
    reserve(2 + length);
    writeTagged(Tag.List, length);
    for (let index = 0; index < length; index++) write(undisturbed(list[index]), depth + 1);
  } else if (undisturbed(value instanceof WeakArray)) {
    const { kind, array } = value as WeakArray;
    writeTagged(Tag.WeakArray, kind);
    writeDescriptor(descriptorOf(array) as Descriptor);
  } else {
    heapDoubles[at++] = Tag.Other;
  }
}

/** Writes the arguments of a call. */
export function writeArguments(args: readonly unknown[]): void {
  began = tick();
  if (end - start !== USUAL_SLOTS) resize(USUAL_SLOTS);
  at = start + HEADER_SLOTS + 1;
  for (let index = 0; index < args.length; index++) write(args[index], 0);
  heapDoubles[start + HEADER_SLOTS] = at - start - HEADER_SLOTS - 1;
}

/** Ends a call, however it went. */
export function forgetArguments(): void {
  while (knownCount > 0) known[--knownCount] = undefined;
}

/** The owner of the buffer of which the reply has handed out a hold. */
function ownerOf(handle: number, mayBeKnown: boolean, address: number, bytes: number): Owner {
  for (let index = mayBeKnown ? knownCount : 0; index-- > 0; ) {
    const owner = known[index];
    if (owner?.cell.handle === handle) {
      core().exports.buffer_release(handle);
      return owner;
    }
  }
  const owner = adopt(handle, address, bytes);
  if (mayBeKnown) known[knownCount++] = owner;
  return owner;
}

function readArray(): NDArray {
  const slots = heapDoubles;
  const first = at;
  const rank = slots[first + 8] | 0;
  at = first + 9 + 2 * rank;
  let axes = END;
  for (let slot = first + 8 + rank; slot > first + 8; slot--) {
    axes = new Axis(slots[slot] | 0, slots[slot + rank] | 0, axes);
  }
  const dtype = slots[first + 4] | 0;
  const flags = slots[first + 5] | 0;
  const offset = slots[first + 6] | 0;
  const size = slots[first + 7] | 0;
  const owner = ownerOf(slots[first] >>> 0, slots[first + 1] !== 0, slots[first + 2] >>> 0, slots[first + 3] | 0);
  const descriptor = new Descriptor(owner, dtype, axes, rank, size, flags, offset);
  currentScope?.add(descriptor);
  return wrap(descriptor);
}

function readText(): string {
  const PIECE = 4096;
  const stop = at + 1 + (heapDoubles[at] | 0);
  let text = '';
  for (at++; at < stop; at += PIECE)
    text += String.fromCharCode(...heapDoubles.subarray(at, Math.min(at + PIECE, stop)));
  at = stop;
  return text;
}

/** The next value of the reply. */
export function read(): unknown {
  switch (heapDoubles[at++]) {
    case Tag.Array:
      return readArray();
    case Tag.Bool:
      return heapDoubles[at++] !== 0;
    case Tag.Number:
      return heapDoubles[at++];
    case Tag.BigInt:
      return (BigInt(heapDoubles[at++]) << 32n) + BigInt(heapDoubles[at++]);
    case Tag.Text:
      return readText();
    case Tag.List:
      return Array.from({ length: heapDoubles[at++] }, read);
    default:
      return undefined;
  }
}

/** Passes over a reply that is the `out` which the caller has already. */
export function skip(): void {
  if (heapDoubles[at] === Tag.Array) core().exports.buffer_release(heapDoubles[at + 1] | 0);
}

export interface Failure {
  /** The place in `ErrorKind`. */
  kind: number;
  /** The number of the argument that was refused, or −1. */
  culprit: number;
  refusedBytes: number;
  operation: string;
  cause: string;
}

/** Opens the reply in the frame at `address`, and reads it if it is a failure. */
export function openReply(address: number): Failure | undefined {
  locate(address);
  at = start + HEADER_SLOTS;
  if (heapDoubles[at] !== Tag.Error) return undefined;
  const [kind, culprit, refusedBytes] = heapDoubles.subarray(at + 1, at + 4);
  at += 4;
  return { kind, culprit, refusedBytes, operation: read() as string, cause: read() as string };
}
