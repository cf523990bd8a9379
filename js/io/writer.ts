/** Has Rust write a file, and hands its parts on straight from the heap. */

import { allocating } from '../core/bytes.js';
import { operand } from '../core/operand.js';
import { isPlainObject } from '../core/options.js';
import { describe, fault } from '../core/running.js';
import { copyBytes } from '../runtime/copy.js';
import { Remote } from '../runtime/remote.js';
import { heapBytes } from '../runtime/views.js';

type Spans = [address: number, length: number][];

const remoteNpy = new Remote<Spans>('writeNpy');
const remoteNpz = new Remote<Spans>('writeNpz');
const remoteSafetensors = new Remote<Spans>('writeSafetensors');
const endWrite = new Remote<void>('endWrite');

/** The keys and the values of an object or a `Map`. */
function columns(value: unknown, name: string): [unknown[], unknown[]] {
  if (value instanceof Map) return [[...value.keys()], [...value.values()]];
  if (!isPlainObject(value)) throw fault('argument', `${name} must be an object or a Map, not ${describe(value)}`);
  return [Object.keys(value), Object.values(value)];
}

function namedOperands(arrays: unknown): [unknown[], unknown[]] {
  const [names, values] = columns(arrays, 'arrays');
  return [names, values.map(operand)];
}

// Each of these leaves a file in the heap, which must go to `withParts` before anything else runs.
export const npy = (a: unknown): Spans => remoteNpy.call(operand(a));
export const npz = (arrays: unknown, compress: unknown): Spans => remoteNpz.call(...namedOperands(arrays), compress);
export const safetensors = (arrays: unknown, metadata: unknown): Spans =>
  remoteSafetensors.call(...namedOperands(arrays), ...columns(metadata ?? {}, 'metadata'));

/** Lends the parts of a file to `use`, which must not call ndlane. */
export function withParts<T>(spans: Spans, use: (parts: Uint8Array[]) => T): T {
  try {
    return use(spans.map(([address, length]) => heapBytes.subarray(address, address + length)));
  } finally {
    endWrite.call();
  }
}

export function joined(spans: Spans): Uint8Array<ArrayBuffer> {
  return withParts(spans, (parts) => {
    const length = parts.reduce((sum, part) => sum + part.length, 0);
    const file = allocating(length, () => new Uint8Array(length));
    let position = 0;
    for (const part of parts) {
      copyBytes(file, part, position);
      position += part.length;
    }
    return file;
  });
}
