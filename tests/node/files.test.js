import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { runInNewContext } from 'node:vm';
import { gzipSync } from 'node:zlib';
import * as nd from 'ndlane';
import { inFreshNode } from '../support/node.js';

const posix = { skip: process.platform === 'win32' };

function newFolder(t) {
  const folder = fs.mkdtempSync(join(tmpdir(), 'ndlane é#'));
  t.after(() => fs.rmSync(folder, { recursive: true }));
  return folder;
}

test('save picks the format by the extension, and load by the content', async (t) => {
  const folder = newFolder(t);
  const a = nd.arange(400_000).reshape([800, 500]).T;
  for (const [name, value, options, expected] of [
    ['a.NPY', a, undefined, nd.writeNpy(a)],
    ['a.npz', { a }, { compress: true }, nd.writeNpz({ a }, { compress: true })],
    ['a.safetensors', { a }, { metadata: { k: 'v' } }, nd.writeSafetensors({ a }, { metadata: { k: 'v' } })],
  ]) {
    await nd.save(pathToFileURL(join(folder, name)), value, options);
    assert.ok(fs.readFileSync(join(folder, name)).equals(expected));
    const path = join(folder, 'renamed.bin');
    fs.renameSync(join(folder, name), path);
    for (const source of [path, pathToFileURL(path), pathToFileURL(path).href, await fs.openAsBlob(path)]) {
      const contents = await nd.load(source);
      assert.ok(Buffer.from((contents.a ?? contents).tobytes()).equals(a.tobytes()));
    }
  }
  assert.deepEqual(fs.readdirSync(folder), ['renamed.bin']);
});

test('save takes the values at its call, and the last call wins', async (t) => {
  const path = join(newFolder(t), 'a.npy');
  const a = nd.ones([2]);
  const saves = [nd.save(path, nd.zeros([1 << 20])), nd.save(path, a)];
  a.fill(7).dispose();
  await Promise.all(saves);
  assert.deepEqual((await nd.load(path)).tolist(), [1, 1]);
});

test('a refused save leaves the old file and nothing else', async (t) => {
  const folder = newFolder(t);
  const path = join(folder, 'a.npy');
  fs.writeFileSync(path, 'old');
  fs.mkdirSync(join(folder, 'folder.npy'));
  await assert.rejects(nd.save(path, nd.ones([1], { dtype: 'bfloat16' })), { code: 'dtype', message: /^save: / });
  await assert.rejects(nd.save(path, { a: [1] }), { code: 'argument' });
  await assert.rejects(nd.save(path, [1], { compress: true }), { code: 'argument', message: /compress/ });
  await assert.rejects(nd.save(join(folder, 'a.csv'), [1]), {
    code: 'argument',
    message: /\.npy, \.npz or \.safetensors/,
  });
  await assert.rejects(nd.save(join(folder, 'folder.npy'), [1]), { name: 'NdError', message: /^save: cannot write/ });
  await assert.rejects(nd.save(join(folder, 'none', 'a.npy'), [1]), (error) => error.cause.code === 'ENOENT');
  assert.deepEqual([fs.readFileSync(path, 'utf8'), fs.readdirSync(folder)], ['old', ['a.npy', 'folder.npy']]);
});

test('the old file survives a write that fails half-way', posix, (t) => {
  const folder = newFolder(t);
  const path = join(folder, 'a.npy');
  fs.writeFileSync(path, 'old');
  const script = `import * as nd from 'ndlane';
    await nd.save(process.argv[1], nd.ones([1e5])).catch((error) => console.log(error.cause.code));`;
  const limited = ['-c', 'ulimit -f 64; exec "$@"', 'sh', process.execPath, '--input-type=module', '-e', script, path];
  assert.equal(execFileSync('sh', limited, { encoding: 'utf8' }), 'EFBIG\n');
  assert.deepEqual([fs.readFileSync(path, 'utf8'), fs.readdirSync(folder)], ['old', ['a.npy']]);
});

test('save keeps a link and the permissions', posix, async (t) => {
  const folder = newFolder(t);
  const [path, link] = [join(folder, 'a.npy'), join(folder, 'link.npy')];
  fs.writeFileSync(path, 'old', { mode: 0o600 });
  fs.symlinkSync(path, link);
  await nd.save(link, [5]);
  assert.deepEqual((await nd.load(path)).tolist(), [5]);
  assert.deepEqual([fs.lstatSync(link).isSymbolicLink(), fs.statSync(path).mode & 0o777], [true, 0o600]);
});

test('load reads a pipe', posix, async (t) => {
  const path = join(newFolder(t), 'pipe');
  execFileSync('mkfifo', [path]);
  const [{ a }] = await Promise.all([
    nd.load(path),
    fs.promises.writeFile(path, nd.writeNpz({ a: nd.ones([50_000]) })),
  ]);
  assert.equal(a.sum(), 50_000);
});

test('load names a path that it cannot read', async (t) => {
  const folder = newFolder(t);
  await assert.rejects(nd.load(join(folder, 'none.npy')), { name: 'NdError', message: /none\.npy.*ENOENT/ });
  await assert.rejects(nd.load(folder), { name: 'NdError', message: /^load: cannot read/ });
});

test('load downloads, and names what goes wrong', async (t) => {
  const file = nd.writeNpy(nd.ones([100_000]));
  const zipped = gzipSync(file);
  const answers = {
    '/plain': (response) => response.end(file),
    '/moved': (response) => response.writeHead(302, { location: '/plain' }).end(),
    '/zipped': (response) =>
      response.writeHead(200, { 'content-encoding': 'gzip', 'content-length': zipped.length }).end(zipped),
    '/page': (response) => response.end('<html><title>Sign in</title>'),
    '/broken': (response) => response.write(file.subarray(0, 9000), () => response.destroy()),
    '/denied?token=secret': (response) => response.writeHead(403).end('<html>'),
  };
  const server = createServer((request, response) => answers[request.url](response)).listen(0, '127.0.0.1');
  t.after(() => server.close().closeAllConnections());
  await once(server, 'listening');
  const origin = `http://127.0.0.1:${server.address().port}`;

  for (const [path, total] of [
    ['/plain', file.length],
    ['/moved', file.length],
    ['/zipped', undefined],
  ]) {
    const reports = [];
    assert.equal((await nd.load(origin + path, { onProgress: (report) => reports.push(report) })).sum(), 100_000);
    assert.equal(reports[0].total, total);
  }
  await assert.rejects(nd.load(`${origin}/page`), { code: 'format', message: /an HTML page/ });
  await assert.rejects(nd.load(`${origin}/broken`), { code: 'format', message: /truncated/ });
  const message = `load: HTTP 403 Forbidden from ${origin}/denied, not a file`;
  await assert.rejects(nd.load(`${origin}/denied?token=secret`), { code: 'format', message });
});

test('a file that is too large for the heap is refused, and one that fits makes room', async (t) => {
  const folder = newFolder(t);
  const paths = [join(folder, 'large.npy'), join(folder, 'fits.npz')];
  await nd.save(paths[0], nd.zeros([40e6], { dtype: 'uint8' }));
  await nd.save(paths[1], { a: nd.ones([2e6]) }, { compress: true });
  const outcome = await inFreshNode(async (nd, [large, fits]) => {
    await nd.init({ maxMemory: 32 << 20, threads: 1 });
    const code = await nd.load(large).catch((error) => error.code);
    const kept = [await nd.load(fits), await nd.load(fits), await nd.load(fits)];
    return [code, ...kept.map(({ a }) => a.sum())];
  }, paths);
  assert.deepEqual(outcome, ['memory', 2e6, 2e6, 2e6]);
});

test('Buffers at odd offsets and values from another realm are taken', async () => {
  const file = nd.writeNpy([1.5, 2]);
  const pooled = Buffer.concat([Buffer.of(0), file]).subarray(1);
  const foreign = runInNewContext('Uint8Array.from(file)', { file });
  for (const bytes of [pooled, foreign, foreign.buffer]) {
    assert.deepEqual(nd.readNpy(bytes).tolist(), [1.5, 2]);
    assert.deepEqual((await nd.load(bytes)).tolist(), [1.5, 2]);
  }
  assert.deepEqual(nd.fromBytes(pooled.subarray(128), { dtype: 'float64' }).tolist(), [1.5, 2]);
  assert.deepEqual(nd.array(pooled.subarray(1, 3)).tolist(), [78, 85]);
  const { shorts, lists } = runInNewContext('({ shorts: Int16Array.of(1, -2, 3).subarray(1), lists: { a: [[4]] } })');
  assert.deepEqual([nd.array(shorts).dtype, nd.array(shorts).tolist()], ['int16', [-2, 3]]);
  assert.deepEqual(nd.readNpz(nd.writeNpz(lists)).a.tolist(), [[4]]);
});
