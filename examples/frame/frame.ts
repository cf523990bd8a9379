/** Prepares a video frame for an image model. */

import * as nd from 'ndlane';

/** ImageNet's statistics, shaped `[3, 1, 1]` to broadcast over each colour's plane. */
const MEAN = [0.485, 0.456, 0.406].map((value) => [[value]]);
const STD = [0.229, 0.224, 0.225].map((value) => [[value]]);

/** Fused: one pass over the pixels, with no array in between. */
const normalise = nd.fuse((planes) => planes.divide(255, { dtype: 'float32' }).subtract(MEAN).divide(STD));

/** From `[height, width, 4]` RGBA bytes, as `nd.fromImageData` gives them, to `[1, 3, height, width]` of `float32`. */
export function normaliseFrame(rgba: nd.NDArray): nd.NDArray {
  return nd.scope(() => normalise(rgba.slice('None, :, :, :3').transpose([0, 3, 1, 2])));
}
