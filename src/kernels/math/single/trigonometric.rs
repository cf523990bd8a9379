//! `sin` and `cos`, each as ±sin r with r = |x| − n·π, where n is whole for `sin` and half-way for `cos`.
//! For `tan` it is either, and the result is tan r or −1 / tan r.

use std::f32::consts::FRAC_1_PI;

use super::{ROUNDER, sign_of, splat};
use crate::kernels::math::Stage;
use crate::kernels::math::double;
use crate::kernels::math::polynomial::polynomial;
use crate::simd::float::{Bounded, demote, promote};
use crate::simd::{f32x4, f64x2};

/// sin r = r + r³·P(r²)
const SIN_TAIL: [f32; 4] = [-0.1666666, 0.008333069, -0.00019809765, 2.606039e-06];
/// tan r = r + r³·P(r²), up to π/4.
const TAN_TAIL: [f32; 6] = [0.33333153, 0.1333892, 0.053400747, 0.024469132, 0.0030554966, 0.0094245];
/// π in parts. Up to `NEAR`, the product of `n` with each but the last is exact.
const PI_PARTS: [f32; 4] = [3.140625, 0.0009675026, 1.5099067e-07, 5.126688e-12];
const NEAR: f32 = 8192.0;
/// The same in double precision, up to `FAR`.
const PI_DOUBLE_PARTS: [f64; 2] = [3.141592651605606, 1.984187159361081e-09];
const FAR: f32 = 33_554_432.0;

/// sin x, within 2.4 ULP.
#[inline(always)]
pub(crate) fn sin(x: f32x4, stage: &mut Stage) -> f32x4 {
    let a = x.abs();
    let rounded = a * splat(FRAC_1_PI) + splat(ROUNDER);
    let [r, sign] = stage.cut([reduce(a, rounded - splat(ROUNDER)), sign_of_parity(rounded)]);
    let near = sin_reduced(r) ^ sign;
    let result = if stage.is_reached() && a.simd_gt(splat(NEAR)).any() { with_far_lanes(near, a, 0) } else { near };
    result ^ sign_of(x)
}

/// cos x, within 2.3 ULP.
#[inline(always)]
pub(crate) fn cos(x: f32x4, stage: &mut Stage) -> f32x4 {
    let a = x.abs();
    let rounded = a * splat(FRAC_1_PI) + splat(0.5) + splat(ROUNDER);
    let [r, sign] = stage.cut([reduce(a, rounded - splat(ROUNDER) - splat(0.5)), sign_of_parity(rounded)]);
    let near = sin_reduced(r) ^ sign;
    if stage.is_reached() && a.simd_gt(splat(NEAR)).any() { with_far_lanes(near, a, 1) } else { near }
}

/// tan x, within 3.5 ULP.
#[inline(always)]
pub(crate) fn tan(x: f32x4, stage: &mut Stage) -> f32x4 {
    let a = x.abs();
    let rounded = a * splat(2.0 * FRAC_1_PI) + splat(ROUNDER);
    let [r, rounded] = stage.cut([reduce(a, (rounded - splat(ROUNDER)) * splat(0.5)), rounded]);
    let z = r * r;
    let (slope, is_odd) =
        (r + r * z * polynomial(z, TAN_TAIL), (sign_of_parity(rounded) | splat(1.0)).simd_lt(splat(0.0)));
    let near = is_odd.select(splat(-1.0) / slope, slope);
    (if stage.is_reached() && a.simd_gt(splat(NEAR)).any() { with_far_tangents(near, a) } else { near }) ^ sign_of(x)
}

#[cold]
#[inline(never)]
fn with_far_tangents(near: f32x4, a: f32x4) -> f32x4 {
    a.simd_gt(splat(NEAR)).select(demote(promote(a).map(|half| double::tan(half, &mut Stage::whole()))), near)
}

#[inline(always)]
fn reduce(a: f32x4, n: f32x4) -> f32x4 {
    a - n * splat(PI_PARTS[0]) - n * splat(PI_PARTS[1]) - n * splat(PI_PARTS[2]) - n * splat(PI_PARTS[3])
}

#[inline(always)]
fn sin_reduced(r: f32x4) -> f32x4 {
    let z = r * r;
    // Rounding would pass ±1 at some peaks.
    (r + r * z * polynomial(z, SIN_TAIL)).at_least(splat(-1.0)).at_most(splat(1.0))
}

#[inline(always)]
fn sign_of_parity(rounded: f32x4) -> f32x4 {
    f32x4::from_bits(rounded.to_bits() << 31)
}

/// Replaces the lanes of `near` where `a` is above `NEAR` by sin(a + quarters·π/2).
#[cold]
#[inline(never)]
fn with_far_lanes(near: f32x4, a: f32x4, quarters: u32) -> f32x4 {
    let signed_remainder = |a: f64x2| {
        let (rounder, phase) = (f64x2::splat(double::ROUNDER), f64x2::splat(0.5 * f64::from(quarters)));
        let rounded = a * f64x2::splat(std::f64::consts::FRAC_1_PI) + phase + rounder;
        let n = rounded - rounder - phase;
        let r = a - n * f64x2::splat(PI_DOUBLE_PARTS[0]) - n * f64x2::splat(PI_DOUBLE_PARTS[1]);
        r ^ f64x2::from_bits(rounded.to_bits() << 63)
    };
    let [low, high] = promote(a);
    let far = sin_reduced(demote([signed_remainder(low), signed_remainder(high)]));
    let result = a.simd_gt(splat(NEAR)).select(far, near);
    if !a.simd_gt(splat(FAR)).any() {
        return result;
    }
    let farthest = promote(a).map(|half| double::shifted_sin(half, quarters.into(), &mut Stage::whole()));
    a.simd_gt(splat(FAR)).select(demote(farthest), result)
}
