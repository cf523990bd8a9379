import * as nd from 'ndlane';
import { FLOATS } from './arrays.js';
import { assert, inBrowser, test } from './harness.js';

const imageOf = (width, height, values) => {
  const data = Uint8ClampedArray.from({ length: width * height * 4 }, (_, index) => values?.[index] ?? index);
  return inBrowser ? new ImageData(data, width, height) : { data, width, height };
};

test('an image comes in as height by width by 4, and goes out the same', () => {
  const image = imageOf(3, 2);
  const a = nd.fromImageData(image);
  assert.deepEqual([a.dtype, a.shape, a.get(1, 2, 3)], ['uint8', [2, 3, 4], 23]);
  const { width, height, data } = nd.toImageData(a);
  assert.deepEqual([width, height, data], [3, 2, image.data]);
  assert.ok(data.buffer instanceof ArrayBuffer);
});

test('out is filled and returned, in both directions', () => {
  const planes = nd.zeros([4, 2, 3], { dtype: 'float32' });
  const out = planes.transpose([1, 2, 0]);
  assert.equal(nd.fromImageData(imageOf(3, 2), { out }), out);
  assert.deepEqual(planes.slice(1).tolist().flat(), [1, 5, 9, 13, 17, 21]);
  const image = imageOf(3, 2, Array(24).fill(0));
  assert.equal(nd.toImageData(out, { out: image }), image);
  assert.deepEqual(image.data, imageOf(3, 2).data);
});

test('grey and RGB of any size and layout are opaque', () => {
  for (const [height, width] of [
    [1, 1],
    [3, 7],
    [401, 333],
  ]) {
    const rgb = nd
      .arange(height * width * 3, { dtype: 'int32' })
      .astype('uint8')
      .reshape([3, width, height]).T;
    const levels = rgb.toTypedArray();
    const holds = (a, channelOf) =>
      nd
        .toImageData(a)
        .data.every((level, i) => level === (i % 4 === 3 ? 255 : levels[3 * (i >> 2) + channelOf(i % 4)]));
    assert.ok(holds(rgb, (channel) => channel));
    assert.ok(holds(rgb.slice('..., 1'), () => 1));
    assert.ok(holds(rgb.slice('..., 2:'), () => 2));
  }
});

test('levels are rounded and clamped as a Uint8ClampedArray does', () => {
  const reds = (a) => [...nd.toImageData(a).data].filter((_, index) => index % 4 === 0);
  const values = [-Infinity, -1, 0.5, 1.5, 2.5, 2.75, 127, 255, 256, 1000, Infinity, NaN];
  for (const dtype of FLOATS) {
    assert.deepEqual(reds(nd.array([values], { dtype })), [...Uint8ClampedArray.from(values)]);
  }
  assert.deepEqual(reds([[0.5 + 2 ** -40]]), [1]);
  assert.deepEqual(reds(nd.array([[-128, 127]], { dtype: 'int8' })), [0, 127]);
  assert.deepEqual(reds(nd.array([[-(2n ** 40n), 77n, 2n ** 40n]])), [0, 77, 255]);
  assert.deepEqual(reds(nd.array([[65535, 256]], { dtype: 'uint16' })), [255, 255]);
});

test('what is no image is refused, and nothing is written', () => {
  for (const shape of [[4], [2, 2, 2], [3, 8, 8], [1, 2, 2, 3], [0, 3]]) {
    assert.throws(() => nd.toImageData(nd.ones(shape)), { code: 'shape', message: /^toImageData: / });
  }
  const out = imageOf(3, 2);
  assert.throws(() => nd.toImageData(nd.ones([3, 2]), { out }), { code: 'shape' });
  assert.deepEqual(out.data, imageOf(3, 2).data);
  assert.throws(() => nd.fromImageData(out, { out: nd.zeros([5, 2, 3, 4]) }), { code: 'shape' });
  assert.throws(() => nd.fromImageData(out, { out: nd.zeros([2, 3, 4], { dtype: 'bool' }) }), { code: 'dtype' });
  assert.throws(() => nd.fromImageData({ width: 2, height: 2, data: out.data }), { code: 'shape' });
  assert.throws(() => nd.fromImageData({ width: 1, height: 1, data: new Float32Array(4) }), { code: 'argument' });
  assert.throws(() => nd.fromImageData(null), { code: 'argument', message: /^fromImageData: / });
});

test('a canvas takes and gives our images', { skip: !inBrowser }, () => {
  const context = new OffscreenCanvas(2, 1).getContext('2d');
  context.putImageData(
    nd.toImageData([
      [
        [10, 20, 30],
        [40, 50, 60],
      ],
    ]),
    0,
    0,
  );
  const pixels = nd.fromImageData(context.getImageData(0, 0, 2, 1));
  assert.deepEqual([...pixels.data], [10, 20, 30, 255, 40, 50, 60, 255]);
});
