/** numpy-ts ignores `out`, and is fastest when every result and temporary is disposed. */
import * as np from 'numpy-ts';
import {
  CHANNEL_SCALE,
  CHANNEL_SHIFT,
  CLUSTERS,
  EPSILON,
  type Input,
  KMEANS_STEPS,
  MATCHES,
  WINDOW,
} from '../cases/case.ts';
import { type Calls, eagerLibrary, type Library } from './library.ts';

type NDArray = np.NDArray;
/** Marks an array as a temporary. Its argument is loose because reductions are typed as unions. */
type Temporary = (array: unknown) => NDArray;

/** A call that disposes its temporaries. */
function tidy(compute: (t: Temporary) => unknown): () => NDArray {
  return () => {
    const temporaries: NDArray[] = [];
    const result = compute((array) => {
      temporaries.push(array as NDArray);
      return array as NDArray;
    });
    for (const array of temporaries) array.dispose();
    return result as NDArray;
  };
}

function upload({ values, shape, dtype }: Input): NDArray {
  const array = np.zeros(shape, dtype);
  (array.data as Float64Array).set(values);
  return array;
}

function perChannel(values: number[]): NDArray {
  return upload({ values: Float32Array.from(values), shape: [3, 1, 1], dtype: 'float32' });
}

function squaredNorms(t: Temporary, rows: NDArray): NDArray {
  return t(np.sum(t(np.square(rows)), 1));
}

function kmeansStep(t: Temporary, points: NDArray, centres: NDArray): NDArray {
  const products = t(np.matmul(points, t(np.multiply(t(centres.T), -2))));
  const labels = t(np.argmin(t(np.add(products, squaredNorms(t, centres))), 1));
  const identity = t(np.eye(CLUSTERS, CLUSTERS, 0, 'float32'));
  const members = t(np.take(identity, Array.from(labels.data as Int32Array), 0));
  return np.divide(t(np.matmul(t(members.T), points)), t(t(np.sum(members, 0)).reshape(-1, 1)));
}

const calls: Calls<NDArray> = {
  add:
    ([a, b]) =>
    () =>
      np.add(a, b),
  addInPlace:
    ([a, b]) =>
    () =>
      np.add(a, b),
  addTransposed: ([a, b]) => tidy((t) => np.add(a, t(b.T))),
  bias:
    ([x, bias]) =>
    () =>
      np.add(x, bias),
  transpose: ([a], { axes }) => tidy((t) => np.ascontiguousarray(t(np.transpose(a, axes)))),
  cast:
    ([a]) =>
    () =>
      a.astype('float32'),
  sqrt:
    ([a]) =>
    () =>
      np.sqrt(a),
  exp:
    ([a]) =>
    () =>
      np.exp(a),
  tanh:
    ([a]) =>
    () =>
      np.tanh(a),
  sum:
    ([a], { axis }) =>
    () =>
      np.sum(a, axis) as NDArray | number,
  max:
    ([a], { axis }) =>
    () =>
      np.max(a, axis) as NDArray | number,
  argmax:
    ([a], { axis }) =>
    () =>
      np.argmax(a, axis) as NDArray,
  std:
    ([a], { axis }) =>
    () =>
      np.std(a, axis) as NDArray,
  layerNorm: ([x, scale, bias]) =>
    tidy((t) => {
      const centred = t(np.subtract(x, t(np.mean(x, 1, true))));
      const spread = t(np.sqrt(t(np.add(t(np.mean(t(np.square(centred)), 1, true)), EPSILON))));
      return np.add(t(np.multiply(t(np.divide(centred, spread)), scale)), bias);
    }),
  topk: ([a]) =>
    tidy((t) => t(np.flip(t(np.sort(t(t(np.partition(a, a.size - MATCHES)).slice(`-${MATCHES}:`)))))).copy()),
  softmax: ([a]) =>
    tidy((t) => {
      const powers = t(np.exp(t(np.subtract(a, t(np.max(a, 1, true))))));
      return np.divide(powers, t(np.sum(powers, 1, true)));
    }),
  matmul:
    ([a, b]) =>
    () =>
      np.matmul(a, b),
  cdist: ([a, b]) =>
    tidy((t) => {
      const products = t(np.matmul(t(np.multiply(a, -2)), t(b.T)));
      const partial = t(np.add(products, t(squaredNorms(t, a).reshape(-1, 1))));
      return np.sqrt(t(np.maximum(t(np.add(partial, squaredNorms(t, b))), 0)));
    }),
  sort:
    ([a]) =>
    () =>
      np.sort(a),
  chain: ([a, b, c]) => tidy((t) => np.maximum(t(np.multiply(t(np.add(t(np.multiply(a, b)), c)), 2)), 0)),
  slice([a]) {
    const [rows, columns] = WINDOW.map((range) => range.join(':'));
    return () => a.slice(rows, columns);
  },
  get:
    ([a]) =>
    () => {
      const [rows, columns] = a.shape;
      let total = 0;
      for (let i = 0; i < rows; i++) for (let j = 0; j < columns; j++) total += a.get([i, j]) as number;
      return total;
    },
  frame([frame]) {
    const [scale, shift] = [perChannel(CHANNEL_SCALE), perChannel(CHANNEL_SHIFT)];
    return tidy((t) => {
      const planes = t(np.ascontiguousarray(t(t(frame.slice(':', ':', ':3')).transpose([2, 0, 1]))));
      return np.add(t(np.multiply(t(planes.astype('float32')), scale)), shift);
    });
  },
  search: ([embeddings, query]) =>
    [
      (t: Temporary) => t(np.sqrt(squaredNorms(t, embeddings))),
      (t: Temporary) => t(np.sqrt(t(np.vecdot(embeddings, embeddings)))),
    ].map((norms) =>
      tidy((t) => {
        const scores = t(np.divide(t(np.matmul(embeddings, query)), norms(t)));
        return t(t(np.argsort(t(np.negative(scores)))).slice(`:${MATCHES}`)).copy();
      }),
    ),
  kmeans: ([points]) =>
    tidy((t) => {
      let centres: NDArray = points.slice(`:${CLUSTERS}`);
      for (let step = 0; step < KMEANS_STEPS; step++) centres = kmeansStep(t, points, t(centres));
      return centres;
    }),
};

export async function start(): Promise<Library> {
  // When its default heap of 256 MiB is full, it falls back to slow JS.
  np.configureWasm({ maxMemory: 2 ** 30 });
  return eagerLibrary<NDArray>({
    threads: 1,
    calls,
    upload,
    read,
    free: (array) => array.dispose(),
  });
}

function read(array: NDArray): Float64Array {
  const flat = np.flatten(array);
  const values = Float64Array.from(flat.data as Float64Array, Number);
  flat.dispose();
  return values;
}
