//! Floor division, remainders and integer powers.
//!
//! Integers of up to 32 bits divide as vectors of `f64`, in which their quotients round to the right side of
//! every whole number. Wider ones have no vector form. An integer divided by 0 gives 0.

use bytemuck::cast;

use crate::dtype::{DType, with_float, with_width};
use crate::kernels::kernel::Kernel;
use crate::kernels::math::double::{ROUNDER, truncated_remainder};
use crate::simd::float::{Real, demote, promote};
use crate::simd::{Number, Vector, f64x2, i32x4};

/// The dtype whose kernel below serves `dtype`.
pub(crate) fn computed_in(dtype: DType) -> DType {
    match dtype {
        DType::Int64 | DType::UInt64 => dtype,
        DType::UInt32 => DType::UInt64,
        _ if dtype.is_float() => dtype.computed_as(),
        _ => DType::Int32,
    }
}

/// A kernel on `int32`, from a function of the operands and their exact quotient.
fn through_doubles(function: impl Fn(f64x2, f64x2, f64x2) -> f64x2 + Sync + 'static) -> Kernel {
    Kernel::vectors(move |[a, b]: [i32x4; 2]| {
        let half = |lane: usize| {
            let [a, b] = [a, b].map(|words| f64x2::from_array([words.lane(lane).into(), words.lane(lane + 1).into()]));
            cast::<_, [i32; 4]>(function(a, b, a / b) + f64x2::splat(ROUNDER))
        };
        let (low, high) = (half(0), half(2));
        i32x4::from_array([low[0], low[2], high[0], high[2]]) & !b.equal(i32x4::ZERO)
    })
    .costing(40)
}

/// `a % b`, exactly.
#[inline(always)]
fn truncated<V: Real>(a: V, b: V) -> V {
    if V::LANES == 2 {
        return cast(truncated_remainder(cast(a), cast(b)));
    }
    let (a, b) = (promote(cast(a)), promote(cast(b)));
    cast(demote([truncated_remainder(a[0], b[0]), truncated_remainder(a[1], b[1])]))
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
        with_float!($dtype, T => Kernel::vectors(|[$a, $b]: [<T as Number>::Vector; 2]| $result)).costing(150)
    };
}

fn floored_integers(a: i64, b: i64) -> (i64, i64) {
    if b == 0 {
        return (0, 0);
    }
    let (quotient, remainder) = (a.wrapping_div(b), a.wrapping_rem(b));
    if remainder != 0 && (remainder < 0) != (b < 0) { (quotient - 1, remainder + b) } else { (quotient, remainder) }
}

pub(crate) fn floor_divide(dtype: DType) -> Kernel {
    match dtype {
        DType::Int32 => through_doubles(|_, _, quotient| quotient.floor()),
        DType::Int64 => Kernel::lanes(|[a, b]| floored_integers(a, b).0),
        DType::UInt64 => Kernel::lanes(|[a, b]: [u64; 2]| a.checked_div(b).unwrap_or(0)),
        _ => on_floats!(dtype, |a, b| floored(a, b).0),
    }
}

/// The remainder with the sign of the divisor.
pub(crate) fn remainder(dtype: DType) -> Kernel {
    match dtype {
        DType::Int32 => through_doubles(|a, b, quotient| a - b * quotient.floor()),
        DType::Int64 => Kernel::lanes(|[a, b]| floored_integers(a, b).1),
        DType::UInt64 => fmod(dtype),
        _ => on_floats!(dtype, |a, b| floored(a, b).1),
    }
}

/// The remainder with the sign of the dividend.
pub(crate) fn fmod(dtype: DType) -> Kernel {
    match dtype {
        DType::Int32 => through_doubles(|a, b, quotient| a - b * quotient.trunc()),
        DType::Int64 => Kernel::lanes(|[a, b]: [i64; 2]| a.checked_rem(b).unwrap_or(0)),
        DType::UInt64 => Kernel::lanes(|[a, b]: [u64; 2]| a.checked_rem(b).unwrap_or(0)),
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
