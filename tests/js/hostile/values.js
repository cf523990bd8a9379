// Recipes for arguments, good and bad. Each makes its value anew, so that no call spoils the next.

import * as nd from 'ndlane';
import { counting, DTYPES } from '../arrays.js';

/** What the callbacks throw, which is the one error that may pass through. */
export class CallbackError extends Error {}

const SHAPES = [
  [],
  [0],
  [1],
  [2],
  [3],
  [3],
  [37],
  [2, 3],
  [2, 3],
  [3, 2],
  [3, 3],
  [3, 3],
  [0, 3],
  [1, 3],
  [2, 3, 4],
  [2, 0, 2],
  Array(32).fill(1),
];
const WORDS = [
  ...DTYPES,
  ...'C F K NCHW NHWC upper lower left right edge reflect wrap symmetric tanh cosine jaccard dot > near nan'.split(' '),
  ...[
    '',
    '::-1',
    '1:, ...',
    '::0',
    '9999999999999:',
    ',,',
    'ij,jk',
    'ii->i',
    '...i->...',
    'i,i->ii',
    '__proto__',
    '\ud800',
  ],
];
const NUMBERS = [
  NaN,
  Infinity,
  -Infinity,
  -0,
  0.5,
  -1.5,
  5e-324,
  1e300,
  33,
  255,
  -129,
  2 ** 31 - 1,
  2 ** 31,
  -(2 ** 31),
  2 ** 32,
  2 ** 53,
];

const filled = (shape, dtype) => counting(shape).remainder(3).astype(dtype);

function nested(depth) {
  let list = [1];
  for (let level = 0; level < depth; level++) list = [list];
  return list;
}

function cyclic(list) {
  list.push(list);
  return list;
}

function detached(view) {
  structuredClone(view.buffer, { transfer: [view.buffer] });
  return view;
}

function disposed(array) {
  array.dispose();
  return array;
}

function escapedFromFuse() {
  let traced;
  nd.fuse((x) => {
    traced = x.add(1);
    return x;
  })([1, 2, 3]);
  return traced;
}

const VIEWS = [
  (a) => a,
  (a) => a,
  (a) => a,
  (a) => a.T,
  (a) => a.flip(),
  (a) => a.broadcastTo(a.shape),
  (a) => a.asStrided({ strides: a.shape.map(() => 1) }),
  (a) => (a.dtype.includes('float') ? a.divi(0) : a),
  (a) => (a.dtype.includes('int') ? a.assign(a.invert()) : a),
  disposed,
];

const ODDITIES = [
  ...[undefined, null, true, false, 1n, -1n, 2n ** 63n, 2n ** 64n, -(2n ** 200n), Symbol('s')].map(
    (value) => () => value,
  ),
  () => ({}),
  () => Object.create(null),
  () => Object.create(nd.NDArray.prototype),
  () => new Proxy(nd.ones([3]), {}),
  () => new Map([['a', nd.ones([2])]]),
  () => new Date(0),
  () => ({ a: nd.ones([2]), length: 3 }),
  () => ({ data: new Float32Array(4), shape: [2, 3], stride: [3, 1], offset: 0 }),
  () => ({ data: new Int32Array(6), dims: [2, 3], type: 'float32' }),
  () => ({ data: new Uint8ClampedArray(8), width: 3, height: 1e9 }),
  () => [[1, 2], [3]],
  () => [1, [2]],
  () => ['1', null],
  () => Array(3),
  () => Array(2 ** 32 - 1),
  () => Array(100).fill(1),
  () => nested(40),
  () => nested(20_000),
  () => cyclic([]),
  () => cyclic([1]),
  () => cyclic([nd.ones([1])]),
  () => Object.defineProperty([0, 1], 1, { get: () => nd.sum([0, 1]) }),
  () => Float32Array.of(1, NaN, 3),
  () => Int32Array.of(1, 0),
  () => BigUint64Array.of(2n ** 64n - 1n),
  () => new DataView(new ArrayBuffer(9), 1),
  () => detached(new Float32Array(3)),
  () => detached(new Uint8Array(8)).buffer,
  () => detached(new DataView(new ArrayBuffer(8))),
  () => nd.writeNpz({ a: nd.ones([3]) }).subarray(9),
  escapedFromFuse,
];

/** Arguments that most operations take, in some order. */
const TAME = [
  ...['float32', 'int32', 'int32'].map((dtype) => () => filled([3, 3], dtype)),
  ...[0, 1, 1, [0, 1], [2, 2], [2, 2], '>', 'ij->ji'].map((value) => () => structuredClone(value)),
  () => filled([3], 'int32'),
  () => [filled([3], 'float64'), filled([3], 'uint8')],
  () => (x) => x,
];
/** What only a few take, and only first. */
const DOCUMENTS = [
  () => nd.writeNpy(nd.ones([3])),
  () => nd.writeNpz({ a: nd.ones([3]) }),
  () => nd.writeSafetensors({ a: nd.ones([3]) }),
  () => nd.ones([3]).shapeInfo(),
  () => nd.ones([2, 3]).toJSON(),
  () => ({ a: nd.ones([3]) }),
  () => ({ data: new Uint8ClampedArray(8), width: 2, height: 1 }),
];

/** Each gets the arguments of the call that it is one of. */
const CALLBACKS = [
  () => (x) => x,
  () => () => 'text',
  () => () => 2n ** 70n,
  () => () => nd.ones([2]).add(1).sum(),
  () => () => {
    throw new CallbackError();
  },
  (args) => () => {
    const inputs = args.flatMap((arg) => (Array.isArray(arg) && arg.length < 9 ? arg : [arg, arg?.out]));
    for (const input of inputs) if (isArray(input)) input.dispose();
    return nd.full([3], -7).get(0);
  },
];

export function isArray(value) {
  try {
    return value instanceof nd.NDArray && typeof value.disposed === 'boolean';
  } catch {
    return false;
  }
}

export class Recipes {
  #state;

  constructor(seed) {
    this.#state = seed;
  }

  below(bound) {
    this.#state = (Math.imul(this.#state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.#state / 2 ** 32) * bound);
  }

  pick(choices) {
    return choices[this.below(choices.length)];
  }

  array() {
    const [shape, dtype, view] = [this.pick(SHAPES), this.pick(DTYPES), this.pick(VIEWS)];
    return () => view(filled(shape, dtype));
  }

  #number() {
    const number = this.below(3) ? this.below(6) - 2 : this.pick(NUMBERS);
    return () => number;
  }

  #list(item) {
    const items = Array.from({ length: this.below(4) }, item);
    return (args) => items.map((make) => make(args));
  }

  #constant(choices) {
    const value = this.pick(choices);
    return () => structuredClone(value);
  }

  /** An object with some of the `keys`. */
  options(keys) {
    const likely = { out: () => this.array(), dtype: () => this.#constant(DTYPES), keepdims: () => () => true };
    const entries = [this.pick(keys), this.pick(keys)].map((key) => [
      key,
      (this.below(4) && likely[key]?.()) || this.any(),
    ]);
    return (args) =>
      Object.fromEntries(entries.slice(0, 1 + (keys.length > 1)).map(([key, make]) => [key, make(args)]));
  }

  /** One to four arguments that stand a chance. */
  tame() {
    const rest = Array.from({ length: this.below(4) }, () => this.pick(TAME));
    return [this.pick(this.below(4) ? TAME : DOCUMENTS), ...rest];
  }

  any() {
    return this.pick([
      () => this.array(),
      () => this.array(),
      () => this.#number(),
      () => this.#number(),
      () => this.#list(() => this.#number()),
      () => this.#list(() => this.array()),
      () => this.#constant(SHAPES),
      () => this.#constant(WORDS),
      () => this.pick(ODDITIES),
      () => this.pick(ODDITIES),
      () => this.pick([...CALLBACKS, ...DOCUMENTS]),
    ])();
  }
}
