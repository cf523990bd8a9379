/** Every case, by suite. */
import { type Case, define } from './case.ts';

const M = 1 << 20;
const bound = { memoryBound: true };
const signed = { spread: 'signed' } as const;
const square = (n: number): number[] => [n, n];
const twice = (shape: number[]): number[][] => [shape, shape];

const core: Case[] = [
  define('add tiny', 'add', twice([16])),
  define('add small', 'add', twice([1024])),
  define('add large', 'add', twice([M]), bound),
  define('add in place', 'addInPlace', twice([M]), bound),
  define('add float64', 'add', twice([M]), { ...bound, dtype: 'float64' }),
  define(
    'broadcast middle',
    'add',
    [
      [4, 12, 128, 128],
      [4, 1, 128, 128],
    ],
    bound,
  ),
  define(
    'broadcast last',
    'add',
    [
      [4, 128, 768],
      [4, 128, 1],
    ],
    bound,
  ),
  define('add transposed', 'addTransposed', twice(square(1024)), bound),
  define('bias NHWC narrow', 'bias', [[8, 224, 224, 3], [3]], { ...bound, axis: 3 }),
  define('bias NHWC wide', 'bias', [[8, 56, 56, 64], [64]], { ...bound, axis: 3 }),
  define(
    'bias NCHW',
    'bias',
    [
      [8, 64, 56, 56],
      [64, 1, 1],
    ],
    { ...bound, axis: 1 },
  ),
  define('transpose copy', 'transpose', [square(2048)], { ...bound, axes: [1, 0] }),
  define('NHWC to NCHW', 'transpose', [[8, 224, 224, 3]], { ...bound, axes: [0, 3, 1, 2] }),
  define('cast uint8', 'cast', [[M]], { ...bound, dtype: 'uint8' }),
  define('exp', 'exp', [[M]], signed),
  define('tanh', 'tanh', [[M]], signed),
  define('sum all', 'sum', [[4 * M]], bound),
  define('sum axis 0', 'sum', [square(2048)], { ...bound, axis: 0 }),
  define('sum axis 1', 'sum', [square(2048)], { ...bound, axis: 1 }),
  define('max all', 'max', [[4 * M]], bound),
  define('argmax axis 1', 'argmax', [square(2048)], { ...bound, axis: 1 }),
  define('std axis 0', 'std', [square(2048)], { ...bound, axis: 0 }),
  define('softmax', 'softmax', [square(1024)], signed),
  define('matmul small', 'matmul', twice(square(64)), signed),
  define('matmul medium', 'matmul', twice(square(256)), signed),
  define('matmul large', 'matmul', twice(square(1024)), signed),
  define('matmul float64', 'matmul', twice(square(512)), { ...signed, dtype: 'float64' }),
  define('matvec', 'matmul', [[4096, 1024], [1024]], { ...bound, ...signed }),
  define('cdist', 'cdist', twice([1000, 128])),
  define('sort', 'sort', [[M]], signed),
  define('chain', 'chain', [[M], [M], [M]], { ...bound, ...signed }),
  define('sqrt', 'sqrt', [[M]], { aside: true }),
  define('slice view', 'slice', [square(1024)], { aside: true }),
  define('get 1e5', 'get', [[400, 250]], { aside: true }),
];

/** Shapes that fit no vector, tile or chunk. */
const shapes: Case[] = [
  define('add odd', 'add', twice([1000003]), bound),
  define(
    'add transposed odd',
    'addTransposed',
    [
      [1001, 999],
      [999, 1001],
    ],
    bound,
  ),
  define(
    'add transposed skinny',
    'addTransposed',
    [
      [200003, 5],
      [5, 200003],
    ],
    bound,
  ),
  ...[5, 37].flatMap((channels) => {
    const rows = Math.floor(M / channels);
    const side = Math.floor(Math.sqrt(rows / 3));
    const [nhwc, nchw] = [
      [3, side, side, channels],
      [3, channels, side, side],
    ];
    const table = [rows, channels];
    return [
      define('bias NHWC', 'bias', [nhwc, [channels]], { ...bound, axis: 3 }),
      define('NHWC to NCHW', 'transpose', [nhwc], { ...bound, axes: [0, 3, 1, 2] }),
      define('NCHW to NHWC', 'transpose', [nchw], { ...bound, axes: [0, 2, 3, 1] }),
      define('add column', 'add', [table, [rows, 1]], bound),
      define('sum axis 0', 'sum', [table], { ...bound, axis: 0 }),
      define('sum axis 1', 'sum', [table], { ...bound, axis: 1 }),
      define('max axis 1', 'max', [table], { ...bound, axis: 1 }),
      define('argmax axis 1', 'argmax', [table], { ...bound, axis: 1 }),
      define('std axis 0', 'std', [table], { ...bound, axis: 0 }),
      define('softmax', 'softmax', [table], signed),
    ];
  }),
  define(
    'bias NCHW small planes',
    'bias',
    [
      [577, 37, 7, 7],
      [37, 1, 1],
    ],
    { ...bound, axis: 1 },
  ),
  define('add outer', 'add', [[1001, 1], [999]], bound),
  define('transpose odd', 'transpose', [[1001, 999]], { ...bound, axes: [1, 0] }),
  define('transpose batched', 'transpose', [[30011, 5, 7]], { ...bound, axes: [0, 2, 1] }),
  define('sum few rows', 'sum', [[5, 200003]], { ...bound, axis: 0 }),
  define('sum middle axis', 'sum', [[5461, 64, 3]], { ...bound, axis: 1 }),
  define(
    'add a row to each matrix',
    'add',
    [
      [20560, 17, 3],
      [20560, 1, 3],
    ],
    bound,
  ),
  define('argmax axis 0', 'argmax', [[1001, 999]], { ...bound, axis: 0 }),
  define(
    'matmul odd',
    'matmul',
    [
      [257, 255],
      [255, 259],
    ],
    signed,
  ),
  define(
    'matmul few rows',
    'matmul',
    [
      [5, 1024],
      [1024, 1024],
    ],
    signed,
  ),
  define(
    'matmul few columns',
    'matmul',
    [
      [1024, 1024],
      [1024, 5],
    ],
    signed,
  ),
  define(
    'matmul shallow',
    'matmul',
    [
      [1024, 5],
      [5, 1024],
    ],
    signed,
  ),
  define(
    'matmul deep',
    'matmul',
    [
      [5, 100003],
      [100003, 5],
    ],
    signed,
  ),
  define(
    'matmul points',
    'matmul',
    [
      [100003, 3],
      [3, 3],
    ],
    signed,
  ),
  define('matmul batched tiny', 'matmul', twice([10007, 4, 4]), signed),
  define('matmul batched odd', 'matmul', twice([101, 37, 37]), signed),
  define(
    'matmul attention',
    'matmul',
    [
      [96, 128, 32],
      [96, 32, 128],
    ],
    signed,
  ),
  define('matvec short rows', 'matmul', [[200003, 5], [5]], { ...bound, ...signed }),
  define('cdist short rows', 'cdist', [
    [1001, 5],
    [999, 5],
  ]),
  define('cdist few rows', 'cdist', [
    [20011, 37],
    [5, 37],
  ]),
];

/** From 16 to 16M elements, to show where a second thread starts to pay and that it never costs. */
const lengths = Array.from({ length: 11 }, (_, step) => 16 * 4 ** step);
const sizes: Case[] = [
  ...lengths.map((n) => define('add', 'add', twice([n]), { memoryBound: n >= M / 4 })),
  ...lengths.map((n) => define('sum', 'sum', [[n]], { memoryBound: n >= M / 4 })),
  ...lengths.map((n) => define('exp', 'exp', [[n]], signed)),
];

/** The memory-bound awkward shapes with ten times the rows, which no longer fit the cache. */
const tenfold: Case[] = shapes
  .filter(({ memoryBound }) => memoryBound)
  .map(({ name, operation, shapes: inputs, ...options }) => {
    const [lead] = inputs;
    const grown = inputs.map((shape, index) => {
      const axis = operation === 'addTransposed' ? index : 0;
      return shape.length === lead.length ? shape.with(axis, 10 * shape[axis]) : shape;
    });
    return define(name.slice(0, name.indexOf(' [')), operation, grown, options);
  });

/** The programs in `examples/`. */
const jobs: Case[] = [
  define('frame to NCHW', 'frame', [[720, 1280, 4]], { dtype: 'uint8' }),
  define('cosine top 10', 'search', [[50000, 384], [384]], signed),
  define('k-means', 'kmeans', [[50000, 32]], { spread: 'clustered' }),
];

/** What a network does between its products, and sorting, on the short rows that users have. */
const rows: Case[] = [
  ...[10, 37, 128, 384].flatMap((width) => {
    const table = [Math.floor(M / 4 / width), width];
    return [
      define('softmax', 'softmax', [table], signed),
      define('layerNorm', 'layerNorm', [table, [width], [width]], signed),
      define('sort rows', 'sort', [table], signed),
    ];
  }),
  define('gelu', 'gelu', [[M / 4]], signed),
  define('topk', 'topk', [[50000]], signed),
];

/** The core operations on arrays so small that the cost of the call is much of their time. */
const small: Case[] = [6, 30, 100].flatMap((side) => {
  const [table, image] = [square(side), [1, side, side, 3]];
  return [
    define('add in place', 'addInPlace', twice(table)),
    define('add column', 'add', [table, [side, 1]]),
    define('add transposed', 'addTransposed', twice(table)),
    define('bias NHWC', 'bias', [image, [3]], { axis: 3 }),
    define('transpose copy', 'transpose', [table], { axes: [1, 0] }),
    define('NHWC to NCHW', 'transpose', [image], { axes: [0, 3, 1, 2] }),
    define('cast uint8', 'cast', [table], { dtype: 'uint8' }),
    define('tanh', 'tanh', [table], signed),
    define('sum axis 0', 'sum', [table], { axis: 0 }),
    define('argmax axis 1', 'argmax', [table], { axis: 1 }),
    define('std axis 0', 'std', [table], { axis: 0 }),
    define('softmax', 'softmax', [table], signed),
    define('matmul', 'matmul', twice(table), signed),
    define('matvec', 'matmul', [table, [side]], signed),
    define('cdist', 'cdist', twice(table)),
    define('sort rows', 'sort', [table], signed),
    define('chain', 'chain', [table, table, table], signed),
  ];
});

export const SUITES = { core, shapes, tenfold, rows, small, sizes, jobs };
export type SuiteName = keyof typeof SUITES;
