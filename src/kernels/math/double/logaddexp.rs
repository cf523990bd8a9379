//! ln(eˣ + eʸ), whose textbook formula loses its digits near 0.

use std::f64::consts::LN_2;

use super::exponential::exp_of_long;
use super::logarithm::longer_log;
use super::{Long, exp, log1p, splat};
use crate::kernels::math::Stage;
use crate::kernels::math::extended::Extended;
use crate::simd::{Vector, f64x2};

/// ln(eˣ + eʸ), within 1.9 ULP. Where eˣ + eʸ is 1 to within rounding, so that the result is 10¹⁵ times
/// smaller than either argument, the error is instead below 2⁻¹⁰⁰ of the larger argument.
#[inline(always)]
pub(crate) fn logaddexp(x: f64x2, y: f64x2, stage: &mut Stage) -> f64x2 {
    let (larger, smaller) = (x.simd_gt(y).select(x, y), x.simd_gt(y).select(y, x));
    let gap = Long::sum(smaller, -larger);
    // Like infinities have no gap.
    let ratio = exp_of_long(gap.high & x.simd_ne(y), gap.low & x.simd_ne(y), stage);
    let [ratio] = stage.cut([ratio]);
    let excess = log1p(ratio, stage);
    let result = larger + excess;
    let cancels = result.abs().simd_lt(excess);
    if stage.is_reached() && cancels.any() {
        return cancels.select(cancelling_logaddexp(larger, smaller, cancels), result);
    }
    result
}

/// The same where the excess `cancels` most of the larger argument, as it does for probabilities. Other lanes get any
/// value.
#[inline(never)]
pub(crate) fn cancelling_logaddexp(larger: f64x2, smaller: f64x2, cancels: f64x2) -> f64x2 {
    let gap = Long::sum(smaller, -larger);
    let ratio = whole_exp(gap.high);
    let sum = Long::ordered_sum(splat(1.0), ratio);
    let (excess, log) = (whole_longer_log(sum.high), whole_longer_log(ratio));
    // The logarithm of the ratio tells what its rounding lost.
    let lost = ratio * ((gap.high - log.high) + (gap.low - log.low));
    let result = (larger + excess.high) + (excess.low + (sum.low + lost) / sum.high);
    // The logarithms have 11 bits to spare, and fewer across a wide gap.
    let least = ratio * (splat(1.0 / 512.0) + splat(1.0 / 1024.0) * gap.high * gap.high);
    let is_lost = cancels & result.abs().simd_lt(least);
    if !is_lost.any() {
        return result;
    }
    f64x2::from_array(std::array::from_fn(|lane| {
        let is_lost = is_lost.lane(lane).is_nan();
        if is_lost { logaddexp_near_zero(larger.lane(lane), smaller.lane(lane)) } else { result.lane(lane) }
    }))
}

#[inline(never)]
pub(crate) fn whole_exp(x: f64x2) -> f64x2 {
    exp(x, &mut Stage::whole())
}

#[inline(never)]
fn whole_longer_log(x: f64x2) -> Long {
    longer_log(x, &mut Stage::whole())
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
