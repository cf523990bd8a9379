//! Adds four rows of `b` to the sums of a few rows, with the factors from `a` in registers and the sums in memory.
//!
//! It serves a `b` whose rows compete for the cache, so that a register tile could take only a few of them at once.

use super::Factor;
use super::matrix::{read, write};
use super::micro::PANEL_VECTORS;
use super::product::Product;
use super::tiled::panel_width;
use crate::kernels::cursor::Cursor;
use crate::simd::{unrolled, written_out};

/// The rows of `b`. With two rows of `a`, their factors and vectors fill the registers.
pub(super) const DEPTH: usize = 4;
/// Shorter rows do not repay loading the factors.
pub(super) const LEAST_BYTES: usize = 1024;

/// Adds the product to `c`. Each sum is rounded as in a strip.
///
/// # Safety
/// As for [`unpacked::compute`](super::unpacked::compute), and `b` has [`DEPTH`] rows of a panel or more.
#[inline(always)]
pub(super) unsafe fn add<T: Factor>(product: &Product<'_, T>) {
    let rows = product.a.rows;
    // SAFETY: the caller's.
    unsafe {
        (0..rows / 2).for_each(|pair| add_rows::<T, 2>(product, 2 * pair));
        if rows % 2 == 1 {
            add_rows::<T, 1>(product, rows - 1);
        }
    }
}

/// The same for `ROWS` rows from `first` on.
#[inline(never)]
unsafe fn add_rows<T: Factor, const ROWS: usize>(product: &Product<'_, T>, first: usize) {
    let Product { a, b, c, .. } = *product;
    // SAFETY, here and below: the caller's.
    let scales: [[T::Vector; DEPTH]; ROWS] =
        unrolled(|row| unrolled(|step| unsafe { *a.at(first + row, 0).add(step) }.splat()));
    let (mut cursor, end) = (Cursor::new(), b.columns * size_of::<T>());
    loop {
        written_out!(for vector in ..PANEL_VECTORS => {
            let at = |row: *mut T| unsafe { row.wrapping_byte_add(cursor.bytes).add(vector * T::LANES) };
            let lines: [_; DEPTH] = unrolled(|step| unsafe { read(at(b.at(step, 0))) });
            written_out!(for row in ..ROWS => {
                let place = at(c.at(first + row, 0));
                let mut sum = unsafe { read(place) };
                written_out!(for step in ..DEPTH => { sum = lines[step] * scales[row][step] + sum });
                unsafe { write(place, sum) };
            });
        });
        cursor.advance(panel_width::<T>() * size_of::<T>());
        if cursor.bytes == end {
            break;
        }
    }
}
