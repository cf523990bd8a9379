//! The distance between two rows, computed with care: nothing cancels, and `f32` does not overflow.

use bytemuck::cast_slice;

use super::Metric;
use super::gram::share_for;
use super::real::{Gap, Mismatch, Real, Square, SquaredGap, WidestGap};
use crate::dtype::DType;
use crate::kernels::gemm::{Dot, Fold, fold_pair};

/// How many elements are summed in their own precision before the total goes on in `f64`.
pub(super) const RUN: usize = 512;
const MOST_UNPLANNED: usize = 32 * 1024;

/// The distance between two runs of `dtype`, if they are floats, and too few for the engine to repay its plans.
pub(crate) fn small_distance(metric: Metric, dtype: DType, a: &[u8], b: &[u8]) -> Option<f64> {
    match dtype {
        _ if !(1..=MOST_UNPLANNED * dtype.itemsize()).contains(&a.len()) => None,
        DType::Float32 => Some(distance::<f32>(metric, cast_slice(a), cast_slice(b)).into()),
        DType::Float64 => Some(distance(metric, cast_slice(a), cast_slice(b))),
        _ => None,
    }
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
            let gap = Some(total::<T, Gap>(a, b)).filter(|gap| gap.is_finite());
            let gap = gap.unwrap_or_else(|| wide_sum(a, b, |a, b| (a - b).abs()));
            if gap == 0.0 { 0.0 } else { gap / wide_sum(a, b, |a, b| if a > b { a } else { b }) }
        }
        Metric::Cosine | Metric::CosineSimilarity if let Some(cosine) = plain_cosine(metric, a, b) => cosine,
        Metric::Cosine | Metric::CosineSimilarity => match [a, b].map(ToUnit::of) {
            [Some(to_a), Some(to_b)] if metric == Metric::Cosine => between_units(a, b, [to_a, to_b]),
            [Some(to_a), Some(to_b)] => {
                let dot = wide_sum(a, b, |a, b| to_a.in_range::<T>(a) * to_b.in_range::<T>(b));
                (dot * to_a.rest * to_b.rest).clamp(-1.0, 1.0)
            }
            // No similarity with a row of zeros, unless the other holds NaN.
            [to_a, to_b] => f64::from(metric == Metric::Cosine) + to_a.or(to_b).map_or(0.0, |other| other.rest * 0.0),
        },
    })
}

/// The cosine from norms in the precision of the elements, unless those are out of range or too coarse for it.
fn plain_cosine<T: Real>(metric: Metric, a: &[T], b: &[T]) -> Option<f64> {
    let squares = [squared_norm(a), squared_norm(b)];
    (is_safe::<T>(squares[0]) && is_safe::<T>(squares[1])).then_some(())?;
    let [to_a, to_b] = [0, 1].map(|row| ToUnit { power: 1.0, rest: 1.0 / squares[row].sqrt() });
    let similarity = (total::<T, Dot>(a, b) * (to_a.rest * to_b.rest)).clamp(-1.0, 1.0);
    if metric == Metric::CosineSimilarity {
        return Some(similarity);
    }
    // Each of the three sums is spread over four vectors.
    if 1.0 - similarity > share_for(a.len().min(RUN) / (2 * T::LANES)) {
        return Some(1.0 - similarity);
    }
    // An error in the norms adds only its square to this.
    let least = if size_of::<T>() == size_of::<f64>() { f64::EPSILON } else { f32::EPSILON.into() };
    Some(between_units(a, b, [to_a, to_b])).filter(|&distance| distance > least || distance == 0.0)
}

/// The cosine distance as half the squared distance between unit vectors, which does not cancel.
#[inline(never)]
fn between_units<T: Real>(a: &[T], b: &[T], [to_a, to_b]: [ToUnit; 2]) -> f64 {
    let gap = |a: f64, b: f64| to_a.in_range::<T>(a) * to_a.rest - to_b.in_range::<T>(b) * to_b.rest;
    (wide_sum(a, b, |a, b| square(gap(a, b))) / 2.0).clamp(0.0, 2.0)
}

/// The power of two that scales a row so that its `squares` neither overflow `f64` nor underflow.
pub(crate) fn power_for(squares: f64) -> f64 {
    const LARGE: f64 = f64::from_bits((1023 + 600) << 52);
    match squares {
        _ if is_safe::<f64>(squares) => 1.0,
        ..1.0 => LARGE,
        _ => 1.0 / LARGE,
    }
}

/// The two factors that take a row to unit length. Their product may be out of range.
#[derive(Clone, Copy)]
struct ToUnit {
    power: f64,
    rest: f64,
}

impl ToUnit {
    /// `None` for a row of zeros, and NaN for one that is not finite.
    #[inline(never)]
    fn of<T: Real>(row: &[T]) -> Option<Self> {
        let mut factors = Self { power: 1.0, rest: f64::NAN };
        loop {
            let squares = wide_sum(row, row, |value, _| square(factors.in_range::<T>(value)));
            if !Self::may_scale::<T>() || factors.power != 1.0 || is_safe::<f64>(squares) {
                factors.rest = if squares.is_finite() { 1.0 / squares.sqrt() } else { f64::NAN };
                return (squares != 0.0).then_some(factors);
            }
            factors.power = power_for(squares);
        }
    }

    /// The squares of `f32` always fit.
    #[inline(always)]
    fn may_scale<T>() -> bool {
        size_of::<T>() == size_of::<f64>()
    }

    #[inline(always)]
    fn in_range<T>(self, value: f64) -> f64 {
        if Self::may_scale::<T>() { value * self.power } else { value }
    }
}

/// `None` for a row of zeros, and not finite for one that is not, or is too short.
pub(super) fn inverse_norm<T: Real>(row: &[T]) -> Option<f64> {
    ToUnit::of(row).map(|factors| factors.power * factors.rest)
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
