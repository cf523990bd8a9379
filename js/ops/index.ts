/** Every public operation, by family. */

export * from './bias.js';
export * from './binary.js';
export * from './copies.js';
export * from './create.js';
export * from './diagonals.js';
export * from './distances.js';
export * from './distribution.js';
export * from './fuse.js';
export * from './indexing.js';
export * from './math.js';
export * from './memory.js';
export * from './nd4j/index.js';
export * from './networks.js';
export * from './order.js';
export * from './parts.js';
export * from './products.js';
export * from './random.js';
export * from './reduce.js';
export * from './repetition.js';
export * from './running.js';
export * from './select.js';
export * from './unary.js';
export * from './views.js';
