//! `log`: write x = 2ⁿ·(1 + f) with 1 + f between √½ and √2. Then ln(1 + f) = 2·artanh(f / (2 + f)).

use std::f32::consts::{FRAC_1_SQRT_2, LN_2};

use super::splat;
use crate::kernels::math::polynomial::polynomial;
use crate::simd::{f32x4, i32x4};

/// 2·artanh(s) = 2s + s³·P(s²)
const LOG_TAIL: [f32; 3] = [0.66666776, 0.39977583, 0.29870808];

/// ln x, within 1.1 ULP.
#[inline(always)]
pub(crate) fn log(x: f32x4) -> f32x4 {
    // One signed comparison finds every lane that is not positive, normal and finite.
    let shifted = x.to_bits().cast_signed() + i32x4::splat(1 << 23);
    if shifted.simd_lt(i32x4::splat(2 << 23)).any() { log_of_any(x) } else { log_of_normal(x, i32x4::splat(0)) }
}

/// ln(x·2^`exponent`)
#[inline(always)]
fn log_of_normal(x: f32x4, exponent: i32x4) -> f32x4 {
    let bits = x.to_bits().cast_signed();
    let n: i32x4 = (bits - i32x4::splat(FRAC_1_SQRT_2.to_bits() as i32)) >> 23;
    let mantissa = f32x4::from_bits((bits - (n << 23_u32)).cast_unsigned());
    let f = mantissa - splat(1.0);
    let s = f / (mantissa + splat(1.0));
    let z = s * s;
    // 2s = f − s·f, which leaves the rounding of `s` in a small term.
    f32x4::from_i32x4(n + exponent) * splat(LN_2) + (f - s * (f - z * polynomial(z, LOG_TAIL)))
}

#[cold]
#[inline(never)]
fn log_of_any(x: f32x4) -> f32x4 {
    let subnormal = x.simd_lt(splat(f32::MIN_POSITIVE));
    let normal = subnormal.select(x * splat((1 << 24) as f32), x);
    let result = log_of_normal(normal, subnormal.to_bits().cast_signed() & i32x4::splat(-24));
    let result = x.simd_lt(splat(f32::INFINITY)).select(result, x);
    let result = x.simd_eq(splat(0.0)).select(splat(f32::NEG_INFINITY), result);
    x.simd_lt(splat(0.0)).select(splat(f32::NAN), result)
}
