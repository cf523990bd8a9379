/** Files, images, JSON and the arrays of other libraries. */

export type { Foreign } from './foreign.js';
export * from './formats.js';
export * from './image.js';
export { type ArrayJSON, fromJSON } from './json.js';
export * from './load.js';
export * from './save.js';
