//! The moments of each column of a tall tile, whose short rows are read several as one.

use std::mem::MaybeUninit;

use super::Partials;
use super::columns::MOST_ROWS;
use crate::kernels::fold::BAND;
use crate::kernels::kernel::Rows;
use crate::kernels::strided::copy_bytes;
use crate::simd::float::Real;

/// Adjacent short rows are read as one of up to this many bytes.
const WIDE_BYTES: usize = 2048;
/// Of more such rows than this, a sample gives each column one pivot.
const MOST_UNSAMPLED: usize = 2048;
const SAMPLED_ROWS: usize = 32;
/// A tile is read again, from its means, if the squares about those pivots are more than this many times the result.
const MOST_CANCELLING: f64 = 8.0;

/// The most rows of `bytes` that are read as one: a power of two, so that their results merge by halves.
fn most_as_one(bytes: usize) -> usize {
    1 << (WIDE_BYTES / bytes).max(1).ilog2()
}

/// The most rows of `bytes` in a tile. Checked pivots cancel by one bit less, which pays for twice the rows.
pub(super) fn most_rows(bytes: usize) -> usize {
    match MOST_ROWS * most_as_one(bytes) {
        rows @ ..MOST_UNSAMPLED => rows,
        rows => 2 * rows,
    }
}

// SAFETY, for every block below: that of `Fold`.
impl<V: Real> Partials<'_, V> {
    /// Sets a result for each column. Only rows that may be read several as one are more than [`MOST_ROWS`].
    #[inline(never)]
    pub(super) unsafe fn set_from_tile(self, values: Rows, rows: usize, cols: usize) {
        let bytes = cols * Self::SIZE;
        // Merging the results of a wide row costs as much as a few rows, so two bands of them are left.
        let repaid = if values.stride == bytes as isize { 1 << (rows / (2 * BAND)).max(1).ilog2() } else { 1 };
        let together = most_as_one(bytes).min(repaid);
        let is_sampled = together > 1 && rows > MOST_UNSAMPLED;
        unsafe {
            if together == 1 && rows <= MOST_ROWS {
                return self.set_from_columns(values, rows, cols, false);
            }
            if is_sampled {
                // An odd step meets every phase of a period that is a power of two.
                let step = (rows / SAMPLED_ROWS - 1) | 1;
                self.set_from_columns(Rows::new(values.start, (step * bytes) as isize), SAMPLED_ROWS, cols, false);
            }
            self.set_by_halves(values, rows, cols, together, is_sampled);
            if is_sampled && self.any_cancels(cols, rows) {
                self.set_by_halves(values, rows, cols, together, true);
            }
        }
    }

    /// The same, reading so many rows `together`, or else the two halves of the tile in turn.
    ///
    /// If it `has_means`, those of its present results are the pivots.
    #[inline(never)]
    unsafe fn set_by_halves(self, values: Rows, rows: usize, cols: usize, together: usize, has_means: bool) {
        let mut room = MaybeUninit::<[[V; WIDE_BYTES / 16]; 3]>::uninit();
        let mut width = together * cols;
        let mut count = if together > 1 { rows / together } else { rows.div_ceil(2) };
        assert!(width * Self::SIZE <= WIDE_BYTES);
        let wide = Self::new(room.as_mut_ptr().cast(), width);
        unsafe {
            if has_means {
                wide.repeat_as_pivots(self, cols, width);
            }
            if together > 1 {
                wide.set_from_columns(Rows::new(values.start, (width * Self::SIZE) as isize), count, width, has_means);
            } else {
                wide.set_from_tile(values, count, cols);
            }
            while width > cols {
                width /= 2;
                wide.merge_all(wide.from(width), width, count, count);
                count *= 2;
            }
            if count < rows {
                self.set_from_tile(Rows::new(values.row(count), values.stride), rows - count, cols);
                wide.merge_all(self, cols, count, rows - count);
            }
            (0..3).for_each(|part| copy_bytes(self.0.row(part), wide.0.row(part), cols * Self::SIZE));
        }
    }

    /// Repeats the means of `cols` `results` as its `width` pivots, which are a power of two times as many.
    #[inline(always)]
    unsafe fn repeat_as_pivots(self, results: Self, cols: usize, width: usize) {
        let (pivots, mut done) = (self.pivots().cast::<V::Lane>(), cols);
        unsafe {
            for col in 0..cols {
                let [_, pivot, excess] = results.get::<true>(col);
                *pivots.add(col) = (pivot + excess).lane(0);
            }
            while done < width {
                copy_bytes(pivots.add(done).cast(), pivots.cast(), done * Self::SIZE);
                done *= 2;
            }
        }
    }

    /// Whether any of `cols` results of `count` values has lost digits to a pivot that is far from its mean.
    #[inline(always)]
    unsafe fn any_cancels(self, cols: usize, count: usize) -> bool {
        let weight = V::of(count as f64 / (MOST_CANCELLING - 1.0));
        (0..cols).any(|col| {
            let [squares, _, excess] = unsafe { self.get::<true>(col) };
            squares.lane(0) < (excess * excess * weight).lane(0)
        })
    }
}
