//! Loops over many rows that each have one value of their own, as in `x - mean[:, None]`.
//!
//! A call for each short row would cost more than the row, and spreading the values out first doubles the stores.

use std::ops::Range;
use std::ptr::NonNull;

use super::{Kernel, Rows};
use crate::simd::{Vector, inlined, unrolled};

/// The lengths of the rows that these loops are for: a vector or more, and too few to be worth a call.
pub(crate) const SHORT_ROWS: Range<usize> = 4..256;

/// A loop over rows and columns of two operands, one of which is repeated. Only [`Kernel::run`] calls one.
pub(super) type ColumnBody = fn(&[Rows; 2], Rows, usize, usize);

impl Kernel {
    /// Adds those loops to a kernel of two operands, which computes `function`.
    #[inline(always)]
    pub(super) fn with_columns<V: Vector, F: Fn([V; 2]) -> V + Sync + 'static>(self, function: F) -> Self {
        const { assert!(size_of::<F>() == 0) };
        std::mem::forget(function);
        let body: ColumnBody = |&[a, b], output, rows, cols| {
            // SAFETY: the function lies at any address, as in `from_body`, and `run` vouches for the rows.
            unsafe {
                let function = NonNull::<F>::dangling().as_ref();
                if a.repeated {
                    sweep(
                        [b, a, output],
                        rows,
                        cols,
                        #[inline(always)]
                        |value, own| function([own, value]),
                    );
                } else {
                    sweep(
                        [a, b, output],
                        rows,
                        cols,
                        #[inline(always)]
                        |value, own| function([value, own]),
                    );
                }
            }
        };
        Self { column_body: (V::LANES <= SHORT_ROWS.start).then_some(body), ..self }
    }

    /// Whether short rows cost it no more than long ones, where just one operand is repeated.
    pub(crate) fn takes_columns(&self) -> bool {
        self.column_body.is_some()
    }
}

/// The operands are the values, the column and the output.
///
/// # Safety
/// As for [`Kernel::run`], on rows of a vector or more.
#[inline(always)]
unsafe fn sweep<V: Vector>(operands: [Rows; 3], rows: usize, cols: usize, function: impl Fn(V, V) -> V) {
    let bytes = cols * size_of::<V::Lane>();
    // SAFETY: the caller's.
    unsafe {
        if bytes <= 32 {
            sweep_in_pieces::<V, 1>(operands, rows, bytes, &function);
        } else {
            sweep_in_pieces::<V, 2>(operands, rows, bytes, &function);
        }
    }
}

/// Does `N` vectors at each end of each row, and between them unless `N` is 1.
#[inline(always)]
unsafe fn sweep_in_pieces<V: Vector, const N: usize>(
    [values, column, output]: [Rows; 3],
    rows: usize,
    bytes: usize,
    function: &impl Fn(V, V) -> V,
) {
    let (mut source, mut own, mut target, last) = (values.start, column.start, output.start, bytes - 16 * N);
    for _ in 0..rows {
        // SAFETY: the caller's.
        unsafe {
            let held = V::splat(*own.cast());
            let piece = inlined(
                #[inline(always)]
                |start: *mut u8| -> [V; N] { unrolled(|n| function(V::read(start.add(16 * n)), held)) },
            );
            // The last piece steps back, so it is read before the output may replace its elements.
            let (last_piece, end, mut from, mut to) = (piece(source.add(last)), target.add(last), source, target);
            loop {
                to.cast::<[V; N]>().write_unaligned(piece(from));
                (from, to) = (from.add(16 * N), to.add(16 * N));
                if N == 1 || to >= end {
                    break;
                }
            }
            end.cast::<[V; N]>().write_unaligned(last_piece);
        }
        (source, own) = (source.wrapping_offset(values.stride), own.wrapping_offset(column.stride));
        target = target.wrapping_offset(output.stride);
    }
}
