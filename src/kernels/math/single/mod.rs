//! Functions of four `f32` lanes. Each states the largest error measured, which the sweeps in the tests hold it to.

mod exponential;
mod gelu;
mod logarithm;
mod power;
mod saturating;
mod trigonometric;

pub(crate) use exponential::{exp, lifted_exp, sigmoid};
pub(crate) use gelu::{gelu, gelu_tanh};
pub(crate) use logarithm::log;
pub(crate) use power::power;
pub(crate) use saturating::{erf, tanh};
pub(crate) use trigonometric::{cos, sin};

use crate::simd::f32x4;

/// Adding this rounds a value below 2²² to an integer, which then stands in the low bits of the sum.
pub(crate) const ROUNDER: f32 = (3 << 22) as f32;

#[inline(always)]
fn splat(value: f32) -> f32x4 {
    f32x4::splat(value)
}
