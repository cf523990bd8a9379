//! The saturating functions of networks, in forms that keep their tails.

use super::exponential::{VANISHES, exp, exp_of_sum};
use super::{Long, cut_long, scaled, sign_of, splat, splat_long};
use crate::kernels::math::Stage;
use crate::kernels::math::extended::Extended;
use crate::kernels::math::polynomial::polynomial;
use crate::simd::f64x2;
use crate::simd::float::Bounded;

/// tanh x = x + x³·P(x²), up to `TANH_SERIES_END`.
const TANH_TAIL: [f64; 11] = [
    -0.33333333333332854,
    0.13333333333261976,
    -0.053968253931225736,
    0.021869487575302514,
    -0.008863220993800089,
    0.003591989111772644,
    -0.001454958595571731,
    0.000586315708678264,
    -0.00022856268172307973,
    7.71427698858864e-05,
    -1.607184703264741e-05,
];
const TANH_SERIES_END: f64 = 0.625;
/// The normal distribution's hazard, φ(a) / Φ(−a), is a + √(2/π) − a·N(a) / D(a).
const HAZARD_ABOVE: [f64; 10] = [
    0.3633802276324184,
    0.49953126276530163,
    0.3411908676122149,
    0.14882704167193625,
    0.04524680706648138,
    0.00989935359828652,
    0.0015576648695106061,
    0.00017045627197371583,
    1.1852320908244056e-05,
    4.0440586485037495e-07,
];
const HAZARD_BELOW: [f64; 11] = [
    1.0,
    1.6746592785267354,
    1.3886602602943392,
    0.7374697559814867,
    0.27529186358824737,
    0.07515523482140155,
    0.015179426912753875,
    0.002243056516798649,
    0.00023304899198887513,
    1.5489920600770556e-05,
    5.068475876330092e-07,
];
const HAZARD_AT_ZERO: f64 = 0.7978845608028654;
const LOG_HAZARD_AT_ZERO: f64 = -0.22579135264472736;
/// 2·√(2/π), and 0.044715 times that.
pub(crate) const TANH_LINEAR: Extended = Extended { high: 1.5957691216057308, low: -9.96930880911092e-17 };
pub(crate) const TANH_CUBIC: Extended = Extended { high: 0.07135481627260025, low: -6.175149918155315e-19 };

/// tanh x, within 2.1 ULP.
#[inline(always)]
pub(crate) fn tanh(x: f64x2, stage: &mut Stage) -> f64x2 {
    let (a, z) = (x.abs(), x * x);
    let growth = exp((a + a).at_most(splat(40.0)), stage);
    let [growth] = stage.cut([growth]);
    let (near, far) = (a + a * z * polynomial(z, TANH_TAIL), splat(1.0) - splat(2.0) / (growth + splat(1.0)));
    a.simd_lt(splat(TANH_SERIES_END)).select(near, far) | sign_of(x)
}

/// 1 / (1 + e⁻ˣ), within 2.2 ULP.
#[inline(always)]
pub(crate) fn sigmoid(x: f64x2, stage: &mut Stage) -> f64x2 {
    let (n, rest) = exp_of_sum(-x.at_least(splat(VANISHES)).at_most(splat(40.0)), splat(0.0), stage);
    let scale = scaled(splat(1.0), -n);
    scale / (scale + splat(1.0) + rest)
}

/// `max(x, 0) − tail`, the form of both GELUs. See `single::gelu`.
#[inline(always)]
fn rectified(x: f64x2, tail: f64x2) -> f64x2 {
    x.simd_lt(splat(0.0)).select(splat(-0.0), x) - tail
}

/// x·Φ(x), within 3.1 ULP.
#[inline(always)]
pub(crate) fn gelu(x: f64x2, stage: &mut Stage) -> f64x2 {
    const TAIL_VANISHES: f64 = 39.0;
    let a = x.abs().at_most(splat(TAIL_VANISHES));
    let hazard = a + (splat(HAZARD_AT_ZERO) - a * polynomial(a, HAZARD_ABOVE) / polynomial(a, HAZARD_BELOW));
    let [a, hazard] = stage.cut([a, hazard]);
    let square = Long::product(a, a);
    let (n, rest) = exp_of_sum(splat(-0.5) * square.high, splat(LOG_HAZARD_AT_ZERO) - splat(0.5) * square.low, stage);
    rectified(x, scaled((a + a * rest) / hazard, n - splat(1.0)))
}

/// x/2 · (1 + tanh(√(2/π)·(x + 0.044715·x³))), within 2.2 ULP.
#[inline(always)]
pub(crate) fn gelu_tanh(x: f64x2, stage: &mut Stage) -> f64x2 {
    const TAIL_VANISHES: f64 = 22.0;
    let a = x.abs().at_most(splat(TAIL_VANISHES));
    let t = (splat_long(TANH_LINEAR) + splat_long(TANH_CUBIC).times(Long::product(a, a))) * a.into();
    let t = cut_long(t, stage);
    let (n, rest) = exp_of_sum(t.high, t.low, stage);
    rectified(x, scaled(a / (scaled(splat(1.0), -n) + splat(1.0) + rest), -n))
}
