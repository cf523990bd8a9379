//! Functions of four `f32` lanes. Each states the largest error measured, which the sweeps in the tests hold it to.

mod angle;
mod exponential;
mod gelu;
mod hyperbolic;
mod logaddexp;
mod logarithm;
mod power;
mod saturating;
mod trigonometric;

pub(crate) use angle::{arccos, arcsin, arctan, arctan2, hypot};
pub(crate) use exponential::{exp, exp2, expm1, lifted_exp, sigmoid};
pub(crate) use gelu::{gelu, gelu_tanh};
pub(crate) use hyperbolic::{arccosh, arcsinh, arctanh, cosh, sinh};
pub(crate) use logaddexp::logaddexp;
pub(crate) use logarithm::{log, log1p, log2, log10};
pub(crate) use power::{cbrt, power, truncated_remainder};
pub(crate) use saturating::{erf, tanh};
pub(crate) use trigonometric::{cos, sin, tan};

use crate::simd::f32x4;

/// Adding this rounds a value below 2²² to an integer, which then stands in the low bits of the sum.
pub(crate) const ROUNDER: f32 = (3 << 22) as f32;

#[inline(always)]
fn splat(value: f32) -> f32x4 {
    f32x4::splat(value)
}

#[inline(always)]
fn sign_of(x: f32x4) -> f32x4 {
    x & splat(-0.0)
}
