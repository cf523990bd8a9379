/** The input and the result of the Explore tab. */

import * as nd from 'ndlane';
import type { Contents, Description, Picture, Plane, Progress, Side, Source } from '../protocol.ts';
import { evaluate, show } from './evaluate.ts';
import { describeArray, drawPlane } from './pictures.ts';
import { makeSample } from './samples.ts';

/** A `Map`, since a file may give an array any name. */
type Arrays = Map<string, nd.NDArray>;

const held: Record<Side, Arrays> = { input: new Map(), result: new Map() };

/** The arrays of a value that is one array or number, or a collection of nothing but arrays. */
function arraysOf(value: unknown): Arrays {
  if (typeof value === 'number' || typeof value === 'boolean') return new Map([['', nd.array(value)]]);
  if (value instanceof nd.NDArray) return new Map([['', value]]);
  const isCollection = typeof value === 'object' && value !== null && !ArrayBuffer.isView(value);
  const entries = isCollection ? Object.entries(value) : [];
  return new Map(entries.every(([, item]) => item instanceof nd.NDArray) ? entries : []);
}

async function readPhoto(file: File): Promise<nd.NDArray> {
  const bitmap = await createImageBitmap(file).catch(() => {
    throw new Error('this browser cannot decode the image');
  });
  const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext('2d');
  if (!context) throw new Error('the image is too large for this browser');
  context.drawImage(bitmap, 0, 0);
  return nd.fromImageData(context.getImageData(0, 0, bitmap.width, bitmap.height));
}

function read(source: Source, report: (progress: Progress) => void): unknown {
  if (typeof source === 'string') return makeSample(source);
  if (source.type.startsWith('image/')) return readPhoto(source);
  return nd.load(source, { onProgress: ({ loaded }) => report({ label: 'Reading', done: loaded / source.size }) });
}

/** Replaces the input. If that fails, the old one stays. */
export async function open(source: Source, report: (progress: Progress) => void): Promise<Contents> {
  const arrays = arraysOf(await read(source, report));
  if (arrays.size === 0) throw new Error('the file has no arrays');
  for (const array of held.input.values()) array.dispose();
  held.input = arrays;
  return { names: [...arrays.keys()] };
}

function find(side: Side, name: string): nd.NDArray {
  const array = held[side].get(name);
  if (!array) throw new Error(`There is no ${side} yet.`);
  return array;
}

/** Runs `code` with the input called `name` as `a`. */
export async function run(code: string, name: string): Promise<Contents & { ms: number }> {
  // The code gets views of its own, which it may dispose.
  const arrays = Object.fromEntries([...held.input].map(([key, array]) => [key, nd.asarray(array)]));
  const a = nd.asarray(find('input', name));
  const start = performance.now();
  const value = await evaluate(code, { nd, a, arrays });
  const ms = performance.now() - start;
  held.result = arraysOf(value);
  return { names: [...held.result.keys()], text: held.result.size > 0 ? undefined : show(value), ms };
}

export const describe = (side: Side, name: string): Description => describeArray(find(side, name));

export const draw = (side: Side, name: string, plane: Plane | undefined): Picture => drawPlane(find(side, name), plane);

/** The array as a file, in the format that has its dtype. */
export function save(side: Side, name: string): File {
  const array = find(side, name);
  return array.dtype === 'bfloat16'
    ? new File([nd.writeSafetensors({ [side]: array })], `${side}.safetensors`)
    : new File([nd.writeNpy(array)], `${side}.npy`);
}
