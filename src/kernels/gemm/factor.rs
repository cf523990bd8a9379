//! The element types that products are computed in.

use std::ops::{Add, Mul};

use bytemuck::Pod;

use crate::simd::{self, Number, Vector};

/// An element of a product. Integers wrap, so one type serves both signs of a width.
pub(crate) trait Factor: Number {
    /// As many vectors as one has lanes.
    type Square: Pod + AsRef<[Self::Vector]> + AsMut<[Self::Vector]>;

    const LANES: usize = Self::Vector::LANES;
    /// How many steps of a product's innermost loop are worth their code.
    const UNROLL: usize;

    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn transpose(square: Self::Square) -> Self::Square;

    #[inline(always)]
    fn splat(self) -> Self::Vector {
        Self::Vector::splat(self)
    }
}

macro_rules! factors {
    ($($number:ident: $plus:ident, $times:ident, $unroll:literal;)+) => {$(
        impl Factor for $number {
            type Square = [Self::Vector; 16 / size_of::<$number>()];
            const UNROLL: usize = $unroll;

            #[inline(always)]
            fn plus(self, other: Self) -> Self {
                self.$plus(other)
            }

            #[inline(always)]
            fn times(self, other: Self) -> Self {
                self.$times(other)
            }

            #[inline(always)]
            fn transpose(square: Self::Square) -> Self::Square {
                simd::transpose(square)
            }
        }
    )+};
}

factors! {
    f32: add, mul, 8;
    f64: add, mul, 8;
    u32: wrapping_add, wrapping_mul, 2;
    u64: wrapping_add, wrapping_mul, 1;
}
