//! Polynomial evaluation.

use std::ops::{Add, Mul};

/// `Σ coefficients[k] · xᵏ`, for two or more coefficients.
///
/// Horner's rule in `x²` over pairs of terms. The chain of dependent operations is half as long as in
/// plain Horner, and without fused multiply-add that chain, not the count, sets the speed.
#[inline(always)]
pub(super) fn polynomial<V, C, const N: usize>(x: V, coefficients: [C; N]) -> V
where
    V: Copy + From<C> + Add<Output = V> + Mul<Output = V>,
    C: Copy,
{
    let term = |k: usize| V::from(coefficients[k]);
    let pair = |k: usize| term(k) + term(k + 1) * x;
    let square = x * x;
    let mut k = (N - 1) & !1;
    let mut sum = if N % 2 == 1 { term(k) } else { pair(k) };
    while k > 0 {
        k -= 2;
        sum = pair(k) + sum * square;
    }
    sum
}
