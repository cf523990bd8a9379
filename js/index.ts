export { type ErrorCode, NdError } from './errors.js';
export { type Info, type InitOptions, info, init, setThreads } from './runtime/init.js';
