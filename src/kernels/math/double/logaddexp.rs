//! ln(eˣ + eʸ), whose textbook formula loses its digits near 0.

use std::f64::consts::LN_2;

use super::exponential::exp_of_sum;
use super::{log1p, scaled};
use crate::kernels::math::Stage;
use crate::kernels::math::extended::Extended;
use crate::simd::float::Bounded;
use crate::simd::{Vector, f64x2};

/// ln(eˣ + eʸ), within 1.9 ULP. Where eˣ + eʸ is 1 to within rounding, so that the result is 10¹⁵ times
/// smaller than either argument, the error is instead below 2⁻¹⁰⁰ of the larger argument.
#[inline(never)]
pub(crate) fn logaddexp(x: f64x2, y: f64x2, _: &mut Stage) -> f64x2 {
    const NEGLIGIBLE: f64 = -746.0;
    let (larger, smaller) = (x.simd_gt(y).select(x, y), x.simd_gt(y).select(y, x));
    let gap = Extended::sum(smaller, -larger);
    let is_lone =
        (x.simd_eq(y) & x.abs().simd_eq(f64x2::splat(f64::INFINITY))) | gap.high.simd_lt(f64x2::splat(NEGLIGIBLE));
    let (n, rest) = exp_of_sum(gap.high.at_least(f64x2::splat(NEGLIGIBLE)), gap.low, &mut Stage::whole());
    let excess = log1p(scaled(f64x2::ONE + rest, n), &mut Stage::whole()) & !is_lone;
    let result = larger + excess;
    let cancels = result.abs().simd_lt(excess);
    if !cancels.any() {
        return result;
    }
    f64x2::from_array(std::array::from_fn(|lane| {
        let is_cancelled = cancels.lane(lane).is_nan();
        if is_cancelled { logaddexp_near_zero(larger.lane(lane), smaller.lane(lane)) } else { result.lane(lane) }
    }))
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
