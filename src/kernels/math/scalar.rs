//! The functions of `f64` that `libm` lacks, or whose textbook formula loses its tails.

use std::f64::consts::{LN_2, LOG2_E};

use super::double::{EXP_TAIL, LN_2_HIGH, LN_2_LOW, ROUNDER};
use super::extended::Extended;
use super::polynomial::polynomial;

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
pub(super) const TANH_LINEAR: Extended = Extended { high: 1.5957691216057308, low: -9.96930880911092e-17 };
pub(super) const TANH_CUBIC: Extended = Extended { high: 0.07135481627260025, low: -6.175149918155315e-19 };

/// `n` and eʳ − 1, where `large + small` = n·ln 2 + r without that sum being rounded.
fn exp_parts(large: f64, small: f64) -> (i32, f64) {
    let n = (large + small) * LOG2_E + ROUNDER - ROUNDER;
    let r = (large - n * LN_2_HIGH) + (small - n * LN_2_LOW);
    (n as i32, r + r * r * polynomial(r, EXP_TAIL))
}

/// `max(x, 0) − tail`, the form of both GELUs. See `single::gelu`.
fn rectified(x: f64, tail: f64) -> f64 {
    if x < 0.0 { -tail } else { x - tail }
}

/// 1 / (1 + e⁻ˣ), within 2.2 ULP.
pub(crate) fn sigmoid(x: f64) -> f64 {
    let (n, rest) = exp_parts(-x.clamp(-746.0, 40.0), 0.0);
    let scale = libm::scalbn(1.0, -n);
    scale / (scale + 1.0 + rest)
}

/// x·Φ(x), within 3.1 ULP.
pub(crate) fn gelu(x: f64) -> f64 {
    const TAIL_VANISHES: f64 = 39.0;
    let a = x.abs().min(TAIL_VANISHES);
    let hazard = a + (HAZARD_AT_ZERO - a * polynomial(a, HAZARD_ABOVE) / polynomial(a, HAZARD_BELOW));
    let square = Extended::product(a, a);
    let (n, rest) = exp_parts(-0.5 * square.high, LOG_HAZARD_AT_ZERO - 0.5 * square.low);
    rectified(x, libm::scalbn((a + a * rest) / hazard, n - 1))
}

/// x/2 · (1 + tanh(√(2/π)·(x + 0.044715·x³))), within 2.2 ULP.
pub(crate) fn gelu_tanh(x: f64) -> f64 {
    const TAIL_VANISHES: f64 = 22.0;
    let a = x.abs().min(TAIL_VANISHES);
    let t = (TANH_LINEAR + TANH_CUBIC * Extended::product(a, a)) * a.into();
    let (n, rest) = exp_parts(t.high, t.low);
    rectified(x, libm::scalbn(a / (libm::scalbn(1.0, -n) + 1.0 + rest), -n))
}

/// ln(eˣ + eʸ), within 1.9 ULP. Where eˣ + eʸ is 1 to within rounding, so that the result is 10¹⁵ times
/// smaller than either argument, the error is instead below 2⁻¹⁰⁰ of the larger argument.
pub(crate) fn logaddexp(x: f64, y: f64) -> f64 {
    const NEGLIGIBLE: f64 = -746.0;
    let (larger, smaller) = if x > y { (x, y) } else { (y, x) };
    let gap = Extended::sum(smaller, -larger);
    if x == y && x.is_infinite() || gap.high < NEGLIGIBLE {
        return larger + 0.0;
    }
    let (n, rest) = exp_parts(gap.high, gap.low);
    let excess = libm::log1p(libm::scalbn(1.0 + rest, n));
    let result = larger + excess;
    if result.abs() < excess { logaddexp_near_zero(larger, smaller) } else { result }
}

/// ln(1 + (eˣ − 1) + eʸ), with the sum that cancels in extended precision.
#[inline(never)]
fn logaddexp_near_zero(larger: f64, smaller: f64) -> f64 {
    debug_assert!((-2.0 * LN_2..0.0).contains(&larger));
    let one = Extended::from(1.0);
    let (n, rest) = Extended::from(larger).exp_parts();
    // Halving a tiny argument would lose its last bits.
    let first = if larger > -1e-40 { larger.into() } else { rest.scaled(n) + (one.scaled(n) - one) };
    let (n, rest) = Extended::from(smaller).exp_parts();
    libm::log1p((first + (rest + one).scaled(n)).high)
}

/// arcosh x, within 2.1 ULP.
pub(crate) fn arccosh(x: f64) -> f64 {
    // `libm` gives numbers for some negative arguments.
    if x < 1.0 { f64::NAN } else { libm::acosh(x) }
}
