//! Floor division, remainders and integer powers.
//!
//! Integers of up to 16 bits divide as vectors of `f32`, and those of 32 as vectors of `f64`: there their quotients
//! round to the right side of every whole number. So do those of 64 bits that need fewer than 50, and larger ones have
//! no vector form. An integer divided by 0 gives 0.

use bytemuck::cast;

use crate::dtype::{DType, with_float, with_width};
use crate::kernels::kernel::Kernel;
use crate::kernels::math::double::{ROUNDER, truncated_remainder};
use crate::kernels::math::single;
use crate::simd::float::Real;
use crate::simd::{Number, Vector, even_lanes, f32x4, f64x2, inlined, u8x16, u16x8, u32x4, u64x2, unrolled};

/// The dtype whose kernel below serves `dtype`.
pub(crate) fn computed_in(dtype: DType) -> DType {
    match dtype {
        DType::Int8 | DType::UInt8 => DType::Int16,
        _ => dtype.computed_as(),
    }
}

/// A kernel on `int16` or `uint16`, from a function of the operands and their exact quotient.
fn through_singles<const SIGNED: bool>(function: impl Fn(f32x4, f32x4, f32x4) -> f32x4 + Sync + 'static) -> Kernel {
    Kernel::vectors(
        #[inline(always)]
        move |[a, b]: [u16x8; 2]| {
            // The even and the odd lanes take turns, so that no shuffle is needed.
            let half = inlined(
                #[inline(always)]
                |shift: u32| {
                    let [a, b] = unrolled(|n| {
                        let top = cast::<_, u32x4>([a, b][n]) << shift;
                        f32x4::from_i32x4(if SIGNED { top.cast_signed() >> 16 } else { (top >> 16_u32).cast_signed() })
                    });
                    (function(a, b, a / b) + f32x4::splat(single::ROUNDER)).to_bits()
                },
            );
            cast::<_, u16x8>((half(16) & u32x4::splat(0xffff)) | (half(0) << 16_u32)) & !b.equal(u16x8::ZERO)
        },
    )
    .costing(20)
}

/// The same on `int32` or `uint32`.
fn through_doubles<const SIGNED: bool>(function: impl Fn(f64x2, f64x2, f64x2) -> f64x2 + Sync + 'static) -> Kernel {
    Kernel::vectors(
        #[inline(always)]
        move |[a, b]: [u32x4; 2]| {
            // A word in the low half of the rounder is its distance from that, once it has no sign.
            let (offset, rounder) = (if SIGNED { 1 << 31 } else { 0 }, f64x2::splat(ROUNDER));
            let doubles = |words: u32x4| {
                (words ^ u32x4::splat(offset)).interleave(u32x4::splat((ROUNDER.to_bits() >> 32) as u32))
            };
            let (dividends, divisors) = (doubles(a), doubles(b));
            let [low, high] = unrolled(
                #[inline(always)]
                |half| {
                    let zero = f64x2::splat(ROUNDER + f64::from(offset));
                    let (a, b) = (cast::<_, f64x2>(dividends[half]) - zero, cast::<_, f64x2>(divisors[half]) - zero);
                    cast(function(a, b, a / b) + rounder)
                },
            );
            cast::<_, u32x4>(even_lanes(low, high)) & !b.equal(u32x4::ZERO)
        },
    )
    .costing(40)
}

/// The same on `int64` or `uint64`. Values that are too large for that go through `exact`.
fn through_doubles_or<const SIGNED: bool>(
    function: impl Fn(f64x2, f64x2, f64x2) -> f64x2 + Sync + 'static,
    exact: impl Fn(u64, u64) -> u64 + Sync + 'static,
) -> Kernel {
    Kernel::vectors_or_lanes(
        #[inline(always)]
        |whole: u64x2| (whole + u64x2::splat(if SIGNED { 1 << 49 } else { 0 })) >> 50_u32,
        #[inline(always)]
        move |a, b| {
            let rounder = u64x2::splat(ROUNDER.to_bits());
            let double = |whole: u64x2| cast::<_, f64x2>(whole + rounder) - cast::<_, f64x2>(rounder);
            let result = function(double(a), double(b), double(a) / double(b)) + cast::<_, f64x2>(rounder);
            (cast::<_, u64x2>(result) - rounder) & !b.equal(u64x2::ZERO)
        },
        exact,
    )
    .costing(80)
}

/// `a % b`, exactly.
#[inline(always)]
fn truncated<V: Real>(a: V, b: V) -> V {
    if V::LANES == 2 {
        return cast(truncated_remainder(cast(a), cast(b)));
    }
    cast(single::truncated_remainder(cast(a), cast(b)))
}

/// Python's `divmod`, which takes the quotient from the exact remainder.
#[inline(always)]
fn floored<V: Real>(a: V, b: V) -> (V, V) {
    let (zero, one, sign, truncated) = (V::zeroed(), V::of(1.0), V::of(-0.0), truncated(a, b));
    let overshoots = !truncated.equal(zero) & (b.less(zero) ^ truncated.less(zero));
    let near = (a - truncated) / b - (overshoots & one);
    let quotient = near.rounded_down() + (V::of(0.5).less(near - near.rounded_down()) & one);
    let quotient = b.equal(zero).choose(a / b, near.equal(zero).choose((a / b) & sign, quotient));
    (quotient, truncated.equal(zero).choose(b & sign, truncated + (overshoots & b)))
}

/// A kernel on floats, from a function that calls [`truncated`].
macro_rules! on_floats {
    ($dtype:expr, |$a:ident, $b:ident| $result:expr) => {
        with_float!($dtype, T => Kernel::vectors(#[inline(always)] |[$a, $b]: [<T as Number>::Vector; 2]| $result))
            .costing(if $dtype == DType::Float64 { 300 } else { 120 })
    };
}

/// The quotient and the remainder, by one division and no branch that the signs decide.
#[inline(always)]
fn floored_integers(a: u64, b: u64) -> (u64, u64) {
    let (a, b) = (a.cast_signed(), b.cast_signed());
    if b == 0 {
        return (0, 0);
    }
    let quotient = a.wrapping_div(b);
    // Hiding the quotient keeps this from becoming a second division.
    let remainder = a.wrapping_sub(std::hint::black_box(quotient).wrapping_mul(b));
    let overshoot = (remainder ^ b) >> 63 & -i64::from(remainder != 0);
    ((quotient + overshoot).cast_unsigned(), (remainder + (b & overshoot)).cast_unsigned())
}

pub(crate) fn floor_divide(dtype: DType) -> Kernel {
    match dtype {
        DType::Int16 => through_singles::<true>(|_, _, quotient| quotient.floor()),
        DType::UInt16 => through_singles::<false>(|_, _, quotient| quotient.floor()),
        DType::Int32 => through_doubles::<true>(|_, _, quotient| quotient.floor()),
        DType::UInt32 => through_doubles::<false>(|_, _, quotient| quotient.floor()),
        DType::Int64 => through_doubles_or::<true>(|_, _, quotient| quotient.floor(), |a, b| floored_integers(a, b).0),
        DType::UInt64 => {
            through_doubles_or::<false>(|_, _, quotient| quotient.floor(), |a, b| a.checked_div(b).unwrap_or(0))
        }
        _ => on_floats!(dtype, |a, b| floored(a, b).0),
    }
}

/// Divides `uint8` by way of the two operands that [`reciprocal_of`] gives for the divisor.
pub(crate) fn by_reciprocal() -> Kernel {
    Kernel::vectors(|operands: [u8x16; 3]| {
        // The even and the odd bytes take turns in wider lanes.
        let ([x, high, low], even) = (cast::<_, [u16x8; 3]>(operands), u16x8::splat(0xff));
        let scaled = |x: u16x8| x * (high & even) + ((x * (low & even)) >> 8_u32);
        cast((scaled(x & even) >> 8_u32) | (scaled(x >> 8_u32) & !even))
    })
}

/// The first two bytes after the point of `1 / divisor`, rounded up. The divisor is a byte above 1.
///
/// A byte times the excess is less than `1 / divisor`, so every quotient is exact.
pub(crate) fn reciprocal_of(divisor: u8) -> [u8; 2] {
    (u16::MAX / u16::from(divisor) + 1).to_be_bytes()
}

/// The remainder with the sign of the divisor.
pub(crate) fn remainder(dtype: DType) -> Kernel {
    match dtype {
        DType::Int16 => through_singles::<true>(|a, b, quotient| a - b * quotient.floor()),
        DType::Int32 => through_doubles::<true>(|a, b, quotient| a - b * quotient.floor()),
        DType::Int64 => {
            through_doubles_or::<true>(|a, b, quotient| a - b * quotient.floor(), |a, b| floored_integers(a, b).1)
        }
        DType::UInt16 | DType::UInt32 | DType::UInt64 => fmod(dtype),
        _ => on_floats!(dtype, |a, b| floored(a, b).1),
    }
}

/// The remainder with the sign of the dividend.
pub(crate) fn fmod(dtype: DType) -> Kernel {
    match dtype {
        DType::Int16 => through_singles::<true>(|a, b, quotient| a - b * quotient.trunc()),
        DType::UInt16 => through_singles::<false>(|a, b, quotient| a - b * quotient.trunc()),
        DType::Int32 => through_doubles::<true>(|a, b, quotient| a - b * quotient.trunc()),
        DType::UInt32 => through_doubles::<false>(|a, b, quotient| a - b * quotient.trunc()),
        DType::Int64 => through_doubles_or::<true>(
            |a, b, quotient| a - b * quotient.trunc(),
            |a, b| a.cast_signed().checked_rem(b.cast_signed()).unwrap_or(0).cast_unsigned(),
        ),
        DType::UInt64 => {
            through_doubles_or::<false>(|a, b, quotient| a - b * quotient.trunc(), |a, b| a.checked_rem(b).unwrap_or(0))
        }
        _ => on_floats!(dtype, |a, b| truncated(a, b)),
    }
}

/// Powers by squaring, for exponents that are not negative.
pub(crate) fn integer_power(dtype: DType) -> Kernel {
    with_width!(dtype.itemsize(), T => {
        type V = <T as Number>::Vector;
        #[inline(never)]
        fn power([mut base, mut exponent]: [V; 2]) -> V {
            let mut product = V::ONE;
            while exponent != V::ZERO {
                product = product.times((exponent & V::ONE).equal(V::ONE).choose(base, V::ONE));
                (base, exponent) = (base.times(base), exponent >> 1_u32);
            }
            product
        }
        Kernel::vectors(power).costing(60)
    })
}
