//! Conversions between dtypes. Integers wrap; a float going to an integer truncates and saturates, and NaN gives 0.

use std::array::from_fn;

use bytemuck::{Pod, cast};
use num_traits::AsPrimitive;

use super::kernel::{CHUNK, Kernel};
use super::math::{double, half, single};
use crate::dtype::{DType, with_number};
use crate::simd::float::{Real, demote, promote};
use crate::simd::{
    Number, Vector, even_lanes, f32x4, f64x2, i8x16, i16x8, i32x4, narrow_masks, u8x16, u16x8, u64x2, unrolled,
};

/// How to get from one dtype to another.
pub(crate) enum Cast {
    /// The bits stay as they are.
    Same,
    Direct(Kernel),
    /// Cast to this dtype first: no value changes that the second cast would have kept.
    Through(DType),
}

// A closure can be told to inline, which the call of a function item cannot.
#[allow(clippy::redundant_closure)]
pub(crate) fn between(from: DType, to: DType) -> Cast {
    use DType::{BFloat16, Bool, Float16, Float32, Float64, Int8, Int16, Int32, Int64, UInt8, UInt16, UInt32, UInt64};
    let is_short_integer = |dtype: DType| dtype.is_integer() && dtype.itemsize() <= 2;
    Cast::Direct(match (from, to) {
        _ if from == to => return Cast::Same,
        _ if from.is_integer() && to.is_integer() && from.itemsize() == to.itemsize() => return Cast::Same,
        (Bool, UInt8) => truth(UInt8),
        (Bool, _) => return Cast::Through(UInt8),
        (Float16, Float32) => from_half(
            #[inline(always)]
            |x| half::f16_to_f32(x),
        ),
        (BFloat16, Float32) => from_half(
            #[inline(always)]
            |x| half::bf16_to_f32(x),
        ),
        (Float16 | BFloat16, _) => return Cast::Through(Float32),
        (_, Bool) => truth(from),
        (Float32, Float16) => to_half(
            |values: [f32; CHUNK]| values,
            #[inline(always)]
            |x| half::f32_to_f16(x),
        ),
        (Float32, BFloat16) => to_half(
            |values: [f32; CHUNK]| values,
            #[inline(always)]
            |x| half::f32_to_bf16(x),
        ),
        (Float64, Float16) => to_half(
            #[inline(always)]
            |values| rounded_to_odd(values),
            #[inline(always)]
            |x| half::f32_to_f16(x),
        ),
        (Float64, BFloat16) => to_half(
            #[inline(always)]
            |values| rounded_to_odd(values),
            #[inline(always)]
            |x| half::f32_to_bf16(x),
        ),
        (_, Float16 | BFloat16) => return Cast::Through(if is_short_integer(from) { Float32 } else { Float64 }),
        (Float32, Int32) => Kernel::chunks(|values| cast::<_, [i32; CHUNK]>(truncate(values))),
        (Float32, Float64) => {
            Kernel::chunks(|values: [f32; CHUNK]| -> [f64; CHUNK] { cast(cast::<_, [f32x4; 4]>(values).map(promote)) })
        }
        (Float64, Float32) => Kernel::chunks(|values: [f64; CHUNK]| -> [f32; CHUNK] {
            cast(cast::<_, [[f64x2; 2]; 4]>(values).map(demote))
        }),
        (Float32, Int8) => saturating::<f32, i8>(),
        (Float32, UInt8) => saturating::<f32, u8>(),
        (Float32, Int16) => saturating::<f32, i16>(),
        (Float32, UInt16) => saturating::<f32, u16>(),
        (Float64, Int8) => saturating::<f64, i8>(),
        (Float64, UInt8) => saturating::<f64, u8>(),
        (Float64, Int16) => saturating::<f64, i16>(),
        (Float64, UInt16) => saturating::<f64, u16>(),
        (Int8, _) if to.itemsize() > 2 => widening::<i8>(to),
        (UInt8, _) if to.itemsize() > 2 => widening::<u8>(to),
        (Int16, _) if to.itemsize() > 2 => widening::<i16>(to),
        (UInt16, _) if to.itemsize() > 2 => widening::<u16>(to),
        (Int32, Float64) => Kernel::chunks(|words: [i32; CHUNK]| words_to_doubles(words, 0.0)),
        (UInt32, Float64) => Kernel::chunks(|words: [i32; CHUNK]| {
            let words: [i32x4; 4] = cast(words);
            words_to_doubles(cast(unrolled::<_, 4>(|part| words[part] ^ i32x4::splat(i32::MIN))), -f64::from(i32::MIN))
        }),
        (Int64, Float64) => Kernel::vectors(|[x]| long_to_double::<true>(x)),
        (_, Float64) => Kernel::vectors(|[x]| long_to_double::<false>(x)),
        (Int32, Float32) => plain::<i32, f32>(),
        (UInt32, Float32) => plain::<u32, f32>(),
        (Int64, Float32) => plain::<i64, f32>(),
        (_, Float32) => plain::<u64, f32>(),
        (Float64, Int32) => Kernel::chunks(|values| truncate_doubles(values, i32::MIN.into(), i32::MAX.into())),
        (Float64, UInt32) => Kernel::chunks(|values| truncate_doubles(values, 0.0, u32::MAX.into())),
        (Float32, _) => return Cast::Through(Float64),
        (Float64, Int64) => Kernel::vectors(|[x]| double_to_long::<true>(x)).costing(24),
        (Float64, _) => Kernel::vectors(|[x]| double_to_long::<false>(x)).costing(24),
        (Int8, _) => plain::<i8, u16>(),
        (UInt8, _) => plain::<u8, u16>(),
        (Int32, Int64 | UInt64) => plain::<i32, u64>(),
        (UInt32, Int64 | UInt64) => plain::<u32, u64>(),
        // What is left keeps the low bytes of an integer.
        _ => match (from.itemsize(), to.itemsize()) {
            (2, _) => plain::<u16, u8>(),
            (4, 1) => plain::<u32, u8>(),
            (4, _) => plain::<u32, u16>(),
            (_, 1) => plain::<u64, u8>(),
            (_, 2) => plain::<u64, u16>(),
            _ => plain::<u64, u32>(),
        },
    })
}

/// Tells which elements are not zero.
fn truth(dtype: DType) -> Kernel {
    fn of<V: Vector>() -> Kernel {
        Kernel::masks(|[x]: [V; 1]| !x.equal(V::zeroed()))
    }
    with_number!(dtype, T => of::<<T as Number>::Vector>())
}

/// Rust's own conversion, which the compiler vectorises where there is an instruction for it.
#[inline(always)]
fn plain<From: Pod + AsPrimitive<To>, To: Pod>() -> Kernel {
    Kernel::chunks(|values: [From; CHUNK]| from_fn(|lane| values[lane].as_()))
}

/// From an integer of one or two bytes to a wider type, by way of `i32` in registers.
fn widening<From: Number>(to: DType) -> Kernel {
    #[inline(always)]
    fn to_words<From: Number>(values: [From; CHUNK]) -> [i32; CHUNK] {
        let signed = From::is_signed();
        let shorts: [i16x8; 2] = if size_of::<From>() == 1 {
            let bytes: i8x16 = cast(values);
            cast(if signed { i8x16::ZERO.interleave(bytes) } else { bytes.interleave(i8x16::ZERO) })
        } else {
            cast(values)
        };
        // A signed value goes to the top of its word, from where a shift brings the sign down with it.
        let widen =
            |shorts: i16x8| if signed { i16x8::ZERO.interleave(shorts) } else { shorts.interleave(i16x8::ZERO) };
        let words: [i32x4; 4] = cast([widen(shorts[0]), widen(shorts[1])]);
        cast(unrolled::<_, 4>(|part| words[part] >> if signed { 32 - 8 * size_of::<From>() as u32 } else { 0 }))
    }
    match to {
        DType::Float32 => Kernel::chunks(|values| -> [f32; CHUNK] {
            cast(cast::<_, [i32x4; 4]>(to_words::<From>(values)).map(f32x4::from_i32x4))
        }),
        DType::Float64 => Kernel::chunks(|values| words_to_doubles(to_words::<From>(values), 0.0)),
        DType::Int32 | DType::UInt32 => Kernel::chunks(to_words::<From>),
        _ => Kernel::chunks(|values| to_words::<From>(values).map(i64::from)),
    }
}

#[inline(always)]
fn words_to_doubles(words: [i32; CHUNK], offset: f64) -> [f64; CHUNK] {
    let words: [u64x2; 4] = cast(words);
    let convert = |pair: u64x2| f64x2::from_i32x4_lower2(cast(pair));
    let shifted = |doubles: f64x2| if offset == 0.0 { doubles } else { doubles + f64x2::splat(offset) };
    cast(unrolled::<_, 4>(
        #[inline(always)]
        |part| [shifted(convert(words[part])), shifted(convert(words[part].interleave(words[part])[1]))],
    ))
}

/// Each half goes into the mantissa of a float of its own, and only their sum is rounded.
#[inline(always)]
fn long_to_double<const SIGNED: bool>(x: u64x2) -> u64x2 {
    let (low_base, high_base) = ((1_u128 << 52) as f64, (1_u128 << 84) as f64);
    let high_bits = high_base.to_bits() | if SIGNED { 1 << 31 } else { 0 };
    let low = f64x2::from_bits(x & u64x2::splat(u32::MAX.into()) | u64x2::splat(low_base.to_bits()));
    let high = f64x2::from_bits((x >> 32_u32) ^ u64x2::splat(high_bits));
    (high - f64x2::splat(f64::from_bits(high_bits) + low_base) + low).to_bits()
}

/// wasm converts only lone values to 64 bits, so those that the rounder holds go by way of it.
#[inline(always)]
fn double_to_long<const SIGNED: bool>(x: f64x2) -> f64x2 {
    #[cold]
    #[inline(never)]
    fn of_any(x: f64x2, signed: bool) -> f64x2 {
        cast(x.to_array().map(|x| if signed { x as i64 as u64 } else { x as u64 }))
    }
    let (x, rounder) = (if SIGNED { x } else { f64x2::ZERO.greater_of(x) }, f64x2::splat(double::ROUNDER));
    if x.abs().less(f64x2::splat(double::ROUNDER / 3.0)).all() {
        f64x2::from_bits((x.trunc() + rounder).to_bits() - rounder.to_bits())
    } else {
        of_any(x, SIGNED)
    }
}

/// What truncates to `x` within a range, and to 0 for NaN, which costs no step where the range starts there.
#[inline(always)]
fn bounded<V: Real>(x: V, least: f64, greatest: f64) -> V {
    // LLVM makes two instructions of a bound that is 0.
    let bounded = if least == 0.0 { V::of(-0.5).greater_of(x) } else { V::of(least).greater_of(x & x.equal(x)) };
    bounded.lesser_of(V::of(greatest))
}

/// Truncates to a range that 32 bits hold, with or without a sign.
#[inline(always)]
fn truncate_doubles(values: [f64; CHUNK], least: f64, greatest: f64) -> [i32; CHUNK] {
    let pairs: [[f64x2; 2]; 4] = cast(values);
    #[inline(always)]
    fn whole(x: f64x2, least: f64, greatest: f64) -> i32x4 {
        cast(bounded(x, least, greatest).trunc() + f64x2::splat(double::ROUNDER))
    }
    cast(unrolled::<_, 4>(
        #[inline(always)]
        |part| even_lanes(whole(pairs[part][0], least, greatest), whole(pairs[part][1], least, greatest)),
    ))
}

#[inline(always)]
fn truncate(values: [f32; CHUNK]) -> [i32x4; 4] {
    cast::<_, [f32x4; 4]>(values).map(f32x4::trunc_int)
}

/// Truncates to a range within ±2²². This costs half of what wasm's saturating conversion does.
#[inline(always)]
fn truncate_within(x: f32x4, least: f64, greatest: f64) -> i32x4 {
    let rounder = f32x4::splat(single::ROUNDER);
    cast::<_, i32x4>(bounded(x, least, greatest).trunc() + rounder) - cast::<_, i32x4>(rounder)
}

/// From a float to an integer of one or two bytes.
fn saturating<From: Pod, To: Number + Into<i32>>() -> Kernel {
    Kernel::chunks(|values: [From; CHUNK]| -> [To; CHUNK] {
        let (least, greatest): (i32, i32) = (To::LEAST.into(), To::GREATEST.into());
        let words: [i32x4; 4] = if size_of::<From>() == 4 {
            let floats: [f32x4; 4] = cast(values);
            unrolled(|part| truncate_within(floats[part], least.into(), greatest.into()))
        } else {
            cast(truncate_doubles(cast(values), least.into(), greatest.into()))
        };
        if size_of::<To>() == 1 {
            // LLVM adds clamps to an unsigned narrowing, so the values go by way of the signed range.
            let offset = if least == 0 { i8::MIN } else { 0 };
            let bytes = narrow_masks(|part| words[part] + i32x4::splat(offset.into()));
            return cast(bytes ^ u8x16::splat(offset.cast_unsigned()));
        }
        // Sign-extending the low half makes the saturating narrowing below keep exactly those bits.
        let [a, b, c, d] = unrolled(|part| if greatest > 1 << 15 { (words[part] << 16) >> 16 } else { words[part] });
        cast([[a, b], [c, d]].map(|pair| i16x8::from_i32x8_saturate(cast(pair))))
    })
}

#[inline(always)]
fn rounded_to_odd(values: [f64; CHUNK]) -> [f32; CHUNK] {
    let pairs: [[f64x2; 2]; 4] = cast(values);
    cast(unrolled::<_, 4>(
        #[inline(always)]
        |part| half::round_to_odd(pairs[part]),
    ))
}

fn from_half(widen: impl Fn(u16x8) -> [f32x4; 2] + Copy + Sync + 'static) -> Kernel {
    Kernel::chunks(move |bits: [u16; CHUNK]| -> [f32; CHUNK] {
        let [low, high]: [u16x8; 2] = cast(bits);
        cast([widen(low), widen(high)])
    })
    .costing(12)
}

fn to_half<From: Pod>(
    to_single: impl Fn([From; CHUNK]) -> [f32; CHUNK] + Sync + 'static,
    narrow: impl Fn([f32x4; 2]) -> u16x8 + Copy + Sync + 'static,
) -> Kernel {
    Kernel::chunks(move |values| -> [u16; CHUNK] {
        let [low, high]: [[f32x4; 2]; 2] = cast(to_single(values));
        cast([narrow(low), narrow(high)])
    })
    .costing(16)
}
