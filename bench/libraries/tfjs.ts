/** TensorFlow.js on its wasm backend, which has threads only in a browser. */
import * as wasm from '@tensorflow/tfjs-backend-wasm';
import * as tf from '@tensorflow/tfjs-core';
import {
  type Case,
  CHANNEL_SCALE,
  CHANNEL_SHIFT,
  CLUSTERS,
  EPSILON,
  type Input,
  KMEANS_STEPS,
  MATCHES,
  WINDOW,
} from '../cases/case.ts';
import { type Calls, eagerLibrary, type Library, Unsupported } from './library.ts';

const tidy = (compute: () => tf.Tensor) => (): tf.Tensor => tf.tidy(compute);
const squaredNorms = (rows: tf.Tensor): tf.Tensor => tf.sum(tf.square(rows), 1);
const matvec = (a: tf.Tensor, x: tf.Tensor): tf.Tensor => tf.matMul(a, tf.reshape(x, [-1, 1]));

function kmeansStep(points: tf.Tensor, centres: tf.Tensor): tf.Tensor {
  const products = tf.matMul(points, tf.transpose(tf.mul(centres, -2)));
  const labels = tf.argMin(tf.add(products, squaredNorms(centres)), 1);
  const members = tf.transpose(tf.cast(tf.oneHot(labels, CLUSTERS), 'float32'));
  return tf.div(tf.matMul(members, points), tf.sum(members, 1, true));
}

const calls: Calls<tf.Tensor> = {
  add:
    ([a, b]) =>
    () =>
      tf.add(a, b),
  addInPlace:
    ([a, b]) =>
    () =>
      tf.add(a, b),
  addTransposed: ([a, b]) => tidy(() => tf.add(a, tf.transpose(b))),
  bias:
    ([x, bias]) =>
    () =>
      tf.add(x, bias),
  transpose:
    ([a], { axes }) =>
    () =>
      tf.transpose(a, axes),
  sqrt:
    ([a]) =>
    () =>
      tf.sqrt(a),
  exp:
    ([a]) =>
    () =>
      tf.exp(a),
  tanh:
    ([a]) =>
    () =>
      tf.tanh(a),
  sum:
    ([a], { axis }) =>
    () =>
      tf.sum(a, axis),
  max:
    ([a], { axis }) =>
    () =>
      tf.max(a, axis),
  argmax:
    ([a], { axis }) =>
    () =>
      tf.argMax(a, axis),
  std: ([a], { axis }) => tidy(() => tf.sqrt(tf.moments(a, axis).variance)),
  softmax:
    ([a]) =>
    () =>
      tf.softmax(a),
  layerNorm: ([x, scale, bias]) =>
    tidy(() => {
      const { mean, variance } = tf.moments(x, 1, true);
      return tf.add(tf.mul(tf.mul(tf.sub(x, mean), tf.rsqrt(tf.add(variance, EPSILON))), scale), bias);
    }),
  gelu: ([a]) => tidy(() => tf.mul(tf.mul(a, 0.5), tf.add(tf.erf(tf.mul(a, Math.SQRT1_2)), 1))),
  topk: ([a]) => tidy(() => tf.topk(a, MATCHES).values),
  matmul: ([a, b]) => (b.rank === 1 ? tidy(() => matvec(a, b)) : () => tf.matMul(a, b)),
  // `matMul` leaves XNNPACK when it is asked to transpose, so the transposes here are copies.
  cdist: ([a, b]) =>
    tidy(() => {
      const products = tf.matMul(tf.mul(a, -2), tf.transpose(b));
      const partial = tf.add(products, tf.expandDims(squaredNorms(a), 1));
      return tf.sqrt(tf.relu(tf.add(partial, squaredNorms(b))));
    }),
  sort: ([a]) => tidy(() => tf.neg(tf.topk(tf.neg(a), a.shape[a.rank - 1]).values)),
  chain: ([a, b, c]) => tidy(() => tf.relu(tf.mul(tf.add(tf.mul(a, b), c), 2))),
  slice([a]) {
    const starts = WINDOW.map(([start]) => start);
    const lengths = WINDOW.map(([start, stop]) => stop - start);
    return () => tf.slice(a, starts, lengths);
  },
  get([a]) {
    const buffer = a.bufferSync();
    return () => {
      const [rows, columns] = buffer.shape as [number, number];
      let total = 0;
      for (let i = 0; i < rows; i++) for (let j = 0; j < columns; j++) total += buffer.get(i, j);
      return total;
    };
  },
  frame: ([frame]) =>
    tidy(() => {
      const planes = tf.cast(tf.slice(tf.transpose(frame, [2, 0, 1]), 0, 3), 'float32');
      const scaled = tf.mul(planes, tf.tensor(CHANNEL_SCALE, [3, 1, 1]));
      return tf.add(scaled, tf.tensor(CHANNEL_SHIFT, [3, 1, 1]));
    }),
  search: ([embeddings, query]) =>
    tidy(() => {
      const dots = tf.reshape(matvec(embeddings, query), [-1]);
      return tf.topk(tf.div(dots, tf.sqrt(squaredNorms(embeddings))), MATCHES).indices;
    }),
  kmeans: ([points]) =>
    tidy(() => {
      let centres = tf.slice(points, 0, CLUSTERS);
      for (let step = 0; step < KMEANS_STEPS; step++) centres = kmeansStep(points, centres);
      return centres;
    }),
};

function upload({ values, shape, dtype }: Input, { operation }: Case): tf.Tensor {
  // Pixels are `int32` here, as `tf.browser.fromPixels` makes them. Widening them is not timed.
  if (operation === 'frame') return tf.tensor(Int32Array.from(values), shape, 'int32');
  if (!(values instanceof Float32Array)) throw new Unsupported(`no ${dtype}`);
  return tf.tensor(values, shape);
}

export async function start(threads: number): Promise<Library> {
  tf.enableProdMode();
  if (typeof document !== 'undefined') {
    wasm.setWasmPaths('/bench/node_modules/@tensorflow/tfjs-backend-wasm/dist/');
    // It uses at most half of the cores that it is told of.
    Object.defineProperty(navigator, 'hardwareConcurrency', { value: 2 * threads });
    if (threads === 1) tf.env().set('WASM_HAS_MULTITHREAD_SUPPORT', false);
  }
  wasm.setThreadsCount(threads);
  if (!(await tf.setBackend('wasm'))) throw new Error('the wasm backend did not start');
  return eagerLibrary<tf.Tensor>({
    threads: wasm.getThreadsCount(),
    calls,
    upload,
    read: (tensor) => tensor.dataSync().slice(),
    free: (tensor) => tensor.dispose(),
  });
}
