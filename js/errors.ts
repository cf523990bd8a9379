/** The kind of fault that an {@link NdError} reports. */
export type ErrorCode =
  'shape' | 'dtype' | 'index' | 'argument' | 'disposed' | 'memory' | 'format' | 'init' | 'internal';

/** What ndlane throws. The message names the operation and the cause; `code` is the part to branch on. */
export class NdError extends Error {
  override readonly name = 'NdError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}
