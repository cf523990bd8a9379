//! Both forms of GELU, as max(x, 0) − a·Φ(−a) with a = |x|, which cancels nowhere.
//!
//! Φ(−a) is the exponential of a number that reaches −110. A rounding error there would be a hundred
//! ULP in the result, so each form computes that number to more than single precision.

use std::f32::consts::LOG2_E;

use super::exponential::{DROP, LIFTED_ROUNDER, LN_2_HIGH, LN_2_LOW, expm1_reduced, power_of_two};
use super::splat;
use crate::kernels::math::Stage;
use crate::kernels::math::double::{TANH_CUBIC, TANH_LINEAR};
use crate::kernels::math::polynomial::polynomial;
use crate::simd::float::{Bounded, demote, promote};
use crate::simd::{f32x4, f64x2, u32x4};

/// The normal distribution's hazard, φ(a) / Φ(−a), is a + √(2/π) − a·N(a) / D(a).
const HAZARD_ABOVE: [f32; 4] = [0.3633796, 0.22333416, 0.062933974, 0.007736143];
const HAZARD_BELOW: [f32; 5] = [1.0, 0.91456175, 0.39497912, 0.09097534, 0.009697004];
const HAZARD_AT_ZERO: f32 = 0.797_884_6;
const LOG_HAZARD_AT_ZERO: f32 = -0.225_791_32;

/// x·Φ(x), within 3.7 ULP.
#[inline(always)]
pub(crate) fn gelu(x: f32x4, stage: &mut Stage) -> f32x4 {
    const TAIL_VANISHES: f32 = 15.0;
    let a = x.abs().at_most(splat(TAIL_VANISHES));
    let hazard = a + (splat(HAZARD_AT_ZERO) - a * polynomial(a, HAZARD_ABOVE) / polynomial(a, HAZARD_BELOW));
    let [a, hazard] = stage.cut([a, hazard]);

    // 2φ(a) = exp(large + small), where `large` is exact because `head` has only 12 bits.
    let head = f32x4::from_bits(a.to_bits() & u32x4::splat(0xffff_f000));
    let large = head * head * splat(-0.5);
    let small = (head - a) * (head + a) * splat(0.5) + splat(LOG_HAZARD_AT_ZERO);
    let rounded = (large + small) * splat(LOG2_E) + splat(LIFTED_ROUNDER);
    let n = rounded - splat(LIFTED_ROUNDER);
    let r = (large - n * splat(LN_2_HIGH)) + (small - n * splat(LN_2_LOW));
    let [rounded, r] = stage.cut([rounded, r]);

    let tail = (a + a * expm1_reduced(r)) / hazard * power_of_two(rounded) * splat(DROP / 2.0);
    x.at_least(splat(-0.0)) - tail
}

/// x/2 · (1 + tanh(√(2/π)·(x + 0.044715·x³))), within 2.7 ULP.
#[inline(always)]
pub(crate) fn gelu_tanh(x: f32x4, stage: &mut Stage) -> f32x4 {
    const TAIL_VANISHES: f32 = 11.0;
    let a = x.abs().at_most(splat(TAIL_VANISHES));

    // The tail is a / (1 + eᵗ). With t = r − n·ln 2, that is a·2ⁿ / (2ⁿ + eʳ).
    let cubic = |a: f64x2| a * (f64x2::splat(TANH_LINEAR.high) + f64x2::splat(TANH_CUBIC.high) * (a * a));
    let [low, high] = promote(a);
    let [low, high] = stage.cut([cubic(low), cubic(high)]);
    let rounded = splat(LIFTED_ROUNDER) - demote([low, high]) * splat(LOG2_E);
    let n = promote(rounded - splat(LIFTED_ROUNDER));
    let ln_2 = f64x2::splat(std::f64::consts::LN_2);
    let [rounded, r] = stage.cut([rounded, demote([low + n[0] * ln_2, high + n[1] * ln_2])]);

    let lifted = power_of_two(rounded);
    let tail = a / (lifted * splat(DROP) + splat(1.0) + expm1_reduced(r)) * lifted * splat(DROP);
    x.at_least(splat(-0.0)) - tail
}
