//! Comparisons, and operations on truth values and bits.

use super::{kernels, with_bits, with_wrapping};
use crate::dtype::DType::{self, Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32};
use crate::dtype::{with_float, with_number};
use crate::kernels::kernel::Kernel;
use crate::simd::{Number, Vector, i8x16, i16x8, i32x4, i64x2, u8x16, u16x8, u32x4, u64x2, written_out};

kernels! { with_wrapping, masks;
    equal(a, b) = a.equal(b);
    not_equal(a, b) = !a.equal(b);
}

kernels! { with_number, masks;
    less(a, b) = a.less(b);
    less_equal(a, b) = a.less_equal(b);
}

kernels! { with_float, masks;
    is_nan(x) = x.nan_mask();
    is_infinite(x) = x.abs().equal(V::INFINITY);
    is_finite(x) = x.abs().less(V::INFINITY);
    sign_bit(x) = V::ONE.copysign(x).less(V::ZERO);
    /// Whether `a` and `b` are equal, or `b` is finite and within `tolerance` of `a`.
    is_close(a, b, tolerance) = a.equal(b) | ((a - b).abs().less_equal(tolerance) & b.abs().less(V::INFINITY));
}

kernels! { with_bits, vectors;
    bitwise_and(a, b) = a & b;
    bitwise_or(a, b) = a | b;
    bitwise_xor(a, b) = a ^ b;
    invert(x) = !x;
}

/// Picks the type of a `bool`'s byte.
macro_rules! with_byte {
    ($dtype:expr, $T:ident => $body:expr) => {{
        debug_assert_eq!($dtype.itemsize(), 1);
        type $T = u8;
        $body
    }};
}

kernels! { with_byte, vectors;
    logical_and(a, b) = a.min(b).min(V::ONE);
    logical_or(a, b) = (a | b).min(V::ONE);
    logical_xor(a, b) = a.min(V::ONE) ^ b.min(V::ONE);
    logical_not(x) = x.min(V::ONE) ^ V::ONE;
}

pub(crate) fn select(dtype: DType) -> Kernel {
    with_bits!(dtype, T => Kernel::select::<<T as Number>::Vector>())
}

/// Gives −1, 0 or 1 as an `int64` is below, at or above a `uint64`. No dtype holds both.
pub(crate) fn order_across_signs() -> Kernel {
    Kernel::vectors(|[signed, unsigned]: [i64x2; 2]| {
        let below = (signed | unsigned).less(i64x2::ZERO) | signed.less(unsigned);
        below | (!signed.equal(unsigned) & i64x2::ONE)
    })
}

/// A shift by a count that is negative, or the width or more, moves every bit out.
macro_rules! shifts {
    ($($name:ident: $shift:tt, $($dtype:pat => $vector:ty),+;)+) => {$(
        pub(crate) fn $name(dtype: DType) -> Kernel {
            match dtype {$($dtype => shift::<$vector>(#[inline(always)] |x, count| x $shift count),)+}
        }
    )+};
}

/// The kernel of a `shift` by one count, which wraps at the width.
#[inline(always)]
fn shift<V: Vector>(shift: impl Fn(V, u32) -> V + Copy + Sync + 'static) -> Kernel {
    #[inline(always)]
    fn has_none_of<V: Vector>(counts: V, bits: V) -> V {
        (counts & bits).equal(V::zeroed())
    }
    #[inline(always)]
    fn within_width<V: Vector>(shifted: V, counts: V, shift: impl Fn(V, u32) -> V) -> V {
        let last = 8 * size_of::<V::Lane>() - 1;
        has_none_of(counts, !V::splat(V::Lane::from_small(last))).choose(shifted, shift(shift(shifted, last as u32), 1))
    }
    Kernel::by_one_or_each::<V>(
        #[inline(always)]
        move |x, counts, count| within_width(shift(x, count.into()), counts, shift),
        // Lanes that have counts of their own take one bit of them at a time.
        #[inline(always)]
        move |mut x, counts| {
            written_out!(for bit in ..size_of::<V::Lane>().ilog2() + 3 => {
                x = has_none_of(counts, V::splat(V::Lane::from_small(1 << bit))).choose(x, shift(x, 1 << bit));
            });
            within_width(x, counts, shift)
        },
    )
}

shifts! {
    left_shift: <<, Int8 | UInt8 => u8x16, Int16 | UInt16 => u16x8, Int32 | UInt32 => u32x4, _ => u64x2;
    right_shift: >>, Int8 => i8x16, Int16 => i16x8, Int32 => i32x4, Int64 => i64x2,
        UInt8 => u8x16, UInt16 => u16x8, UInt32 => u32x4, _ => u64x2;
}
