//! The distance between two rows, computed with care: nothing cancels, and `f32` does not overflow.

use bytemuck::cast_slice;

use super::Metric;
use super::real::{Gap, Mismatch, Real, Square, SquaredGap, WidestGap};
use crate::dtype::DType;
use crate::kernels::gemm::{Dot, Fold, fold_pair};

/// How many elements are summed in their own precision before the total goes on in `f64`.
pub(super) const RUN: usize = 512;
const MOST_UNPLANNED: usize = 4096;

/// The distance between two runs of `dtype`, if they are floats, and too few for the engine to repay its plans.
///
/// A NaN is left to the engine too, which treats squares that overflow `f64` otherwise.
pub(crate) fn small_distance(metric: Metric, dtype: DType, a: &[u8], b: &[u8]) -> Option<f64> {
    match dtype {
        _ if !(1..=MOST_UNPLANNED * dtype.itemsize()).contains(&a.len()) => None,
        DType::Float32 => Some(distance::<f32>(metric, cast_slice(a), cast_slice(b)).into()),
        DType::Float64 => Some(distance(metric, cast_slice(a), cast_slice(b))),
        _ => None,
    }
    .filter(|distance: &f64| !distance.is_nan())
}

pub(super) fn distance<T: Real>(metric: Metric, a: &[T], b: &[T]) -> T {
    T::nearest(match metric {
        Metric::Euclidean => squared_distance(a, b).sqrt(),
        Metric::SqEuclidean => squared_distance(a, b),
        Metric::Manhattan => total::<T, Gap>(a, b),
        Metric::Chebyshev => fold_pair::<T, WidestGap>(a, b).into(),
        Metric::Hamming => total::<T, Mismatch>(a, b) / a.len() as f64,
        Metric::Dot => total::<T, Dot>(a, b),
        Metric::Jaccard => {
            // 1 − Σmin / Σmax, without the subtraction.
            let gap = total::<T, Gap>(a, b);
            if gap == 0.0 { 0.0 } else { gap / wide_sum(a, b, |a, b| if a > b { a } else { b }) }
        }
        Metric::Cosine => match [a, b].map(inverse_norm) {
            [Some(to_a), Some(to_b)] => (wide_sum(a, b, |a, b| square(a * to_a - b * to_b)) / 2.0).clamp(0.0, 2.0),
            [to_a, to_b] => 1.0 - similarity_with_zero(to_a.or(to_b)),
        },
        Metric::CosineSimilarity => match [a, b].map(inverse_norm) {
            [Some(to_a), Some(to_b)] => (wide_sum(a, b, |a, b| a * b) * to_a * to_b).clamp(-1.0, 1.0),
            [to_a, to_b] => similarity_with_zero(to_a.or(to_b)),
        },
    })
}

/// Zero, unless the other row holds NaN.
fn similarity_with_zero(other_inverse_norm: Option<f64>) -> f64 {
    other_inverse_norm.unwrap_or(0.0) * 0.0
}

/// `None` for a row of zeros, and NaN for one that is not finite.
#[inline(never)]
pub(super) fn inverse_norm<T: Real>(row: &[T]) -> Option<f64> {
    let squares = wide_sum(row, row, |value, _| square(value));
    (squares != 0.0).then(|| if squares.is_finite() { 1.0 / squares.sqrt() } else { f64::NAN })
}

#[inline]
pub(super) fn squared_norm<T: Real>(row: &[T]) -> f64 {
    total::<T, Square>(row, row)
}

#[inline]
pub(super) fn is_safe<T: Real>(squares: f64) -> bool {
    T::SAFE_SQUARES[0] < squares && squares < T::SAFE_SQUARES[1]
}

pub(super) fn squared_distance<T: Real>(a: &[T], b: &[T]) -> f64 {
    let squares = total::<T, SquaredGap>(a, b);
    if is_safe::<T>(squares) || (squares == 0.0 && fold_pair::<T, Gap>(a, b).into() == 0.0) {
        return squares;
    }
    wide_sum(a, b, |a, b| square(a - b))
}

#[inline(always)]
fn square(value: f64) -> f64 {
    value * value
}

#[inline]
fn total<T: Real, F: Fold<T>>(a: &[T], b: &[T]) -> f64 {
    a.chunks(RUN).zip(b.chunks(RUN)).fold(0.0, |sum, (a, b)| sum + fold_pair::<T, F>(a, b).into())
}

/// Sums `term` of each pair of elements, all in `f64`.
#[inline(always)]
pub(super) fn wide_sum<T: Real>(a: &[T], b: &[T], term: impl Fn(f64, f64) -> f64) -> f64 {
    let ((a_groups, a_rest), (b_groups, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a_groups.iter().zip(b_groups) {
        sums = std::array::from_fn(|lane| sums[lane] + term(a[lane].into(), b[lane].into()));
    }
    let rest = a_rest.iter().zip(b_rest).fold(0.0, |sum, (&a, &b)| sum + term(a.into(), b.into()));
    sums.iter().fold(rest, |sum, lane| sum + lane)
}
