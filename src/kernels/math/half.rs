//! Conversion between `f32` and the bits of the two half types, eight at a time.

use bytemuck::cast;

use crate::simd::float::{Bounded, demote};
use crate::simd::{f32x4, f64x2, i16x8, i32x4, u16x8, u32x4, u64x2, unrolled};

const SIGN: u16 = 1 << 15;
const EXPONENT: u32 = 0xff << 23;
/// How many more mantissa bits `f32` has than `f16`.
const EXTRA_BITS: u32 = 13;
/// The bits of 2⁻¹⁴, the least normal `f16`, as an `f32`.
const LEAST_NORMAL: u32 = (127 - 14) << 23;

/// Exact.
#[inline(always)]
pub(crate) fn bf16_to_f32(bits: u16x8) -> [f32x4; 2] {
    let zero = u16x8::splat(0);
    [cast(zero.interleave_low(bits)), cast(zero.interleave_high(bits))]
}

/// Exact.
#[inline(always)]
pub(crate) fn f16_to_f32(bits: u16x8) -> [f32x4; 2] {
    let sign = bits & u16x8::splat(SIGN);
    // The greatest exponent goes to the greatest, so that infinity and NaN survive the scaling back.
    let (low, high) = (bits << EXTRA_BITS, ((bits ^ sign) >> (16 - EXTRA_BITS)) + u16x8::splat((255 - 31) << 7));
    let (raised, signs) = ([low.interleave_low(high), low.interleave_high(high)], bf16_to_f32(sign));
    [widen_f16(cast(raised[0])) | signs[0], widen_f16(cast(raised[1])) | signs[1]]
}

/// Rounds to nearest, ties to even. NaN stays NaN.
#[inline(always)]
pub(crate) fn f32_to_bf16([low, high]: [f32x4; 2]) -> u16x8 {
    pack(narrow_to_bf16(low), narrow_to_bf16(high))
}

/// Rounds to nearest, ties to even. NaN stays NaN.
#[inline(always)]
pub(crate) fn f32_to_f16([low, high]: [f32x4; 2]) -> u16x8 {
    // To saturate keeps a sign, and a mask.
    let sign = pack(cast(low), cast(high)) & u16x8::splat(SIGN);
    let quiet = pack(cast(low.is_nan()), cast(high.is_nan())) & u16x8::splat(1 << 9);
    pack(narrow_to_f16(low), narrow_to_f16(high)) | sign | quiet
}

/// Truncates to 13 bits, and sets the last if anything was lost. Rounding that to a half type is rounding `x` once.
///
/// With so few bits, the conversion to `f32` is exact even for the subnormals of `bf16`.
#[inline(always)]
pub(crate) fn round_to_odd(x: [f64x2; 2]) -> f32x4 {
    let lost = u64x2::splat((1 << 40) - 1);
    demote(unrolled(|half| f64x2::from_bits((x[half].to_bits() | ((x[half].to_bits() & lost) + lost)) & !lost)))
}

/// The same for one value.
pub(crate) fn round_to_odd_f32(x: f64) -> f32 {
    round_to_odd([f64x2::splat(x); 2]).to_array()[0]
}

/// Takes a magnitude whose exponent has been raised. No step makes a subnormal `f32`, which some processors are slow on.
#[inline(always)]
fn widen_f16(raised: f32x4) -> f32x4 {
    let normal = raised * f32x4::splat(f32::from_bits(15 << 23));
    // A subnormal has been given a leading bit and half its scale. Undoing that lessens no other value.
    normal.at_most(normal + normal - cast::<_, f32x4>(u32x4::splat(LEAST_NORMAL)))
}

/// The result is sign-extended.
#[inline(always)]
fn narrow_to_bf16(x: f32x4) -> i32x4 {
    let bits = x.to_bits();
    let rounded = f32x4::from_bits(bits + u32x4::splat(0x7fff) + ((bits >> 16) & u32x4::splat(1)));
    let quiet = f32x4::from_bits(bits | u32x4::splat(1 << 22));
    x.is_nan().select(quiet, rounded).to_bits().cast_signed() >> 16
}

/// The magnitude alone. NaN gives infinity.
#[inline(always)]
fn narrow_to_f16(x: f32x4) -> i32x4 {
    let magnitude = f32x4::splat(65536.0).at_most(x.abs());
    let binade = (magnitude & cast::<_, f32x4>(u32x4::splat(EXPONENT))).at_least(cast(u32x4::splat(LEAST_NORMAL)));
    // The adder does the rounding: the last bit of `rounder` is worth as much as that of the `f16`. Its low bits are the
    // exponent of that, less one for the leading bit.
    let offset = u32x4::splat((EXTRA_BITS << 23) - (LEAST_NORMAL >> EXTRA_BITS));
    let rounder = binade.to_bits() + (binade.to_bits() >> EXTRA_BITS) + offset;
    (magnitude + f32x4::from_bits(rounder)).to_bits().cast_signed() & i32x4::splat(0xffff)
}

#[inline(always)]
fn pack(low: i32x4, high: i32x4) -> u16x8 {
    i16x8::from_i32x8_saturate(cast([low, high])).cast_unsigned()
}
