/** Runs `examples/digits` on the files that the site serves. */

import * as nd from 'ndlane';
import { DIGITS, MNIST_FILES, type Report, readMnist, recogniseDigits, SIDE } from '../../examples/digits/digits.ts';
import type { Progress } from '../protocol.ts';
import { heatmap } from './pictures.ts';

const GZIP_START = 0x1f;

async function download(file: string, onBytes: (count: number, total: number) => void): Promise<Uint8Array> {
  const response = await fetch(`mnist/${file}.gz`);
  if (!response.ok || !response.body) throw new Error(`Cannot download ${file}: HTTP ${response.status}`);
  const [total, reader] = [Number(response.headers.get('Content-Length')), response.body.getReader()];
  const pieces: Uint8Array<ArrayBuffer>[] = [];
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    pieces.push(piece.value);
    onBytes(piece.value.length, total);
  }
  // Some hosts have the browser unpack a `.gz` file on its way.
  const stream = new Blob(pieces).stream();
  const unpacked = pieces[0]?.[0] === GZIP_START ? stream.pipeThrough(new DecompressionStream('gzip')) : stream;
  return new Uint8Array(await new Response(unpacked).arrayBuffer());
}

export async function runDigits(report: (progress: Progress) => void): Promise<Report & { pictures: ImageData[] }> {
  // The training images are most of the download.
  let loaded = 0;
  const mnist = await readMnist((file) =>
    download(file, (count, total) => {
      if (file !== MNIST_FILES.trainImages) return;
      loaded += count;
      report({ label: 'Downloading MNIST', done: loaded <= total ? loaded / total : undefined });
    }),
  );
  report({ label: 'Computing' });
  const outcome = recogniseDigits(mnist);
  const means = nd.array(outcome.meanImages, { shape: [DIGITS, SIDE, SIDE] });
  return { ...outcome, pictures: Array.from(means, (mean) => heatmap(mean).image) };
}
