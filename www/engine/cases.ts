/** The cases of the page's benchmark, each in ndlane and as the loop that a careful programmer would write. */

import * as nd from 'ndlane';

export interface Case {
  title: string;
  detail: string;
  shapes: number[][];
  ndlane(...inputs: nd.NDArray[]): nd.NDArray;
  /** Writes the same result to `out`. */
  loop(out: Float32Array, ...inputs: Float32Array[]): void;
}

// The loops copy these to local constants, as a bundler turns them into variables that would be read each time.
const MILLION = 1_000_000;
const SIDE = 1000;
const [PRODUCT, POINTS, FEATURES] = [256, 400, 128];

const fused = nd.fuse((a, b, c) => a.multiply(b).add(c).abs());

export const CASES: Case[] = [
  {
    title: 'Add',
    detail: 'a million values',
    shapes: [[MILLION], [MILLION]],
    ndlane: (a, b) => a.add(b),
    loop(out, a, b) {
      for (let i = 0; i < out.length; i++) out[i] = a[i] + b[i];
    },
  },
  {
    title: 'Fused chain',
    detail: '|a × b + c|',
    shapes: [[MILLION], [MILLION], [MILLION]],
    ndlane: (a, b, c) => fused(a, b, c),
    loop(out, a, b, c) {
      for (let i = 0; i < out.length; i++) out[i] = Math.abs(a[i] * b[i] + c[i]);
    },
  },
  {
    title: 'Exponential',
    detail: 'a million values',
    shapes: [[MILLION]],
    ndlane: (a) => a.exp(),
    loop(out, a) {
      for (let i = 0; i < out.length; i++) out[i] = Math.exp(a[i]);
    },
  },
  {
    title: 'Row sums',
    detail: `${SIDE} × ${SIDE}`,
    shapes: [[SIDE, SIDE]],
    ndlane: (a) => a.sum(1),
    loop(out, a) {
      const side = SIDE;
      for (let row = 0; row < side; row++) {
        let sum = 0;
        for (let i = row * side; i < (row + 1) * side; i++) sum += a[i];
        out[row] = sum;
      }
    },
  },
  {
    title: 'Transpose',
    detail: `${SIDE} × ${SIDE}`,
    shapes: [[SIDE, SIDE]],
    ndlane: (a) => a.T.copy(),
    loop(out, a) {
      const side = SIDE;
      for (let row = 0; row < side; row++) {
        for (let column = 0; column < side; column++) out[row * side + column] = a[column * side + row];
      }
    },
  },
  {
    title: 'Matrix product',
    detail: `${PRODUCT} × ${PRODUCT}`,
    shapes: [
      [PRODUCT, PRODUCT],
      [PRODUCT, PRODUCT],
    ],
    ndlane: (a, b) => a.matmul(b),
    loop(out, a, b) {
      const side = PRODUCT;
      out.fill(0);
      for (let row = 0; row < side; row++) {
        for (let k = 0; k < side; k++) {
          const factor = a[row * side + k];
          for (let column = 0; column < side; column++) out[row * side + column] += factor * b[k * side + column];
        }
      }
    },
  },
  {
    title: 'All distances',
    detail: `${POINTS} points of ${FEATURES}`,
    shapes: [
      [POINTS, FEATURES],
      [POINTS, FEATURES],
    ],
    ndlane: (a, b) => nd.cdist(a, b),
    loop(out, a, b) {
      const points = POINTS;
      const features = FEATURES;
      for (let row = 0; row < points; row++) {
        for (let column = 0; column < points; column++) {
          let squares = 0;
          for (let k = 0; k < features; k++) {
            const gap = a[row * features + k] - b[column * features + k];
            squares += gap * gap;
          }
          out[row * points + column] = Math.sqrt(squares);
        }
      }
    },
  },
  {
    title: 'Sort',
    detail: '250,000 values',
    shapes: [[MILLION / 4]],
    ndlane: (a) => a.sort(),
    loop(out, a) {
      out.set(a);
      out.sort();
    },
  },
];
