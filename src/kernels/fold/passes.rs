//! Passes of a plain fold, each of which leaves an eighth of a patch's rows.

use super::{BAND, Fold, Patch};
use crate::kernels::kernel::Rows;

/// Rows of fewer bytes take passes sooner, as a pass reads several of them as one.
const NARROW_ROW: usize = 1024;

impl Patch {
    /// The bytes that [`shortened`](Self::shortened) may write, for so many rows: an eighth of them, and a band more.
    pub(crate) fn room_for_passes(rows: usize, row_bytes: usize) -> usize {
        (rows / BAND + BAND) * row_bytes
    }

    /// Folds many rows down their columns into a few at `room`, if `fold` is plain. Also gives the fold of those.
    ///
    /// # Safety
    /// As for the methods of [`Fold`], and `room` has [`room_for_passes`](Self::room_for_passes).
    #[inline(never)]
    pub(crate) unsafe fn shortened(mut self, mut fold: &dyn Fold, room: *mut u8) -> (Self, &dyn Fold) {
        let row_bytes = self.cols * fold.value_size();
        let most_rows = if row_bytes < NARROW_ROW { 2 * BAND } else { 32 * BAND };
        while !self.along_rows
            && self.rows > most_rows
            && let Some(again) = fold.again()
        {
            let Self { values, rows, cols, .. } = self;
            let (folded, groups) = (Rows::new(room, row_bytes as isize), rows / BAND);
            let are_adjacent = values.stride == folded.stride;
            // The rows that fill no band each count as one.
            for (first, count, band) in [(0, groups, BAND), (groups, rows % BAND, 1)] {
                // Adjacent rows count as fewer, longer ones, so that three channels fill the vectors too.
                let (together, mut group) = (if are_adjacent { count } else { 1 }, 0);
                while group < count {
                    let members = Rows::new(values.row(first * BAND + group * band), values.stride * together as isize);
                    // SAFETY: the caller's. A plain fold may write over its first row.
                    unsafe { fold.down_columns(folded.row(first + group), members, band, together * cols, 0) };
                    group += together;
                }
            }
            (self.values, self.rows, fold) = (folded, groups + rows % BAND, again);
        }
        (self, fold)
    }
}
