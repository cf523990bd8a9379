//! ln(eˣ + eʸ), as the larger argument and an excess of at most ln 2.

use super::{exp, log1p};
use crate::kernels::math::Stage;
use crate::kernels::math::double;
use crate::simd::float::{demote, promote};
use crate::simd::{Vector, f32x4};

/// ln(eˣ + eʸ), within 2.8 ULP.
#[inline(always)]
pub(crate) fn logaddexp(x: f32x4, y: f32x4, stage: &mut Stage) -> f32x4 {
    let (larger, smaller) = (x.simd_gt(y).select(x, y), x.simd_gt(y).select(y, x));
    let gap = smaller - larger;
    // What the difference lost, by Knuth's two-sum. It is NaN beside an infinity.
    let part = gap - smaller;
    let lost = (smaller - (gap - part)) - (larger + part);
    let ratio = exp(gap, stage);
    let [ratio] = stage.cut([ratio]);
    let [ratio] = stage.cut([ratio + ratio * (lost & !lost.nan_mask())]);
    let excess = log1p(ratio, stage);
    let result = larger + excess;
    let is_delicate = result.abs().simd_lt(excess) | result.nan_mask();
    if stage.is_reached() && is_delicate.any() { is_delicate.select(in_doubles(x, y), result) } else { result }
}

/// For a sum that cancels, and for two like infinities.
#[inline(never)]
fn in_doubles(x: f32x4, y: f32x4) -> f32x4 {
    let ([a, b], [c, d]) = (promote(x), promote(y));
    demote([double::logaddexp(a, c, &mut Stage::whole()), double::logaddexp(b, d, &mut Stage::whole())])
}
