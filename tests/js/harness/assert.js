// The part of `node:assert/strict` that the tests use, for a browser.

const show = (value) => JSON.stringify(value, (_, item) => (typeof item === 'object' ? item : String(item)));

export function fail(message = 'failed') {
  throw message instanceof Error ? message : new Error(message);
}

export function ok(value, message) {
  if (!value) fail(message ?? `${show(value)} is not truthy`);
}

export function equal(actual, expected, message) {
  if (!Object.is(actual, expected)) fail(message ?? `${show(actual)} is not ${show(expected)}`);
}

export function notEqual(actual, expected, message) {
  if (Object.is(actual, expected)) fail(message ?? `both are ${show(actual)}`);
}

function alike(a, b) {
  if (Object.is(a, b)) return true;
  if (typeof a !== 'object' || typeof b !== 'object' || a === null || b === null) return false;
  if (Object.getPrototypeOf(a) !== Object.getPrototypeOf(b)) return false;
  if (a instanceof ArrayBuffer) return alike(new Uint8Array(a), new Uint8Array(b));
  if (a instanceof Map || a instanceof Set) return alike([...a], [...b]);
  if (ArrayBuffer.isView(a)) return a.length === b.length && a.every((item, index) => Object.is(item, b[index]));
  if (Array.isArray(a) && a.length !== b.length) return false;
  const keys = Object.keys(a);
  return keys.length === Object.keys(b).length && keys.every((key) => Object.hasOwn(b, key) && alike(a[key], b[key]));
}

export function deepEqual(actual, expected, message) {
  if (!alike(actual, expected)) fail(message ?? `${show(actual)} differs from ${show(expected)}`);
}

export function match(text, pattern, message) {
  if (typeof text !== 'string' || !pattern.test(text)) fail(message ?? `${show(text)} does not match ${pattern}`);
}

export function doesNotMatch(text, pattern, message) {
  if (typeof text !== 'string' || pattern.test(text)) fail(message ?? `${show(text)} matches ${pattern}`);
}

/** `expected` is a pattern, an error class, a predicate, or an object of properties and patterns. */
function checkError(error, expected, message) {
  if (expected instanceof RegExp) return match(String(error), expected, message);
  if (typeof expected === 'function') {
    const isClass = expected === Error || expected.prototype instanceof Error;
    return ok(isClass ? error instanceof expected : expected(error) === true, message ?? `unexpected ${error}`);
  }
  for (const [key, value] of Object.entries(typeof expected === 'object' ? expected : {})) {
    (value instanceof RegExp ? match : deepEqual)(error[key], value, message ?? `unexpected ${key} in ${error}`);
  }
}

export function throws(body, expected, message) {
  try {
    body();
  } catch (error) {
    return checkError(error, expected, message);
  }
  fail(message ?? 'nothing was thrown');
}

export async function rejects(promise, expected, message) {
  await (typeof promise === 'function' ? promise() : promise).then(
    () => fail(message ?? 'nothing was rejected'),
    (error) => checkError(error, expected, message),
  );
}
