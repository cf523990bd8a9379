import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inFreshNode } from '../support/node.js';

test('under maxMemory, forgotten and live arrays spill, and one that cannot fit is refused', async () => {
  const outcome = await inFreshNode(async (nd) => {
    await nd.init({ maxMemory: 2 ** 25 });
    const arrays = Array.from({ length: 30 }, (_, index) => nd.full([2 ** 19], index));
    const before = nd.memory();
    let error;
    try {
      nd.zeros([2 ** 22]);
    } catch ({ code, message }) {
      error = { code, message };
    }
    return { error, before, after: nd.memory(), sums: arrays.map((array) => array.add(1).sum() / 2 ** 19) };
  });
  assert.equal(outcome.error.code, 'memory');
  assert.match(
    outcome.error.message,
    /^zeros: cannot allocate 33554432 bytes; \d+ bytes are live, in a heap of at most 33554432/,
  );
  assert.deepEqual(outcome.after, outcome.before);
  assert.deepEqual(
    outcome.sums,
    Array.from({ length: 30 }, (_, index) => index + 1),
  );
});

test('a search of bytes needs no room for them as floats', async () => {
  const sums = await inFreshNode(async (nd) => {
    await nd.init({ maxMemory: 2 ** 25, threads: 1 });
    const [rows, query] = [nd.ones([100_000, 128], { dtype: 'int8' }), nd.full([128], 3, { dtype: 'float32' })];
    return [rows.matmul(query), nd.cdist(query, rows, { metric: 'manhattan' })].map((scores) => scores.mean());
  });
  assert.deepEqual(sums, [384, 256]);
});

test('a heap that is full of pinned arrays says so in every kind of operation, and recovers', async () => {
  const { messages, untouched, recovered } = await inFreshNode(async (nd) => {
    await nd.init({ maxMemory: 2 ** 25, threads: 2 });
    const a = nd.arange(512 * 512, { dtype: 'float32' }).reshape([512, 512]);
    const [out, deep] = [nd.zerosLike(a), a.reshape([2, 2, 2, 2, 2, 2, 2, -1])];
    const pinned = [a.data, out.data].map(() => a.T);
    for (let bytes = 2 ** 24; bytes >= 1; bytes /= 2) {
      try {
        for (;;) pinned.push(nd.empty([bytes], { dtype: 'uint8' })) && pinned.at(-1).data;
      } catch {}
    }
    const calls = [
      () => a.add(1),
      () => a.add(a.T, { out }),
      () => a.addi(a.T),
      () => deep.T.std(0),
      () => a.matmul(a, { out }),
      () => a.softmax(),
      () => a.sort(),
      () => nd.cdist(a, a, { out }),
      () => a.take([0, 1]),
      () => a.sum('a string that makes the error long'.repeat(1000).split('')),
    ];
    const messages = calls.map((call) => {
      try {
        return String(call().shape);
      } catch ({ code, message }) {
        return `${code} ${message}`;
      }
    });
    for (const array of pinned) array.dispose();
    return { messages, untouched: [out.any(), a.get(1, 0)], recovered: a.add(a.T, { out }).get(1, 0) };
  });
  for (const message of messages)
    assert.match(message, /^memory \w+: cannot allocate \d+ bytes.* are pinned by `data`/);
  assert.deepEqual([untouched, recovered], [[false, 512], 513]);
});

test('arrays above the 2 GiB address work in every kind of operation', async () => {
  const { address, low, high } = await inFreshNode(async (nd) => {
    await nd.init({ threads: 2 });
    const exercise = () => {
      const a = nd
        .arange(512 * 512, { dtype: 'float32' })
        .sin()
        .reshape([512, 512]);
      a.data[5] = 3;
      const results = [
        a.set(-1, -1, 2).addi(a.T),
        a.slice('::-1, ::3').astype('float16'),
        a.astype('int8').cumsum(0),
        a.std(0),
        a.argmax(1),
        a.softmax(),
        a.sort(),
        a.matmul(a.T),
        nd.cdist(a, a),
        a.take([3, -1], { axis: 1 }),
        nd.fuse((x) => x.exp().add(1))(a),
        nd.map(a.slice(0), (x) => x + 1),
        nd.readNpy(nd.writeNpy(a)),
        nd.readNpz(nd.writeNpz({ a }, { compress: true })).a,
      ];
      const summary = [
        a.get(511, 511),
        a.toString(),
        results.map((result) => [result.sum(), result.toTypedArray().at(-1)]),
      ];
      return { address: Math.min(...results.map((result) => result.data.byteOffset)), summary };
    };
    const written = (value) => JSON.stringify(value, (_, item) => (typeof item === 'bigint' ? `${item}` : item));
    const low = exercise();
    // Untouched pages cost nothing, and pinning keeps these where they are.
    const fillers = [];
    for (const bytes of [2 ** 30, 2 ** 30, 2 ** 20, 2 ** 10, 16]) {
      do fillers.push(nd.empty([bytes], { dtype: 'uint8' }).data);
      while (bytes < 2 ** 30 && fillers.at(-1).byteOffset < 2 ** 31);
    }
    const high = exercise();
    return { address: high.address, low: written(low.summary), high: written(high.summary) };
  });
  assert.ok(address >= 2 ** 31, `the lowest result is at ${address}`);
  assert.equal(high, low);
});

test('five live arrays of 512 MiB answer at their ends', async () => {
  const ends = await inFreshNode((nd) => {
    const arrays = Array.from({ length: 5 }, () => nd.empty([2 ** 27], { dtype: 'float32' })).map((a) => [a, a.data]);
    return arrays.map(([array, data], index) => {
      data.fill(index, -4);
      return [array.slice('-4:').addi(1).sum(), array.get(-1), array.get(2 ** 27 - 1), data.at(-1)];
    });
  });
  assert.deepEqual(
    ends,
    [1, 2, 3, 4, 5].map((value) => [4 * value, value, value, value]),
  );
});

test('waking the pool leaves nothing between the arrays, so a loop that disposes never grows the heap', async () => {
  const sizes = await inFreshNode(async (nd) => {
    await nd.init({ threads: 2 });
    const heapSizes = new Set();
    // Enough wakes for rayon's queue to take new blocks.
    for (let round = 0; round < 150; round++) {
      const lengths = [1, 17, 5000, 300_000, 1_000_000].map((length) => length + ((round * 7919) % 1000));
      for (const length of lengths) nd.ones([length]).dispose();
      nd.scope(() => void lengths.map((length) => nd.ones([length]).add(1).T));
      heapSizes.add(nd.memory().heapBytes);
      await new Promise((resolve) => setTimeout(resolve, 2));
    }
    return [...heapSizes];
  });
  assert.deepEqual(sizes, sizes.slice(0, 1));
});

test('large zeros and copies are right in a host that copies slowly', async () => {
  const found = await inFreshNode((nd) => {
    Object.defineProperty(globalThis, 'navigator', { value: { userAgent: 'Gecko/20100101 Firefox/153.0' } });
    return [1025, 70_001].map((length) => {
      nd.full([length], 7, { dtype: 'uint8' }).dispose();
      const zeros = nd.zeros([length], { dtype: 'uint8' });
      const ramp = nd.arange(length).astype('uint8');
      const joined = nd.concatenate([ramp.slice([1]), zeros, ramp]);
      return Buffer.concat([ramp.data.subarray(1), Buffer.alloc(length), ramp.data]).equals(joined.data);
    });
  });
  assert.deepEqual(found, [true, true]);
});
