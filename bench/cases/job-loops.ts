/** The whole jobs as plain JS loops: a contestant in `float32`, and the reference in `float64`. */
import { CHANNEL_SCALE, CHANNEL_SHIFT, CLUSTERS, type Input, KMEANS_STEPS, MATCHES } from './case.ts';

type Floats = Float32Array | Float64Array;

export function frameLoop<T extends Floats>({ values }: Input, Result: new (n: number) => T): T {
  const pixels = values.length / 4;
  const planes = new Result(3 * pixels);
  const [redScale, greenScale, blueScale] = CHANNEL_SCALE;
  const [redShift, greenShift, blueShift] = CHANNEL_SHIFT;
  for (let i = 0; i < pixels; i++) {
    planes[i] = values[4 * i] * redScale + redShift;
    planes[pixels + i] = values[4 * i + 1] * greenScale + greenShift;
    planes[2 * pixels + i] = values[4 * i + 2] * blueScale + blueShift;
  }
  return planes;
}

/** The indices of the `MATCHES` highest scores, best first. */
export function bestMatches(scores: ArrayLike<number>): number[] {
  const best: number[] = [];
  for (let i = 0; i < scores.length; i++) {
    let place = best.length;
    while (place > 0 && scores[i] > scores[best[place - 1]]) place--;
    if (place === MATCHES) continue;
    best.splice(place, 0, i);
    if (best.length > MATCHES) best.pop();
  }
  return best;
}

export function searchLoop({ shape: [rows, width], values }: Input, query: Input): number[] {
  const wanted = query.values;
  const scores = new Float64Array(rows);
  for (let row = 0; row < rows; row++) {
    let dot = 0;
    let squares = 0;
    for (let i = 0; i < width; i++) {
      const value = values[row * width + i];
      dot += value * wanted[i];
      squares += value * value;
    }
    // The query's own length is the same in every score, so it cannot change their order.
    scores[row] = dot / Math.sqrt(squares);
  }
  return bestMatches(scores);
}

export function kmeansLoop({ shape: [rows, width], values }: Input): Float64Array {
  const centres = Float64Array.from(values.subarray(0, CLUSTERS * width));
  for (let step = 0; step < KMEANS_STEPS; step++) {
    const sums = new Float64Array(centres.length);
    const counts = new Int32Array(CLUSTERS);
    for (let row = 0; row < rows; row++) {
      let nearest = 0;
      let least = Infinity;
      for (let centre = 0; centre < CLUSTERS; centre++) {
        let distance = 0;
        for (let i = 0; i < width; i++) {
          const gap = values[row * width + i] - centres[centre * width + i];
          distance += gap * gap;
        }
        if (distance < least) {
          least = distance;
          nearest = centre;
        }
      }
      counts[nearest]++;
      for (let i = 0; i < width; i++) sums[nearest * width + i] += values[row * width + i];
    }
    for (let i = 0; i < sums.length; i++) centres[i] = sums[i] / counts[Math.floor(i / width)];
  }
  return centres;
}
