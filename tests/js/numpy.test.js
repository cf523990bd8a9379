// ndlane against NumPy's own answers. tests/numpy/generate.py says how to make and run more cases.

import * as nd from 'ndlane';
import { assert, inBrowser, readFixture, test } from './harness.js';
import { describe, runCase } from './numpy/case.js';

const NO_COUNTERPART = {
  'runs the library': 'init info setThreads memory scope dispose keep NDArray NdError constructor',
  'is held to files that NumPy wrote, in tests/roundtrip':
    'load save readNpy readNpz readSafetensors readSafetensorsMetadata writeNpy writeNpz writeSafetensors',
  "is held to NumPy's text, in printing.test.js": 'toString',
  'converts to or from a JavaScript type': 'toTypedArray strided toJSON fromJSON toImageData fromImageData',
  'takes a JavaScript function': 'fuse map',
  "speaks of ND4J's layouts, which NumPy lacks": `shapeInfo fromShapeInfo sameLayout shape.offset shape.offsets
    shape.tadOffsets shape.innerIndex shape.outerIndexes shape.isScalar shape.isVector shape.isRowVector
    shape.isColumnVector shape.isMatrix shape.isEmpty`,
};

async function readCases() {
  const path = inBrowser ? undefined : process.env.NDLANE_NUMPY_CASES;
  const bytes = path ? (await import('node:fs')).readFileSync(path) : await readFixture('numpy.jsonl');
  const byName = new Map();
  for (let start = 0, end = bytes.indexOf(10); end >= 0; start = end + 1, end = bytes.indexOf(10, start)) {
    const testCase = JSON.parse(new TextDecoder().decode(bytes.subarray(start, end)));
    if (!byName.has(testCase.name)) byName.set(testCase.name, []);
    byName.get(testCase.name).push(testCase);
  }
  return byName;
}

const casesByName = await readCases();

for (const [name, cases] of casesByName) {
  test(`${name} agrees with NumPy in ${cases.length} cases`, () => {
    const differences = cases.flatMap((testCase) => {
      try {
        runCase(testCase);
        return [];
      } catch (error) {
        return [`${testCase.seed}: ${error.message.split('\n')[0]}\n    ${describe(testCase)}`];
      }
    });
    assert.ok(differences.length === 0, `${differences.length} differ:\n${differences.slice(0, 5).join('\n')}`);
  });
}

test('every operation has a case that NumPy answers, or a reason to have none', () => {
  const functionsOf = (object) =>
    Object.getOwnPropertyNames(object).filter(
      (name) => typeof Object.getOwnPropertyDescriptor(object, name).value === 'function',
    );
  const ofGenerators = functionsOf(nd.random.defaultRng(0));
  const operations = new Set([
    ...functionsOf(nd),
    ...functionsOf(nd.NDArray.prototype),
    ...Object.keys(nd.shape).map((name) => `shape.${name}`),
    ...ofGenerators.map((name) => `random.${name}`),
  ]);
  const excused = Object.values(NO_COUNTERPART).flatMap((names) => names.split(/\s+/));
  const isAnswered = (name) => casesByName.get(name)?.some(({ expected }) => !expected.$refusal);
  assert.deepEqual(
    [...operations].filter((name) => !isAnswered(name) && !excused.includes(name)),
    [],
  );
  assert.deepEqual(
    excused.filter((name) => !operations.has(name)),
    [],
  );
});
