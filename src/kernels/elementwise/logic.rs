//! Comparisons, and operations on truth values and bits.

use super::{kernels, with_bits, with_wrapping};
use crate::dtype::DType::{self, Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32};
use crate::dtype::{with_float, with_number};
use crate::kernels::kernel::Kernel;
use crate::simd::{Number, Vector, i8x16, i16x8, i32x4, i64x2, u8x16, u16x8, u32x4, u64x2};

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

macro_rules! shifts {
    ($($name:ident: $shift:tt, $left:literal, $($dtype:pat => $vector:ty),+;)+) => {$(
        pub(crate) fn $name(dtype: DType) -> Kernel {
            match dtype {$($dtype => Kernel::shift::<$vector, $left>(#[inline(always)] |x, count| x $shift count),)+}
        }
    )+};
}

shifts! {
    left_shift: <<, true, Int8 | UInt8 => u8x16, Int16 | UInt16 => u16x8, Int32 | UInt32 => u32x4, _ => u64x2;
    right_shift: >>, false, Int8 => i8x16, Int16 => i16x8, Int32 => i32x4, Int64 => i64x2,
        UInt8 => u8x16, UInt16 => u16x8, UInt32 => u32x4, _ => u64x2;
}
