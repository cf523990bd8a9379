/** Makes public functions and methods out of their bodies. */

import { NDArray } from '../ndarray.js';
import { enter, fault, leave, mark } from './running.js';

/** Its arguments are whatever the user has passed, so it has to check them. It has no default parameters. */
type Body = (...args: unknown[]) => unknown;

function surplus(given: number, most: number): Error {
  return fault('argument', `takes at most ${most} argument${most === 1 ? '' : 's'}, not ${given}`);
}

const named = <F extends object>(fn: F, name: string): F => Object.defineProperty(fn, 'name', { value: name });

/**
 * A public function, of the type that it is declared with. It refuses more than `arity` arguments, puts its name on
 * errors, and disposes temporaries.
 */
export function operation<Signature>(name: string, body: Body, arity: number = body.length): Signature {
  const fn = (...args: unknown[]): unknown => {
    const depth = mark();
    const outer = enter(name);
    try {
      if (args.length > arity) throw surplus(args.length, arity);
      return body(...args);
    } finally {
      leave(outer, depth);
    }
  };
  return named(fn, name) as Signature;
}

/** An {@link operation} that returns a promise, and so rejects where that would throw. */
export function asyncOperation<Signature>(name: string, body: Body): Signature {
  const begin = operation<Body>(name, body);
  return named(async (...args: unknown[]) => begin(...args), name) as Signature;
}

/** Gives every `NDArray` a method. */
export function install(name: string | symbol, value: unknown): void {
  Object.defineProperty(NDArray.prototype, name, { value, writable: true, configurable: true });
}

/** An {@link operation} that is also the method `name` of its first argument. */
export function method<Signature>(name: string, body: Body, arity: number = body.length): Signature {
  function asMethod(this: unknown, ...args: unknown[]): unknown {
    const depth = mark();
    const outer = enter(name);
    try {
      if (args.length >= arity) throw surplus(args.length, arity - 1);
      return body(this, ...args);
    } finally {
      leave(outer, depth);
    }
  }
  install(name, named(asMethod, name));
  return operation(name, body, arity);
}
