/** `npm start`: recognises MNIST's handwritten digits, and times each step. */

import * as nd from 'ndlane';
import { readMnist, recogniseDigits, SIDE } from './digits.ts';
import { readMnistFile } from './files.ts';

const SHADES = ' .:-=+*#%@';
const DRAWN_DIGIT = 3;

/** Two characters a pixel, because a character is half as wide as it is tall. */
function draw(image: Float32Array): string {
  const shade = (value: number) => SHADES[Math.round(value * (SHADES.length - 1))].repeat(2);
  const lines = Array.from({ length: SIDE }, (_, row) =>
    Array.from(image.subarray(row * SIDE, (row + 1) * SIDE), shade),
  );
  return lines
    .map((line) => line.join('').trimEnd())
    .filter(Boolean)
    .join('\n');
}

const { version, simd, threads, reason } = await nd.init();
console.log(`ndlane ${version}: SIMD ${simd ? 'on' : 'off'}, threads: ${threads}${reason ? ` (${reason})` : ''}`);
console.log('MNIST, by Yann LeCun, Corinna Cortes and Christopher Burges\n');

const { steps, mean, std, meanImages, correct, tested } = recogniseDigits(await readMnist(readMnistFile));

console.log(`The mean ${DRAWN_DIGIT}:\n\n${draw(meanImages.subarray(DRAWN_DIGIT * SIDE * SIDE))}\n`);
for (const { name, ms } of steps) console.log(`${name.padEnd(42)}${ms.toFixed(1).padStart(7)} ms`);
console.log(`\nPixels: mean ${mean.toFixed(4)}, standard deviation ${std.toFixed(4)}`);
console.log(`Right: ${correct.toLocaleString('en')} of ${tested.toLocaleString('en')} test images`);
