/** Runs a visitor's code. */

const MOST_LETTERS = 20_000;
const AsyncFunction = (async () => {}).constructor as FunctionConstructor;

/** The value of the last expression of `code`; or, if it uses `return` or `await`, what it returns. */
export function evaluate(code: string, variables: Record<string, unknown>): unknown {
  const [names, values] = [Object.keys(variables), Object.values(variables)];
  let hasStarted = false;
  const start = (): void => {
    hasStarted = true;
  };
  try {
    // Only `eval` tells the value of a last expression.
    return new Function(...names, '$start', '$code', 'return eval($code)')(...values, start, `$start();{${code}\n}`);
  } catch (error) {
    if (hasStarted) throw error;
    return new AsyncFunction(...names, `{${code}\n}`)(...values);
  }
}

function plain(_: string, value: unknown): unknown {
  if (typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value))) return String(value);
  return ArrayBuffer.isView(value) ? Array.prototype.slice.call(value, 0, MOST_LETTERS) : value;
}

/** Any value as text of a bounded length. */
export function show(value: unknown): string {
  let text: string;
  try {
    text = typeof value === 'object' ? JSON.stringify(value, plain, 2) : String(value);
  } catch {
    text = 'An object that cannot be shown';
  }
  return text.length > MOST_LETTERS ? `${text.slice(0, MOST_LETTERS)}…` : text;
}
