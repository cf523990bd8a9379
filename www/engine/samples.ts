/** The samples, which are computed here and not downloaded. */

import * as nd from 'ndlane';
import type { SampleName } from '../catalogue.ts';

const [WIDTH, HEIGHT, HORIZON] = [960, 640, 420];

type Canvas = OffscreenCanvasRenderingContext2D;

function paintSky(canvas: Canvas): void {
  const sky = canvas.createLinearGradient(0, 0, 0, HORIZON);
  for (const [stop, colour] of ['#1c1a5e', '#6a3d9c', '#e0628c', '#ffa96b', '#ffe2a0'].entries()) {
    sky.addColorStop(stop / 4, colour);
  }
  canvas.fillStyle = sky;
  canvas.fillRect(0, 0, WIDTH, HORIZON);
  const rng = nd.random.defaultRng(3);
  const disc = (x: number, y: number, radius: number, colour: string): void => {
    canvas.fillStyle = colour;
    canvas.beginPath();
    canvas.arc(x, y, radius, 0, 2 * Math.PI);
    canvas.fill();
  };
  for (let star = 0; star < 60; star++)
    disc(rng.uniform(0, WIDTH), rng.uniform(0, 130), rng.uniform(0.5, 1.6), '#fffc');
  for (const radius of [170, 135, 105]) disc(600, 250, radius, '#ffe9b022');
  disc(600, 250, 78, '#fff3c9');
}

function paintMountains(canvas: Canvas): void {
  for (const [ridge, colour] of ['#b25a8e', '#7c3d7f', '#4b2a68', '#241a47'].entries()) {
    canvas.fillStyle = colour;
    canvas.beginPath();
    canvas.moveTo(0, HORIZON);
    for (let x = 0; x <= WIDTH; x += 2) {
      const wave = (scale: number): number => Math.abs(Math.sin((x * scale) / 210 + ridge * 2.1 + scale)) / scale;
      const roughness = 1.7 - [1, 2.3, 4.9, 11, 23].reduce((sum, scale) => sum + wave(scale), 0);
      const valley = 0.45 + ((x - 600) / 560) ** 2;
      canvas.lineTo(x, HORIZON - (4 - ridge) * (14 + 30 * roughness * valley));
    }
    canvas.lineTo(WIDTH, HORIZON);
    canvas.fill();
  }
}

/** A lake mirrors the sky, with each row pushed aside by a wave. */
function sunset(): nd.NDArray {
  const canvas = new OffscreenCanvas(WIDTH, HORIZON).getContext('2d') as Canvas;
  paintSky(canvas);
  paintMountains(canvas);
  const above = nd.fromImageData(canvas.getImageData(0, 0, WIDTH, HORIZON));
  const lake = Array.from({ length: HEIGHT - HORIZON }, (_, depth) => {
    const shift = Math.round((Math.sin(9 * Math.sqrt(depth)) * depth) / 16);
    const columns = nd
      .arange(WIDTH)
      .add(shift)
      .clip(0, WIDTH - 1);
    return above.slice(-1 - Math.floor(1.35 * depth)).take(columns, { axis: 0 });
  });
  return nd.concatenate([above, nd.stack(lake).multiply([0.92, 0.74, 0.8, 1]).astype('uint8')]);
}

const axis = (from: number, to: number, count: number): nd.NDArray<'float32'> =>
  nd.linspace(from, to, count, { dtype: 'float32' });

/** Three stones in a pond. */
function ripples(): nd.NDArray {
  const [x, y] = [axis(-3, 3, 768), axis(-2, 2, 512).expandDims(1)];
  const wave = ([left, top]: number[]): nd.NDArray => {
    const distance = nd.hypot(x.subtract(left), y.subtract(top));
    return distance.multiply(14).cos().divide(distance.add(1));
  };
  return nd
    .stack(
      [
        [-1.2, -0.4],
        [1.1, -0.7],
        [0.3, 0.9],
      ].map(wave),
    )
    .sum(0);
}

/** A gyroid that fades from the middle. */
function volume(): nd.NDArray {
  const [x, y, z] = [axis(-12, 12, 192), axis(-8, 8, 128).reshape([-1, 1]), axis(-5, 5, 48).reshape([-1, 1, 1])];
  const gyroid = x.sin().multiply(y.cos()).add(y.sin().multiply(z.cos())).add(z.sin().multiply(x.cos()));
  return gyroid.multiply(x.square().add(y.square()).add(z.square()).divide(-90).exp());
}

/** Tensors as a small transformer has them. */
function weights(): Record<string, nd.NDArray> {
  const rng = nd.random.defaultRng(7);
  const angles = nd.outer(axis(0, 127, 128), nd.power(200, axis(0, -1, 96)));
  return {
    'positions.weight': nd.concatenate([angles.sin(), angles.cos()], 1),
    'attention.weight': rng.normal(0, 0.02, [4, 64, 96]).astype('bfloat16'),
    'attention.mask': nd.ones([24, 24], { dtype: 'bool' }).tril(),
    'norm.bias': rng.normal(0, 0.1, [96]).astype('float16'),
  };
}

const MAKERS: Record<SampleName, () => unknown> = {
  Sunset: sunset,
  Ripples: ripples,
  Volume: volume,
  Weights: weights,
};

export const makeSample = (name: SampleName): unknown => nd.scope(MAKERS[name]);
