//! The floats that distances are computed in, and how each metric folds them.

use std::ops::Div;

use crate::kernels::gemm::{Factor, Fold};
use crate::simd::Vector;

pub(crate) trait Real: Factor<Vector: Div<Output = Self::Vector>> + Into<f64> {
    /// Sums of squares between these are not spoiled by underflow, and adding two does not overflow.
    const SAFE_SQUARES: [f64; 2];

    fn nearest(value: f64) -> Self;
    fn root(vector: Self::Vector) -> Self::Vector;

    #[inline(always)]
    fn constant(value: f64) -> Self::Vector {
        Self::nearest(value).splat()
    }
}

impl Real for f32 {
    const SAFE_SQUARES: [f64; 2] = [1e-28, 1e37];

    #[inline(always)]
    fn nearest(value: f64) -> Self {
        value as f32
    }

    #[inline(always)]
    fn root(vector: Self::Vector) -> Self::Vector {
        vector.sqrt()
    }
}

impl Real for f64 {
    const SAFE_SQUARES: [f64; 2] = [1e-280, 1e307];

    #[inline(always)]
    fn nearest(value: f64) -> Self {
        value
    }

    #[inline(always)]
    fn root(vector: Self::Vector) -> Self::Vector {
        vector.sqrt()
    }
}

/// Σ (a − b)²
pub(super) struct SquaredGap;
/// Σ |a − b|
pub(super) struct Gap;
/// max |a − b|
pub(super) struct WidestGap;
/// How many pairs differ.
pub(super) struct Mismatch;
/// Σ a², whatever b is.
pub(super) struct Square;

impl<T: Real> Fold<T> for SquaredGap {
    const UNROLL: usize = T::LANES;

    #[inline(always)]
    fn step(sum: T::Vector, a: T::Vector, b: T::Vector) -> T::Vector {
        sum + (a - b) * (a - b)
    }
}

impl<T: Real> Fold<T> for Gap {
    const UNROLL: usize = 2;

    #[inline(always)]
    fn step(sum: T::Vector, a: T::Vector, b: T::Vector) -> T::Vector {
        sum + (a - b).absolute()
    }
}

impl<T: Real> Fold<T> for WidestGap {
    #[inline(always)]
    fn step(widest: T::Vector, a: T::Vector, b: T::Vector) -> T::Vector {
        widest.maximum((a - b).absolute())
    }

    #[inline(always)]
    fn merge(first: T::Vector, second: T::Vector) -> T::Vector {
        first.maximum(second)
    }
}

impl<T: Real> Fold<T> for Mismatch {
    #[inline(always)]
    fn step(count: T::Vector, a: T::Vector, b: T::Vector) -> T::Vector {
        count + (!a.equal(b) & T::constant(1.0))
    }
}

impl<T: Real> Fold<T> for Square {
    #[inline(always)]
    fn step(sum: T::Vector, a: T::Vector, _: T::Vector) -> T::Vector {
        sum + a * a
    }
}
