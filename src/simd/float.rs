//! Float primitives that `wide` lacks, or defines differently on each target.

#[cfg(target_feature = "simd128")]
use std::arch::wasm32;
use std::ops::Div;

use super::{Vector, f32x4, f64x2};

/// Bounds that cost one instruction each and let NaN through.
pub(crate) trait Bounded: Copy {
    /// `limit` where `self` is above it, else `self`.
    fn at_most(self, limit: Self) -> Self;
    /// `limit` where `self` is below it, else `self`.
    fn at_least(self, limit: Self) -> Self;
}

macro_rules! bounded {
    ($($vector:ty),*) => {$(
        // On a NaN or a tie, wasm's `pmin` keeps its first operand and SSE's `minps` its second.
        impl Bounded for $vector {
            #[inline(always)]
            fn at_most(self, limit: Self) -> Self {
                if cfg!(target_feature = "simd128") {
                    self.fast_min(limit)
                } else if cfg!(target_feature = "sse2") {
                    limit.fast_min(self)
                } else {
                    limit.simd_lt(self).select(limit, self)
                }
            }

            #[inline(always)]
            fn at_least(self, limit: Self) -> Self {
                if cfg!(target_feature = "simd128") {
                    self.fast_max(limit)
                } else if cfg!(target_feature = "sse2") {
                    limit.fast_max(self)
                } else {
                    self.simd_lt(limit).select(limit, self)
                }
            }
        }
    )*};
}
bounded!(f32x4, f64x2);

/// A vector of floats.
pub(crate) trait Real: Vector + Bounded + Div<Output = Self> {
    /// The greatest finite value.
    const LARGEST: Self;

    /// The nearest value, in every lane.
    fn of(value: f64) -> Self;
    fn rounded_down(self) -> Self;

    /// Where this is below +∞. LLVM would join `less(∞)` with a test of the sign into scalar tests of the bits.
    #[inline(always)]
    fn is_bounded(self) -> Self {
        self.less_equal(Self::LARGEST)
    }
}

impl Real for f32x4 {
    const LARGEST: Self = Self::splat(f32::MAX);

    #[inline(always)]
    fn of(value: f64) -> Self {
        Self::splat(value as f32)
    }

    #[inline(always)]
    fn rounded_down(self) -> Self {
        self.floor()
    }
}

impl Real for f64x2 {
    const LARGEST: Self = Self::splat(f64::MAX);

    #[inline(always)]
    fn of(value: f64) -> Self {
        Self::splat(value)
    }

    #[inline(always)]
    fn rounded_down(self) -> Self {
        self.floor()
    }
}

/// The low and the high pair of lanes, exactly.
#[inline(always)]
pub(crate) fn promote(x: f32x4) -> [f64x2; 2] {
    #[cfg(target_feature = "simd128")]
    {
        let high = wasm32::i64x2_shuffle::<1, 1>(x.into(), x.into());
        [wasm32::f64x2_promote_low_f32x4(x.into()).into(), wasm32::f64x2_promote_low_f32x4(high).into()]
    }
    #[cfg(not(target_feature = "simd128"))]
    {
        let [a, b, c, d] = x.to_array();
        [f64x2::from_array([a.into(), b.into()]), f64x2::from_array([c.into(), d.into()])]
    }
}

/// The inverse of [`promote`], rounding to nearest.
#[inline(always)]
pub(crate) fn demote([low, high]: [f64x2; 2]) -> f32x4 {
    #[cfg(target_feature = "simd128")]
    {
        let (low, high) = (wasm32::f32x4_demote_f64x2_zero(low.into()), wasm32::f32x4_demote_f64x2_zero(high.into()));
        // LLVM would turn one shuffle of both into four scalar conversions.
        wasm32::v128_or(low, wasm32::i64x2_shuffle::<1, 0>(high, high)).into()
    }
    #[cfg(not(target_feature = "simd128"))]
    {
        let ([a, b], [c, d]) = (low.to_array(), high.to_array());
        f32x4::from_array([a as f32, b as f32, c as f32, d as f32])
    }
}
