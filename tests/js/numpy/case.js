// Runs one case that tests/numpy/generate.py wrote, and throws where ndlane differs from NumPy.

import * as nd from 'ndlane';
import { assert } from '../harness.js';
import { agrees, elementsOf, fromBase64, itemsize, offsetsOf } from './elements.js';

const functions = { ...nd };
const isRecord = (value) => value?.constructor === Object;

function decode(value, buffers) {
  if (Array.isArray(value)) return value.map((item) => decode(item, buffers));
  if (!isRecord(value)) return value;
  if ('$bigint' in value) return BigInt(value.$bigint);
  if ('$number' in value) return Number(value.$number);
  if ('$bytes' in value) return fromBase64(value.$bytes);
  if ('$array' in value) {
    const [buffer, shape, strides, offset] = value.$array;
    return buffers[buffer].asStrided({ shape, strides, offset });
  }
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, decode(item, buffers)]));
}

/** Calls the function or, in every other case and where there is no function, the method. */
function invoke({ name, seed }, [first, ...rest]) {
  if (name.startsWith('random.')) {
    const generator = nd.random.defaultRng(first);
    return [generator[name.slice('random.'.length)](...rest), generator.random([3], { dtype: 'float32' })];
  }
  if (name.startsWith('shape.')) return functions.shape[name.slice('shape.'.length)](first, ...rest);
  // The method `compress` has its operands the other way round.
  const hasMethod = first instanceof nd.NDArray && name in first && name !== 'compress';
  return hasMethod && (!(name in nd) || /[13579]$/.test(seed)) ? first[name](...rest) : functions[name](first, ...rest);
}

function checkValues(actual, answer) {
  const expected = elementsOf(fromBase64(answer.data), answer.$dtype);
  for (let index = 0; index < expected.length; index++) {
    const wanted = answer.scalar === 'number' ? Number(expected[index]) : expected[index];
    if (agrees(actual[index], wanted, answer, index)) continue;
    const show = (value) => (Object.is(value, -0) ? '-0' : `${value}${typeof value === 'bigint' ? 'n' : ''}`);
    throw new Error(`element ${index} is ${show(actual[index])}, not ${show(wanted)} (${answer.$dtype})`);
  }
}

function checkResult(result, expected, context) {
  if ('$data' in expected) return assert.deepEqual(result, decode(expected.$data));
  if (!('$dtype' in expected)) {
    assert.deepEqual(Object.keys(result), Object.keys(expected), 'the result has other parts');
    for (const key of Object.keys(expected)) checkResult(result[key], expected[key], context);
    return;
  }
  if (expected.scalar) {
    assert.equal(typeof result, expected.scalar, `the result is a ${typeof result}, not a ${expected.scalar}`);
    return checkValues([result], expected);
  }
  assert.ok(result instanceof nd.NDArray, `the result is a ${typeof result}, not an array`);
  const [form, wanted] = [`${result.dtype}[${result.shape}]`, `${expected.$dtype}[${expected.shape}]`];
  assert.equal(form, wanted, `the result is ${form}, not ${wanted}`);
  checkValues(elementsOf(result.tobytes(), result.dtype), expected);
  if (context.target) return assert.ok(result === context.target, 'the target is not returned');
  if (result.size === 0) return;
  const isView = context.buffers.some((buffer) => nd.sharesMemory(buffer, result));
  const kind = isView ? (result.writable ? 'writable' : 'read-only') : undefined;
  assert.equal(kind, expected.view, `the result is a ${kind ?? 'copy and no'} view, unlike NumPy's`);
  if (isView) return;
  assert.ok(result.writable, 'a new array is read-only');
  assert.ok(context.order === 'F' ? result.isFContiguous : result.isCContiguous, 'a new array is not contiguous');
}

/** Nothing has changed but the elements of `written`. */
function checkBystanders(buffers, originals, written) {
  buffers.forEach((buffer, number) => {
    const [now, before, size] = [buffer.tobytes(), originals[number], itemsize(buffer.dtype)];
    for (const offset of written?.[0] === number ? offsetsOf(...written.slice(1)) : []) {
      for (let byte = offset * size; byte < (offset + 1) * size; byte++) now[byte] = before[byte];
    }
    const changed = now.findIndex((byte, index) => byte !== before[index]);
    assert.equal(changed, -1, `element ${Math.floor(changed / size)} of buffer ${number} was overwritten`);
  });
}

function checkRefusal(call, refusal) {
  try {
    call();
  } catch (error) {
    if (error instanceof nd.NdError && error.code !== 'internal') return;
    throw error;
  }
  throw new Error(`NumPy raises ${refusal}, but nothing was thrown`);
}

export function runCase(testCase) {
  nd.scope(() => {
    const originals = testCase.buffers.map(([, data]) => fromBase64(data));
    const buffers = testCase.buffers.map(([dtype], number) => nd.fromBytes(originals[number], { dtype }));
    const args = decode(testCase.args, buffers);
    const { expected, writes, name } = testCase;
    if (expected.$refusal) {
      checkRefusal(() => invoke(testCase, args), expected.$refusal);
      return checkBystanders(buffers, originals);
    }
    const targetOf = (list) => (writes ? list[0] : list.at(-1)?.out);
    const order = name === 'asfortranarray' ? 'F' : testCase.args.at(-1)?.order;
    checkResult(invoke(testCase, args), expected, { buffers, target: targetOf(args), order });
    checkBystanders(buffers, originals, targetOf(testCase.args)?.$array);
  });
}

/** The call, short enough to read. */
export function describe({ name, args, buffers }) {
  const brief = (_, value) => {
    if (!value?.$array) return value?.$bytes ? 'bytes' : value;
    const [buffer, shape, strides, offset] = value.$array;
    const [dtype, data] = buffers[buffer];
    const values = elementsOf(fromBase64(data), dtype);
    const first = offsetsOf(shape, strides, offset).slice(0, 8);
    return `#${buffer} ${dtype}[${shape}] strides [${strides}]: ${first.map((place) => values[place]).join(' ')}`;
  };
  return `${name}(${JSON.stringify(args, brief).slice(1, -1).slice(0, 600).replaceAll('"', '')})`;
}
