/** The results of a run, as `--json` writes them, and the ratios that follow from them. */

import { type Case, sizeOf } from '../cases/case.ts';
import type { SuiteName } from '../cases/suites.ts';
import type { Absence } from '../contestant/protocol.ts';

export const PEERS = ['numpy-ts', 'tfjs', 'jax-js', 'onnxruntime', 'scijs'];

/** One library at one thread count. */
export interface Lane {
  library: string;
  threads: number;
}

/** Times are in microseconds a call. */
export type Outcome = { status: 'timed'; min: number; median: number; samples: number } | Absence;

export interface Row {
  suite: SuiteName;
  spec: Case;
  /** By the label of the lane. */
  outcomes: Record<string, Outcome>;
  /** How many times faster ndlane is on all threads than on one, by turns in one process. */
  scaling?: number;
}

export interface Footprint {
  /** Gzipped. */
  jsBytes: number;
  wasmBytes: number;
  firstResultMs: number;
  firstResultWithPoolMs: number;
}

export interface Results {
  /** The processor, and the versions of the hosts. */
  machine: string;
  lanes: Lane[];
  rows: Row[];
  footprint?: Footprint;
}

export function labelOf({ library, threads }: Lane): string {
  return threads === 1 ? library : `${library} ×${threads}`;
}

export function median(values: number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function geometricMean(values: number[]): number {
  return Math.exp(values.reduce((total, value) => total + Math.log(value), 0) / values.length);
}

/** A ratio within 10% of 1 is a tie. */
export function verdictOf(speedUp: number): 'won' | 'tied' | 'lost' {
  return speedUp > 1.1 ? 'won' : speedUp < 0.9 ? 'lost' : 'tied';
}

export interface Timing {
  label: string;
  min: number;
  median: number;
}

/** One row's standing. Ratios are of least times, and absent where either side has no right result. */
export interface Standing extends Row {
  /** ndlane on the most threads that ran. */
  ours?: Timing;
  oursAlone?: Timing;
  peer?: Timing;
  numpy?: Timing;
  /** How many times faster ndlane is. "Alone" has both sides on one thread. */
  overPeer?: number;
  overPeerAlone?: number;
  overNumpy?: number;
  overLoop?: number;
  /** ndlane's time as a multiple of the memory copy's. */
  ofCopy?: number;
  ofCopyAlone?: number;
  /** For each element of the largest input. */
  nanosPerElement?: number;
}

export function standingOf(row: Row, lanes: Lane[]): Standing {
  const fastest = (libraries: string[], threads?: number): Timing | undefined =>
    lanes
      .filter((lane) => libraries.includes(lane.library) && lane.threads === (threads ?? lane.threads))
      .flatMap((lane) => {
        const outcome = row.outcomes[labelOf(lane)];
        return outcome?.status === 'timed' ? [{ ...outcome, label: labelOf(lane) }] : [];
      })
      .sort((a, b) => a.min - b.min)[0];
  const ratio = (a?: Timing, b?: Timing): number | undefined => a && b && a.min / b.min;

  const mostThreads = Math.max(...lanes.map(({ threads }) => threads));
  const [ours, oursAlone] = [fastest(['ndlane'], mostThreads), fastest(['ndlane'], 1)];
  const [peer, numpy, copy] = [fastest(PEERS), fastest(['numpy']), fastest(['copy'])];
  return {
    ...row,
    ours,
    oursAlone,
    peer,
    numpy,
    overPeer: ratio(peer, ours),
    overPeerAlone: ratio(fastest(PEERS, 1), oursAlone),
    overNumpy: ratio(numpy, ours),
    overLoop: ratio(fastest(['loop']), ours),
    ofCopy: ratio(ours, copy),
    ofCopyAlone: ratio(oursAlone, copy),
    nanosPerElement: ours && (1000 * ours.min) / Math.max(...row.spec.shapes.map(sizeOf)),
  };
}

/** The standings of each suite that ran. */
export function bySuite({ rows, lanes }: Results): [SuiteName, Standing[]][] {
  return [...new Set(rows.map(({ suite }) => suite))].map((suite) => [
    suite,
    rows.filter((row) => row.suite === suite).map((row) => standingOf(row, lanes)),
  ]);
}
