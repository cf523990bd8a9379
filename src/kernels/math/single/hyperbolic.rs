//! The hyperbolic functions that do not saturate, and the inverse ones.

use std::f32::consts::LN_2;

use super::exponential::half_exp;
use super::{log1p, sign_of, splat};
use crate::kernels::math::Stage;
use crate::kernels::math::polynomial::polynomial;
use crate::simd::f32x4;

/// sinh x = x + x³·P(x²), up to 1.
const SMALL_SINH_TAIL: [f32; 3] = [0.16666716, 0.008330274, 0.00020372833];

/// sinh x, within 1.7 ULP.
#[inline(always)]
pub(crate) fn sinh(x: f32x4, stage: &mut Stage) -> f32x4 {
    let (a, z) = (x.abs(), x * x);
    let half = half_exp(a, stage);
    let [half] = stage.cut([half]);
    a.simd_lt(splat(1.0)).select(a + a * z * polynomial(z, SMALL_SINH_TAIL), half - splat(0.25) / half) | sign_of(x)
}

/// cosh x, within 1.5 ULP.
#[inline(always)]
pub(crate) fn cosh(x: f32x4, stage: &mut Stage) -> f32x4 {
    let half = half_exp(x.abs(), stage);
    half + splat(0.25) / half
}

/// ln(1 + `excess`), or ln 2a where `a` is so large that this is the same, and the square in `excess` may overflow.
#[inline(always)]
fn area(a: f32x4, excess: f32x4, stage: &mut Stage) -> f32x4 {
    let is_huge = a.simd_gt(splat(1e9));
    let [excess] = stage.cut([is_huge.select(a, excess)]);
    log1p(excess, stage) + (is_huge & splat(LN_2))
}

/// arsinh x, within 2.2 ULP.
#[inline(always)]
pub(crate) fn arcsinh(x: f32x4, stage: &mut Stage) -> f32x4 {
    let (a, z) = (x.abs(), x * x);
    area(a, a + z / (splat(1.0) + (splat(1.0) + z).sqrt()), stage) | sign_of(x)
}

/// arcosh x, within 2.5 ULP.
#[inline(always)]
pub(crate) fn arccosh(x: f32x4, stage: &mut Stage) -> f32x4 {
    let t = x - splat(1.0);
    x.simd_lt(splat(1.0)).select(splat(f32::NAN), area(x, t + (t * t + (t + t)).sqrt(), stage))
}

/// artanh x, within 2.6 ULP.
#[inline(always)]
pub(crate) fn arctanh(x: f32x4, stage: &mut Stage) -> f32x4 {
    let a = x.abs();
    let [excess] = stage.cut([(a + a) / (splat(1.0) - a)]);
    (splat(0.5) * log1p(excess, stage)) | sign_of(x)
}
