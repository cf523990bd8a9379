//! When distances may come from a matrix product, as ‖a‖² + ‖b‖² − 2 a·b.
//!
//! That takes half the time of summing differences, but cancels where two rows are closer to each other
//! than to the origin. Such pairs are computed again, one by one. A sample tells whether they are few,
//! or would be with the origin moved into the data.

use super::pair::{RUN, inverse_norm, squared_distance, squared_norm};
use super::real::Real;
use crate::error::Result;
use crate::kernels::gemm::{Matrix, PASS_DEPTH, Scratch};
use crate::parallel;

/// The relative error allowed to a squared distance, in roundings: 1e-4 in `f32`, 2e-13 in `f64`.
const TOLERANCE: f64 = 1600.0;
const SAMPLE: usize = 32;
/// How many pairs of the sample may cancel before another way is quicker.
const FEW: usize = SAMPLE / 8;

/// The share of ‖a‖² + ‖b‖² below which a squared distance may miss the tolerance.
pub(super) fn least_share(depth: usize) -> f64 {
    let of_product = depth.min(PASS_DEPTH) + depth / PASS_DEPTH;
    let of_norms = depth.min(RUN) / 8;
    share_for(of_product + of_norms)
}

/// The same, for sums that have been rounded this often.
pub(super) fn share_for(roundings: usize) -> f64 {
    (roundings + 16) as f64 / TOLERANCE
}

/// Whether the product saves enough to pay for the norms and the sample.
pub(super) fn pays<T: Real>(a: Matrix<'_, T>, b: Matrix<'_, T>) -> bool {
    a.columns >= 16 && a.rows.min(b.rows) >= 24 && a.rows * b.rows >= 8192
}

/// The rows that stand for a matrix. Two samples of one matrix differ by their `seed`.
fn sample<T: Real>(of: Matrix<'_, T>, seed: u32) -> impl Iterator<Item = &[T]> {
    let spread = move |index: u32| u64::from((index * 2 + seed).pow(2).wrapping_mul(0x9E37_79B9));
    (0..SAMPLE as u32).map(move |index| of.row(((spread(index) * of.rows as u64) >> 32) as usize))
}

/// Rows with the origin moved to their mean, after scaling to unit length if that was asked for.
pub(super) struct Centring<T: Real> {
    origin: Scratch<f64>,
    to_unit: bool,
    /// Room for two rows.
    pair: Scratch<T>,
}

impl<T: Real> Centring<T> {
    /// Leaves the origin where it is.
    pub(super) fn new(depth: usize, to_unit: bool) -> Result<Self> {
        Ok(Self { origin: Scratch::new(depth)?, to_unit, pair: Scratch::new(2 * depth)? })
    }

    pub(super) fn move_origin_into(&mut self, a: Matrix<'_, T>, b: Matrix<'_, T>) {
        for row in sample(a, 1).chain(sample(b, 2)) {
            let weight = self.scale(row) / (2 * SAMPLE) as f64;
            if squared_norm(row).is_finite() && weight.is_finite() {
                self.origin.iter_mut().zip(row).for_each(|(mean, &value)| *mean += value.into() * weight);
            }
        }
    }

    /// Whether few pairs cancel.
    pub(super) fn suits(&mut self, a: Matrix<'_, T>, b: Matrix<'_, T>) -> bool {
        let depth = a.columns;
        let cancels = |&(a, b): &(&[T], &[T])| {
            let scales = [self.scale(a), self.scale(b)];
            let (moved_a, moved_b) = self.pair[..2 * depth].split_at_mut(depth);
            shift(a, scales[0], &self.origin, moved_a);
            shift(b, scales[1], &self.origin, moved_b);
            squared_distance(moved_a, moved_b) < least_share(depth) * (squared_norm(moved_a) + squared_norm(moved_b))
        };
        sample(a, 1).zip(sample(b, 2)).filter(cancels).count() <= FEW
    }

    /// A copy of `rows`, moved. A row that has no direction becomes NaN.
    pub(super) fn apply(&self, rows: Matrix<'_, T>) -> Result<Scratch<T>> {
        let (depth, len) = (rows.columns, rows.rows * rows.columns);
        let mut moved = Scratch::<T>::new(len)?;
        let per_task = (8192 / depth).max(1);
        parallel::for_each_chunk(
            &mut moved[..len],
            per_task * depth,
            parallel::threads_for(len as u64 * 16),
            |task, chunk| {
                for (index, moved) in (task * per_task..).zip(chunk.chunks_exact_mut(depth)) {
                    shift(rows.row(index), self.scale(rows.row(index)), &self.origin, moved);
                }
            },
        );
        Ok(moved)
    }

    fn scale(&self, row: &[T]) -> f64 {
        if self.to_unit { inverse_norm(row).unwrap_or(f64::NAN) } else { 1.0 }
    }
}

/// Rounds once, so the error is relative to the moved row.
#[inline(never)]
fn shift<T: Real>(row: &[T], scale: f64, origin: &[f64], moved: &mut [T]) {
    for ((moved, &value), origin) in moved.iter_mut().zip(row).zip(origin) {
        *moved = T::nearest(value.into() * scale - origin);
    }
}
