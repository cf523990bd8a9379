//! Sums squared distances from a centre down columns, with no block of squares in between.

use super::kernel::Rows;
use crate::simd::{Vector, unrolled};

/// Vectors that are summed side by side: one cache line of each row.
const STREAMS: usize = 4;

/// Gives each column the sum of `(value - centre)²` over its `rows`, in their order.
///
/// # Safety
/// `values` has `rows` rows of `cols` elements, and `centres` and `sums` one such row each.
pub(crate) unsafe fn down_columns<V: Vector>(
    sums: *mut u8,
    values: Rows,
    centres: *const u8,
    rows: usize,
    cols: usize,
) {
    let (size, grouped) = (size_of::<V::Lane>(), cols - cols % (STREAMS * V::LANES));
    let add_square = |sum: V, value: V, centre: V| sum + (value - centre) * (value - centre);
    // SAFETY: the caller's.
    unsafe {
        for at in (0..grouped / (STREAMS * V::LANES)).map(|group| group * 16 * STREAMS) {
            let centres: [V; STREAMS] = unrolled(|stream| V::read(centres.add(at + 16 * stream)));
            let mut totals = [V::zeroed(); STREAMS];
            for start in (0..rows).map(|row| values.row(row).add(at)) {
                totals =
                    unrolled(|stream| add_square(totals[stream], V::read(start.add(16 * stream)), centres[stream]));
            }
            sums.add(at).cast::<[V; STREAMS]>().write_unaligned(totals);
        }
        for at in (grouped..cols).map(|col| col * size) {
            let read = |row: *const u8| V::splat(*row.add(at).cast());
            let total = (0..rows).fold(V::zeroed(), |sum, row| add_square(sum, read(values.row(row)), read(centres)));
            *sums.add(at).cast() = total.lane(0);
        }
    }
}
