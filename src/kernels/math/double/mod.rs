//! Functions of two `f64` lanes. Where 53 bits are too few on the way, they use [`Extended`] numbers.

mod activation;
mod angle;
mod erf;
mod exponential;
mod logaddexp;
mod logarithm;
mod power;
mod quarter_turns;
mod trigonometric;

pub(super) use activation::{TANH_CUBIC, TANH_LINEAR};
pub(crate) use activation::{gelu, gelu_tanh, sigmoid, tanh};
pub(crate) use angle::{arccos, arcsin, arctan, arctan2, hypot};
pub(crate) use erf::erf;
pub(crate) use exponential::{cosh, exp, exp2, expm1, lifted_exp, sinh};
pub(crate) use logaddexp::logaddexp;
pub(super) use logaddexp::{cancelling_logaddexp, whole_exp};
pub(super) use logarithm::split_exponent;
pub(crate) use logarithm::{arccosh, arcsinh, arctanh, log, log1p, log2, log10};
pub(crate) use power::{cbrt, power, truncated_remainder};
pub(super) use trigonometric::shifted_sin;
pub(crate) use trigonometric::{cos, sin, tan};

use super::Stage;
use super::extended::Extended;
use crate::simd::f64x2;

type Long = Extended<f64x2>;

/// Adding this rounds a value below 2⁵¹ to an integer, which then stands in the low bits of the sum.
pub(crate) const ROUNDER: f64 = (3_u64 << 51) as f64;
/// ln 2 in two parts. The first is short enough for its product with an exponent to be exact.
const LN_2_HIGH: f64 = 0.6931471805601177;
const LN_2_LOW: f64 = -1.7239444525614835e-13;

#[inline(always)]
fn splat(value: f64) -> f64x2 {
    f64x2::splat(value)
}

#[inline(always)]
fn splat_long(value: Extended) -> Long {
    Long { high: splat(value.high), low: splat(value.low) }
}

#[inline(always)]
fn choose_long(mask: f64x2, chosen: Long, other: Long) -> Long {
    Long { high: mask.select(chosen.high, other.high), low: mask.select(chosen.low, other.low) }
}

#[inline(always)]
fn cut_long(value: Long, stage: &mut Stage) -> Long {
    let [high, low] = stage.cut([value.high, value.low]);
    Long { high, low }
}

#[inline(always)]
fn sign_of(x: f64x2) -> f64x2 {
    x & splat(-0.0)
}

/// `x` · 2ⁿ, for a whole `n` within ±2044, with one rounding.
#[inline(always)]
fn scaled(x: f64x2, n: f64x2) -> f64x2 {
    let biased = (n + splat(ROUNDER + 2.0 * 1023.0)).to_bits();
    let first = (biased >> 1) << 52;
    x * f64x2::from_bits(first) * f64x2::from_bits((biased << 52) - first)
}
