// Small arrays skip the planner, up to a size that the debug build of the Rust tests does not have.

import * as nd from 'ndlane';
import { counting } from './arrays.js';
import { assert, test } from './harness.js';

const COLUMNS = 7;

/** The values in C order, read without the engine. */
function valuesOf(array, shape) {
  const whole = array.broadcastTo(shape);
  return Array.from({ length: whole.size }, (_, index) => whole.item(index));
}

/** Views of one buffer that broadcast to `[rows, COLUMNS]`, of which the first four have that shape. */
function viewsOf(buffer, rows) {
  const [table, size] = [buffer.reshape([rows + 1, 2 * COLUMNS]), rows * COLUMNS];
  return [
    buffer.slice([1, size + 1]).reshape([rows, COLUMNS]),
    buffer.slice([0, size]).reshape([COLUMNS, rows]).T,
    table.slice('1:, ::2'),
    table.slice(`:0:-1, :${COLUMNS}`),
    table.slice('1:, :1'),
    table.slice('0, ::-2'),
    table.slice('0, 3:4'),
  ];
}

test('views that overlap their target in any way are read first, on both sides of the size that needs a plan', () => {
  const chain = nd.fuse((x, y) => x.subtract(y).maximum(y.astype('int32').astype(x.dtype)));
  for (const [dtype, rows] of [
    ['float32', 3],
    ['int16', 400],
    ['float64', 280],
    ['float64', 440],
    ['float64', 880],
  ]) {
    const shape = [rows, COLUMNS];
    for (let pair = 0; pair < 4 * 7; pair++) {
      nd.scope(() => {
        const buffer = counting([2 * COLUMNS * (rows + 1)])
          .remainder(101)
          .astype(dtype);
        const views = viewsOf(buffer, rows);
        const [target, other] = [views[pair % 4], views[pair >> 2]];
        const writes = [
          [() => target.subi(other), (x, y) => x - y],
          [() => chain(target, other, { out: target }), (x, y) => Math.max(x - y, y)],
          [() => target.assign(other), (_, y) => y],
        ];
        for (const [write, reference] of writes) {
          const [xs, ys] = [valuesOf(target, shape), valuesOf(other, shape)];
          write();
          const isRight = valuesOf(target, shape).every((found, at) => found === reference(xs[at], ys[at]));
          assert.ok(isRight, `${write} on ${dtype} ${shape}, pair ${pair}`);
        }
      });
    }
  }
});
