//! Passes of a plain fold, each of which leaves an eighth of a patch's rows.

use super::{BAND, Fold, Patch};
use crate::kernels::kernel::Rows;

/// Rows of fewer bytes take passes sooner, as a pass reads several of them as one.
const NARROW_ROW: usize = 1024;

impl Patch {
    /// Folds many rows down their columns into a few at `room`, if `fold` is plain. Also gives the fold of those.
    ///
    /// # Safety
    /// As for the methods of [`Fold`], and there is room for an eighth of the rows and a band more.
    #[inline(always)]
    pub(crate) unsafe fn shortened(mut self, mut fold: &dyn Fold, room: *mut u8) -> (Self, &dyn Fold) {
        let row_bytes = self.cols * fold.value_size();
        let most_rows = if row_bytes < NARROW_ROW { 2 * BAND } else { 32 * BAND };
        while !self.along_rows
            && self.rows > most_rows
            && let Some(again) = fold.again()
        {
            let Self { values, rows, cols, .. } = self;
            let (folded, groups) = (Rows::new(room, row_bytes as isize), rows / BAND);
            // Adjacent rows count as fewer, longer ones, so that three channels fill the vectors too.
            let together = if values.stride == folded.stride { groups } else { 1 };
            // SAFETY: the caller's. A plain fold may write over its first row.
            unsafe {
                for group in (0..groups).step_by(together) {
                    let members = Rows::new(values.row(group * BAND), values.stride * together as isize);
                    fold.down_columns(folded.row(group), members, BAND, together * cols, 0);
                }
                for left in 0..rows % BAND {
                    fold.down_columns(
                        folded.row(groups + left),
                        Rows::new(values.row(groups * BAND + left), 0),
                        1,
                        cols,
                        0,
                    );
                }
            }
            (self.values, self.rows, fold) = (folded, groups + rows % BAND, again);
        }
        (self, fold)
    }
}
