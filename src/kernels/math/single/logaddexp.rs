//! ln(eˣ + eʸ), as the larger argument and an excess of at most ln 2.

use bytemuck::cast;

use super::{exp, log1p, splat};
use crate::kernels::math::Stage;
use crate::kernels::math::double::{cancelling_logaddexp, whole_exp};
use crate::simd::float::{demote, promote};
use crate::simd::{Vector, f32x4, f64x2};

/// ln(eˣ + eʸ), within 2.8 ULP.
#[inline(always)]
pub(crate) fn logaddexp(x: f32x4, y: f32x4, stage: &mut Stage) -> f32x4 {
    let (larger, smaller) = (x.simd_gt(y).select(x, y), x.simd_gt(y).select(y, x));
    // Like infinities have no gap.
    let gap = (smaller - larger) & x.simd_ne(y);
    // What the difference lost, by Knuth's two-sum. It is NaN beside an infinity.
    let part = gap - smaller;
    let lost = (smaller - (gap - part)) - (larger + part);
    let ratio = exp(gap, stage);
    let [ratio] = stage.cut([ratio]);
    let [ratio] = stage.cut([ratio + ratio * (lost & !lost.nan_mask())]);
    let excess = log1p(ratio, stage);
    let result = larger + excess;
    let cancels = result.abs().simd_lt(excess);
    if stage.is_reached() && cancels.any() {
        cancels.select(in_doubles(larger, smaller, cancels), result)
    } else {
        result
    }
}

/// The same where the excess `cancels` most of the larger argument, as ln(1 + (eˣ − 1 + eʸ)). Other lanes get any value.
#[inline(never)]
fn in_doubles(larger: f32x4, smaller: f32x4, cancels: f32x4) -> f32x4 {
    let ([a, b], [c, d]) = (promote(larger), promote(smaller));
    let sum = demote([whole_exp(a) - f64x2::ONE + whole_exp(c), whole_exp(b) - f64x2::ONE + whole_exp(d)]);
    let result = log1p(sum, &mut Stage::whole());
    // So small a sum has lost its digits even in doubles.
    let is_lost = cancels & sum.abs().simd_lt(splat(f32::EPSILON / 2.0));
    if !is_lost.any() {
        return result;
    }
    let [low, high]: [f64x2; 2] = cast(Vector::interleave(is_lost, is_lost));
    is_lost.select(demote([cancelling_logaddexp(a, c, low), cancelling_logaddexp(b, d, high)]), result)
}
