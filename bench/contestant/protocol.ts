/** What the driver asks of a contestant. `libraries/native_numpy.py` answers all but `scale` too. */
import type { Case } from '../cases/case.ts';

/** A case, with its inputs and right answer in files of raw little-endian values. */
export interface Task {
  spec: Case;
  inputFiles: string[];
  expectedFile: string;
  tolerance: number;
  /** The bytes that the operation must read and write. */
  movedBytes: number;
}

export interface Absence {
  status: 'missing' | 'wrong' | 'failed';
  note: string;
}

export interface Requests {
  /** Loads the library. Answers with the number of threads that really run. */
  start(options: { library: string; threads: number }): Promise<{ threads: number }>;
  /** Checks each idiom's result, warms the right ones up, and keeps the fastest. */
  prepare(options: { task: Task; warmMs: number }): Promise<{ status: 'ready' } | Absence>;
  /** Answers with samples, each in microseconds a call. */
  time(options: { sliceMs: number }): Promise<number[]>;
  /** Answers with how many times faster all threads are than one, for each pair of neighbouring slices. */
  scale(options: { pairs: number; sliceMs: number }): Promise<number[]>;
  release(options: object): Promise<null>;
}

export interface Request {
  method: keyof Requests;
  options: unknown;
}

export type Reply = { value: unknown } | { error: string };
