//! Loops over many short rows that form no run: those of a crop, or those that each have one value of their own, as
//! in `x - mean[:, None]`.
//!
//! A call for each would cost more than the row, and staging them first doubles the stores.

use std::ops::Range;

use super::Rows;
use crate::simd::{Vector, inlined, unrolled, written_out};

/// The lengths of the rows that these loops are for: a vector or more, and too few to be worth a call.
pub(crate) const SHORT_ROWS: Range<usize> = 4..256;
/// A call costs more where each row has a value of its own to spread, so such rows count as short up to this length.
const LONG_WITH_COLUMN: usize = 2048;

/// Whether the loops are the quickest for rows of `cols` of these operands.
#[inline(always)]
pub(super) fn suit([a, b]: [Rows; 2], cols: usize) -> bool {
    let long = if a.repeated || b.repeated { LONG_WITH_COLUMN } else { SHORT_ROWS.end };
    (SHORT_ROWS.start..long).contains(&cols) && !(a.repeated && b.repeated)
}

/// The operands are the values, the others, which are a column if they are `REPEATED`, and the output.
///
/// # Safety
/// As for [`super::Kernel::run`], on one or more rows of a vector or more.
#[inline(always)]
pub(super) unsafe fn sweep<V: Vector, const REPEATED: bool>(
    operands: [Rows; 3],
    rows: usize,
    cols: usize,
    function: impl Fn(V, V) -> V,
) {
    let bytes = cols * size_of::<V::Lane>();
    // SAFETY: the caller's.
    unsafe {
        if bytes <= 32 {
            sweep_in_pieces::<V, REPEATED, 1>(operands, rows, bytes, &function);
        } else {
            sweep_in_pieces::<V, REPEATED, 2>(operands, rows, bytes, &function);
        }
    }
}

/// Does `N` vectors at each end of each row, and between them unless `N` is 1.
#[inline(always)]
unsafe fn sweep_in_pieces<V: Vector, const REPEATED: bool, const N: usize>(
    [mut values, mut others, mut output]: [Rows; 3],
    mut rows: usize,
    bytes: usize,
    function: &impl Fn(V, V) -> V,
) {
    loop {
        // Node 20 does not unroll this, and a round costs it as much as one of the shortest rows.
        written_out!(for _row in ..2 / N => {
            // SAFETY: the caller's.
            unsafe { sweep_row::<V, REPEATED, N>([values.start, others.start, output.start], bytes - 16 * N, function) };
            (values.start, others.start, output.start, rows) = (values.row(1), others.row(1), output.row(1), rows - 1);
            if rows == 0 {
                return;
            }
        });
    }
}

/// Does one of those rows, whose `last` piece starts so many bytes into it.
#[inline(always)]
unsafe fn sweep_row<V: Vector, const REPEATED: bool, const N: usize>(
    [source, own, target]: [*mut u8; 3],
    last: usize,
    function: &impl Fn(V, V) -> V,
) {
    // SAFETY: the caller's.
    unsafe {
        let held = V::splat(*own.cast());
        let piece = inlined(
            #[inline(always)]
            |start: *mut u8, beside: *mut u8| -> [V; N] {
                unrolled(
                    #[inline(always)]
                    |n| function(V::read(start.add(16 * n)), if REPEATED { held } else { V::read(beside.add(16 * n)) }),
                )
            },
        );
        // The pieces at the ends overlap others, so they are read before the output may replace their elements.
        let (first_piece, end) = (piece(source, own), target.add(last));
        let last_piece = piece(source.add(last), own.wrapping_add(last));
        // Some processors take twice as long over a store that is not aligned.
        let head = 16 * N - target.addr() % 16;
        let (mut from, mut beside, mut to) = (source.add(head), own.wrapping_add(head), target.add(head));
        while N > 1 && to < end {
            to.cast::<[V; N]>().write_unaligned(piece(from, beside));
            (from, beside, to) = (from.add(16 * N), beside.wrapping_add(16 * N), to.add(16 * N));
        }
        target.cast::<[V; N]>().write_unaligned(first_piece);
        end.cast::<[V; N]>().write_unaligned(last_piece);
    }
}
