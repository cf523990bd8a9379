//! Logarithms outside their domain, in so few instructions that data with many zeros need no other path.

use crate::simd::float::Real;

/// The logarithm of an `x` that is not positive and finite.
#[inline(always)]
pub(super) fn limit_of_log<V: Real>(x: V) -> V {
    // 0 gives −∞, and +∞ and NaN stay as they are. Any more bits make NaN of a negative one's −∞.
    ((x - V::of(1.0)) * V::of(f64::INFINITY)) | (x.less(V::zeroed()) & V::of(f64::NAN))
}
