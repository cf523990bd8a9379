//! The angles and the hypotenuse of a right triangle.

use std::f64::consts::FRAC_PI_4;

use super::{Long, choose_long, sign_of, splat};
use crate::kernels::math::Stage;
use crate::kernels::math::polynomial::polynomial;
use crate::simd::float::{Bounded, Real};
use crate::simd::{Vector, f64x2, u64x2};

/// arctan t = t + t³·P(t²), up to tan(π/8).
const ARCTAN_TAIL: [f64; 11] = [
    -0.333333333333332,
    0.1999999999995365,
    -0.14285714280195144,
    0.11111110783186122,
    -0.09090897746580288,
    0.07692059982972319,
    -0.06663101186303995,
    0.058478674821895865,
    -0.050392037686091726,
    0.03806196226070978,
    -0.01790435097859693,
];
/// arcsin t = t + t³·P(t²), up to ½.
const ARCSIN_TAIL: [f64; 13] = [
    0.1666666666666676,
    0.07499999999970872,
    0.044642857174553595,
    0.030381942710253795,
    0.022372214924707985,
    0.017351613052591138,
    0.013980808968477204,
    0.011399001062174549,
    0.010779782776269004,
    0.0037080936969745228,
    0.021703537972271852,
    -0.02099376631953531,
    0.03262544177476502,
];
const TAN_PI_8: f64 = 0.4142;
/// What `FRAC_PI_4` leaves out.
const PI_4_REST: f64 = 3.061616997868383e-17;

/// The angle of the point (`x`, `y`), or of (−`x`, `y`) where it `is_left`. Neither is negative, and the greater is
/// of everyday size. It is found as a multiple of π/4, give or take a small angle.
#[inline(always)]
fn angle(y: f64x2, x: f64x2, is_left: f64x2, stage: &mut Stage) -> f64x2 {
    let is_steep = y.simd_gt(x);
    let (short, long) = (is_steep.select(x, y), is_steep.select(y, x));
    let is_diagonal = short.simd_gt(splat(TAN_PI_8) * long);
    let t = Long::ordered_sum(-long & is_diagonal, short).over(Long::ordered_sum(long, short & is_diagonal));
    let [high, low, is_steep, is_diagonal] = stage.cut([t.high, t.low, is_steep, is_diagonal]);
    let (t, z) = (Long { high, low }, high * high);
    // The low part of a tiny quotient is lost to underflow.
    let tail = t.high * z * polynomial(z, ARCTAN_TAIL) + ((t.low - t.low * z) & t.high.abs().simd_gt(splat(1e-200)));
    let [tail] = stage.cut([tail]);

    let eighths = is_diagonal & splat(1.0);
    let eighths = is_steep.select(splat(2.0) - eighths, eighths);
    let eighths = is_left.select(splat(4.0) - eighths, eighths);
    let sign = sign_of(is_steep ^ is_left);
    turned(eighths, t.high ^ sign, tail ^ sign)
}

/// `eighths`·π/4 + `small` + `tail`
#[inline(always)]
fn turned(eighths: f64x2, small: f64x2, tail: f64x2) -> f64x2 {
    let head = Long::ordered_sum(eighths * splat(FRAC_PI_4), small);
    head.high + (head.low + eighths * splat(PI_4_REST) + tail)
}

/// The power of two that brings the greater of two magnitudes near 1.
#[inline(always)]
fn scale_for(a: f64x2, b: f64x2) -> f64x2 {
    let greater = a.at_least(b).at_least(splat(1e-300)).at_most(splat(1e300));
    f64x2::from_bits(u64x2::splat(2046 << 52) - (greater.to_bits() & u64x2::splat(2047 << 52)))
}

/// The angle of the point (`x`, `y`), within 1.5 ULP.
#[inline(always)]
pub(crate) fn arctan2(y: f64x2, x: f64x2, stage: &mut Stage) -> f64x2 {
    let (mut height, mut width) = (y.abs(), x.abs());
    let (one, infinity) = (splat(1.0), splat(f64::INFINITY));
    if !((height + width).is_bounded() & (height + width).simd_gt(splat(0.0))).all() {
        let (is_high, is_wide) = (height.simd_eq(infinity), width.simd_eq(infinity));
        let is_endless = (is_high | is_wide) & !(x.nan_mask() | y.nan_mask());
        width = (height + width).simd_eq(splat(0.0)).select(one, is_endless.select(is_wide & one, width));
        height = is_endless.select(is_high & one, height);
    }
    let (scale, is_left) = (scale_for(height, width), (one | sign_of(x)).simd_lt(one));
    angle(height * scale, width * scale, is_left, stage) | sign_of(y)
}

/// arctan x, within 0.9 ULP.
#[inline(always)]
pub(crate) fn arctan(x: f64x2, stage: &mut Stage) -> f64x2 {
    angle(x.abs().at_most(splat(1e20)), splat(1.0), splat(0.0), stage) | sign_of(x)
}

/// Whether `a` is above ½, and arccos a there and arcsin a elsewhere, as a head and a tail.
#[inline(always)]
fn nearer_angle(a: f64x2, stage: &mut Stage) -> (f64x2, f64x2, f64x2) {
    let is_steep = a.simd_gt(splat(0.5));
    let z = is_steep.select(splat(0.5) - splat(0.5) * a, a * a);
    let t = choose_long(is_steep, Long::from(splat(4.0) * z).root(), a.into());
    let [z, high, low] = stage.cut([z, t.high, t.low]);
    let t = Long { high, low };
    (is_steep, t.high, t.high * z * polynomial(z, ARCSIN_TAIL) + t.low * (splat(1.0) + splat(0.5) * z))
}

/// arcsin x, within 0.9 ULP.
#[inline(always)]
pub(crate) fn arcsin(x: f64x2, stage: &mut Stage) -> f64x2 {
    let (is_steep, head, tail) = nearer_angle(x.abs(), stage);
    turned(is_steep & splat(2.0), head ^ sign_of(is_steep), tail ^ sign_of(is_steep)) | sign_of(x)
}

/// arccos x, within 0.9 ULP.
#[inline(always)]
pub(crate) fn arccos(x: f64x2, stage: &mut Stage) -> f64x2 {
    let (is_steep, head, tail) = nearer_angle(x.abs(), stage);
    let (eighths, sign) = (is_steep.select(x.simd_lt(splat(0.0)) & splat(4.0), splat(2.0)), sign_of(x ^ !is_steep));
    turned(eighths, head ^ sign, tail ^ sign)
}

/// √(x² + y²), within 1.0 ULP.
#[inline(always)]
pub(crate) fn hypot(x: f64x2, y: f64x2, _: &mut Stage) -> f64x2 {
    let (scale, infinity) = (scale_for(x.abs(), y.abs()), splat(f64::INFINITY));
    let (a, b) = (x * scale, y * scale);
    let length = (Long::product(a, a) + Long::product(b, b)).high.sqrt() / scale;
    (x.abs().simd_eq(infinity) | y.abs().simd_eq(infinity)).select(infinity, length)
}
