//! `sin`, `cos` and `tan`, from the sine and the cosine of r = |x| − n·π/2.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2};

use super::quarter_turns::quarter_turns;
use super::{Long, ROUNDER, choose_long, sign_of, splat, splat_long};
use crate::kernels::math::Stage;
use crate::kernels::math::extended::Extended;
use crate::kernels::math::polynomial::polynomial;
use crate::simd::float::Real;
use crate::simd::{f64x2, u64x2, unrolled};

/// sin r = r + r³·P(r²)
const SIN_TAIL: [f64; 7] = [
    -0.16666666666666666,
    0.008333333333333099,
    -0.00019841269841054578,
    2.755731912790043e-06,
    -2.505208561708614e-08,
    1.605620528340719e-10,
    -7.482802019933013e-13,
];
/// cos r = 1 − r²/2 + r⁴·P(r²)
const COS_TAIL: [f64; 6] = [
    0.041666666666666595,
    -0.001388888888887335,
    2.4801587289009577e-05,
    -2.755731421937419e-07,
    2.0875705708192892e-09,
    -1.1358764399260653e-11,
];
/// π/2 in parts. Up to `NEAR`, the product of `n` with each but the last is exact.
const QUARTER_PARTS: [f64; 4] =
    [1.5707963267341256, 6.077100506303966e-11, 2.0222662487111665e-21, 8.4784276603689e-32];
const NEAR: f64 = 1.5e6;
const QUARTER: Extended = Extended { high: FRAC_PI_2, low: 6.123233995736766e-17 };

/// `r`, and `n` in the low bits.
#[inline(always)]
fn reduced(a: f64x2, stage: &mut Stage) -> (Long, u64x2) {
    let rounded = a * splat(FRAC_2_PI) + splat(ROUNDER);
    let n = splat(ROUNDER) - rounded;
    // A part that is greater than what is left cancels it exactly.
    let first = Long::ordered_sum(a + n * splat(QUARTER_PARTS[0]), n * splat(QUARTER_PARTS[1]));
    let second = Long::ordered_sum(first.high, n * splat(QUARTER_PARTS[2]));
    let mut parts = [second.high, second.low + first.low + n * splat(QUARTER_PARTS[3]), rounded];
    if stage.is_current() && a.simd_gt(splat(NEAR)).any() {
        parts = with_far_lanes(parts, a);
    }
    let [high, low, rounded] = stage.cut(parts);
    (Long { high, low }, rounded.to_bits())
}

/// The sine and the cosine, each as a head and a tail that may overlap. `z` is the square of `r.high`.
#[inline(always)]
fn sin_cos(r: Long, z: Long) -> [Long; 2] {
    let head = Long::ordered_sum(splat(1.0), splat(-0.5) * z.high);
    let sin_tail =
        r.high * z.high * polynomial(z.high, SIN_TAIL) + (r.low * head.high - r.high * z.low * splat(1.0 / 6.0));
    let cos_tail = z.high * z.high * polynomial(z.high, COS_TAIL) - (r.high * r.low + splat(0.5) * z.low);
    [Long { high: r.high, low: sin_tail }, Long { high: head.high, low: head.low + cos_tail }]
}

#[inline(always)]
fn is_odd(n: u64x2) -> f64x2 {
    f64x2::from_bits(u64x2::ZERO - (n & u64x2::ONE))
}

/// sin(a + quarters·π/2), for an `a` that is not negative.
#[inline(always)]
pub(crate) fn shifted_sin(a: f64x2, quarters: u64, stage: &mut Stage) -> f64x2 {
    let (r, n) = reduced(a, stage);
    let ([sin, cos], n) = (sin_cos(r, (r.high * r.high).into()), n + u64x2::splat(quarters));
    is_odd(n).select(cos.rounded(), sin.rounded()) ^ sign_of(f64x2::from_bits(n << 62))
}

/// sin x, within 0.8 ULP.
#[inline(always)]
pub(crate) fn sin(x: f64x2, stage: &mut Stage) -> f64x2 {
    shifted_sin(x.abs(), 0, stage) ^ sign_of(x)
}

/// cos x, within 0.8 ULP.
#[inline(always)]
pub(crate) fn cos(x: f64x2, stage: &mut Stage) -> f64x2 {
    shifted_sin(x.abs(), 1, stage)
}

/// tan x, within 0.9 ULP.
#[inline(always)]
pub(crate) fn tan(x: f64x2, stage: &mut Stage) -> f64x2 {
    let (r, n) = reduced(x.abs(), stage);
    let [sin, cos] = sin_cos(r, Long::product(r.high, r.high));
    let [sin_high, sin_low, cos_high, cos_low] = stage.cut([sin.high, sin.low, cos.high, cos.low]);
    let [sin, cos] = [Long::ordered_sum(sin_high, sin_low), Long::ordered_sum(cos_high, cos_low)];
    choose_long(is_odd(n), -cos, sin).over(choose_long(is_odd(n), sin, cos)).rounded() ^ sign_of(x)
}

/// Replaces both parts of `r`, and `n`, where `a` is finite and above `NEAR`.
#[cold]
#[inline(never)]
fn with_far_lanes(near: [f64x2; 3], a: f64x2) -> [f64x2; 3] {
    let is_far = a.simd_gt(splat(NEAR)) & a.is_bounded();
    let [(n, rest), (next_n, next_rest)] = is_far.select(a, splat(NEAR)).to_array().map(quarter_turns);
    let rest = Long { high: [rest.high, next_rest.high].into(), low: [rest.low, next_rest.low].into() };
    let r = rest.times(splat_long(QUARTER));
    let far = [r.high, r.low, f64x2::from_bits([n, next_n].into())];
    unrolled(|part| is_far.select(far[part], near[part]))
}
