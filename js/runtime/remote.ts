/** Calls into Rust. */

import { describe, fault } from '../core/running.js';
import { type ErrorCode, NdError } from '../errors.js';
import { descriptorOf, type NDArray } from '../ndarray.js';
import { type Failure, forgetArguments, openReply, read, skip, writeArguments } from './frame.js';
import { heapState, makeRoom, trim } from './heap.js';
import { messageOf } from './host.js';
import { core } from './instance.js';
import { refreshViews } from './views.js';

/** In the order of `ErrorKind`. */
const CODES: readonly ErrorCode[] = ['shape', 'dtype', 'index', 'argument', 'memory', 'format', 'internal'];
/** The call that gives the numbers of the others. */
const FIND = 0;

/** The error for a trap. It also puts the runtime back in order. */
export function trapped(cause: unknown): NdError {
  core().exports.frame_recover();
  refreshViews();
  return fault('internal', `stopped by a fault in ndlane itself: ${messageOf(cause)}`, { cause });
}

function cross(number: number): number {
  const { exports } = core();
  try {
    return exports.frame_call(number);
  } catch (cause) {
    throw trapped(cause);
  }
}

/** A row of the tables in `src/wasm/calls/`, an element-wise operation or a reduction. */
export class Remote<Result = NDArray> {
  readonly name: string;
  /** Whether errors keep the name that Rust has put on them, as those of a traced step do. */
  readonly #namesErrors: boolean;
  #number = FIND;

  constructor(name: string, namesErrors = false) {
    this.name = name;
    this.#namesErrors = namesErrors;
  }

  /** Rust checks every argument. One that may be a list or a typed array of elements goes through `operand` first. */
  call(...args: unknown[]): Result {
    return this.apply(args, false);
  }

  /** For a call whose first argument is `out`, which is returned if the user gave one. */
  into(...args: [out: unknown, ...unknown[]]): Result {
    return this.apply(args, true);
  }

  apply(args: readonly unknown[], startsWithOut: boolean): Result {
    const out = startsWithOut ? (args[0] ?? undefined) : undefined;
    if (out !== undefined && !descriptorOf(out))
      throw fault('argument', `out must be an NDArray, not ${describe(out)}`);
    return this.#perform(this.number, args, out) as Result;
  }

  get number(): number {
    if (this.#number === FIND) this.#number = this.#perform(FIND, [this.name], undefined) as number;
    return this.#number;
  }

  #perform(number: number, args: readonly unknown[], out: unknown): unknown {
    try {
      for (;;) {
        writeArguments(args);
        const failure = openReply(cross(number));
        if (!failure) break;
        // A call that fails has changed nothing, so it can be made again.
        if (failure.refusedBytes === 0 || !makeRoom(failure.refusedBytes)) throw this.#error(failure, args);
      }
      if (out !== undefined) skip();
      const result = out ?? read();
      trim();
      return result;
    } finally {
      forgetArguments();
    }
  }

  #error({ kind, culprit, operation, cause }: Failure, args: readonly unknown[]): NdError {
    const code = CODES[kind];
    const detail = culprit >= 0 ? `, not ${describe(args[culprit])}` : code === 'memory' ? `; ${heapState()}` : '';
    if (this.#namesErrors && operation !== 'ndlane') return new NdError(code, `${operation}: ${cause}${detail}`);
    return fault(code, cause + detail);
  }
}
