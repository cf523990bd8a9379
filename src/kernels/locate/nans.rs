//! The first NaN of a row, which the quick searches overlook.

use super::{Found, Partials};
use crate::kernels::fold::sum_of_four;
use crate::kernels::kernel::Rows;
use crate::simd::{Vector, unrolled};

// SAFETY, for every block below: that of `Fold`.
impl<V: Vector> Partials<V> {
    /// Corrects the result of each row that has a NaN. Adjacent rows are searched as one run.
    #[inline(never)]
    pub(super) unsafe fn take_nans(&self, values: Rows, rows: usize, cols: usize, first: usize) {
        let together = if values.stride == (cols * size_of::<V::Lane>()) as isize { rows } else { 1 };
        let mut row = 0;
        while row < rows {
            let left = together.min(rows - row);
            match unsafe { first_nan::<V>(values.row(row), left * cols) } {
                Some((nan, place)) => {
                    unsafe { self.set(row + place / cols, first, (nan, place % cols)) };
                    row += place / cols + 1;
                }
                None => row += left,
            }
        }
    }
}

/// Searches a run of `len` values.
#[inline(never)]
pub(super) unsafe fn first_nan<V: Vector>(start: *mut u8, len: usize) -> Option<Found<V>> {
    let (start, mut at) = (start.cast::<V::Lane>(), 0);
    let read = |at: usize| unsafe { V::read(start.add(at).cast()) };
    while at + 4 * V::LANES <= len && !sum_of_four(unrolled(|n| read(at + n * V::LANES))).has_nan() {
        at += 4 * V::LANES;
    }
    while at < len {
        // The last vector steps back to end with the run.
        let (first, values) = match len.checked_sub(V::LANES) {
            Some(last) => (at.min(last), read(at.min(last))),
            None => (at, V::splat(unsafe { *start.add(at) })),
        };
        if let Some(lane) = values.nan_mask().first_set() {
            return Some((values.lane(lane), first + lane));
        }
        at += if len < V::LANES { 1 } else { V::LANES };
    }
    None
}
