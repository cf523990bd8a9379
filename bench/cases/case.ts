/** What a benchmark case is: plain data, so that it can be sent to another process. */

export type Operation =
  | 'add'
  | 'addInPlace'
  | 'addTransposed'
  | 'bias'
  | 'transpose'
  | 'cast'
  | 'sqrt'
  | 'exp'
  | 'tanh'
  | 'sum'
  | 'max'
  | 'argmax'
  | 'std'
  | 'softmax'
  | 'layerNorm'
  | 'gelu'
  | 'matmul'
  | 'cdist'
  | 'sort'
  | 'topk'
  | 'chain'
  | 'slice'
  | 'get'
  | 'frame'
  | 'search'
  | 'kmeans';

export type Dtype = 'float32' | 'float64' | 'uint8';
export type Values = Float32Array | Float64Array | Uint8Array;

export const ARRAY_TYPES = { float32: Float32Array, float64: Float64Array, uint8: Uint8Array };

export interface Case {
  name: string;
  operation: Operation;
  /** One shape for each input. */
  shapes: number[][];
  dtype: Dtype;
  /** Float inputs lie in [0, 1), in [-1, 1), or around `CLUSTERS` centres. */
  spread: 'positive' | 'signed' | 'clustered';
  /** The axis of a reduction, or the channel axis of a bias. A reduction without one takes all. */
  axis?: number;
  /** The permutation of a transposed copy. */
  axes?: number[];
  /** Does so little for each byte that a memory copy is the time to reach. */
  memoryBound?: boolean;
  /** Reported, but left out of the means. */
  aside?: boolean;
}

export interface Input {
  shape: number[];
  dtype: Dtype;
  values: Values;
}

/** The window that `slice` takes, as `[start, stop]` for each axis. */
export const WINDOW: [[number, number], [number, number]] = [
  [100, 900],
  [200, 800],
];
/** How many matches `search` returns, and how many values `topk` does. */
export const MATCHES = 10;
/** What `layerNorm` adds to the variance. */
export const EPSILON = 1e-5;
/** `kmeans` starts from the first `CLUSTERS` points and takes `KMEANS_STEPS` steps. */
export const CLUSTERS = 16;
export const KMEANS_STEPS = 5;
/** `frame` computes `(byte / 255 - mean) / std` for each colour, with ImageNet's statistics. */
export const CHANNEL_MEAN = [0.485, 0.456, 0.406];
export const CHANNEL_STD = [0.229, 0.224, 0.225];
/** The same as `byte * scale + shift`, which saves the peers a pass. */
export const CHANNEL_SCALE = CHANNEL_STD.map((std) => 1 / (255 * std));
export const CHANNEL_SHIFT = CHANNEL_STD.map((std, channel) => -CHANNEL_MEAN[channel] / std);

export function sizeOf(shape: readonly number[]): number {
  return shape.reduce((size, length) => size * length, 1);
}

/** Builds a case, and names it after its title and its distinct shapes. */
export function define(title: string, operation: Operation, shapes: number[][], options: Partial<Case> = {}): Case {
  const distinct = new Set(shapes.map((shape) => `[${shape.join(',')}]`));
  const name = [title, ...distinct].join(' ');
  return { name, operation, shapes, dtype: 'float32', spread: 'positive', ...options };
}
