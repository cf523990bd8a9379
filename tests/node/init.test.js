import assert from 'node:assert/strict';
import { availableParallelism } from 'node:os';
import { test } from 'node:test';
import { serve } from '../../scripts/lib/server.ts';
import { inRoot } from '../../scripts/lib/shell.ts';
import { inFreshNode } from '../support/node.js';

test('importing starts nothing', async () => {
  const source = async () => {
    const made = [];
    for (const name of ['Memory', 'Module'])
      WebAssembly[name] = new Proxy(WebAssembly[name], { construct: () => made.push(name) });
    await import('ndlane/inline');
    await import('./dist/index.js?afresh');
    return made;
  };
  assert.deepEqual(await inFreshNode(source), []);
});

test('first use loads the module, and the pool joins a program that never yields', async () => {
  const { first, later } = await inFreshNode((nd) => {
    const first = nd.arange(4).sum();
    while (nd.info().reason) nd.arange(4).dispose();
    return { first, later: nd.info().threads };
  });
  assert.deepEqual({ first, later }, { first: 6, later: Math.min(availableParallelism(), 64) });
});

const FIRST_USES = {
  'a few small calls': [(nd) => nd.add([1, 2, 3], 1).sum(), false],
  'many small calls': [(nd) => Array.from({ length: 300 }, () => nd.arange(4).sum()), true],
  'a large array': [(nd) => nd.ones([1 << 18]).sum(), true],
  'a small call and a pause': [(nd) => nd.arange(4) && new Promise((resolve) => setTimeout(resolve, 20)), true],
};

for (const [use, [body, starts]] of Object.entries(FIRST_USES)) {
  test(`without init, the workers ${starts ? 'start' : 'do not start'} on ${use}`, async () => {
    const made = await inFreshNode(`async (nd) => {
      const threads = process.getBuiltinModule('node:worker_threads');
      process.getBuiltinModule('node:os').availableParallelism = () => 3;
      let made = 0;
      threads.Worker = new Proxy(threads.Worker, { construct: (Worker, args) => ++made && new Worker(...args) });
      await (${body})(nd);
      return made;
    }`);
    assert.equal(made, starts ? 2 : 0);
  });
}

test('concurrent calls share one start, with the first options', async () => {
  const infos = await inFreshNode((nd) => Promise.all([nd.init({ threads: 3 }), nd.init({ threads: 5 }), nd.init()]));
  assert.deepEqual(
    infos.map(({ threads }) => threads),
    [3, 3, 3],
  );
});

test('init after first use still limits the threads', async () => {
  const { threads } = await inFreshNode((nd) => nd.zeros([1]) && nd.init({ threads: 1 }));
  assert.equal(threads, 1);
});

test('pool after pool starts, whichever of the caller and the worker comes first', async () => {
  const threads = await inFreshNode(async () => {
    const counts = [];
    for (let copy = 0; copy < 20; copy++) {
      const nd = await import(`${import.meta.resolve('ndlane')}?${copy}`);
      counts.push((await nd.init({ threads: 2, maxMemory: 2 ** 26 })).threads);
    }
    return counts;
  });
  assert.deepEqual(threads, Array(20).fill(2));
});

test('an idle pool uses no CPU', async () => {
  const idleMicroseconds = await inFreshNode(async (nd) => {
    await nd.init({ threads: 3 });
    nd.ones([1 << 20]).sum();
    let least = Infinity;
    for (let round = 0; round < 20 && least > 10_000; round++) {
      const before = process.cpuUsage();
      await new Promise((resolve) => setTimeout(resolve, 200));
      least = Math.min(least, process.cpuUsage(before).user);
    }
    return least;
  });
  assert.ok(idleMicroseconds <= 10_000, `${idleMicroseconds} µs`);
});

for (const form of ['path', 'url', 'bytes', 'buffer', 'module']) {
  test(`the wasm may be given as a ${form}`, async () => {
    const result = await inFreshNode(async (nd, form) => {
      const path = 'dist/ndlane.wasm';
      const bytes = new Uint8Array((await import('node:fs')).readFileSync(path));
      const url = new URL(import.meta.resolve('ndlane/ndlane.wasm'));
      const wasm = { path, url, bytes, buffer: bytes.buffer, module: new WebAssembly.Module(bytes) }[form];
      return [(await nd.init({ wasm, threads: 2 })).threads, nd.arange(4).sum()];
    }, form);
    assert.deepEqual(result, [2, 6]);
  });
}

test('a missing or corrupt wasm is named, and a retry works', async (t) => {
  const files = {
    '/page.html': '<!doctype html>',
    '/cut.wasm': '\0asm\x01\0\0\0\x01',
    '/other.wasm': '\0asm\x01\0\0\0',
  };
  const server = await serve(inRoot('dist'), { files });
  t.after(server.close);
  const { errors, sum } = await inFreshNode(async (nd, base) => {
    const errors = [];
    const remote = ['gone.wasm', 'page.html', 'cut.wasm', 'other.wasm'].map((name) => base + name);
    for (const wasm of ['gone.wasm', 'package.json', new Uint8Array(3), ...remote]) {
      errors.push(await nd.init({ wasm }).catch(({ code, message }) => `${code}| ${message}`));
    }
    await nd.init({ wasm: `${base}ndlane.wasm` });
    return { errors, sum: nd.arange(4).sum() };
  }, server.url);
  const causes = [
    /file:.*gone\.wasm: ENOENT/,
    /file:.*package\.json: .*magic/,
    /the wasm module: /,
    /http:.*gone\.wasm: HTTP status 404/,
    /http:.*page\.html: the server sent an HTML page/,
    /http:.*cut\.wasm: /,
    /http:.*other\.wasm: it is not ndlane's module/,
  ];
  for (const [index, cause] of causes.entries()) {
    assert.match(errors[index], new RegExp(`^init\\| init: cannot load ${cause.source}`));
  }
  assert.equal(sum, 6);
});

const BROKEN_WORKERS = {
  'never starts': ['', /not started within/],
  'fails as it starts': ['throw new Error("no luck")', /could not start: no luck/],
  'cannot be made': [null, /could not start: .*filename/],
};

for (const [fault, [source, cause]] of Object.entries(BROKEN_WORKERS)) {
  test(`a worker that ${fault} leaves one thread and a reason`, async () => {
    const { threads, reason, sum } = await inFreshNode(async (nd, source) => {
      const threads = process.getBuiltinModule('node:worker_threads');
      let made = 0;
      threads.Worker = new Proxy(threads.Worker, {
        construct: (Worker, [real, options]) =>
          new Worker(made++ === 1 ? source : real, source === null && made === 2 ? {} : options),
      });
      return { ...(await nd.init({ threads: 3 })), sum: nd.ones([1 << 20]).sum() };
    }, source);
    assert.deepEqual([threads, sum], [1, 1 << 20]);
    assert.match(reason, cause);
  });
}

test('a refused memory maximum is retried with smaller ones', async () => {
  const { threads, sharedMemory, code } = await inFreshNode(async (nd) => {
    WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
      construct(Memory, [limits]) {
        if (limits.maximum > 5000) throw new RangeError('Out of memory');
        return new Memory(limits);
      },
    });
    const info = await nd.init({ threads: 2 });
    nd.zeros([2 ** 27], { dtype: 'uint8' });
    try {
      nd.zeros([2 ** 28], { dtype: 'uint8' });
    } catch ({ code }) {
      return { ...info, code };
    }
  });
  assert.deepEqual({ threads, sharedMemory, code }, { threads: 2, sharedMemory: true, code: 'memory' });
});

test('a host with no shared memory runs the unshared build, whose arrays survive growth', async () => {
  const { info, sum, values } = await inFreshNode(async (nd) => {
    delete globalThis.SharedArrayBuffer;
    WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
      construct(Memory, [limits]) {
        if (limits.shared) throw new TypeError('shared memory is disabled');
        return new Memory(limits);
      },
    });
    const info = await nd.init({ threads: 2 });
    const small = nd.array([1, 2, 0]).set(2, 3);
    small.data[0] = 5;
    const sum = nd.ones([1 << 23]).sum();
    small.set(1, small.get(2) + 4);
    return { info, sum, values: [...small.addi(1).data] };
  });
  assert.deepEqual([info.sharedMemory, info.threads, info.reason], [false, 1, 'the memory is not shared']);
  assert.deepEqual({ sum, values }, { sum: 1 << 23, values: [6, 8, 4] });
});

test('a small maxMemory costs threads, and one too small is refused', async () => {
  const { refusal, threads, reason } = await inFreshNode(async (nd) => {
    const refusal = await nd.init({ maxMemory: 1000 }).catch(({ code, message }) => `${code}| ${message}`);
    return { refusal, ...(await nd.init({ maxMemory: 2 ** 24, threads: 8 })) };
  });
  assert.match(refusal, /^argument\| init: maxMemory must be at least \d+ bytes, not 1000/);
  assert.equal(threads, 3);
  assert.match(reason, /maxMemory/);
});

test("the library runs, with its pool, inside the user's worker thread", async () => {
  const result = await inFreshNode(async () => {
    const { Worker } = await import('node:worker_threads');
    const source = `import('${import.meta.resolve('ndlane')}').then(async (nd) => {
      const { threads } = await nd.init({ threads: 2 });
      process.getBuiltinModule('node:worker_threads').parentPort.postMessage([threads, nd.ones([1 << 20]).sum()]);
    })`;
    return new Promise((resolve) => new Worker(source, { eval: true }).once('message', resolve));
  });
  assert.deepEqual(result, [2, 1 << 20]);
});

/** Gives the workers a module in which `unreachable` and two `nop`s take the place of each `f32x4.sqrt`. */
function withTrappingWorkers() {
  const sound = process.getBuiltinModule('node:fs').readFileSync('dist/ndlane.wasm', 'latin1');
  const trapping = new WebAssembly.Module(Buffer.from(sound.replaceAll('\xfd\xe3\x01', '\0\x01\x01'), 'latin1'));
  const { prototype } = process.getBuiltinModule('node:worker_threads').Worker;
  prototype.postMessage = new Proxy(prototype.postMessage, {
    apply: (post, worker, [invitation]) => post.call(worker, { ...invitation, module: trapping }),
  });
  const attempt = (call) => {
    try {
      call();
    } catch (error) {
      return error.code ?? String(error);
    }
  };
  return { trapping, attempt };
}

const inNodeWithTraps = (body, argument) =>
  inFreshNode(`(nd, argument) => (${body})(nd, argument, (${withTrappingWorkers})())`, argument);

for (const where of ['caller', 'worker']) {
  test(`a trap in the ${where} throws code internal, and later calls work`, async () => {
    const codes = await inNodeWithTraps(async (nd, where, { trapping, attempt }) => {
      await nd.init(where === 'caller' ? { wasm: trapping, threads: 1 } : { threads: 2 });
      const x = nd.ones([1 << 22], { dtype: 'float32' });
      let code;
      while (!code) code = attempt(() => x.sqrt({ out: x }));
      return [code, x.add(x).max()];
    }, where);
    assert.deepEqual(codes, ['internal', 2]);
  });
}

test('a worker that comes up during a call takes part in it, and its trap there leaves one thread', async () => {
  const firstLongCall = (nd, depth, { attempt }) => {
    process.getBuiltinModule('node:os').availableParallelism = () => 2;
    const x = nd.ones([2000, depth], { dtype: 'float32' });
    return [attempt(() => nd.cdist(x, x)), x.add(x).max(), nd.info().reason];
  };
  let outcome = [];
  // On a busy machine, a shorter call may be over first.
  for (let depth = 256; !outcome[0] && depth <= 16384; depth *= 4)
    outcome = await inNodeWithTraps(firstLongCall, depth);
  assert.deepEqual(outcome, ['internal', 2, 'a worker has failed']);
});
