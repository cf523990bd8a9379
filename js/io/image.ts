/** Pixels from and to a canvas. */

import { arrayOfBytes, borrowBytes, bytesOf, copyOfBytes } from '../core/bytes.js';
import { operand } from '../core/operand.js';
import { method, operation } from '../core/operation.js';
import { isAbsent, readOptions } from '../core/options.js';
import { describe, fault, temporary } from '../core/running.js';
import { dtypeOfTypedArray } from '../dtypes.js';
import type { NDArray } from '../ndarray.js';
import { copyBytes } from '../runtime/copy.js';
import { Remote } from '../runtime/remote.js';
import type { Operand } from '../types.js';

/** An `ImageData`, or any object like one: rows of pixels, each of red, green, blue and alpha. */
export interface Pixels {
  readonly data: Uint8ClampedArray | Uint8Array;
  readonly width: number;
  readonly height: number;
}

/** `ImageData`, in a project that has the types of the DOM. */
type CanvasImage = typeof globalThis extends { ImageData: { prototype: infer Image } } ? Image : Pixels;

const remoteFrom = new Remote('fromImageData');
const remoteTo = new Remote('toImageData');

function readPixels(image: unknown, name: string): { bytes: Uint8Array; height: number; width: number } {
  const { data, width, height } = Object(image) as Pixels;
  if (dtypeOfTypedArray(data) !== 'uint8' || !Number.isInteger(width) || !Number.isInteger(height)) {
    throw fault(
      'argument',
      `${name} must be an ImageData of bytes, or { data, width, height }, not ${describe(image)}`,
    );
  }
  const bytes = bytesOf(data);
  if (bytes.length !== 4 * width * height) {
    throw fault(
      'shape',
      `${width} by ${height} pixels take ${4 * width * height} bytes, but ${name} has ${bytes.length}`,
    );
  }
  return { bytes, height, width };
}

/**
 * A copy of an image's pixels, as `uint8` of shape `[height, width, 4]`, or in `out`.
 *
 * @example
 * nd.fromImageData({ data: Uint8ClampedArray.of(9, 8, 7, 255), width: 1, height: 1 }).tolist(); // [[[9, 8, 7, 255]]]
 */
export const fromImageData: <Out extends NDArray = NDArray<'uint8'>>(
  image: Pixels | CanvasImage,
  options?: { out?: Out },
) => NoInfer<Out> = operation('fromImageData', (image, options) => {
  const { out } = readOptions(options, ['out']);
  const { bytes, height, width } = readPixels(image, 'image');
  const pixels = arrayOfBytes(bytes, [height, width, 4], 'uint8');
  return isAbsent(out) ? pixels : remoteFrom.into(out, temporary(pixels));
});

/**
 * The image of a grey `[height, width]` or of `[height, width, 1, 3 or 4]`, of any dtype and layout. Values are on
 * a scale of 0 to 255, and are rounded and clamped. Where there is no `ImageData`, it is `{ data, width, height }`.
 *
 * @example
 * [...nd.toImageData([[99.7, 300]]).data]; // [100, 100, 100, 255, 255, 255, 255, 255]
 */
export const toImageData: {
  <Out extends Pixels | CanvasImage = CanvasImage>(a: Operand, options?: { out?: Out }): NoInfer<Out>;
  '~method'<Out extends Pixels | CanvasImage = CanvasImage>(options?: { out?: Out }): NoInfer<Out>;
} = method('toImageData', (a, options) => {
  const { out } = readOptions(options, ['out']);
  const rgba = temporary(remoteTo.call(operand(a)));
  const [height, width] = rgba.shape;
  if (isAbsent(out)) {
    const data = new Uint8ClampedArray(copyOfBytes(rgba).buffer);
    return typeof ImageData === 'function' ? new ImageData(data, width, height) : { data, width, height };
  }
  const target = readPixels(out, 'out');
  if (target.width !== width || target.height !== height) {
    throw fault('shape', `the image has ${width} by ${height} pixels, but out has ${target.width} by ${target.height}`);
  }
  copyBytes(target.bytes, borrowBytes(rgba));
  return out;
});
