//! The angles and the hypotenuse of a right triangle. An angle is a multiple of π/4, give or take a small one.

use super::{sign_of, splat};
use crate::kernels::math::Stage;
use crate::kernels::math::polynomial::polynomial;
use crate::simd::f32x4;
use crate::simd::float::{demote, promote};

/// arctan t = t + t³·P(t²), up to ½.
const ARCTAN_TAIL: [f32; 5] = [-0.33333233, 0.19994184, -0.14174557, 0.10158028, -0.051295333];
/// arcsin t = t + t³·P(t²), up to ½.
const ARCSIN_TAIL: [f32; 5] = [0.16666752, 0.0749531, 0.04546902, 0.024185503, 0.042157013];
/// π/4 in two parts. The first is short enough for three times it to be exact.
const PI_4_HIGH: f32 = f32::from_bits(std::f32::consts::FRAC_PI_4.to_bits() & !3);
const PI_4_LOW: f32 = (std::f64::consts::FRAC_PI_4 - PI_4_HIGH as f64) as f32;

/// `eighths`·π/4 + `small`
#[inline(always)]
fn turned(eighths: f32x4, small: f32x4) -> f32x4 {
    eighths * splat(PI_4_HIGH) + (small + eighths * splat(PI_4_LOW))
}

/// The angle of the point (`x`, `y`), within 2.5 ULP.
#[inline(always)]
pub(crate) fn arctan2(y: f32x4, x: f32x4, stage: &mut Stage) -> f32x4 {
    let (height, width, one) = (y.abs(), x.abs(), splat(1.0));
    let (is_steep, is_left) = (height.simd_gt(width), (one | sign_of(x)).simd_lt(one));
    let (short, long) = (is_steep.select(width, height), is_steep.select(height, width));
    // Two zeros or two infinities have no quotient.
    let slope = short.simd_eq(long).select(long.simd_gt(splat(0.0)) & one, short / long);
    let diagonal = slope.simd_gt(splat(0.5)) & one;
    let [diagonal, t] = stage.cut([diagonal, (slope - diagonal) / (slope * diagonal + one)]);
    let z = t * t;
    let small = (t + t * z * polynomial(z, ARCTAN_TAIL)) ^ sign_of(is_steep ^ is_left);
    let eighths = is_steep.select(splat(2.0) - diagonal, diagonal);
    turned(is_left.select(splat(4.0) - eighths, eighths), small) | sign_of(y)
}

/// arctan x, within 1.7 ULP.
#[inline(always)]
pub(crate) fn arctan(x: f32x4, stage: &mut Stage) -> f32x4 {
    arctan2(x, splat(1.0), stage)
}

/// Whether `a` is above ½, and arccos a there and arcsin a elsewhere.
#[inline(always)]
fn nearer_angle(a: f32x4, stage: &mut Stage) -> (f32x4, f32x4) {
    let is_steep = a.simd_gt(splat(0.5));
    let z = is_steep.select(splat(0.5) - splat(0.5) * a, a * a);
    let [z, t] = stage.cut([z, is_steep.select(splat(2.0) * z.sqrt(), a)]);
    (is_steep, t + t * z * polynomial(z, ARCSIN_TAIL))
}

/// arcsin x, within 2.4 ULP.
#[inline(always)]
pub(crate) fn arcsin(x: f32x4, stage: &mut Stage) -> f32x4 {
    let (is_steep, angle) = nearer_angle(x.abs(), stage);
    turned(is_steep & splat(2.0), angle ^ sign_of(is_steep)) | sign_of(x)
}

/// arccos x, within 1.2 ULP.
#[inline(always)]
pub(crate) fn arccos(x: f32x4, stage: &mut Stage) -> f32x4 {
    let (is_steep, angle) = nearer_angle(x.abs(), stage);
    turned(is_steep.select(x.simd_lt(splat(0.0)) & splat(4.0), splat(2.0)), angle ^ sign_of(x ^ !is_steep))
}

/// √(x² + y²), within 0.51 ULP. In double precision the squares neither overflow nor vanish.
#[inline(always)]
pub(crate) fn hypot(x: f32x4, y: f32x4, _: &mut Stage) -> f32x4 {
    let ([a, b], [c, d], infinity) = (promote(x), promote(y), splat(f32::INFINITY));
    let length = demote([(a * a + c * c).sqrt(), (b * b + d * d).sqrt()]);
    (x.abs().simd_eq(infinity) | y.abs().simd_eq(infinity)).select(infinity, length)
}
