/** Feeds the parsers in Rust, which ask for one run of bytes at a time. `src/wasm/parsing.rs` is the other end. */

import { during } from '../core/running.js';
import type { NDArray } from '../ndarray.js';
import { copyBytes } from '../runtime/copy.js';
import { expect } from '../runtime/heap.js';
import { Remote } from '../runtime/remote.js';
import { heapBytes } from '../runtime/views.js';
import type { Source } from './source.js';

enum Kind {
  Read,
  Reach,
  Done,
}

type Step =
  | [Kind.Read, [position: number, address: number, length: number, allocated: number]]
  | [Kind.Reach, end: number]
  | [Kind.Done, NDArray | [name: string, value: unknown][]];

const startRead = new Remote<number>('startRead');
const continueRead = new Remote<Step>('continueRead');
const endRead = new Remote<void>('endRead');

/** What to read of a file. Rust checks the values. */
export interface Wanted {
  format?: unknown;
  names?: unknown;
  metadata?: boolean;
}

function start({ format, names, metadata = false }: Wanted, size: number | undefined): number {
  return startRead.call(format, names, size, metadata);
}

/** `fromEntries` defines its properties, so no name reaches the prototype. */
const contentsOf = (result: NDArray | [string, unknown][]): unknown =>
  Array.isArray(result) ? Object.fromEntries(result) : result;

/** Copies as much of `bytes` as the step asks for, and gives the count. */
function supply([, address, length, allocated]: number[], bytes: Uint8Array): number {
  const part = bytes.subarray(0, length);
  copyBytes(heapBytes, part, address);
  expect(allocated);
  return part.length;
}

export function parseBytes(file: Uint8Array, wanted: Wanted): unknown {
  const job = start(wanted, file.length);
  try {
    // A parser asks a file of known length for nothing but reads.
    let step = continueRead.call(job);
    while (step[0] === Kind.Read) step = continueRead.call(job, supply(step[1], file.subarray(step[1][0])));
    return contentsOf(step[1] as NDArray);
  } finally {
    endRead.call(job);
  }
}

/** `check` runs after each wait, and may throw to end the read. */
export async function parseSource(source: Source, wanted: Wanted, check: () => void): Promise<unknown> {
  const job = during('load', () => start(wanted, source.size));
  let [held, heldAt]: [Uint8Array, number] = [new Uint8Array(0), 0];
  let answer: number | undefined;
  try {
    for (;;) {
      const step = during('load', () => continueRead.call(job, answer));
      if (step[0] === Kind.Done) return contentsOf(step[1]);
      if (step[0] === Kind.Reach) {
        answer = await source.reach?.(step[1]);
      } else {
        const [position] = step[1];
        if (position < heldAt || position >= heldAt + held.length)
          [held, heldAt] = [await source.at(position), position];
        answer = supply(step[1], held.subarray(position - heldAt));
      }
      check();
    }
  } finally {
    endRead.call(job);
  }
}
