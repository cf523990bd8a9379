//! `tanh` and `erf`, each as y / √(1 + y²) for an odd polynomial y(x).
//!
//! For `tanh`, y is sinh x. The form keeps the sign, never passes ±1 and reaches it exactly, and forgives
//! errors in a large y, so that one short polynomial covers the whole range.

use super::splat;
use crate::kernels::math::Stage;
use crate::kernels::math::polynomial::polynomial;
use crate::simd::f32x4;
use crate::simd::float::Bounded;

/// y = x + x³·P(x²)
const SINH_TAIL: [f32; 5] = [0.16666724, 0.008332066, 0.0001991105, 2.6245652e-06, 3.385291e-08];
/// y = x + x·P(x²)
const ERF_SLOPE: [f32; 9] = [
    0.12837921,
    0.34221974,
    0.08048013,
    0.012590126,
    0.0014598895,
    9.348071e-05,
    2.5090527e-05,
    -1.5890024e-06,
    2.1862684e-07,
];

#[inline(always)]
fn within(x: f32x4, limit: f32) -> f32x4 {
    x.at_least(splat(-limit)).at_most(splat(limit))
}

#[inline(always)]
fn saturate(y: f32x4) -> f32x4 {
    y / (y * y + splat(1.0)).sqrt()
}

/// tanh x, within 3.3 ULP.
#[inline(always)]
pub(crate) fn tanh(x: f32x4, _: &mut Stage) -> f32x4 {
    let x = within(x, 12.0);
    let z = x * x;
    saturate(x + x * z * polynomial(z, SINH_TAIL))
}

/// erf x, within 3.5 ULP.
#[inline(always)]
pub(crate) fn erf(x: f32x4, _: &mut Stage) -> f32x4 {
    let x = within(x, 5.0);
    saturate(x + x * polynomial(x * x, ERF_SLOPE))
}
