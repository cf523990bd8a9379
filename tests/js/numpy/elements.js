// Reads and compares raw elements, with no help from the library under test.

const TYPED_ARRAYS = {
  bool: Uint8Array,
  int8: Int8Array,
  int16: Int16Array,
  int32: Int32Array,
  int64: BigInt64Array,
  uint8: Uint8Array,
  uint16: Uint16Array,
  uint32: Uint32Array,
  uint64: BigUint64Array,
  float16: Uint16Array,
  bfloat16: Uint16Array,
  float32: Float32Array,
  float64: Float64Array,
};

// The bits of the fraction, and the least exponent of a normal value.
const FLOAT_FORMATS = { float16: [10, -14], bfloat16: [7, -126], float32: [23, -126], float64: [52, -1022] };

export const itemsize = (dtype) => TYPED_ARRAYS[dtype].BYTES_PER_ELEMENT;

export function fromBase64(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let index = 0; index < bytes.length; index++) bytes[index] = characters.charCodeAt(index);
  return bytes;
}

function fromHalf(bits, [fractionBits, least]) {
  const exponent = (bits & 0x7fff) >> fractionBits;
  const fraction = (bits % 2 ** fractionBits) / 2 ** fractionBits;
  const finite = exponent === 0 ? fraction * 2 ** least : (1 + fraction) * 2 ** (exponent - 1 + least);
  const size = exponent < 0x7fff >> fractionBits ? finite : fraction === 0 ? Infinity : NaN;
  return bits & 0x8000 ? -size : size;
}

/** The booleans, numbers or bigints that `bytes` hold. */
export function elementsOf(bytes, dtype) {
  const raw = new TYPED_ARRAYS[dtype](bytes.slice().buffer);
  if (dtype === 'bool') return Array.from(raw, Boolean);
  return dtype.endsWith('float16') ? Array.from(raw, (bits) => fromHalf(bits, FLOAT_FORMATS[dtype])) : raw;
}

/** The gap between neighbouring values of `dtype` at `value`. */
function ulp(value, dtype) {
  const [fractionBits, least] = FLOAT_FORMATS[dtype] ?? [Infinity, 0];
  return 2 ** (Math.max(Math.floor(Math.log2(Math.abs(value))), least) - fractionBits);
}

/** Whether `actual` is `expected`, element number `index` of `answer`, within what that allows. */
export function agrees(actual, expected, answer, index) {
  if (Object.is(actual, expected)) return true;
  if (actual === expected) return answer.anyZero === true;
  if (!answer.ulps || !Number.isFinite(actual) || !Number.isFinite(expected)) return false;
  const [count, precision] = answer.ulps;
  // Half types compute in float32, so they only round differently.
  const ulps = precision.endsWith('float16') ? 1 : count;
  const lastRounding = answer.$dtype === precision ? 0 : ulp(expected, answer.$dtype);
  return Math.abs(actual - expected) <= ulps * ulp(expected, precision) + lastRounding + (answer.slack?.[index] ?? 0);
}

/** The offset of each element of a view, in C order. */
export function offsetsOf(shape, strides, offset) {
  const spread = (starts, extent, axis) =>
    starts.flatMap((start) => Array.from({ length: extent }, (_, index) => start + index * strides[axis]));
  return shape.reduce(spread, [offset]);
}
