/** The samples, the code that the editor offers for them, and the colours of a heatmap. */

export const SAMPLE_NAMES = ['Sunset', 'Ripples', 'Volume', 'Weights'] as const;
export type SampleName = (typeof SAMPLE_NAMES)[number];

/** From the least value to the greatest, ever lighter. */
export const HEAT_COLOURS = [
  [18, 12, 52],
  [76, 36, 146],
  [178, 58, 150],
  [247, 122, 101],
  [255, 241, 178],
];

/** Code by its title. */
export type Recipes = Record<string, string>;

export const PHOTO_RECIPES: Recipes = {
  Edges: `// The gradient of the brightness.
const grey = a.slice('..., :3')
  .astype('float32').mean(-1);

const at = grey.slice(':-3, :-3');
const dx = grey.slice(':-3, 3:').sub(at);
const dy = grey.slice('3:, :-3').sub(at);

dx.square().add(dy.square()).sqrt()
  .divide(30).tanh()`,
  Sepia: `// One matrix product mixes every pixel.
const mix = [
  [0.393, 0.349, 0.272],
  [0.769, 0.686, 0.534],
  [0.189, 0.168, 0.131],
];
a.slice('..., :3').astype('float32')
  .matmul(mix).clip(0, 255)`,
  Mosaic: `// Windows are a view: nothing is copied.
const side = Math.min(16, a.shape[0], a.shape[1]);
const every = [null, null, side];

a.slidingWindowView([side, side], [0, 1])
  .slice(every, every, ':3')
  .mean([3, 4])`,
  'To NCHW': `// What an image model takes.
a.slice('None, :, :, :3')
  .transpose([0, 3, 1, 2])
  .divide(255, { dtype: 'float32' })
  .subtract(0.5)`,
};

export const ARRAY_RECIPES: Recipes = {
  Squash: `// Three steps, fused into one pass.
const { mean, std } = a.stats();
const squash = nd.fuse((x) =>
  x.subtract(mean).divide(std / 2).tanh());

squash(a.astype('float32'))`,
  Threshold: `a.greater(a.mean())`,
  Project: `// The greatest value along the first axis.
a.max(0)`,
  Similarity: `// Each of the first rows against the others.
const rows = a.reshape([-1, a.shape.at(-1)])
  .slice(':512').astype('float32');

nd.cdist(rows, rows, { metric: 'cosineSimilarity' })`,
  'Top 10': `a.ravel().topk(Math.min(10, a.size))`,
};
