import assert from 'node:assert/strict';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import * as nd from 'ndlane';
import { launchBrowser } from '../../scripts/lib/browser.ts';
import { serve } from '../../scripts/lib/server.ts';
import { buildSite } from '../../scripts/lib/site.ts';

const scratch = mkdtempSync(join(tmpdir(), 'ndlane-playground-'));
const site = await buildSite(join(scratch, 'site'));
const [server, browser] = await Promise.all([serve(site), launchBrowser('chromium')]);
const page = await browser.newPage();
const crashes = [];
page.on('pageerror', (error) => crashes.push(error));
page.setDefaultTimeout(120_000);

after(async () => {
  await Promise.all([browser.close(), server.close()]);
  rmSync(scratch, { recursive: true });
  assert.deepEqual(crashes, []);
});

const idle = () => page.waitForSelector('#explore[aria-busy=false]');
const text = (selector) => page.$eval(selector, (element) => element.textContent);
const errors = () => page.$$eval('.error', (all) => all.map((error) => error.textContent).join(''));
const facts = (side) =>
  page.$$eval(`#${side} dt`, (terms) =>
    Object.fromEntries(terms.map((dt) => [dt.textContent, dt.nextSibling.textContent])),
  );
const pixels = (side) =>
  page.$eval(`#${side} canvas`, (canvas) => {
    const { width, height, data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    return { width, height, first: [...data.slice(0, 4)], last: [...data.slice(-4)] };
  });

/** Fails if there are none, so that a loop over them cannot pass by being empty. */
async function everyOne(selector) {
  const found = await page.$$(selector);
  assert.ok(found.length > 0, `the page has no ${selector}`);
  return found;
}

async function visit(url) {
  await page.goto(url);
  await idle();
}

async function press(label) {
  await page.click(`::-p-aria([name="${label}"][role="button"])`);
  await idle();
}

async function drop(name, bytes, type = '') {
  await page.evaluate(
    (name, bytes, type) => {
      const dataTransfer = new DataTransfer();
      dataTransfer.items.add(new File([Uint8Array.from(bytes)], name, { type }));
      document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
    },
    name,
    [...bytes],
    type,
  );
  await idle();
}

async function submit(code) {
  await page.$eval('#code', (editor) => editor.select());
  await page.focus('#code');
  await page.keyboard.sendCharacter(code);
  await page.keyboard.down('Control');
  await page.keyboard.press('Enter');
  await page.keyboard.up('Control');
}

const run = (code) => submit(code).then(idle);

/** The name and the bytes of the file that the result's button number `place` offers. */
async function downloaded(place) {
  const [name, bytes] = await page.evaluate(async (place) => {
    const link = await new Promise((resolve) => {
      HTMLAnchorElement.prototype.click = function () {
        resolve(this);
      };
      document.querySelectorAll('#result .actions button')[place].click();
    });
    return [link.download, [...new Uint8Array(await (await fetch(link.href)).arrayBuffer())]];
  }, place);
  return { name, bytes: Uint8Array.from(bytes) };
}

const [COLDEST, HOTTEST] = [
  [18, 12, 52, 255],
  [254, 239, 176, 255],
];

test('the page opens on a sample, its result, and the state of SIMD and threads', async () => {
  await visit(server.url);
  assert.match(await text('#runtime'), /^SIMD on\d+ threads?, all cores$/);
  assert.deepEqual([(await facts('input')).shape, (await facts('result')).dtype], ['[640, 960, 4]', 'float32']);
  assert.match(await text('#time'), /^Ran in [\d.]+ [µm]?s$/);
});

test('every sample and all the code on offer run', async () => {
  for (const sample of await everyOne('#samples button')) {
    await sample.click();
    await idle();
    for (const recipe of await everyOne('#recipes button')) {
      await recipe.click();
      await idle();
      assert.equal(await errors(), '');
      assert.ok((await facts('result')).shape);
    }
  }
});

test('a chosen npy file shows its layout, statistics, histogram and heatmap', async () => {
  const path = join(scratch, 'grid.npy');
  writeFileSync(path, nd.writeNpy(nd.array([0, 1, 1, 1, 2, 3], { shape: [2, 3], dtype: 'int16', order: 'F' })));
  const [chooser] = await Promise.all([page.waitForFileChooser(), page.click('#choose')]);
  await chooser.accept([path]);
  await page.waitForSelector('#input .caption[title="grid.npy"]');
  await idle();
  const { shape, strides, dtype, layout, min, max, mean, zeros } = await facts('input');
  assert.deepEqual([shape, strides, dtype, layout], ['[2, 3]', '[1, 2]', 'int16', 'F order']);
  assert.deepEqual([min, max, mean, zeros], ['0', '3', '1.333', '1']);
  assert.equal(await page.$$eval('#input .histogram div', (bars) => bars.map((bar) => bar.title).join()), '1,3,1,1');
  assert.deepEqual(await pixels('input'), { width: 3, height: 2, first: COLDEST, last: HOTTEST });
});

test('any 2-D slice can be chosen, by keyboard too', async () => {
  await drop('cube.npy', nd.writeNpy(nd.arange(2 * 5 * 6).reshape([2, 5, 6])));
  const range = (expected) =>
    page.waitForFunction(
      (expected) => document.querySelector('#input .picture .scale').textContent === expected.join(''),
      {},
      expected,
    );
  await range([30, 59]);
  await page.select('#input [name=columns]', 'axis 0');
  await range([3, 57]);
  await page.focus('#input .slider:last-child input');
  await page.keyboard.press('ArrowRight');
  await range([4, 58]);
  assert.deepEqual(await pixels('input'), { width: 2, height: 5, first: COLDEST, last: HOTTEST });
});

test('the arrays of a dropped archive are chosen by name, and names stay text', async () => {
  const name = '<img src=x onerror=alert(1)>';
  const arrays = { first: nd.array([NaN, 1]), [name]: nd.ones([2, 2], { dtype: 'float16' }), none: nd.zeros([0, 2]) };
  for (const [file, bytes] of [
    [`${name}.npz`, nd.writeNpz(arrays)],
    ['model.safetensors', nd.writeSafetensors(arrays)],
  ]) {
    await drop(file, bytes);
    for (const [member, { shape }] of Object.entries(arrays)) {
      await page.select('#input > select', member);
      await idle();
      assert.deepEqual([await text('#input .caption'), (await facts('input')).shape], [file, `[${shape.join(', ')}]`]);
      assert.equal(await text('#input .error'), '');
    }
    assert.equal(await page.$('main img'), null);
  }
});

test('typed code runs, and its result downloads as npy, and as a picture that opens as a photo', async () => {
  await drop('grid.npy', nd.writeNpy(nd.arange(6).reshape([2, 3])));
  await run('const twice = a.multiply(2);\ntwice.T');
  const [npy, png] = [await downloaded(0), await downloaded(1)];
  assert.deepEqual([npy.name, nd.readNpy(npy.bytes).toString()], ['result.npy', '[[ 0.  6.]\n [ 2.  8.]\n [ 4. 10.]]']);
  await drop(png.name, png.bytes, 'image/png');
  assert.equal((await facts('input')).shape, '[3, 2, 4]');
  await run('a.get(0, 0, 2)');
  assert.equal(await text('#result .printed'), `${COLDEST[2]}.0`);
  await run('await null; return { rank: a.ndim }');
  assert.equal(await text('#result .printed'), '{\n  "rank": 3\n}');
});

test('a bad file gives a message, and the input stays', async () => {
  await drop('cut.npy', nd.writeNpy(nd.arange(100)).subarray(0, 200));
  assert.match(await errors(), /^Cannot open cut\.npy: load: ./);
  await drop('fake.png', [1, 2, 3], 'image/png');
  assert.match(await errors(), /^Cannot open fake\.png: .*decode/);
  assert.equal((await facts('input')).shape, '[3, 2, 4]');
});

test('bad code gives a message, endless code can be stopped, and the next run works', async () => {
  await run('a.add(');
  assert.match(await text('#code-error'), /^SyntaxError/);
  await run('a.dispose(); nd.zeros([2]).add([1, 2, 3])');
  assert.match(await text('#code-error'), /^add: shapes \[2] and \[3]/);
  await submit('for (;;);');
  await page.waitForSelector('#stop', { visible: true });
  await press('Stop');
  await run('a.max(0)');
  assert.deepEqual([await errors(), (await facts('result')).shape], ['', '[2, 4]']);
});

/** Moves one tab to the right and starts its job, with the keyboard alone. */
async function startNextTab() {
  await page.focus('[role=tab][aria-selected=true]');
  for (const key of ['ArrowRight', 'Tab', 'Enter']) await page.keyboard.press(key);
}

test('the benchmark charts each case as it ends, while the page goes on answering', async () => {
  await startNextTab();
  await page.waitForSelector('#benchmark .chart');
  assert.ok(await page.$eval('#benchmark progress', ({ hidden, value }) => !hidden && value > 0 && value < 1));
  await page.waitForSelector('#benchmark progress[hidden]');
  assert.equal(await errors(), '');
  assert.match(await text('#benchmark .status'), /has [\d.]+× the speed/);
  assert.match(await text('#benchmark .chart:nth-child(8)'), /Plain JavaScript[\d.]+ .?sndlane, 1 thread[\d.]+/);
});

test('the digits example gets what NumPy gets', async () => {
  await startNextTab();
  await page.waitForSelector('#digits :is(.score, .error:not(:empty))');
  assert.match(await text('#digits'), /8,203 of 10,000.*0\.1307.*0\.3081/);
  assert.equal((await page.$$('#digits canvas')).length, 10);
});

test('nothing is wider than a small phone', async () => {
  await page.setViewport({ width: 320, height: 640 });
  for (const tab of await everyOne('[role=tab]')) {
    await tab.click();
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
  }
});

test('in a folder of a host without the headers, it runs on one thread and says why', async (t) => {
  const plain = await serve(scratch, { isolated: false });
  t.after(() => plain.close());
  await visit(`${plain.url}site/`);
  assert.match(await text('#runtime'), /1 thread/);
  if (await page.evaluate(() => navigator.hardwareConcurrency > 1))
    assert.match(await text('#reason'), /not cross-origin isolated/);
  assert.deepEqual([await errors(), (await facts('result')).dtype], ['', 'float32']);
});
