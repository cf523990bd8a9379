/** All that gives `NDArray` its methods: the public operations, and the families that are only methods. */

export * from './io/index.js';
export * from './io/json.js';
export * from './ops/elements.js';
export * from './ops/export.js';
export * from './ops/index.js';
export * from './ops/print.js';
export * from './ops/writes.js';
