//! Reduces a rectangle of values along its rows or down its columns.

mod byte_rows;
mod bytes;
mod columns;
mod ending;
mod narrow;
mod passes;
mod plain;
mod rows;
mod stacks;
mod walks;

pub(crate) use byte_rows::{SHORT_BYTE_ROW, sum_of_short_rows};
pub(crate) use bytes::{LEAST_BYTES, sum_of_bytes};
pub(crate) use ending::{DIVISION, Ending, ROOT};
pub(super) use narrow::{MOST_NARROW, across, for_length, narrow_columns};
pub(crate) use plain::{
    Combine, Product, Sum, greatest_number, least_number, maximum, minimum, product, sum, sum_of_numbers,
    sum_of_squares,
};
pub(crate) use stacks::{CHAIN, Channels, MOST_STACKED, Stack};
pub(super) use walks::{Group, Quarters, bands, bands_apart, fold_rows, fold_terms, sum_of_four};

use super::kernel::Rows;

/// The rows that go down their columns together. Memory serves this many streams best, and more defeat the cache.
pub(crate) const BAND: usize = 8;
/// The most results that a tile works towards.
pub(crate) const MOST_RESULTS: usize = 2048;
/// The most values of a row that are folded as one stream.
const MOST_COLS: usize = 4096;
/// Rows of fewer bytes are folded side by side, and share the work of combining their lanes.
const SHORT_ROW_BYTES: usize = 512;

/// A rectangle of values, and the way in which it is to be folded.
#[derive(Clone, Copy)]
pub(crate) struct Patch {
    pub(crate) values: Rows,
    pub(crate) rows: usize,
    pub(crate) cols: usize,
    pub(crate) along_rows: bool,
}

impl Patch {
    /// Gives a partial result for each row or column.
    ///
    /// # Safety
    /// As for the methods of [`Fold`].
    #[inline(never)]
    pub(crate) unsafe fn fold(self, fold: &dyn Fold, partials: *mut u8, first: usize) {
        let Self { values, rows, cols, along_rows } = self;
        // SAFETY: the caller's.
        unsafe {
            if along_rows {
                fold.along_rows(partials, values, rows, cols, first)
            } else {
                fold.down_columns(partials, values, rows, cols, first)
            }
        }
    }
}

/// One reduction on one type. A list of its partial results is opaque, but begins with the results so far.
///
/// The methods are safe to call when `values` has `rows` rows of `cols` aligned elements, neither count being 0,
/// and `partials` has room for the results. `first` is the place of the first value among those being reduced.
pub(crate) trait Fold: Sync {
    /// The bytes in a value.
    fn value_size(&self) -> usize;

    /// The bytes in a partial result.
    fn partial_size(&self) -> usize;

    /// The fold of its partial results, if those are plain values. That makes it a plain fold.
    fn again(&self) -> Option<&'static dyn Fold> {
        None
    }

    /// Whether it has [`down_stack`](Self::down_stack), and that is the best way down matrices of this shape.
    fn takes_stacks(&self, _rows: usize, _cols: usize) -> bool {
        false
    }

    /// A tile should have a multiple of this many rows. Down columns, it divides [`most_rows`](Self::most_rows).
    fn rows_together(&self, _along_rows: bool, _cols: usize) -> usize {
        1
    }

    /// Whether the values have to come in C order.
    fn counts_places(&self) -> bool {
        false
    }

    /// Rows of fewer values than this are better transposed, and folded down columns.
    fn least_row(&self) -> usize {
        0
    }

    /// The same for rows that need no staging, and that each have all the values of a result.
    fn least_row_in_place(&self) -> usize {
        self.least_row()
    }

    /// The most columns of [`along_rows`](Self::along_rows).
    fn most_cols(&self) -> usize {
        MOST_COLS
    }

    /// The most rows of [`down_columns`](Self::down_columns), for so many columns.
    fn most_rows(&self, _cols: usize) -> usize {
        usize::MAX
    }

    /// Gives a partial result for each row.
    unsafe fn along_rows(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, first: usize);

    /// Gives a partial result for each column. A plain fold may write them over the first row.
    unsafe fn down_columns(&self, partials: *mut u8, values: Rows, rows: usize, cols: usize, first: usize);

    /// Gives a row of results for each matrix, after the ending of the stack.
    unsafe fn down_stack(&self, _results: Rows, _stack: &Stack) {
        unreachable!()
    }

    /// Gives the results alone, after their `ending`, of a patch that has all their values, with room for partial ones.
    /// Or it does nothing, and returns false.
    unsafe fn finish(&self, _results: *mut u8, _room: *mut u8, _patch: Patch, _ending: &Ending) -> bool {
        false
    }

    /// Merges `count` partial results with those of the values that come after theirs, in the same allocation.
    unsafe fn merge(&self, partials: *mut u8, later: *const u8, count: usize) {
        let Some(again) = self.again() else { unreachable!() };
        // SAFETY: the two lists are rows of plain values.
        unsafe { again.down_columns(partials, Rows::new(partials, later.offset_from(partials)), 2, count, 0) }
    }
}
