/** all-MiniLM-L6-v2, a BERT encoder that turns a sentence into 384 numbers. It runs wherever ndlane does. */

import * as nd from 'ndlane';

export type Weights = Record<string, nd.NDArray>;

const LAYERS = 6;
const HEADS = 12;
const EPSILON = 1e-12;
const PADDING = 0;

function linear(weights: Weights, name: string, x: nd.NDArray): nd.NDArray {
  return x.matmul(weights[`${name}.weight`].T, { bias: weights[`${name}.bias`] });
}

/** Normalises `x` in place. */
function normalise(weights: Weights, name: string, x: nd.NDArray): nd.NDArray {
  const [scale, bias] = [weights[`${name}.LayerNorm.weight`], weights[`${name}.LayerNorm.bias`]];
  return x.layerNorm({ scale, bias, eps: EPSILON, out: x });
}

/** Lets each token of `x`, `[sentences, tokens, width]`, gather from those that `mask` does not send to −∞. */
function attend(weights: Weights, name: string, x: nd.NDArray, mask: nd.NDArray): nd.NDArray {
  const [sentences, tokens, width] = x.shape;
  const [queries, keys, values] = ['query', 'key', 'value'].map((part) =>
    linear(weights, `${name}.self.${part}`, x).reshape([sentences, tokens, HEADS, -1]),
  );
  queries.muli(1 / Math.sqrt(width / HEADS));
  const scores = queries.transpose([0, 2, 1, 3]).matmul(keys.transpose([0, 2, 3, 1]), { bias: mask });
  const gathered = nd.einsum('shqk,skhd->sqhd', scores.softmax({ out: scores }), values);
  return linear(weights, `${name}.output.dense`, gathered.reshape(x.shape));
}

function layer(weights: Weights, name: string, x: nd.NDArray, mask: nd.NDArray): nd.NDArray {
  const attended = attend(weights, `${name}.attention`, x, mask).addi(x);
  normalise(weights, `${name}.attention.output`, attended);
  const hidden = linear(weights, `${name}.intermediate.dense`, attended);
  const output = linear(weights, `${name}.output.dense`, hidden.gelu({ out: hidden })).addi(attended);
  return normalise(weights, `${name}.output`, output);
}

/** A unit vector for each sentence, given as the numbers of its tokens. */
export function embed(weights: Weights, sentences: readonly (readonly number[])[]): nd.NDArray {
  return nd.scope(() => {
    const length = Math.max(...sentences.map((tokens) => tokens.length));
    const ids = nd.array(sentences.map((tokens) => Array.from({ length }, (_, place) => tokens[place] ?? PADDING)));
    const isToken = nd.less(
      nd.arange(length),
      sentences.map((tokens) => [tokens.length]),
    );
    const mask = nd.where(isToken, 0, -Infinity, { dtype: 'float32' }).expandDims([1, 2]);

    let x = weights['embeddings.word_embeddings.weight'].take(ids, { axis: 0 });
    x.addi(weights['embeddings.position_embeddings.weight'].slice([0, length]));
    x.addi(weights['embeddings.token_type_embeddings.weight'].slice(0));
    normalise(weights, 'embeddings', x);
    for (let index = 0; index < LAYERS; index++) x = nd.scope(() => layer(weights, `encoder.layer.${index}`, x, mask));

    const sums = nd.einsum('st,std->sd', isToken, x);
    return sums.divi(sums.norm({ axis: 1, keepdims: true }));
  });
}
