/** The right answer to every case, from plain `float64` loops, flat and in C order. */
import { type Case, EPSILON, type Input, MATCHES, type Operation, sizeOf, WINDOW } from './case.ts';
import { frameLoop, kmeansLoop, searchLoop } from './job-loops.ts';

function stridesOf(shape: number[]): number[] {
  return shape.map((_, axis) => sizeOf(shape.slice(axis + 1)));
}

function gather({ values }: Input, shape: number[], strides: number[], start = 0): Float64Array {
  const result = new Float64Array(sizeOf(shape));
  let written = 0;
  const walk = (axis: number, offset: number): void => {
    const [length, stride] = [shape[axis], strides[axis]];
    if (axis < shape.length - 1) for (let i = 0; i < length; i++) walk(axis + 1, offset + i * stride);
    else for (let i = 0; i < length; i++) result[written++] = values[offset + i * stride];
  };
  walk(0, start);
  return result;
}

function transpose(input: Input, axes: number[]): Float64Array {
  const permute = (list: number[]): number[] => axes.map((axis) => list[axis]);
  return gather(input, permute(input.shape), permute(stridesOf(input.shape)));
}

function add(inputs: Input[]): Float64Array {
  const rank = Math.max(...inputs.map(({ shape }) => shape.length));
  const shapes = inputs.map(({ shape }) => [...Array<number>(rank - shape.length).fill(1), ...shape]);
  const shape = shapes[0].map((length, axis) => Math.max(length, shapes[1][axis]));
  const [a, b] = shapes.map((own, position) => {
    const strides = stridesOf(own).map((stride, axis) => (own[axis] === 1 ? 0 : stride));
    return gather(inputs[position], shape, strides);
  });
  for (let i = 0; i < a.length; i++) a[i] += b[i];
  return a;
}

function each({ values }: Input, fn: (value: number, index: number) => number): Float64Array {
  const result = new Float64Array(values.length);
  for (let i = 0; i < result.length; i++) result[i] = fn(values[i], i);
  return result;
}

/** The runs of elements along `axis`, or the whole array as one. */
function lanes(input: Input, axis: number | undefined): Float64Array[] {
  if (axis === undefined) return [new Float64Array(input.values)];
  const others = [...input.shape.keys()].filter((other) => other !== axis);
  const values = transpose(input, [...others, axis]);
  const length = input.shape[axis];
  return Array.from({ length: values.length / length }, (_, lane) =>
    values.subarray(lane * length, (lane + 1) * length),
  );
}

const sum = (lane: Float64Array): number => lane.reduce((total, value) => total + value, 0);
const max = (lane: Float64Array): number => lane.reduce((best, value) => Math.max(best, value));

function std(lane: Float64Array): number {
  const mean = sum(lane) / lane.length;
  return Math.sqrt(lane.reduce((total, value) => total + (value - mean) ** 2, 0) / lane.length);
}

function softmax(input: Input): Float64Array {
  const width = input.shape[1];
  const totals = lanes(input, 1).map((lane) => sum(lane.map(Math.exp)));
  return each(input, (value, i) => Math.exp(value) / totals[Math.floor(i / width)]);
}

function layerNorm([input, scale, bias]: Input[]): Float64Array {
  const width = input.shape[1];
  const rows = lanes(input, 1).map((lane) => ({
    mean: sum(lane) / width,
    spread: Math.sqrt(std(lane) ** 2 + EPSILON),
  }));
  return each(input, (value, i) => {
    const { mean, spread } = rows[Math.floor(i / width)];
    return ((value - mean) / spread) * scale.values[i % width] + bias.values[i % width];
  });
}

/** By the series of the normal distribution function, for `x` within a few units of 0. */
function gelu(x: number): number {
  let series = 1;
  for (let k = 40; k > 0; k--) series = 1 + (series * x * x) / (2 * k + 1);
  return x * (0.5 + (x * series * Math.exp((-x * x) / 2)) / Math.sqrt(2 * Math.PI));
}

function sortRows({ values, shape }: Input): Float64Array {
  const [result, width] = [new Float64Array(values), shape[shape.length - 1]];
  for (let start = 0; start < result.length; start += width) result.subarray(start, start + width).sort();
  return result;
}

/** Batches of `a` and `b` are equal in shape, and `b` may be a vector. */
function matmul([a, b]: Input[]): Float64Array {
  const [rows, depth] = a.shape.slice(-2);
  const batches = a.values.length / (rows * depth);
  const columns = b.values.length / (batches * depth);
  const [left, right] = [new Float64Array(a.values), new Float64Array(b.values)];
  const result = new Float64Array(batches * rows * columns);
  for (let row = 0; row < batches * rows; row++) {
    const batch = Math.floor(row / rows);
    for (let k = 0; k < depth; k++) {
      const factor = left[row * depth + k];
      const [to, from] = [row * columns, (batch * depth + k) * columns];
      for (let j = 0; j < columns; j++) result[to + j] += factor * right[from + j];
    }
  }
  return result;
}

function cdist([a, b]: Input[]): Float64Array {
  const [left, right] = [lanes(a, 1), lanes(b, 1)];
  const result = new Float64Array(left.length * right.length);
  let written = 0;
  for (const p of left) {
    for (const q of right) {
      let squares = 0;
      for (let i = 0; i < p.length; i++) squares += (p[i] - q[i]) * (p[i] - q[i]);
      result[written++] = Math.sqrt(squares);
    }
  }
  return result;
}

function slice(input: Input): Float64Array {
  const [[top, bottom], [left, right]] = WINDOW;
  const width = input.shape[1];
  return gather(input, [bottom - top, right - left], [width, 1], top * width + left);
}

const REFERENCES: Record<Operation, (inputs: Input[], spec: Case) => ArrayLike<number>> = {
  add,
  addInPlace: add,
  addTransposed: ([a, b]) => transpose(b, [1, 0]).map((value, i) => a.values[i] + value),
  bias: add,
  transpose: ([a], { axes = [] }) => transpose(a, axes),
  cast: ([a]) => a.values,
  sqrt: ([a]) => each(a, Math.sqrt),
  exp: ([a]) => each(a, Math.exp),
  tanh: ([a]) => each(a, Math.tanh),
  sum: ([a], { axis }) => lanes(a, axis).map(sum),
  max: ([a], { axis }) => lanes(a, axis).map(max),
  argmax: ([a], { axis }) => lanes(a, axis).map((lane) => lane.indexOf(max(lane))),
  std: ([a], { axis }) => lanes(a, axis).map(std),
  softmax: ([a]) => softmax(a),
  layerNorm,
  gelu: ([a]) => each(a, gelu),
  matmul,
  cdist,
  sort: ([a]) => sortRows(a),
  topk: ([a]) => sortRows(a).slice(-MATCHES).reverse(),
  chain: ([a, b, c]) => each(a, (value, i) => Math.max((value * b.values[i] + c.values[i]) * 2, 0)),
  slice: ([a]) => slice(a),
  get: ([a]) => lanes(a, undefined).map(sum),
  frame: ([frame]) => frameLoop(frame, Float64Array),
  search: ([embeddings, query]) => searchLoop(embeddings, query),
  kmeans: ([points]) => kmeansLoop(points),
};

const EXACT: Operation[] = ['transpose', 'cast', 'max', 'argmax', 'sort', 'topk', 'slice', 'search'];
/** Wide enough for a peer that adds a long run of `float32` one by one. */
const LONG_SUMS: Operation[] = ['sum', 'std'];

/** The error allowed in an element, as a fraction of its own size plus the mean size. */
export function toleranceOf({ operation, dtype }: Case): number {
  if (EXACT.includes(operation)) return 0;
  if (dtype === 'float64') return 1e-12;
  return LONG_SUMS.includes(operation) ? 5e-4 : 1e-4;
}

export function expectedOf(spec: Case, inputs: Input[]): Float64Array {
  const values = REFERENCES[spec.operation](inputs, spec);
  return values instanceof Float64Array ? values : new Float64Array(values);
}
