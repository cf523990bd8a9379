/** Arrays as text. Rust does the printing. */

import { install } from '../core/operation.js';
import { during } from '../core/running.js';
import { descriptorOf, type NDArray } from '../ndarray.js';
import { Remote } from '../runtime/remote.js';

declare module '../ndarray.js' {
  interface NDArray<D> {
    /**
     * The elements as NumPy prints them. Past 1,000 of them, only the ends of each axis show.
     *
     * @example
     * nd.array([1.5, -2, 30]).toString(); // '[ 1.5 -2.  30. ]'
     */
    toString(): string;
  }
}

const remotePrint = new Remote<string>('print');

/** Debuggers call this on anything, so an array with no elements to show still answers. */
function print(value: unknown, isRepr: boolean): string {
  const descriptor = descriptorOf(value);
  if (!descriptor) return '[object NDArray]';
  if (descriptor.trace) return 'NDArray(traced by fuse)';
  const { disposed, shape, dtype } = value as NDArray;
  if (disposed) return `NDArray(disposed, shape=[${shape.join(', ')}], dtype=${dtype})`;
  return during('toString', () => remotePrint.call(value, isRepr));
}

install('toString', function (this: unknown) {
  return print(this, false);
});

install(Symbol.for('nodejs.util.inspect.custom'), function (this: unknown) {
  return print(this, true);
});
