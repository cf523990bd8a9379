//! `power`, as 2^(y·log₂ x) in double precision, where subnormals and overflow need no care, `cbrt` and remainders.

use super::{sign_of, splat};
use crate::kernels::math::Stage;
use crate::kernels::math::double::{self, ROUNDER, split_exponent};
use crate::kernels::math::polynomial::polynomial;
use crate::kernels::math::special_powers::with_special_cases;
use crate::simd::float::{Bounded, Real, demote, promote};
use crate::simd::{f32x4, f64x2, u32x4, unrolled};

/// log₂((1 + s) / (1 − s)) = s·P(s²)
const LOG2_SLOPE: [f64; 5] =
    [2.8853900817901463, 0.9617966732765468, 0.5770835960198902, 0.41167211955076183, 0.34074026589032874];
/// 2ʳ = 1 + r·P(r)
const EXP2_SLOPE: [f64; 6] = [
    0.6931472028614144,
    0.24022647912827363,
    0.0555033246114501,
    0.00961843740756394,
    0.0013398877558377475,
    0.00015353355812841625,
];

/// xʸ with the special cases of C's `pow`, within 0.54 ULP: a power that `f32` can hold is exact.
#[inline(always)]
pub(crate) fn power(x: f32x4, y: f32x4, stage: &mut Stage) -> f32x4 {
    /// An exponent beyond the range of `f32` and well inside that of `f64`.
    const FAR: f64 = 200.0;
    let (bases, exponents, one) = (promote(x.abs()), promote(y), f64x2::splat(1.0));
    let [low, high] = [split_exponent(bases[0]), split_exponent(bases[1])];
    let parts = stage.cut([low.0, high.0, (low.1 - one) / (low.1 + one), (high.1 - one) / (high.1 + one)]);
    let logs: [f64x2; 2] = stage.cut(unrolled(
        #[inline(always)]
        |half| {
            let (exponent, s) = (parts[half], parts[2 + half]);
            let log2 = exponent + s * polynomial(s * s, LOG2_SLOPE);
            (exponents[half] * log2).at_least(f64x2::splat(-FAR)).at_most(f64x2::splat(FAR))
        },
    ));
    let [magnitude] = stage.cut([demote([exp2(logs[0]), exp2(logs[1])])]);
    if stage.is_reached() { with_special_cases(magnitude, x, y) } else { magnitude }
}

#[inline(always)]
fn exp2(t: f64x2) -> f64x2 {
    let rounder = f64x2::splat(ROUNDER + 1023.0);
    let rounded = t + rounder;
    let r = t - (rounded - rounder);
    (f64x2::splat(1.0) + r * polynomial(r, EXP2_SLOPE)) * f64x2::from_bits(rounded.to_bits() << 52)
}

/// ∛x, within 0.8 ULP, and exact for a cube.
#[inline(always)]
pub(crate) fn cbrt(x: f32x4, stage: &mut Stage) -> f32x4 {
    /// Two thirds of the bits of 1, less a little, which centres the error of the first guess.
    const BIAS: u32 = 0x2a51_37a0;
    let is_subnormal = x.abs().simd_lt(splat(f32::MIN_POSITIVE));
    let a = x.abs() * is_subnormal.select(splat((1 << 24) as f32), splat(1.0));
    // A third of the bits is about a third of the logarithm. Newton's method then doubles the digits thrice.
    let mut third = (a.to_bits() >> 2_u32) + (a.to_bits() >> 4_u32);
    third += third >> 4_u32;
    let guess = f32x4::from_bits(third + (third >> 8_u32) + u32x4::splat(BIAS));
    let better = |root: f32x4| root + (a / (root * root) - root) * splat(1.0 / 3.0);
    let [a, root] = stage.cut([a, better(guess)]);
    let [root] = stage.cut([better(root)]);
    let root = better(root) * is_subnormal.select(splat(1.0 / 256.0), splat(1.0));
    (a.simd_gt(splat(0.0)) & a.simd_lt(splat(f32::INFINITY))).select(root | sign_of(x), x)
}

/// `a % b`, exactly.
#[inline(always)]
pub(crate) fn truncated_remainder(a: f32x4, b: f32x4) -> f32x4 {
    /// Below this, a quotient in double precision is on the right side of every whole number, and its product is exact.
    const SAFE_QUOTIENT: f32 = (1 << 28) as f32;
    #[cold]
    #[inline(never)]
    fn for_any(a: f32x4, b: f32x4) -> f32x4 {
        let (a, b) = (promote(a), promote(b));
        demote(unrolled(|half| double::truncated_remainder(a[half], b[half])))
    }
    if !(a.abs().simd_lt(b.abs() * splat(SAFE_QUOTIENT)) & b.abs().is_bounded()).all() {
        return for_any(a, b);
    }
    let (dividends, divisors) = (promote(a), promote(b));
    let left = unrolled(
        #[inline(always)]
        |half| dividends[half] - (dividends[half] / divisors[half]).trunc() * divisors[half],
    );
    demote(left) | sign_of(a)
}
