//! Loops over many short rows that form no run: those of a crop, or those that each have one value of their own, as
//! in `x - mean[:, None]`.
//!
//! A call for each would cost more than the row, and staging them first doubles the stores.

use std::ops::Range;
use std::ptr::NonNull;

use super::{Groups, Kernel, Rows, shuffled};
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

/// The further loops of a kernel of two operands. Only its own methods call them.
pub(super) struct ShortLoops {
    /// Over rows and columns, of which at most one operand is repeated.
    pub(super) rows: fn(&[Rows; 2], Rows, usize, usize),
    groups: fn(&Groups),
}

/// Computes `F`, a function that takes no memory and so lies at any address, of two vectors that may be `SWAPPED`.
#[inline(always)]
fn apply<V, F: Fn([V; 2]) -> V, const SWAPPED: bool>(a: V, b: V) -> V {
    const { assert!(size_of::<F>() == 0) };
    // SAFETY: as in `from_body`: `with_short_rows` has forgotten such a function.
    unsafe { NonNull::<F>::dangling().as_ref()(if SWAPPED { [b, a] } else { [a, b] }) }
}

impl Kernel {
    /// Adds those loops to a kernel of two operands, which computes `function`.
    #[inline(always)]
    pub(super) fn with_short_rows<V: Vector, F: Fn([V; 2]) -> V + Sync + 'static>(self, function: F) -> Self {
        std::mem::forget(function);
        // SAFETY, for both: the methods that call them vouch for the addresses.
        let loops = &const {
            ShortLoops {
                rows: |&[a, b], output, rows, cols| unsafe {
                    if a.repeated {
                        sweep::<V, true>([b, a, output], rows, cols, apply::<V, F, true>);
                    } else if b.repeated {
                        sweep::<V, true>([a, b, output], rows, cols, apply::<V, F, false>);
                    } else {
                        sweep::<V, false>([a, b, output], rows, cols, apply::<V, F, false>);
                    }
                },
                groups: |groups| unsafe {
                    if groups.few_lead {
                        shuffled::sweep(groups, apply::<V, F, true>);
                    } else {
                        shuffled::sweep(groups, apply::<V, F, false>);
                    }
                },
            }
        };
        Self { short_loops: (V::LANES <= SHORT_ROWS.start).then_some(loops), ..self }
    }

    /// Whether short rows cost it no more than long ones, unless both operands are repeated.
    pub(crate) fn takes_short_rows(&self) -> bool {
        self.short_loops.is_some()
    }

    /// Computes `groups`, which a kernel that takes short rows can.
    ///
    /// # Safety
    /// As for [`shuffled::sweep`].
    #[inline(always)]
    pub(crate) unsafe fn run_groups(&self, groups: &Groups) {
        let Some(loops) = self.short_loops else { unreachable!() };
        (loops.groups)(groups);
    }

    /// Runs those loops on `count` matrices, of which the two operands and the output have the first, so far `apart`.
    ///
    /// # Safety
    /// As for [`Kernel::run`], on each matrix. The rows have a vector, and at most one operand is repeated.
    #[inline(always)]
    pub(crate) unsafe fn run_stack(
        &self,
        [a, b, mut output]: [Rows; 3],
        apart: [isize; 3],
        [count, rows, cols]: [usize; 3],
    ) {
        let (Some(loops), mut inputs) = (self.short_loops, [a, b]) else { unreachable!() };
        for _ in 0..count {
            (loops.rows)(&inputs, output, rows, cols);
            inputs[0].start = inputs[0].start.wrapping_offset(apart[0]);
            inputs[1].start = inputs[1].start.wrapping_offset(apart[1]);
            output.start = output.start.wrapping_offset(apart[2]);
        }
    }
}

/// The operands are the values, the others, which are a column if they are `REPEATED`, and the output.
///
/// # Safety
/// As for [`Kernel::run`], on one or more rows of a vector or more.
#[inline(always)]
unsafe fn sweep<V: Vector, const REPEATED: bool>(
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
