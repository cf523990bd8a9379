/** Says how a result differs from the right answer, or returns `undefined` if it does not. */
export function findMismatch(
  result: ArrayLike<number | bigint>,
  expected: Float64Array,
  tolerance: number,
): string | undefined {
  if (result.length !== expected.length) return `${result.length} values, not ${expected.length}`;
  let meanSize = 0;
  for (let i = 0; i < expected.length; i++) meanSize += Math.abs(expected[i]) / expected.length;
  for (let i = 0; i < expected.length; i++) {
    const allowed = tolerance * (Math.abs(expected[i]) + meanSize);
    // Negated, so that NaN fails.
    if (!(Math.abs(Number(result[i]) - expected[i]) <= allowed)) {
      return `element ${i} is ${result[i]}, not ${expected[i]}`;
    }
  }
  return undefined;
}
