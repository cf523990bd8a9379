import * as nd from 'ndlane';
import { assert, test } from './harness.js';

/** All that an array knows of its layout, or the error that stands for it. */
function outcome(make) {
  try {
    const view = make();
    const { shape, strides, size, order, ews, isCContiguous, isFContiguous, writable, dtype } = view;
    const layout = { shape, strides, size, order, ews, isCContiguous, isFContiguous, writable, dtype };
    // A small, plain array passes its strides on to a sum.
    return { ...layout, offset: view.strided().offset, values: view.tolist(), sumStrides: view.add(1).strides };
  } catch (error) {
    return error.code;
  }
}

const asBigInts = (value) =>
  Array.isArray(value) ? value.map(asBigInts) : Number.isInteger(value) ? BigInt(value) : value;

// Bigints send a call to Rust.
test('slices, transposes and reshapes by plain numbers are those that Rust makes', () => {
  const generator = nd.random.defaultRng(5);
  const between = (low, high) => Number(generator.integers(low, high + 1));
  const pick = (choices) => choices[between(0, choices.length - 1)];
  const several = (count, make) => Array.from({ length: count }, make);
  const bound = () => pick([null, undefined, between(-6, 6), between(0, 2), between(2, 5)]);
  const spec = () =>
    pick([between(-3, 3), ':', ':', [], [bound()], [bound(), bound()], [bound(), bound(), between(-1, 3)]]);
  let views = 0;
  for (let round = 0; round < 700; round++) {
    nd.scope(() => {
      const shape = several(between(0, 4), () => pick([1, 1, 2, 3, 4, 6]));
      const dense = nd
        .arange(
          shape.reduce((a, b) => a * b, 1),
          { dtype: 'float32' },
        )
        .reshape(shape);
      let a = pick([dense, dense, dense.copy({ order: 'F' }), dense.flip(), dense.broadcastTo([2, ...shape])]);
      for (let step = 0; step < 4; step++) {
        const axes = generator.permutation(a.ndim).tolist().map(Number);
        const [name, ...args] = pick([
          ['slice', ...several(between(0, a.ndim), spec)],
          ['slice', ...several(between(0, a.ndim + 1), spec)],
          ['transpose', pick([axes, axes, axes.map((axis) => axis - between(0, 1))])],
          ['reshape', several(between(1, 3), () => pick([-1, -1, 0, 1, 2, 3, a.size]))],
        ]);
        const inRust = name === 'slice' ? [...asBigInts(args), '...'] : asBigInts(args);
        const found = outcome(() => a[name](...args));
        assert.deepEqual(
          found,
          outcome(() => a[name](...inRust)),
          `${name} ${JSON.stringify([args, a.shape, a.strides])}`,
        );
        assert.deepEqual(
          outcome(() => a.T),
          outcome(() => a.transpose(axes.map((_, axis) => -1 - axis))),
        );
        if (typeof found === 'string') continue;
        a = a[name](...args);
        views++;
      }
    });
  }
  assert.ok(views > 1500, `${views} views`);
});

// Several strings always go to Rust.
test('a slice whose text has been seen before is the one that Rust makes', () => {
  const generator = nd.random.defaultRng(11);
  const pick = (choices) => choices[Number(generator.integers(0, choices.length))];
  const parts = [':', '::-1', '1:', ':-1:2', '2:1', '0', '-1', '3', 'None'];
  const count = (dtype) => nd.arange(72, { dtype });
  for (let round = 0; round < 300; round++) {
    nd.scope(() => {
      const specs = Array.from({ length: pick([1, 2, 2, 3]) }, () => pick(parts));
      specs.splice(pick([0, specs.length]), 0, '...');
      const shape = Array.from({ length: pick([0, 1, 2, 2, 3]) }, () => pick([1, 2, 3]));
      const size = shape.reduce((a, b) => a * b, 1);
      const from = (start, dtype) =>
        count(dtype)
          .slice([start, start + size])
          .reshape(shape);
      const [a, later] = [from(0, 'float32'), from(30, 'int16')];
      const gone = from(1, 'float32');
      gone.dispose();
      const inF = a.copy({ order: 'F' });
      const alike = [a, a, later, a.broadcastTo(shape), gone, inF, inF, inF.asStrided({ strides: a.strides })];
      for (const array of [...alike, a.flip(), later.flip(), a, a.expandDims(-1), a, a.T, a.ravel()]) {
        assert.deepEqual(
          outcome(() => array.slice(specs.join())),
          outcome(() => array.slice(...specs)),
          JSON.stringify([specs, array.shape, array.strides]),
        );
      }
    });
  }
});

test('ews and contiguity follow from the places of the elements', () => {
  const generator = nd.random.defaultRng(8);
  const pick = (choices) => choices[Number(generator.integers(0, choices.length))];
  const places = nd.arange(400, { dtype: 'int32' }).slice([200]);
  const stepAlong = ([first, ...rest]) => {
    const step = rest.length > 0 ? rest[0] - first : 1;
    return rest.every((place, index) => place === first + (index + 1) * step) ? step : 0;
  };
  const steps = new Set();
  for (let round = 0; round < 1500; round++) {
    const shape = Array.from({ length: pick([0, 1, 2, 2, 3, 3]) }, () => pick([0, 1, 1, 2, 2, 2, 3, 3]));
    const view = places.asStrided({ shape, strides: shape.map(() => pick([-2, -1, 0, 1, 1, 1, 2, 2, 3, 4, 6])) });
    const [C, F] = ['C', 'F'].map((order) => stepAlong(view.ravel({ order }).tolist()));
    const ews = { C, F }[view.order];
    assert.deepEqual(
      [view.isCContiguous, view.isFContiguous, view.ews, Number(view.shapeInfo().at(-2))],
      [C === 1, F === 1, ews, ews],
      JSON.stringify([shape, view.strides]),
    );
    steps.add(`${C} ${F}`);
  }
  assert.ok(['1 0', '0 1', '2 0', '0 2', '-1 0', '0 0'].every((pair) => steps.has(pair)));
});

test('a view keeps the buffer of its array, and goes with its scope', () => {
  const a = nd.arange(6);
  const [row, inner] = [a.reshape([2, 3]), []];
  a.dispose();
  nd.scope(() => {
    inner.push(row.slice(1), row.T, row.reshape([6]));
    assert.deepEqual(inner[0].tolist(), [3, 4, 5]);
  });
  assert.ok(inner.every((view) => view.disposed));
  const held = nd.memory().buffers;
  row.dispose();
  assert.equal(nd.memory().buffers, held - 1);
});

test('an array that is disposed, even while its arguments are read, gives no view', () => {
  for (const name of ['slice', 'transpose', 'reshape']) {
    const a = nd.zeros([1]);
    const get = () => {
      a.dispose();
      return name === 'reshape' ? 1 : 0;
    };
    const list = Object.defineProperty([], 0, { get });
    assert.throws(() => a[name](list), { code: 'disposed', message: new RegExp(`^${name}: `) });
  }
});
