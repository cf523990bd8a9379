//! The element types that products are computed in.

use std::ops::{Add, Mul};

use crate::simd::{Number, Vector, u32x4, u64x2};

/// An element of a product. A float also carries the bits of the integers of its width, which only the innermost
/// loops need to tell from it.
pub(crate) trait Factor: Number + Add<Output = Self> + Mul<Output = Self> {
    /// The vector of those integers. They wrap, so it serves both signs.
    type Integers: Vector;

    const LANES: usize = Self::Vector::LANES;

    #[inline(always)]
    fn splat(self) -> Self::Vector {
        Self::Vector::splat(self)
    }
}

impl Factor for f32 {
    type Integers = u32x4;
}

impl Factor for f64 {
    type Integers = u64x2;
}
