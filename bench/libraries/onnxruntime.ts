/**
 * onnxruntime-web, with a model for each case. The inputs are constants of the model and a timed
 * run fetches only the result's shape, so nothing is copied in or out. Graph optimisation is off,
 * or it would compute the result once, as the model loads. It still packs the right operand of a
 * product ahead of time, which no other library here may do.
 */
import * as ort from 'onnxruntime-web';
import {
  type Case,
  CHANNEL_SCALE,
  CHANNEL_SHIFT,
  CLUSTERS,
  KMEANS_STEPS,
  MATCHES,
  type Operation,
  WINDOW,
} from '../cases/case.ts';
import { type Library, lookUp, type Numbers } from './library.ts';
import { ELEMENT_TYPES, Graph } from './onnx-graph.ts';

type Model = (g: Graph, inputs: string[], spec: Case) => string;

const single =
  (type: string): Model =>
  (g, inputs) =>
    g.node(type, inputs);
const toFloat = (g: Graph, x: string): string => g.node('Cast', [x], { to: ELEMENT_TYPES.float32 });
const transposed = (g: Graph, x: string): string => g.node('Transpose', [x]);

function reduce(g: Graph, type: string, x: string, axis?: number): string {
  return g.node(`Reduce${type}`, axis === undefined ? [x] : [x, g.integers([axis])]);
}

function slice(g: Graph, x: string, starts: number[], stops: number[]): string {
  return g.node('Slice', [x, g.integers(starts), g.integers(stops)]);
}

/** `‖b‖² − 2 a·b` for every row of `a` and of `b`. */
function partialDistances(g: Graph, a: string, b: string): string {
  const products = g.node('MatMul', [a, transposed(g, g.node('Mul', [b, g.floats([-2])]))]);
  return g.node('Add', [products, transposed(g, reduce(g, 'SumSquare', b, 1))]);
}

function kmeansStep(g: Graph, points: string, centres: string): string {
  const labels = g.node('ArgMin', [partialDistances(g, points, centres)], { axis: 1, keepdims: 0 });
  const identity = Array.from({ length: CLUSTERS ** 2 }, (_, i) => Number(i % (CLUSTERS + 1) === 0));
  const members = g.node('Gather', [g.floats(identity, [CLUSTERS, CLUSTERS]), labels]);
  const sums = g.node('Gemm', [members, points], { transA: 1 });
  return g.node('Div', [sums, transposed(g, reduce(g, 'Sum', members, 0))]);
}

const models: Partial<Record<Operation, Model>> = {
  add: single('Add'),
  addInPlace: single('Add'),
  addTransposed: (g, [a, b]) => g.node('Add', [a, transposed(g, b)]),
  bias: single('Add'),
  transpose: (g, [a], { axes = [] }) => g.node('Transpose', [a], { perm: axes }),
  cast: (g, [a]) => toFloat(g, a),
  sqrt: single('Sqrt'),
  exp: single('Exp'),
  tanh: single('Tanh'),
  sum: (g, [a], { axis }) => reduce(g, 'Sum', a, axis),
  max: (g, [a], { axis }) => reduce(g, 'Max', a, axis),
  argmax: (g, [a], { axis = 0 }) => g.node('ArgMax', [a], { axis }),
  std(g, [a], { axis }) {
    const gaps = g.node('Sub', [a, reduce(g, 'Mean', a, axis)]);
    return g.node('Sqrt', [reduce(g, 'Mean', g.node('Mul', [gaps, gaps]), axis)]);
  },
  softmax: single('Softmax'),
  layerNorm: single('LayerNormalization'),
  gelu: single('Gelu'),
  topk: (g, [a]) => g.nodeWithOutputs(2, 'TopK', [a, g.integers([MATCHES])])[0],
  matmul: single('MatMul'),
  cdist(g, [a, b]) {
    const squares = g.node('Add', [partialDistances(g, a, b), reduce(g, 'SumSquare', a, 1)]);
    return g.node('Sqrt', [g.node('Relu', [squares])]);
  },
  sort: (g, [a], { shapes }) => g.nodeWithOutputs(2, 'TopK', [a, g.integers(shapes[0].slice(-1))], { largest: 0 })[0],
  chain: (g, [a, b, c]) => g.node('Relu', [g.node('Mul', [g.node('Add', [g.node('Mul', [a, b]), c]), g.floats([2])])]),
  slice: (g, [a]) => slice(g, a, [WINDOW[0][0], WINDOW[1][0]], [WINDOW[0][1], WINDOW[1][1]]),
  frame(g, [frame]) {
    const planes = slice(g, g.node('Transpose', [frame], { perm: [2, 0, 1] }), [0], [3]);
    const scaled = g.node('Mul', [toFloat(g, planes), g.floats(CHANNEL_SCALE, [3, 1, 1])]);
    return g.node('Add', [scaled, g.floats(CHANNEL_SHIFT, [3, 1, 1])]);
  },
  search(g, [embeddings, query]) {
    const norms = g.node('Squeeze', [reduce(g, 'L2', embeddings, 1)]);
    const scores = g.node('Div', [g.node('MatMul', [embeddings, query]), norms]);
    return g.nodeWithOutputs(2, 'TopK', [scores, g.integers([MATCHES])])[1];
  },
  kmeans(g, [points]) {
    let centres = slice(g, points, [0], [CLUSTERS]);
    for (let step = 0; step < KMEANS_STEPS; step++) centres = kmeansStep(g, points, centres);
    return centres;
  },
};

export async function start(threads: number): Promise<Library> {
  ort.env.wasm.numThreads = threads;
  ort.env.logLevel = 'error';
  if (typeof document !== 'undefined') ort.env.wasm.wasmPaths = '/bench/node_modules/onnxruntime-web/dist/';
  return {
    threads,
    async prepare({ spec }, inputs) {
      const build = lookUp(models, spec);
      const graph = new Graph();
      const names = inputs.map(({ values, shape, dtype }) => graph.constant(values, shape, dtype));
      const result = build(graph, names, spec);
      const shape = graph.node('Shape', [result]);
      const session = await ort.InferenceSession.create(graph.encode([result, shape]), {
        graphOptimizationLevel: 'disabled',
        enableCpuMemArena: true,
        enableMemPattern: true,
        logSeverityLevel: 3,
      });
      const idiom = {
        run: () => session.run({}, [shape]),
        result: async () => (await session.run({}, [result]))[result].data as Numbers,
      };
      return { idioms: [idiom], release: () => session.release() };
    },
  };
}
