/**
 * Recognises handwritten digits by the nearest mean image. It runs in Node (`main.ts`) and in the playground.
 * The data is MNIST, by Yann LeCun, Corinna Cortes and Christopher Burges.
 */

import * as nd from 'ndlane';

export const SIDE = 28;
export const DIGITS = 10;

export const MNIST_FILES = {
  trainImages: 'train-images-idx3-ubyte',
  trainLabels: 'train-labels-idx1-ubyte',
  testImages: 't10k-images-idx3-ubyte',
  testLabels: 't10k-labels-idx1-ubyte',
};

export type Mnist = Record<keyof typeof MNIST_FILES, Uint8Array>;

export interface Report {
  steps: { name: string; ms: number }[];
  /** Over every pixel of the training images. */
  mean: number;
  std: number;
  /** The mean image of each digit: `DIGITS × SIDE × SIDE` values in [0, 1]. */
  meanImages: Float32Array;
  correct: number;
  tested: number;
}

/** Gets each file through `read`. */
export async function readMnist(read: (file: string) => Promise<Uint8Array>): Promise<Mnist> {
  const entries = Object.entries(MNIST_FILES).map(async ([part, file]) => [part, await read(file)]);
  return Object.fromEntries(await Promise.all(entries));
}

/** An IDX file is two zero bytes, a type (8 for bytes), the rank, the shape in big-endian, and the values. */
function parseIdx(file: Uint8Array): nd.NDArray {
  const header = new DataView(file.buffer, file.byteOffset, file.byteLength);
  if (file.length < 4 || header.getUint32(0) >>> 8 !== 8) throw new Error('This is not an IDX file of bytes.');
  const shape = Array.from({ length: file[3] }, (_, axis) => header.getUint32(4 + 4 * axis));
  const array = nd.empty(shape, { dtype: 'uint8' });
  const values = file.subarray(4 + 4 * shape.length);
  if (values.length !== array.size) throw new Error(`The IDX file has ${values.length} of ${array.size} values.`);
  array.data.set(values); // `data` is the array's own memory.
  return array;
}

/** One row of `float32` in [0, 1] for each image. */
function toRows(images: nd.NDArray): nd.NDArray {
  return images.reshape([-1, SIDE * SIDE]).divide(255, { dtype: 'float32' });
}

function averageByDigit(rows: nd.NDArray, labels: nd.NDArray): nd.NDArray {
  const sums = nd.zeros([DIGITS, SIDE * SIDE], { dtype: 'float32' });
  nd.addAt(sums, labels, rows, { axis: 0 });
  return sums.divide(nd.bincount(labels).expandDims(1), { dtype: 'float32' });
}

export function recogniseDigits(mnist: Mnist): Report {
  const steps: Report['steps'] = [];
  function step<T>(name: string, compute: () => T): T {
    const start = performance.now();
    const result = compute();
    steps.push({ name, ms: performance.now() - start });
    return result;
  }

  // Every array made in the scope is freed when it ends.
  return nd.scope(() => {
    const [trainImages, trainLabels, testImages, testLabels] = step('Fill the arrays', () =>
      [mnist.trainImages, mnist.trainLabels, mnist.testImages, mnist.testLabels].map(parseIdx),
    );
    const [train, test] = step('Scale to [0, 1] in float32', () => [trainImages, testImages].map(toRows));
    const [mean, std] = step('Mean and standard deviation', () => [Number(train.mean()), Number(train.std())]);
    const means = step('Average the training images by digit', () => averageByDigit(train, trainLabels));
    const guesses = step('Classify the test images by nearest mean', () => nd.cdist(test, means).argmin(1));

    const correct = Number(guesses.equal(testLabels).sum());
    return { steps, mean, std, meanImages: means.toTypedArray() as Float32Array, correct, tested: testLabels.size };
  });
}
