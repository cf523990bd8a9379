/** What the benchmark needs from a library. */
import type { Case, Input, Operation } from '../cases/case.ts';
import type { Task } from '../contestant/protocol.ts';

export type Numbers = ArrayLike<number | bigint>;

/** One way to compute a case. */
export interface Idiom {
  /** The timed call: makes the result and frees it. */
  run(): Promise<unknown> | undefined;
  /** Makes the result and copies it out in C order. Only the memory copy has none to check. */
  result?(): Numbers | Promise<Numbers>;
}

export interface Prepared {
  idioms: Idiom[];
  release(): unknown;
}

export interface Library {
  threads: number;
  /** Only for a library whose scaling is reported. */
  limitThreads?(count: number): void;
  prepare(task: Task, inputs: Input[]): Prepared | Promise<Prepared>;
}

/** The library has no way to compute the case. */
export class Unsupported extends Error {}

export type OneOrMore<T> = T | T[];

/** The entry of `table` for the case's operation. */
export function lookUp<T>(table: Partial<Record<Operation, T>>, { operation }: Case): T {
  const entry = table[operation];
  if (!entry) throw new Unsupported(`no ${operation}`);
  return entry;
}

/** For each operation: given the inputs, the call that computes it, or several to choose from. */
export type Calls<T> = Partial<Record<Operation, (inputs: T[], spec: Case) => OneOrMore<() => T | number>>>;

/** A library whose calls compute their result before they return. */
export function eagerLibrary<T extends object>(adapter: {
  threads: number;
  calls: Calls<T>;
  upload(input: Input, spec: Case): T;
  read(array: T): Numbers;
  free(array: T): void;
}): Library {
  const { threads, calls, upload, read, free } = adapter;
  return {
    threads,
    prepare({ spec }, inputs) {
      const bind = lookUp(calls, spec);
      const arrays = inputs.map((input) => upload(input, spec));
      const [target] = arrays;
      const discard = (result: T | number): undefined => {
        if (typeof result !== 'number' && result !== target) free(result);
      };
      const idioms = [bind(arrays, spec)].flat().map((call) => ({
        run: () => discard(call()),
        result() {
          const result = call();
          const values = typeof result === 'number' ? [result] : read(result);
          discard(result);
          return values;
        },
      }));
      return { idioms, release: () => arrays.forEach(free) };
    },
  };
}
