/** What ND4J's array does and NumPy's has no name for. */

export * from './fills.js';
export * from './layouts.js';
export * from './map.js';
export * as shape from './shape.js';
export * from './values.js';
