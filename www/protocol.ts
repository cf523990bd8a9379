/** What passes between the page and the worker that runs ndlane. */

import type { DType, Stats } from 'ndlane';
import type { SampleName } from './catalogue.ts';

export type Source = File | SampleName;
/** The worker holds the arrays of each. */
export type Side = 'input' | 'result';

/** The names of the arrays that a side holds; if it has none, its value as text. */
export interface Contents {
  names: string[];
  text?: string;
}

export interface Description {
  shape: readonly number[];
  strides: readonly number[];
  dtype: DType;
  nbytes: number;
  layout: string;
  stats: Stats;
  /** Counts in equal bins from `stats.min` to `stats.max`. */
  histogram: number[];
  text: string;
}

/** A 2-D slice of an array that has two axes or more. */
export interface Plane {
  rows: number;
  columns: number;
  /** The axis that holds red, green and blue, if the slice is shown in colour. */
  colours: number | undefined;
  /** Where each other axis is cut. */
  indices: number[];
}

export interface Picture {
  image: ImageData;
  /** The values at the ends of a heatmap's scale. */
  range?: [number, number];
  /** Whether rows or columns were skipped to keep the image small. */
  isThinned: boolean;
}

/** One case of the benchmark. The first contestant is the plain loop. */
export interface Race {
  title: string;
  detail: string;
  times: { contestant: string; ms: number }[];
}

export interface Progress {
  label: string;
  /** From 0 to 1, if it is known. */
  done?: number;
  race?: Race;
}

export interface Request {
  id: number;
  name: string;
  args: unknown[];
}

export type Answer = { id: number } & ({ value: unknown } | { error: string } | { progress: Progress });
