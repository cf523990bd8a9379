/**
 * Works around a fault of V8's baseline compiler in Node 20. It keeps the address of a `memory.atomic.wait32` as 8 bytes
 * in a slot of 4, and so zeroes the value before it in the frame: mostly the function's last local. A thread that
 * needs that local afterwards may spin for ever. So each wait gets a function of its own, whose last local is spare.
 */

import { withFields } from './fields.ts';

const WAIT = /^( +)\(memory\.atomic\.wait32(?: offset=(\d+))?$/gm;

const waiter = (offset: string): string => ` (func $wait_at_${offset} (param i32 i32 i64) (result i32)
  (local i64)
  (memory.atomic.wait32 offset=${offset} (local.get 0) (local.get 1) (local.get 2))
 )
`;

/** Takes the text that binaryen's `wasm-dis` writes, and gives text for `wasm-as`. */
export function withWaitsApart(text: string): string {
  const offsets = new Set<string>();
  const calling = text.replace(WAIT, (_, indent: string, offset = '0') => {
    offsets.add(offset);
    return `${indent}(call $wait_at_${offset}`;
  });
  return withFields(calling, [...offsets].map(waiter));
}
