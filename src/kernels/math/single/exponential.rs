//! `exp` and what is built on it: write x = n·ln 2 + r, so that eˣ = 2ⁿ·eʳ with |r| ≤ ln 2 / 2.

use std::f32::consts::{LN_2, LOG2_E};

use super::{ROUNDER, sign_of, splat};
use crate::kernels::math::Stage;
use crate::kernels::math::polynomial::polynomial;
use crate::simd::f32x4;
use crate::simd::float::Bounded;

/// ln 2 in two parts. The first is short enough for its product with `n` to be exact.
pub(super) const LN_2_HIGH: f32 = 0.693_145_75;
pub(super) const LN_2_LOW: f32 = 1.428_606_8e-6;
/// eʳ = 1 + r + r²·P(r)
const EXP_TAIL: [f32; 5] = [0.49999994, 0.16666521, 0.041668255, 0.008368675, 0.0013821733];
/// The same with a term less.
const SHORT_EXP_TAIL: [f32; 4] = [0.4999923, 0.16667117, 0.041890237, 0.008312323];
/// Here both factors of 2ⁿ are zero. A product that underflows instead takes ten times as long on Intel processors,
/// and masks are full of such arguments.
const VANISHES: f32 = -176.0;
/// Here the exponent field of the lifted power is 0.
const LIFTED_VANISHES: f32 = -132.4;
/// Above this eˣ is infinite.
const OVERFLOW: f32 = 89.0;
/// Rounds like [`ROUNDER`], leaving the sum of the exponent fields of two factors of 2ⁿ in the low bits.
const SPLIT_ROUNDER: f32 = ROUNDER + 2.0 * 127.0;
/// Rounds like [`ROUNDER`], leaving the exponent field of 2ⁿ⁺⁶⁴ in the low bits: normal where 2ⁿ is not.
pub(super) const LIFTED_ROUNDER: f32 = ROUNDER + 127.0 + 64.0;
/// 2⁻⁶⁴, which undoes the lift.
pub(super) const DROP: f32 = 1.0 / (1_u128 << 64) as f32;

/// eʳ − 1 for |r| ≤ ln 2 / 2.
#[inline(always)]
pub(super) fn expm1_reduced(r: f32x4) -> f32x4 {
    r + r * r * polynomial(r, EXP_TAIL)
}

/// The power of two whose exponent field stands in the low bits of `rounded`.
#[inline(always)]
pub(super) fn power_of_two(rounded: f32x4) -> f32x4 {
    f32x4::from_bits(rounded.to_bits() << 23)
}

/// `n + rounder` and `r`.
#[inline(always)]
fn reduce(x: f32x4, rounder: f32, stage: &mut Stage) -> [f32x4; 2] {
    let rounded = x * splat(LOG2_E) + splat(rounder);
    let n = rounded - splat(rounder);
    stage.cut([rounded, x - n * splat(LN_2_HIGH) - n * splat(LN_2_LOW)])
}

/// `x`·2ⁿ, where `rounded` is `n` + [`SPLIT_ROUNDER`].
#[inline(always)]
fn scaled(x: f32x4, rounded: f32x4) -> f32x4 {
    // 2ⁿ goes in as two factors, so that the last product overflows or turns subnormal as it should.
    let first = (rounded.to_bits() >> 1) << 23;
    let second = (rounded.to_bits() << 23) - first;
    x * f32x4::from_bits(first) * f32x4::from_bits(second)
}

/// eˣ, within 1.0 ULP.
#[inline(always)]
pub(crate) fn exp(x: f32x4, stage: &mut Stage) -> f32x4 {
    let [rounded, r] = reduce(x.at_least(splat(VANISHES)).at_most(splat(OVERFLOW)), SPLIT_ROUNDER, stage);
    scaled(expm1_reduced(r) + splat(1.0), rounded)
}

/// eˣ / 2 for x ≥ 0, which is finite a little longer than eˣ.
#[inline(always)]
pub(super) fn half_exp(x: f32x4, stage: &mut Stage) -> f32x4 {
    let [rounded, r] = reduce(x.at_most(splat(OVERFLOW + 1.0)), SPLIT_ROUNDER - 1.0, stage);
    scaled(expm1_reduced(r) + splat(1.0), rounded)
}

/// 2ˣ, within 1.0 ULP, and exact for a whole x.
#[inline(always)]
pub(crate) fn exp2(x: f32x4, stage: &mut Stage) -> f32x4 {
    let x = x.at_least(splat(VANISHES * LOG2_E)).at_most(splat(OVERFLOW * LOG2_E));
    let rounded = x + splat(SPLIT_ROUNDER);
    let [rounded, r] = stage.cut([rounded, (x - (rounded - splat(SPLIT_ROUNDER))) * splat(LN_2)]);
    scaled(expm1_reduced(r) + splat(1.0), rounded)
}

/// eˣ − 1, as 2ⁿ·((eʳ − 1) + (1 − 2⁻ⁿ)), within 1.7 ULP.
#[inline(always)]
pub(crate) fn expm1(x: f32x4, stage: &mut Stage) -> f32x4 {
    /// Below this the result rounds to −1, and from this `n` up 2⁻ⁿ is lost beside 1.
    const SATURATED: f32 = -20.0;
    const NEGLIGIBLE: f32 = 64.0;
    let [rounded, r] = reduce(x.at_least(splat(SATURATED)).at_most(splat(OVERFLOW)), SPLIT_ROUNDER, stage);
    let n = (rounded - splat(SPLIT_ROUNDER)).at_most(splat(NEGLIGIBLE));
    let inverse = power_of_two(splat(ROUNDER + 127.0) - n);
    scaled(expm1_reduced(r) + (splat(1.0) - inverse), rounded) | sign_of(x)
}

/// 2⁶⁴·eˣ for x ≤ 0, within 2.4 ULP. It is normal wherever eˣ does not round to zero, and zero far below that.
#[inline(always)]
pub(crate) fn lifted_exp(x: f32x4, stage: &mut Stage) -> f32x4 {
    let [rounded, r] = reduce(x.at_least(splat(LIFTED_VANISHES)), LIFTED_ROUNDER, stage);
    (r + r * r * polynomial(r, SHORT_EXP_TAIL) + splat(1.0)) * power_of_two(rounded)
}

/// 1 / (1 + e⁻ˣ), within 2.5 ULP.
#[inline(always)]
pub(crate) fn sigmoid(x: f32x4, stage: &mut Stage) -> f32x4 {
    const SATURATED: f32 = 20.0;
    let [rounded, r] = reduce(x.at_least(splat(LIFTED_VANISHES)).at_most(splat(SATURATED)), LIFTED_ROUNDER, stage);
    // 2ⁿ / (2ⁿ + e⁻ʳ) overflows nowhere.
    let scale = power_of_two(rounded) * splat(DROP);
    scale / (scale + splat(1.0) + expm1_reduced(-r))
}
