//! Loops over many short rows that form no run: those of a crop, or those that each have one value of their own, as
//! in `x - mean[:, None]`.
//!
//! A call for each would cost more than the row, and staging them first doubles the stores.

use std::ops::Range;
use std::ptr::NonNull;

use super::{Kernel, Rows};
use crate::simd::{Vector, inlined, unrolled};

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

/// A loop over rows and columns of two operands, of which at most one is repeated. Only a kernel's own methods call one.
pub(super) type ShortRowsBody = fn(&[Rows; 2], Rows, usize, usize);

impl Kernel {
    /// Adds those loops to a kernel of two operands, which computes `function`.
    #[inline(always)]
    pub(super) fn with_short_rows<V: Vector, F: Fn([V; 2]) -> V + Sync + 'static>(self, function: F) -> Self {
        const { assert!(size_of::<F>() == 0) };
        std::mem::forget(function);
        let body: ShortRowsBody = |&[a, b], output, rows, cols| {
            // SAFETY: the function lies at any address, as in `from_body`, and `run` vouches for the rows.
            unsafe {
                let function = NonNull::<F>::dangling().as_ref();
                let in_order = inlined(
                    #[inline(always)]
                    |value, other| function([value, other]),
                );
                if a.repeated {
                    sweep::<V, true>(
                        [b, a, output],
                        rows,
                        cols,
                        #[inline(always)]
                        |value, own| function([own, value]),
                    );
                } else if b.repeated {
                    sweep::<V, true>([a, b, output], rows, cols, in_order);
                } else {
                    sweep::<V, false>([a, b, output], rows, cols, in_order);
                }
            }
        };
        Self { short_rows_body: (V::LANES <= SHORT_ROWS.start).then_some(body), ..self }
    }

    /// Whether short rows cost it no more than long ones, unless both operands are repeated.
    pub(crate) fn takes_short_rows(&self) -> bool {
        self.short_rows_body.is_some()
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
        let (Some(body), mut inputs) = (self.short_rows_body, [a, b]) else { unreachable!() };
        for _ in 0..count {
            body(&inputs, output, rows, cols);
            inputs[0].start = inputs[0].start.wrapping_offset(apart[0]);
            inputs[1].start = inputs[1].start.wrapping_offset(apart[1]);
            output.start = output.start.wrapping_offset(apart[2]);
        }
    }
}

/// The operands are the values, the others, which are a column if they are `REPEATED`, and the output.
///
/// # Safety
/// As for [`Kernel::run`], on rows of a vector or more.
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
    [values, others, output]: [Rows; 3],
    rows: usize,
    bytes: usize,
    function: &impl Fn(V, V) -> V,
) {
    let (mut source, mut own, mut target, last) = (values.start, others.start, output.start, bytes - 16 * N);
    for _ in 0..rows {
        // SAFETY: the caller's.
        unsafe {
            let held = V::splat(*own.cast());
            let piece = inlined(
                #[inline(always)]
                |start: *mut u8, beside: *mut u8| -> [V; N] {
                    unrolled(
                        #[inline(always)]
                        |n| {
                            function(
                                V::read(start.add(16 * n)),
                                if REPEATED { held } else { V::read(beside.add(16 * n)) },
                            )
                        },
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
        (source, own) = (source.wrapping_offset(values.stride), own.wrapping_offset(others.stride));
        target = target.wrapping_offset(output.stride);
    }
}
