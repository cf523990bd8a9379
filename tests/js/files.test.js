import * as nd from 'ndlane';
import { npyFile, npyHeader } from '../support/npy.js';
import { DTYPES, facts } from './arrays.js';
import { assert, refusal, test } from './harness.js';

const encode = (text) => new TextEncoder().encode(text);
const badFile = (message) => refusal('format', message);
const matrix = (dtype = 'float32') => nd.arange(6).reshape([2, 3]).astype(dtype);
const FORMATS = [
  [nd.readNpz, nd.writeNpz],
  [nd.readNpz, (arrays) => nd.writeNpz(arrays, { compress: true })],
  [nd.readSafetensors, nd.writeSafetensors],
];

/** Gives `bytes` a few at a time. */
function streamOf(bytes, step, onCancel) {
  let position = 0;
  return new ReadableStream({
    pull(controller) {
      if (position >= bytes.length) return controller.close();
      controller.enqueue(bytes.slice(position, position + step));
      position += step;
    },
    cancel: onCancel,
  });
}

test('every dtype that NumPy has survives every format', () => {
  for (const dtype of DTYPES.filter((name) => name !== 'bfloat16')) {
    for (const a of [
      matrix(dtype),
      matrix(dtype).slice('::-1, ::2'),
      nd.ones([], { dtype }),
      nd.ones([0, 2], { dtype }),
    ]) {
      assert.deepEqual(facts(nd.readNpy(nd.writeNpy(a))), facts(a));
      for (const [read, write] of FORMATS) assert.deepEqual(facts(read(write({ a })).a), facts(a));
    }
  }
});

test('bfloat16 goes in safetensors, and .npy says so', () => {
  const a = matrix('bfloat16');
  assert.deepEqual(facts(nd.readSafetensors(nd.writeSafetensors({ a })).a), facts(a));
  assert.throws(() => nd.writeNpy(a), { code: 'dtype', message: /^writeNpy: bfloat16 .*cast.*safetensors/ });
  assert.throws(() => nd.writeNpz({ a }), { code: 'dtype', message: /^writeNpz: array 'a': bfloat16/ });
});

test('fortran_order is honoured, and a transposed view survives', () => {
  const read = nd.readNpy(npyFile(npyHeader("'|u1'", '(2, 3)', 'True'), [1, 2, 3, 4, 5, 6]));
  assert.equal(JSON.stringify(read.tolist()), '[[1,3,5],[2,4,6]]');
  assert.deepEqual(facts(nd.readNpy(nd.writeNpy(matrix().T))), facts(matrix().T));
});

test('versions 1 to 3 give the same array', () => {
  for (const major of [1, 2, 3]) {
    assert.deepEqual(nd.readNpy(npyFile(npyHeader("'>i2'", '(2,)'), [1, 2, 255, 254], major)).tolist(), [258, -2]);
  }
});

test('unaligned safetensors data gives arrays whose data works', () => {
  const header = JSON.stringify({
    bytes: { dtype: 'U8', shape: [3], data_offsets: [0, 3] },
    x: { dtype: 'F64', shape: [1], data_offsets: [3, 11] },
  });
  for (let padding = 0; padding < 8; padding++) {
    const text = encode(header + ' '.repeat(padding));
    const file = Uint8Array.of(text.length, ...Array(7).fill(0), ...text, 1, 2, 3, ...nd.array([0.1]).tobytes());
    const { bytes, x } = nd.readSafetensors(file);
    assert.deepEqual([[...bytes.data], [...x.data]], [[1, 2, 3], [0.1]]);
  }
});

test('a name such as __proto__ is just a name', () => {
  const names = ['__proto__', 'constructor', 'then', 'größe/重み 😀'];
  const arrays = Object.fromEntries(names.map((name, index) => [name, nd.array(index)]));
  for (const [read, write] of FORMATS) {
    const contents = read(write(arrays));
    assert.equal(Object.getPrototypeOf(contents), Object.prototype);
    assert.deepEqual(Object.keys(contents).sort(), names.toSorted());
    assert.deepEqual(
      names.map((name) => contents[name].item()),
      [0, 1, 2, 3],
    );
  }
  const metadata = JSON.parse('{ "__proto__": "a", "é": "\\n" }');
  const read = nd.readSafetensorsMetadata(nd.writeSafetensors({}, { metadata }));
  assert.deepEqual(Object.entries(read), Object.entries(metadata));
});

test('the writers take a Map, lists and typed arrays', () => {
  for (const [read, write] of FORMATS) {
    const { a, b } = read(write(new Map(Object.entries({ a: [1.5], b: Int8Array.of(-1) }))));
    assert.deepEqual(
      [facts(a), facts(b)],
      [
        ['float64', [1], [1.5]],
        ['int8', [1], [-1]],
      ],
    );
  }
});

test('bytes may be a buffer or any view, at any offset, also on the heap', () => {
  const file = nd.writeNpy(matrix('float64'));
  assert.ok(file.buffer instanceof ArrayBuffer && file.buffer.byteLength === file.length);
  const { buffer } = Uint8Array.of(9, 9, 9, ...file, 9);
  const views = [Uint8Array, Int8Array, DataView].map((View) => new View(buffer, 3, file.length));
  for (const bytes of [file.buffer, ...views, nd.array(file).data]) {
    assert.deepEqual(facts(nd.readNpy(bytes)), facts(matrix('float64')));
  }
});

test('arrays that were read belong to the scope', () => {
  const file = nd.writeNpz({ a: [1], b: [2] });
  let dropped;
  const kept = nd.scope(() => {
    const { a, b } = nd.readNpz(file);
    dropped = b;
    return a;
  });
  assert.deepEqual([kept.tolist(), dropped.disposed], [[1], true]);
});

test('names picks arrays, and passes over dtypes that we lack', async () => {
  const file = nd.writeSafetensors({ a: matrix(), b: matrix('bool') });
  file.set(encode('"F8_X"'), new TextDecoder('latin1').decode(file).indexOf('"BOOL"'));
  assert.throws(() => nd.readSafetensors(file), badFile(/array 'b': the dtype is 'F8_X'/));
  assert.deepEqual(Object.keys(nd.readSafetensors(file, { names: ['a'] })), ['a']);
  assert.deepEqual(Object.keys(await nd.load(streamOf(file, 5), { names: ['a'] })), ['a']);
  assert.deepEqual(Object.keys(nd.readNpz(nd.writeNpz({ a: 1, b: 2 }), { names: ['b'] })), ['b']);
  assert.throws(() => nd.readSafetensors(file, { names: ['c'] }), { code: 'argument', message: /no array named 'c'/ });
});

test('a file cut at any byte is refused, and leaks nothing', async () => {
  const arrays = { a: nd.ones([30]), b: matrix() };
  const files = [[nd.readNpy, nd.writeNpy(arrays.a)], ...FORMATS.map(([read, write]) => [read, write(arrays)])];
  const before = nd.memory();
  for (const [read, file] of files) {
    for (let length = 0; length < file.length; length++) {
      assert.throws(() => read(file.subarray(0, length)), badFile(/truncated|empty/));
      await assert.rejects(nd.load(streamOf(file.subarray(0, length), 100)), badFile(/^load: .*(truncated|empty)/));
    }
  }
  assert.ok(nd.memory().buffers <= before.buffers);
  assert.equal(nd.memory().heapBytes, before.heapBytes);
});

test('a read that fails late frees what it had read', async () => {
  const file = nd.writeSafetensors({ a: nd.zeros([1 << 17]), b: nd.zeros([1 << 17]) }).subarray(0, -1);
  const fail = () => assert.rejects(nd.load(streamOf(file, 1 << 19)), badFile(/truncated/));
  await fail();
  const { heapBytes } = nd.memory();
  for (let round = 0; round < 2 + heapBytes / file.length; round++) await fail();
  assert.equal(nd.memory().heapBytes, heapBytes);
});

test('a header alone does not grow the heap, whatever Content-Length says', async () => {
  const file = npyFile(npyHeader("'|u1'", '(2000000000,)'), [1, 2, 3]);
  const { heapBytes } = nd.memory();
  const response = new Response(streamOf(file, 50), { headers: { 'content-length': '2000000128' } });
  for (const source of [file, new Blob([file]), response]) {
    await assert.rejects(nd.load(source), badFile(/takes 2000000000 bytes, and only 3 are there/));
  }
  assert.ok(nd.memory().heapBytes - heapBytes < 1 << 20);
});

test('load reads every format from every source, side by side, and reports progress', async () => {
  const a = nd.arange(700_000, { dtype: 'int32' });
  const files = [nd.writeNpy(a), ...FORMATS.map(([, write]) => write({ first: [1], a }))];
  const loads = files.flatMap((file) => {
    const url = URL.createObjectURL(new Blob([file]));
    const sources = [file, file.buffer, new Blob([file]), new Response(file), streamOf(file, 9973), url, new URL(url)];
    return sources.map(async (source) => {
      const reports = [];
      const contents = await nd.load(source, { onProgress: (report) => reports.push(report) });
      const { data } = contents.a ?? contents;
      assert.ok(data.length === a.size && data.every((value, index) => value === index));
      assert.ok(reports.every(({ loaded }, index) => loaded >= (reports[index - 1]?.loaded ?? 0)));
      assert.deepEqual(reports.at(-1), { loaded: file.length, total: file.length });
      if (source instanceof Blob) assert.ok(reports.length >= file.length / 2 ** 20);
    });
  });
  await Promise.all(loads);
});

test('load insists on the format that it is given', async () => {
  const file = nd.writeNpz({ a: 1 });
  assert.equal((await nd.load(file, { format: 'npz' })).a.item(), 1);
  await assert.rejects(nd.load(file, { format: 'npy' }), badFile(/^load: this is an .npz archive, not a .npy file/));
  await assert.rejects(nd.load(file, { format: 'csv' }), { code: 'argument', message: /format must be one of/ });
});

test('load names an HTTP error and an HTML page, and stops the download', async () => {
  const missing = new Response('Sorry', { status: 404, statusText: 'Not Found' });
  await assert.rejects(nd.load(missing), badFile(/^load: HTTP 404 Not Found/));
  let cancelled = false;
  const page = streamOf(encode(`<!doctype html>${' '.repeat(9000)}`), 100, () => (cancelled = true));
  await assert.rejects(nd.load(page), badFile(/^load: this is an HTML page/));
  assert.ok(cancelled);
});

test('load ends with the reason of its signal, or with what onProgress throws', async () => {
  const file = nd.writeNpy(nd.zeros([1 << 19]));
  const reason = new Error('enough');
  const isReason = (error) => error === reason;
  await assert.rejects(nd.load(file, { signal: AbortSignal.abort(reason) }), isReason);
  const stalled = new ReadableStream({ start: (controller) => controller.enqueue(file.slice(0, 999)) });
  for (const source of [new Blob([file]), stalled]) {
    const controller = new AbortController();
    const abort = () => controller.abort(reason);
    const onProgress = source === stalled ? () => setTimeout(abort) : abort;
    await assert.rejects(nd.load(source, { signal: controller.signal, onProgress }), isReason);
  }
  const onProgress = () => {
    throw reason;
  };
  await assert.rejects(nd.load(new Response(file), { onProgress }), isReason);
});

test('a wrong argument is named', async () => {
  const used = new Response('x');
  await used.text();
  for (const [call, message] of [
    [() => nd.readNpy('a.npy'), /^readNpy: expected bytes/],
    [() => nd.writeNpz(matrix()), /^writeNpz: arrays must be/],
    [() => nd.writeNpz([matrix()]), /^writeNpz: arrays must be/],
    [() => nd.writeNpz({}, { compres: true }), /compress/],
    [() => nd.writeSafetensors({}, { metadata: { epoch: 3 } }), /^writeSafetensors: .*metadata.*string/],
    [() => nd.load(7), /^load: source must be/],
    [() => nd.load(used), /read already/],
    [() => nd.load(new Blob([]), { onProgress: 1 }), /onProgress/],
    [() => nd.load(new Blob([]), { signal: {} }), /signal/],
  ]) {
    await assert.rejects(async () => call(), { code: 'argument', message });
  }
});
