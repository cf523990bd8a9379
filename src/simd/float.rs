//! Float primitives that `wide` lacks, or defines differently on each target.

#[cfg(target_feature = "simd128")]
use std::arch::wasm32;

use super::{f32x4, f64x2};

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
        wasm32::i64x2_shuffle::<0, 2>(low, high).into()
    }
    #[cfg(not(target_feature = "simd128"))]
    {
        let ([a, b], [c, d]) = (low.to_array(), high.to_array());
        f32x4::from_array([a as f32, b as f32, c as f32, d as f32])
    }
}
