//! One face for the vectors of all ten number types, so that a kernel is written once.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Not, Sub};

use bytemuck::{Pod, cast};

use super::{f32x4, f64x2, i8x16, i16x8, i32x4, i64x2, u8x16, u16x8, u32x4, u64x2};

/// A type that kernels compute in.
pub(crate) trait Number: Pod + PartialOrd + Send + Sync {
    type Vector: Vector<Lane = Self>;
    const LEAST: Self;
    const GREATEST: Self;

    /// A count below 128, which every type holds.
    fn from_small(count: usize) -> Self;

    #[inline(always)]
    fn is_signed() -> bool {
        Self::LEAST < Self::zeroed()
    }
}

/// A vector. Integer arithmetic wraps. A mask is a vector whose lanes have all bits set, or none.
pub(crate) trait Vector:
    Pod
    + Send
    + Sync
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
{
    type Lane: Number;
    const LANES: usize = 16 / size_of::<Self::Lane>();
    const IS_FLOAT: bool = false;

    fn splat(value: Self::Lane) -> Self;
    fn equal(self, other: Self) -> Self;
    fn less(self, other: Self) -> Self;
    fn less_equal(self, other: Self) -> Self;
    /// The greater of each pair, and this one where `other` is NaN.
    fn greater_of(self, other: Self) -> Self;
    /// The lesser of each pair, and this one where `other` is NaN.
    fn lesser_of(self, other: Self) -> Self;
    fn negative(self) -> Self;
    fn absolute(self) -> Self;
    fn nan_mask(self) -> Self;
    fn interleave(self, other: Self) -> [Self; 2];

    /// The product. wasm has none for bytes, so the even and the odd ones multiply as wider lanes.
    #[inline(always)]
    fn times(self, other: Self) -> Self {
        if Self::LANES < 16 {
            return self * other;
        }
        let ([a, b], even): ([u16x8; 2], _) = (cast([self, other]), u16x8::splat(0xff));
        cast(((a * b) & even) | ((a >> 8_u32) * (b & !even)))
    }

    /// The greater of each pair, and NaN where either is.
    #[inline(always)]
    fn maximum(self, other: Self) -> Self {
        self.greater_of(other) | other.nan_mask()
    }

    /// The lesser of each pair, and NaN where either is.
    #[inline(always)]
    fn minimum(self, other: Self) -> Self {
        self.lesser_of(other) | other.nan_mask()
    }

    /// `chosen` where this mask is set, and `other` elsewhere.
    #[inline(always)]
    fn choose(self, chosen: Self, other: Self) -> Self {
        cast(cast::<_, u8x16>(self).bitselect(cast(chosen), cast(other)))
    }

    /// The first lane in which this mask is set.
    #[inline(always)]
    fn first_set(self) -> Option<usize> {
        let bits = cast::<_, i8x16>(self).to_bitmask();
        (bits != 0).then(|| bits.trailing_zeros() as usize / size_of::<Self::Lane>())
    }

    /// LLVM does not see through a bit mask, so without the constant it would keep the paths for NaN in integers.
    #[inline(always)]
    fn has_nan(self) -> bool {
        Self::IS_FLOAT && self.nan_mask().first_set().is_some()
    }

    #[inline(always)]
    fn lane(self, index: usize) -> Self::Lane {
        bytemuck::cast_slice(&[self])[index]
    }

    /// The first lanes of `values`.
    #[inline(always)]
    fn load(values: &[Self::Lane]) -> Self {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&values[..Self::LANES]))
    }

    /// Overwrites the first lanes of `values`.
    #[inline(always)]
    fn store(self, values: &mut [Self::Lane]) {
        values[..Self::LANES].copy_from_slice(bytemuck::cast_slice(&[self]));
    }

    /// # Safety
    /// 16 bytes at `address` are readable.
    #[inline(always)]
    unsafe fn read(address: *const u8) -> Self {
        // SAFETY: the caller's.
        unsafe { address.cast::<Self>().read_unaligned() }
    }

    /// # Safety
    /// 16 bytes at `address` are writable.
    #[inline(always)]
    unsafe fn write(self, address: *mut u8) {
        // SAFETY: the caller's.
        unsafe { address.cast::<Self>().write_unaligned(self) }
    }

    /// Writes the first 8 or 12 `bytes`.
    ///
    /// # Safety
    /// So many at `address` are writable.
    #[inline(always)]
    unsafe fn write_first(self, address: *mut u8, bytes: usize) {
        // SAFETY: the caller's. Where there are 8, the second store replaces the first.
        unsafe {
            address.add(bytes - 4).cast::<u32>().write_unaligned(cast::<_, u32x4>(self).lane(2));
            address.cast::<u64>().write_unaligned(cast::<_, u64x2>(self).lane(0));
        }
    }
}

/// Replaces each of `totals` by a function of it and of the element of `more` beside it, a vector at a time.
#[inline(always)]
pub(crate) fn update<T: Number>(totals: &mut [T], more: &[T], function: impl Fn(T::Vector, T::Vector) -> T::Vector) {
    let (len, mut at) = (totals.len().min(more.len()), 0);
    let (totals, more) = (totals.as_mut_ptr(), more.as_ptr());
    // SAFETY: both have `len` elements.
    unsafe {
        while at + T::Vector::LANES <= len {
            let total = totals.add(at).cast();
            function(Vector::read(total), Vector::read(more.add(at).cast())).write(total);
            at += T::Vector::LANES;
        }
        for at in at..len {
            *totals.add(at) = function(Vector::splat(*totals.add(at)), Vector::splat(*more.add(at))).lane(0);
        }
    }
}

macro_rules! vectors {
    ($($lane:ty: $vector:ty, $least:expr, $greatest:expr, $methods:ident;)+) => {$(
        impl Number for $lane {
            type Vector = $vector;
            const LEAST: Self = $least;
            const GREATEST: Self = $greatest;

            #[inline(always)]
            fn from_small(count: usize) -> Self { count as u8 as Self }
        }

        impl Vector for $vector {
            type Lane = $lane;

            #[inline(always)]
            fn splat(value: $lane) -> Self { <$vector>::splat(value) }
            #[inline(always)]
            fn equal(self, other: Self) -> Self { self.simd_eq(other) }
            #[inline(always)]
            fn interleave(self, other: Self) -> [Self; 2] { [self.interleave_low(other), self.interleave_high(other)] }

            $methods!();
        }
    )+};
}

macro_rules! comparisons {
    () => {
        #[inline(always)]
        fn less(self, other: Self) -> Self {
            self.simd_lt(other)
        }
        #[inline(always)]
        fn less_equal(self, other: Self) -> Self {
            self.simd_le(other)
        }
    };
}

macro_rules! integer_methods {
    () => {
        comparisons!();
        #[inline(always)]
        fn greater_of(self, other: Self) -> Self {
            self.max(other)
        }
        #[inline(always)]
        fn lesser_of(self, other: Self) -> Self {
            self.min(other)
        }
        sign_methods!();
    };
}

// wasm has no unsigned comparison of 64 bits, and LLVM makes scalar code of the usual way round that.
macro_rules! u64_methods {
    () => {
        #[inline(always)]
        fn less(self, other: Self) -> Self {
            let borrows = (self ^ other).choose(other, self - other);
            cast(cast::<_, i64x2>(borrows).simd_lt(i64x2::ZERO))
        }
        #[inline(always)]
        fn less_equal(self, other: Self) -> Self {
            !other.less(self)
        }
        #[inline(always)]
        fn greater_of(self, other: Self) -> Self {
            self.less(other).choose(other, self)
        }
        #[inline(always)]
        fn lesser_of(self, other: Self) -> Self {
            other.less(self).choose(other, self)
        }
        sign_methods!();
    };
}

macro_rules! sign_methods {
    () => {
        #[inline(always)]
        fn negative(self) -> Self {
            Self::ZERO - self
        }
        #[inline(always)]
        fn absolute(self) -> Self {
            if Self::Lane::LEAST == 0 { self } else { self.max(Self::ZERO - self) }
        }
        #[inline(always)]
        fn nan_mask(self) -> Self {
            Self::ZERO
        }
    };
}

// wasm's `pmax` and `pmin` are one instruction each. Other targets spell them out, as their own instructions treat
// NaN and signed zeros otherwise.
macro_rules! float_methods {
    () => {
        const IS_FLOAT: bool = true;

        comparisons!();
        #[inline(always)]
        fn greater_of(self, other: Self) -> Self {
            if cfg!(target_arch = "wasm32") { self.fast_max(other) } else { self.less(other).choose(other, self) }
        }
        #[inline(always)]
        fn lesser_of(self, other: Self) -> Self {
            if cfg!(target_arch = "wasm32") { self.fast_min(other) } else { other.less(self).choose(other, self) }
        }
        #[inline(always)]
        fn negative(self) -> Self {
            self ^ Self::splat(-0.0)
        }
        #[inline(always)]
        fn absolute(self) -> Self {
            self.abs()
        }
        #[inline(always)]
        fn nan_mask(self) -> Self {
            self.simd_ne(self)
        }
    };
}

vectors! {
    i8: i8x16, i8::MIN, i8::MAX, integer_methods;
    i16: i16x8, i16::MIN, i16::MAX, integer_methods;
    i32: i32x4, i32::MIN, i32::MAX, integer_methods;
    i64: i64x2, i64::MIN, i64::MAX, integer_methods;
    u8: u8x16, 0, u8::MAX, integer_methods;
    u16: u16x8, 0, u16::MAX, integer_methods;
    u32: u32x4, 0, u32::MAX, integer_methods;
    u64: u64x2, 0, u64::MAX, u64_methods;
    f32: f32x4, f32::NEG_INFINITY, f32::INFINITY, float_methods;
    f64: f64x2, f64::NEG_INFINITY, f64::INFINITY, float_methods;
}
