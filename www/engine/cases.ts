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

const MILLION = 1_000_000;
const SIDE = 1000;
const [PRODUCT, POINTS, FEATURES] = [256, 400, 128];

const fused = nd.fuse((a, b, c) => a.multiply(b).add(c).relu());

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
    detail: 'relu(a × b + c)',
    shapes: [[MILLION], [MILLION], [MILLION]],
    ndlane: (a, b, c) => fused(a, b, c),
    loop(out, a, b, c) {
      for (let i = 0; i < out.length; i++) out[i] = Math.max(a[i] * b[i] + c[i], 0);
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
      for (let row = 0; row < SIDE; row++) {
        let sum = 0;
        for (let i = row * SIDE; i < (row + 1) * SIDE; i++) sum += a[i];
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
      for (let row = 0; row < SIDE; row++) {
        for (let column = 0; column < SIDE; column++) out[row * SIDE + column] = a[column * SIDE + row];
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
      out.fill(0);
      for (let row = 0; row < PRODUCT; row++) {
        for (let k = 0; k < PRODUCT; k++) {
          const factor = a[row * PRODUCT + k];
          for (let column = 0; column < PRODUCT; column++)
            out[row * PRODUCT + column] += factor * b[k * PRODUCT + column];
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
      for (let row = 0; row < POINTS; row++) {
        for (let column = 0; column < POINTS; column++) {
          let squares = 0;
          for (let k = 0; k < FEATURES; k++) {
            const gap = a[row * FEATURES + k] - b[column * FEATURES + k];
            squares += gap * gap;
          }
          out[row * POINTS + column] = Math.sqrt(squares);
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
