/** jax-js on its wasm device. It is lazy, and an operation consumes each argument that lacks `.ref`. */
import type * as Jax from '@jax-js/jax';
import {
  type Case,
  CHANNEL_SCALE,
  CHANNEL_SHIFT,
  CLUSTERS,
  EPSILON,
  type Input,
  KMEANS_STEPS,
  MATCHES,
  type Operation,
  WINDOW,
} from '../cases/case.ts';
import { type Library, lookUp, type OneOrMore, Unsupported } from './library.ts';

type Program = (inputs: Jax.Array[], spec: Case) => Jax.Array;

function programs({ numpy: np, nn, lax }: typeof Jax): Partial<Record<Operation, OneOrMore<Program>>> {
  const add: Program = ([a, b]) => a.add(b);
  const squaredNorms = (rows: Jax.Array): Jax.Array => np.square(rows).sum(1);
  const perChannel = (values: number[]): Jax.Array => np.array(values).reshape([3, 1, 1]);

  function kmeansStep(points: Jax.Array, centres: Jax.Array): Jax.Array {
    const products = np.matmul(points.ref, centres.ref.transpose());
    const labels = np.argmin(squaredNorms(centres).sub(products.mul(2)), 1);
    const members = nn.oneHot(labels, CLUSTERS).transpose();
    return np.matmul(members.ref, points).div(members.sum(1, { keepdims: true }));
  }

  return {
    add,
    addInPlace: add,
    addTransposed: ([a, b]) => a.add(b.transpose()),
    bias: add,
    transpose: ([a], { axes }) => a.transpose(axes),
    sqrt: ([a]) => np.sqrt(a),
    exp: ([a]) => np.exp(a),
    tanh: ([a]) => np.tanh(a),
    sum: ([a], { axis }) => a.sum(axis),
    max: ([a], { axis }) => a.max(axis),
    argmax: ([a], { axis }) => np.argmax(a, axis),
    std: ([a], { axis }) => np.std(a, axis),
    softmax: ([a]) => nn.softmax(a),
    layerNorm: ([x, scale, bias]) => nn.standardize(x, -1, { epsilon: EPSILON }).mul(scale).add(bias),
    gelu: ([a]) => nn.gelu(a, { approximate: false }),
    topk: ([a]) => {
      const [values, indices] = lax.topK(a, MATCHES);
      indices.dispose();
      return values;
    },
    matmul: ([a, b]) => np.matmul(a, b),
    cdist: [
      ([a, b]) => np.sqrt(np.square(np.expandDims(a, 1).sub(b)).sum(2)),
      ([a, b]) => {
        const products = np.matmul(a.ref, b.ref.transpose()).mul(-2);
        const partial = products.add(squaredNorms(a).reshape([-1, 1]));
        return np.sqrt(nn.relu(partial.add(squaredNorms(b))));
      },
    ],
    sort: ([a]) => np.sort(a),
    chain: ([a, b, c]) => nn.relu(a.mul(b).add(c).mul(2)),
    slice: ([a]) => a.slice(...WINDOW),
    frame: ([frame]) => {
      const planes = frame.slice([], [], [0, 3]).transpose([2, 0, 1]).astype(np.float32);
      return planes.mul(perChannel(CHANNEL_SCALE)).add(perChannel(CHANNEL_SHIFT));
    },
    search: ([embeddings, query]) => {
      const scores = np.matmul(embeddings.ref, query).div(np.sqrt(squaredNorms(embeddings)));
      return lax.topK(scores, MATCHES)[1];
    },
    kmeans: ([points]) => {
      let centres = points.ref.slice([0, CLUSTERS]);
      for (let step = 0; step < KMEANS_STEPS; step++) centres = kmeansStep(points.ref, centres);
      return centres;
    },
  };
}

/** jax-js reads these globals as it loads, and has no other way to choose its threads. */
function setUpGlobals(threads: number): void {
  if (threads === 1) Object.assign(globalThis, { Worker: undefined });
  Object.defineProperty(globalThis, 'navigator', { value: { hardwareConcurrency: threads } });
  // It names this class on the way to `float64`, and Node 20 lacks it.
  if (!('Float16Array' in globalThis)) Object.assign(globalThis, { Float16Array: class {} });
}

export async function start(threads: number): Promise<Library> {
  setUpGlobals(threads);
  const jax = await import('@jax-js/jax');
  await jax.init('wasm');
  jax.defaultDevice('wasm');
  const table = programs(jax);

  function upload({ values, shape, dtype }: Input): Jax.Array {
    // It has no `uint8`, so pixels are `int32`. Widening them is not timed.
    if (dtype === 'uint8') return jax.numpy.array(Int32Array.from(values), { shape });
    return jax.numpy.array(values as Float32Array<ArrayBuffer>, { shape, dtype: jax.numpy[dtype] });
  }

  return {
    threads,
    prepare({ spec }, inputs) {
      if (spec.operation === 'cast') throw new Unsupported('no uint8');
      const compiled = [lookUp(table, spec)]
        .flat()
        .map((program) => jax.jit((arrays: Jax.Array[]) => program(arrays, spec)));
      const arrays = inputs.map(upload);
      const idioms = compiled.map((call) => ({
        run: async () => (await call(arrays.map((array) => array.ref)).blockUntilReady()).dispose(),
        result: () => call(arrays.map((array) => array.ref)).data(),
      }));
      return {
        idioms,
        release() {
          for (const held of [...arrays, ...compiled]) held.dispose();
        },
      };
    },
  };
}
