/** Finds the embeddings that point most nearly the same way as a query. */

import * as nd from 'ndlane';

export interface Matches {
  /** Row numbers, best first. */
  indices: nd.NDArray;
  /** Their cosine similarities. */
  values: nd.NDArray;
}

/** `embeddings` is `[rows, width]` and `query` is `[width]`. Neither needs to be normalised. */
export function search(embeddings: nd.NDArray, query: nd.NDArray, count: number): Matches {
  return nd.scope(() => {
    const similarities = nd.cdist(embeddings, query.expandDims(0), { metric: 'cosineSimilarity' });
    return nd.topk(similarities.ravel(), count);
  });
}
