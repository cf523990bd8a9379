import * as nd from 'ndlane';
import { normaliseFrame } from '../../examples/frame/frame.ts';
import { kmeans } from '../../examples/kmeans/kmeans.ts';
import { search } from '../../examples/search/search.ts';
import { CLUSTERS, KMEANS_STEPS, MATCHES, WINDOW } from '../cases/case.ts';
import { type Calls, eagerLibrary, type Library } from './library.ts';

/** Passes a view to `use`, and disposes it. */
function withView(view: nd.NDArray, use: (view: nd.NDArray) => nd.NDArray): nd.NDArray {
  const result = use(view);
  view.dispose();
  return result;
}

const calls: Calls<nd.NDArray> = {
  add:
    ([a, b]) =>
    () =>
      a.add(b),
  addInPlace:
    ([a, b]) =>
    () =>
      a.addi(b),
  addTransposed:
    ([a, b]) =>
    () =>
      withView(b.T, (view) => a.add(view)),
  bias:
    ([x, bias], { axis }) =>
    () =>
      nd.biasAdd(x, bias, { format: axis === 1 ? 'NCHW' : 'NHWC' }),
  transpose:
    ([a], { axes }) =>
    () =>
      withView(a.transpose(axes), (view) => view.copy()),
  cast:
    ([a]) =>
    () =>
      a.astype('float32'),
  sqrt:
    ([a]) =>
    () =>
      a.sqrt(),
  exp:
    ([a]) =>
    () =>
      a.exp(),
  tanh:
    ([a]) =>
    () =>
      a.tanh(),
  sum: ([a], { axis }) => (axis === undefined ? () => Number(a.sum()) : () => a.sum(axis)),
  max: ([a], { axis }) => (axis === undefined ? () => Number(a.max()) : () => a.max(axis)),
  argmax:
    ([a], { axis = 0 }) =>
    () =>
      a.argmax(axis),
  std:
    ([a], { axis = 0 }) =>
    () =>
      a.std(axis),
  softmax:
    ([a]) =>
    () =>
      a.softmax(),
  layerNorm:
    ([x, scale, bias]) =>
    () =>
      x.layerNorm({ scale, bias }),
  gelu:
    ([a]) =>
    () =>
      a.gelu(),
  topk:
    ([a]) =>
    () => {
      const { values, indices } = a.topk(MATCHES);
      indices.dispose();
      return values;
    },
  matmul:
    ([a, b]) =>
    () =>
      a.matmul(b),
  cdist:
    ([a, b]) =>
    () =>
      nd.cdist(a, b),
  sort:
    ([a]) =>
    () =>
      a.sort(),
  chain([a, b, c]) {
    const chain = nd.fuse((x, y, z) => x.multiply(y).add(z).multiply(2).relu());
    return () => chain(a, b, c);
  },
  slice:
    ([a]) =>
    () =>
      a.slice(WINDOW[0], WINDOW[1]),
  get:
    ([a]) =>
    () => {
      const [rows, columns] = a.shape;
      let total = 0;
      for (let i = 0; i < rows; i++) for (let j = 0; j < columns; j++) total += a.get(i, j) as number;
      return total;
    },
  frame:
    ([frame]) =>
    () =>
      normaliseFrame(frame),
  search:
    ([embeddings, query]) =>
    () =>
      nd.scope(() => search(embeddings, query, MATCHES).indices),
  kmeans:
    ([points]) =>
    () =>
      nd.scope(() => kmeans(points, CLUSTERS, KMEANS_STEPS).centres),
};

export async function start(threads: number): Promise<Library> {
  const info = await nd.init({ threads });
  const library = eagerLibrary<nd.NDArray>({
    threads: info.threads,
    calls,
    upload: ({ values, shape }) => nd.array(values, { shape }),
    read: (array) => array.toTypedArray(),
    free: (array) => array.dispose(),
  });
  return { ...library, limitThreads: nd.setThreads };
}
