/** Statistics, histograms and images of arrays. */

import * as nd from 'ndlane';
import { HEAT_COLOURS } from '../catalogue.ts';
import type { Description, Picture, Plane } from '../protocol.ts';

const MOST_BINS = 64;
const SHADES = 255;
/** The most rows or columns of an image. */
const MOST_PIXELS = 1024;
const LEAST_PIXELS = 128;

/** Which of `count` equal parts of the range each value is in, and `count` for those that are not finite. */
function levels(array: nd.NDArray, { min, max }: nd.Stats, count: number): nd.NDArray {
  // Halves, as the whole of the widest range would overflow.
  const span = max / 2 - min / 2 || 1;
  const level = nd.fuse((x) => {
    const part = x
      .astype('float64')
      .divide(2)
      .subtract(min / 2)
      .divide(span)
      .multiply(count);
    return nd.where(x.isfinite(), part.minimum(count - 1), count).astype('uint8');
  });
  return level(array);
}

function histogram(array: nd.NDArray, stats: nd.Stats): number[] {
  if (Number.isNaN(stats.min)) return [];
  const isWhole = !array.dtype.includes('float') || stats.min === stats.max;
  const bins = isWhole ? Math.min(MOST_BINS, stats.max - stats.min + 1) : MOST_BINS;
  const counts = nd.bincount(levels(array, stats, bins).ravel(), { minlength: bins });
  return Array.from(counts.toTypedArray().subarray(0, bins));
}

export function describeArray(array: nd.NDArray): Description {
  const { shape, strides, dtype, nbytes, isCContiguous, isFContiguous } = array;
  const layout = isCContiguous ? 'C order' : isFContiguous ? 'F order' : 'strided';
  const stats = array.stats();
  const counts = nd.scope(() => histogram(array, stats));
  return { shape, strides, dtype, nbytes, layout, stats, histogram: counts, text: array.toString() };
}

/** An RGBA row for each shade, and a clear one for what is not finite. */
function palette(): nd.NDArray {
  const shade = (level: number): number[] => {
    const place = (level / SHADES) * (HEAT_COLOURS.length - 1);
    const [from, to] = HEAT_COLOURS.slice(Math.floor(place));
    return [...from.map((value, channel) => value + (to[channel] - value) * (place % 1)), 255];
  };
  return nd.array([...Array.from({ length: SHADES }, (_, level) => shade(level)), [0, 0, 0, 0]]).astype('uint8');
}

/** The values of a matrix as heat. */
export function heatmap(matrix: nd.NDArray): Omit<Picture, 'isThinned'> {
  const stats = matrix.stats();
  const image = palette()
    .take(levels(matrix, stats, SHADES), { axis: 0 })
    .toImageData();
  return { image, range: [stats.min, stats.max] };
}

/** Colours from 0 to 1 or from 0 to 255 show as they are, and any others are stretched. */
function photo(pixels: nd.NDArray): ImageData {
  if (pixels.dtype === 'uint8') return pixels.toImageData();
  const colours = pixels.slice('..., :3');
  const stats = colours.stats();
  if (stats.min < 0 || stats.max > 255) return levels(colours, stats, SHADES).toImageData();
  return colours
    .astype('float32')
    .multiply(stats.max > 1 ? 1 : 255)
    .toImageData();
}

/** The view of `plane`, as rows, columns and perhaps colours. A vector is one row. */
function cut(array: nd.NDArray, plane: Plane | undefined): nd.NDArray {
  if (!plane) return array.reshape([1, -1]);
  const shown = [plane.rows, plane.columns, plane.colours].filter((axis) => axis !== undefined);
  const others = [...array.shape.keys()].filter((axis) => !shown.includes(axis));
  return array.transpose([...others, ...shown]).slice(...others.map((axis) => plane.indices[axis]));
}

export function drawPlane(array: nd.NDArray, plane: Plane | undefined): Picture {
  return nd.scope(() => {
    const whole = cut(array, plane);
    const [rows, columns] = whole.shape;
    // One step keeps the proportions, but a long, thin matrix keeps all of its short side.
    const step = Math.ceil(Math.max(rows, columns) / MOST_PIXELS);
    const along = (extent: number): number => (extent / step < LEAST_PIXELS ? Math.ceil(extent / MOST_PIXELS) : step);
    const thinned = whole.slice(`::${along(rows)}, ::${along(columns)}`);
    return {
      ...(thinned.ndim === 3 ? { image: photo(thinned) } : heatmap(thinned)),
      isThinned: thinned.size < whole.size,
    };
  });
}
