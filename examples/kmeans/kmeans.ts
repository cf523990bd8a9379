/** Lloyd's k-means. */

import * as nd from 'ndlane';

export interface Clusters {
  /** `[count, width]` */
  centres: nd.NDArray;
  /** For each point, the centre whose mean it is part of. */
  labels: nd.NDArray;
}

/** Moves each centre to the mean of the points nearest to it. A centre that has none stays. */
function step(points: nd.NDArray, centres: nd.NDArray): Clusters {
  const labels = nd.cdist(points, centres, { metric: 'sqeuclidean' }).argmin(1);
  const sums = nd.addAt(nd.zerosLike(centres), labels, points, { axis: 0 });
  const sizes = nd.bincount(labels, { minlength: centres.shape[0] }).expandDims(1);
  return { labels, centres: nd.where(sizes.greater(0), sums.divide(sizes, { dtype: centres.dtype }), centres) };
}

/** Clusters `[rows, width]` floats, starting from the first `count` of them. */
export function kmeans(points: nd.NDArray, count: number, steps: number): Clusters {
  return nd.scope(() => {
    let clusters = nd.scope(() => step(points, points.slice([0, count])));
    for (let done = 1; done < steps; done++) clusters = nd.scope(() => step(points, clusters.centres));
    return clusters;
  });
}
