//! The special cases of C's `pow`.

use crate::simd::float::Real;

/// Corrects the `magnitude` |x|ʸ where x is negative, zero or not finite, or y is not finite.
#[inline(always)]
pub(super) fn with_special_cases<V: Real>(magnitude: V, x: V, y: V) -> V {
    let ordinary = V::zeroed().less(x) & x.is_bounded() & y.absolute().is_bounded();
    if (!ordinary).first_set().is_none() { magnitude } else { corrected(magnitude, x, y) }
}

#[inline(never)]
fn corrected<V: Real>(magnitude: V, x: V, y: V) -> V {
    let (zero, one, infinity) = (V::zeroed(), V::of(1.0), V::of(f64::INFINITY));
    let (base, endless) = (x.absolute(), y.absolute().equal(infinity));
    let extreme = base.equal(zero) | base.equal(infinity) | endless;
    let magnitude = extreme.choose((one.less(base) ^ y.less(zero)) & infinity, magnitude);

    let half = y * V::of(0.5);
    let whole = y.equal(y.rounded_down());
    let odd = whole & !half.equal(half.rounded_down());
    let signed = magnitude | (odd & x & V::of(-0.0));

    let undefined = (x.less(zero) & base.is_bounded() & !whole) | x.nan_mask() | y.nan_mask();
    let unity = y.equal(zero) | x.equal(one) | (base.equal(one) & endless);
    unity.choose(one, undefined.choose(V::of(f64::NAN), signed))
}
