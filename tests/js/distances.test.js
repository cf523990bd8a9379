import * as nd from 'ndlane';
import { counting } from './arrays.js';
import { assert, test } from './harness.js';

const float32 = (values) => nd.array(values, { dtype: 'float32' });

/** From −1 to 1, in no short cycle. */
const scattered = (rows, width) => counting([rows, width]).square().sin().astype('float32');

/** Within 1e-4 relative, of what `float64` gives pair by pair. */
function assertAccurate(a, b, metric) {
  const exact = nd.distance(a.astype('float64').expandDims(1), b, { metric, axis: -1 });
  const atol = ['dot', 'cosineSimilarity'].includes(metric) ? 1e-5 : 1e-25;
  assert.ok(nd.cdist(a, b, { metric }).allclose(exact, { rtol: 1e-4, atol }), `cdist ${metric}`);
  assert.ok(a.expandDims(1).distance(b, { metric, axis: -1 }).allclose(exact, { rtol: 1e-4, atol }), metric);
}

const OF_TWO_VECTORS = {
  euclidean: Math.sqrt(18),
  sqeuclidean: 18,
  manhattan: 6,
  chebyshev: 3,
  cosine: 1 - 16 / 25,
  cosineSimilarity: 16 / 25,
  dot: 16,
  jaccard: 1 - 4 / 10,
  hamming: 2 / 4,
};

test('each metric gives its value, from distance and from cdist', () => {
  const [a, b] = [Uint8Array.of(3, 0, 4, 0), Uint8Array.of(0, 3, 4, 0)];
  for (const [metric, expected] of Object.entries(OF_TWO_VECTORS)) {
    for (const actual of [nd.distance(a, b, { metric }), nd.cdist(a, b, { metric }).get(0, 0)]) {
      assert.ok(Math.abs(actual - expected) < 1e-12, `${metric}: ${actual}`);
    }
  }
  assert.equal(nd.distance(a, b), OF_TWO_VECTORS.euclidean);
});

test('a zero vector has no similarity, and no Jaccard distance from another', () => {
  const zero = float32([0, 0, 0, 0, 0]);
  for (const measure of [nd.distance, (...args) => nd.cdist(...args).item()]) {
    assert.equal(measure(zero, [1, 2, 3, 4, 5], { metric: 'cosineSimilarity' }), 0);
    assert.equal(measure([1, 2, 3, 4, 5], zero, { metric: 'cosine' }), 1);
    assert.equal(measure(zero, zero, { metric: 'jaccard' }), 0);
  }
});

test('every metric is accurate in large tables and against one row', () => {
  for (const metric of Object.keys(OF_TWO_VECTORS)) {
    nd.scope(() => {
      const rows = scattered(301, 37).abs();
      assertAccurate(rows.slice(':150'), rows, metric);
      assertAccurate(rows, rows.slice('7:8'), metric);
    });
  }
});

test('nearby rows far from the origin keep their distance', () => {
  const pair = float32([9000, 9000, 9000.75, 9001]).reshape([2, 2]);
  assert.deepEqual(nd.cdist(pair, pair).ravel().tolist(), [0, 1.25, 1.25, 0]);
  for (const clusters of [1, 2, 100]) {
    nd.scope(() => {
      const centres = scattered(clusters, 64).multiply(9000);
      const points = scattered(200, 64).reshape([-1, clusters, 64]).add(centres).reshape([200, 64]);
      assertAccurate(points, points, 'euclidean');
      assertAccurate(points, points, 'cosine');
    });
  }
});

test('the cosine distance stays from 0 to 2', () => {
  for (let width = 2; width < 50; width++) {
    const row = scattered(1, width);
    const multiples = row.multiply([[1], [3], [-3]]);
    const metric = 'cosine';
    for (const result of [nd.cdist(row, multiples, { metric }), nd.distance(row, multiples, { metric, axis: 1 })]) {
      const [same, tripled, opposite] = result.ravel().tolist();
      assert.ok(same === 0 && tripled >= 0 && tripled < 1e-12 && opposite <= 2 && opposite > 1.99999);
    }
  }
});

test('cosines do not depend on the scale, even where squares overflow or underflow', () => {
  const scales = { float32: [2 ** -149, 1e-25, 1, 1e25, 2 ** 124], float64: [2 ** -1074, 1e-160, 1, 1e200, 2 ** 1020] };
  for (const [dtype, factors] of Object.entries(scales)) {
    // Enough rows for tiles and for a matrix product, of which most are ordinary.
    const column = nd.concatenate([factors, nd.ones([120])]).expandDims(1);
    const [a, b] = [
      [3, 0, 4, 0],
      [0, 3, 4, 0],
    ].map((row) => column.multiply(nd.tile(row, 5)).astype(dtype));
    for (const metric of ['cosine', 'cosineSimilarity']) {
      const results = [nd.cdist(a, b, { metric }), a.expandDims(1).distance(b, { metric, axis: -1 })];
      for (const i of factors.keys()) {
        results.push(nd.cdist(a.slice(i), b, { metric }));
        results.push(nd.array(factors.map((_, j) => a.slice(i).distance(b.slice(j), { metric }))));
      }
      const rtol = dtype === 'float32' ? 1e-5 : 1e-12;
      for (const [way, result] of results.entries()) {
        assert.ok(result.allclose(OF_TWO_VECTORS[metric], { rtol, atol: 0 }), `${metric} of ${dtype}, way ${way}`);
      }
    }
  }
});

test('a Jaccard distance is right where its sums overflow float32', () => {
  const metric = 'jaccard';
  const [a, b] = [float32([3, 0, 4, 0]), float32([0, 3, 4, 0])].map((row) => row.multiply(2 ** 125.9));
  const results = [
    a.distance(b, { metric }),
    nd.cdist(a, b, { metric }),
    nd.stack([a, a]).distance(b, { metric, axis: 1 }),
  ];
  for (const result of results) assert.ok(nd.allclose(result, OF_TWO_VECTORS.jaccard), `${result}`);
});

test('axis, keepdims and out choose the shape and the place', () => {
  const a = nd.arange(6).reshape([2, 3]);
  const out = nd.zeros([3, 3], { dtype: 'float32', order: 'F' });
  assert.equal(a.cdist(a, { metric: 'manhattan', axis: 0, out }), out);
  assert.deepEqual(out.ravel().tolist(), [0, 2, 4, 2, 0, 2, 4, 2, 0]);
  assert.deepEqual(a.distance(0, { metric: 'chebyshev', axis: 1, keepdims: true }).tolist(), [[2], [5]]);
});

test('an unknown metric is refused with the known ones', () => {
  const message = /^cdist: metric must be one of 'euclidean', .*'hamming', not .*l2/;
  assert.throws(() => nd.cdist([1], [1], { metric: 'l2' }), { code: 'argument', message });
  assert.throws(() => nd.distance([1, 2], [1, 2, 3]), { code: 'shape' });
});

test('small vectors give the norms, products and distances that they give with gaps between their elements', () => {
  const spread = (a) => nd.stack([a, a], 1).slice(':, 0');
  const assertNear = (x, y, note) =>
    assert.ok(Object.is(x, y) || Math.abs(x - y) <= 1e-4 * Math.max(1, Math.abs(y)), note);
  for (const dtype of ['float32', 'float64']) {
    for (const length of [1, 3, 17, 384, 513, 4096, 4097, 32_768, 32_769]) {
      for (const odd of [0.5, 0, 1e30, 1e200, Infinity, NaN]) {
        const [a, b] = scattered(2, length).astype(dtype).unstack();
        a.set(-1, odd);
        const note = `${length} of ${dtype} with ${odd}`;
        assert.equal(nd.norm(a), nd.norm(a, { ord: 2 }), note);
        assert.equal(a.dot(b), nd.dot(a.toTypedArray(), b.toTypedArray()), note);
        assertNear(a.dot(b), spread(a).dot(spread(b)), note);
        for (const metric of Object.keys(OF_TWO_VECTORS)) {
          const rows = nd.stack([a, a]).distance(b, { metric, axis: 1 });
          assertNear(a.distance(b, { metric }), rows.get(1), `${metric}, ${note}`);
        }
      }
    }
  }
});
