/** Seeded inputs: every library and every run gets the same numbers. */
import { ARRAY_TYPES, type Case, CLUSTERS, type Input, sizeOf } from './case.ts';

/** Xorshift32, cut to the 24 bits that `float32` holds exactly. */
function uniform(seed: number): () => number {
  let state = Math.imul(seed, 0x9e3779b9);
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 8) / 2 ** 24;
  };
}

export function makeInputs({ shapes, dtype, spread }: Case): Input[] {
  return shapes.map((shape, position) => {
    const next = uniform(position + 1);
    const values = new ARRAY_TYPES[dtype](sizeOf(shape));
    const [scale, shift] = dtype === 'uint8' ? [256, 0] : spread === 'signed' ? [2, -1] : [1, 0];
    for (let i = 0; i < values.length; i++) values[i] = next() * scale + shift;
    if (spread === 'clustered') {
      // Clusters lie well apart, so that rounding cannot move a point from one to another.
      const centres = Array.from({ length: CLUSTERS * shape[1] }, () => 2 * next());
      for (let i = 0; i < values.length; i++) values[i] += centres[i % centres.length];
    }
    return { shape, dtype, values };
  });
}
