/** Random arrays: `nd.random`. */

import { isScalar, operand, optionalOperand } from '../core/operand.js';
import { operation } from '../core/operation.js';
import { isAbsent, readOptions } from '../core/options.js';
import { describe, fault, temporary } from '../core/running.js';
import type { DType } from '../dtypes.js';
import type { NDArray } from '../ndarray.js';
import { Remote } from '../runtime/remote.js';
import type { DTypeOf, Elements, FloatDType, Operand, Shape } from '../types.js';

type IntegerDType = Exclude<DType, FloatDType | 'bool'>;

/** A whole number from 0 up, of any size, or a list of them. */
export type Seed = number | bigint | readonly (number | bigint)[];

/** How `choice` draws. */
export interface ChoiceOptions {
  /** The shape of the result. Without it, the result is one value. */
  size?: Shape;
  /** Whether one may be drawn twice: by default, yes. */
  replace?: boolean;
  /** The probability of each. They sum to 1, and are equal by default. */
  p?: Operand;
}

/**
 * A source of random arrays, which follows NumPy's for the same seed. With no shape, a method gives one value.
 *
 * It needs no `dispose`, and a call that throws leaves it as it was. It is not for cryptography.
 */
export interface Generator {
  /** Values from 0 up to, but without, 1. */
  random(): number;
  random<D extends 'float32' | 'float64' = 'float64'>(shape: Shape, options?: { dtype?: D }): NDArray<NoInfer<D>>;

  /** Values from `low` up to `high`, which broadcast to `shape`. */
  uniform(low?: number, high?: number): number;
  uniform<D extends FloatDType = 'float64'>(
    low: Operand,
    high: Operand,
    shape: Shape,
    options?: { dtype?: D },
  ): NDArray<NoInfer<D>>;

  /** Normal values, whose `mean` and `std` broadcast to `shape`. */
  normal(mean?: number, std?: number): number;
  normal<D extends FloatDType = 'float64'>(
    mean: Operand,
    std: Operand,
    shape: Shape,
    options?: { dtype?: D },
  ): NDArray<NoInfer<D>>;

  /** Integers from `low` up to `high`, which only `endpoint` includes. With no `high`, from 0 up to `low`. */
  integers(low: number, high?: number): number;
  integers<D extends IntegerDType = 'int32'>(
    low: number | bigint,
    high: number | bigint | null,
    shape: Shape,
    options?: { dtype?: D; endpoint?: boolean },
  ): NDArray<NoInfer<D>>;

  /** The numbers below `n`, or a copy of an array's sub-arrays along its first axis, in a random order. */
  permutation(n: number): NDArray<'int32'>;
  permutation<A extends Operand>(a: A): NDArray<DTypeOf<A>>;

  /** A sample of the numbers below `n`, or of an array's sub-arrays along its first axis. */
  choice(n: number, options?: ChoiceOptions & { size?: undefined }): number;
  choice(n: number, options: ChoiceOptions): NDArray<'int32'>;
  choice<A extends Operand>(a: A, options: ChoiceOptions & { size: Shape }): NDArray<DTypeOf<A>>;
  choice<A extends Operand>(a: A, options?: ChoiceOptions): Elements[DTypeOf<A>] | NDArray<DTypeOf<A>>;
}

type State = readonly number[];
type Draw = Remote<[result: NDArray, after: State]>;

const remoteDefaultRng = new Remote<State>('defaultRng');
const remoteRandom: Draw = new Remote('random');
const remoteUniform: Draw = new Remote('uniform');
const remoteNormal: Draw = new Remote('normal');
const remoteIntegers: Draw = new Remote('integers');
const remotePermutation: Draw = new Remote('permutation');
const remotePermutationOf: Draw = new Remote('permutationOf');
const remoteChoice: Draw = new Remote('choice');
const remoteChoiceOf: Draw = new Remote('choiceOf');

const DTYPE = ['dtype'] as const;

/** The 32-bit words of one number of a seed, the least significant first. */
function wordsOf(part: unknown): number[] {
  if (!(typeof part === 'bigint' || Number.isInteger(part)) || (part as number) < 0) {
    throw fault('argument', `a seed is a whole number from 0 up, or a list of them, not ${describe(part)}`);
  }
  const digits = BigInt(part as number).toString(16);
  return Array.from({ length: Math.ceil(digits.length / 8) }, (_, place) => {
    const end = digits.length - 8 * place;
    return Number.parseInt(digits.substring(end - 8, end), 16);
  });
}

/** A seed from the host. To fetch it from Rust would add to the download. */
function entropy(): Uint32Array {
  try {
    return crypto.getRandomValues(new Uint32Array(4));
  } catch {
    throw fault('argument', 'this host has no entropy: give a seed');
  }
}

function generatorOf(seeded: State): Generator {
  let state = seeded;

  function draw(remote: Draw, ...args: unknown[]): NDArray {
    const [result, after] = remote.call(state, ...args);
    state = after;
    return result;
  }

  function drawShaped(remote: Draw, shape: unknown, ...args: unknown[]): unknown {
    const result = draw(remote, shape ?? [], ...args);
    return isAbsent(shape) && result.ndim === 0 ? temporary(result).item() : result;
  }

  const scaled = <Signature>(name: string, remote: Draw): Signature =>
    operation(name, (first, second, shape, options) =>
      drawShaped(remote, shape, operand(first ?? 0), operand(second ?? 1), readOptions(options, DTYPE).dtype),
    );

  return {
    random: operation('random', (shape, options) => drawShaped(remoteRandom, shape, readOptions(options, DTYPE).dtype)),
    uniform: scaled('uniform', remoteUniform),
    normal: scaled('normal', remoteNormal),
    integers: operation('integers', (low, high, shape, options) => {
      const { dtype, endpoint } = readOptions(options, ['dtype', 'endpoint']);
      const bounds = isAbsent(high) ? [0, low] : [low, high];
      return drawShaped(remoteIntegers, shape, ...bounds, dtype, endpoint);
    }),
    permutation: operation('permutation', (a) =>
      draw(isScalar(a) ? remotePermutation : remotePermutationOf, operand(a)),
    ),
    choice: operation('choice', (a, options) => {
      const { size, replace, p } = readOptions(options, ['size', 'replace', 'p']);
      return drawShaped(isScalar(a) ? remoteChoice : remoteChoiceOf, size, operand(a), replace, optionalOperand(p));
    }),
  };
}

/** Random arrays. */
export const random: {
  /**
   * A generator. The same `seed` gives the same values, which are NumPy's; with none, the host's entropy seeds it.
   *
   * @example
   * const rng = nd.random.defaultRng(42);
   * rng.random([2]).tolist(); // [0.7739560485559633, 0.4388784397520523]
   * rng.integers(0, 10, [2, 3]).shape; // [2, 3]
   */
  readonly defaultRng: (seed?: Seed | null) => Generator;
} = Object.freeze({
  defaultRng: operation<(seed?: Seed | null) => Generator>('defaultRng', (seed) => {
    const words = isAbsent(seed) ? entropy() : Array.from(Array.isArray(seed) ? seed : [seed], wordsOf).flat();
    return generatorOf(remoteDefaultRng.call(operand(Uint32Array.from(words))));
  }),
});
