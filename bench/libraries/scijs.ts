/** scijs `ndarray` with `ndarray-ops`: plain JS, with no broadcasting, axes or products of its own. */
import ndarray, { type NdArray } from 'ndarray';
import ops from 'ndarray-ops';
import { CHANNEL_SCALE, CHANNEL_SHIFT, CLUSTERS, KMEANS_STEPS, sizeOf, WINDOW } from '../cases/case.ts';
import { bestMatches } from '../cases/job-loops.ts';
import { type Calls, eagerLibrary, type Library } from './library.ts';

const floats = (shape: number[]): NdArray => ndarray(new Float32Array(sizeOf(shape)), shape);
const doubles = (shape: number[]): NdArray => ndarray(new Float64Array(sizeOf(shape)), shape);

/** Makes an array and has `write` fill it. */
function made(result: NdArray, write: (result: NdArray) => unknown): NdArray {
  write(result);
  return result;
}

function stretched(a: NdArray, shape: number[]): NdArray {
  const lead = shape.length - a.shape.length;
  const strides = shape.map((_, axis) => (a.shape[axis - lead] > 1 ? a.stride[axis - lead] : 0));
  return ndarray(a.data, shape, strides, a.offset);
}

function add([a, b]: NdArray[]): () => NdArray {
  const lead = a.shape.length - b.shape.length;
  const shape = a.shape.map((length, axis) => Math.max(length, b.shape[axis - lead] ?? 1));
  const [left, right] = [stretched(a, shape), stretched(b, shape)];
  const allocate = a.dtype === 'float64' ? doubles : floats;
  return () => {
    const result = allocate(shape);
    ops.add(result, left, right);
    return result;
  };
}

function unary(apply: (result: NdArray, a: NdArray) => unknown): (inputs: NdArray[]) => () => NdArray {
  return ([a]) =>
    () =>
      made(floats(a.shape), (result) => apply(result, a));
}

/** Reduces a whole array, a matrix along one axis, or each of many matrices down its columns. */
function reduction(reduce: (lane: NdArray) => number): Calls<NdArray>['sum'] {
  return ([a], { axis }) =>
    () => {
      if (axis === undefined) return reduce(a);
      if (a.shape.length === 3) {
        const [count, , columns] = a.shape;
        const results = floats([count, columns]);
        for (let i = 0; i < count; i++) for (let j = 0; j < columns; j++) results.set(i, j, reduce(a.pick(i, null, j)));
        return results;
      }
      const lanes = axis === 0 ? a.transpose(1, 0) : a;
      const result = floats([lanes.shape[0]]);
      for (let i = 0; i < result.size; i++) result.set(i, reduce(lanes.pick(i, null)));
      return result;
    };
}

function softmax(result: NdArray, a: NdArray): void {
  for (let i = 0; i < a.shape[0]; i++) {
    const [to, from] = [result.pick(i, null), a.pick(i, null)];
    ops.subs(to, from, ops.sup(from));
    ops.expeq(to);
    ops.divseq(to, ops.sum(to));
  }
}

function kmeansStep(points: NdArray, centres: NdArray): NdArray {
  const sums = doubles(centres.shape);
  const gaps = floats([points.shape[1]]);
  const rows = Array.from({ length: CLUSTERS }, (_, centre) => centres.pick(centre, null));
  const counts = rows.map(() => 0);
  for (let i = 0; i < points.shape[0]; i++) {
    const point = points.pick(i, null);
    const distances = rows.map((row) => ops.norm2squared(made(gaps, () => ops.sub(gaps, point, row))));
    const nearest = distances.indexOf(Math.min(...distances));
    ops.addeq(sums.pick(nearest, null), point);
    counts[nearest]++;
  }
  for (const [centre, count] of counts.entries()) ops.divseq(sums.pick(centre, null), count);
  return sums;
}

const calls: Calls<NdArray> = {
  add,
  addInPlace:
    ([a, b]) =>
    () =>
      made(a, () => ops.addeq(a, b)),
  addTransposed: ([a, b]) => add([a, b.transpose(1, 0)]),
  bias: add,
  transpose: ([a], { axes = [] }) => unary(ops.assign)([a.transpose(...axes)]),
  cast: unary(ops.assign),
  sqrt: unary(ops.sqrt),
  exp: unary(ops.exp),
  sum: reduction(ops.sum),
  max: reduction(ops.sup),
  argmax: reduction((lane) => ops.argmax(lane)[0]),
  std: reduction((lane) => Math.sqrt(ops.norm2squared(lane) / lane.size - (ops.sum(lane) / lane.size) ** 2)),
  softmax: unary(softmax),
  chain:
    ([a, b, c]) =>
    () =>
      made(floats(a.shape), (result) => {
        ops.mul(result, a, b);
        ops.addeq(result, c);
        ops.mulseq(result, 2);
        ops.maxseq(result, 0);
      }),
  slice([a]) {
    const [[top, bottom], [left, right]] = WINDOW;
    return () => a.hi(bottom, right).lo(top, left);
  },
  get:
    ([a]) =>
    () => {
      const [rows, columns] = a.shape;
      let total = 0;
      for (let i = 0; i < rows; i++) for (let j = 0; j < columns; j++) total += a.get(i, j);
      return total;
    },
  frame:
    ([frame]) =>
    () =>
      made(floats([3, frame.shape[0], frame.shape[1]]), (planes) => {
        for (let channel = 0; channel < 3; channel++) {
          const plane = planes.pick(channel, null, null);
          ops.muls(plane, frame.pick(null, null, channel), CHANNEL_SCALE[channel]);
          ops.addseq(plane, CHANNEL_SHIFT[channel]);
        }
      }),
  search:
    ([embeddings, query]) =>
    () => {
      const products = floats(query.shape);
      const scores = new Float64Array(embeddings.shape[0]).map((_, i) => {
        const row = embeddings.pick(i, null);
        ops.mul(products, row, query);
        return ops.sum(products) / ops.norm2(row);
      });
      return ndarray(bestMatches(scores));
    },
  kmeans:
    ([points]) =>
    () => {
      let centres = points.hi(CLUSTERS, points.shape[1]);
      for (let step = 0; step < KMEANS_STEPS; step++) centres = kmeansStep(points, centres);
      return centres;
    },
};

export async function start(): Promise<Library> {
  // Holding the last result keeps the compiler from dropping the call that made it.
  const held: NdArray[] = [];
  return eagerLibrary<NdArray>({
    threads: 1,
    calls,
    upload: ({ values, shape }) => ndarray(values, shape),
    read: (a) => made(doubles(a.shape), (copy) => ops.assign(copy, a)).data as Float64Array,
    free(a) {
      held[0] = a;
    },
  });
}
